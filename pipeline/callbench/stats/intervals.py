"""95% intervals for rates that are counted over calls. docs/statistics.md gives the method.

design = Design.of(calls)
design.ratio(errors, words)                    # one count for each call, in the order of `calls`
design.ratios(rows_of_errors, words)           # many at once, which is far quicker
design.ratio(wrong, slots, share=True)         # cannot pass 1
design.proportion(failed)                      # true or false for each call
design.subset(is_inbound).ratio(errors, words) # still takes counts for all the calls
"""

from collections import Counter
from collections.abc import Iterator, Sequence, ValuesView
from dataclasses import dataclass
from math import hypot
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from callbench.errors import InputError
from callbench.records import Call
from callbench.stats.resampling import (
    MOST_RESAMPLED_CLUSTERS,
    Floats,
    bootstrap_criticals,
    linearised,
    standard_errors,
    student_critical,
)

Indices = NDArray[np.intp]

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
# With 4 clusters, 1 resample in 64 repeats a single one and has no spread. With 5 it is 1 in 625.
MIN_CLUSTERS = 5
# Thinner strata are pooled. Checked with benchmarks/coverage.py.
MIN_STRATUM_CLUSTERS = 4
# Events in fewer clusters than this (and in under half of them) are rare: their count is far from
# normal, and many resamples hold none. Ten is the usual rule for a count.
RARE_CLUSTERS = 10
# Strict enough that only an outlying call makes an interval lopsided. See `bootstrap_criticals`.
SIDE_ALPHA = ALPHA / 10
# A small sample often holds no bad call, and then looks steadier than the traffic is. So an error
# rate's upper bound leaves room for one more call that exceeds the rate by this multiple of it, up
# to this share of the rate. Without it, 10 Earnings-21 calls held the true WER 90% of the time.
UNSEEN_EXCESS = 2
MOST_UNSEEN_ROOM = 0.2
# With no error seen there is no telling how errors bunch, so they are assumed to come in pairs.
UNSEEN_RUN = 2
# NumPy takes each of these for a single value.
_LAZY = (Iterator, ValuesView)


