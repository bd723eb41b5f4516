"""Call logs as text with commas, semicolons, tabs or pipes between the cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from callbench.arrays import content, from_numpy, source_of, texts, to_numpy, whole
from callbench.config.call_log import Columns
from callbench.errors import InputError
from callbench.files import MAX_TEXT_BYTES, read_text
from callbench.formats.call_log.cells import PADDING, matches, quoted, tidy
from callbench.formats.call_log.header import (
    HEADER_WITHIN_ROWS,
    Wanted,
    check_width,
    header_score,
    name_key,
)

SEPARATORS = ",;\t|"
# Also the longest row. Arrow reads up to 32 blocks ahead, so larger ones only cost memory.
BLOCK_BYTES = 2**21
# So many cells on one line of a note are taken for a row, however wide the table.
_CELLS_OF_A_ROW = 20
# The first cell of a row that a report tool, a database shell or a paste adds around the data.
_FURNITURE = "|".join(
    [
        r"(grand |sub[ -]?)?(totals?|sum|count|average|summe|gesamt|totaal|totale)([ :].*)?",
        r"\(?[\d,.]+ (rows?|records?|calls?)( .*|\)|\.)?",
        r"(end of|generated|exported|printed|created|report|rows|records|page)[ :].*",
        r"[-=+_*]{3,}|```\w*|#\s.*|\x1a",
    ]
)


@dataclass(frozen=True)
class _Shape:
    separator: str
    header: Sequence[str]
    header_row: int
    width: int  # of most rows, which may end in more or fewer separators than the header


def read_delimited(path: Path, wanted: Wanted) -> Iterator[Callable[[], pa.Table]]:
    if path.stat().st_size > MAX_TEXT_BYTES:  # too large to decode in memory
        with pa.OSFile(str(path)) as file:
            yield from parse(file, path, wanted)
    else:
        yield from parse(source_of(read_text(path).encode()), path, wanted)


def parse(file: pa.NativeFile, path: Path, wanted: Wanted) -> Iterator[Callable[[], pa.Table]]:
    """For each block of UTF-8 `file`, a job that gives its calls. Jobs can run side by side."""
    shape = _shape(file.read(BLOCK_BYTES).decode("utf-8-sig", "replace"), path, wanted.known)
    places = wanted.places(shape.header, path)
    file.seek(0)
    ragged: list[tuple[int, str]] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged.append((row.number, row.text))
        return "skip"

    def job(
        block: pa.Table, rows: NDArray[np.int32], odd: list[tuple[int, str]]
    ) -> Callable[[], pa.Table]:
        return lambda: _calls(_joined(block, rows, odd, shape, path), shape, places, path)

    names = [str(place) for place in range(shape.width)]
    last = 0
    try:
        # Arrow numbers the rows that it sets aside only when it parses on one thread.
        for block in arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=shape.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            count, end = 0, last + len(block)
            while count < len(ragged) and ragged[count][0] <= end + 1:
                count, end = count + 1, end + 1
            odd, ragged[:count] = ragged[:count], []
            rows = np.arange(last + 1, end + 1, dtype=np.int32)
            rows = np.delete(rows, [number - last - 1 for number, _ in odd])
            last = end
            yield job(pa.Table.from_batches([block]), rows, odd)
    except pa.ArrowInvalid as error:
        if "utf" in str(error).lower():
            raise _not_utf8(path) from error
        raise InputError(
            f"{path}: cannot read on from row {last + 1}. Look from there for a quotation mark "
            f"that is never closed, or a row over the limit of {BLOCK_BYTES // 10**6} MB."
        ) from error
    if ragged:
        yield job(pa.table(dict.fromkeys(names, texts([]))), np.zeros(0, np.int32), ragged)


def _not_utf8(path: Path) -> InputError:
    return InputError(
        f"{path} is not UTF-8, as a log of over {MAX_TEXT_BYTES // 10**6} MB must be. "
        "Export it again as UTF-8 or as Parquet."
    )


def _records(text: str, separator: str) -> list[list[str]]:
    """The first rows of `text`, as far as they can be read with this separator."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    records: list[list[str]] = []
    with suppress(csv.Error):
        records.extend(islice(reader, 2 * HEADER_WITHIN_ROWS))
    return records


def _shape(head: str, path: Path, known: Columns) -> _Shape:
    if head.startswith("\ufffd\ufffd") and "\0" in head:
        raise _not_utf8(path)
    declared = re.match(r'"?sep=([!#-~\t])', head, re.IGNORECASE)
    readings = {mark: _records(head, mark) for mark in (declared[1] if declared else SEPARATORS)}
    scores = {
        (separator, place): header_score(cells, known)
        for separator, records in readings.items()
        for place, cells in enumerate(records[:HEADER_WITHIN_ROWS])
    }
    if not head.strip(PADDING + SEPARATORS):
        raise InputError(f"{path} is empty. Export the call log again.")
    named = any(score[0] for score in scores.values())
    if not scores or (not named and (head.lstrip()[:1] in "<{[" or "\0" in head)):
        raise InputError(
            f"{path} is not a table, or is UTF-16 with no byte-order mark. "
            "Save the log as CSV in UTF-8, as Parquet or as an Excel workbook."
        )
    separator, place = max(scores, key=scores.__getitem__)
    header, *below = readings[separator][place:]
    header = [name.strip(PADDING) for name in header]
    least = max((number for number, name in enumerate(header, 1) if name), default=1)
    widths = [len(cells) for cells in below if len(cells) >= least] or [least]
    width = max(set(widths), key=widths.count)
    check_width(width, path)
    return _Shape(separator, header[:width], place + 1, width)


