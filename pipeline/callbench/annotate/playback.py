"""A recording as a browser can play it: plain WAV, with every party at a like level."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from callbench.audio.activity import Span, speech_spans
from callbench.audio.browser import RATE_HZ
from callbench.audio.channels import duplicated_channels
from callbench.audio.decode import Samples, read_audio, resample
from callbench.corpus.annotations import Segment
from callbench.files import replacing
from callbench.formats.turns import PAUSE_S

# About a pixel each, across the page.
_BARS = 900
# A channel's loud moments are brought to this, which leaves room for two people at once.
_LEVEL = 0.5
_LOUD_QUANTILE = 0.999
# Speech's mean level is about a third of its peaks'.
_FULL_BAR = _LEVEL / 3
# 26 dB. More would turn a silent side's hiss and crosstalk into a roar.
_MAX_GAIN = 20.0
# Engines' times are loose by about this, so speech this near a turn is taken to be part of it.
_SLACK_S = 0.4
# Shorter than a clipped "no" with the detector's padding.
_MIN_MISSED_S = 0.25
# Where there is no draft, stretches of speech are joined into turns of up to this.
_MAX_TURN_S = 12.0


@dataclass(frozen=True)
class Playback:
    mix: Path
    sides: tuple[Path, ...]  # each channel alone; just the mix where there is one
    bars: list[list[float]]  # each side's loudness along the call, from 0 to 1


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A place for the copies that are played, which is removed with whatever it held before."""
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def render(recording: Path, folder: Path) -> Playback:
    audio = read_audio(recording, RATE_HZ)
    # Copies may be of opposite sign, and would cancel in a mix.
    channels = audio.samples[:1] if duplicated_channels(audio) else audio.samples
    for samples in channels:
        loud = float(np.quantile(np.abs(samples), _LOUD_QUANTILE))
        samples *= _LEVEL / max(loud, _LEVEL / _MAX_GAIN)
    mix = _write(folder / "mix.wav", channels.sum(axis=0), audio.rate_hz)
    if len(channels) == 1:
        return Playback(mix, (mix,), [_bars(channels[0])])
    sides = (_write(folder / f"{n}.wav", side, audio.rate_hz) for n, side in enumerate(channels))
    return Playback(mix, tuple(sides), list(map(_bars, channels)))


def _write(path: Path, samples: Samples, rate_hz: int) -> Path:
    with replacing(path) as scratch:
        sound = np.clip(resample(samples, rate_hz, RATE_HZ), -1, 1)
        soundfile.write(scratch, sound, RATE_HZ, "PCM_16", format="WAV")
    return path


def _bars(samples: Samples) -> list[float]:
    starts = np.linspace(0, len(samples), _BARS, endpoint=False, dtype=int)
    levels = np.add.reduceat(np.abs(samples), starts) * _BARS / len(samples) / _FULL_BAR
    return [round(min(float(level), 1.0), 2) for level in levels]


def with_missed_speech(segments: Sequence[Segment], playback: Playback) -> tuple[Segment, ...]:
    """With an empty turn wherever someone speaks and there is no turn.

    A corrector hears what is written wrongly far more readily than what is not written at all.
    """
    if any(segment.start_s is None or segment.end_s is None for segment in segments):
        return tuple(segments)
    apart = len(playback.sides) > 1 and all(s.channel is not None for s in segments)
    turns = list(segments)
    for channel, path in enumerate(playback.sides) if apart else [(None, playback.mix)]:
        own = [s for s in segments if not apart or s.channel == channel]
        speakers = {segment.speaker for segment in own}
        speaker = speakers.pop() if len(speakers) == 1 else None
        spans = speech_spans(soundfile.read(path, dtype="float32")[0], RATE_HZ)
        for start_s, end_s in _joined(_uncovered(spans, own)):
            place = next((i for i, s in enumerate(turns) if (s.start_s or 0) > start_s), len(turns))
            # A mixed recording that is labelled as one channel stays so.
            label = channel if apart else (own[0].channel if own else None)
            empty = Segment(text="", channel=label, speaker=speaker, start_s=start_s, end_s=end_s)
            turns.insert(place, empty)
    return tuple(turns) or (Segment(text="", channel=0 if apart else None),)


def _uncovered(spans: Sequence[Span], segments: Sequence[Segment]) -> Iterator[Span]:
    covered = sorted(((s.start_s or 0) - _SLACK_S, (s.end_s or 0) + _SLACK_S) for s in segments)
    for start_s, end_s in spans:
        for first_s, last_s in (*covered, (end_s, end_s)):
            if min(first_s, end_s) - start_s >= _MIN_MISSED_S:
                yield round(start_s, 3), round(min(first_s, end_s), 3)
            if first_s >= end_s:
                break
            start_s = max(start_s, last_s)


def _joined(spans: Iterator[Span]) -> list[Span]:
    joined: list[Span] = []
    for start_s, end_s in spans:
        if joined and start_s - joined[-1][1] < PAUSE_S and end_s - joined[-1][0] <= _MAX_TURN_S:
            start_s = joined.pop()[0]
        joined.append((start_s, end_s))
    return joined
