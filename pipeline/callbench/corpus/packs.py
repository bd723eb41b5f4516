"""Packs for outside transcribers, and the record of what each one held.

    README.txt  style-guide.txt
    1-do-first/<call_id>.wav, <call_id>.txt     the holdout
    2-do-later/...

The record, with each draft's engine, stays in the workspace: `data/annotations/packs/<id>.json`.
"""

import secrets
import shutil
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import quote

from pydantic import AwareDatetime

from callbench.config.workspace import Workspace
from callbench.console import progress
from callbench.corpus.annotations import Draft, Segment, TypedPass, is_begun, latest
from callbench.corpus.manifest import PARTS, Manifest, SampledCall
from callbench.corpus.passes import double_pass_calls, folder_of
from callbench.corpus.references import sampled_files
from callbench.corpus.style_guide import GUIDE_NAME
from callbench.errors import InputError, counted
from callbench.files import read_text, write_text
from callbench.formats.draft_mark import Mark
from callbench.formats.folders import is_stray
from callbench.store.versioned import Kept, read_versioned, write_versioned

# A .txt file opens with a double click everywhere, which Markdown does not.
GUIDE_IN_PACK = "style-guide.txt"
# Holds all of wideband speech.
_MAX_RATE_HZ = 16_000
# Leaves room for a number and a suffix within the 255 bytes that file systems allow.
_MAX_STEM = 200

_INSTRUCTIONS = """\
Transcribing these calls

This pack holds {calls}, {minutes:.0f} min in all. They are confidential: share them with nobody,
put them through no speech-to-text service, and delete them when the work is accepted.

1. Read {guide}.
2. Take the folders in order. Each recording has a {suffix} file of the same name.
3. {task}
4. Leave the file's first line and its name as they are. Keep one call to a file.
5. Send back the files that you finished, as text or Word. The recordings need not come back.

If a call is in the wrong language, or someone in it refuses to be recorded, leave its file alone
and tell us which it was.
"""
_CORRECT = """\
Listen to the whole call and correct the file. It was written by a machine, which gets numbers
   and names wrong and leaves out whole sentences. If a file is empty, type the call. If it needs
   no correction, tell us. Where lines are labelled by channel, Channel 1 is the left ear."""
_TYPE = """\
Listen to the whole call and type it into the file, below the first line. Work alone, and look
   at no other transcript of the call."""


class Sent(Kept):
    call_id: str  # empty once erased: the others keep their numbers
    draft: Draft
    text: str  # the draft as it was written in the pack


class Pack(Kept):
    version: Literal[1] = 1
    pack_id: str
    stage: TypedPass
    at: AwareDatetime
    calls: tuple[Sent, ...]


def read_packs(workspace: Workspace) -> list[Pack]:
    """Oldest first."""
    paths = (workspace.annotations / "packs").glob("[!.]*.json")
    remedy = "Move it out of the folder to go back to the archive's copy."
    packs = (read_versioned(path, Pack, remedy) for path in paths)
    return sorted(packs, key=lambda pack: pack.at)


def last_sent(packs: Sequence[Pack], stage: TypedPass) -> dict[str, Sent]:
    return {sent.call_id: sent for pack in packs if pack.stage == stage for sent in pack.calls}


def passes_sent(workspace: Workspace) -> set[tuple[str, str]]:
    """The call and pass of everything that has gone out."""
    return {(sent.call_id, pack.stage) for pack in read_packs(workspace) for sent in pack.calls}


def waiting(
    workspace: Workspace, manifest: Manifest, stage: TypedPass, again: bool
) -> list[SampledCall]:
    """The calls that nobody has begun, holdout first. `again` includes those in earlier packs."""
    taken = set(sampled_files(folder_of(workspace, stage), manifest))
    if not again:
        taken.update(last_sent(read_packs(workspace), stage))
    wanted = set(double_pass_calls(workspace, manifest)) if stage == "second" else None

    def is_waiting(call_id: str) -> bool:
        if call_id in taken or (wanted is not None and call_id not in wanted):
            return False
        return not is_begun(latest(workspace, call_id, stage))

    calls = (call for call in manifest.calls if is_waiting(call.call_id))
    return sorted(calls, key=lambda call: PARTS.index(call.part))


def require_place(workspace: Workspace, target: Path | None) -> None:
    """Faults that should show before the engines are run for drafts."""
    if target and (target.exists() or target.is_symlink()):
        raise InputError(
            f"{target} already exists, and may hold someone's work. Choose a new name."
        )
    if not (workspace.root / GUIDE_NAME).is_file():
        raise InputError(
            f"{workspace.root / GUIDE_NAME} is missing, and transcribers need it. Write one, or "
            "copy it from a workspace made by `callbench init`."
        )


