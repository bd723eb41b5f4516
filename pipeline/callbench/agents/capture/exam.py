"""The cases as the user's own agent meets them, with nothing but the sound to go by."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import SystemRandom

import numpy as np
import soundfile

from callbench.agents.capture.cases import CaseSet
from callbench.agents.capture.ids import canonical
from callbench.agents.capture.policies import Decision
from callbench.audio.decode import Samples, read_audio, resample
from callbench.audio.treatments import WIDEBAND_RATE_HZ
from callbench.errors import InputError

# Every clip is padded to the longest, so a whole call among them would slow all the rest.
MAX_CLIP_S = 120
# Given in place of an ID, these would pass for wrong commits.
_ACTIONS = ("ESCALATE", "REPEAT")


class AgainstTheRules(InputError):
    """The agent asked for something that the rules do not allow."""


class ExamCall:
    """One case. Every clip is a WAV file of one length and rate, whatever it was on disk."""

    def __init__(self, paths: Sequence[Path], formats: Sequence[str], frames: int) -> None:
        self.formats = list(formats)
        self._paths, self._frames = paths, frames
        self._repeated = False
        self.decision: Decision | None = None

    @property
    def audio(self) -> bytes:
        """The latest attempt. A caller who has no second one says nothing."""
        wav, padded = io.BytesIO(), np.zeros(self._frames, np.float32)
        for path in self._paths[self._repeated : self._repeated + 1]:
            samples = _samples(path)
            padded[: len(samples)] = np.clip(samples, -1, 1)
        soundfile.write(wav, padded, WIDEBAND_RATE_HZ, "PCM_16", format="WAV")
        return wav.getvalue()

    def repeat(self) -> bytes:
        self._check_open()
        if self._repeated:
            raise AgainstTheRules("A caller repeats only once. Commit or escalate.")
        self._repeated = True
        return self.audio

    def end(self, value: str | None) -> None:
        """Commits a value, or with none escalates."""
        self._check_open()
        if (committed := canonical(value or "")) in _ACTIONS:
            raise AgainstTheRules(
                f"The agent gave '{committed.lower()}' as the ID. To escalate, give no ID. To ask "
                "again, use `repeat`."
            )
        self.decision = Decision(committed or None, self._repeated)

    def _check_open(self) -> None:
        if self.decision:
            raise AgainstTheRules("This call has ended. Take the next.")


class Exam:
    def __init__(self, given: CaseSet) -> None:
        frames = max(len(_samples(clip.path)) for clip in given.clips)
        # The same for every call, so that they cannot tell one set from another.
        formats = given.formats
        self._calls = [
            ExamCall([c.path for c in case.clips], formats, frames) for case in given.cases
        ]

    def __iter__(self) -> Iterator[ExamCall]:
        """In an order that cannot be learnt."""
        return iter(SystemRandom().sample(self._calls, len(self._calls)))

    def __len__(self) -> int:
        return len(self._calls)

    @property
    def decisions(self) -> list[Decision]:
        """Of the calls that have ended, in the order of the cases."""
        return [call.decision for call in self._calls if call.decision]


def _samples(path: Path) -> Samples:
    audio = read_audio(path, WIDEBAND_RATE_HZ)
    if audio.duration_s > MAX_CLIP_S:
        raise InputError(f"{path} is over the limit of {MAX_CLIP_S} s. Cut it down to the ID.")
    return resample(audio.samples.mean(axis=0), audio.rate_hz, WIDEBAND_RATE_HZ)
