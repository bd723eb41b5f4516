"""Erasing from the folders of a workspace."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from callbench.config.workspace import Workspace
from callbench.corpus.erased import manifest_folders
from callbench.corpus.manifest import REVISIONS
from callbench.corpus.packs import pack_stem
from callbench.erasure.rules import edits
from callbench.erasure.subject import Subject, quarter_folders, vendors_folders
from callbench.files import replacing
from callbench.formats.folders import match_ids, name_parts
from callbench.quarterly.checkup import RECORD

# All else under work/ is made from the calls.
_WITHOUT_CALLS = {"sample.txt", "probes", "probe-clips", "capture", "capture-clips"}
_REPORTS = (
    *(f"{name}.{suffix}" for name in ("bakeoff", "dev") for suffix in ("html", "json")),
    *("metrics.json", "plots/wer.csv", "review", "tables"),
)
_OF_A_QUARTER = ("sample", "annotations", "references", "holdout-references", "second-pass")
_PACK_FOLDERS = ("1-do-first", "2-do-later")
# As deep as data/packs/NAME. Walking further could mean listing a recorder's whole disk.
_PACK_DEPTHS = ("", "*/", "*/*/")


@dataclass(frozen=True)
class Step:
    path: Path
    content: bytes | None = None  # None: delete the file or folder
    members: tuple[str, ...] = ()  # only these, of a zip

    @property
    def deletes(self) -> bool:
        return self.content is None and not self.members

    def take(self) -> None:
        path = self.path
        if not self.deletes:
            with replacing(path) as scratch:
                if self.content is None:
                    _copy_without(path, scratch, self.members)
                else:
                    scratch.write_bytes(self.content)
        elif path.is_dir() and not path.is_symlink():
            for inner in list(path.iterdir()):
                Step(inner).take()
            path.rmdir()
        else:
            delete_file(path)


def delete_file(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows keeps a read-only file, as DVC's are
        path.chmod(0o644)
        path.unlink()


def _copy_without(source: Path, target: Path, members: tuple[str, ...]) -> None:
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for member in (one for one in old.infolist() if one.filename not in members):
            with old.open(member) as packed, new.open(member, "w") as copy:
                shutil.copyfileobj(packed, copy)


def plan_folders(workspace: Workspace, subject: Subject) -> list[Step]:
    """Manifests come last, since until they are clean the pipeline refuses to run."""
    own = {"holdout": workspace.holdout, "annotations": workspace.annotations}
    own |= {"references": workspace.references, "second-pass": workspace.second_pass}
    steps = [*_packs(workspace, subject), *_half_written(workspace)]
    steps += map(Step, _mistakable(workspace, subject))
    bakeoff = [*_cleaned(subject, own), *_cleaned(subject, _inside(workspace.archive))]
    if any(step.path.match(REVISIONS) for step in bakeoff):
        steps += [Step(p) for p in workspace.work.glob("*") if p.name not in _WITHOUT_CALLS]
        steps += [Step(workspace.reports / name) for name in _REPORTS]
    steps += bakeoff
    # `store` may have been moved since the first transcripts were kept.
    for store in {workspace.store, workspace.root / "data" / "store"}:
        steps += _cleaned(subject, {"store": store})
    for folder in quarter_folders(workspace):
        own = {name: folder / name for name in (*_OF_A_QUARTER, "engines", RECORD)}
        if found := _cleaned(subject, own):
            steps += [Step(folder / "run"), Step(folder / "work"), *found]
    for folder in workspace.quarters_archive.glob("*/"):
        steps += _cleaned(subject, _inside(folder))
    steps = [s for s in steps if not s.deletes or s.path.exists() or s.path.is_symlink()]
    return sorted(steps, key=lambda step: step.path.match(REVISIONS))


def _mistakable(workspace: Workspace, subject: Subject) -> Iterator[Path]:
    """Vendors' files that would pass for another call's, such as 7.txt for 007, once 7 is gone."""
    for folder in vendors_folders(workspace):
        stems = {parts[0]: path for path in folder.glob("*") if (parts := name_parts(path.name))}
        taken = match_ids(sorted(subject.lookalikes), stems).matched.values()
        yield from (path for path in subject.transcripts_in(folder) if path in taken)


def _inside(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in folder.glob("*")}


def _cleaned(subject: Subject, places: Mapping[str, Path]) -> list[Step]:
    """`places`: each folder or file, by the name that it has in an archive."""
    files = {}
    for top, place in places.items():
        # Scoring reads no folder inside these, and one could be a vendor's.
        inner = place.glob("*") if top in ("references", "second-pass") else place.rglob("*")
        for path in (place, *inner):
            if path.is_file() or (path.is_symlink() and not path.is_dir()):
                files[Path(top, path.relative_to(place)).as_posix()] = path

    def read(name: str) -> bytes | None:
        return files[name].read_bytes() if files[name].exists() else None

    steps = []
    for name, content in edits(subject, files, read).items():
        top, *rest = name.split("/")
        # With its folder, whose name says whose it was.
        whole = content is None and (top == "annotations" and rest[0] != "packs")
        whole |= top == "store" and subject.has_recording(rest[0])
        steps.append(Step(places[top].joinpath(*(rest[:1] if whole else rest)), content))
    return list(dict.fromkeys(steps))


def _half_written(workspace: Workspace) -> Iterator[Step]:
    """What a killed run left. Nothing says which call it is of."""
    folders = [workspace.annotations, workspace.references, workspace.second_pass, workspace.store]
    folders += [workspace.holdout, workspace.archive, workspace.quarters_archive]
    folders += [quarter / name for quarter in quarter_folders(workspace) for name in _OF_A_QUARTER]
    for folder in folders:
        yield from map(Step, folder.rglob(f".{'[0-9a-f]' * 32}.part"))
    for folder in (workspace.root / "data/packs", *(one for one, _ in manifest_folders(workspace))):
        yield from map(Step, folder.glob(f".{'[a-z0-9_]' * 8}/"))  # as `tempfile` names them


def _packs(workspace: Workspace, subject: Subject) -> Iterator[Step]:
    """Known by their layout, since `--out` may have put one anywhere."""
    stems = "|".join(re.escape(pack_stem(call_id)) for call_id in subject.ids)
    theirs = re.compile(rf"(?:.*/)?(?:{'|'.join(_PACK_FOLDERS)})/(?:\d+~)?(?:{stems})\.[^./]+")
    for depth in _PACK_DEPTHS if subject.ids else ():
        for folder in _PACK_FOLDERS:
            for path in workspace.root.glob(f"{depth}*/{folder}/*"):
                if theirs.fullmatch(path.as_posix()):
                    yield Step(path)
        for path in workspace.root.glob(f"{depth}*.[zZ][iI][pP]"):
            with suppress(BadZipFile, OSError), ZipFile(path) as pack:
                if members := tuple(filter(theirs.fullmatch, pack.namelist())):
                    yield Step(path, members=members)
