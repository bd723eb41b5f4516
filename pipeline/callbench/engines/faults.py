"""What can go wrong at a vendor, sorted by whose fault it is and what to do next."""

import os
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from callbench.engines.base import CallFailedError
from callbench.errors import InputError


class Passing(Exception):
    """A fault that may be gone at the next try: a 5xx, a time-out, a cut-off body."""

    def __init__(self, message: str, wait_s: float | None = None) -> None:
        super().__init__(message)
        self.wait_s = wait_s  # as the vendor asked


class Throttled(Passing):
    """The vendor asks us to slow down."""


class Unreachable(Passing):
    """No connection was made, so the vendor saw nothing."""


class Missing(Passing):
    """The vendor does not know the address or the job."""


class JobLost(Exception):
    """The job will give no result, and a new one might."""


class JobFailed(CallFailedError):
    """The vendor took the job and could not do it."""


class NoSpeech(JobFailed):
    """The vendor refuses audio in which it hears nobody."""


class JobUnpaid(InputError):
    """The vendor took the job and dropped it for want of credit."""


# Vendors report an empty account under many statuses: OpenAI as 429 `insufficient_quota`,
# AssemblyAI as 400 "balance is negative", Rev AI as a job that failed with `insufficient_balance`.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|credit|balance|funds)|balance is negative|invoicing_limit"
    r"|payment[ _]required|quota_exceeded|enough credits|billing_(disabled|hard_limit|not_active)",
    re.I,
)
_TOP_UP = "the account has no credit ({}). Add some."
_INTERNAL = re.compile(
    r"internal|server error|try again|retry|unavailable|resource.{0,10}exhausted", re.I
)
# Azure's and AssemblyAI's words under language detection, and the plain ones of other servers.
_NO_SPEECH = re.compile(
    r"NoLanguageIdentified|no spoken audio|no[ _]speech[ _](was )?detected", re.I
)
# Some services and gateways refuse a key with 400.
_BAD_KEY = re.compile(r"(invalid|incorrect)[ _]api[ _]key|api[ _]key[ _](not valid|invalid)", re.I)
_SHOWN_CHARACTERS = 400
# Environment variables that may hold a key. A shorter value is more likely an ordinary word.
_SECRET_NAMES = ("KEY", "TOKEN", "SECRET", "PASSWORD")
_MIN_SECRET_CHARACTERS = 8


def refusal(status: int, body: str, retry_after: str | None = None) -> Exception:
    """The fault that an HTTP error stands for. `body` must hold no key."""
    said = f"HTTP {status}: {excerpt(body)}".removesuffix(": ")
    if status == 402 or _NO_CREDIT.search(body):
        return InputError(_TOP_UP.format(said))
    if status == 401 or _BAD_KEY.search(body):  # these bodies quote parts of the key
        return InputError(f"the key was refused (HTTP {status}). Check the key and its region.")
    if status == 429 or "concurrent running jobs" in body:  # Speechmatics gives it no status
        return Throttled(said, _wait_s(retry_after))
    if status in (403, 407):
        return InputError(f"access was refused ({said}). Check the entry and the key's rights.")
    if status < 400:
        return InputError(
            f"the server redirects (HTTP {status}), and keys never follow a redirect. "
            "Set `endpoint` to the final address."
        )
    if status == 413:
        return InputError(f"the audio is too large ({said}). Set `max_mb` to the server's limit.")
    if status in (404, 410) or "transcript id not found" in body:  # AssemblyAI says it with 400
        return Missing(said)
    if (status >= 500 and status != 501) or status in (408, 409, 423, 425):
        return Passing(said, _wait_s(retry_after))
    return NoSpeech(said) if _NO_SPEECH.search(body) else CallFailedError(said)


def job_failure(*reasons: object) -> Exception:
    """The fault that a failed job stands for."""
    said = excerpt(": ".join(str(reason) for reason in reasons if reason)) or "the job failed"
    if _NO_CREDIT.search(said):
        return JobUnpaid(_TOP_UP.format(said))
    if _NO_SPEECH.search(said):
        return NoSpeech(said)
    return JobLost(said) if _INTERNAL.search(said) else JobFailed(said)


def excerpt(text: str) -> str:
    """One short line, safe to print."""
    line = " ".join(text[: _SHOWN_CHARACTERS * 10].split())
    return "".join(filter(str.isprintable, line))[:_SHOWN_CHARACTERS]


def without_secrets(text: str) -> str:
    """For what a user's own program printed or raised."""
    for name, value in os.environ.items():
        if len(value) >= _MIN_SECRET_CHARACTERS and any(s in name.upper() for s in _SECRET_NAMES):
            text = text.replace(value, "[key]")
    return text


def _wait_s(retry_after: str | None) -> float | None:
    """RFC 9110 allows seconds or a date."""
    if not retry_after:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max(
        0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    )
