"""The marks that erased calls leave, which keep them from coming back."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from callbench.config.workspace import Workspace
from callbench.corpus.manifest import REVISIONS
from callbench.errors import InputError
from callbench.files import json_sha256, write_text
from callbench.store.transcripts import erasure_key
from callbench.store.versioned import Kept, read_versioned, write_versioned

FOLDER = "erased"
_GITIGNORE = "# Git carries these to every clone. They hold dates and hashes only.\n!*\n"


class Erasure(Kept):
    version: Literal[1] = 1
    date: str
    call: str  # its `call_key`
    recordings: tuple[str, ...] = ()  # the `erasure_key` of each


def call_key(call_id: str) -> str:
    return json_sha256(["erased call", call_id])


@dataclass(frozen=True)
class Erased:
    marks: dict[str, Erasure]  # by `call_key`

    def has_call(self, call_id: str) -> bool:
        return bool(self.marks) and call_key(call_id) in self.marks

    def has_recording(self, audio_sha256: str) -> bool:
        return erasure_key(audio_sha256) in self._recordings

    def with_mark(self, mark: Erasure) -> "Erased":
        """A call keeps its first date. Another clone may know of other recordings of it."""
        known = self.marks.get(mark.call, mark)
        recordings = tuple(sorted({*known.recordings, *mark.recordings}))
        return Erased(self.marks | {mark.call: known.model_copy(update={"recordings": recordings})})

    @cached_property
    def _recordings(self) -> set[str]:
        return {key for mark in self.marks.values() for key in mark.recordings}


def _folders(workspace: Workspace) -> tuple[Path, Path, Path]:
    """For git; for the archive, and for when git is on another branch; and in the archive."""
    bakeoff = workspace.bakeoff
    return bakeoff.root / FOLDER, bakeoff.holdout / FOLDER, bakeoff.archive / "holdout" / FOLDER


def read_erased(workspace: Workspace) -> Erased:
    erased = Erased({})
    for path in (path for one in _folders(workspace) for path in sorted(one.glob("[!.]*.json"))):
        mark = read_versioned(path, Erasure, "It marks an erased call. Put it back from git.")
        erased = erased.with_mark(mark)
    return erased


def write_mark(workspace: Workspace, mark: Erasure) -> None:
    in_git, in_holdout, _ = _folders(workspace)
    write_text(in_git / ".gitignore", _GITIGNORE)
    for folder in (in_git, in_holdout):
        write_versioned(folder / f"{mark.date}-{mark.call[:16]}.json", mark)


def manifest_folders(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """Where each sample's manifest is kept, and where it is archived. The bake-off's is first."""
    bakeoff = workspace.bakeoff
    yield bakeoff.holdout, bakeoff.archive / "holdout"
    live, kept = bakeoff.quarters, bakeoff.quarters_archive
    for name in sorted({path.parent.name for one in (live, kept) for path in one.glob("*/sample")}):
        yield live / name / "sample", kept / name / "sample"


def require_gone(workspace: Workspace) -> None:
    """Stops where an erasure was cut short, or was made in another clone and not yet here."""
    if not (erased := read_erased(workspace)).marks:
        return
    folders = (folder for pair in manifest_folders(workspace) for folder in pair)
    for path in (path for folder in folders for path in folder.glob(REVISIONS)):
        ids = []
        with suppress(ValueError, KeyError, TypeError):  # whoever opens it reports the damage
            ids = [call["call_id"] for call in json.loads(path.read_bytes())["calls"]]
        if any(map(erased.has_call, ids)):
            raise InputError(
                f"{path} still lists a call that has been erased. Run `callbench forget`, with no "
                "ID, to erase it here too."
            )
