"""Checks of DVC and the disk."""

import shutil
from tempfile import TemporaryFile

from callbench.config.scaffold import outdated_stages
from callbench.config.workspace import Workspace
from callbench.doctor.notes import Remarks
from callbench.errors import InputError, listing
from callbench.stages.context import Context
from callbench.stages.launch import run_dvc

# Sampled audio is kept in the holdout, the archive and DVC's cache.
AUDIO_COPIES = 3
# Five minutes of two-channel, 8 kHz WAV, for a sample that is not drawn yet.
TYPICAL_CALL_BYTES = 10_000_000
# For transcripts, scores and reports.
SPARE_BYTES = 200_000_000


def pipeline(workspace: Workspace) -> Remarks:
    listed = run_dvc(workspace.root, ["stage", "list", "--fail"], capture=True)
    if listed.returncode:
        raise InputError(
            f"DVC cannot read the workspace: {listed.stdout.strip()}\n"
            "It needs params.yaml in UTF-8, with no `capture:` or `inject:` left empty. "
            "`callbench init . --update` restores its own files."
        )
    if stages := outdated_stages(workspace.root):
        yield (
            "note",
            f"dvc.yaml differs from this release's in {listing(stages)}. Unless you changed it "
            "on purpose, run `callbench init . --update`.",
        )
    else:
        yield "ok", "dvc.yaml is this release's, and DVC reads it."


def disk(workspace: Workspace, now: Context | None) -> Remarks:
    with TemporaryFile(dir=workspace.root):
        pass
    if now is None:
        audio = workspace.settings.sample.size * TYPICAL_CALL_BYTES * AUDIO_COPIES
    elif workspace.archive.exists():
        audio = 0
    else:
        copies = (workspace.holdout / call.audio for call in now.manifest.calls)
        audio = sum(copy.stat().st_size for copy in copies if copy.exists()) * (AUDIO_COPIES - 1)
    needed, free = audio + SPARE_BYTES, shutil.disk_usage(workspace.root).free
    room = f"{free / 1e9:,.1f} GB is free, and a run needs about {needed / 1e9:,.1f} GB."
    if free >= needed:
        yield "ok", room
    else:
        # Before the draw, the need is a guess.
        yield "note" if now is None and free >= SPARE_BYTES else "mend", f"{room} Free some space."


def backup(workspace: Workspace) -> Remarks:
    remote = run_dvc(workspace.root, ["remote", "default"], capture=True)
    if remote.returncode:
        yield (
            "note",
            "Paid transcripts and references are on this disk only. Run "
            "`dvc remote add --default backup PLACE`, and `dvc push` after each run.",
        )
    else:
        yield "ok", f"`dvc push` copies the archive to the remote '{remote.stdout.strip()}'."
