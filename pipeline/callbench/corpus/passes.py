"""Look-ups in the record of human work. They write nothing, and are light enough for `watch`."""

from collections import Counter
from collections.abc import Iterator
from math import ceil
from pathlib import Path

from callbench.config.workspace import Workspace
from callbench.corpus.annotations import Draft, Pass, kept_file, latest
from callbench.corpus.manifest import Manifest, SampledCall, revisions
from callbench.corpus.references import sampled_files
from callbench.corpus.sampling import allocate
from callbench.errors import InputError, suggestion
from callbench.files import json_sha256


def folder_of(workspace: Workspace, stage: Pass) -> Path:
    """Where a finished pass is written."""
    return workspace.second_pass if stage == "second" else workspace.references


def double_pass_calls(workspace: Workspace, manifest: Manifest) -> list[str]:
    """The calls that go to a second person: a share of the sample, spread over its cells.

    All are in the holdout, whose WER the floor is set against. The choice is replayed through
    the holdout's revisions, so that a call once chosen stays chosen while it stays in the sample.
    """
    settings, seed = workspace.settings.annotation.double_pass, manifest.sample.seed
    chosen: set[str] = set()
    for calls in _revisions(workspace, manifest):
        holdout = [call for call in calls if call.part == "holdout"]
        chosen &= {call.call_id for call in holdout}
        size = sum(call.part != "diagnostic" for call in calls)
        wanted = max(ceil(round(size * settings.share, 6)), settings.minimum)
        cells = Counter(call.cell for call in holdout)
        held = Counter(call.cell for call in holdout if call.call_id in chosen)
        quotas = allocate(max(wanted - len(chosen), 0), cells, room=cells - held, held=held)
        for call in sorted(holdout, key=lambda c: json_sha256(["second", seed, c.call_id])):
            if quotas[call.cell] and call.call_id not in chosen:
                quotas[call.cell] -= 1
                chosen.add(call.call_id)
    return sorted(chosen)


def _revisions(workspace: Workspace, manifest: Manifest) -> Iterator[list[SampledCall]]:
    """This holdout's calls at each revision, oldest first."""
    for earlier in revisions(workspace.holdout):
        if earlier.holdout_id == manifest.holdout_id and earlier.revision < manifest.revision:
            yield list(earlier.calls)
    yield list(manifest.calls)


def double_passes(workspace: Workspace, manifest: Manifest) -> dict[str, tuple[Path, Path]]:
    """The first and second pass of each sampled call that has both, as before any adjudication.

    Both are files for `read_transcript`. A second pass counts however it came to be in its folder,
    and whether or not the call is one of `double_pass_calls`.
    """
    if workspace.second_pass.resolve() == workspace.references.resolve():
        raise InputError(
            "params.yaml: annotation.double_pass.folder is the folder of the references, which "
            "would always agree with themselves. Give the second passes a folder of their own."
        )
    firsts = sampled_files(workspace.references, manifest)
    seconds = sampled_files(workspace.second_pass, manifest)
    pairs = {}
    for call_id in firsts:
        adjudication = latest(workspace, call_id, "adjudication")
        if adjudication and adjudication.compared:
            first, second = (kept_file(workspace, call_id, n) for n in adjudication.compared)
            pairs[call_id] = first, second
        elif call_id in seconds:
            pairs[call_id] = firsts[call_id], seconds[call_id]
    return pairs


def declared_engine(workspace: Workspace) -> str | None:
    """The engine that the user says drafted the references that came as files."""
    engine, known = workspace.settings.annotation.references_from, workspace.settings.engines
    if engine is not None and engine not in known:
        raise InputError(
            f"params.yaml: annotation.references_from: '{engine}' is not under `engines`. "
            f"{suggestion(engine, known)}"
        )
    return engine


def engine_behind(workspace: Workspace, draft: Draft | None) -> str | None:
    """The engine that a first pass began with. None for `draft`: the reference came as a file."""
    if draft and (draft.engine or not draft.file):
        return draft.engine
    return declared_engine(workspace)


def drafted_by(workspace: Workspace, manifest: Manifest) -> dict[str, str]:
    """The engine that drafted each reference, for those that one did.

    It may have since been removed from the settings.
    """
    engines = {}
    for call_id in sampled_files(workspace.references, manifest):
        finished = latest(workspace, call_id, "first", "finished")
        if engine := engine_behind(workspace, finished.draft if finished else None):
            engines[call_id] = engine
    return engines
