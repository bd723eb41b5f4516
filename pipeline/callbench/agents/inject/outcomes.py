"""The true outcomes: for each call, the tool calls that should have been made."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa

from callbench.agents.inject.tool_calls import OneOf, ToolCall, read_tool_calls
from callbench.config.call_log import Columns
from callbench.errors import InputError, listing
from callbench.files import read_text
from callbench.formats.call_log import numbers
from callbench.formats.call_log.cells import MISSING
from callbench.formats.call_log.delimited import read_delimited
from callbench.formats.call_log.header import Wanted, name_key
from callbench.formats.call_log.ids import check_ids
from callbench.formats.call_log.spelled_dates import ORDERS, readings
from callbench.formats.call_log.values import NO, YES
from callbench.formats.folders import match_ids
from callbench.text.slots import slots

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_TOOL_COLUMNS = ("tool", "toolname", "action", "function")
# What people keep beside the arguments.
_NOT_ARGUMENTS = frozenset({"row", "callid", "audio", "note", "notes", "comment", "comments"})
_BLANK = re.compile(MISSING, re.I)
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
# A spreadsheet counts days from here. The pattern covers 1927 to 2064.
_SHEET_EPOCH, _SERIAL = date(1899, 12, 30), re.compile("[1-5][0-9]{4}")
_CURRENCY = re.compile(r"^[$£€] ?| ?[$£€]$")
_FIGURE = re.compile(r"[-+−]?[0-9]+([,. '’][0-9]{2,3})*([.,][0-9]+)?([eE][-+][0-9]{2})?")
_DAY_AND_MONTH = re.compile(
    r"[0-9]{1,2}\w{0,2}[ -][a-z]{3,9}|[a-z]{3,9}[ -][0-9]{1,2}\w{0,2}", re.I
)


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
    wanted = Wanted(Columns(), None, (), need_audio=False)
    if path.suffix.lower() in _WORKBOOKS:
        from callbench.formats.call_log.workbook import read_workbook

        jobs = read_workbook(path, wanted, None)
    else:
        jobs = read_delimited(path, wanted)
    try:
        table = pa.concat_tables([job() for job in jobs])
    except InputError as error:  # the reader's remedies speak of the call log
        raise InputError(
            re.sub(r", or set call_log.*|(?<=the )(call )?log\b", _reword, str(error))
        ) from None
    check_ids(table, path)
    keys = {name_key(name): name for name in table.column_names}
    if not (tool := next((keys[key] for key in _TOOL_COLUMNS if key in keys), None)):
        raise InputError(
            f"{path} has no column 'tool'. Give it the columns call_id and tool, and one for "
            "each argument, with a row for each tool call."
        )
    left_out = _NOT_ARGUMENTS | set(map(name_key, (tool, *ignore)))
    names = [name for key, name in keys.items() if key not in left_out]
    columns = {name: _values(table, name, path) for name in names}
    calls: dict[str, list[ToolCall]] = {}
    for at, row in enumerate(table.select(["row", "call_id", tool]).to_pylist()):
        arguments = _unpacked({name: cells[at] for name, cells in columns.items()})
        own = calls.setdefault(row["call_id"], [])
        if row[tool] and not _BLANK.fullmatch(row[tool]):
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


def _reword(match: re.Match[str]) -> str:
    return "." if match[0][0] == "," else "outcomes"


def _values(table: pa.Table, name: str, path: Path) -> list[OneOf | None]:
    """A spreadsheet respells dates, times and numbers, so each cell may stand for one."""
    cells = [None if _BLANK.fullmatch(c or "-") else c for c in table[name].to_pylist()]
    rows = {cell: row for cell, row in zip(cells, table["row"].to_pylist(), strict=True) if cell}
    if broken := next(filter(_SHEET_ERROR.fullmatch, rows), None):
        raise InputError(f"{path}: {name} in row {rows[broken]} is {broken}. Give its value.")
    known = _serials(rows, name) or _dates(rows, name, path) or _numbers(rows, name, path)
    read = {cell: OneOf(cell, known[cell] if cell in known else _value(cell)) for cell in rows}
    return [read.get(cell) for cell in cells]


def _serials(cells: Iterable[str], name: str) -> dict[str, object]:
    """Dates that have lost their format."""
    serials = filter(_SERIAL.fullmatch, cells) if "date" in name.casefold() else ()
    return {cell: str(_SHEET_EPOCH + timedelta(int(cell))) for cell in serials}


def _dates(rows: Mapping[str, int], name: str, path: Path) -> dict[str, object]:
    found = {cell: own for cell in rows if (own := readings(cell))}
    if len(found) * 2 <= len(rows):  # codes, of which a few look like dates
        return {}
    orders = [order for order in ORDERS if all(order in own for own in found.values())]
    dates: dict[str, object] = {}
    for cell, own in found.items():
        if len(seconds := {own[order] for order in orders or own}) > 1:
            raise InputError(
                f"{path}: {name} in row {rows[cell]} ('{cell}') could have the day or the month "
                "first. Write the column's dates as in 2026-08-16."
            )
        moment = datetime.fromtimestamp(seconds.pop(), UTC).strftime("%Y-%m-%dT%H:%M:%S")
        dates[cell] = moment.removesuffix("T00:00:00")
    return dates


def _numbers(rows: Mapping[str, int], name: str, path: Path) -> dict[str, object]:
    bare = {cell: _CURRENCY.sub("", cell) for cell in rows}
    figures = {cell: text for cell, text in bare.items() if _FIGURE.fullmatch(text)}
    # Digits alone, grouped or not, may be a code or a phone number.
    if not any(cell != text or "," in text or "." in text for cell, text in figures.items()):
        return {}
    table = pa.table({"row": [rows[cell] for cell in figures], name: list(figures.values())})
    try:
        return dict(zip(figures, numbers(table, name, path).to_pylist(), strict=True))
    except InputError as error:
        if "ambiguous" in str(error):
            raise
        return {}  # such as 10.20.30


def _value(cell: str) -> object:
    for pattern, value in ((YES, True), (NO, False)):
        if re.fullmatch(pattern, cell, re.I):
            return value
    if cell[0] in "[{":
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    if ":" in cell and (clock := readings(f"1970-01-01 {cell}")):
        return datetime.fromtimestamp(clock[ORDERS[0]], UTC).strftime("%H:%M:%S")
    spelled = cell.replace("-", " ") if _DAY_AND_MONTH.fullmatch(cell) else ""
    return next((slot.value for slot in slots(spelled) if slot.kind == "date"), cell)
