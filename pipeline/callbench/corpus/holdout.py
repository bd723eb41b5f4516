"""Keeping the holdout frozen, and the three deliberate ways to change it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus import archive
from callbench.corpus.exclusions import excluded_since, require_none_excluded
from callbench.corpus.manifest import Manifest, SampledCall, load_manifest, save_manifest, today
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, counted, listing
from callbench.files import copy_file
from callbench.hashes import Hashes
from callbench.records import Change

_AMEND = '`callbench holdout amend --reason "..."`'


def find_holdout(workspace: Workspace) -> Manifest | None:
    """The manifest, with lost files restored. None only where no sample was ever drawn."""
    archive.restore(workspace)
    manifest = load_manifest(workspace.holdout)
    if manifest is None and was_drawn(workspace):
        raise InputError(
            f"This workspace has drawn a holdout, but its manifest is missing from "
            f"{workspace.holdout} and from the archive. Run `dvc pull`, or `dvc checkout archive`. "
            'If it is gone for good, `callbench holdout retire --reason "..."` draws a new one.'
        )
    return manifest


def was_drawn(workspace: Workspace) -> bool:
    lock = workspace.folder / "dvc.lock"
    in_lock = lock.exists() and b"\n  sample:" in lock.read_bytes()
    return in_lock or (workspace.holdout / "ledger").exists()


def open_holdout(workspace: Workspace) -> Manifest:
    if manifest := find_holdout(workspace):
        return manifest
    raise InputError("No sample has been drawn yet. Run `dvc repro sample`.")


def ensure_drawn(workspace: Workspace) -> Manifest:
    if workspace.own:  # only the flow draws a quarter's sample
        return open_holdout(workspace)
    manifest = find_holdout(workspace)
    if manifest and manifest.sample.diagnostic == workspace.settings.sample.diagnostic:
        return manifest
    from callbench.corpus import drawing

    if manifest is None:
        manifest = drawing.draw(workspace)
    else:
        manifest = drawing.with_diagnostic(workspace, manifest).revised()
    save_manifest(workspace.holdout, manifest)
    return manifest


def verify(
    workspace: Workspace, manifest: Manifest, references: Mapping[str, Path], hashes: Hashes
) -> None:
    """Stops the run if a sampled call is now excluded, or anything frozen is lost or changed."""
    if not (workspace.own or manifest.part("holdout")):
        raise InputError(
            "Every call of the holdout has been erased. Add others with `callbench holdout extend "
            '--calls N --reason "..."`, or draw a new one with `callbench holdout retire`.'
        )
    require_none_excluded(workspace, manifest, hashes)
    for call in manifest.calls:
        _require_audio(workspace, call, hashes)
    require_unchanged(workspace, manifest, references, hashes)


def require_unchanged(
    workspace: Workspace, manifest: Manifest, references: Mapping[str, Path], hashes: Hashes
) -> None:
    changed = [
        *(workspace.holdout / c.audio for c in _changed_audio(workspace, manifest, hashes)),
        *(references[call_id] for call_id in _changed_references(manifest, references, hashes)),
    ]
    if changed:
        raise InputError(
            f"The holdout is frozen, and {counted(len(changed), 'file')} changed: "
            f"{listing(changed)}. To undo that, move each away and the archive's copy comes back. "
            f"To keep it, run {_AMEND}, and the report will show your reason."
        )


def _require_audio(workspace: Workspace, call: SampledCall, hashes: Hashes) -> None:
    copy, source = workspace.holdout / call.audio, workspace.root / call.source
    original = None
    with suppress(OSError):  # it may have expired, or be on S3
        original = hashes.file(source)
    if copy.exists():
        if original not in (None, call.audio_sha256):
            say(f"{source} has changed since it was sampled. The frozen copy is used: {copy}.")
    elif original == call.audio_sha256:
        copy_file(source, copy)
    else:
        raise InputError(
            f"{copy} is missing, and its original is gone or changed. Run `dvc pull`, or replace "
            f"the call with {_AMEND} and `--drop {call.call_id}`."
        )


def _changed_audio(workspace: Workspace, manifest: Manifest, hashes: Hashes) -> list[SampledCall]:
    copies = ((call, workspace.holdout / call.audio) for call in manifest.calls)
    return [c for c, copy in copies if copy.exists() and hashes.file(copy) != c.audio_sha256]


def _changed_references(
    manifest: Manifest, references: Mapping[str, Path], hashes: Hashes
) -> dict[str, str]:
    now = {c: hashes.file(references[c]) for c in manifest.references if c in references}
    return {call_id: sha for call_id, sha in now.items() if sha != manifest.references[call_id]}


def freeze_references(workspace: Workspace, manifest: Manifest, hashes: Mapping[str, str]) -> None:
    """Freezes those of the holdout's references that are being scored for the first time."""
    frozen = {call.call_id: hashes[call.call_id] for call in manifest.part("holdout")}
    if frozen.keys() - manifest.references.keys():
        save_manifest(workspace.holdout, manifest.revised(references=frozen | manifest.references))


