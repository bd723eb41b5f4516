"""What the `confidence` stage found. All of it is from the holdout, unless it says otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from callbench.analysis.findings import Rate

Basis = Literal["words", "utterance"]
Baseline = Literal["commit", "ask_again", "escalate"]
Unfitness = Literal["synthetic calls", "simulated audio", "several models"]


@dataclass(frozen=True)
class Figure:
    """A measure and its 95% interval, which is None where too few calls stand behind it."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Point:
    """A range of confidence on a curve."""

    confidence: float  # the mean
    items: int
    rate: Figure


@dataclass(frozen=True)
class Correlation:
    """Confidence against the character error rate (CER), in one kind of audio."""

    utterances: int = 0
    not_measured: str | None = None  # why there is no `spearman`
    spearman: Figure | None = None
    mean_confidence: Figure | None = None
    mean_cer: Figure | None = None
    curve: Sequence[Point] = ()
    # Some of the utterances, at even steps of confidence: (confidence, CER).
    dots: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True)
class UtteranceFindings:
    not_measured: str | None = None
    # "utterance" is the engine's own figure, and "words" the mean of its words'.
    basis: Basis | None = None
    recoverable: Correlation = Correlation()
    unrecoverable: Correlation = Correlation()


@dataclass(frozen=True)
class Calibration:
    error: Figure
    nce: Figure
    curve: Sequence[Point]  # of accuracy


@dataclass(frozen=True)
class Refit:
    """Isotonic calibration, fitted on the development set."""

    calibration: Calibration
    nce_gain: Figure
    # (lowest confidence, highest confidence, accuracy), with straight lines between the steps.
    steps: Sequence[tuple[float, float, float]]
    # Fitted to pairs of neighbouring words, for lack of slots.
    from_word_pairs: bool = False


@dataclass(frozen=True)
class LevelFindings:
    """Words, or slots."""

    not_measured: str | None = None
    # "utterance": the engine scores no words, so each slot has its utterance's confidence.
    basis: Basis | None = None
    wrong: Rate = field(default_factory=Rate)  # of those written
    # Of all errors, those that left nothing with a confidence.
    unseen: Rate = field(default_factory=Rate)
    auc: Figure | None = None
    raw: Calibration | None = None
    refit: Refit | None = None
    not_refitted: str | None = None


@dataclass(frozen=True)
class PolicyResult:
    """Costs are for each value said, which is the same number for every engine."""

    cost: Figure
    # Shares of the decisions, of which there is one for each value written or missed.
    committed: Rate
    asked_again: Rate
    escalated: Rate
    missed: Rate
    wrong_commits: Rate
    # Of the values written where the transcriber could make nothing out.
    guesses_committed: Rate
    baselines: Mapping[Baseline, Figure]  # the cost of treating every value alike
    savings: Mapping[Baseline, Figure]


@dataclass(frozen=True)
class ThresholdFindings:
    not_measured: str | None = None
    # The least confidence for each action, or None for never. Below both, escalate.
    commit_from: float | None = None
    ask_again_from: float | None = None
    development_values: int = 0
    development_wrong: int = 0
    result: PolicyResult | None = None
    unfit_for_production: Sequence[Unfitness] = ()
    from_word_pairs: bool = False  # as in `Refit`; the development values are then those


@dataclass(frozen=True)
class EngineConfidence:
    # Of the engine's settings and the model that it reported. The thresholds hold for no other.
    # None for supplied transcripts that name no model.
    model_sha256: str | None
    failed: int
    # Its word scores come from a second model that times the words.
    aligner_scores: bool
    # The words that it wrote where the transcriber could make nothing out.
    guessed_words: int
    guess_confidence: Figure | None  # their mean
    utterances: UtteranceFindings
    words: LevelFindings
    slots: LevelFindings
    thresholds: ThresholdFindings


@dataclass(frozen=True)
class AudioMix:
    """The development calls. The thresholds hold for calls like these."""

    calls: int
    sha256: str
    bands: Mapping[str, float]  # shares of those whose audio was checked


@dataclass(frozen=True)
class ConfidenceFindings:
    holdout_calls: int
    synthetic: bool
    mix: AudioMix
    costs: Mapping[str, float] | None  # see `callbench.config.confidence.Costs`
    engines: Mapping[str, EngineConfidence]
    without_confidence: Sequence[str]
