"""The `probes` section."""

from typing import Literal

from pydantic import Field

from callbench.config.base import Switchable

DistantVoices = Literal["ignore", "transcribe"]


class Probes(Switchable):
    seed: int = Field(1, ge=0)
    # Two of each class make about nine minutes of audio, which costs cents.
    clips_per_class: int = Field(2, ge=0, le=1000)
    # How many times each engine hears each clip.
    runs: int = Field(1, ge=1, le=100)
    distant_voices: DistantVoices = "ignore"
    # The user's own clips, in a subfolder for each class.
    folder: str | None = Field(None, min_length=1)
    # Which engines also hear the clips with their voice detector switched the other way.
    detector: Literal["none", "whisper", "all"] = "whisper"
    # The failure rate that the report says how to prove.
    promise: float = Field(0.005, ge=1e-6, lt=1)
