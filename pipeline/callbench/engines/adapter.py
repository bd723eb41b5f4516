"""What is particular to one vendor. Retries, polling, limits and storage are not.

Adapters import nothing heavy until they send, since `watch` reads their terms on every run.
"""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import JsonValue

from callbench.config.engines import RemoteEngine, VendorEngine, checked_endpoint
from callbench.errors import InputError
from callbench.formats.stored import Adapted
from callbench.store.journal import Job

if TYPE_CHECKING:
    from callbench.engines.http import Http

# When the list prices in the adapters were last checked.
PRICES_DATED = "2026-09 to 2026-11"
# For vendors that insist on a region, where the user gave only a language.
_REGIONS = {"en": "US", "es": "US", "pt": "BR", "ja": "JP", "ko": "KR", "zh": "CN", "hi": "IN"}
_REGIONS |= {code: code.upper() for code in ("de", "fr", "it", "nl", "pl", "ru", "tr", "fi")}


@dataclass(frozen=True)
class Terms:
    title: str
    # Part of every stored transcript's key, so a new default would bill every user again.
    model: str
    privacy: str = ""  # retention and training, by default
    endpoint: str | None = None
    endpoint_env: str | None = None
    key_env: str | None = None
    domains: tuple[str, ...] = ()  # the vendor's own
    usd_per_minute: Mapping[str, float] = field(default_factory=dict)  # by model
    minimum_s: float = 0  # billed for each request
    max_mb: float = math.inf
    max_minutes: float = math.inf
    concurrency: int = 5
    # Two channels are sent as one file where that is known to cost no more than one channel.
    stereo: bool = False


@dataclass(frozen=True)
class Piece:
    """One file that is sent: a call, one of its channels, or a stretch of that."""

    data: bytes
    format: str  # "wav" or "flac"
    channels: int
    channel: int | None  # None where the piece holds all of the call's channels
    offset_s: float
    duration_s: float
    adapted: Adapted | None = None

    @property
    def media_type(self) -> str:
        return f"audio/{self.format}"

    def form(self, field: str, name: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """A multipart request's arguments. A list repeats its field, and a mapping is JSON."""
        return {
            "data": {k: json.dumps(v) if isinstance(v, dict) else v for k, v in values.items()},
            "files": {field: (f"{name}.{self.format}", self.data, self.media_type)},
        }


class Adapter:
    """A service that answers at once needs only `submit`."""

    TERMS: ClassVar[Terms]
    suffix = ".json"  # the format of a result that is text

    def __init__(self, entry: RemoteEngine, root: Path) -> None:
        self.entry, self.root = entry, root
        self.model = entry.model or self.terms.model

    @property
    def terms(self) -> Terms:
        return self.TERMS

    @property
    def usd_per_minute(self) -> float | None:
        if self.entry.usd_per_minute is not None:
            return self.entry.usd_per_minute
        return self.terms.usd_per_minute.get(self.model)

    def settings(self) -> dict[str, JsonValue]:
        """All that decides a result, apart from the audio."""
        return self.entry.effective() | {"model": self.model}

    def hosts(self) -> list[str]:
        """Where the audio goes."""
        return []

    @property
    def destination(self) -> str:
        """Tells one account's jobs from another's, without a key."""
        places = (getattr(self.entry, name, None) for name in ("bucket", "key_env"))
        return " ".join([*self.hosts(), *filter(None, places)])

    def unapproved(self) -> str | None:
        """The value that `approved` needs, if it has not got it."""
        return None

    def check(self) -> None:
        """Raises if a key or a setting is missing. Sends nothing."""

    def prepare(self) -> None:
        """Makes what all of a run's jobs share."""

    def tidy(self) -> None:
        """Deletes what `prepare` made."""

    def upload(self, job: Job, piece: Piece) -> None:
        """Any step before the paid one."""

    def submit(self, job: Job, piece: Piece) -> object | None:
        """The paid request. Gives the result, or sets `job.id` and gives None."""
        raise NotImplementedError

    def find(self, job: Job) -> str | None:
        """The ID of a job that was sent, but whose reply never came."""
        return None

    def collect(self, job: Job) -> object | None:
        """The job's result, or None while it runs."""
        raise NotImplementedError

    def delete(self, job: Job) -> None:
        """Removes the audio and the job from the vendor."""

    @property
    def language(self) -> str:
        return self.entry.language.replace("_", "-").partition("-")[0].lower()

    @property
    def locale(self) -> str:
        region = self.entry.language.replace("_", "-").partition("-")[2]
        if not (region := region or _REGIONS.get(self.language, "")):
            raise InputError("`language` needs a region here. Write it as in sv-SE.")
        return f"{self.language}-{region.upper() if len(region) == 2 else region}"

    def with_options(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        return _merged(defaults, self.entry.options)


class Vendor(Adapter):
    """A service on the web, reached with a key from the environment."""

    entry: VendorEngine

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    @property
    def key_env(self) -> str | None:
        return getattr(self.entry, "key_env", None) or self.terms.key_env

    def key(self) -> str:
        if not (name := self.key_env):
            return ""
        key = os.environ.get(name, "").strip()
        if not key:
            raise InputError(f"there is no key. Put it in the environment variable {name}.")
        if not (key.isascii() and key.isprintable()) or " " in key:
            raise InputError(f"{name} holds characters that no key has. Copy the key again.")
        return key

    @cached_property
    def endpoint(self) -> str:
        variable = self.TERMS.endpoint_env
        if endpoint := self.entry.endpoint or endpoint_from(variable) or self.TERMS.endpoint:
            return endpoint
        raise InputError(f"there is no address. Set `endpoint`, or the variable {variable}.")

    def endpoints(self) -> list[str]:
        return [self.endpoint]

    def hosts(self) -> list[str]:
        return list(dict.fromkeys(map(host, self.endpoints())))

    def unapproved(self) -> str | None:
        """`true` covers the vendor's own hosts and the entry's, but none from the environment."""
        approved, hosts = self.entry.approved, self.hosts()
        written = [host(str(v)) for k, v in self.entry if k.endswith("endpoint") and v]
        domains = tuple(f".{domain}" for domain in self.terms.domains)
        plain = all(name in written or name.endswith(domains) for name in hosts)
        if plain if approved is True else approved and set(hosts) <= set(approved):
            return None
        return "true" if plain else f"[{', '.join(hosts)}]"

    def check(self) -> None:
        self.key()

    @cached_property
    def http(self) -> "Http":
        return self.connect(self.endpoint)

    def connect(self, endpoint: str) -> "Http":
        from callbench.engines.http import Http

        return Http(endpoint, self.key, self.headers, self.entry.timeout_s)


def host(url: str) -> str:
    return urlsplit(url).hostname or ""


def endpoint_from(variable: str | None) -> str | None:
    if not (variable and (value := os.environ.get(variable, "").strip())):
        return None
    try:
        return checked_endpoint(value)
    except ValueError as error:
        raise InputError(f"{variable}: {error}.") from None


def _merged(defaults: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Options win, key by key at every depth. Null or an empty list removes a default."""
    merged = {}
    for key, value in {**defaults, **options}.items():
        if isinstance(value, dict) and isinstance(defaults.get(key), dict):
            value = _merged(defaults[key], options.get(key, {}))
        if value is not None and value != []:
            merged[key] = value
    return merged
