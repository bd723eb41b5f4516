"""Checks that each engine can run, made without running it."""

from importlib.util import find_spec

from callbench.config.engines import FilesEngine, LocalEngine, RemoteEngine, WhisperXEngine
from callbench.config.workspace import Workspace
from callbench.doctor.inputs import unreadable
from callbench.doctor.notes import Remarks
from callbench.engines.guards import check_access
from callbench.engines.registry import make_adapter
from callbench.engines.whisper_models import is_at_hand
from callbench.errors import InputError, counted, listing
from callbench.stages import orders
from callbench.stages.context import Context


def engine(workspace: Workspace, now: Context | None, name: str) -> Remarks:
    entry = workspace.settings.engines[name]
    if isinstance(entry, FilesEngine):
        return _files(workspace, now, name, entry)
    if isinstance(entry, RemoteEngine):
        return _remote(workspace, now, name, entry)
    return _local(workspace, entry)


def _files(workspace: Workspace, now: Context | None, name: str, entry: FilesEngine) -> Remarks:
    folder = workspace.resolve(entry.path)
    if now is None:
        if not folder.is_dir():
            yield "note", f"{folder} is not there yet. It needs a transcript of each sampled call."
        else:
            yield "ok", f"{folder} is there."
        return
    files, calls = now.files_of(name), [call.call_id for call in now.calls_of(name)]
    if calls and not files:
        raise InputError(
            f"{folder} has no transcript of a sampled call. Name each by its call ID, such as "
            f"{calls[0]}.txt; `callbench holdout show --calls` lists the calls."
        )
    yield from unreadable(files.values())
    if missing := [call_id for call_id in calls if call_id not in files]:
        lacks = f"{folder} lacks {counted(len(missing), 'call')}"
        yield "note", f"{lacks}, whose words would all count as errors: {listing(missing, 5)}."
    else:
        yield "ok", f"{folder} has all {counted(len(calls), 'call')}."


def _remote(workspace: Workspace, now: Context | None, name: str, entry: RemoteEngine) -> Remarks:
    if now and name not in orders.unsent(now):
        yield "ok", "Its transcripts are all stored, so it needs no key."
        return
    remedy = "If it may, add `approved: {value}` to its entry."
    check_access({name: make_adapter(entry, workspace.root)}, remedy)
    yield "ok", "It is set up. Nothing was sent to try it."


def _local(workspace: Workspace, entry: LocalEngine) -> Remarks:
    if workspace.settings.cluster:
        _require("prefect_dask", "dask", "`cluster`")
        yield "note", "It runs on the cluster, which is not checked."
        return
    if isinstance(entry, WhisperXEngine):
        _require("whisperx", "whisperx", "This kind")
    if is_at_hand(entry.model, workspace.root):
        yield "ok", f"{entry.model} is on this machine."
    else:
        yield "note", f"{entry.model} is not on this machine. A run asks Hugging Face for it."


def _require(module: str, extra: str, needer: str) -> None:
    if not find_spec(module):
        raise InputError(f"{needer} needs `pip install '.[{extra}]'` in a clone of callbench.")


def budget(now: Context) -> Remarks:
    if found := orders.unsent(now):
        orders.check_cost(now, found)
        yield "ok", "What is left to send is within it."
