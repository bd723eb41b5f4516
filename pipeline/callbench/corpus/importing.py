"""Bringing in delivered transcripts: a plan that writes nothing, and then carrying it out."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from rapidfuzz.distance import Levenshtein

from callbench.config.workspace import Workspace
from callbench.corpus.annotations import (
    TYPED_PASSES,
    Draft,
    Segment,
    TypedPass,
    Version,
    history,
    is_begun,
    keep_file,
    latest,
    to_segments,
)
from callbench.corpus.deliveries import Delivered
from callbench.corpus.finishing import finish, holds, require_independent
from callbench.corpus.manifest import Manifest
from callbench.corpus.packs import Pack, Sent, last_sent, read_packs
from callbench.corpus.passes import folder_of
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, listing
from callbench.formats.folders import match_ids
from callbench.formats.transcripts import parse_transcript, read_transcript
from callbench.records import Transcript
from callbench.text.tokens import split_word

Status = Literal["new", "changed", "unchanged", "held", "unmatched", "unreadable"]

# Two hearings can agree letter for letter on a few words, but not on this many with punctuation.
MIN_COPIED_WORDS = 50
_CONTEXT_WORDS = 3
_CHANNEL = re.compile(r"channel ([1-9]\d?)", re.I)


@dataclass(frozen=True)
class Item:
    """One delivered file, and what importing it would do."""

    file: Delivered
    status: Status
    call_id: str | None = None
    stage: TypedPass | None = None
    notes: Sequence[str] = ()
    edits: Sequence[str] = ()  # such as "it was [-fifty-] {+fifteen+} pounds"
    version: Version | None = None  # what is saved, for a new or changed transcript


@dataclass(frozen=True)
class Request:
    by: str
    stage: TypedPass | None = None  # None: as each file's pack says, or else the first
    reason: str | None = None  # for changing frozen references
    accept: Collection[str] = ()  # calls whose files were held back, and are right as they are


@dataclass(frozen=True)
class _Known:
    workspace: Workspace
    manifest: Manifest
    packs: Mapping[str, Pack]
    sent: Mapping[TypedPass, Mapping[str, Sent]]
    finished: Mapping[TypedPass, Mapping[str, Path]]


def plan_import(
    workspace: Workspace, manifest: Manifest, files: Sequence[Delivered], request: Request
) -> list[Item]:
    packs = read_packs(workspace)
    known = _Known(
        workspace,
        manifest,
        {pack.pack_id: pack for pack in packs},
        {stage: last_sent(packs, stage) for stage in TYPED_PASSES},
        {stage: sampled_files(folder_of(workspace, stage), manifest) for stage in TYPED_PASSES},
    )
    ids = [call.call_id for call in manifest.calls]
    if unknown := set(request.accept).difference(ids):
        raise InputError(
            f"--accept: not in the sample: {listing(sorted(unknown))}. Give a call ID."
        )
    stems = {file.stem: file.stem for file in files}
    matched = match_ids([*ids, *manifest.lookalikes], stems).matched
    named = {matched[call_id]: call_id for call_id in ids if call_id in matched}
    items: list[Item] = []
    rivals: dict[tuple[str, TypedPass], list[tuple[Delivered, Sent | None]]] = defaultdict(list)
    for file in files:
        if file.fault:
            items.append(Item(file, "unreadable", named.get(file.stem), notes=[file.fault]))
            continue
        try:
            call_id, stage, sent = _identify(known, file, named.get(file.stem), request.stage)
            rivals[call_id, stage].append((file, sent))
        except InputError as error:
            items.append(Item(file, "unmatched", notes=[str(error)]))
    for (call_id, stage), group in rivals.items():
        # A pack often comes back with the corrected copy beside the draft.
        worked = [pair for pair in group if not _is_untouched(*pair)] or group[:1]
        if len({to_segments(_transcript(file)) for file, _ in worked}) == 1:
            items.append(_judge(known, request, call_id, stage, *worked[0]))
            continue
        note = f"{len(worked)} files differ on this call. Import the right one by its name."
        items += [Item(file, "held", call_id, stage, [note]) for file, _ in worked]
    return items


def _identify(
    known: _Known, file: Delivered, named: str | None, stage: TypedPass | None
) -> tuple[str, TypedPass, Sent | None]:
    """Its call and pass, and the draft that went out for them."""
    if len(file.marks) > 1:
        raise InputError("It holds the drafts of several calls. Save each in a file of its own.")
    if not file.marks:
        if named is None:
            raise InputError("No sampled call has this ID. Rename it to <call_id>.<format>.")
        if not stage and named in known.sent["second"]:
            raise InputError(
                f"Call {named} went out for a second pass, and this file has lost the line that "
                "says which pass it is. Add `--pass first` or `--pass second`."
            )
        return named, stage or "first", known.sent[stage or "first"].get(named)
    pack, number = known.packs.get(file.marks[0].pack_id), file.marks[0].number
    if pack is None or not 1 <= number <= len(pack.calls):
        raise InputError(
            "Its first line is from no pack of this workspace. Import it where the pack was made."
        )
    sent = pack.calls[number - 1]
    if not sent.call_id:
        raise InputError("Its call has been erased. Delete the file, and have the sender do so.")
    if named not in (None, sent.call_id):
        raise InputError(
            f"It is named for call {named}, but began as the file of call {sent.call_id}. "
            "Correct its name, or delete its first line."
        )
    if stage not in (None, pack.stage):
        raise InputError(f"It is from a pack for the {pack.stage} pass, not the {stage}.")
    if all(call.call_id != sent.call_id for call in known.manifest.calls):
        raise InputError(f"Call {sent.call_id} has left the sample since the pack was made.")
    return sent.call_id, pack.stage, sent


def _transcript(file: Delivered) -> Transcript:
    return file.transcript or Transcript()


def same_words(one: str, other: str) -> bool:
    """Apart from case, punctuation and spacing, which a word processor changes by itself."""
    tokens = ([t for word in text.split() for t in split_word(word)] for text in (one, other))
    return next(tokens) == next(tokens)


def _is_untouched(file: Delivered, sent: Sent | None) -> bool:
    draft = parse_transcript(sent.text, ".txt", file.name).text if sent else ""
    return same_words(_transcript(file).text, draft)


def _segments(transcript: Transcript) -> tuple[Segment, ...]:
    """With the channels that a pack's labels name, if every turn still has one."""
    segments = to_segments(transcript)
    labels = [_CHANNEL.fullmatch(segment.speaker or "") for segment in segments]
    channels = [int(label[1]) - 1 for label in labels if label]
    if transcript.channels or len(channels) < len(segments) or len(set(channels)) < 2:
        return segments
    return tuple(
        s.model_copy(update={"channel": c}) for s, c in zip(segments, channels, strict=True)
    )


