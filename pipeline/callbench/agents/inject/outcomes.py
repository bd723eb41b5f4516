"""The true outcomes: for each call, the tool calls that should have been made."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from callbench.agents.inject.cells import BLANK, cell_values
from callbench.agents.inject.tool_calls import OneOf, ToolCall
from callbench.agents.inject.tool_json import read_tool_calls
from callbench.agents.tables import read_table
from callbench.config.call_log import Columns
from callbench.errors import InputError, listing
from callbench.files import read_text
from callbench.formats.call_log.header import Wanted, name_key
from callbench.formats.call_log.ids import check_ids
from callbench.formats.folders import match_ids

_TOOL_COLUMNS = ("tool", "toolname", "action", "function")
# What people keep beside the arguments.
_NOT_ARGUMENTS = frozenset({"row", "callid", "audio", "note", "notes", "comment", "comments"})


@dataclass(frozen=True)
class Outcomes:
    calls: Mapping[str, Sequence[ToolCall]]  # by call ID
    # A table's argument columns. It says nothing of other arguments, so they are not judged.
    columns: Sequence[str] | None
    unmatched: Sequence[str]  # its IDs that belong to none of the calls


def read_outcomes(path: Path, call_ids: Iterable[str], ignore: Iterable[str] = ()) -> Outcomes:
    """From JSON, or from a table with a row for each tool call and a column for each argument."""
    if not path.is_file():
        raise InputError(f"The outcomes file {path} does not exist. Check the path.")
    is_json = path.suffix.lower() == ".json"
    given, columns = (_from_json(path), None) if is_json else _table(path, ignore)
    call_ids = list(call_ids)
    match = match_ids(call_ids, {name: path / str(at) for at, name in enumerate(given)})
    if not match.matched:
        raise InputError(
            f"{path} gives the outcome of none of the calls. Its IDs are "
            f"{listing(given, 3) or 'missing'}, and the calls are {listing(call_ids, 3)}."
        )
    outcomes = list(given.values())
    calls = {call_id: outcomes[int(at.name)] for call_id, at in match.matched.items()}
    return Outcomes(calls, columns, match.unmatched)


def _from_json(path: Path) -> dict[str, list[ToolCall]]:
    remedy = 'Write it as {"CALL_ID": [{"name": "book", "arguments": {"party": 2}}]}.'

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise ValueError(f"'{key}' is given twice")
            found[key] = value
        return found

    try:
        document = json.loads(read_text(path), object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}. {remedy}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} does not list outcomes by call ID. {remedy}")
    calls = {}
    for call_id, value in document.items():
        try:
            calls[call_id] = read_tool_calls(value)
        except ValueError as error:
            raise InputError(f"{path}, call {call_id}: {error}. {remedy}") from None
    return calls


def _table(path: Path, ignore: Iterable[str]) -> tuple[dict[str, list[ToolCall]], list[str] | None]:
    table = read_table(path, Wanted(Columns(), None, (), need_audio=False))
    check_ids(table, path)
    keys = {name_key(name): name for name in table.column_names}
    if not (tool := next((keys[key] for key in _TOOL_COLUMNS if key in keys), None)):
        raise InputError(
            f"{path} has no column 'tool'. Give it the columns call_id and tool, and one for "
            "each argument, with a row for each tool call."
        )
    left_out = _NOT_ARGUMENTS | set(map(name_key, (tool, *ignore)))
    names = [name for key, name in keys.items() if key not in left_out]
    columns = {name: cell_values(table, name, path) for name in names}
    calls: dict[str, list[ToolCall]] = {}
    for at, row in enumerate(table.select(["row", "call_id", tool]).to_pylist()):
        arguments = _unpacked({name: cells[at] for name, cells in columns.items()})
        own = calls.setdefault(row["call_id"], [])
        if row[tool] and not BLANK.fullmatch(row[tool]):
            own.append(ToolCall(row[tool].rstrip("."), arguments))
        elif arguments:
            raise InputError(
                f"{path}: row {row['row']} has no tool, but has {listing(arguments)}. Name the "
                "tool, or for a call that needed no action, leave the arguments blank. List a "
                "column that is no argument under `ignore` (--ignore)."
            )
    return calls, None if "arguments" in map(name_key, names) else names


def _unpacked(cells: Mapping[str, OneOf | None]) -> dict[str, object]:
    """A log of tool calls keeps all of a call's arguments in one cell, as JSON."""
    arguments: dict[str, object] = {}
    for name, cell in cells.items():
        if cell and name_key(name) == "arguments" and isinstance(cell.value, dict):
            arguments |= cell.value
        elif cell:
            arguments[name] = cell
    return arguments
