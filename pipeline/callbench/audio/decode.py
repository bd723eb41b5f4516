"""Audio files to samples, whole or a block at a time."""

import os
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr

from callbench.audio.facts import HEADERLESS
from callbench.audio.sndfile import SIGNATURES, open_sndfile, wav_data_share
from callbench.audio.stream import Samples, Stream, check_length, unreadable
from callbench.errors import InputError, cannot_read

__all__ = ["Audio", "Samples", "open_audio", "read_audio", "resample", "resampled"]

# A file that starts with one of these has a header, whatever its suffix says.
HEADERS = (*SIGNATURES, b"fLaC", b"OggS", b"ID3\3", b"ID3\4", b"#!AM", b"\x1aE\xdf\xa3")
# Floats may pass full scale, and some writers scale them as integers. Beyond that they are junk.
MAX_SAMPLE = 2.0**15


@dataclass(frozen=True, slots=True)
class Audio:
    samples: Samples  # (channels, frames), full scale at 1.0
    rate_hz: int
    codec: str
    header_duration_s: float | None

    @property
    def duration_s(self) -> float:
        return int(self.samples.shape[1]) / self.rate_hz


def resample(samples: Samples, from_hz: int, to_hz: int) -> Samples:
    """One channel, or (channels, frames), at another sample rate."""
    if from_hz == to_hz:
        return samples
    return np.ascontiguousarray(soxr.resample(samples.T, from_hz, to_hz).T, dtype=np.float32)


def resampled(stream: Stream, rate_hz: int) -> Stream:
    def blocks() -> Iterator[Samples]:
        converter = soxr.ResampleStream(stream.rate_hz, rate_hz, stream.channels)
        for block in stream.blocks:
            yield converter.resample_chunk(np.ascontiguousarray(block.T)).T
        yield converter.resample_chunk(np.zeros((0, stream.channels), np.float32), last=True).T

    return (
        stream if rate_hz == stream.rate_hz else replace(stream, rate_hz=rate_hz, blocks=blocks())
    )


def read_audio(path: Path, max_rate_hz: int | None = None) -> Audio:
    """A whole recording. One above `max_rate_hz` is brought down to it as it is read."""
    with open_audio(path) as source:
        stream = resampled(source, min(source.rate_hz, max_rate_hz or source.rate_hz))
        blocks = deque(stream.blocks)
    # Each block is freed as it is copied, where np.concatenate would hold the recording twice.
    end = sum(block.shape[1] for block in blocks)
    samples = np.empty((stream.channels, end), np.float32)
    while blocks:
        block = blocks.pop()
        samples[:, end - block.shape[1] : end] = block
        end -= block.shape[1]
    return Audio(samples, stream.rate_hz, stream.codec, stream.header_duration_s)


@contextmanager
def open_audio(path: Path) -> Iterator[Stream]:
    """A recording as blocks of a few seconds. Reading them can raise InputError too."""
    with ExitStack() as stack:
        stream = _open_stream(path, stack.enter_context(_open_file(path)), stack)
        yield replace(stream, blocks=_checked(path, stream))


def _open_file(path: Path) -> BinaryIO:
    """An open file with no name, so that no decoder can take the path for an address."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a path. Check the call log.")
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a file. Give the path of a recording.")
        if not status.st_size:
            raise unreadable(path, "it is empty")
        with path.open("rb") as named:
            return os.fdopen(os.dup(named.fileno()), "rb", buffering=0)
    except OSError as error:
        raise cannot_read(path, error) from error


def _open_stream(path: Path, file: BinaryIO, stack: ExitStack) -> Stream:
    start = file.read(4)
    share = wav_data_share(file)
    # libsndfile would stop where a header says, before the end of the samples.
    obeys = share is not None and share >= 1
    if start == b"RIFX":  # FFmpeg would read its samples in the wrong byte order
        if share is not None and share < 1:
            raise unreadable(path, "its header gives too short a length")
        obeys = True
    stream = open_sndfile(path, file, stack) if start in SIGNATURES and obeys else None
    if stream is None:
        from callbench.audio.ffmpeg import open_ffmpeg

        raw = None if start in HEADERS else HEADERLESS.get(path.suffix.lower())
        stream = open_ffmpeg(path, file, stack, raw)
    if share is None or stream.header_duration_s is None:
        return replace(stream, header_duration_s=None)
    return replace(stream, header_duration_s=stream.header_duration_s * max(share, 1))


def _checked(path: Path, stream: Stream) -> Iterator[Samples]:
    frames = 0
    for block in stream.blocks:
        frames += block.shape[1]
        check_length(path, frames / stream.rate_hz)
        if not -MAX_SAMPLE <= block.min() <= block.max() <= MAX_SAMPLE:  # also true of NaN
            block[~(np.abs(block) <= MAX_SAMPLE)] = 0
        yield block
    if not frames:
        raise unreadable(path, "it holds no audio")
