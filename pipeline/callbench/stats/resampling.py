"""Standard errors and critical values for ratios of totals, many at once.

Arrays have a row for each ratio and a column for each cluster. Clusters are sorted by stratum, and
`sizes` gives the number in each.
"""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Past this the bootstrap gives way to its normal limit, which then covers as well.
MOST_RESAMPLED_CLUSTERS = 1_000
# Fewer resamples than this beyond a critical value let it move by over 3% with the seed.
TAIL_RESAMPLES = 100
# Bounds time and memory (40 MB) when many comparisons ask for a far tail.
MOST_RESAMPLES = 9_999
# A resample of calls that all agree has no spread, and so an infinite t. Its standard error is
# raised to this share of the sample's. Checked with benchmarks/coverage.py.
LEAST_RESAMPLED_ERROR = 1 / 8
# Ratios times resamples worked on at once, so that the arrays stay in the processor's cache.
BLOCK = 65_536
# With fewer degrees of freedom, Student's critical values are so large that nothing is settled.
LEAST_FREEDOM = 2
# Every subset of this many clusters is tried. Of more clusters, as many are drawn at random.
SUBSET_BITS = 13
SEED = 1


@lru_cache(maxsize=256)
def student_critical(alpha: float, freedom: float) -> float:
    """The size that Student's |t| exceeds with chance `alpha`. scipy is too slow to import."""
    # With t = sqrt(freedom) * tan(angle), the density is proportional to cos(angle)**(freedom - 1).
    edges = np.linspace(min(math.pi / 2, 12 / math.sqrt(freedom)), 0, 4_001)
    tail = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(alpha * tail[-1], tail, edges[1:]))


def linearised(tops: Floats, bottoms: Floats) -> tuple[Floats, Floats]:
    """What each cluster adds to a ratio's error, and its share of the denominator."""
    total = bottoms.sum(axis=-1, keepdims=True)
    shares = np.broadcast_to(bottoms / total, tops.shape)
    return (tops - tops.sum(axis=1, keepdims=True) * shares) / total, shares


def centred(residuals: Floats, sizes: tuple[int, ...]) -> Floats:
    """Less the mean of their stratum."""
    counts = np.array(sizes)
    means: Floats = np.add.reduceat(residuals, np.cumsum(counts) - counts, axis=1) / counts
    return residuals - np.repeat(means, counts, axis=1)


def standard_errors(residuals: Floats, sizes: tuple[int, ...]) -> Floats:
    """Of each row's total, from the spread within strata."""
    counts, spread = np.array(sizes), centred(residuals, sizes) ** 2
    errors: Floats = np.sqrt(spread @ np.repeat(counts / (counts - 1), counts))
    return errors


def bootstrap_criticals(
    residuals: Floats, shares: Floats, sizes: tuple[int, ...], alpha: float, side_alpha: float
) -> Floats:
    """How many standard errors each interval reaches below (row 0) and above (row 1).

    Both are the size that |t| exceeds with chance `alpha` when clusters are resampled within
    strata, with one limit. A call far above the rest says that the truth may be higher, but would
    widen the lower side as much, and so hide that an engine is bad. So neither side reaches past
    the wider of the equal-tailed and Student's intervals at `side_alpha`.

    `residuals` and `shares` are as `linearised` gives them.
    """
    errors = standard_errors(residuals, sizes)
    scaled = residuals / np.where(errors > 0, errors, 1)[:, None]
    resamples = min(math.ceil(TAIL_RESAMPLES / alpha) - 1, MOST_RESAMPLES)
    beyond, beyond_side = (max(int(tail * (resamples + 1)), 1) for tail in (alpha, side_alpha / 2))
    students = [student_critical(side_alpha, n - 1) for n in np.count_nonzero(shares, axis=1)]
    draws = _draws(sizes, resamples)
    step = BLOCK // resamples
    criticals = np.empty((2, len(scaled)))
    for start in range(0, len(scaled), step):
        rows = slice(start, start + step)
        t = np.sort(
            _resampled_t(scaled[rows].astype("f4"), shares[rows].astype("f4"), sizes, draws)
        )
        symmetric = np.partition(np.abs(t), -beyond)[:, -beyond]
        sides = np.array([t[:, -beyond_side], -t[:, beyond_side - 1]])
        criticals[:, rows] = np.minimum(symmetric, np.maximum(sides, students[rows]))
    return criticals


def subset_ratios(tops: Floats, bottoms: Floats) -> Floats:
    """The ratio within each subset of the clusters but the empty one, in rising order.

    Their quantiles bound a paired change (Hartigan's typical values). That is the exact test of
    swapping each cluster's two sides at random, which no outlying call can mislead.
    """
    used = (tops != 0) | (bottoms != 0)
    top, bottom = np.array([tops[used], bottoms[used]], "f4") @ _subsets(int(used.sum()))
    # Errors in calls with nothing to count make the ratio as large as can be.
    return np.sort(top.astype(float) / np.maximum(bottom, np.finfo("f4").tiny))


@lru_cache(maxsize=2)
def _subsets(clusters: int) -> NDArray[np.float32]:
    """Whether each cluster (row) is in each subset (column)."""
    if clusters <= SUBSET_BITS:
        return (np.arange(1, 2**clusters) >> np.arange(clusters)[:, None] & 1).astype("f4")
    shape = clusters, 2**SUBSET_BITS - 1
    return np.random.default_rng(SEED).integers(2, size=shape, dtype=bool).astype("f4")


@lru_cache(maxsize=4)
def _draws(sizes: tuple[int, ...], resamples: int) -> NDArray[np.float32]:
    """How often each cluster (row) comes up in each resample (column)."""
    random = np.random.default_rng(SEED)
    draws = np.zeros((sum(sizes), resamples), np.float32)
    columns = np.arange(resamples)
    for start, stop in pairwise(np.cumsum([0, *sizes])):
        for _ in range(start, stop):
            draws[random.integers(start, stop, resamples), columns] += 1
    return draws


def _resampled_t(
    residuals: NDArray[np.float32],
    shares: NDArray[np.float32],
    sizes: tuple[int, ...],
    draws: NDArray[np.float32],
) -> NDArray[np.float32]:
    """t for every row and resample, from residuals in units of the row's standard error.

    The squares in each resample's variance are multiplied out, so that matrix products give it.
    """
    total = residuals @ draws
    # A resample with no denominator has no estimate. It counts as a shift of nothing.
    denominator = shares @ draws
    empty = denominator == 0
    total[empty], denominator[empty] = 0, 1
    shift = total / denominator
    unbias = np.repeat([size / (size - 1) for size in sizes], sizes).astype(np.float32)
    variance = (unbias * residuals**2) @ draws + shift * (
        shift * ((unbias * shares**2) @ draws) - (2 * unbias * residuals * shares) @ draws
    )
    for size, stop in zip(sizes, np.cumsum(sizes), strict=True):
        part = slice(stop - size, stop)
        within = residuals[:, part] @ draws[part] - shift * (shares[:, part] @ draws[part])
        variance -= within * within / (size - 1)
    least = (LEAST_RESAMPLED_ERROR * denominator) ** 2
    t: NDArray[np.float32] = total / np.sqrt(np.maximum(variance, least))
    return t