class Interval(NamedTuple):
    """An estimate and its 95% bounds, which are None when too few calls stand behind it."""

    estimate: float
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """How a set of calls was sampled. Build it once, with `Design.of`."""

    # One value for each call given to `of`. Cells and clusters are numbered in order of name.
    _weights: Floats
    _cells: Indices
    _clusters: Indices
    # Positions of the calls in use, sorted by stratum and then cluster, and where clusters begin.
    positions: Indices
    _starts: Indices
    # The number of clusters in each stratum, after pooling.
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, calls: Sequence[Call]) -> "Design":
        weights = np.array([call.weight for call in calls], dtype=float)
        cells = _numbered(["\0".join(call.cell) for call in calls])
        # The prefix keeps a caller apart from a call that happens to have the same ID.
        clusters = _numbered(
            [f"a{call.call_id}" if call.cluster is None else f"b{call.cluster}" for call in calls]
        )
        return cls._arranged(weights, cells, clusters, np.arange(len(calls)))

    @classmethod
    def _arranged(
        cls, weights: Floats, cells: Indices, clusters: Indices, positions: Indices
    ) -> "Design":
        # How many calls of a partly used cell are in use is down to chance, so it is no stratum.
        whole = np.bincount(cells[positions], minlength=len(cells)) == np.bincount(
            cells, minlength=len(cells)
        )
        used_cells = np.where(whole[cells], cells + 1, 0)[positions]
        members = np.unique(clusters[positions], return_inverse=True)[1]
        strata = _pooled(_main_cells(members, used_cells))
        order = np.lexsort((members, strata[members]))
        starts = np.flatnonzero(np.diff(members[order], prepend=-1))
        sizes = tuple(np.unique(strata, return_counts=True)[1].tolist())
        return cls(weights, cells, clusters, positions[order], starts, sizes)

    def subset(self, keep: ArrayLike) -> "Design":
        """The calls for which `keep` is true. Counts are still given for all the original calls."""
        kept = self.positions[self._used(keep)[0] > 0]
        return self._arranged(self._weights, self._cells, self._clusters, kept)

    @property
    def calls(self) -> int:
        return len(self.positions)

    @property
    def clusters(self) -> int:
        """The independent draws of chance: callers, or calls that stand alone."""
        return len(self._starts)

    def weighted(self, counts: ArrayLike, power: int = 1) -> Floats:
        """Rows of counts times weight**power, with a column for each of `positions`."""
        return self._used(counts) * self._weights[self.positions] ** power

    def totals(self, counts: ArrayLike) -> Floats:
        """Rows of weighted counts, with a column for each cluster."""
        return np.add.reduceat(self.weighted(counts), self._starts, axis=1)

    def ratio(
        self, numerator: ArrayLike, denominator: ArrayLike, *, share: bool = False
    ) -> Interval | None:
        """sum(weight x numerator) / sum(weight x denominator), or None for a denominator of 0.

        A `share` counts some of the denominator's own items, so its bounds stop at 1. WER, which
        insertions can take past 1, is not one.
        """
        (interval,) = self.ratios(numerator, denominator, share=share)
        return interval

    def ratios(
        self, numerators: ArrayLike, denominators: ArrayLike, *, share: bool = False
    ) -> list[Interval | None]:
        """`ratio` for each row of counts. A single row on either side serves all of the other's."""
        tops, bottoms = np.broadcast_arrays(self.totals(numerators), self.totals(denominators))
        total = bottoms.sum(axis=1)
        divisor = np.where(total > 0, total, 1)
        rates = tops.sum(axis=1) / divisor
        enough = np.count_nonzero(bottoms, axis=1) >= MIN_CLUSTERS
        low, high = np.zeros((2, len(rates)))
        if enough.any():
            # What one word adds to the rate, on average: 1 / words where weights are equal.
            grain = self.weighted(denominators, power=2).sum(axis=1) / divisor**2
            low[enough], high[enough] = _bounds(
                tops[enough], bottoms[enough], grain[enough], self.sizes, share
            )
        columns = (column.tolist() for column in (total, enough, rates, low, high))
        return [
            Interval(rate, *(bounds if bounded else (None, None))) if size else None
            for size, bounded, rate, *bounds in zip(*columns, strict=True)
        ]

    def proportion(self, events: ArrayLike) -> Interval | None:
        """The weighted share of calls with an event, or None if there are no calls.

        The interval is Wilson's, on the number of independent, equal calls that these are worth.
        """
        if not self.calls:
            return None
        every = np.ones(len(self._weights))
        (hits,), (weights,) = self.totals(np.asarray(events) > 0), self.totals(every)
        rate = float(hits.sum() / weights.sum())
        if self.clusters < MIN_CLUSTERS:
            return Interval(rate, None, None)
        if 0 < rate < 1:
            grain = max(
                ((hits - rate * weights) ** 2).sum() / (rate * (1 - rate)),
                self.weighted(every, power=2).sum(),
            )
        else:
            grain = (weights**2).sum()
        low, high = _score_bounds(np.array(rate), grain / weights.sum() ** 2 * Z**2, share=True)
        return Interval(rate, float(low), float(high))

    def _used(self, counts: ArrayLike) -> Floats:
        rows = np.asarray(counts, dtype=float)
        if rows.shape == (0,) and len(self._weights):
            return np.empty((0, self.calls))
        if rows.shape[-1] != len(self._weights):
            raise ValueError(f"Expected counts for {len(self._weights)} calls, not {rows.shape}.")
        return np.atleast_2d(rows)[:, self.positions]


def wer_interval(errors: ArrayLike, words: ArrayLike) -> Interval:
    """(estimate, low, high): the WER and its 95% interval, from each call's errors and words.

    Calls are taken as independent and equally weighted. Under 5 calls with reference words, `low`
    and `high` are None.
    """
    errors, words = _counts("errors", errors), _counts("words", words)
    if len(errors) != len(words):
        raise InputError(
            f"errors has {len(errors):,} values and words has {len(words):,}. "
            "Give one of each for every call."
        )
    calls = np.arange(len(words))
    order = np.lexsort((errors, words))  # so that the order of the calls cannot move the bounds
    design = Design._arranged(np.ones(len(calls)), np.zeros_like(calls), calls, calls)
    if interval := design.ratio(errors[order], words[order]):
        return interval
    raise InputError("There are no reference words, so there is no WER. Give at least one.")


def wilson(count: int, total: int) -> Interval:
    """The share of `total` independent, equal trials that had an event."""
    low, high = _score_bounds(np.array(count / total), np.array(Z**2 / total), share=True)
    return Interval(count / total, float(low), float(high))


def net(gain: Interval, loss: Interval) -> Interval:
    """The first less the second, where each is rare and keeps its own lopsided interval.

    This is Newcombe's square-and-add interval (Statistics in Medicine, 1998).
    """
    estimate = gain.estimate - loss.estimate
    if gain.low is None or gain.high is None or loss.low is None or loss.high is None:
        return Interval(estimate, None, None)
    below = hypot(gain.estimate - gain.low, loss.high - loss.estimate)
    above = hypot(gain.high - gain.estimate, loss.estimate - loss.low)
    return Interval(estimate, estimate - below, estimate + above)


