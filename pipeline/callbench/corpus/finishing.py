"""Finishing a pass, which is the only way that human work becomes a reference."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from callbench.config.workspace import Workspace
from callbench.corpus.annotations import (
    UNCLEAR,
    Draft,
    Pass,
    Segment,
    Version,
    history,
    keep_file,
    latest,
    lock,
    require_current,
    same_person,
    save_version,
    to_segments,
    to_transcript,
)
from callbench.corpus.holdout import accept_references, open_holdout
from callbench.corpus.manifest import Manifest
from callbench.corpus.passes import folder_of
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, listing
from callbench.files import file_sha256, read_text, write_json
from callbench.formats.folders import is_stray
from callbench.formats.stored import FORMAT_VERSION
from callbench.formats.transcripts import parse_json, read_transcript

# In a reference, an ambiguous amount's first word carries what the listener said it means.
_VALUE = re.compile(r'"entity": "MONEY=([^"]*)"')
# Leaves room for ".json" within the 255 bytes that file systems allow.
_MAX_STEM = 250


class FrozenError(InputError):
    """This would change a frozen reference, and no reason was given."""


def authors(workspace: Workspace, call_id: str, stage: Pass) -> list[str]:
    """Everyone who has worked on a pass, or opened it."""
    return list(dict.fromkeys(v.by for v in history(workspace, call_id, stage) if v.by))


def require_independent(workspace: Workspace, call_id: str, stage: Pass, by: str | None) -> None:
    """Nobody works on both the first and the second pass of a call."""
    other: Pass = "first" if stage == "second" else "second"
    if stage != "adjudication" and any(
        same_person(by, name) for name in authors(workspace, call_id, other)
    ):
        raise InputError(
            f"{by} worked on the {other} pass of call {call_id}, so its {stage} pass must go to "
            "someone else."
        )


def finish(
    workspace: Workspace, versions: Sequence[Version], reason: str | None = None
) -> list[Version]:
    """Saves each version as finished, and writes it as `<call_id>.json` in its pass's folder.

    Each is made from the newest saved version, as for `save_version`. A file that it replaces is
    kept as a version. Changing frozen references takes a `reason`, and is one amendment of the
    holdout, which accepts no other file. If any version is refused, nothing is written.
    """
    with lock(workspace):
        manifest = open_holdout(workspace)
        sampled = {call.call_id for call in manifest.calls}
        folders = {folder_of(workspace, version.stage) for version in versions}
        present = {folder: sampled_files(folder, manifest) for folder in folders}
        jobs = [(v, present[folder_of(workspace, v.stage)].get(v.call_id)) for v in versions]
        for version in versions:
            if version.call_id not in sampled:
                raise InputError(f"Call {version.call_id} is not in the sample.")
            require_current(workspace, version)
            require_independent(workspace, version.call_id, version.stage, version.by)
        frozen = [v.call_id for v, old in jobs if _breaks_freeze(manifest, v, old)]
        if frozen and not (reason and reason.strip()):
            raise FrozenError(
                f"Engines have been scored on the reference of {listing(frozen)}, so it is frozen. "
                "Give a reason for the change, which the report will show."
            )
        saved, changed = [], {}
        for version, old in jobs:
            amends = version.call_id in frozen and version.stage != "second"
            fields = {"state": "finished", "reason": reason if amends else None}
            done, path = _write(workspace, version.model_copy(update=fields), old)
            saved.append(done)
            if amends:
                changed[version.call_id] = file_sha256(path)
        if changed and reason:
            accept_references(workspace, reason, changed)
    return saved


def _breaks_freeze(manifest: Manifest, version: Version, old: Path | None) -> bool:
    if version.stage == "second" or version.call_id not in manifest.references:
        return False
    intact = old and file_sha256(old) == manifest.references[version.call_id]
    return not (old and intact and holds(old, version.segments))


def holds(path: Path, segments: Sequence[Segment]) -> bool:
    """Whether a transcript file says just what `segments` would, once written."""
    written = parse_json(_document(segments), str(path))
    if _read(path) not in (to_segments(written), to_segments(to_transcript(segments))):
        return False
    if not any(c.value for segment in segments for c in segment.confirmed):
        return True
    # Values are not read back with the words, so only the file itself shows a change in them.
    values = [value for segment in segments for _, value in sorted(_values(segment).items())]
    return _VALUE.findall(read_text(path)) == values


def _read(path: Path) -> tuple[Segment, ...] | None:
    try:
        return to_segments(read_transcript(path))
    except InputError:  # a file that cannot be read can still be kept and replaced
        return None


def _write(workspace: Workspace, version: Version, old: Path | None) -> tuple[Version, Path]:
    if old and holds(old, version.segments):
        return save_version(workspace, version), old
    if old:
        version = _keep(workspace, version, old)
    saved = save_version(workspace, version)
    name = f"{old.stem if old else _stem(version.call_id)}.json"
    path = folder_of(workspace, version.stage) / name
    if old and old != path:  # first, since two files for one call would stop every run
        old.unlink()
    write_json(path, _document(version.segments))
    return saved, path


def _keep(workspace: Workspace, version: Version, old: Path) -> Version:
    """Keeps the file that `version` replaces, and gives `version` ready to be saved after it."""
    name = keep_file(workspace, version.call_id, old)
    last = latest(workspace, version.call_id, version.stage, "finished")
    if version.stage == "adjudication" or (last and holds(old, last.segments)):
        return version
    earlier = Version(
        call_id=version.call_id,
        stage=version.stage,
        revision=version.revision,
        state="finished",
        source="file",
        draft=last.draft if last else Draft(file=name),
        segments=_read(old) or (),
        file=name,
    )
    return version.model_copy(update={"revision": save_version(workspace, earlier).revision})


def _stem(call_id: str) -> str:
    stem = quote(call_id, safe="")
    if len(stem) > _MAX_STEM:  # a letter outside ASCII takes up to twelve characters
        stem = "".join(quote(c, safe="") if c.isascii() else c for c in call_id)
    return f"%{ord(stem[0]):02X}{stem[1:]}" if is_stray(stem) else stem


def _document(segments: Sequence[Segment]) -> dict[str, object]:
    """JSON, since every text format gives a meaning to some things that a person might type."""
    spoken = [segment for segment in segments if segment.text.split()]
    # Unless the file says otherwise, a lone first channel is read as a mixed recording.
    channel = 0 if {segment.channel for segment in spoken} == {0} else None
    body = {"segments": list(map(_turn, _in_place(spoken)))}
    return {"callbench": FORMAT_VERSION, "responses": [{"channel": channel, "body": body}]}


def _in_place(segments: Sequence[Segment]) -> Iterator[Segment]:
    """A line added with no time takes the latest before it, since channels are read by time."""
    apart, latest_s = len({segment.channel for segment in segments}) > 1, None
    for segment in segments:
        if segment.start_s is not None:
            latest_s = max(segment.start_s, latest_s or 0)
        elif apart:
            segment = segment.model_copy(update={"start_s": latest_s})
        yield segment


def _turn(segment: Segment) -> dict[str, object]:
    words = segment.text.split()
    turn: dict[str, object] = {
        "speaker": segment.speaker,
        "channel": segment.channel,
        "start": segment.start_s,
        "end": segment.end_s,
        "text": " ".join(words),
    }
    if values := _values(segment):
        turn["words"] = [
            {"word": word} | ({"entity": f"MONEY={values[i]}"} if i in values else {})
            for i, word in enumerate(words)
        ]
    return turn


def _values(segment: Segment) -> dict[int, str]:
    """The value of each ambiguous amount, by its first word."""
    return {c.word: c.value for c in segment.confirmed if c.value and c.value != UNCLEAR}
