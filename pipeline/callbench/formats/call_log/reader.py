"""Reads a call log of any format into one table."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from callbench.config.call_log import CallLog
from callbench.errors import InputError
from callbench.formats.call_log.dates import Unsettled, read_dates, timestamps
from callbench.formats.call_log.delimited import read_delimited
from callbench.formats.call_log.header import Wanted
from callbench.formats.call_log.ids import check_ids, without_copies
from callbench.formats.call_log.values import DECIMAL_POINT
from callbench.machine import side_by_side

# Four times the 5 million rows of a large contact centre's year.
MAX_ROWS = 20_000_000
MAX_BYTES = 10_000_000_000
_THREADS = 2
_BLOCKS_AHEAD = 4
# Formats go by their first bytes, since recorders call tab-separated text ".xls".
_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Jobs = Iterator[Callable[[], pa.Table]]


class EmptyLogError(InputError):
    """The log can be read, and lists no calls."""


def read_call_log(
    path: Path,
    layout: CallLog | None = None,
    columns: Collection[str] | None = None,
    optional: Collection[str] = (),
    need_audio: bool = True,
    with_dates: bool = True,
    zone: str | None = None,
) -> pa.Table:
    """A row for each call, in the file's order, with IDs that are never blank or repeated.

    The columns are `row`, as the user's spreadsheet numbers it; `call_id`; `audio`, `started_at`
    and `caller_id`, where the log has them; then `columns` (None for all) and whichever of
    `optional` exist, spelled as asked. `started_at` is a timestamp and the rest are text.
    Unless `with_dates`, it is left out unread, so that no date can stop work that needs none.
    A time that names its zone is taken to the clocks of `zone`, by default UTC.
    """
    layout = layout or CallLog()
    wanted = Wanted(layout.columns, columns, optional, need_audio)
    try:
        jobs, typed = open_table(path, wanted, layout.sheet)
        table = _gather(jobs, with_dates, layout.date_order, path, zone)
    except OSError as error:
        raise InputError(
            f"Cannot read the call log {path}: {error.strerror or error}. Check the path."
        ) from error
    check_ids(table, path)
    pa.default_memory_pool().release_unused()
    if typed:
        schema = pa.schema(field.with_metadata(DECIMAL_POINT) for field in table.schema)
        table = pa.Table.from_arrays(table.columns, schema=schema)
    return without_copies(table, path)


def open_table(path: Path, wanted: Wanted, sheet: str | None) -> tuple[Jobs, bool]:
    """The jobs that read the file, and whether its cells have types."""
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path, f"{MAX_BYTES // 10**9} GB")
    with path.open("rb") as file:
        start = file.read(4)
    if start == _PARQUET:
        from callbench.formats.call_log.parquet import read_parquet

        return read_parquet(path, wanted), True
    if start in _WORKBOOKS:
        from callbench.formats.call_log.workbook import read_workbook

        return read_workbook(path, wanted, sheet), True
    return read_delimited(path, wanted), False


def _gather(
    jobs: Jobs, with_dates: bool, date_order: str | None, path: Path, zone: str | None
) -> pa.Table:
    def run(job: Callable[[], pa.Table]) -> tuple[pa.Table, pa.Array | Unsettled | None]:
        block = job()
        if "started_at" not in block.column_names:
            return block, None
        return block.drop_columns("started_at"), read_dates(block, path) if with_dates else None

    blocks, dates, rows = [], [], 0
    for block, part in side_by_side((partial(run, j) for j in jobs), _THREADS, _BLOCKS_AHEAD):
        blocks.append(block)
        dates.append(part)
        if (rows := rows + len(block)) > MAX_ROWS:
            raise _too_large(path, f"{MAX_ROWS:,} rows")
    if not rows:
        raise EmptyLogError(
            f"{path} has a header but no calls. Check the export's dates and filters."
        )
    table = pa.concat_tables(blocks)
    if dates[0] is None:
        return table
    place = 3 if "audio" in table.column_names else 2
    return table.add_column(place, "started_at", timestamps(dates, date_order, path, zone))


def _too_large(path: Path, limit: str) -> InputError:
    return InputError(
        f"{path} is over the limit of {limit} for a call log. Export a shorter period."
    )
