"""WAV, NIST SPHERE and their kin, through libsndfile."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import soundfile

from callbench.audio.stream import BLOCK_S, Samples, Stream, check_layout, check_length, unreadable

# FLAC, Ogg and MP3 are left to FFmpeg, which reads on where a file is cut short, has no length
# in its header or has a wrong one.
SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"NIST", b"FORM", b".snd", b"caff")

# FFmpeg's names, where they differ, so that a codec has one name whoever decodes it.
CODECS = {
    "ulaw": "pcm_mulaw",
    "alaw": "pcm_alaw",
    "gsm610": "gsm_ms",
    "ima_adpcm": "adpcm_ima_wav",
    "ms_adpcm": "adpcm_ms",
    "pcm_16": "pcm_s16",
    "pcm_24": "pcm_s24",
    "pcm_32": "pcm_s32",
    "float": "pcm_f32",
    "double": "pcm_f64",
}
# Programs that write a WAV to a pipe cannot know its length, and claim 2 GB or 4 GB.
PLACEHOLDER_BYTES = range(0x7FFF_0000, 0x8000_0001), range(0xFFFF_0000, 0x1_0000_0000)
# What may follow the samples in a WAV: another chunk or a tag, after any padding.
TRAILER = re.compile(rb"\0?(?:[A-Za-z_][\w ]{3}...[\0\1]|ID3|TAG|APETAGEX)", re.DOTALL)
MAX_CHUNKS = 100
BYTE_ORDERS = {b"RIFF": "<", b"RF64": "<", b"BW64": "<", b"RIFX": ">"}


def wav_data_share(file: BinaryIO) -> float | None:
    """The bytes of samples that a WAV header claims, over those present; None if it is no guide.

    Both libraries hide this: they shorten a claim that is too long and obey one that is too short.
    """
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if not (order := BYTE_ORDERS.get(file.read(12)[:4])):
        return 1.0
    long_claim = None
    for _ in range(MAX_CHUNKS):
        if len(header := file.read(8)) < 8:
            break
        name, claimed = struct.unpack(f"{order}4sI", header)
        start = file.tell()
        if name == b"ds64":  # RF64 keeps the length here, after that of the file (EBU Tech 3306)
            long_claim = int.from_bytes(file.read(16)[8:], "little")
        if name != b"data":
            file.seek(start + claimed + claimed % 2)
            continue
        claimed, present = claimed if long_claim is None else long_claim, size - start
        if not present or any(claimed in sizes for sizes in PLACEHOLDER_BYTES):
            return None
        file.seek(min(start + claimed, size))
        whole = 0 <= present - claimed <= 8 or TRAILER.match(file.read(9))
        return 1.0 if whole else int(claimed) / present or None
    return 1.0


def open_sndfile(path: Path, file: BinaryIO, stack: ExitStack) -> Stream | None:
    """None for a file that libsndfile does not know."""
    file.seek(0)
    try:
        # By descriptor, so that the content decides the format and the suffix does not.
        sound = stack.enter_context(soundfile.SoundFile(os.dup(file.fileno())))
    except soundfile.SoundFileError:
        return None
    codec = sound.subtype.lower()
    if codec.startswith("mpeg"):
        return None
    check_layout(path, sound.samplerate, sound.channels)
    duration_s = sound.frames / sound.samplerate
    check_length(path, duration_s)

    def blocks() -> Iterator[Samples]:
        try:
            while len(block := sound.read(BLOCK_S * sound.samplerate, "float32", always_2d=True)):
                yield block.T
        except soundfile.SoundFileError as error:
            raise unreadable(path, "its audio is damaged") from error

    return Stream(CODECS.get(codec, codec), sound.samplerate, sound.channels, duration_s, blocks())
