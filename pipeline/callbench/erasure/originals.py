"""The copies of a call that are not callbench's to erase."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from urllib.parse import quote

from callbench.config.workspace import Workspace
from callbench.erasure.folders import sent_packs, strangers
from callbench.erasure.history import in_git
from callbench.erasure.holdings import Holdings
from callbench.erasure.purge import Purge
from callbench.erasure.rules import recording_of
from callbench.erasure.steps import Step
from callbench.erasure.subject import Subject, transcript_folders
from callbench.errors import InputError, listing
from callbench.store.journal import Journals
from callbench.store.transcripts import open_store


def left_to_do(
    workspace: Workspace,
    subject: Subject,
    steps: Sequence[Step],
    logs: Mapping[Path, set[str]],
) -> list[str]:
    lines = [
        f"Your call log {_shown(path)} lists {listing(sorted(found))}."
        for path, ids in logs.items()
        if (found := ids & subject.ids)
    ]
    lines += [f"Your recording: {source}" for source in sorted(set(_sources(workspace, subject)))]
    lines += [f"Your transcript: {one}" for one in sorted(_transcripts(workspace, subject, steps))]
    if subject.calls and (unknown := strangers(workspace)):
        lines.append(f"Not callbench's, and not searched: {listing(unknown)}.")
    logs_of = [path for path, ids in logs.items() if ids & subject.ids]
    if tracked := in_git(workspace, [*(step.path for step in steps), *logs_of]):
        lines.append(f"Git's history has {listing(tracked)}. `git filter-repo` can rewrite it.")
    lines += [*_packs(workspace, subject), *_jobs(workspace, subject)]
    if subject.twins:
        lines.append(f"The same recording and its transcripts stay, for {listing(subject.twins)}.")
    callers = {call.caller for call in subject.calls if call.caller}
    if same := sorted({call.call_id for call in subject.others if call.caller in callers}):
        lines.append(f"The same caller is on {listing(same, 50)}.")
    return lines


def left_in_dvc(holdings: Holdings, purge: Purge) -> list[str]:
    lines = [
        f"The DVC remote '{name}' is read by HTTP or is `version_aware`, and was not searched."
        for name in holdings.unsearched
    ]
    # They may be of any call, or of another project's transfer that is still going on.
    lines += [
        f"{place.name} has half-written .tmp files under files/md5. Delete them when DVC is idle."
        for place in holdings.places
        if any(oid.endswith(".tmp") for oid in place.objects)
    ]
    if purge.shared:
        lines.append(
            "Other data in the DVC cache or a remote has the same recording or call ID. It stays."
        )
    return lines


def _shown(path: Path) -> str:
    return os.path.normpath(path)


def _transcripts(workspace: Workspace, subject: Subject, steps: Sequence[Step]) -> set[str]:
    """Outside the workspace, behind a link, or in a folder that the settings no longer name."""
    found = [path for one in transcript_folders(workspace) for path in subject.transcripts_in(one)]
    for call_id, depth in product(subject.ids, ("*", "*/*")):
        named = workspace.root.glob(f"data/{depth}/{glob.escape(quote(call_id, safe=''))}.*")
        found += [path for path in named if subject.transcripts([path.name])]
    going = {step.path.parent.resolve() / step.path.name for step in steps}
    real = {path.resolve() for path in found if path.is_file()}
    return {str(path) for path in real if going.isdisjoint((path, *path.parents))}


def _sources(workspace: Workspace, subject: Subject) -> Iterator[str]:
    for call in subject.calls:
        path = workspace.root / call.source
        if call.source.lower().startswith("s3://"):
            yield call.source
        # An amendment makes our own copy the source.
        elif os.path.exists(path) and not call.source.endswith(call.audio):  # noqa: PTH110
            yield _shown(path)


def _packs(workspace: Workspace, subject: Subject) -> Iterator[str]:
    for pack in sent_packs(workspace):
        if held := [sent.call_id for sent in pack.calls if sent.call_id in subject.ids]:
            yield (
                f"Pack {pack.pack_id} of {pack.at:%Y-%m-%d} held {listing(held)}. Whoever was sent "
                "it has a copy, and so does what they sent back."
            )


def _jobs(workspace: Workspace, subject: Subject) -> Iterator[str]:
    """Uploads that a vendor was never seen to delete."""
    store = open_store(workspace)
    for folder in sorted(store.path(".jobs").glob("*/")):
        journals = Journals(replace(store, bucket=None), folder.name)
        for key in (key for key in journals.begun() if subject.has_recording(recording_of(key))):
            with suppress(InputError):
                jobs = [job for part in journals.load(key).parts.values() for job in part.jobs]
                if names := [job.id or job.upload or job.name for job in jobs]:
                    yield f"{folder.name} may still hold the audio, as {listing(names)}."
