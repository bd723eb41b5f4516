"""The calls to erase, and everything by which their files can be told."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from callbench.config.engines import FilesEngine
from callbench.config.workspace import Workspace
from callbench.corpus.erased import Erased, Erasure, call_key, manifest_folders
from callbench.corpus.ledger import read_ledger
from callbench.corpus.manifest import Manifest, SampledCall, revisions, today
from callbench.errors import InputError, suggestion
from callbench.files import file_sha256
from callbench.formats.folders import match_ids, name_parts
from callbench.store.transcripts import erasure_key, folder_name

# Comparing a mistyped ID with more than this many would take over a second.
_MOST_COMPARED = 50_000


@dataclass(frozen=True)
class Subject:
    ids: frozenset[str]
    calls: tuple[SampledCall, ...]  # as any revision of any sample had them
    others: tuple[SampledCall, ...]  # the calls that stay
    erased: Erased  # the marks, with those still to be written
    # Calls that stay, whose files could be taken for these calls'.
    lookalikes: frozenset[str]
    # The hashes of vendors' files of these calls, for picking them out of a shared folder.
    supplied: frozenset[str] = frozenset()

    @property
    def twins(self) -> list[str]:
        """Calls that stay, and have the very same recording."""
        heard = {call.audio_sha256 for call in self.calls}
        return sorted({call.call_id for call in self.others if call.audio_sha256 in heard})

    def has_recording(self, folder: str) -> bool:
        """Whether a folder of the store goes."""
        return self.erased.has_recording(folder) and folder not in self._still_heard

    @cached_property
    def _still_heard(self) -> set[str]:
        return {folder_name(call.audio_sha256) for call in self.others}

    def transcripts(self, names: Iterable[str]) -> list[str]:
        """Those of one folder's files that are of these calls, in whatever format."""
        stems = {name: parts[0] for name in names if (parts := name_parts(name))}
        found = {stem: stem for stem in stems.values()}
        matched = match_ids(sorted(self.ids | self.lookalikes), found).matched
        theirs = {matched[call_id] for call_id in self.ids & matched.keys()}
        return [name for name, stem in stems.items() if stem in theirs]

    def transcripts_in(self, folder: Path) -> list[Path]:
        names = (path.name for path in folder.glob("*") if not path.is_dir())
        return [folder / name for name in sorted(self.transcripts(names))]


def as_written(document: Any) -> bytes:
    """As `write_json` would, so that every clone arrives at the same bytes."""
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()


def md5(data: bytes) -> str:
    """What DVC knows a file by."""
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def quarter_folders(workspace: Workspace) -> list[Path]:
    return sorted(workspace.quarters.glob("[12]???Q[1-4]"))


def transcript_folders(workspace: Workspace) -> list[Path]:
    """The references, second passes and `files` engines' folders, which may be anywhere."""
    entries = workspace.settings.engines.values()
    sent = [workspace.resolve(entry.path) for entry in entries if isinstance(entry, FilesEngine)]
    return list(dict.fromkeys([workspace.references, workspace.second_pass, *sent]))


def manifests_here(workspace: Workspace) -> list[Manifest]:
    folders = (folder for pair in manifest_folders(workspace) for folder in pair)
    return [manifest for folder in folders for manifest in revisions(folder)]


def named_in(manifests: Iterable[Manifest]) -> set[str]:
    return {
        call_id
        for m in manifests
        for call_id in (*(call.call_id for call in m.calls), *m.dropped, *m.seen, *m.lookalikes)
    }


def logged(workspace: Workspace) -> dict[Path, set[str]]:
    """The IDs in each call log. One that is gone or broken holds up no erasure."""
    from callbench.formats.call_log import read_call_log

    found = {}
    own = (path for folder in quarter_folders(workspace) for path in folder.glob("calls.*"))
    for path in (workspace.call_log, *own):
        with suppress(InputError, OSError):
            layout = workspace.settings.call_log
            log = read_call_log(path, layout, (), need_audio=False, with_dates=False)
            found[path] = set(log["call_id"].to_pylist())
    return found


def require_known(
    workspace: Workspace, asked: Sequence[str], known: set[str], sampled: set[str], erased: Erased
) -> None:
    """Only an ID's exact spelling will do, since a near one may be another customer's call."""
    folders = [workspace.references, *(one / "references" for one in quarter_folders(workspace))]
    names = (name_parts(path.name) for folder in folders for path in folder.glob("*"))
    stems = {parts[0] for parts in names if parts}
    unknown = [c for c in asked if c not in known and not erased.has_call(c)]
    # A reference may outlive its row in the log.
    faults = [c for c in unknown if c not in stems or alike([c], known)]
    offered = known if len(known) <= _MOST_COMPARED else sampled

    def fault(call_id: str) -> str:
        hint = suggestion(call_id, sorted(offered)) if offered else ""
        if near := alike([call_id], known):
            hint = f"Did you mean '{min(near)}'?"
        return f"No sample, log or reference has a call '{call_id}'. {hint}"

    if faults:
        raise InputError("\n".join([*map(fault, faults), "Nothing was erased."]))


def alike(ids: Iterable[str], others: Iterable[str]) -> set[str]:
    """The `others` whose file could be taken for that of one of `ids`."""

    def rough(call_id: str) -> str:
        """Looser than any spelling that `match_ids` allows, and quick enough for a whole log."""
        plain = normalize("NFC", unquote(call_id)).casefold()
        return plain.partition(".")[0].partition(",")[0].strip().lstrip("0")

    near = defaultdict(list)
    for call_id in ids:
        near[rough(call_id)].append(call_id)
    return {
        other
        for other in (others if near else ())
        for call_id in near.get(rough(other), ())
        if match_ids([call_id], {other: other}).matched
    }


def make_subject(
    workspace: Workspace,
    ids: Collection[str],
    manifests: Sequence[Manifest],
    known: set[str],
    erased: Erased,
) -> Subject:
    sampled = list(dict.fromkeys(call for manifest in manifests for call in manifest.calls))
    calls = tuple(call for call in sampled if call.call_id in ids)
    others = tuple(call for call in sampled if call.call_id not in ids)
    staying = {call.audio_sha256 for call in others}
    for call_id in ids:
        heard = {call.audio_sha256 for call in calls if call.call_id == call_id} - staying
        recordings = tuple(sorted(map(erasure_key, heard)))
        erased = erased.with_mark(
            Erasure(date=today(), call=call_key(call_id), recordings=recordings)
        )
    lookalikes = alike(ids, known).difference(ids)
    subject = Subject(frozenset(ids), calls, others, erased, frozenset(lookalikes))
    if not subject.twins:
        return subject
    twins = replace(subject, ids=frozenset(subject.twins), lookalikes=frozenset(ids))
    own, theirs = (_supplied(workspace, one, manifests) for one in (subject, twins))
    return replace(subject, supplied=frozenset(own - theirs))


def _supplied(workspace: Workspace, subject: Subject, manifests: Sequence[Manifest]) -> set[str]:
    """Today's files, and the ledger's record of earlier ones."""
    folders = transcript_folders(workspace)
    folders += [one for quarter in quarter_folders(workspace) for one in quarter.glob("engines/*")]
    hashes = {file_sha256(path) for folder in folders for path in subject.transcripts_in(folder)}
    for holdout_id in {manifest.holdout_id for manifest in manifests}:
        for look in read_ledger(workspace.holdout, holdout_id):
            hashes.update(sha for call_id, sha in look.files.items() if call_id in subject.ids)
    return hashes