def _judge(
    known: _Known,
    request: Request,
    call_id: str,
    stage: TypedPass,
    file: Delivered,
    sent: Sent | None,
) -> Item:
    workspace, old = known.workspace, known.finished[stage].get(call_id)
    segments, versions = _segments(_transcript(file)), history(workspace, call_id, stage)
    item = Item(file, "changed" if old else "new", call_id, stage)
    if old and holds(old, segments):
        return replace(item, status="unchanged")
    notes, before = [], Transcript()
    if old:
        with suppress(InputError):  # an unreadable file is kept and replaced like any other
            before = read_transcript(old)
        item = replace(item, edits=word_edits(before.text, _transcript(file).text))
        if not item.edits:
            notes.append("The words are the same. Only labels, times or line breaks differ.")
        if len(before.channels) > 1 and any(segment.channel is None for segment in segments):
            notes.append("The present file has channels, and this one has none.")
    try:
        require_independent(workspace, call_id, stage, request.by)
    except InputError as error:
        return replace(item, status="held", notes=[str(error)])
    if latest(workspace, call_id, "adjudication"):
        note = "Its two passes are being settled, or have been. Change it in `callbench annotate`."
        return replace(item, status="held", notes=[note])
    doubt = _doubt(known, call_id, stage, file, sent, versions if old else ())
    doubts = list(filter(None, [doubt, _page_work(versions, old)]))
    if doubts and call_id not in request.accept:
        note = f"{' '.join(doubts)} To import it all the same, add `--accept {call_id}`."
        return replace(item, status="held", notes=[note], edits=() if doubt else item.edits)
    if stage == "first" and call_id in known.manifest.references:
        if not request.reason:
            note = 'Engines have been scored on this call, so it is frozen. Add `--reason "..."`.'
            return replace(item, status="held", notes=[note])
        notes.append("It is frozen: this amends the holdout, and the report will show the reason.")
    if sent and sent.draft.engine and not file.marks:
        notes.append("It lacks the pack's first line, and is taken to come from the pack's draft.")
    version = Version(
        call_id=call_id,
        stage=stage,
        revision=versions[-1].revision if versions else 0,
        state="finished",
        source="import",
        by=request.by,
        draft=sent.draft if sent else _inherited(versions),
        segments=segments,
    )
    return replace(item, notes=[*doubts, *notes], version=version)


