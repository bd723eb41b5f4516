"""The calls that may be sampled, and the seeded order in which each cell offers them."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array

from callbench.config.sample import Mark, Sample
from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.checks import check, suite_columns
from callbench.corpus.periods import of_quarter
from callbench.corpus.sampling import CellKey
from callbench.corpus.strata import assign_cells, marked, top_values
from callbench.errors import InputError, listing
from callbench.formats.call_log import caller_keys, flags, read_call_log

# No person makes a fifth of a hundred calls. In a smaller log a keen caller can.
DOMINANT_CALLER_SHARE = 0.2
LARGE_LOG_CALLS = 100
# Hashing needs Python strings, so it takes the IDs a slice at a time to keep memory flat.
_HASH_SLICE_ROWS = 250_000

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Candidate:
    call_id: str
    audio: str
    cell: CellKey
    day: str | None
    caller: str | None  # hashed
    synthetic: bool


@dataclass(frozen=True)
class Population:
    path: Path
    seed: int
    log: pa.Table
    cells: Sequence[CellKey]
    row_cells: NDArray[np.int32]
    days: NDArray[np.datetime64]
    # Row numbers in an order that depends only on the seed and the call IDs.
    rows: Mapping[CellKey, Rows]
    diagnostic_rows: Rows
    top_values: dict[str, list[str]]
    left_out: dict[str, int]
    # The day of the log's last call, where that falls short of the end of the wanted quarter.
    stops_on: date | None = None

    @property
    def traffic(self) -> dict[CellKey, int]:
        return {cell: len(rows) for cell, rows in self.rows.items()}

    def offer(
        self, rows: Rows, count: int, last_resort: Collection[str] = ()
    ) -> Iterator[Candidate]:
        """`count` calls spread over the days, and then all the others, as replacements.

        The first are evenly spaced through the calls in order of day, from a random start. So
        every call has the same chance, and a quiet Sunday does not weigh as much as a Monday.
        """
        late = pc.is_in(self.log["call_id"], pa.array(last_resort, pa.string())).to_numpy()[rows]
        fresh = rows[~late]
        count = min(count, len(fresh))
        first = fresh[:0]
        if count:
            by_day = fresh[np.argsort(self.days[fresh], kind="stable")]
            cell = self.cells[self.row_cells[fresh[0]]]
            start = int(digest(f"{self.seed}{cell}"), 16) % len(fresh)
            first = by_day[(start + np.arange(count) * len(fresh)) // count]
        for row in np.concatenate([first, fresh[~np.isin(fresh, first)], rows[late]]):
            yield self._candidate(int(row))

    def lookalikes(self, call_ids: Collection[str]) -> tuple[str, ...]:
        """Other calls whose reference could be taken for one of these."""

        def loose(ids: pa.Array) -> pa.Array:
            return pc.utf8_ltrim(pc.utf8_lower(ids), "0")

        ids = self.log["call_id"]
        alike = ids.filter(pc.is_in(loose(ids), loose(pa.array(call_ids, pa.string()))))
        return tuple(sorted(set(alike.to_pylist()) - set(call_ids)))

    def _candidate(self, row: int) -> Candidate:
        [fields] = self.log.slice(row, 1).to_pylist()
        return Candidate(
            fields["call_id"],
            fields["audio"],
            self.cells[self.row_cells[row]],
            None if np.isnat(self.days[row]) else str(self.days[row]),
            fields["caller"] and digest(fields["caller"]),
            bool(fields.get("synthetic")),
        )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_population(
    workspace: Workspace, sample: Sample, tops: dict[str, list[str]] | None = None
) -> Population:
    """Reads and checks the log. Opens no audio."""
    path, suite = workspace.call_log, workspace.suite("calls")
    marks = [*sample.exclude, *filter(None, [sample.diagnostic])]
    log = read_call_log(
        path,
        workspace.settings.call_log,
        columns=dict.fromkeys(of.column for of in (*sample.strata, *marks)),
        optional=["synthetic", *sorted(suite_columns(suite))],
        zone=workspace.settings.quarterly.zone if workspace.quarter else None,
    )
    undated, stops_on = {}, None
    if workspace.quarter:
        log, undated["undated"], stops_on = of_quarter(log, workspace, workspace.quarter)
    check(log, suite, str(path))

    excluded = np.zeros(len(log), bool)
    for mark in sample.exclude:
        excluded |= _marked(log, mark, path)
    diagnostic = np.zeros(len(log), bool)
    if sample.diagnostic:
        diagnostic = _marked(log, sample.diagnostic, path) & ~excluded
    eligible = ~(excluded | diagnostic)

    if tops is None:
        columns = list({stratum.column for stratum in sample.strata if stratum.top})
        tops = top_values(log.select(columns).filter(eligible), sample.strata)
    row_cells, cells = assign_cells(log, sample.strata, tops, path)
    order = _seeded_order(log["call_id"], sample.seed)
    rows = order[eligible[order]]
    rows = rows[np.argsort(row_cells[rows].astype(np.int16), kind="stable")]
    by_cell = np.split(rows, np.cumsum(np.bincount(row_cells[rows], minlength=len(cells)))[:-1])

    kept = {"call_id": log["call_id"], "audio": log["audio"]}
    kept["caller"] = _callers(log, eligible, sample, path)
    if "synthetic" in log.column_names:
        kept["synthetic"] = flags(log, "synthetic", path)
    return Population(
        path,
        sample.seed,
        pa.table(kept),
        cells,
        row_cells,
        _days(log),
        {cell: rows for cell, rows in zip(cells, by_cell, strict=True) if len(rows)},
        order[diagnostic[order]],
        tops,
        {"excluded": int(excluded.sum()), "diagnostic": int(diagnostic.sum()), **undated},
        stops_on,
    )


def _marked(log: pa.Table, mark: Mark, path: Path) -> NDArray[np.bool_]:
    rows = marked(log, mark, path)
    if mark.values and not rows.any():
        held = sorted(pc.unique(log[mark.column].cast(pa.string()).drop_null())[:10].to_pylist())
        say(
            f"{path}: no call's {mark.column} is {' or '.join(mark.values)}, so that mark applies "
            f"to none. Its values include: {listing(held) or 'none'}."
        )
    return rows


def _seeded_order(call_ids: pa.ChunkedArray, seed: int) -> Rows:
    slices = (
        call_ids.slice(at, _HASH_SLICE_ROWS) for at in range(0, len(call_ids), _HASH_SLICE_ROWS)
    )
    key = digest(str(seed))
    hashes = [hash_array(ids.to_numpy(), hash_key=key, categorize=False) for ids in slices]
    return np.argsort(np.concatenate(hashes))


def _days(log: pa.Table) -> NDArray[np.datetime64]:
    if "started_at" not in log.column_names:
        return np.full(len(log), np.datetime64("NaT", "D"))
    days: NDArray[np.datetime64] = log["started_at"].cast(pa.date32()).to_numpy()
    return days


def _callers(log: pa.Table, eligible: NDArray[np.bool_], sample: Sample, path: Path) -> pa.Array:
    """A key for each row's caller, and null where the ID identifies nobody."""
    if "caller_id" not in log.column_names:
        return pa.nulls(len(log), pa.string())
    keys = caller_keys(log["caller_id"])
    if sample.shared_callers:
        shared = caller_keys(pa.array(sample.shared_callers))
        keys = pc.if_else(pc.is_in(keys, shared), None, keys)
    if (key := _dominant(keys, np.flatnonzero(eligible))) is not None:
        same = pc.equal(keys, key)
        typed = log["caller_id"][pc.index(same, True).as_py()].as_py()
        raise InputError(
            f"{path}: caller ID {typed} is on {pc.sum(same).as_py():,} of {len(log):,} calls. That "
            "is a dialler or a switchboard, and all its calls would count as one person's. Map "
            "`call_log.columns.caller_id` to the customer's number, or add "
            f'`shared_callers: ["{typed}"]` under `sample` in params.yaml.'
        )
    return keys


def _dominant(keys: pa.Array, rows: Rows) -> str | None:
    if len(rows) < LARGE_LOG_CALLS:
        return None
    # Counting millions of distinct IDs is slow. One that common cannot miss a random 2,000.
    probe = np.random.default_rng(0).choice(rows, min(len(rows), 2000), replace=False)
    counts = pc.value_counts(keys.take(probe).drop_null()).to_pylist()
    for suspect in sorted(counts, key=lambda count: (-count["counts"], count["values"]))[:5]:
        same = pc.equal(keys, suspect["values"]).fill_null(False).to_numpy(zero_copy_only=False)
        if same[rows].mean() > DOMINANT_CALLER_SHARE:
            return str(suspect["values"])
    return None
