"""Where a recording holds speech, channel by channel, for judging a transcript against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from callbench.audio.activity import Span, SpeechDetector, Thresholds
from callbench.audio.channels import ChannelComparer
from callbench.audio.decode import open_audio, resampled
from callbench.audio.hiss import is_buried, without_gaps, without_hiss
from callbench.audio.levels import own_speech
from callbench.audio.spectrogram import HOP_S, analysis_rate
from callbench.audio.stream import Samples

# Silero's own thresholds miss short turns such as "hi" and "bye bye" on real calls.
LENIENT = Thresholds(0.35, 0.15)
# Even these miss a clipped "thank you". A lone sound of such a length, within this much of the
# channel's own speech, may be one. Clicks are shorter and music is longer.
BRIEF_S = (0.15, 0.8)
BRIEF_DB = 12
BRIEF_QUIET_S = 0.5


@dataclass(frozen=True, slots=True)
class Speech:
    """Each channel's stretches as (start_s, end_s). Copies of one channel count as one."""

    duration_s: float
    # What a transcript must cover: clear speech by the channel's own party.
    clear: Sequence[Sequence[Span]]
    # What it may cover: also doubtful speech, and what leaks in from another channel.
    possible: Sequence[Sequence[Span]]
    # Where nothing stands clear of the noise, or many packets are lost.
    buried: Sequence[Sequence[Span]] = ()


class Listener:
    """Follows one channel, a block at a time."""

    def __init__(self, rate_hz: int, leader: SpeechDetector | None = None) -> None:
        self.detector = SpeechDetector(rate_hz, leader)
        self.buried: list[Span] = []
        self.heard_s = 0.0
        self._rate_hz = rate_hz
        self._waiting = np.zeros(0, np.float32)
        self._powers: list[Samples] = []

    def add(self, samples: Samples) -> None:
        samples, choppy = without_gaps(samples, self._rate_hz)
        hop = round(HOP_S * self._rate_hz)
        joined = np.concatenate([self._waiting, samples])
        whole, self._waiting = np.split(joined, [len(joined) // hop * hop])
        self._powers.append(whole.reshape(-1, hop).var(axis=1))
        start_s, self.heard_s = self.heard_s, self.heard_s + len(samples) / self._rate_hz
        if noisy := is_buried(self._powers[-1]):
            samples = without_hiss(samples, self._rate_hz)
        if noisy or choppy:
            if self.buried and self.buried[-1][1] == start_s:
                start_s = self.buried.pop()[0]
            self.buried.append((start_s, self.heard_s))
        self.detector.add(samples)

    def power(self) -> NDArray[np.float64]:
        return np.concatenate(self._powers, dtype=np.float64)


def find_speech(path: Path) -> Speech:
    """Reads a recording once, a block at a time."""
    with open_audio(path) as source:
        rate_hz = analysis_rate(source.rate_hz)
        listeners = [Listener(rate_hz) for _ in range(source.channels)]
        comparer = ChannelComparer(rate_hz, source.channels)
        for block in resampled(source, rate_hz).blocks:
            for listener, samples in zip(listeners, block, strict=True):
                listener.add(samples)
            if source.channels > 1:
                comparer.add(block)
    return speech_heard(listeners, duplicated=comparer.duplicated())


def speech_heard(listeners: Sequence[Listener], *, duplicated: bool) -> Speech:
    """From a listener for each channel, once each has had the last block."""
    listeners = listeners[:1] if duplicated else listeners
    clear = [each.detector.finish() for each in listeners]
    possible = [each.detector.spans(LENIENT) for each in listeners]
    if any(clear):
        power = np.array([each.power() for each in listeners])
        for channel, speaking in enumerate(own_speech(power, clear)):
            clear[channel] = _spans(speaking)
            if speaking.any():
                possible[channel] += _brief_sounds(power[channel], speaking)
    return Speech(listeners[0].heard_s, clear, possible, [each.buried for each in listeners])


def _spans(frames: NDArray[np.bool_]) -> list[Span]:
    edges = np.flatnonzero(np.diff(frames, prepend=False, append=False))
    return [(start, end) for start, end in (edges * HOP_S).round(3).reshape(-1, 2).tolist()]


def _brief_sounds(power: NDArray[np.float64], speaking: NDArray[np.bool_]) -> list[Span]:
    sounds: list[Span] = []
    for start_s, end_s in _spans(power > np.median(power[speaking]) / 10 ** (BRIEF_DB / 10)):
        goes_on = sounds and start_s - sounds[-1][1] < BRIEF_QUIET_S
        sounds.append((sounds.pop()[0] if goes_on else start_s, end_s))
    return [sound for sound in sounds if BRIEF_S[0] <= sound[1] - sound[0] <= BRIEF_S[1]]
