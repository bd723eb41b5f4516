"""A copy of all that cannot be made again, for DVC to version and `dvc push` to carry.

The live folders are never DVC outputs, because DVC deletes and replaces those.
"""

from collections.abc import Iterator
from pathlib import Path

from callbench.config.engines import FilesEngine
from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.erased import require_gone
from callbench.corpus.manifest import REVISIONS, Manifest, load_manifest
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, listing
from callbench.files import copy_file, json_sha256
from callbench.hashes import Hashes, visible_files


def _own_folders(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """Each folder that callbench writes, and its place in the archive."""
    yield workspace.holdout, workspace.archive / "holdout"
    yield workspace.store, workspace.archive / "store"
    yield workspace.annotations, workspace.archive / "annotations"


def _transcript_folders(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """The references, second passes and `files` engines' folders, with their archived places.

    The place follows from the path, so a mistyped path is never filled with another's files.
    """
    entries = workspace.settings.engines.values()
    paths = [entry.path for entry in entries if isinstance(entry, FilesEngine)]
    second_pass = workspace.settings.annotation.double_pass.folder
    for path in (workspace.settings.references, second_pass, *paths):
        yield workspace.resolve(path), workspace.archive / "transcripts" / _place(path)


def _lists(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """The files of names and keywords, which are private too, with their archived places."""
    scoring = workspace.settings.scoring
    for path in (scoring.names, scoring.keywords):
        if isinstance(path, str):
            yield workspace.resolve(path), workspace.archive / "lists" / _place(path)


def _probe_folders(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """The user's own probe clips, if any, with their archived place."""
    if (probes := workspace.settings.probes).enabled and probes.folder:
        yield workspace.resolve(probes.folder), workspace.archive / "probes" / _place(probes.folder)


def _place(path: str) -> str:
    return json_sha256(Path(path).as_posix())[:12]


def save(workspace: Workspace, manifest: Manifest, hashes: Hashes) -> None:
    def keep(path: Path, copy: Path) -> None:
        if copy.exists() and hashes.file(copy) == hashes.file(path):
            return
        if copy.exists() and path.match(REVISIONS):
            raise InputError(
                f"{path} differs from {copy}: the holdout was changed in two clones at once. "
                f"Delete {path} to follow the archive, and make your change again."
            )
        copy_file(path, copy)

    for live, kept in _own_folders(workspace):
        for name in visible_files(live):
            keep(live / name, kept / name)
    for live, kept in _transcript_folders(workspace):
        present = sampled_files(live, manifest)
        # A clone must not get a file that was renamed, or that a vendor withdrew.
        for call_id, copy in sampled_files(kept, manifest).items():
            if call_id not in present or present[call_id].name != copy.name:
                copy.unlink()
        for path in present.values():
            keep(path, kept / path.name)
    for path, copy in _lists(workspace):
        keep(path, copy)
    for live, kept in _probe_folders(workspace):
        for name in set(visible_files(kept)) - set(names := visible_files(live)):
            (kept / name).unlink()
        for name in names:
            keep(live / name, kept / name)


def restore(workspace: Workspace) -> None:
    """Puts back what is missing. Overwrites nothing."""
    require_gone(workspace)
    lost = [
        (kept / name, live / name)
        for live, kept in _own_folders(workspace)
        for name in visible_files(kept)
        if not (live / name).exists()
    ]
    lost += [
        (kept, live) for live, kept in _lists(workspace) if kept.exists() and not live.exists()
    ]
    for live, kept in _probe_folders(workspace):
        # A single clip that is gone was taken out on purpose.
        if not live.exists():
            lost += [(kept / name, live / name) for name in visible_files(kept)]
    _copy(lost)
    if manifest := load_manifest(workspace.holdout):
        for live, kept in _transcript_folders(workspace):
            # One file gone from a vendor's folder is the vendor's doing, and is scored as such.
            if live in (workspace.references, workspace.second_pass) or not live.exists():
                present, copies = sampled_files(live, manifest), sampled_files(kept, manifest)
                _copy(
                    [(p, live / p.name) for call_id, p in copies.items() if call_id not in present]
                )


def _copy(files: list[tuple[Path, Path]]) -> None:
    for copy, path in files:
        copy_file(copy, path)
    if files:
        say(f"Restored from the archive: {listing([path for _, path in files], 3)}.")
