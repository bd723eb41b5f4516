"""How well confidence ranks and predicts errors. docs/confidence.md gives the definitions.

Each measure comes with every item's influence on it. Added up by call, the influences go through
the same studentised bootstrap as WER, so that 250,000 words cost one sort and not one a resample.
"""

from dataclasses import dataclass
from math import atanh, pi, sqrt, tanh
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from callbench.arrays import Flags, Ints
from callbench.stats import ranking
from callbench.stats.intervals import ALPHA, MIN_CLUSTERS, SIDE_ALPHA, Design, Interval, Z
from callbench.stats.resampling import (
    MOST_RESAMPLED_CLUSTERS,
    Floats,
    bootstrap_criticals,
    standard_errors,
    student_critical,
)

# Equal steps of confidence: the usual number for a calibration curve.
BINS = 10
# One wrong word at a confidence of 1 would make the cross-entropy infinite, and engines that round
# to two decimals write 1.00 for most words. So no word is taken as surer than 999 in 1,000.
LEAST_DOUBT = 0.001
# A bin's gap within this many standard errors of zero may be all chance. From the simulation in
# benchmarks/confidence_coverage.py.
_CHANCE_GAP = 3


class Estimate(NamedTuple):
    value: float
    # For each item. The estimate's error is about the weighted mean of these.
    influence: Floats


@dataclass(frozen=True)
class Items:
    """Which call each word, slot or utterance came from, and how the calls were sampled."""

    design: Design
    call_weights: Floats
    calls: Ints

    def where(self, keep: Flags) -> "Items":
        return Items(self.design, self.call_weights, self.calls[keep])

    @property
    def weights(self) -> Floats:
        """They add up to 1."""
        weights = self.call_weights[self.calls]
        shares: Floats = weights / weights.sum()
        return shares

    def by_call(self, values: ArrayLike = 1.0) -> Floats:
        each = np.broadcast_to(np.asarray(values, float), self.calls.shape)
        return np.bincount(self.calls, each, len(self.call_weights)).astype(float)

    def clusters(self, having: ArrayLike = True) -> int:
        """The independent calls that hold any such item."""
        return int(np.count_nonzero(self.design.totals(self.by_call(having))))

    def standard_error(self, influence: Floats) -> float:
        return float(standard_errors(self._shares(influence), self.design.sizes)[0])

    def reach(self, influence: Floats) -> tuple[float, float] | None:
        """How far a 95% interval goes below and above the estimate. None with too few calls."""
        if (clusters := self.clusters()) < MIN_CLUSTERS:
            return None
        shares = self._shares(1.0)
        # A call draws the estimate towards itself, and so hides its own share of its influence.
        residuals = self._shares(influence) / (1 - shares)
        error = float(standard_errors(residuals, self.design.sizes)[0])
        below = above = student_critical(ALPHA, clusters - 1)
        if self.design.clusters <= MOST_RESAMPLED_CLUSTERS:
            found = bootstrap_criticals(residuals, shares, self.design.sizes, ALPHA, SIDE_ALPHA)
            below, above = np.maximum(found[:, 0], below).tolist()
        return below * error, above * error

    def interval(self, estimate: Estimate) -> Interval:
        if not (reach := self.reach(estimate.influence)):
            return Interval(estimate.value, None, None)
        return Interval(estimate.value, estimate.value - reach[0], estimate.value + reach[1])

    def _shares(self, values: ArrayLike) -> Floats:
        total = self.call_weights[self.calls].sum()
        shares: Floats = self.design.totals(self.by_call(values)) / total
        return shares


