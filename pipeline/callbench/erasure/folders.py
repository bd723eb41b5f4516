"""Erasing from the folders of a workspace."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from callbench.agents.inject.runs import replies_without
from callbench.config.workspace import Workspace
from callbench.corpus.erased import manifest_folders
from callbench.corpus.manifest import REVISIONS
from callbench.corpus.packs import Pack, pack_stem, read_packs
from callbench.erasure.rules import edits
from callbench.erasure.steps import Step
from callbench.erasure.subject import Subject, quarter_folders, transcript_folders
from callbench.errors import InputError, listing
from callbench.formats.folders import match_ids, name_parts
from callbench.quarterly.checkup import RECORD

# What callbench keeps under work/. Anything else there is the user's.
_AGENT_REPLIES = "agent-replies"
WITHOUT_CALLS = ("sample.txt", "probes", "probe-clips", "capture", "capture-clips")
FROM_CALLS = (
    *("watch", "hashes.json", "exclusions.txt", "references.parquet", "audio.parquet"),
    *("transcripts", "scores", "speech.json", "screen", "check.txt", "agreement.json"),
    *("confidence", "inject", "review-copies", "dev-review-copies", "playback-[0-9]*"),
)
_REPORTS = (
    *(f"{name}.{suffix}" for name in ("bakeoff", "dev") for suffix in ("html", "json")),
    *("metrics.json", "plots/wer.csv", "review", "tables"),
)
_OF_A_QUARTER = ("sample", "annotations", "references", "holdout-references", "second-pass")
_PACK_FOLDERS = ("1-do-first", "2-do-later")
# As deep as data/packs/NAME. Walking further could mean listing a recorder's whole disk.
_PACK_DEPTHS = ("", "*/", "*/*/")


def plan_folders(workspace: Workspace, subject: Subject) -> list[Step]:
    """Manifests come last, since until they are clean the pipeline refuses to run."""
    own = {"holdout": workspace.holdout, "annotations": workspace.annotations}
    steps = [*_packs(workspace, subject), *_half_written(workspace)]
    steps += map(Step, _transcripts(workspace, subject))
    bakeoff = [*_cleaned(subject, own), *_cleaned(subject, _inside(workspace.archive))]
    if any(step.path.match(REVISIONS) for step in bakeoff):
        steps += [Step(path) for name in FROM_CALLS for path in workspace.work.glob(name)]
        steps += _agent_replies(workspace, subject)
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
    return sorted(dict.fromkeys(steps), key=lambda step: step.path.match(REVISIONS))


def _transcripts(workspace: Workspace, subject: Subject) -> Iterator[Path]:
    """Outside the workspace a folder is the user's, so only what callbench wrote there goes."""
    homes = [workspace.root.resolve(), (workspace.root / "data").resolve()]
    for folder in transcript_folders(workspace):
        inside = any(map(folder.resolve().is_relative_to, homes))
        found = set(subject.transcripts_in(folder))
        going = {path for path in found if inside or _written_here(path)}
        if staying := found - going:
            _require_unmistakable(subject, staying, set(folder.glob("*")) - going)
        yield from sorted(going)


def _written_here(path: Path) -> bool:
    with suppress(ValueError, OSError):
        return isinstance(found := json.loads(path.read_bytes()), dict) and "callbench" in found
    return False


def _require_unmistakable(subject: Subject, staying: set[Path], files: set[Path]) -> None:
    """Once call 7 is gone, its 7.txt would be scored as that of a call 007 that has none."""
    stems = {path: parts[0] for path in files if (parts := name_parts(path.name))}
    taken = match_ids(sorted(subject.lookalikes), {s: s for s in stems.values()}).matched
    if mistaken := sorted(path for path in staying if stems[path] in taken.values()):
        raise InputError(
            f"{listing(mistaken)} would pass for the transcript of a call with a like ID, and is "
            "outside the workspace. Delete or move it, and run this again. Nothing was erased."
        )


def _agent_replies(workspace: Workspace, subject: Subject) -> Iterator[Step]:
    for path in (workspace.work / _AGENT_REPLIES).glob("*.jsonl"):
        if (kept := replies_without(data := path.read_bytes(), subject.ids)) != data:
            yield Step(path, kept)


def strangers(workspace: Workspace) -> list[Path]:
    """What callbench did not put in work/."""
    ours = (*WITHOUT_CALLS, *FROM_CALLS, _AGENT_REPLIES, ".*")
    return sorted(path for path in workspace.work.glob("*") if not any(map(path.match, ours)))


def _inside(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in folder.glob("*")}


def _cleaned(subject: Subject, places: Mapping[str, Path]) -> list[Step]:
    """`places`: each folder or file, by the name that it has in an archive."""
    files = {}
    for top, place in places.items():
        # Scoring reads no folder inside these, so what is in one is the user's.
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
    return steps


def _half_written(workspace: Workspace) -> Iterator[Step]:
    """What a killed run left. Nothing says which call it is of."""
    scratch = f".{'[0-9a-f]' * 32}.part"  # as `replacing` names it
    folders = [workspace.annotations, workspace.store, workspace.holdout, workspace.quarters]
    for folder in (*folders, workspace.archive, workspace.quarters_archive, workspace.work):
        yield from map(Step, folder.rglob(scratch))
    for folder in transcript_folders(workspace):
        yield from map(Step, folder.glob(scratch))
    # `tempfile` names its folders so, and a file server its .snapshot, so their content decides.
    for folder in (workspace.root / "data/packs", *(one for one, _ in manifest_folders(workspace))):
        for inner in folder.glob(f".{'[a-z0-9_]' * 8}/*"):
            if inner.stem in ("call", "pack"):
                yield Step(inner)


def sent_packs(workspace: Workspace) -> Iterator[Pack]:
    for own in (None, *quarter_folders(workspace)):
        with suppress(InputError):
            yield from read_packs(replace(workspace, own=own))


def _pack_stems(workspace: Workspace, subject: Subject) -> set[str]:
    """Where two IDs give one name, the later call's starts with its place in the pack."""
    stems, others = set(map(pack_stem, subject.ids)), set[str]()
    for pack in sent_packs(workspace):
        first: dict[str, str] = {}
        for number, sent in enumerate(pack.calls, 1):
            first.setdefault(stem := pack_stem(sent.call_id), sent.call_id)
            if sent.call_id in subject.ids:
                stems.add(f"{number}~{stem}")
        others.update(stem for stem, call_id in first.items() if call_id not in subject.ids)
    return stems - others


def _packs(workspace: Workspace, subject: Subject) -> Iterator[Step]:
    """Known by their layout, since `--out` may have put one anywhere."""
    stems = "|".join(map(re.escape, _pack_stems(workspace, subject)))
    theirs = re.compile(rf"(?:.*/)?(?:{'|'.join(_PACK_FOLDERS)})/(?:{stems})\.[^./]+")
    for depth in _PACK_DEPTHS if stems else ():
        for folder in _PACK_FOLDERS:
            for path in workspace.root.glob(f"{depth}*/{folder}/*"):
                if theirs.fullmatch(path.as_posix()):
                    yield Step(path)
        for path in workspace.root.glob(f"{depth}*.[zZ][iI][pP]"):
            with suppress(BadZipFile, OSError), ZipFile(path) as pack:
                if members := tuple(filter(theirs.fullmatch, pack.namelist())):
                    yield Step(path, members=members)
