"""Compressed and headerless audio, through the FFmpeg libraries that come with PyAV."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from io import FileIO
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from callbench.audio.stream import (
    BLOCK_S,
    MAX_DURATION_S,
    Samples,
    Stream,
    check_layout,
    check_length,
    unreadable,
)
from callbench.errors import InputError

# Containers that hold their own audio. FFmpeg would also follow playlists to other files and hosts.
CONTAINERS = (
    "aac,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpegts,nistsphere,ogg,w64,wav,wv"
)
# FFmpeg guesses the length of these from the size of their first frames.
GUESSED_LENGTH = {"aac", "amr", "mp3"}
# AMR marks a pause with packets this small, which FFmpeg's decoder refuses.
PAUSE_PACKET_BYTES = 6
# A lost packet becomes silence. Beyond this share, engines would be blamed for our gaps.
MAX_LOST_SHARE = 0.05
# Opus always decodes at 48 kHz; its header has the rate that went in (RFC 7845, section 5.1).
OPUS_RATES_HZ = {8_000, 12_000, 16_000, 24_000}


class _Source(FileIO):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """A damaged header can ask for any place. PyAV would print the exception's traceback."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


def open_ffmpeg(
    path: Path, file: BinaryIO, stack: ExitStack, raw: tuple[str, int] | None
) -> Stream:
    """`raw` is the demuxer and sample rate of a file that has no header."""
    container = stack.enter_context(_container(path, file, raw))
    tracks = container.streams.audio
    if len(tracks) > 1:
        raise InputError(
            f"{path} has {len(tracks)} separate audio tracks. "
            "Export it as one track, with a channel for each party."
        )
    if not tracks or tracks[0].codec_context is None:
        raise unreadable(path, "it has no audio track in a codec that callbench knows")
    claimed_s = container.duration / av.time_base if container.duration else None
    if claimed_s and claimed_s > MAX_DURATION_S:
        _check_packet_time(path, container, claimed_s)
        container = stack.enter_context(_container(path, file, raw))

    track = container.streams.audio[0]
    frames = _frames(path, container)
    if (first := next(frames, None)) is None:
        raise unreadable(path, "it holds no audio")
    codec = re.sub(r"^(pcm_\w+\d)[lb]e$", r"\1", track.codec_context.codec.canonical_name)
    rate_hz, channels = first.rate, first.layout.nb_channels
    if codec == "opus":
        source_hz = int.from_bytes((track.codec_context.extradata or b"")[12:16], "little")
        rate_hz = source_hz if source_hz in OPUS_RATES_HZ else rate_hz
    check_layout(path, rate_hz, channels)
    blocks = _blocks(path, chain([first], frames), first.layout, rate_hz)
    return Stream(codec, rate_hz, channels, None if raw else claimed_s, blocks)


def _container(path: Path, file: BinaryIO, raw: tuple[str, int] | None) -> InputContainer:
    demuxer, rate_hz = raw or (None, 0)
    options = {"protocol_whitelist": "none", "format_whitelist": demuxer or CONTAINERS}
    # ignore_length reads a WAV to its end; one comes here when its header's length is no guide.
    options |= {"sample_rate": str(rate_hz)} if raw else {"ignore_length": "1"}
    file.seek(0)
    try:
        return av.open(
            _Source(file.fileno(), closefd=False),
            "r",
            demuxer,
            container_options=options,
            metadata_errors="replace",
        )
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"Cannot read {path}: it is not audio, or its header is damaged. Export the recording "
            "again, or, if it has no header, name it for its codec: .ulaw, .alaw, .gsm or .sln."
        ) from error


def _check_packet_time(path: Path, container: InputContainer, claimed_s: float) -> None:
    if container.format.name not in GUESSED_LENGTH:
        check_length(path, claimed_s)
    total_s = 0.0
    for packet in _packets(path, container):
        total_s += _seconds(packet)
        check_length(path, total_s)


def _seconds(packet: "av.Packet[av.AudioStream]") -> float:
    return (packet.duration or 0) * float(packet.time_base or 0)


def _packets(path: Path, container: InputContainer) -> Iterator["av.Packet[av.AudioStream]"]:
    try:
        yield from container.demux(container.streams.audio[0])
    except (av.FFmpegError, OSError, IndexError) as error:
        raise unreadable(path, "its audio is damaged") from error


def _frames(path: Path, container: InputContainer) -> Iterator[av.AudioFrame]:
    """Decoded frames, with silence for packets that do not decode, so that later times hold."""
    decoder = container.streams.audio[0].codec_context
    count = lost = 0
    expected = None
    for packet in _packets(path, container):
        count += 1
        # FFmpeg steps over a damaged stretch of FLAC with no error; only the timestamps show it.
        if container.format.name == "flac" and packet.size:
            if expected is not None and packet.pts and packet.duration:
                skipped = max(packet.pts - expected, 0) // packet.duration
                count, lost = count + skipped, lost + skipped
            expected = (packet.pts or expected or 0) + (packet.duration or 0)
        try:
            yield from decoder.decode(packet)
        except av.FFmpegError:
            lost += packet.size > PAUSE_PACKET_BYTES
            # No packet is as long as a block, whatever a damaged one claims.
            length = round(min(_seconds(packet), BLOCK_S) * decoder.rate)
            if length > 0 and decoder.format and decoder.channels:
                silence = av.AudioFrame(decoder.format.name, decoder.layout.name, length)
                silence.rate = decoder.rate
                for plane in silence.planes:
                    plane.update(bytes(plane.buffer_size))
                yield silence
    # A file that was cut short ends in one broken packet.
    if lost > 1 + MAX_LOST_SHARE * count:
        raise unreadable(path, f"{lost / count:.0%} of its audio is damaged")


def _blocks(
    path: Path, frames: Iterator[av.AudioFrame], layout: av.AudioLayout, rate_hz: int
) -> Iterator[Samples]:
    # Recordings that were joined end to end can change format on the way.
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        converter = av.AudioResampler("flt", layout, rate_hz, frame_size=BLOCK_S * rate_hz)
        try:
            for frame in chain(run, [None]):
                for block in converter.resample(frame):
                    interleaved = block.to_ndarray().astype(np.float32)
                    yield interleaved.reshape(-1, layout.nb_channels).T
        except av.FFmpegError as error:
            raise unreadable(path, "its audio is damaged") from error
