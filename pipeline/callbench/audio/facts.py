"""What the audio check finds in a recording."""

from dataclasses import dataclass
from typing import Literal

Band = Literal["narrow", "wide", "silent"]

# `spectrum_db[i]` is the level around i * SPECTRUM_STEP_HZ.
SPECTRUM_STEP_HZ = 125

# Phone systems save these with no header: the suffix gives FFmpeg's demuxer and the sample rate.
HEADERLESS = {
    **dict.fromkeys((".ulaw", ".mulaw", ".ul", ".pcmu"), ("mulaw", 8_000)),
    **dict.fromkeys((".alaw", ".al", ".pcma"), ("alaw", 8_000)),
    ".gsm": ("gsm", 8_000),
    ".g722": ("g722", 16_000),
    ".g729": ("g729", 8_000),
    ".sln": ("s16le", 8_000),
    ".sln16": ("s16le", 16_000),
}
AUDIO_SUFFIXES = (
    *HEADERLESS,
    *(".wav", ".flac", ".aif", ".aiff", ".au", ".sph", ".caf", ".vox", ".amr", ".awb", ".3gp"),
    *(".mp3", ".mp4", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".webm", ".mka", ".wma"),
)
# Encoders pad a recording by a few frames, never by this much.
HEADER_SLACK_S = 0.5


@dataclass(frozen=True, slots=True)
class ChannelFacts:
    channel: int  # counted from 0
    band: Band
    bandwidth_hz: float | None
    upsampled: bool
    level_dbfs: float | None
    clipped_share: float
    speech_s: float
    # Up to 8 kHz or half the sample rate, relative to the loudest bin. Empty when silent.
    spectrum_db: tuple[float, ...]
    noise_dbfs: float | None = None  # the level between words; None when silent


@dataclass(frozen=True, slots=True)
class AudioFacts:
    codec: str
    rate_hz: int
    duration_s: float  # of the decoded signal
    header_duration_s: float | None
    overlap_s: float | None  # None for one channel, or copies of one
    duplicated_channels: bool
    channels: tuple[ChannelFacts, ...]

    @property
    def distinct_channels(self) -> tuple[ChannelFacts, ...]:
        return self.channels[:1] if self.duplicated_channels else self.channels

    @property
    def wrong_header(self) -> bool:
        """Whether the file claims a length that it does not hold."""
        claimed_s = self.header_duration_s
        return claimed_s is not None and abs(claimed_s - self.duration_s) > HEADER_SLACK_S

    @property
    def band(self) -> Band:
        """A call is as narrow as its narrowest channel that holds anything."""
        bands = {channel.band for channel in self.channels}
        return "narrow" if "narrow" in bands else "wide" if "wide" in bands else "silent"
