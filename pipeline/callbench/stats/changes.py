"""Whether a rate has changed, on the same calls or on others. docs/drift.md gives the method."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from callbench.stats.comparisons import POWER, ROUNDING, paired_errors
from callbench.stats.intervals import MIN_CLUSTERS, MIN_STRATUM_CLUSTERS, Design, Indices
from callbench.stats.resampling import (
    LEAST_FREEDOM,
    MOST_RESAMPLED_CLUSTERS,
    Floats,
    bootstrap_criticals,
    centred,
    standard_errors,
    student_critical,
    subset_ratios,
)

# With fewer subsets than this beyond a bound, one call that did not move would undo the test.
LEAST_TAIL_SUBSETS = 4
# A sample usually understates how much calls vary, so the smallest visible rise is raised by this
# over the root of its degrees of freedom. Checked with benchmarks/drift.py.
PAIRED_ALLOWANCE = 0.6
# Calls' own rates are skewed, as their gaps are not.
UNPAIRED_ALLOWANCE = 1.0


class Risk(NamedTuple):
    """The chances of finding a rise, and a fall, where nothing has changed."""

    rise: float
    fall: float

    @classmethod
    def even(cls, alpha: float) -> "Risk":
        return cls(alpha / 2, alpha / 2)

    def part(self, share: float) -> "Risk":
        return Risk(self.rise * share, self.fall * share)

    def criticals(self, freedom: float | None = None) -> Floats:
        """Standard errors below and above: Student's, or the normal curve's."""
        if freedom is None:
            return np.array([NormalDist().inv_cdf(1 - side) for side in self])
        return np.array([student_critical(2 * side, freedom) for side in self])


class Shift(NamedTuple):
    """After less before. All else is None when too few calls stand behind it."""

    difference: float
    low: float | None = None
    high: float | None = None
    # The least true rise that would put `low` above zero with chance POWER.
    detectable: float | None = None

    @property
    def significant(self) -> bool:
        if self.low is None or self.high is None:
            return False
        return self.low > ROUNDING or self.high < -ROUNDING


class Counts(NamedTuple):
    """A rate's two parts, with a value for each call that was given to `Design.of`."""

    design: Design
    tops: Floats
    bottoms: Floats

    def by_cell(self, cells: Indices, count: int) -> Floats:
        """Three rows with a column for each cell: weighted tops, weighted bottoms, and calls."""
        rows = [*self.design.weighted([self.tops, self.bottoms])]
        rows.append(rows[1] > 0)
        return np.array([np.bincount(cells[self.design.positions], r, count) for r in rows], float)


def paired(before: Counts, after: Floats, risk: Risk) -> Shift | None:
    """The change when the same calls give the tops `after`. None with nothing to count."""
    design, gaps = before.design, after - before.tops
    if not design.calls or not (total := (bottoms := design.totals(before.bottoms)).sum()):
        return None
    difference = _rounded(design.totals(gaps).sum() / total)
    if np.count_nonzero(bottoms) < MIN_CLUSTERS:
        return Shift(difference)
    (error,), (least,), freedom = paired_errors(design, gaps[None], before.bottoms)
    margins = risk.criticals(freedom) * error
    if design.clusters <= MOST_RESAMPLED_CLUSTERS:
        ratios = subset_ratios(design.totals(gaps)[0], bottoms[0])
        for side, reaches in enumerate((difference - ratios, ratios[::-1] - difference)):
            tail = int(risk[side] * (len(ratios) + 1))
            # A bound of over 100 points comes from calls with nothing to count.
            if tail and reaches[tail - 1] < abs(difference) + 1:
                fine = tail >= LEAST_TAIL_SUBSETS
                margins[side] = min(reaches[tail - 1], math.inf if fine else margins[side])
    below, above = np.maximum(margins, risk.criticals() * least).tolist()

    # Calls that barely differ now would differ more if errors were added, each by chance.
    reach = _reach(float(risk.criticals(freedom)[0]), freedom, PAIRED_ALLOWANCE)
    half = reach**2 * design.weighted(before.bottoms, power=2).sum() / total**2 / 2
    spread = reach * max(error, least)
    # And calls with more errors differ more from each other.
    rough = half + math.hypot(half, spread)
    spread *= 1 + rough / max(design.totals(before.tops + after).sum() / total, rough)
    detectable = half + math.hypot(half, spread)
    return Shift(difference, difference - below, difference + above, float(detectable))


def paired_events(before: Counts, after: Floats, risk: Risk) -> Shift | None:
    """`paired` for something that befalls a whole call, and too rarely to resample.

    This is McNemar's test on clusters. At least one call is taken to have changed, so that no
    change at all still leaves an interval.
    """
    design = before.design
    if not design.calls:
        return None
    total = design.weighted(before.bottoms).sum()
    gaps = design.totals(after - before.tops)[0] / total
    difference = _rounded(gaps.sum())
    if design.clusters < MIN_CLUSTERS:
        return Shift(difference)
    below, above = (risk.criticals() * max(math.hypot(*gaps), 1 / design.calls)).tolist()
    return Shift(difference, max(difference - below, -1), min(difference + above, 1))


