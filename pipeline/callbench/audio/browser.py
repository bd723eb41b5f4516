"""A recording as a browser plays it from disk: the file itself where it can, or else a copy."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from callbench.audio.decode import open_audio, resampled
from callbench.audio.sndfile import wav_data_share
from callbench.audio.stream import Stream
from callbench.files import file_sha256, replacing

# Holds all of wideband speech, and every browser plays it.
RATE_HZ = 16_000
# The codecs that Chromium plays and seeks in, by the bytes that their container starts with.
_NATIVE = {
    b"RIFF": ("pcm_u8", "pcm_s16", "pcm_s24", "pcm_s32", "pcm_f32", "pcm_alaw", "pcm_mulaw"),
    b"fLaC": ("flac",),
    b"OggS": ("opus", "vorbis"),
    b"ID3": ("mp3",),
    b"\xff": ("mp3",),
}
# These mark an MP3 of varying bit rate. Chromium missed a time by 5 s in one of seven minutes.
_VARYING = (b"Xing", b"VBRI")
_HEAD_BYTES = 1 << 16


class Playable(NamedTuple):
    path: Path
    duration_s: float


def playable(recording: Path, copies: Path, stem: str) -> Playable:
    """Any copy is named for `stem` and for the recording's content, and so is made only once."""
    with open_audio(recording) as stream:
        if stream.header_duration_s and _plays_as_it_is(recording, stream.codec):
            return Playable(recording, stream.header_duration_s)
        copy = copies / f"{stem}-{file_sha256(recording)[:12]}.wav"
        if not copy.exists():
            _write(resampled(stream, min(stream.rate_hz, RATE_HZ)), copy)
    return Playable(copy, soundfile.info(copy).duration)


def _plays_as_it_is(recording: Path, codec: str) -> bool:
    with recording.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if head.startswith(b"RIFF") and wav_data_share(file) != 1:
            return False  # a browser believes the length in the header
    if codec == "mp3" and any(mark in head for mark in _VARYING):
        return False
    return any(head.startswith(start) and codec in codecs for start, codecs in _NATIVE.items())


def _write(stream: Stream, path: Path) -> None:
    """As mu-law: half the size of plain samples, as quick to write, and all that a phone holds."""
    apart = stream.channels <= 2
    layout = stream.rate_hz, stream.channels if apart else 1
    with (
        replacing(path) as scratch,
        soundfile.SoundFile(scratch, "w", *layout, "ULAW", format="WAV") as sound,
    ):
        for block in stream.blocks:
            sound.write(np.clip(block.T if apart else block.sum(axis=0), -1, 1))
