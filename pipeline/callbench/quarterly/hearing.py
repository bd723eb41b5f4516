"""Asking each engine for a quarter's transcripts, within one budget for the whole quarter."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from callbench.config.engines import FilesEngine, RemoteEngine
from callbench.engines.guards import check_budget, dollars, estimate
from callbench.engines.runner import has_failed, reopen_failures
from callbench.errors import InputError
from callbench.hashes import Hashes, visible_files
from callbench.quarterly import calendar
from callbench.quarterly.checkup import Checkup
from callbench.quarterly.record import Heard, Keys
from callbench.quarterly.running import reproduce, stage_context
from callbench.stages import orders
from callbench.stages.context import Context
from callbench.stages.tables import index_path, read_rows
from callbench.store.journal import Journals
from callbench.store.transcripts import open_store


def unheard(checkup: Checkup) -> list[str]:
    """The quarter's engines that could be asked, and have calls still to transcribe."""
    record, entries = checkup.record, checkup.workspace.settings.engines
    wanted = {call.call_id for call in (*checkup.holdout_calls(), *checkup.fresh_calls())}

    def lacking(name: str) -> bool:
        heard = record.heard.get(name)
        if isinstance(entries[name], FilesEngine):
            files = supplied_hash(checkup, name)
            return files is not None and (heard is None or heard.files != files)
        return heard is None or not wanted <= {*heard.again, *heard.fresh}

    return [name for name in record.engines if name in entries and lacking(name)]


def pending(checkup: Checkup, *, by_hand: bool) -> list[str]:
    """Those to ask now. A schedule spends nothing on an old quarter, nor anyone on an empty one."""
    sample, entries = checkup.sample, checkup.workspace.settings.engines
    # Once the next quarter is due, it asks the engines the same question.
    latest = checkup.quarter >= calendar.last_finished(checkup.bakeoff)
    days = [sample.drawn_on, *(change.date for change in sample.changes)] if sample else []
    new_calls = days and not calendar.overdue(checkup, date.fromisoformat(max(days)))
    if latest or new_calls or (by_hand and sample):
        return unheard(checkup)
    return [name for name in unheard(checkup) if isinstance(entries[name], FilesEngine)]


def supplied_hash(checkup: Checkup, name: str) -> str | None:
    """None unless a `files` engine has files for this quarter that are not the bake-off's own."""
    folder, old = checkup.supplied(name), checkup.bakeoff.settings.engines[name]
    if not (isinstance(old, FilesEngine) and visible_files(folder)):
        return None
    if folder.resolve() == checkup.bakeoff.resolve(old.path).resolve():
        return None
    return f"{Hashes().tree(folder)} {(sample := checkup.sample) and sample.revision}"


def refusals(checkup: Checkup, engines: Sequence[str]) -> dict[str, str]:
    """Why each engine that may not be asked may not. One's lack of a key stops no other."""
    refused, priced = {}, []
    for name in engines:
        try:
            with stage_context(checkup, [name]) as now:
                now.files_of(name)
                found = orders.with_lengths(now, orders.check_unsent(now))
        except InputError as error:
            refused[name] = str(error)
        else:
            priced += [name for order in found.values() if estimate(*order).budgeted_usd]
    if priced:
        try:
            with stage_context(checkup, priced) as now:
                _reserve(checkup, now)
        except InputError as error:
            refused |= dict.fromkeys(priced, str(error))
    return refused


def _reserve(checkup: Checkup, now: Context) -> None:
    """Checks what is left to send against what is left of the budget, and notes its price."""
    store, ordered = open_store(now.workspace), dict(checkup.record.ordered_usd)
    found = orders.unsent(now)
    priced = orders.with_lengths(now, found)
    coming: dict[str, float] = {}
    for name, (adapter, lengths) in priced.items():
        keys = {call: store.key(request) for call, request in orders.requests(now, name).items()}
        for call, length in zip(found[name][1], lengths, strict=True):
            coming[keys[call]] = estimate(adapter, [length]).budgeted_usd  # type: ignore[index]
    spent_usd = sum(
        usd * _times_paid(now, key) for key, usd in ordered.items() if key not in coming
    )
    setting = "budget_usd" if checkup.settings.budget_usd is None else "quarterly.budget_usd"
    remedy = f"`{setting}` in params.yaml"
    if spent_usd:
        remedy += f" ({checkup.quarter} has already spent about {dollars(spent_usd)} of it)"
    check_budget(priced, max(now.workspace.settings.budget_usd - spent_usd, 0), remedy)
    checkup.note(ordered_usd=ordered | {key: usd for key, usd in coming.items() if usd})


def _times_paid(now: Context, key: str) -> int:
    """A try that timed out or is still under way may be billed. One that was refused is not."""
    store = open_store(now.workspace)
    with suppress(OSError, InputError):
        outcome = store.outcome(key)
        refused = (outcome.failure or "").startswith("HTTP ") and not outcome.responses
        return int(not refused) if outcome.failure else outcome.attempts
    entries = now.workspace.settings.engines.values()
    return any(Journals(store, entry.kind).path(key).exists() for entry in entries)


def transcribe(checkup: Checkup, name: str) -> None:
    """Records the engine as heard, or raises and leaves it not measured."""
    with stage_context(checkup, [name]) as now:
        entry, record = now.workspace.settings.engines[name], checkup.record
        files = supplied_hash(checkup, name)
        if isinstance(entry, RemoteEngine):
            _reserve(checkup, now)
        answered = 0 if files else _answered(now, name)
        try:
            reproduce(checkup, f"transcribe@{name}")
            rows = read_rows(index_path(now.workspace, name))
            if not files:
                _require_back(checkup, name, answered, [row["failed"] for row in rows])
        except InputError:
            if not files:
                _ask_again(checkup, now, name, answered)
            raise
        fresh = {call.call_id for call in checkup.fresh_calls()}

        def keys(*, of_fresh: bool) -> Keys:
            own = [row for row in rows if (row["call_id"] in fresh) == of_fresh]
            # A vendor may send files for only one of the two sets.
            absent = files and all(row["failed"] for row in own)
            return {} if absent else {row["call_id"]: row["key"] for row in own}

        heard = Heard(
            on=checkup.settings.today(),
            settings=now.settings_of(name),
            again=keys(of_fresh=False),
            fresh=keys(of_fresh=True),
            files=files,
        )
    stopped_on = {other: day for other, day in record.stopped_on.items() if other != name}
    checkup.note(heard=record.heard | {name: heard}, stopped_on=stopped_on)


def _answered(now: Context, name: str) -> int:
    store = open_store(now.workspace)
    paths = (store.path(store.key(request)) for request in orders.requests(now, name).values())
    return sum(path.exists() and not has_failed(path) for path in paths)


def _require_back(checkup: Checkup, name: str, answered: int, failed: Sequence[bool]) -> None:
    """The runner takes a call that fails in two runs for a bad call, so that no call can block it.

    During an outage every call does, and that would read as a rise in the failure rate.
    """
    since = checkup.record.stopped_on.get(name)
    none_new = failed.count(False) <= answered
    if since and any(failed) and none_new and not calendar.overdue(checkup, since):
        raise InputError(f"Engine '{name}' has answered no call since it stopped on {since}.")


def _ask_again(checkup: Checkup, now: Context, name: str, answered: int) -> None:
    checkup.note(stopped_on={name: checkup.settings.today()} | checkup.record.stopped_on)
    if _answered(now, name) == answered:
        reopen_failures(orders.requests(now, name).values(), open_store(now.workspace))
