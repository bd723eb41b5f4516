"""Signs that a transcript is wrong, found without a reference: measure, then judge.

Every signal's score rises with suspicion, and flags a call when it is above the threshold of the
same name. So `scores` is all that is needed to try other thresholds.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from callbench.audio.speech import Speech
from callbench.records import Transcript
from callbench.scoring.kinds import Kind
from callbench.scoring.signals.coverage import coverage_readings, shared_gaps
from callbench.scoring.signals.language import language_readings
from callbench.scoring.signals.repeats import copies_in, find_repeats, repeat_readings
from callbench.scoring.signals.stock_phrases import stock_readings
from callbench.scoring.signals.tracks import Reading, tracks

SIGNALS: Mapping[str, Kind] = {
    "length_ratio": "invented",
    "text_without_speech": "invented",
    "stock_phrase": "invented",
    "compression": "looping",
    "repetition": "looping",
    "shortfall": "truncated",
    "speech_without_text": "truncated",
    "failed": "truncated",
    "language": "wrong_language",
    "script": "wrong_language",
}
# Whisper's own check, to compare with: the highest zlib ratio of any window. It flags nothing.
BASELINE = "compression_alone"
# Readings of one signal that are this close are one finding.
JOIN_S = 1.0


@dataclass(frozen=True, slots=True)
class Thresholds:
    """docs/failures.md defines each score."""

    length_ratio: float = 3.0
    text_without_speech: float = 4.0
    stock_phrase: float = 0.5
    compression: float = 2.4  # Whisper's own limit
    repetition: float = 6.0
    shortfall: float = 0.35
    speech_without_text: float = 8.0
    failed: float = 0.5
    language: float = 0.5
    script: float = 0.15


@dataclass(frozen=True, slots=True)
class Flag:
    kind: Kind
    signal: str
    channel: int | None  # None: the transcript or the recording does not keep channels apart
    start_s: float
    end_s: float
    reason: str


def measure(
    transcript: Transcript, speech: Speech, locale: str = "en-US", phrases: Sequence[str] = ()
) -> list[Reading]:
    """Every signal, wherever it can be read. `phrases` are added to the stock phrases."""
    if transcript.failure is not None:
        reason = f"The engine gave no transcript: {transcript.failure}"
        return [Reading("failed", 1.0, None, 0.0, speech.duration_s, reason)]
    sides = tracks(transcript, speech)
    readings = list(shared_gaps(sides, speech))
    for track in sides:
        repeats = list(find_repeats(track.tokens))
        readings += coverage_readings(track, copies_in(track, repeats))
        readings += repeat_readings(track, repeats)
        readings += stock_readings(track, tuple(phrases))
        readings += language_readings(track, locale)
    return readings


def scores(readings: Iterable[Reading]) -> dict[str, float]:
    """A call's highest score on each signal and on the baseline; 0 where there was no sign."""
    highest = dict.fromkeys([*SIGNALS, BASELINE], 0.0)
    for reading in readings:
        highest[reading.signal] = max(highest[reading.signal], reading.score)
    return highest


def judge(readings: Iterable[Reading], thresholds: Thresholds) -> list[Flag]:
    """Flags in order of time. Neighbouring readings make one, with the worst one's reason."""
    over = [
        each
        for each in readings
        if each.signal in SIGNALS and each.score > getattr(thresholds, each.signal)
    ]
    joined: dict[tuple[str, int | None], list[Reading]] = {}
    for each in sorted(over, key=lambda each: each.start_s):
        run = joined.setdefault((each.signal, each.channel), [])
        if run and each.start_s <= run[-1].end_s + JOIN_S:
            last = run.pop()
            worst = max(last, each, key=lambda each: each.score)
            each = replace(worst, start_s=last.start_s, end_s=max(last.end_s, each.end_s))
        run.append(each)
    flags = [
        Flag(SIGNALS[signal], signal, channel, round(at.start_s, 2), round(at.end_s, 2), at.reason)
        for (signal, channel), run in joined.items()
        for at in run
    ]
    return sorted(flags, key=lambda flag: flag.start_s)
