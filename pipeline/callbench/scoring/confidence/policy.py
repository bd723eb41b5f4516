"""Isotonic calibration, and the thresholds that make a voice agent's decisions cheapest."""

from decimal import ROUND_FLOOR, Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from callbench.arrays import Flags, Ints
from callbench.config.confidence import Costs
from callbench.stats.resampling import Floats

# In order of rising confidence.
ESCALATE, ASK_AGAIN, COMMIT = range(3)


class Steps(NamedTuple):
    """Ranges of confidence, in rising order, and the share of each that was right."""

    lowest: Floats
    highest: Floats
    accuracy: Floats

    def calibrated(self, confidence: Floats) -> Floats:
        """Level along a step and beyond the ends, with a straight line between two steps."""
        edges = np.column_stack([self.lowest, self.highest]).ravel()
        found: Floats = np.interp(confidence, edges, np.repeat(self.accuracy, 2))
        return found


class Thresholds(NamedTuple):
    """The least confidence for each action, or None for never. Below both, the agent escalates."""

    commit_from: float | None
    ask_again_from: float | None

    def actions(self, confidence: Floats) -> Ints:
        actions = np.full(len(confidence), ESCALATE)
        for action, least in ((ASK_AGAIN, self.ask_again_from), (COMMIT, self.commit_from)):
            if least is not None:
                actions[confidence >= least] = action
        return actions


def fit_isotonic(confidence: Floats, wrong: Flags, weights: Floats) -> Steps:
    from scipy.optimize import isotonic_regression

    values, levels = np.unique(confidence, return_inverse=True)
    totals = np.bincount(levels, weights)
    fitted = isotonic_regression(np.bincount(levels, weights * ~wrong) / totals, weights=totals)
    firsts, ends = fitted.blocks[:-1], fitted.blocks[1:]
    return Steps(values[firsts], values[ends - 1], np.clip(fitted.x[firsts], 0, 1))


def action_costs(wrong: Floats, costs: Costs) -> Floats:
    """A row for each action, and a column for each value, given its chance of being wrong."""
    exposed = 1 - costs.repeat_fixes - costs.repeat_misses
    after_repeat = costs.repeat_misses * costs.wrong + exposed * costs.human
    return np.array(
        [np.full(len(wrong), costs.human), costs.repeat + wrong * after_repeat, wrong * costs.wrong]
    )


def missed_cost(costs: Costs) -> float:
    """With no value to commit, the agent escalates, or first asks again if that is cheaper."""
    return min(costs.human, costs.repeat + (1 - costs.repeat_fixes) * costs.human)


def fit_thresholds(steps: Steps, costs: Costs) -> Thresholds:
    """The cheapest pair for the values that the steps were fitted to.

    Each cost is a straight line in the chance of a wrong value, so the best cuts fall between
    isotonic steps. On a tie the more careful action is taken.
    """
    best = action_costs(1 - steps.accuracy, costs).round(12).argmin(axis=0)
    # A free repeat ties with a commit where nothing is wrong, and may lose to it everywhere else.
    best = np.maximum.accumulate(best)

    def least(action: int) -> float | None:
        if not (best == action).any():
            return None
        first = int(np.argmax(best == action))
        return _shortest(steps.highest[first - 1], steps.lowest[first]) if first else 0.0

    return Thresholds(least(COMMIT), least(ASK_AGAIN))


def _shortest(above: float, up_to: float) -> float:
    """The decimal of fewest places in a range, so that the threshold shown is the one judged."""
    limit = Decimal(str(up_to))
    rounded = (float(limit.quantize(Decimal(10) ** -places, ROUND_FLOOR)) for places in count(1))
    return next(value for value in rounded if value > above)
