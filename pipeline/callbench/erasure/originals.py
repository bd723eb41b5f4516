"""The copies of a call that are not callbench's to erase."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from callbench.config.workspace import Workspace
from callbench.corpus.packs import read_packs
from callbench.erasure.folders import Step
from callbench.erasure.history import in_git
from callbench.erasure.rules import recording_of
from callbench.erasure.subject import Subject, quarter_folders, vendors_folders
from callbench.errors import InputError, listing
from callbench.store.journal import Journals
from callbench.store.transcripts import open_store


def left_to_do(
    workspace: Workspace,
    subject: Subject,
    steps: Sequence[Step],
    logs: Mapping[Path, set[str]],
    unlisted_remotes: Sequence[str],
    *,
    shared: bool,
) -> list[str]:
    lines = [
        f"Your call log {_shown(path)} lists {listing(sorted(found))}."
        for path, ids in logs.items()
        if (found := ids & subject.ids)
    ]
    lines += [f"Your recording: {source}" for source in sorted(set(_sources(workspace, subject)))]
    going = {step.path.resolve() for step in steps}
    for folder in dict.fromkeys(vendors_folders(workspace)):
        files = (path for path in subject.transcripts_in(folder) if path.resolve() not in going)
        lines += [f"A vendor's transcript: {_shown(path)}" for path in files]
    logs_of = [path for path, ids in logs.items() if ids & subject.ids]
    if tracked := in_git(workspace, [*(step.path for step in steps), *logs_of]):
        lines.append(f"Git's history has {listing(tracked)}. `git filter-repo` can rewrite it.")
    lines += [*_packs(workspace, subject), *_jobs(workspace, subject)]
    if subject.twins:
        lines.append(f"The same recording and its transcripts stay, for {listing(subject.twins)}.")
    callers = {call.caller for call in subject.calls if call.caller}
    if same := sorted({call.call_id for call in subject.others if call.caller in callers}):
        lines.append(f"The same caller is on {listing(same, 50)}.")
    lines += [
        f"The DVC remote '{name}' is read by HTTP or is `version_aware`, and was not searched."
        for name in unlisted_remotes
    ]
    if shared:
        lines.append(
            "Other data in the DVC cache or a remote has the same recording or call ID. It stays."
        )
    return lines


def _shown(path: Path) -> str:
    return os.path.normpath(path)


def _sources(workspace: Workspace, subject: Subject) -> Iterator[str]:
    for call in subject.calls:
        path = workspace.root / call.source
        if call.source.lower().startswith("s3://"):
            yield call.source
        # An amendment makes our own copy the source.
        elif os.path.exists(path) and not call.source.endswith(call.audio):  # noqa: PTH110
            yield _shown(path)


def _packs(workspace: Workspace, subject: Subject) -> Iterator[str]:
    for own in (None, *quarter_folders(workspace)):
        with suppress(InputError):
            for pack in read_packs(replace(workspace, own=own)):
                if held := [sent.call_id for sent in pack.calls if sent.call_id in subject.ids]:
                    yield (
                        f"Pack {pack.pack_id} of {pack.at:%Y-%m-%d} held {listing(held)}. Whoever "
                        "was sent it has a copy, and so does what they sent back."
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