def clean_trials_needed(promise: float) -> int:
    """The fewest trials without an event that put Wilson's upper bound under `promise`."""
    return int(Z**2 * (1 - promise) / promise) + 1


def _counts(name: str, values: ArrayLike) -> Floats:
    remedy = f"{name} must be a list of numbers, one for each call"
    try:
        counts = np.asarray(list(values) if isinstance(values, _LAZY) else values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{remedy}: {error}.") from error
    if counts.ndim != 1:
        raise InputError(f"{remedy}, such as [12, 7, 30].")
    if len(bad := np.flatnonzero(~np.isfinite(counts) | (counts < 0))):
        raise InputError(f"{name}[{bad[0]}] is {counts[bad[0]]:g}. Give a count of 0 or more.")
    return counts


def _numbered(names: Sequence[str]) -> Indices:
    # Names mostly come in order, which a dict keeps and a set loses, and so sort at once.
    numbers = dict(zip(sorted(dict.fromkeys(names)), range(len(names)), strict=False))
    return np.fromiter(map(numbers.__getitem__, names), np.intp, len(names))


def _main_cells(clusters: Indices, cells: Indices) -> Indices:
    """For each cluster, the cell that holds most of its calls."""
    width = cells.max(initial=0) + 1
    pairs, counts = np.unique(clusters * width + cells, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    main: Indices = pairs[np.flatnonzero(np.diff(pairs // width, prepend=-1))] % width
    return main


def _pooled(cells: Indices) -> Indices:
    """Each cluster's stratum: thin cells join up, and take in the next smallest if still thin."""
    pool: list[int] = []
    size = 0
    for count, cell in sorted((count, cell) for cell, count in Counter(cells.tolist()).items()):
        if count < MIN_STRATUM_CLUSTERS or 0 < size < MIN_STRATUM_CLUSTERS:
            pool.append(cell)
            size += count
    return np.where(np.isin(cells, pool), -1, cells)


def _bounds(
    tops: Floats, bottoms: Floats, grain: Floats, sizes: tuple[int, ...], share: bool
) -> tuple[Floats, Floats]:
    """The symmetric studentised bootstrap, or a score interval where resampling cannot work."""
    rates = tops.sum(axis=1) / bottoms.sum(axis=1)
    residuals, shares = linearised(tops, bottoms)
    errors = standard_errors(residuals, sizes)
    # One word's variance. Insertions leave a WER near 1 free to vary, as a share is not.
    spread = rates * np.maximum(1 - rates, 0 if share else 0.5)

    counted = np.count_nonzero(bottoms, axis=1)
    students = np.array([student_critical(ALPHA, n - 1) for n in counted.tolist()])
    measured = (students * errors) ** 2 / np.where(spread > 0, spread if share else rates, 1)
    unseen = np.minimum(UNSEEN_RUN * grain, (shares**2).sum(axis=1))
    reach = np.where(spread > 0, np.maximum(measured, Z**2 * grain), Z**2 * unseen)
    low, high = _score_bounds(rates, reach, share)

    seen = np.count_nonzero(tops, axis=1)
    if share:
        seen = np.minimum(seen, np.count_nonzero(tops < bottoms, axis=1))
    common = seen >= np.clip(counted / 2, MIN_CLUSTERS, RARE_CLUSTERS)
    if common.any() and sum(sizes) <= MOST_RESAMPLED_CLUSTERS:
        criticals = bootstrap_criticals(residuals[common], shares[common], sizes, ALPHA, SIDE_ALPHA)
        # Calls that happen to agree are no surer than so many independent words would be.
        least = Z * np.maximum(errors, np.sqrt(spread * grain))[common]
        below, above = np.maximum(criticals * errors[common], least)
        if not share:
            room = np.minimum(UNSEEN_EXCESS * (shares**2).sum(axis=1), MOST_UNSEEN_ROOM) * rates
            above = np.maximum(above, room[common])
        low[common], high[common] = rates[common] - below, rates[common] + above
    return np.maximum(low, 0), np.minimum(high, np.maximum(rates, 1) if share else np.inf)


def _score_bounds(rates: Floats, reach: Floats, share: bool) -> tuple[Floats, Floats]:
    """Solves (rate - v)**2 = reach x variance(v): Wilson's for a share, else Poisson's."""
    square = 1 + reach * share
    middle = rates + reach / 2
    high = (middle + np.sqrt(np.maximum(middle**2 - square * rates**2, 0))) / square
    # From the product of the roots, which gives exactly 0 for a rate of 0.
    low = rates**2 / (square * high)
    return np.minimum(low, rates), np.clip(high, rates, np.maximum(rates, 1) if share else np.inf)