def _joined(
    block: pa.Table,
    rows: NDArray[np.int32],
    odd: Sequence[tuple[int, str]],
    shape: _Shape,
    path: Path,
) -> pa.Table:
    """A block below the header, with its ragged rows put back and `row` as its last column."""
    table = block.append_column("row", from_numpy(rows))
    if odd := [(row, text) for row, text in odd if row > shape.header_row]:
        cells = zip(*(_cells(row, text, shape, path) for row, text in odd), strict=True)
        columns = {str(place): texts(values) for place, values in enumerate(cells)}
        numbers = np.array([row for row, _ in odd], np.int32)
        table = pa.concat_tables([table, pa.table(columns | {"row": from_numpy(numbers)})])
        table = table.take(pc.sort_indices(table["row"]))
    return table.slice(np.count_nonzero(rows <= shape.header_row))


def _cells(row: int, text: str, shape: _Shape, path: Path) -> list[str]:
    """A ragged row, cut or filled to the table's width."""
    reader = csv.reader([text], delimiter=shape.separator, skipinitialspace=True)
    try:
        cells = next(reader, [])
    except csv.Error as error:
        raise _open_quote(row, path) from error
    if any(cell.strip(PADDING) for cell in cells[shape.width :]):
        raise _too_wide(row, shape, path)
    if len(cells) < len(shape.header) and text.count('"') % 2 and re.search("[\r\n]", text):
        raise _open_quote(row, path)
    return cells[: shape.width] + [""] * (shape.width - len(cells))


def _too_wide(row: int, shape: _Shape, path: Path) -> InputError:
    return InputError(
        f"{path}: row {row} has more cells than the header in row {shape.header_row} has names. "
        f"Put quotation marks around any value that contains {shape.separator!r}, or name the "
        "extra column."
    )


def _open_quote(row: int, path: Path) -> InputError:
    return InputError(
        f"{path}: row {row} opens a quotation mark that runs on over the rows after it. "
        "Close the mark or remove it."
    )


def _calls(block: pa.Table, shape: _Shape, places: dict[str, int], path: Path) -> pa.Table:
    """The wanted columns of the rows that are calls."""
    *raw, rows = map(whole, block.columns)
    for column in raw[len(shape.header) :]:
        if len(filled := rows.filter(tidy(column).is_valid())):
            raise _too_wide(filled[0].as_py(), shape, path)
    for place, column in enumerate(raw):
        if len(swallowing := _swallowing(column, place, rows, shape)):
            raise _open_quote(swallowing[0].as_py(), path)
    columns = {name: tidy(raw[place], name == "audio") for name, place in places.items()}
    table = pa.table({"row": rows} | columns)

    ids = columns["call_id"]
    doubtful = pc.or_kleene(ids.is_null(), matches(ids, _FURNITURE))
    doubtful = pc.or_(doubtful, pc.is_in(ids, texts(shape.header)))
    if not doubtful.true_count:
        return table
    cells = [tidy(column.filter(doubtful)) for column in raw[: len(shape.header)]]
    keep = np.ones(len(table), np.bool_)
    keep[to_numpy(doubtful)] = _are_calls(cells, rows.filter(doubtful), shape, places, path)
    return table.filter(from_numpy(keep))


def _swallowing(column: pa.Array, place: int, rows: pa.Array, shape: _Shape) -> pa.Array:
    """The rows where a cell holds the rest of its row, a line end, and the next row up to here."""
    data = content(column)
    if b"\n" not in data and b"\r" not in data:
        return rows[:0]
    mark = rf"\x{ord(shape.separator):02x}"
    text = rf"[^\r\n{mark}]*"
    # Prose puts a space after its commas, and exports do not.
    cell = rf"{mark}([^\s{mark}]{text})?"
    after, before = (
        min(n, _CELLS_OF_A_ROW) for n in (max(len(shape.header) - 1 - place, 0), place)
    )
    pattern = rf"^{text}({cell}){{{after}}}({mark}[^\r\n]*)?[\r\n]+{text}({cell}){{{before}}}"
    return rows.filter(pc.match_substring_regex(column, pattern + rf"($|[\r\n{mark}])"))


def _are_calls(
    cells: Sequence[pa.Array], rows: pa.Array, shape: _Shape, places: dict[str, int], path: Path
) -> NDArray[np.bool_]:
    """False for empty rows, totals and the header over again."""
    first = pc.coalesce(*cells)
    furniture = pc.or_kleene(first.is_null(), matches(first, _FURNITURE))
    if "audio" in places:  # whatever it says, a row that names a recording is a call
        recorded = matches(cells[places["audio"]], r"[^@]*\.[a-z]\w{1,4}|\w+://.*")
        furniture = pc.and_not_kleene(furniture, from_numpy(to_numpy(recorded)))
    calls = ~to_numpy(furniture)
    header = [name_key(name) for name in shape.header]
    named = pc.is_in(cells[places["call_id"]], texts(shape.header))
    for place in np.flatnonzero(to_numpy(named)):
        keys = [name_key(column[place].as_py() or "") for column in cells]
        if keys == header:
            calls[place] = False
        elif header[places["call_id"]] in keys:
            raise InputError(
                f"{path}: row {rows[place]} starts a second table whose columns differ from the "
                f"header in row {shape.header_row} ({quoted(', '.join(shape.header))}). "
                "Export the whole log with one set of columns."
            )
    return calls
