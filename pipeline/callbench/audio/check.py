"""The audio check: what a recording's header claims, and what its signal holds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from callbench.audio.activity import SpeechDetector
from callbench.audio.bandwidth import judge_band
from callbench.audio.channels import ChannelComparer
from callbench.audio.decode import open_audio, resampled
from callbench.audio.facts import SPECTRUM_STEP_HZ, AudioFacts, ChannelFacts
from callbench.audio.levels import ClipCounter, level_dbfs, noise_dbfs, own_speech
from callbench.audio.spectrogram import (
    HOP_S,
    PHONE_RATE_HZ,
    Spectrogram,
    SpectrogramMeter,
    analysis_rate,
)
from callbench.audio.speech import Listener, Speech, speech_heard
from callbench.audio.stream import Samples
from callbench.errors import InputError
from callbench.machine import side_by_side, usable_cores

SPECTRUM_TOP_HZ = 8_000
SPECTRUM_RANGE_DB = 120


def check_audio(path: Path) -> AudioFacts:
    return _check(path, listen=False)[0]


def check_and_find_speech(path: Path) -> tuple[AudioFacts, Speech]:
    """What `check_audio` and `find_speech` give, sharing their decoding and their detector."""
    facts, listeners = _check(path, listen=True)
    return facts, speech_heard(listeners, duplicated=facts.duplicated_channels)


def _check(path: Path, *, listen: bool) -> tuple[AudioFacts, list[Listener]]:
    """Reads a recording once, a block at a time."""
    with open_audio(path) as source:
        rate_hz = analysis_rate(source.rate_hz)
        clips = [ClipCounter() for _ in range(source.channels)]
        meters = [SpectrogramMeter(rate_hz) for _ in clips]
        detectors = [SpeechDetector(rate_hz) for _ in clips]
        listeners = [Listener(rate_hz, leader) for leader in detectors if listen]
        comparer = ChannelComparer(rate_hz, source.channels)
        frames = 0

        def counted() -> Iterator[Samples]:  # before resampling rounds the clipped tops off
            nonlocal frames
            for block in source.blocks:
                frames += block.shape[1]
                for counter, samples in zip(clips, block, strict=True):
                    counter.add(samples)
                yield block

        for block in resampled(replace(source, blocks=counted()), rate_hz).blocks:
            comparer.add(block)
            for meter, detector, samples in zip(meters, detectors, block, strict=True):
                meter.add(samples)
                detector.add(samples)
            for channel, listener in enumerate(listeners):
                listener.add(block[channel])

    spectrograms = [meter.finish() for meter in meters]
    power = np.array([each.power.sum(axis=1, dtype=np.float64) for each in spectrograms])
    speaking = own_speech(power, [detector.finish() for detector in detectors])
    channels = []
    for channel, spectrogram in enumerate(spectrograms):
        band, bandwidth_hz = judge_band(spectrogram, has_speech=bool(speaking[channel].any()))
        channels.append(
            ChannelFacts(
                channel=channel,
                band=band,
                bandwidth_hz=bandwidth_hz and min(bandwidth_hz, source.rate_hz / 2),
                upsampled=band == "narrow" and source.rate_hz > PHONE_RATE_HZ,
                level_dbfs=level_dbfs(power[channel], speaking[channel]),
                clipped_share=clips[channel].share(),
                speech_s=_seconds(speaking[channel]),
                spectrum_db=() if band == "silent" else _spectrum_db(spectrogram, source.rate_hz),
                noise_dbfs=None if band == "silent" else noise_dbfs(power[channel]),
            )
        )
    duplicated = comparer.duplicated()
    facts = AudioFacts(
        codec=source.codec,
        rate_hz=source.rate_hz,
        duration_s=frames / source.rate_hz,
        header_duration_s=source.header_duration_s,
        overlap_s=None if len(channels) == 1 or duplicated else _seconds(speaking.sum(axis=0) > 1),
        duplicated_channels=duplicated,
        channels=tuple(channels),
    )
    return facts, listeners


def check_each(paths: Iterable[Path]) -> Iterator[AudioFacts | InputError]:
    """In order, using every core. A bad file stops only its own check."""

    def checked(path: Path) -> AudioFacts | InputError:
        try:
            return check_audio(path)
        except InputError as error:
            return error

    cores = usable_cores()
    return side_by_side((partial(checked, path) for path in paths), cores, 8 * cores)


def _seconds(frames: NDArray[np.bool_]) -> float:
    return round(int(frames.sum()) * HOP_S, 2)


def _spectrum_db(spectrogram: Spectrogram, rate_hz: int) -> tuple[float, ...]:
    power = spectrogram.spectrum[: min(SPECTRUM_TOP_HZ, rate_hz // 2) // SPECTRUM_STEP_HZ + 1]
    levels = 10 * np.log10(np.maximum(power / power.max(), 10 ** (-SPECTRUM_RANGE_DB / 10)))
    return tuple(levels.round(1).tolist())
