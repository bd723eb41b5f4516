"""What the ID capture benchmark found. It holds no ID and no transcript."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from callbench.analysis.confidence.findings import Figure, UtteranceFindings
from callbench.analysis.findings import Rate
from callbench.config.capture import Policy, Spelling


@dataclass(frozen=True)
class BucketFindings:
    """Shares of its cases. The first three add up to 1, and any commit on severe is wrong."""

    capture: Rate
    wrong_commit: Rate
    escalation: Rate
    repeat: Rate


@dataclass(frozen=True)
class Performance:
    buckets: Mapping[str, BucketFindings]
    recoverable: BucketFindings  # all buckets but severe
    # Of escalating, with severe as the positive class.
    precision: Rate
    recall: Rate
    f1: Rate
    cost: Figure  # for each case


@dataclass(frozen=True)
class Fit:
    """A threshold, and how it did on cases that it was not fitted to."""

    threshold: float
    performance: Performance


class CurvePoint(NamedTuple):
    threshold: float
    capture: float  # of recoverable cases
    wrong_commit: float  # of all cases


@dataclass(frozen=True)
class PolicyFindings:
    performance: Performance
    curve: Sequence[CurvePoint]
    best_f1: Fit | None
    cheapest: Fit | None


@dataclass(frozen=True)
class EngineCapture:
    policies: Mapping[Policy, PolicyFindings]
    # Without it, no threshold applies.
    gives_confidence: bool
    failed_clips: int  # which count as silence
    # Severe clips, and those of them that got any text.
    severe_clips: int
    severe_clips_with_text: int
    # Where the clips' words are known. Its `unrecoverable` is the severe bucket.
    utterances: UtteranceFindings | None


@dataclass(frozen=True)
class CaptureFindings:
    cases: int
    formats: Sequence[str]
    # Of synthetic cases.
    spelling: Spelling | None
    seeds: Sequence[int]
    tuning_seeds: Sequence[int]
    # The policy that is reported first, and the threshold of every `PolicyFindings.performance`.
    policy: Policy
    threshold: float
    # The cases that fitted thresholds come from, and those that they are judged on.
    tuning_cases: int
    fit_judged_cases: int
    unfit_for_production: bool
    costs: Mapping[str, float]
    example_costs: bool
    engines: Mapping[str, EngineCapture]
