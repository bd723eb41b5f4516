"""The record of human work: every version of each pass over each call.

    data/annotations/<call>/first-00001.json, first-00002.json, ..., second-00001.json, ...
    data/annotations/<call>/files/<hash>.<format>       transcripts that were replaced or compared

Nothing here is a reference. Only `finishing.finish` writes one.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from filelock import FileLock
from pydantic import AwareDatetime, Field

from callbench.config.workspace import Workspace
from callbench.errors import InputError
from callbench.files import copy_file, file_sha256, json_sha256
from callbench.records import Transcript, Turn
from callbench.store.versioned import Kept, read_versioned, write_versioned

# One person's saves within this time share a version: a file for each keystroke would fill the
# archive, and this much typing is little to redo when going back to an earlier version.
SITTING = timedelta(minutes=5)
# The value of an amount that the listener could not tell either.
UNCLEAR = "unclear"
# Leaves room for a hash within the 255 bytes that file systems allow.
_MAX_STEM = 120

# A variable that holds one is called `stage`, as the stored field is, since `pass` is reserved.
Pass = Literal["first", "second", "adjudication"]
# Those that a person makes alone, and so can go out in a pack.
TypedPass = Literal["first", "second"]
TYPED_PASSES: tuple[TypedPass, ...] = ("first", "second")
State = Literal["draft", "editing", "finished", "set aside"]


class ConflictError(InputError):
    """Someone else saved this pass since it was read."""


class Confirmation(Kept):
    """A person's word that marked text is what was said."""

    text: str  # the marked words
    word: int = Field(0, ge=0)  # where in the turn they start
    value: str | None = None  # what an ambiguous amount means, such as "15.50 USD", or UNCLEAR


class Segment(Kept):
    """A turn, as a person edits it."""

    text: str
    channel: int | None = Field(None, ge=0)
    speaker: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    confirmed: tuple[Confirmation, ...] = ()


class Draft(Kept):
    """What the person started from. With no engine and no file, they typed from nothing."""

    engine: str | None = None
    file: str | None = None  # a transcript that was already there, for `kept_file`
    segments: tuple[Segment, ...] = ()


class Version(Kept):
    version: Literal[1] = 1
    call_id: str
    stage: Pass
    # Counts this pass's saves. Leave it as it was read: `save_version` checks it, and raises it.
    revision: int = 0
    state: State
    source: Literal["draft", "page", "import", "file"]
    by: str | None = None  # None for a machine's draft, and for a file that someone put in place
    at: AwareDatetime | None = None  # set on saving
    since: AwareDatetime | None = None  # the first save that this version holds
    spent_s: float = Field(0, ge=0)  # working time in this version alone; see `history`
    draft: Draft = Draft()
    segments: tuple[Segment, ...] = ()
    # For `kept_file`: the original where `source` is "file", else the finished one being edited.
    file: str | None = None
    reason: str | None = None  # why it was set aside, or why a frozen reference was changed
    # An adjudication's first and second pass as they were when it began, for `kept_file`.
    compared: tuple[str, str] | None = None


def to_segments(transcript: Transcript) -> tuple[Segment, ...]:
    return tuple(
        Segment(
            text=" ".join(turn.words),
            channel=turn.channel,
            speaker=turn.speaker,
            start_s=turn.start_s,
            end_s=turn.end_s,
        )
        for turn in transcript.turns
    )


def to_transcript(segments: Iterable[Segment]) -> Transcript:
    """Turns with no words are left out."""
    turns = (Turn(s.text.split(), s.channel, s.speaker, s.start_s, s.end_s) for s in segments)
    return Transcript([turn for turn in turns if turn.words])


def is_begun(version: Version | None) -> bool:
    """Whether it is unfinished work that departs from its draft. Only opening a call is not."""
    if not version or version.state != "editing":
        return False
    typed, drafted = (to_transcript(s).text for s in (version.segments, version.draft.segments))
    return typed != drafted or any(segment.confirmed for segment in version.segments)