def unpaired(
    old: Counts,
    new: Counts,
    risk: Risk,
    cells: tuple[Indices, Indices] | None = None,
    *,
    counted: bool = True,
) -> Shift | None:
    """The change between two sets of calls, within the cells that both have. None if there is none.

    `cells` numbers each side's calls. A cell counts by the mean of its shares of the two
    denominators (Kitagawa's split), so a changed mix alone moves nothing. Tops that are not
    `counted` are measurements, such as levels.
    """
    cells = cells or (np.zeros(len(old.tops), np.intp), np.zeros(len(new.tops), np.intp))
    count = max(int(each.max(initial=0)) for each in cells) + 1
    sides = old, new
    tops, bottoms, calls = np.stack(
        [side.by_cell(own, count) for side, own in zip(sides, cells, strict=True)], axis=1
    )
    common = (bottoms > 0).all(axis=0)
    if not common.any():
        return None
    mix = standard_mix(bottoms)
    bottoms = np.where(common, bottoms, 1)
    rates = tops / bottoms
    difference = _rounded(mix @ (rates[1] - rates[0]))

    # A few calls say little about their own spread, so they are set against both sides' rate.
    thin, both = calls < MIN_STRATUM_CLUSTERS, bottoms.sum(axis=0)
    centres = np.where(thin, tops.sum(axis=0) / both, rates)
    sizes: tuple[int, ...] = ()
    residuals, variances, freedoms, grain = [], [], [], 0.0
    for at, (side, own) in enumerate(zip(sides, cells, strict=True)):
        design = side.design.subset(common[own])
        scale = (mix / bottoms[at])[own]
        shares = design.totals(scale * side.bottoms)[0]
        if np.count_nonzero(shares) < MIN_CLUSTERS:
            return Shift(difference)
        # A call pulls the rate that it is set against towards its own.
        pull = np.where(thin[at], bottoms[at] / np.maximum(calls[at], 1) / both, 0)[own]
        left = design.totals(scale * (side.tops - centres[at][own] * side.bottoms) / (1 - pull))
        residuals.append(left if at else -left)
        sizes += design.sizes
        variances.append(float(standard_errors(left, design.sizes)[0]) ** 2)
        freedoms.append(min(1 / (shares**2).sum() - 1, design.clusters - len(design.sizes)))
        grain += design.weighted(scale**2 * side.bottoms, power=2).sum()

    error = math.sqrt(sum(variances))
    freedom = _welch_freedom(variances, freedoms)
    criticals = risk.criticals(freedom)
    if error and sum(sizes) <= MOST_RESAMPLED_CLUSTERS:
        criticals = _widened(criticals, np.hstack(residuals), sizes, risk)
    # Calls that happen to agree are no surer than so many independent words, at least one wrong.
    rate = max(float(mix @ rates.mean(axis=0)), grain / 4)
    least = math.sqrt(max(rate * abs(1 - rate), grain / 4) * grain) if counted else 0.0
    below, above = np.maximum(criticals * error, risk.criticals() * least).tolist()
    spread = max(error, least, ROUNDING)
    detectable = _reach(below / spread, freedom, UNPAIRED_ALLOWANCE) * spread
    if counted and error:
        # Calls with more errors also differ more from each other.
        grown = variances[0] + variances[1] * (1 + min(detectable / rate, 1)) ** 2
        detectable *= math.sqrt(grown) / error
    is_share = counted and all((side.tops <= side.bottoms).all() for side in sides)
    most = 1 if is_share else math.inf
    low, high = max(difference - below, -most), min(difference + above, most)
    return Shift(difference, low, high, detectable)


def missable_share(calls: int) -> float:
    """The share of all calls that must change for one of these to show it with chance POWER."""
    return float(1 - (1 - POWER) ** (1 / calls))


def standard_mix(bottoms: Floats) -> Floats:
    """Each cell's weight, from a row of denominators for each side. An unshared cell has none."""
    shares = bottoms / bottoms.sum(axis=1, keepdims=True)
    mix: Floats = shares.mean(axis=0) * (bottoms > 0).all(axis=0)
    return mix / (mix.sum() or 1)


def _welch_freedom(variances: list[float], freedoms: list[float]) -> float:
    parts = zip(variances, freedoms, strict=True)
    spread = sum(part**2 / max(own, LEAST_FREEDOM) for part, own in parts)
    return sum(variances) ** 2 / spread if spread else max(sum(freedoms), LEAST_FREEDOM)


def _widened(criticals: Floats, residuals: Floats, sizes: tuple[int, ...], risk: Risk) -> Floats:
    """Student's critical values or the bootstrap's, whichever is larger, below and above."""
    # The residuals already hold each cell's ratio, so what is resampled is a plain total.
    even = np.full_like(residuals, 1 / sum(sizes))
    alpha = 2 * risk.rise
    # Those of thin cells still hold the change itself, which is no part of chance.
    resampled = bootstrap_criticals(centred(residuals, sizes), even, sizes, alpha, alpha)[:, 0]
    # The far tail takes many more resamples, so it is reached along Student's curve.
    widened: Floats = np.maximum(resampled * criticals / criticals[0], criticals)
    return widened


def _reach(critical: float, freedom: float, allowance: float) -> float:
    """How many standard errors a true rise must span to pass `critical` with chance POWER."""
    reach = critical + student_critical(2 * (1 - POWER), freedom)
    return reach * (1 + allowance / math.sqrt(freedom))


def _rounded(difference: float) -> float:
    return float(difference) if abs(difference) > ROUNDING else 0.0
