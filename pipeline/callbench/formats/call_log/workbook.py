"""Call logs in Excel and OpenDocument workbooks."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from callbench.arrays import source_of
from callbench.config.call_log import Columns
from callbench.errors import InputError, listing, suggestion
from callbench.formats.call_log.delimited import parse
from callbench.formats.call_log.header import HEADER_WITHIN_ROWS, Wanted, header_score, name_key

# A sheet is unpacked whole, at 32 bytes a cell, empty or not. Excel's last row by 30 columns fits.
MAX_CELLS = 32_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
# A spreadsheet keeps 15 digits of a number, so from here on it has changed an ID.
_EXACT_BELOW = 10**15
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>/]{0,200}>')
_BLOCK_BYTES, _LONGEST_TAG = 2**22, 256
_TOO_LARGE = "Delete stray rows and columns beyond the table, or save it as CSV."


def read_workbook(
    path: Path, wanted: Wanted, sheet_name: str | None
) -> Iterator[Callable[[], pa.Table]]:
    """Reads a sheet as the CSV that it would be saved as, were nothing lost in the saving."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet = _choose(book, sheet_name, wanted.known, path)
    except PasswordError as error:
        raise InputError(f"{path} has a password. Save a copy without one.") from error
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        UnicodeError,
    ) as error:
        raise InputError(
            f"{path} is damaged or is not a workbook ({error}). Save it again as .xlsx or CSV."
        ) from error
    text = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    csv.writer(text).writerows(_rows(sheet))
    del sheet
    text.seek(0)
    yield from parse(source_of(text.buffer.read()), path, wanted)


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):  # an .xls, which has at most 65,536 rows
        return
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**9} GB for a "
                f"workbook. {_TOO_LARGE}"
            )
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as part:
                claimed = _DIMENSION.findall(part.read(4096))
            if claimed and _area(*claimed[0]) <= MAX_CELLS:
                continue
            # Some writers leave the dimension out, and others count cells that are only formatted.
            with archive.open(name) as part:
                column, row = _far_corner(part)
            if _area(column, row) > MAX_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches {(column + row).decode()}, over "
                    f"the limit of {MAX_CELLS:,} cells. {_TOO_LARGE}"
                )


def _area(column: bytes, row: bytes) -> int:
    return int(row) * int(sum((c - ord("@")) * 26**i for i, c in enumerate(reversed(column))))


def _far_corner(sheet: IO[bytes]) -> tuple[bytes, bytes]:
    """The last column and the last row that hold anything."""
    column, row, rest = b"A", b"1", b""
    while more := sheet.read(_BLOCK_BYTES):
        if cells := _FILLED_CELL.findall(rest + more):
            columns, rows = map(set, zip(*cells, strict=True))
            column = max({column, *columns}, key=lambda letters: (len(letters), letters))
            row = max({row, *rows}, key=int)
        rest = more[-_LONGEST_TAG:]
    return column, row


def _choose(book: CalamineWorkbook, name: str | None, known: Columns, path: Path) -> CalamineSheet:
    """The sheet that was named, or else the only one in view that has the ID column."""
    if name is not None:
        own = [other for other in book.sheet_names if name_key(other) == name_key(name)]
        if not own:
            raise InputError(
                f"{path} has no sheet '{name}', which call_log.sheet in params.yaml names. "
                + suggestion(name, book.sheet_names)
            )
        return book.get_sheet_by_name(name if name in own else own[0], load_merged_cells=False)
    sheets = [
        book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError(f"{path} is empty. Export the call log again.")
    logs = [
        sheet
        for sheet in sheets
        if any(header_score(row, known)[0] for row in islice(_rows(sheet), HEADER_WITHIN_ROWS))
    ]
    if len(logs) > 1:
        raise InputError(
            f"{path} has calls on several sheets: {listing([sheet.name for sheet in logs])}. "
            "Name one with call_log.sheet in params.yaml, or put all calls on one sheet."
        )
    return logs[0] if logs else max(sheets, key=lambda sheet: sheet.height)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    for row in sheet.iter_rows(preserve_errors=True):
        yield [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: object) -> str:
    match cell:
        case CellError():  # as text, so that a failed look-up of consent is not taken for a blank
            return cell.value
        case bool():
            return str(cell).lower()
        case int() | float() if abs(cell) >= _EXACT_BELOW:
            return f"{cell:.14E}"
        case int() | float():
            return f"{cell:.15g}"
        case datetime.timedelta():
            return _text(cell.total_seconds())
    return str(cell)
