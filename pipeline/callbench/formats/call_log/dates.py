"""Turns a column of dates into timestamps, settling day and month from the whole column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from callbench.arrays import blanked, content, from_numpy, texts, to_numpy, whole
from callbench.errors import InputError
from callbench.formats.call_log.cells import MISSING, matches, quoted, refuse
from callbench.formats.call_log.spelled_dates import ORDERS, names_zone, readings

TIMESTAMP = pa.timestamp("s")
_SETTING = "call_log.date_order in params.yaml"
# Times written without colons, and the same with them.
_RESPELLINGS = (
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\d\d)(\D|$)", r"\1-\2-\3 \4:\5:\6\7"),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\D|$)", r"\1-\2-\3 \4:\5\6"),
    (r"^(\d+[-./]\d+[-./]\d+),?[T _-](\d\d?)[.h_-](\d\d)[._-](\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d+[-./]\d+[-./]\d+),?[T _-](\d\d?)[.h_-](\d\d)", r"\1 \2:\3"),
    (r"(?i) (\d\d?) ?([ap]\.?m)", r" \1:00 \2"),
)
# Counts of time: the range that means 1990 to 2033 or so, seconds a unit, and the count at 1970.
# The ranges do not overlap, so a number's size tells its unit.
_COUNTS = (
    (32_874, 60_000, 86_400, 25_569),  # a spreadsheet's days
    *((0.63 * 10 ** (9 + zeros), 2 * 10 ** (9 + zeros), 10.0**-zeros, 0) for zeros in (0, 3, 6, 9)),
)
# Swapped days scatter over the months. A date or two typed another way do not.
_SWAPPED_MONTHS = 3
_CLOCK = (
    r"(?s)^(?P<head>[^:]*:)(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?"
    r"(?P<tail>[^\d:].*|)$"
)


@dataclass(frozen=True)
class Unsettled:
    """A block of dates, split into their hours, of which a log has few, and the seconds after."""

    hours: list[dict[str, int]]  # each as it reads in each order
    examples: pa.Table  # the first row with each hour
    codes: NDArray[np.int32]  # each row's hour
    seconds: NDArray[np.int64]
    blank: pa.Array
    in_utc: NDArray[np.bool_]  # for each row


def timestamps(
    parts: Sequence[pa.Array | Unsettled], order: str | None, path: Path, zone: str | None
) -> pa.ChunkedArray:
    """All blocks' dates, to the second.

    Those that name a zone are taken to the clocks of `zone`, or to UTC. The rest stay as written.
    """
    chosen = _settle([part for part in parts if isinstance(part, Unsettled)], order, path)
    return pa.chunked_array([_finish(part, chosen, zone) for part in parts], TIMESTAMP)


def read_dates(block: pa.Table, path: Path) -> pa.Array | Unsettled:
    """`started_at` of one block of rows, as far as it can be read without the others."""
    column = whole(block["started_at"])
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("s", column.type.tz), safe=False)
    for iso in (pa.timestamp("us", "UTC"), pa.timestamp("us")):
        try:
            column[:100].cast(iso)  # a cast that fails still goes through every value
            return column.cast(iso).cast(pa.timestamp("s", iso.tz), safe=False)
        except pa.ArrowInvalid:
            continue

    column = blanked(column, matches(column, MISSING + r"|0|0000-00-00[ T0:]*"))
    blank = column.is_null()
    seconds = np.zeros(len(column), np.int64)
    in_utc = np.zeros(len(column), bool)
    if pc.invert(pc.match_substring(column, ":")).true_count:
        column, seconds, in_utc = _counted(column)
        if column.null_count < len(column):
            for pattern, respelling in _RESPELLINGS:
                column = pc.replace_substring_regex(column, pattern, respelling)
    if b":" in content(column):
        clock = pc.extract_regex(column, _CLOCK)
        head, minute, second, tail = clock.flatten()
        column = pc.coalesce(pc.binary_join_element_wise(head, tail, texts([""])[0]), column)
        for digits, unit in ((minute, 60), (second, 1)):
            seconds += unit * to_numpy(pc.ascii_lpad(digits, 1, "0").cast(pa.int64()))

    encoded = column.dictionary_encode("encode")
    codes = to_numpy(encoded.indices)
    spelled = encoded.dictionary.to_pylist()
    hours = [dict.fromkeys(ORDERS, 0) if hour is None else readings(hour) for hour in spelled]
    in_utc |= np.array([hour is not None and names_zone(hour) for hour in spelled], bool)[codes]
    unread = from_numpy(np.array([not hour for hour in hours])[codes])
    remedy = "Write it with its day, like 2027-03-31 14:05, or leave it blank."
    refuse(block, "started_at", unread, path, "is not a date", remedy)
    firsts = from_numpy(np.unique(codes, return_index=True)[1])
    examples = block.select(["row", "started_at"]).take(firsts)
    return Unsettled(hours, examples, codes, seconds, blank, in_utc)


def _counted(column: pa.Array) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.bool_]]:
    """Takes out counts of time since an epoch. Gives their seconds, and which are in UTC."""
    numeric = blanked(column, pc.invert(matches(column, r"\d+([.,]\d+)?(e\+\d+)?")))
    counts = to_numpy(pc.replace_substring(numeric, ",", ".").cast(pa.float64()))
    seconds = np.zeros(len(column), np.int64)
    for low, high, unit_s, at_1970 in _COUNTS:
        within = (low <= counts) & (counts < high)
        seconds[within] = np.round((counts[within] - at_1970) * unit_s, 3)
    unix = (seconds > 0) & (counts >= _COUNTS[1][0])
    return blanked(column, from_numpy(seconds > 0)), seconds, unix


def _settle(blocks: list[Unsettled], order: str | None, path: Path) -> str:
    """The order that fits every date, where there is only one or they all come to the same."""

    def example(test: Callable[[dict[str, int]], bool]) -> str | None:
        for block in blocks:
            for code in (code for code, hour in enumerate(block.hours) if test(hour)):
                row = block.examples.slice(code, 1).to_pylist()[0]
                return f"{quoted(row['started_at'])} in row {row['row']}"
        return None

    def misfit(order: str) -> str | None:
        return example(lambda hour: order not in hour)

    against = {other: misfit(other) for other in ORDERS}
    if order and against[order]:
        raise InputError(
            f"{path}: started_at {against[order]} cannot be {order}, as {_SETTING} says. "
            "Correct the date or the setting."
        )
    fitting = [order] if order else [other for other in ORDERS if not against[other]]
    if not fitting:
        raise InputError(
            f"{path}: started_at mixes orders: {against['month_first']} cannot have its month "
            f"first, and {against['day_first']} cannot have its day first. "
            "Write all dates one way, such as 2027-03-31."
        )
    if unsettled := example(lambda hour: len({hour[other] for other in fitting}) > 1):
        raise InputError(
            f"{path}: started_at {unsettled} is ambiguous, and no other date settles the order of "
            f"day and month. Set {_SETTING} to {' or '.join(fitting)}, or write the dates "
            "like 2027-03-31."
        )
    if _half_swapped([hour for block in blocks for hour in block.hours], fitting[0]):
        raise InputError(
            f"{path}: started_at has dates such as {example(lambda hour: len(hour) == 1)} among "
            f"others such as {example(lambda hour: len(hour) > 1)}, whose day and month a "
            "spreadsheet seems to have swapped. Export the log again and use it unopened."
        )
    return fitting[0]


def _half_swapped(hours: Sequence[dict[str, int]], order: str) -> bool:
    """A spreadsheet that expects the other order misreads days 1 to 12 and leaves the rest as text.

    The sign is that swapping them back draws the log's dates closer together.
    """
    left = [hour[order] for hour in hours if len(hour) == 1]
    converted = [hour for hour in hours if len(hour) > 1 and hour[order]]
    if not left or not converted or any(len(hour) < len(ORDERS) for hour in converted):
        return False
    days = [datetime.fromtimestamp(hour[order], UTC) for hour in converted]
    if any(day.day > 12 for day in days):
        return False
    swapped = [day.replace(month=day.day, day=day.month).timestamp() for day in days]
    gain_s = np.ptp([*left, *(hour[order] for hour in converted)]) - np.ptp([*left, *swapped])
    return len({day.month for day in days}) >= _SWAPPED_MONTHS and bool(gain_s > 0)


def _finish(block: pa.Array | Unsettled, order: str, zone: str | None) -> pa.Array:
    if not isinstance(block, Unsettled):
        written = block.cast(TIMESTAMP)
        return _on_clocks(written, zone) if zone and block.type.tz else written
    hours = np.array([hour[order] for hour in block.hours], np.int64)
    written = blanked(from_numpy(hours[block.codes] + block.seconds).cast(TIMESTAMP), block.blank)
    if zone and block.in_utc.any():
        return pc.if_else(from_numpy(block.in_utc), _on_clocks(written, zone), written)
    return written


def _on_clocks(utc: pa.Array, zone: str) -> pa.Array:
    """By pandas, since Arrow needs a zone database that Windows and slim containers lack."""
    local = utc.to_pandas().dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
    return pa.array(local, TIMESTAMP)
