"""A call as the files that a vendor is sent: whole if it fits, else compressed, else split."""

import io
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import soundfile
from numpy.typing import NDArray

from callbench.engines.adapter import Piece
from callbench.engines.streams import Stream
from callbench.formats.stored import Adapted

Pcm = NDArray[np.int16]  # (frames, channels)

# Limits count the whole request, so this much is left for its other fields.
_HEADROOM = 0.98
# Each cut may move this share of a piece either way, to find a pause.
_LEEWAY = 0.1
# Longer than the gap inside a word, and shorter than a pause between sentences.
_PAUSE_S = 0.3
_WAV_HEADER_BYTES = 44


def pieces(
    streams: Sequence[Stream], *, stereo: bool, max_mb: float, max_minutes: float
) -> list[Piece]:
    """16-bit, at the recording's own rate, and with none of its tags."""
    groups = [streams] if stereo and len(streams) == 2 else [[stream] for stream in streams]
    return [
        piece
        for group in groups
        for piece in _Cutter(group, max_mb * 1e6 * _HEADROOM, max_minutes * 60).pieces()
    ]


class _Cutter:
    def __init__(self, group: Sequence[Stream], max_bytes: float, max_s: float) -> None:
        self._rate_hz, self._max_bytes = group[0].rate_hz, max_bytes
        self._max_frames = max_s * self._rate_hz
        self._channel = group[0].channel if len(group) == 1 else None
        self._pcm: Pcm = np.empty((len(group[0].samples), len(group)), np.int16)
        for column, stream in enumerate(group):
            scaled = stream.samples * np.float32(2**15)
            self._pcm[:, column] = np.rint(scaled.clip(-(2**15), 2**15 - 1, out=scaled), out=scaled)

    def pieces(self, start: int = 0, end: int | None = None) -> Iterator[Piece]:
        pcm = self._pcm[start:end]
        excess = len(pcm) / self._max_frames
        if excess <= 1:
            kind = "wav" if pcm.nbytes + _WAV_HEADER_BYTES <= self._max_bytes else "flac"
            file = io.BytesIO()
            soundfile.write(file, pcm, self._rate_hz, "PCM_16", format=kind)
            data = file.getvalue()
            if (excess := len(data) / self._max_bytes) <= 1:
                whole: Adapted | None = None if kind == "wav" else "compressed"
                yield Piece(
                    data,
                    kind,
                    pcm.shape[1],
                    self._channel,
                    start / self._rate_hz,
                    len(pcm) / self._rate_hz,
                    whole if len(pcm) == len(self._pcm) else "split",
                )
                return
        count = math.ceil(excess * (1 + 2 * _LEEWAY))
        step = len(pcm) / count
        cuts = [self._pause(start + n * step, _LEEWAY * step) for n in range(1, count)]
        for first, last in pairwise([start, *cuts, start + len(pcm)]):
            yield from self.pieces(first, last)

    def _pause(self, frame: float, reach: float) -> int:
        """The middle of the quietest stretch near `frame`."""
        first = int(frame - reach)
        near = self._pcm[first : int(frame + reach) + 1].astype(np.int64)
        width = max(1, min(int(_PAUSE_S * self._rate_hz), len(near) // 2))
        energy = np.cumsum((near * near).sum(axis=1))
        return first + int(np.argmin(energy[width:] - energy[:-width])) + width // 2 + 1
