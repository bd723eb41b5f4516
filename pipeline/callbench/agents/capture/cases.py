"""The cases of a benchmark. `watch` reads this, so it imports nothing heavy."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from callbench.agents.capture.recipes import (
    CHECKSUM,
    FORMAT,
    SEVERE,
    ListedIds,
    Take,
    recipes,
)
from callbench.config.capture import Spelling
from callbench.errors import InputError


@dataclass(frozen=True)
class Clip:
    sha256: str  # what the store knows it by
    path: Path
    take: Take | None = None  # of a synthetic clip that is made only when an engine needs it


@dataclass(frozen=True)
class Expected:
    """All that an agent may know besides the audio. It is the same for every case of a set."""

    formats: tuple[str, ...]
    checksum: str | None = None
    valid_ids: Container[str] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Case:
    value: str  # may be empty on severe audio, where nobody can tell
    bucket: str
    clips: tuple[Clip, ...]  # the first attempt, and the repeat if there is one
    expected: Expected
    text: str | None = None  # every word that was said
    caller: str | None = None

    @property
    def severe(self) -> bool:
        return self.bucket == SEVERE


@dataclass(frozen=True)
class CaseSet:
    cases: Sequence[Case]
    # Of synthetic cases. The user's own have neither.
    seeds: tuple[int, ...] = ()
    spelling: Spelling | None = None

    @property
    def without_repeat(self) -> int:
        return sum(len(case.clips) == 1 for case in self.cases)

    @property
    def formats(self) -> list[str]:
        return sorted({one for case in self.cases for one in case.expected.formats})

    @property
    def clips(self) -> list[Clip]:
        return [clip for case in self.cases for clip in case.clips]


@cache
def planned_set(seed: int, spelling: Spelling, folder: Path) -> CaseSet:
    """Synthetic cases whose audio may not exist yet."""
    expected = Expected((FORMAT,), CHECKSUM, ListedIds(seed))
    cases = [
        Case(
            value,
            bucket,
            tuple(Clip(take.sha256, folder / f"{take.sha256[:16]}.wav", take) for take in takes),
            expected,
            takes[0].text,
        )
        for value, bucket, takes in recipes(seed, spelling)
    ]
    return CaseSet(cases, (seed,), spelling)


def combined(sets: Sequence[CaseSet]) -> CaseSet:
    check_apart(sets)
    cases = [case for one in sets for case in one.cases]
    return CaseSet(cases, tuple(seed for one in sets for seed in one.seeds), sets[0].spelling)


def check_apart(sets: Sequence[CaseSet]) -> None:
    """Sets that are pooled, or that tune for one another, are of one kind and share no audio."""
    if len({one.spelling for one in sets}) > 1:
        raise InputError(
            "Code words, bare letters and real clips are different tests. Run each kind by itself."
        )
    seen: dict[str, Path] = {}
    for one in sets:
        if shared := next((clip for clip in one.clips if clip.sha256 in seen), None):
            raise InputError(
                f"Two sets hold the same audio, such as {seen[shared.sha256]} and {shared.path}. "
                "Give each set once, and tune on other clips than those you judge."
            )
        seen |= {clip.sha256: clip.path for clip in one.clips}
