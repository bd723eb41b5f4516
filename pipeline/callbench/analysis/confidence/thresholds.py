"""Thresholds fitted on the development set, and what they cost on the holdout."""

from collections.abc import Sequence

import numpy as np

from callbench.analysis.confidence.calls import Half, figure, share
from callbench.analysis.confidence.findings import (
    Baseline,
    Figure,
    PolicyResult,
    ThresholdFindings,
    Unfitness,
)
from callbench.analysis.confidence.levels import Scored, too_little
from callbench.analysis.findings import Rate
from callbench.arrays import Flags
from callbench.config.confidence import Costs
from callbench.scoring.confidence.policy import (
    ASK_AGAIN,
    COMMIT,
    ESCALATE,
    Thresholds,
    action_costs,
    fit_isotonic,
    fit_thresholds,
    missed_cost,
)
from callbench.stats.intervals import Design, Interval, net
from callbench.stats.resampling import Floats

_BASELINES: dict[Baseline, int] = {"commit": COMMIT, "ask_again": ASK_AGAIN, "escalate": ESCALATE}


def threshold_findings(
    development: Scored | None,
    slots: Scored,
    holdout: Half,
    costs: Costs | None,
    unfit: Sequence[Unfitness],
) -> ThresholdFindings:
    """A guessed value counts as wrong, and one with no confidence as having a confidence of 0."""
    if costs is None:
        return ThresholdFindings("no costs were given")
    if not holdout.slots_said.any():
        return ThresholdFindings("the holdout's references hold no slots")
    if (fault := slots.fault or too_little(development, "slots")) or not development:
        return ThresholdFindings(fault)
    (confidence, wrong, _), items = development.pooled.columns, development.pooled.items
    thresholds = fit_thresholds(
        fit_isotonic(np.nan_to_num(confidence), wrong, items.weights), costs
    )
    result = policy_result(thresholds, slots, holdout, costs)
    counts = len(wrong), int(wrong.sum())
    return ThresholdFindings(None, *thresholds, *counts, result, unfit, development.word_pairs)


def policy_result(
    thresholds: Thresholds, slots: Scored, holdout: Half, costs: Costs
) -> PolicyResult:
    (confidence, wrong, guessed), items = slots.pooled.columns, slots.pooled.items
    design, said, missed = items.design, holdout.slots_said, holdout.slots_missed
    actions, decisions = thresholds.actions(np.nan_to_num(confidence)), items.by_call() + missed
    prices = action_costs(wrong.astype(float), costs)
    paid = prices[actions, np.arange(len(actions))]
    # A row for each action, and a column each for a right value and a wrong one.
    tariff = action_costs(np.array([0.0, 1.0]), costs)
    taken = np.unique(actions)

    def cost(each: Floats, possible: Floats) -> Figure:
        """Only what a value can cost beyond the least price is a matter of chance."""
        possible = np.unique(np.append(possible, missed_cost(costs)))
        # There is a decision for each value said, and one more for each that is invented.
        least, total = possible[0], items.by_call(each) + missed * missed_cost(costs)
        beyond = np.maximum(total - least * said, 0)
        rate, low, high = _for_each_said(beyond, possible[-1], design, said)
        if low is None or high is None:
            return figure(Interval(least + rate, None, None))
        # In units of the dearest price, many cheap repeats look like a few rare events.
        dearer = (items.by_call(each == p) + missed * (p == missed_cost(costs)) for p in possible)
        lows = [
            _for_each_said(count * (price - least), price - least, design, said).low or 0
            for count, price in zip(dearer, possible, strict=True)
        ]
        return figure(Interval(least + rate, least + max(low, sum(lows)), least + high))

    def saving(action: int) -> Figure:
        """The same values are priced both ways, so the luck that they share cancels."""
        each, stakes = prices[action] - paid, tariff[action] - tariff[taken]
        gain, loss = (
            _for_each_said(
                items.by_call(np.maximum(sign * each, 0)),
                (sign * stakes).max(initial=0),
                design,
                said,
            )
            for sign in (1, -1)
        )
        return figure(net(gain, loss))

    def of_decisions(chosen: Flags) -> Rate:
        return share(design, items.by_call(chosen), decisions)

    return PolicyResult(
        cost(paid, tariff[taken]),
        of_decisions(actions == COMMIT),
        of_decisions(actions == ASK_AGAIN),
        of_decisions(actions == ESCALATE),
        share(design, missed, decisions),
        of_decisions((actions == COMMIT) & wrong),
        slots.pooled.where(guessed).rate(actions[guessed] == COMMIT),
        {name: cost(prices[action], tariff[action]) for name, action in _BASELINES.items()},
        {name: saving(action) for name, action in _BASELINES.items()},
    )


def _for_each_said(each: Floats, stake: float, design: Design, said: Floats) -> Interval:
    """In units of `stake`, the most that one decision can add, a sum varies as errors do."""
    found = design.ratio(each / stake, said) if stake else None
    rate, low, high = found or Interval(0, 0, 0)
    return Interval(rate * stake, low and low * stake, high and high * stake)
