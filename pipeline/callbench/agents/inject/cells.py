"""What the cells of a table of outcomes may stand for."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa

from callbench.agents.inject.tool_calls import OneOf
from callbench.errors import InputError
from callbench.formats.call_log import numbers
from callbench.formats.call_log.cells import MISSING
from callbench.formats.call_log.spelled_dates import ORDERS, readings
from callbench.formats.call_log.values import NO, YES
from callbench.text.slots import slots

BLANK = re.compile(MISSING, re.I)
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
# A spreadsheet counts days from here. The pattern covers 1927 to 2064.
_SHEET_EPOCH, _SERIAL = date(1899, 12, 30), re.compile("[1-5][0-9]{4}")
_CURRENCY = re.compile(r"^[$£€] ?| ?[$£€]$")
_FIGURE = re.compile(r"[-+−]?[0-9]+([,. '’][0-9]{2,3})*([.,][0-9]+)?([eE][-+][0-9]{2})?")
_DAY_AND_MONTH = re.compile(
    r"[0-9]{1,2}\w{0,2}[ -][a-z]{3,9}|[a-z]{3,9}[ -][0-9]{1,2}\w{0,2}", re.I
)


def cell_values(table: pa.Table, name: str, path: Path) -> list[OneOf | None]:
    """A spreadsheet respells dates, times and numbers, so each cell may stand for one."""
    cells = [None if BLANK.fullmatch(c or "-") else c for c in table[name].to_pylist()]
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
