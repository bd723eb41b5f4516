"""Sampled calls that have been excluded since, as when a caller withdraws consent."""

from callbench.config.workspace import Workspace
from callbench.corpus.manifest import Manifest
from callbench.errors import InputError, counted, listing
from callbench.files import json_sha256, write_text
from callbench.hashes import Hashes


def _can_exclude(workspace: Workspace) -> bool:
    return bool(workspace.settings.sample.exclude) and workspace.call_log.is_file()


def excluded_since(workspace: Workspace, manifest: Manifest) -> list[str]:
    """By today's log and settings. A call that the log no longer lists is not excluded."""
    if not _can_exclude(workspace):
        return []
    import pyarrow as pa
    import pyarrow.compute as pc

    from callbench.corpus.strata import marked
    from callbench.formats.call_log import read_call_log

    path, marks = workspace.call_log, workspace.settings.sample.exclude
    columns = dict.fromkeys(mark.column for mark in marks)
    log = read_call_log(path, workspace.settings.call_log, columns, need_audio=False)
    log = log.filter(pc.is_in(log["call_id"], pa.array([c.call_id for c in manifest.calls])))
    found = (log["call_id"].filter(marked(log, mark, path)).to_pylist() for mark in marks)
    return sorted(set().union(*found))


def require_none_excluded(workspace: Workspace, manifest: Manifest, hashes: Hashes) -> None:
    """Reads the log only where it, the marks or the sample changed since the last pass."""
    if not _can_exclude(workspace):
        return
    settings, passed = workspace.settings, workspace.work / "exclusions.txt"
    state = json_sha256(
        [
            hashes.file(workspace.call_log),
            [section.model_dump() for section in (settings.call_log, *settings.sample.exclude)],
            [call.call_id for call in manifest.calls],
        ]
    )
    if passed.exists() and passed.read_bytes() == state.encode():
        return
    if excluded := excluded_since(workspace, manifest):
        raise InputError(
            f"By `sample.exclude`, {workspace.call_log} now excludes "
            f"{counted(len(excluded), 'sampled call')}: {listing(excluded)}. To replace each from "
            f'its own cell, run `callbench holdout amend{workspace.option} --reason "..."`.'
        )
    write_text(passed, state)
