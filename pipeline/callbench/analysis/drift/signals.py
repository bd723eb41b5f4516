"""What can be compared without references: the sound of the calls, and the engines' own signs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from callbench.analysis.drift.findings import Kind, Signal
from callbench.analysis.drift.scored import counted_calls
from callbench.analysis.drift.sides import Pairs, Side, Sketch
from callbench.analysis.privacy.disclosure import without_place
from callbench.analysis.tables import coded
from callbench.analysis.tallies import Tally
from callbench.audio.facts import AudioFacts, ChannelFacts
from callbench.stats.changes import Counts, Risk, Shift, paired, paired_events, unpaired
from callbench.stats.intervals import ALPHA, Design

# The least change that is worth a reader's attention.
LEAST_CHANGES = {
    "wideband": 0.1,
    "codec": 0.1,
    "bandwidth": 300,  # Hz: half the gap between a telephone line and all that 8 kHz can carry
    "level": 3,  # dB: twice the power
    "noise": 3,
    "overlap": 0.02,
    "speaking_rate": 15,  # words a minute: a tenth of the usual rate
    "failed": 0.02,
    "flagged": 0.05,
    "confidence": 0.02,
}
# These are true or false of a call.
_EVENTS = frozenset({"wideband", "codec", "failed", "flagged"})

# A call's value and how much it counts, or None where it has none.
Reading = tuple[float, float] | None
Reader = Callable[[Side, str], Reading]


@dataclass(frozen=True)
class _Question:
    name: str
    kind: Kind
    read: Reader
    engine: str | None = None
    codec: str | None = None


def signals(pairs: Pairs) -> list[Signal]:
    """The chance that any is wrongly said to have moved is 5%, apart from that of the alarm."""
    ids = {kind: [counted_calls(side) for side in sides] for kind, sides in pairs.items()}
    read = []
    for question in _questions(pairs):
        values = [
            [question.read(side, call.call_id) for call in calls]
            for side, calls in zip(pairs[question.kind], ids[question.kind], strict=True)
        ]
        if any(map(any, values)):
            read.append((question, values))
    designs = {kind: list(map(Design.of, calls)) for kind, calls in ids.items()} if read else {}
    risk = Risk.even(ALPHA / (len(read) or 1))
    return [_signal(q, designs[q.kind], values, risk) for q, values in read]


def reported_models(side: Side, engine: str) -> list[str]:
    if engine not in side.study.engines:
        return []
    calls = {call.call_id: 0 for call in counted_calls(side)}
    sketches = side.sketches.get(engine, {})
    models = {sketch.model or "" for call_id, sketch in sketches.items() if call_id in calls}
    if side.scores:
        models |= {*coded(Tally.of(side.scores.tables["calls"], [engine], calls).table["model"])[1]}
    return sorted(set(map(without_place, models)) - {""})


def _questions(pairs: Pairs) -> Iterator[_Question]:
    for kind, sides in pairs.items():
        if not any(side.study.audio or side.sketches for side in sides):
            continue
        engines = [name for name in sides[0].sketches if name in sides[1].sketches]
        if kind == "audio":
            yield from _sound_questions(sides, engines)
        for engine in sorted(engines):
            for name, read in _OF_SKETCH.items():
                yield _Question(name, kind, _of_sketch(engine, read), engine=engine)


def _sound_questions(sides: Sequence[Side], engines: Sequence[str]) -> Iterator[_Question]:
    for name, read in _OF_AUDIO.items():
        yield _Question(name, "audio", _of_audio(read))

    def speaking_rate(side: Side, call_id: str) -> Reading:
        """Most engines agree on the number of words, even if one of them loops."""
        sketches = (side.sketches[engine].get(call_id) for engine in engines)
        heard = [sketch for sketch in sketches if sketch and not sketch.failed]
        words = [sketch.words for sketch in heard]
        # Word times come first: on a noisy line the detector misses speech, which seems faster.
        if steps_s := [sketch.word_step_s for sketch in heard if sketch.word_step_s]:
            return 60 / median(steps_s), median(words) * median(steps_s) / 60
        if not words or not (facts := side.study.audio.get(call_id)):
            return None
        minutes = sum(channel.speech_s for channel in _live(facts)) / 60
        return (median(words) / minutes, minutes) if minutes else None

    def codec_is(codec: str) -> Reader:
        return _of_audio(lambda facts: (facts.codec == codec, 1))

    yield _Question("speaking_rate", "audio", speaking_rate)
    codecs = {
        facts.codec
        for side in sides
        for call in counted_calls(side)
        if (facts := side.study.audio.get(call.call_id))
    }
    for codec in sorted(codecs):
        yield _Question("codec", "audio", codec_is(codec), codec=codec)


def _live(facts: AudioFacts) -> list[ChannelFacts]:
    return [channel for channel in facts.distinct_channels if channel.band != "silent"]


def _mean(read: Callable[[ChannelFacts], float | None]) -> Callable[[AudioFacts], Reading]:
    def over_channels(facts: AudioFacts) -> Reading:
        known = [value for value in map(read, _live(facts)) if value is not None]
        return (fmean(known), 1) if known else None

    return over_channels


def _overlap(facts: AudioFacts) -> Reading:
    if facts.overlap_s is None or not facts.duration_s:
        return None
    return facts.overlap_s / facts.duration_s, facts.duration_s


_OF_AUDIO: Mapping[str, Callable[[AudioFacts], Reading]] = {
    "wideband": lambda facts: (facts.band == "wide", 1),
    "bandwidth": _mean(lambda channel: channel.bandwidth_hz),
    "level": _mean(lambda channel: channel.level_dbfs),
    "noise": _mean(lambda channel: channel.noise_dbfs),
    "overlap": _overlap,
}
_OF_SKETCH: Mapping[str, Callable[[Sketch], Reading]] = {
    "failed": lambda s: (s.failed, 1),
    "flagged": lambda s: None if s.failed or s.flagged is None else (s.flagged, 1),
    "confidence": lambda s: None if s.confidence is None else (s.confidence, s.words),
}


def _of_audio(read: Callable[[AudioFacts], Reading]) -> Reader:
    return lambda side, call_id: read(facts) if (facts := side.study.audio.get(call_id)) else None


def _of_sketch(engine: str, read: Callable[[Sketch], Reading]) -> Reader:
    return lambda side, call_id: read(s) if (s := side.sketches[engine].get(call_id)) else None


def _signal(
    question: _Question, designs: Sequence[Design], values: Sequence[list[Reading]], risk: Risk
) -> Signal:
    (first, old_size), (second, new_size) = (
        np.array([value or (0, 0) for value in side], dtype=float).T for side in values
    )
    shift: Shift | None
    if question.kind == "model" and old_size.any() and new_size.any():
        size = np.minimum(old_size, new_size)
        old = Counts(designs[0].subset(size > 0), first * size, size)
        new = old._replace(tops=second * size)
        shift = (paired_events if question.name in _EVENTS else paired)(old, new.tops, risk)
    else:
        old = Counts(designs[0].subset(old_size > 0), first * old_size, old_size)
        new = Counts(designs[1].subset(new_size > 0), second * new_size, new_size)
        shift = unpaired(old, new, risk, counted=question.name in _EVENTS)
    large = shift and abs(shift.difference) >= LEAST_CHANGES[question.name]
    return Signal(
        question.name,
        question.kind,
        _value(old),
        _value(new),
        *(shift[1:3] if shift else (None, None)),
        moved=bool(shift and shift.significant and large),
        engine=question.engine,
        codec=question.codec,
    )


def _value(counts: Counts) -> float | None:
    top, bottom = counts.design.weighted([counts.tops, counts.bottoms]).sum(axis=1).tolist()
    return top / bottom if bottom else None