def _levels(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _below(levels: Ints, weights: Floats) -> Floats:
    """For each item, the weight of those at a lower level, and half of that at its own."""
    at_level = np.bincount(levels, weights)
    below: Floats = (np.cumsum(at_level) - at_level / 2)[levels]
    return below


def auc(confidence: Floats, wrong: Flags, weights: Floats) -> Estimate:
    """The chance that a right item has more confidence than a wrong one. A tie counts half."""
    levels, wrong_share = _levels(confidence), weights @ wrong
    beaten = _below(levels, weights * wrong) / wrong_share
    beating = 1 - _below(levels, weights * ~wrong) / (1 - wrong_share)
    area = float((weights * wrong) @ beating / wrong_share)
    influence = np.where(wrong, (beating - area) / wrong_share, (beaten - area) / (1 - wrong_share))
    return Estimate(min(max(area, 0.0), 1.0), influence)


def auc_interval(confidence: Floats, wrong: Flags, items: Items) -> Interval:
    area, influence = auc(confidence, wrong, items.weights)
    reach = items.reach(influence) if _both_outcomes(wrong, items) else None
    # Calls that happen to agree are no surer than so many independent items would be.
    right, mistaken = confidence[~wrong], confidence[wrong]
    least = ranking.auc(right, mistaken, (len(right), len(mistaken)))
    if not reach or not least or least.low is None or least.high is None:
        return Interval(area, None, None)
    below = max(reach[0], least.estimate - least.low)
    above = max(reach[1], least.high - least.estimate)
    return Interval(area, max(area - below, 0.0), min(area + above, 1.0))


def spearman(first: Floats, second: Floats, weights: Floats) -> Estimate:
    """The correlation of weighted ranks. Neither side may be constant."""
    x, y = _levels(first), _levels(second)
    u, v = _below(x, weights) - 0.5, _below(y, weights) - 0.5

    def moment(a: Floats, a_levels: Ints, b: Floats, b_levels: Ints) -> tuple[float, Floats]:
        # An item also moves the rank of every item above it.
        influence = a * b - _below(a_levels, weights * b) - _below(b_levels, weights * a)
        return float(weights @ (a * b)), influence - weights @ influence

    (both, of_both), (uu, of_uu), (vv, of_vv) = (
        moment(u, x, v, y),
        moment(u, x, u, x),
        moment(v, y, v, y),
    )
    rho = min(max(both / sqrt(uu * vv), -1.0), 1.0)
    return Estimate(rho, of_both / sqrt(uu * vv) - rho * (of_uu / uu + of_vv / vv) / 2)


def spearman_interval(first: Floats, second: Floats, items: Items) -> Interval:
    """On Fisher's scale, and no narrower than that of so many independent items."""
    rho, influence = spearman(first, second, items.weights)
    # Ranks that differ in only a few calls, as where errors are rare, cannot be resampled.
    varied = min(items.clusters(side > side.min()) for side in (first, second)) >= MIN_CLUSTERS
    reach = items.reach(influence) if varied and abs(rho) < 1 - 1e-9 else None
    if not reach:
        return Interval(rho, None, None)
    below, above = (max(side / (1 - rho**2), Z / sqrt(len(first) - 3)) for side in reach)
    return Interval(rho, tanh(atanh(rho) - below), tanh(atanh(rho) + above))


def nce(confidence: Floats, wrong: Flags, weights: Floats) -> Estimate:
    """Normalised cross-entropy: 1 is perfect, and 0 is as good as quoting the overall accuracy."""
    held = np.clip(confidence, LEAST_DOUBT, 1 - LEAST_DOUBT)
    wrong_share = weights @ wrong
    loss = -np.log(np.where(wrong, 1 - held, held))
    plain = -np.log(np.where(wrong, wrong_share, 1 - wrong_share))
    ratio = float(weights @ loss / (weights @ plain))
    return Estimate(1 - ratio, (ratio * plain - loss) / (weights @ plain))


def nce_interval(estimate: Estimate, wrong: Flags, items: Items) -> Interval:
    """For an NCE, or for the difference of two on the same items."""
    if not _both_outcomes(wrong, items):
        return Interval(estimate.value, None, None)
    return items.interval(estimate)


def bins_of(confidence: Floats) -> Ints:
    """A confidence on an edge goes up, so that 0.9 to 1 is one bin."""
    return np.searchsorted(np.arange(1, BINS) / BINS, confidence, "right")


def calibration_error(confidence: Floats, wrong: Flags, items: Items) -> Interval:
    """The gap between confidence and accuracy in each bin, averaged over the items."""
    bins, weights, excess = bins_of(confidence), items.weights, confidence - ~wrong
    gaps = np.bincount(bins, weights * excess, BINS)
    error = float(np.abs(gaps).sum())
    influence = np.sign(gaps)[bins] * excess - error
    if not (reach := items.reach(influence) if _both_outcomes(wrong, items) else None):
        return Interval(error, None, None)
    noise = np.array([items.standard_error((bins == at) * excess - gaps[at]) for at in range(BINS)])
    # Chance gives even a perfect bin a gap, of this size on average, and so inflates the sum.
    inflation = float(sqrt(2 / pi) * noise[np.abs(gaps) < _CHANCE_GAP * noise].sum())
    return Interval(error, max(error - reach[0] - inflation, 0.0), min(error + reach[1], 1.0))


def _both_outcomes(wrong: Flags, items: Items) -> bool:
    return min(items.clusters(wrong), items.clusters(~wrong)) >= MIN_CLUSTERS
