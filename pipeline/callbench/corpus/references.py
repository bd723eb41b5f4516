"""Which file in a folder belongs to which sampled call."""

from pathlib import Path

from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.manifest import Manifest
from callbench.errors import InputError, counted, listing
from callbench.formats.folders import contents, find_transcripts, match_ids

_MOST_LISTED = 200
# The transcribers' rule of thumb: correcting a draft takes this many times the audio's length.
_CORRECTING_TIMES = (2, 3)


def sampled_files(folder: Path, manifest: Manifest) -> dict[str, Path]:
    """The transcripts in `folder` that are of sampled calls, by call ID."""
    if not folder.exists():
        return {}
    ids = [call.call_id for call in manifest.calls]
    matched = match_ids([*ids, *manifest.lookalikes], find_transcripts(folder)).matched
    return {call_id: matched[call_id] for call_id in ids if call_id in matched}


def report_strays(folder: Path, manifest: Manifest) -> None:
    """Names the files that will not be scored, since a misspelt name looks just like one.

    Those of calls that have left the sample are no mistake.
    """
    if not folder.exists():
        return
    used = set(sampled_files(folder, manifest).values())
    found = contents(folder)
    others = {name: path for name, path in found.transcripts.items() if path not in used}
    left = match_ids([*manifest.dropped, *manifest.seen], others)
    if unmatched := [others[name].name for name in left.unmatched]:
        say(
            f"{folder}: {counted(len(unmatched), 'file')} of no sampled call: {listing(unmatched)}."
        )
    if unreadable := [path.name for path in found.unreadable]:
        say(f"{folder}: cannot read {listing(unreadable)}. Save each as plain text.")


def require_holdout(workspace: Workspace, manifest: Manifest, references: dict[str, Path]) -> None:
    missing = [call for call in manifest.part("holdout") if call.call_id not in references]
    if not missing:
        return
    report_strays(workspace.references, manifest)
    hours = sum(call.duration_s for call in missing) / 3600
    least, most = (_rounded(hours * times) for times in _CORRECTING_TIMES)
    lines = [f"  {call.call_id}\t{workspace.holdout / call.audio}" for call in missing]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = ["  ... `callbench holdout show --calls` lists them all."]
    calls = counted(len(missing), "holdout call")
    raise InputError(
        f"No reference yet for {calls}:\n" + "\n".join(lines) + "\n"
        f"That is {calls} and {_rounded(hours)} hours of audio: about {least} to {most} hours of "
        "correcting.\n"
        "Run `callbench annotate` to correct the engines' drafts in your browser, or "
        "`callbench references export` to send them out. Or put each "
        f"transcript in {workspace.references / '<call_id>.txt'}, with an empty file if nobody "
        "speaks. Then run `dvc repro` again."
    )


def _rounded(hours: float) -> str:
    return f"{max(hours, 0.01):.{1 if hours >= 1 else 2}f}"