def amend(workspace: Workspace, reason: str, drop: Sequence[str] = ()) -> Manifest:
    """Accepts changed audio and references, and replaces excluded calls and those in `drop`."""
    from callbench.corpus import drawing
    from callbench.corpus.recordings import copy_in

    before = manifest = open_holdout(workspace)
    drop = list(dict.fromkeys([*drop, *excluded_since(workspace, manifest)]))
    if unknown := set(drop).difference(call.call_id for call in manifest.calls):
        raise InputError(
            f"Not in the sample: {listing(sorted(unknown))}. "
            "`callbench holdout show --calls` lists its calls."
        )
    summary = []
    if drop:
        manifest = drawing.replaced(workspace, manifest, drop)
        added = len(manifest.calls) - len(before.calls) + len(drop)
        summary.append(f"dropped {counted(len(drop), 'call')} and drew {added or 'none'} instead")
        if not manifest.part("holdout"):
            raise InputError("That would empty the holdout. Use `callbench holdout retire`.")

    hashes, calls = Hashes(), {call.call_id: call for call in manifest.calls}
    if changed := _changed_audio(workspace, manifest, hashes):
        for call in changed:
            edited = workspace.holdout / call.audio
            copied = copy_in(str(edited), call.call_id, workspace.holdout)
            fields = dict(zip(("audio", "audio_sha256", "duration_s"), copied, strict=True))
            fields["source"] = str(workspace.holdout / copied[0])  # the recorder's is now outdated
            calls[call.call_id] = call.model_copy(update=fields)
        summary.append(f"accepted {counted(len(changed), 'changed recording')}")
    found = sampled_files(workspace.references, manifest)
    if references := _changed_references(manifest, found, hashes):
        summary.append(f"accepted {counted(len(references), 'corrected reference')}")
    if not summary:
        raise InputError("No frozen file has changed. To replace a call, add `--drop CALL_ID`.")

    manifest = manifest.model_copy(
        update={"calls": tuple(calls.values()), "references": manifest.references | references}
    )
    manifest = _save_change(workspace, manifest, "amend", reason, "; ".join(summary))
    for call in changed:  # now kept under its new hash
        (workspace.holdout / call.audio).unlink()
    return manifest


def accept_references(workspace: Workspace, reason: str, hashes: Mapping[str, str]) -> Manifest:
    """An amendment that accepts these corrected references, and no other change."""
    manifest = open_holdout(workspace)
    manifest = manifest.model_copy(update={"references": {**manifest.references, **hashes}})
    summary = f"accepted {counted(len(hashes), 'corrected reference')}"
    return _save_change(workspace, manifest, "amend", reason, summary)


def extend(workspace: Workspace, reason: str, count: int) -> Manifest:
    from callbench.corpus import drawing

    before = open_holdout(workspace)
    manifest = drawing.extended(workspace, before, count)
    added = len(manifest.calls) - len(before.calls)
    if not added:
        raise InputError(
            f"{workspace.call_log} has no other readable call in the holdout's cells, apart from "
            "callers in the development set. Add calls to the log."
        )
    if added < count:
        say(f"The log has only {counted(added, 'more usable call')}.")
    return _save_change(workspace, manifest, "extend", reason, f"added {counted(added, 'call')}")


def retire(workspace: Workspace, reason: str) -> Manifest:
    """Draws a new holdout by the current settings. The old revisions and their audio stay."""
    from callbench.corpus import drawing

    archive.restore(workspace)
    old = load_manifest(workspace.holdout)
    if old is None:
        summary = "drew a new holdout in place of one that was lost"
        return _save_change(workspace, drawing.draw(workspace), "retire", reason, summary)
    scored = {call.call_id for call in old.calls if old.references or call.part != "holdout"}
    manifest = drawing.draw(workspace, old.dropped, sorted(scored.union(old.seen)))
    retirements = tuple(change for change in old.changes if change.action == "retire")
    manifest = manifest.model_copy(update={"revision": old.revision, "changes": retirements})
    summary = f"replaced the holdout drawn on {old.drawn_on}"
    return _save_change(workspace, manifest, "retire", reason, summary)


def _save_change(
    workspace: Workspace,
    manifest: Manifest,
    action: Literal["amend", "extend", "retire"],
    reason: str,
    summary: str,
) -> Manifest:
    change = Change(today(), action, " ".join(reason.split()), summary)
    manifest = manifest.revised(changes=(*manifest.changes, change))
    save_manifest(workspace.holdout, manifest)
    return manifest
