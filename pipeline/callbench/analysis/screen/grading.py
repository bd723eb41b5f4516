"""Grades the reference-free detector against the failure kinds that the references show.

Transcripts count equally. Those of one call or caller are one draw of chance.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from callbench.analysis.findings import Rate
from callbench.analysis.scores import Scores
from callbench.analysis.tallies import proportion
from callbench.arrays import Flags
from callbench.records import Call
from callbench.scoring.kinds import KINDS
from callbench.scoring.signals import BASELINE, SIGNALS, Thresholds
from callbench.stats.intervals import Design
from callbench.stats.ranking import auc

ANY = "any"
# Even ten caught out of ten shows only that recall is over 72%.
LEAST_CALLS = 10
# An engine's own report of failure needs no detector, and such calls have no kind.
GRADED = {signal: kind for signal, kind in SIGNALS.items() if signal != "failed"}


class Case(NamedTuple):
    """One engine's transcript of one call."""

    call: Call
    scores: Mapping[str, float]  # by signal
    kinds: frozenset[str]


@dataclass(frozen=True)
class Grade:
    precision: Rate
    recall: Rate

    @property
    def f1(self) -> float:
        return 2 * self.recall.count / (self.precision.total + self.recall.total or 1)


@dataclass(frozen=True)
class Half:
    """One kind in one half. A flag is right only if it is of that kind."""

    faulty: int  # transcripts
    faulty_calls: int
    default: Grade
    tuned: Grade
    # Compression alone has no kinds, so its flag stands for each.
    baseline: Grade
    # The faulty transcripts that got a flag of any kind, at the default thresholds.
    caught: Rate


@dataclass(frozen=True)
class KindGrading:
    development: Half
    holdout: Half
    too_rare: bool
    # Tuning flatters the development set, so a better holdout is most likely an easier one.
    holdout_better: bool


@dataclass(frozen=True)
class SignalGrading:
    kind: str
    default: float
    tuned: float
    # On the holdout, for its own kind.
    auc: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Grading:
    development_transcripts: int
    holdout_transcripts: int
    least_calls: int
    # Whether "default" means thresholds that the user set.
    customised: bool
    kinds: Mapping[str, KindGrading]  # `ANY` first
    signals: Mapping[str, SignalGrading]  # the baseline last


def cases(
    scores: Scores, signal_rows: Iterable[Mapping[str, Any]], calls: Iterable[Call]
) -> list[Case]:
    """Of rows with an `engine`, a `call_id` and each signal, those of these calls that have a
    transcript."""
    by_id = {call.call_id: call for call in calls}
    kinds: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for row in scores.tables["failure_kinds"].to_pylist():
        kinds[row["engine"], row["call_id"]].add(row["kind"])
    return [
        Case(by_id[row["call_id"]], row, frozenset(kinds[row["engine"], row["call_id"]]))
        for row in signal_rows
        if row["call_id"] in by_id and not row["failed"]
    ]


class _Set:
    def __init__(self, found: Sequence[Case]) -> None:
        draws = [case.call.cluster or f"\0{case.call.call_id}" for case in found]
        self.design = Design.of([Call("", cluster=draw) for draw in draws])
        self.scores = {
            signal: np.array([case.scores[signal] for case in found], float)
            for signal in (*GRADED, BASELINE)
        }
        self.truth: dict[str, Flags] = {
            kind: np.array([kind in case.kinds for case in found], bool) for kind in KINDS
        }
        self.truth[ANY] = np.array([bool(case.kinds) for case in found], bool)
        self._draws = np.array(draws, object)

    def calls(self, keep: Flags) -> int:
        return len(set(self._draws[keep]))

    def too_rare(self, kind: str) -> bool:
        return self.calls(self.truth[kind]) < LEAST_CALLS

    def flagged(self, kind: str, limits: Mapping[str, float]) -> Flags:
        flags = np.zeros(len(self._draws), bool)
        for signal, own in GRADED.items():
            if kind in (own, ANY):
                flags |= self.scores[signal] > limits[signal]
        return flags

    def grade(self, kind: str, flags: Flags) -> Grade:
        return Grade(self._share(self.truth[kind], flags), self._share(flags, self.truth[kind]))

    def half(self, kind: str, default: Mapping[str, float], tuned: Mapping[str, float]) -> Half:
        truth = self.truth[kind]
        return Half(
            int(truth.sum()),
            self.calls(truth),
            self.grade(kind, self.flagged(kind, default)),
            self.grade(kind, self.flagged(kind, tuned)),
            self.grade(kind, self.scores[BASELINE] > Thresholds().compression),
            self._share(self.flagged(ANY, default), truth),
        )

    def auc(self, signal: str, kind: str) -> tuple[float | None, ...]:
        truth, scores = self.truth[kind], self.scores[signal]
        return auc(scores[truth], scores[~truth], (self.calls(truth), self.calls(~truth))) or ()

    def _share(self, events: Flags, among: Flags) -> Rate:
        return proportion(self.design.subset(among), events) if among.any() else Rate()


def grade(found: Sequence[Case], thresholds: Thresholds) -> Grading:
    """Tunes on the development calls, and scores the holdout's. Diagnostic calls are left out."""
    parts = [[c for c in found if c.call.part == part] for part in ("development", "holdout")]
    development, holdout = map(_Set, parts)
    default = asdict(thresholds)
    tuned = _tuned(development, default)
    kinds = {}
    for kind in (ANY, *KINDS):
        first, second = (half.half(kind, default, tuned) for half in (development, holdout))
        too_rare = development.too_rare(kind) or holdout.too_rare(kind)
        better = not too_rare and second.tuned.f1 > first.tuned.f1
        kinds[kind] = KindGrading(first, second, too_rare, better)
    signals = {
        signal: SignalGrading(kind, default[signal], tuned[signal], *holdout.auc(signal, kind))
        for signal, kind in GRADED.items()
    }
    stock = Thresholds().compression
    signals[BASELINE] = SignalGrading(ANY, stock, stock, *holdout.auc(BASELINE, ANY))
    customised = thresholds != Thresholds()
    return Grading(len(parts[0]), len(parts[1]), LEAST_CALLS, customised, kinds, signals)


def _tuned(development: _Set, default: Mapping[str, float]) -> dict[str, float]:
    """Moves one threshold at a time, while that raises the F1 of its kind."""
    limits = dict(default)
    signals = [signal for signal, kind in GRADED.items() if not development.too_rare(kind)]
    while True:
        before = dict(limits)
        for signal in signals:
            limits[signal] = _best_limit(development, signal, limits)
        if limits == before:
            return limits


def _best_limit(development: _Set, signal: str, limits: Mapping[str, float]) -> float:
    """Halfway between two scores. Of equally good limits, the nearest to the present one."""
    kind, scores = GRADED[signal], development.scores[signal]
    truth, others = development.truth[kind], development.flagged(kind, {**limits, signal: np.inf})
    values = np.unique(scores)
    tried = np.array([limits[signal], *((values[1:] + values[:-1]) / 2).round(3)])

    def flagged(keep: Flags) -> Any:
        rest = np.sort(scores[keep & ~others])
        return (keep & others).sum() + len(rest) - np.searchsorted(rest, tried, "right")

    right = flagged(truth)
    f1 = 2 * right / (right + flagged(~truth) + truth.sum())
    return float(tried[np.lexsort((np.abs(tried - tried[0]), -f1))[0]])
