"""What a drift report says. All of it may be emailed: it names no call and quotes none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from callbench.analysis.findings import Rate

Verdict = Literal["steady", "worse", "better", "too few calls", "not measured"]
State = Literal["complete", "awaiting references", "no calls"]
Metric = Literal["wer", "slots", "flips", "failures"]
# "model" is the same calls at two times, and "audio" is old calls beside new ones.
Kind = Literal["model", "audio"]
Reason = Literal["audio drift", "mix", "uncovered", "sound", "ranking"]


@dataclass(frozen=True)
class Measure:
    """One test. Its bounds hold together with those of all the other tests."""

    verdict: Verdict
    before: Rate
    after: Rate
    # Within strata, where the calls differ. None if there was nothing to count.
    change: float | None = None
    low: float | None = None
    high: float | None = None
    # Beyond chance, however small.
    significant: bool = False
    # Where the calls differ: the rest of the gap, which comes from a changed mix of strata.
    mix: float | None = None


@dataclass(frozen=True)
class MovedStratum:
    strata: Mapping[str, str]
    calls_before: int
    calls_after: int
    before: float
    after: float
    # Its part of the change in WER.
    contribution: float


@dataclass(frozen=True)
class MovedConfusion:
    reference: str
    hypothesis: str
    before: int
    after: int


@dataclass(frozen=True)
class Part:
    """One engine's model drift or audio drift."""

    verdict: Verdict
    # Those whose WER was compared: finished both times, or finished and of a kind on both sides.
    calls_before: int
    calls_after: int
    # Whether it made the same errors on every call, and failed on the same ones.
    identical: bool
    # The least rise in WER that would have been significant 4 times in 5.
    detectable: float | None
    measures: Mapping[Metric, Measure]
    strata: Sequence[MovedStratum] = ()
    confusions: Sequence[MovedConfusion] = ()


@dataclass(frozen=True)
class Models:
    """The model versions that an engine reported."""

    before: Sequence[str]
    after: Sequence[str]

    @property
    def changed(self) -> bool:
        return bool(self.before and {*self.after} - {*self.before})


@dataclass(frozen=True)
class EngineDrift:
    verdict: Verdict
    # The kinds of drift that make it worse, or better.
    causes: Sequence[Kind]
    # None: that comparison was not made.
    model: Part | None
    audio: Part | None
    models: Models
    # Its name in the earlier scores, if that was another.
    was: str | None = None

    @property
    def parts(self) -> dict[Kind, Part]:
        both: dict[Kind, Part | None] = {"model": self.model, "audio": self.audio}
        return {kind: part for kind, part in both.items() if part}


@dataclass(frozen=True)
class MixCell:
    """Shares of the traffic. A share of zero is a stratum that only the other side has."""

    strata: Mapping[str, str]
    before: float
    after: float


@dataclass(frozen=True)
class Mix:
    # The share of calls that would have to change stratum to restore the old mix.
    shifted: float
    moved: bool
    # The share of new traffic in strata that have no old call.
    uncovered: float
    # Those that changed most come first.
    cells: Sequence[MixCell]
    # With calls on one side alone, which no engine is judged on.
    only_before: Sequence[Mapping[str, str]]
    only_after: Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class Signal:
    """Something that needs no references. It raises no alarm."""

    name: str
    kind: Kind
    before: float | None
    after: float | None
    low: float | None = None
    high: float | None = None
    moved: bool = False
    engine: str | None = None
    codec: str | None = None


@dataclass(frozen=True)
class Ranking:
    """Engines in order of WER, where a failed call counts as all wrong, as in a bake-off."""

    kind: Kind
    status: Literal["holds", "changed", "in doubt", "still close", "too few calls"]
    before: Mapping[str, float]
    after: Mapping[str, float]
    # Each engine that was not ahead of another and is now clearly ahead of it, with that other.
    overtakes: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Holdout:
    advice: Literal["keep", "draw", "undecided"]
    reasons: Sequence[Reason] = ()


@dataclass(frozen=True)
class Drift:
    version: str
    # Changes with anything that could change a count: callbench's version, or the rules.
    scorer: str
    # None for two folders of scores.
    quarter: str | None
    state: State
    alarm: bool
    engines: Mapping[str, EngineDrift]
    # The least change that counts, as a fraction.
    limits: Mapping[Metric, float]
    mix: Mix | None
    signals: Sequence[Signal]
    rankings: Sequence[Ranking]
    # None where there are no new calls to judge it by.
    holdout: Holdout | None
    synthetic: bool
    # Stands for the earlier calls and their references.
    baseline: str = ""
    # Whether audio drift was measured under one model. If not, it may hold model drift too.
    separated: bool = True
    notes: Sequence[str] = ()
    # Engines that only one of two folders holds.
    only_before: Sequence[str] = ()
    only_after: Sequence[str] = ()
    missed: Sequence[str] = ()
    # Earlier quarters and this one, in order.
    history: Sequence["Entry"] = ()


@dataclass(frozen=True)
class Point:
    """A `Measure`, as the history keeps it."""

    before: float | None
    after: float | None
    change: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class EngineEntry:
    verdict: Verdict
    causes: tuple[Kind, ...]
    points: dict[Kind, dict[Metric, Point]]


@dataclass(frozen=True)
class Entry:
    """One quarter in the history. Users keep these for years: see `history.FORMAT`."""

    quarter: str
    state: State
    scorer: str
    baseline: str
    engines: dict[str, EngineEntry]
