"""Telling the owner: an artifact for every report, and one notification for each piece of news."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx
from prefect.artifacts import Artifact, create_markdown_artifact
from prefect.blocks.abstract import NotificationBlock
from prefect.blocks.core import Block

from callbench.errors import InputError
from callbench.files import write_text
from callbench.quarterly import calendar, hearing
from callbench.quarterly.checkup import Checkup, begun

WEBHOOK_VARIABLE = "CALLBENCH_WEBHOOK_URL"
_TIMEOUT_S = 30


def _title(checkup: Checkup) -> str:
    return f"Speech-to-text drift, {checkup.quarter}"


def summary(checkup: Checkup) -> str:
    """Markdown that also reads as plain text. It holds nothing that the report does not."""
    reported = checkup.record.reported
    assert reported
    return "\n\n".join(
        [
            f"# {_title(checkup)}: {reported.state}",
            reported.headline,
            "\n".join(f"- `{name}`: {text}" for name, text in reported.sentences.items()),
            *checkup.record.notes,
            *reported.to_do,
            f"The report is `{checkup.report.relative_to(checkup.bakeoff.root)}`.",
        ]
    )


def publish(checkup: Checkup) -> None:
    key, text = f"drift-{checkup.quarter}".lower(), summary(checkup)
    latest = Artifact.get(key)
    if latest is None or latest.data != text:
        create_markdown_artifact(text, key, _title(checkup))


def _news(checkup: Checkup) -> dict[str, str]:
    """Each sentence under a name that stays the same when its figures move."""
    reported, quarter = checkup.record.reported, checkup.quarter
    assert reported
    news = {
        f"{quarter} {engine} {cause}": f"{engine}: {reported.sentences[engine]}"
        for engine, causes in reported.alarms.items()
        for cause in causes
    }
    missed = calendar.missed(checkup)
    news |= {f"{other} missed": calendar.missed_advice(missed) for other in missed}
    if calendar.overdue(checkup, quarter.end):
        if not checkup.sample:
            news[f"{quarter} no calls"] = " ".join(checkup.record.notes)
        for engine in hearing.pending(checkup, by_hand=False):
            news[f"{quarter} {engine} unheard"] = f"{engine} has still not been measured."
    return news


def channels(checkup: Checkup) -> list[str]:
    given = {
        "webhook": os.environ.get(WEBHOOK_VARIABLE, "").strip(),
        "block": checkup.settings.block,
    }
    return [channel for channel, address in given.items() if address]


def unsent(checkup: Checkup) -> dict[str, dict[str, str]]:
    """By channel, the news that it has not had."""
    sent = {mark for other in begun(checkup.bakeoff) for mark in other.record.notified}
    found = {
        channel: {
            name: text for name, text in _news(checkup).items() if f"{channel} {name}" not in sent
        }
        for channel in channels(checkup)
    }
    return {channel: news for channel, news in found.items() if news}


def notify_stuck(checkup: Checkup, channel: str) -> None:
    """Once a quarter, so that silence never passes for no alarm. The error may name a call."""
    mark = checkup.workspace.work / f"stuck-{channel}.txt"  # it may have no record yet
    if not mark.exists():
        body = f"The check could not be finished. `callbench quarter {checkup.quarter}` says why."
        with _secret_address():
            _SENDERS[channel](checkup, body)
        write_text(mark, body)


def notify(checkup: Checkup, channel: str) -> None:
    """Marked as sent only once it has gone, so that a failure is tried again."""
    news = unsent(checkup)[channel]
    report = checkup.report.relative_to(checkup.bakeoff.root).as_posix()
    body = "\n".join([*dict.fromkeys(news.values()), f"See {report}."])
    with _secret_address():
        _SENDERS[channel](checkup, body)
    checkup.note(notified=(*checkup.record.notified, *(f"{channel} {name}" for name in news)))


def _by_webhook(checkup: Checkup, body: str) -> None:
    reported = checkup.record.reported if checkup.begun else None
    message = {
        "text": f"{_title(checkup)}\n{body}",  # the field that Slack and Mattermost show
        "quarter": str(checkup.quarter),
        "alarms": reported.alarms if reported else {},
    }
    try:
        reply = httpx.post(os.environ[WEBHOOK_VARIABLE].strip(), json=message, timeout=_TIMEOUT_S)
        fault = None if reply.is_success else f"HTTP {reply.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        fault = type(error).__name__
    if fault:
        raise InputError(
            f"The webhook did not take the notification ({fault}). Check {WEBHOOK_VARIABLE}. "
            "The next check tries again."
        )


def _by_block(checkup: Checkup, body: str) -> None:
    import prefect.blocks.notifications  # noqa: F401 - registers the types

    name, fault = checkup.settings.block, None
    try:
        block = Block.load(name)
        if isinstance(block, NotificationBlock):
            with block.raise_on_failure():
                block.notify(body, _title(checkup))
        else:
            fault = "it is not a notification block"
    except Exception as error:  # each block has its own errors, and they may quote its address
        fault = type(error).__name__
    if fault:
        raise InputError(
            f"The block {name} did not send the notification ({fault}). Check `quarterly.block` "
            "against `prefect block ls`. The next check tries again."
        )


_SENDERS: dict[str, Callable[[Checkup, str], None]] = {"webhook": _by_webhook, "block": _by_block}


@contextmanager
def _secret_address() -> Iterator[None]:
    """HTTP libraries log each address that they call, and a webhook's address is its password."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
