"""What a call log adds to a study of folders."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from callbench.analysis.privacy.log_columns import is_breakdown
from callbench.analysis.purchase.volume import is_whole_log, log_span
from callbench.analysis.study import LogSpan, Study
from callbench.analysis.tables import count_column
from callbench.audio.facts import AudioFacts
from callbench.console import progress
from callbench.errors import InputError, counted, listing, suggestion
from callbench.files import find_file
from callbench.formats.call_log import caller_keys, flags, numbers, read_call_log
from callbench.formats.folders import match_ids
from callbench.records import Call

_OWN_COLUMNS = ("row", "call_id", "audio", "started_at", "caller_id")
# The one heading that says its unit. A "duration" may be in minutes or milliseconds.
_DURATION = "duration_s"


def described(
    study: Study,
    references: Mapping[str, Path],
    log: Path,
    strata: Sequence[str],
    warnings: list[str],
) -> Study:
    """The study with the callers, strata, breakdowns and audio that the log gives."""
    if own := [name for name in strata if name in _OWN_COLUMNS]:
        raise InputError(f"'{own[0]}' cannot be a stratum. Choose a column that groups calls.")
    optional = [*strata, "synthetic", *(() if _DURATION in strata else [_DURATION])]
    table = read_call_log(log, optional=optional, need_audio=False, with_dates=False)
    if absent := [name for name in strata if name not in table.column_names]:
        known = table.column_names[1:]
        raise InputError(f"{log} has no column '{absent[0]}'. {suggestion(absent[0], known)}")
    ids = table["call_id"].to_pylist()
    match = match_ids(ids, {call_id: call_id for call_id in references})
    if not match.matched:
        raise InputError(
            f"No call in {log} has a reference. Its IDs are {listing(ids, 3)}, and the references "
            f"are of {listing(references, 3)}. Check that it is the right log."
        )
    notes = list(study.notes)
    if match.unmatched:
        unlisted = f"The call log lacks {counted(len(match.unmatched), 'scored call')}"
        warnings.append(f"{unlisted}: {listing(match.unmatched)}.")
        notes.append(f"{unlisted}. Each is taken to have a caller of its own.")
    if match.missing:
        unscored = f"{counted(len(match.missing), 'call')} in the log with no reference"
        warnings.append(f"{unscored}, not scored: {listing(match.missing)}.")
        notes.append(f"{unscored}, and so not scored.")
    table = table.take(count_column([at for at, key in enumerate(ids) if key in match.matched]))
    scored = list(match.matched.values())

    def by_call(values: Sequence[str | None]) -> dict[str, str]:
        return {call_id: value for call_id, value in zip(scored, values, strict=True) if value}

    has = table.column_names
    columns = {name: by_call(table[name].to_pylist()) for name in has if name not in _OWN_COLUMNS}
    columns = {name: _one_spelling(values) for name, values in columns.items()}
    callers = by_call(caller_keys(table["caller_id"]).to_pylist()) if "caller_id" in has else {}
    calls = [
        Call(key, {name: columns[name].get(key, "") for name in strata}, callers.get(key))
        for key in references
    ]
    shown = {name.casefold() for name in (*strata, "synthetic")}
    files = by_call(table["audio"].to_pylist()) if "audio" in has else {}
    return replace(
        study,
        calls=calls,
        breakdowns={
            name: values
            for name, values in columns.items()
            if name.casefold() not in shown and is_breakdown(name, values.values())
        },
        synthetic="synthetic" in has and flags(table, "synthetic", log).true_count > 0,
        audio=_audio(
            {call_id: find_file(log.parent, file) for call_id, file in files.items()}, warnings
        ),
        notes=notes,
        log_span=_span(log, len(ids)) if is_whole_log(len(ids), len(references)) else None,
        durations_s=_durations(table, scored, log, warnings) if _DURATION in has else {},
    )


def _span(log: Path, logged: int) -> LogSpan | None:
    """Dates that cannot be read cost only the estimate of volume, and the report asks for that."""
    with suppress(InputError):
        table = read_call_log(log, columns=(), need_audio=False)
        if "started_at" in table.column_names:
            return log_span(table["started_at"].to_numpy(), logged)
    return None


def _durations(
    table: pa.Table, call_ids: Sequence[str], log: Path, warnings: list[str]
) -> dict[str, float]:
    try:
        lengths = numbers(table, _DURATION, log).to_pylist()
    except InputError as error:
        warnings.append(f"The calls' lengths were not read: {error}")
        return {}
    return {key: s for key, s in zip(call_ids, lengths, strict=True) if s is not None and s >= 0}


def _one_spelling(values: Mapping[str, str]) -> dict[str, str]:
    """'Inbound' and 'inbound' are one group."""
    spellings = {value.casefold(): value for value in sorted(set(values.values()))}
    return {call_id: spellings[value.casefold()] for call_id, value in values.items()}


def _audio(files: Mapping[str, Path], warnings: list[str]) -> dict[str, AudioFacts]:
    present = {call_id: path for call_id, path in files.items() if os.path.isfile(path)}  # noqa: PTH113
    if absent := [call_id for call_id in files if call_id not in present]:
        warnings.append(f"Audio not found here, so not checked: {listing(absent, 5)}.")
    if not present:
        return {}
    from callbench.audio.check import check_each

    facts = {}
    results = progress(check_each(present.values()), len(present), "Checking audio")
    for call_id, result in zip(present, results, strict=True):
        if isinstance(result, InputError):
            warnings.append(f"Audio not checked: {result}")
        else:
            facts[call_id] = result
    return facts