def export_pack(
    workspace: Workspace,
    calls: Sequence[SampledCall],
    stage: TypedPass,
    target: Path | None = None,
    *,
    drafts: bool = True,
    word: bool = False,
    zipped: bool = False,
) -> tuple[Path, Pack]:
    """Writes a pack, whole or not at all. A second pass never gets drafts."""
    now, sent = datetime.now(UTC), []
    for call in calls:
        last = latest(workspace, call.call_id, stage) if drafts and stage == "first" else None
        draft = last.draft if last and last.draft.engine else Draft()
        sent.append(Sent(call_id=call.call_id, draft=draft, text=draft_text(draft.segments)))
    pack = Pack(pack_id=secrets.token_hex(4), stage=stage, at=now, calls=tuple(sent))
    chosen = target is not None
    target = target or workspace.root / "data" / "packs" / f"pack-{now:%Y-%m-%d}-{pack.pack_id}"
    if zipped and target.suffix.lower() != ".zip":
        target = target.with_name(f"{target.name}.zip")
    require_place(workspace, target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        made = Path(scratch, "pack")
        _fill(workspace, made, pack, calls, ".docx" if word else ".txt")
        if target.suffix.lower() == ".zip":
            made = Path(shutil.make_archive(str(made.absolute()), "zip", made))
        elif chosen:  # the workspace ignores only its own data/
            write_text(made / ".gitignore", "*\n")
        require_place(workspace, target)
        write_versioned(workspace.annotations / "packs" / f"{pack.pack_id}.json", pack)
        made.rename(target)
    return target, pack


def _fill(
    workspace: Workspace, folder: Path, pack: Pack, calls: Sequence[SampledCall], suffix: str
) -> None:
    instructions = _INSTRUCTIONS.format(
        calls=counted(len(calls), "call"),
        minutes=max(sum(call.duration_s for call in calls) / 60, 1),
        guide=GUIDE_IN_PACK,
        suffix=suffix,
        task=_CORRECT if any(sent.text for sent in pack.calls) else _TYPE,
    )
    write_text(folder / "README.txt", instructions)
    write_text(folder / GUIDE_IN_PACK, read_text(workspace.root / GUIDE_NAME))
    stems = _stems([call.call_id for call in calls])
    numbered = enumerate(zip(calls, pack.calls, strict=True), 1)
    for number, (call, sent) in progress(numbered, len(calls), "Pack"):
        place = folder / ("1-do-first" if call.part == calls[0].part else "2-do-later")
        place.mkdir(exist_ok=True)
        _write_audio(workspace.holdout / call.audio, place / f"{stems[call.call_id]}.wav")
        text = f"{Mark(pack.pack_id, number)}\n\n{sent.text}"
        write = _write_word if suffix == ".docx" else write_text
        write(place / f"{stems[call.call_id]}{suffix}", text)


def pack_stem(call_id: str) -> str:
    """Where two would clash, a number and a tilde go before it."""
    return quote(call_id, safe="")[:_MAX_STEM]


def _stems(call_ids: Sequence[str]) -> Mapping[str, str]:
    """Names that differ on every file system. The draft's first line names the call in any case."""
    stems, used = {}, {Path(GUIDE_IN_PACK).stem}
    for number, call_id in enumerate(call_ids, 1):
        stem = pack_stem(call_id)
        if stem.casefold() in used or is_stray(stem):
            stem = f"{number}~{stem}"
        used.add(stem.casefold())
        stems[call_id] = stem
    return stems


def draft_text(segments: Sequence[Segment]) -> str:
    """A line for each turn. Engines' own speaker labels are replaced, since they give them away."""
    channels = {segment.channel for segment in segments}
    speakers = list(dict.fromkeys(segment.speaker for segment in segments if segment.speaker))
    lines = []
    for segment in segments:
        times = [_clock(t) for t in (segment.start_s, segment.end_s) if t is not None]
        stamp = f"[{' - '.join(times)}] " if segment.start_s is not None else ""
        label = ""
        if len(channels) > 1 and None not in channels:
            label = f"Channel {(segment.channel or 0) + 1}: "
        elif segment.speaker:
            label = f"Speaker {speakers.index(segment.speaker) + 1}: "
        lines.append(f"{stamp}{label}{segment.text}\n")
    return "".join(lines)


def _clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes:02}:{tenths / 10:04.1f}"


def _write_audio(recording: Path, path: Path) -> None:
    """As plain WAV, which any player opens and which drops the recorder's tags."""
    import soundfile

    from callbench.audio.decode import open_audio, resampled

    with open_audio(recording) as source:
        stream = resampled(source, min(source.rate_hz, _MAX_RATE_HZ))
        sides = 2 if stream.channels == 2 else 1
        with soundfile.SoundFile(path, "w", stream.rate_hz, sides, "PCM_16") as file:
            for block in stream.blocks:
                file.write((block.T if sides == 2 else block.mean(axis=0)).clip(-1, 1))


def _write_word(path: Path, text: str) -> None:
    from docx import Document

    document = Document()
    for line in text.splitlines():
        document.add_paragraph("".join(filter(str.isprintable, line)))
    document.save(str(path))
