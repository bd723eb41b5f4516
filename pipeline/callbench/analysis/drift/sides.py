"""What a comparison takes in: one set of calls, as the engines heard it at one time."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean

from callbench.analysis.drift.findings import Kind
from callbench.analysis.scores import Scores
from callbench.analysis.study import Study
from callbench.records import Transcript

# Hardly any word takes this long to say.
PAUSE_S = 1.0


@dataclass(frozen=True, slots=True)
class Sketch:
    """What one engine's transcript of one call shows without a reference."""

    failed: bool
    model: str | None = None
    words: int = 0
    confidence: float | None = None  # the mean over its words
    flagged: bool | None = None  # by screening; None where it was not screened
    # The mean time from one word's start to the next, pauses aside, where words have times.
    word_step_s: float | None = None

    @classmethod
    def of(cls, transcript: Transcript, flagged: bool | None = None) -> "Sketch":
        known = [
            sure
            for turn in transcript.turns
            for sure in turn.word_confidences or [turn.confidence] * len(turn.words)
            if sure is not None
        ]
        steps_s = [
            later - earlier
            for turn in transcript.turns
            for earlier, later in pairwise(turn.word_starts_s or ())
            if earlier is not None and later is not None and 0 < later - earlier < PAUSE_S
        ]
        return cls(
            transcript.failure is not None,
            transcript.model,
            transcript.word_count,
            fmean(known) if known else None,
            flagged,
            fmean(steps_s) if steps_s else None,
        )


@dataclass(frozen=True)
class Side:
    """An engine that `study.engines` does not list was not measured on these calls.

    Of the study, only the calls, the engines' names, the cells, the audio and `synthetic` are read.
    """

    study: Study
    # None while references are awaited. Calls and engines that the study lacks are ignored.
    scores: Scores | None = None
    # By engine and call_id.
    sketches: Mapping[str, Mapping[str, Sketch]] = field(default_factory=dict)

    def only(self, call_ids: Container[str]) -> "Side":
        calls = [call for call in self.study.calls if call.call_id in call_ids]
        return replace(self, study=replace(self.study, calls=calls))


# For each comparison that can be made, the earlier side and the later.
Pairs = Mapping[Kind, tuple[Side, Side]]
