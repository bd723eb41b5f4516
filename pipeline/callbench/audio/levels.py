"""How loud a channel is, how much of it is clipped, and when its sound is another's leak."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from callbench.audio.activity import Span
from callbench.audio.spectrogram import HOP_S
from callbench.audio.stream import Samples

# Mu-law stops at 0.980 and A-law at 0.984.
FULL_SCALE = 0.98
# Audio that was clipped and then turned down has flat tops: this many equal samples at its peak.
FLAT_SAMPLES = 3
# Under this, rounding alone makes flat tops.
LOWEST_CEILING = 0.05
# In 16 bits, the positive and negative ceilings can be a step apart.
ROUNDING = 1.5 / 2**15

# Sound is a leak when it is this far under both another channel and its own channel's usual level.
# Low-rate stereo Opus leaks about this much; a real interruption is near its speaker's level.
LEAK_DB = 15
# The two sides of the calls in the HarperValleyBank corpus differ by up to 10 dB.
MAX_IMBALANCE_DB = 15
# Levels are the highest within a quarter of a second, which covers a line's echo.
ECHO_FRAMES = round(0.25 / HOP_S)

# Most frames of a steady noise lie within this of each other.
NOISE_SPREAD_DB = 3
# One step of 16 bits. A noise gate leaves exact silence, which has no level.
LEAST_NOISE_DBFS = -90


class ClipCounter:
    """Follows one channel, a block at a time."""

    def __init__(self) -> None:
        self._samples = self._at_full_scale = self._at_peak = 0
        self._peak = 0.0
        self._flat = False

    def add(self, samples: Samples) -> None:
        size = np.abs(samples)
        self._samples += len(size)
        self._at_full_scale += int(np.count_nonzero(size >= FULL_SCALE))
        if (peak := float(size.max(initial=0))) > self._peak + ROUNDING:
            self._peak, self._at_peak, self._flat = peak, 0, False
        if self._peak >= LOWEST_CEILING:
            top = np.flatnonzero(size >= self._peak - ROUNDING)
            self._at_peak += len(top)
            reach = FLAT_SAMPLES - 1
            level = samples[top[reach:]] == samples[top[:-reach]]
            self._flat |= bool((level & (top[reach:] - top[:-reach] == reach)).any())

    def share(self) -> float:
        return max(self._at_full_scale, self._at_peak * self._flat) / max(self._samples, 1)


def own_speech(power: NDArray[np.float64], speech: list[list[Span]]) -> NDArray[np.bool_]:
    """Which frames of each channel hold its own party's speech, from (channels, frames) of power.

    The speech detector also hears the faint copy of one party that leaks into another's channel.
    """
    heard = np.zeros(power.shape, bool)
    for channel, spans in enumerate(speech):
        for start_s, end_s in spans:
            heard[channel, int(start_s / HOP_S) : int(end_s / HOP_S)] = True
    nearby = sliding_window_view(
        np.pad(power, ((0, 0), (ECHO_FRAMES,) * 2)), 2 * ECHO_FRAMES + 1, 1
    )
    level_db = 10 * np.log10(nearby.max(axis=2) + 1e-20)
    usual_db = np.array(
        [
            np.quantile(row[mask], 0.9) if mask.any() else -np.inf
            for row, mask in zip(level_db, heard, strict=True)
        ]
    )
    # A channel that holds nothing but a leak has no level of its own to go by.
    usual_db = np.maximum(usual_db, usual_db.max() - MAX_IMBALANCE_DB)
    faint = level_db < usual_db[:, None] - LEAK_DB
    beside_louder = level_db < level_db.max(axis=0) - LEAK_DB
    heard[faint & beside_louder] = False
    return heard


def level_dbfs(power: NDArray[np.float64], speaking: NDArray[np.bool_]) -> float | None:
    """RMS level of the speech, so that pauses do not lower it; of everything if there is none."""
    mean = float((power[speaking] if speaking.any() else power).mean())
    return round(10 * float(np.log10(mean)), 1) if mean > 0 else None


def noise_dbfs(power: NDArray[np.float64]) -> float:
    """The commonest level in the quieter half, since the very quietest frames may be dropouts.

    It uses no speech detector, since noise defeats those.
    """
    quieter = np.sort(power)[: (len(power) + 1) // 2]
    levels = 10 * np.log10(np.maximum(quieter, 10 ** (LEAST_NOISE_DBFS / 10)))
    near = np.searchsorted(levels, levels + NOISE_SPREAD_DB, "right") - np.arange(len(levels))
    return round(float(levels[near.argmax() + near.max() // 2]), 1)