def _doubt(
    known: _Known,
    call_id: str,
    stage: TypedPass,
    file: Delivered,
    sent: Sent | None,
    earlier: Sequence[Version],
) -> str | None:
    """Why this may not be anyone's new work."""
    transcript = _transcript(file)
    if not transcript.word_count:
        return "It is empty."
    if _is_untouched(file, sent):
        return "It came back untouched: every word is the machine's."
    if any(v.source == "import" and v.segments == _segments(transcript) for v in earlier):
        return "It was imported before, and would undo the corrections made since."
    if stage == "first":
        return None
    first = known.sent["first"].get(call_id)
    others = [parse_transcript(first.text, ".txt", file.name).text] if first else []
    if path := known.finished["first"].get(call_id):
        with suppress(InputError):
            others.append(read_transcript(path).text)
    if transcript.word_count >= MIN_COPIED_WORDS and transcript.text in others:
        return "It is a copy of the first pass or its draft, letter for letter."
    return None


def _page_work(versions: Sequence[Version], old: Path | None) -> str | None:
    """Whose work on the page a delivered file would take the place of."""
    last = versions[-1] if versions else None
    if last and is_begun(last) and not (old and holds(old, last.segments)):
        return f"{last.by} has begun it on the page, and this would replace that work."
    done = next((version for version in reversed(versions) if version.state == "finished"), None)
    if done and done.source == "page" and old and holds(old, done.segments):
        return f"{done.by} finished it on the page, and this would replace that work."
    return None


def _inherited(versions: Sequence[Version]) -> Draft:
    """A file that came from no pack is taken to correct the finished work, if there is any."""
    return next((v.draft for v in reversed(versions) if v.state == "finished"), Draft(file=""))


def word_edits(before: str, after: str) -> list[str]:
    """Each changed stretch among its neighbours, marked as `git diff --word-diff` does."""
    old, new = before.split(), after.split()
    spans: list[list[int]] = []
    for op, a, b, c, d in Levenshtein.opcodes(old, new).as_list():
        if op != "equal" and spans and spans[-1][1::2] == [a, c]:
            spans[-1][1::2] = b, d
        elif op != "equal":
            spans.append([a, b, c, d])
    return [
        " ".join(
            [
                *old[max(a - _CONTEXT_WORDS, 0) : a],
                *([f"[-{' '.join(old[a:b])}-]"] if a < b else []),
                *([f"{{+{' '.join(new[c:d])}+}}"] if c < d else []),
                *old[b : b + _CONTEXT_WORDS],
            ]
        )
        for a, b, c, d in spans
    ]


def apply_import(workspace: Workspace, items: Sequence[Item], reason: str | None) -> list[Version]:
    """Saves the new and changed transcripts, and keeps each file as it was delivered."""
    versions = []
    for item in items:
        if version := item.version:
            name = keep_file(workspace, version.call_id, item.file.path)
            # With no draft of ours behind it, it stands as any reference that came as a file.
            draft = Draft(file=name) if version.draft.file == "" else version.draft
            versions.append(version.model_copy(update={"file": name, "draft": draft}))
    return finish(workspace, versions, reason)
