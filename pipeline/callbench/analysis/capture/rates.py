"""From an agent's decisions to rates by bucket."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from callbench.agents.capture.cases import Case
from callbench.agents.capture.policies import Decision
from callbench.agents.capture.recipes import BUCKETS, SEVERE
from callbench.analysis.capture.findings import BucketFindings, Performance
from callbench.analysis.confidence.calls import figure
from callbench.analysis.findings import Rate
from callbench.analysis.tallies import proportion
from callbench.arrays import Flags
from callbench.config.confidence import Costs
from callbench.records import Call
from callbench.stats.intervals import Design
from callbench.stats.resampling import Floats


class Outcomes(NamedTuple):
    """For each case, in the order of `BucketFindings`."""

    captured: Flags
    wrong: Flags
    escalated: Flags
    repeated: Flags

    def costs(self, costs: Costs) -> Floats:
        each = (
            self.wrong * costs.wrong + self.escalated * costs.human + self.repeated * costs.repeat
        )
        return np.asarray(each, float)


class Marker:
    """Holds the answers to some cases, and marks decisions given in the same order."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.severe = np.array([case.severe for case in cases])
        # Nobody can verify an ID on severe audio, so even a lucky guess is wrong.
        self._answers = ["" if case.severe else case.value for case in cases]
        self._design = Design.of([Call(str(n), cluster=c.caller) for n, c in enumerate(cases)])
        buckets = np.array([case.bucket for case in cases])
        known = [name for name in BUCKETS if name != SEVERE]
        names = dict.fromkeys([*known, *sorted({c.bucket for c in cases} - {SEVERE}), SEVERE])
        self._buckets = {name: buckets == name for name in names if name in buckets}

    def outcomes(self, decisions: Sequence[Decision]) -> Outcomes:
        pairs = zip(decisions, self._answers, strict=True)
        captured = np.array([bool(answer) and one.value == answer for one, answer in pairs])
        escalated = np.array([one.value is None for one in decisions])
        repeated = np.array([one.repeated for one in decisions])
        return Outcomes(captured, ~captured & ~escalated, escalated, repeated)

    def performance(self, found: Outcomes, costs: Costs) -> Performance:
        def bucket(among: Flags) -> BucketFindings:
            return BucketFindings(*self._rates(found, among))

        [precision] = self._rates([self.severe], found.escalated & self.severe.any())
        [recall] = self._rates([found.escalated], self.severe)
        either = (found.escalated | self.severe) & self.severe.any()
        [overlap] = self._rates([found.escalated & self.severe], either)
        cost = self._design.ratio(found.costs(costs), np.ones(len(self.severe)))
        assert cost
        return Performance(
            {name: bucket(among) for name, among in self._buckets.items()},
            bucket(~self.severe),
            precision,
            recall,
            _f1(overlap),
            figure(cost),
        )

    def f1(self, found: Outcomes) -> float:
        return float(
            2 * (found.escalated & self.severe).sum() / (found.escalated.sum() + self.severe.sum())
        )

    def _rates(self, events: Sequence[Flags], among: Flags) -> list[Rate]:
        design = self._design.subset(among)
        return [proportion(design, one) for one in events]


def _f1(overlap: Rate) -> Rate:
    """F1 rises with the share of cases, severe or escalated, that are both. So do its bounds."""
    rate, low, high = (x and 2 * x / (1 + x) for x in (overlap.rate, overlap.low, overlap.high))
    count, total = 2 * overlap.count, overlap.count + overlap.total
    return replace(overlap, count=count, total=total, rate=rate, low=low, high=high)
