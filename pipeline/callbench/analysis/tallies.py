"""A score table as arrays with a row for each engine and a column for each call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from callbench.analysis.findings import Rate
from callbench.analysis.tables import coded, count_column, counts_in
from callbench.arrays import Ints, texts, to_numpy, whole
from callbench.stats.intervals import Design
from callbench.stats.resampling import Floats


@dataclass(frozen=True)
class Tally:
    """The rows of a score table that belong to some engines and calls."""

    table: pa.Table
    # For each row of the table, the position of its engine and of its call.
    engines: Ints
    calls: Ints
    shape: tuple[int, int]

    @classmethod
    def of(cls, table: pa.Table, engines: Sequence[str], calls: Mapping[str, int]) -> "Tally":
        return cls.of_each({"": table}, engines, calls)[""]

    @classmethod
    def of_each(
        cls, tables: Mapping[str, pa.Table], engines: Sequence[str], calls: Mapping[str, int]
    ) -> dict[str, "Tally"]:
        """Quicker than one table at a time, where there are many calls."""
        places = {name: row for row, name in enumerate(engines)}
        by_engine = _positions([table["engine"] for table in tables.values()], places)
        by_call = _positions([table["call_id"] for table in tables.values()], calls)
        shape = len(engines), len(calls)
        return {
            name: cls(table, rows, columns, shape).where((rows >= 0) & (columns >= 0))
            for (name, table), rows, columns in zip(tables.items(), by_engine, by_call, strict=True)
        }

    def where(self, keep: ArrayLike) -> "Tally":
        rows = np.flatnonzero(keep)
        if len(rows) == len(self.table):
            return self
        table = self.table.take(count_column(rows))
        return Tally(table, self.engines[rows], self.calls[rows], self.shape)

    def by(self, column: str) -> dict[Any, "Tally"]:
        """Split by the values of a column, in sorted order."""
        codes, values = coded(self.table[column])
        return {value: self.where(codes == values.index(value)) for value in sorted(values)}

    def sum(self, *columns: str) -> Floats:
        """The total of these columns for each engine and call."""
        return self.spread(sum(counts_in(self.table[column]) for column in columns))

    def spread(self, values: ArrayLike) -> Floats:
        """The total of one value a row, for each engine and call."""
        cells = self.engines * self.shape[1] + self.calls
        weights = np.broadcast_to(np.asarray(values, dtype=float), cells.shape)
        totals = np.bincount(cells, weights, self.shape[0] * self.shape[1])
        return totals.astype(float, copy=False).reshape(self.shape)


def _positions(columns: Sequence[pa.ChunkedArray], known: Mapping[str, int]) -> list[Ints]:
    """For each row of each column, the position of its value, or -1."""
    values = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    found = whole(pc.index_in(values, texts(list(known))))
    positions = np.append(np.fromiter(known.values(), np.intp, len(known)), -1)
    rows = positions[np.where(to_numpy(found.is_valid()), to_numpy(found), -1)]
    return np.split(rows, np.cumsum(list(map(len, columns)))[:-1])


def rates(design: Design, tops: Floats, bottoms: Floats, *, share: bool = False) -> list[Rate]:
    """Each engine's weighted rate over the design's calls, with the plain counts behind it."""
    tops, bottoms = np.broadcast_arrays(tops, bottoms)
    if not design.calls:
        return [Rate()] * len(tops)
    counts, totals = (side[:, design.positions].sum(axis=1).tolist() for side in (tops, bottoms))
    return [
        Rate(int(count), int(total), *(interval or ()))
        for count, total, interval in zip(
            counts, totals, design.ratios(tops, bottoms, share=share), strict=True
        )
    ]


def proportion(design: Design, events: ArrayLike) -> Rate:
    """The weighted share of the design's calls that had an event, with Wilson's interval."""
    count = int(np.count_nonzero(np.asarray(events)[design.positions]))
    return Rate(count, design.calls, *(design.proportion(events) or ()))
