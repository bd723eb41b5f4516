"""The record that freezes a sample. Each change is a new revision; none is ever rewritten."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field

from callbench.config.sample import Sample
from callbench.errors import InputError
from callbench.records import Call, Cell, Change, Part
from callbench.store.versioned import Kept, read_versioned, write_versioned

# Digits only, so that a stray "manifest-0001 (copy).json" never passes for the latest.
REVISIONS = "manifest-[0-9][0-9][0-9][0-9].json"
PARTS = ("holdout", "development", "diagnostic")  # in the order in which they are needed


class SampledCall(Kept):
    call_id: str
    part: Part = "holdout"
    cell: tuple[str, ...]
    day: str | None
    caller: str | None  # a hash of the caller ID
    source: str  # where the log said that the audio was
    audio: str  # our copy, relative to the manifest
    audio_sha256: str
    duration_s: float
    synthetic: bool = False


class Manifest(Kept):
    version: Literal[1] = 1
    revision: int = 1
    holdout_id: str  # changes only when the holdout is retired
    drawn_on: str
    sample: Sample
    # The values that each `top` stratum kept, so that later draws use the same cells.
    top_values: dict[str, list[str]]
    cells: tuple[Cell, ...]
    calls: tuple[SampledCall, ...]
    # Rows of the log that the sample does not stand for, or could not use, by cause.
    left_out: dict[str, int] = Field(default_factory=dict)
    # Other calls in the log whose IDs differ from sampled ones only in case or leading zeros.
    lookalikes: tuple[str, ...] = ()
    # The hash of each holdout reference, from when it was first scored.
    references: dict[str, str] = Field(default_factory=dict)
    dropped: tuple[str, ...] = ()  # never drawn again
    seen: tuple[str, ...] = ()  # scored under a retired holdout; drawn only as a last resort
    changes: tuple[Change, ...] = ()

    def part(self, part: Part) -> list[SampledCall]:
        return [call for call in self.calls if call.part == part]

    @property
    def extensions(self) -> int:
        return sum(change.action == "extend" for change in self.changes)

    def revised(self, **fields: object) -> "Manifest":
        return self.model_copy(update={"revision": self.revision + 1, **fields})

    def weighted(self, calls: Sequence[SampledCall]) -> list[Call]:
        """A scored set, each call weighted by its cell's traffic over its cell's scored calls."""
        traffic = {cell.key: cell.traffic for cell in self.cells}
        headline = [call for call in calls if call.part != "diagnostic"]
        scored = Counter(call.cell for call in headline)
        names = [stratum.label for stratum in self.sample.strata]
        groups = clusters(headline) + clusters(c for c in calls if c.part == "diagnostic")
        cluster = {call.call_id: group[0].call_id for group in groups for call in group}
        return [
            Call(
                call.call_id,
                dict(zip(names, call.cell, strict=True)),
                cluster[call.call_id],
                1.0 if call.part == "diagnostic" else traffic[call.cell] / scored[call.cell],
                call.part,
            )
            for call in calls
        ]


def clusters(calls: Iterable[SampledCall]) -> list[list[SampledCall]]:
    """Calls joined by any chain of shared callers and identical audio, in order of call ID."""
    parent: dict[str, str] = {}

    def root(key: str) -> str:
        while parent.setdefault(key, key) != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    ordered = sorted(calls, key=lambda call: call.call_id)
    for call in ordered:
        if call.caller:
            parent[root(call.caller)] = root(call.audio_sha256)
    groups: dict[str, list[SampledCall]] = {}
    for call in ordered:
        groups.setdefault(root(call.audio_sha256), []).append(call)
    return list(groups.values())


def today() -> str:
    return date.today().isoformat()


def load_manifest(folder: Path) -> Manifest | None:
    """The latest revision, or None where nothing has been drawn."""
    path = max(folder.glob(REVISIONS), default=None)
    return _read(path) if path else None


def revisions(folder: Path) -> Iterator[Manifest]:
    """Oldest first."""
    return map(_read, sorted(folder.glob(REVISIONS)))


def _read(path: Path) -> Manifest:
    remedy = (
        "The holdout is frozen. Put the original back, or delete the file to have it restored "
        "from the archive. Change the holdout with `callbench holdout`."
    )
    return read_versioned(path, Manifest, remedy, sealed=True)


def save_manifest(folder: Path, manifest: Manifest) -> None:
    path = folder / f"manifest-{manifest.revision:04}.json"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if path.exists():
            raise InputError(f"Another run has just written {path}. Run this again.")
        write_versioned(path, manifest, sealed=True)