def same_person(one: str | None, other: str | None) -> bool:
    return bool(one and other and one.casefold().split() == other.casefold().split())


def folder_name(call_id: str) -> str:
    # The hash keeps apart IDs that a file system would not, such as "a1" and "A1".
    stem = quote(call_id, safe="").lstrip(".")[:_MAX_STEM]
    return f"{stem}-{json_sha256(call_id)[:8]}"


def _folder(workspace: Workspace, call_id: str) -> Path:
    return workspace.annotations / folder_name(call_id)


def _paths(workspace: Workspace, call_id: str, stage: Pass) -> Sequence[Path]:
    return sorted(_folder(workspace, call_id).glob(f"{stage}-{'[0-9]' * 5}.json"))


def _read(path: Path) -> Version:
    remedy = "Move it out of the folder to go back to the archive's copy, or to the version before."
    return read_versioned(path, Version, remedy)


def history(workspace: Workspace, call_id: str, stage: Pass) -> list[Version]:
    """Every version, oldest first. Their `spent_s` add up to the time that the pass took."""
    return [_read(path) for path in _paths(workspace, call_id, stage)]


def latest(
    workspace: Workspace, call_id: str, stage: Pass, state: State | None = None
) -> Version | None:
    """The newest version, or the newest in `state`."""
    versions = map(_read, reversed(_paths(workspace, call_id, stage)))
    return next((version for version in versions if state in (None, version.state)), None)


def lock(workspace: Workspace) -> FileLock:
    """Held by whoever writes human work, across threads and processes. It can be nested."""
    workspace.annotations.mkdir(parents=True, exist_ok=True)
    return _lock(workspace.annotations.resolve() / ".lock")


@cache
def _lock(path: Path) -> FileLock:
    return FileLock(path)


def require_current(workspace: Workspace, version: Version) -> Version | None:
    """The newest saved version, if `version` was made from it."""
    last = latest(workspace, version.call_id, version.stage)
    if version.revision != (last.revision if last else 0):
        who = last.by if last and last.by else "Someone else"
        raise ConflictError(f"{who} has saved call {version.call_id} meanwhile. Open it again.")
    return last


def save_version(workspace: Workspace, version: Version) -> Version:
    """Adds a version, and gives it as saved. `ConflictError` if its `revision` is not the newest.

    Its `spent_s` is the working time since the save before. Only unfinished typing is ever
    replaced, and only by the same person's on the same finished file, within a `SITTING`.
    """
    with lock(workspace):
        last, now = require_current(workspace, version), datetime.now(UTC).replace(microsecond=0)
        paths = _paths(workspace, version.call_id, version.stage)
        number = int(paths[-1].stem.rpartition("-")[2]) + 1 if paths else 1
        fields: dict[str, object] = {"revision": version.revision + 1, "at": now, "since": now}
        if (
            last
            and last.since
            and now - last.since < SITTING
            and (last.state, last.source) == (version.state, version.source) == ("editing", "page")
            and same_person(last.by, version.by)
            and last.file == version.file
        ):
            number -= 1
            fields |= {"since": last.since, "spent_s": last.spent_s + version.spent_s}
        saved = version.model_copy(update=fields)
        path = _folder(workspace, version.call_id) / f"{version.stage}-{number:05}.json"
        write_versioned(path, saved)
    return saved


def keep_file(workspace: Workspace, call_id: str, path: Path) -> str:
    """Keeps a transcript byte for byte, and gives its name for `kept_file`."""
    name = file_sha256(path)[:16] + path.suffix.lower()
    if not (copy := kept_file(workspace, call_id, name)).exists():
        copy_file(path, copy)
    return name


def kept_file(workspace: Workspace, call_id: str, name: str) -> Path:
    return _folder(workspace, call_id) / "files" / name
