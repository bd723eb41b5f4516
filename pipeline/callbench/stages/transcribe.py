"""The `transcribe` stage."""

from contextlib import suppress

from callbench.config.engines import RemoteEngine
from callbench.console import say
from callbench.corpus.references import report_strays
from callbench.engines.adapter import Adapter
from callbench.engines.base import Recording
from callbench.engines.guards import cost_usd
from callbench.engines.registry import make_adapter, make_engine
from callbench.engines.runner import run_engine
from callbench.errors import InputError, counted
from callbench.formats.transcripts import read_transcript
from callbench.stages import orders
from callbench.stages.context import Context
from callbench.stages.tables import index_path, write_checked
from callbench.store.transcripts import Request, Store, open_store


def run(now: Context, name: str) -> None:
    workspace, calls = now.workspace, now.calls_of(name)
    settings, store = workspace.settings, open_store(workspace)
    entry = settings.engines[name]
    orders.guard(now)
    if folder := now.folder_of(name):
        report_strays(folder, now.manifest)
    engine = make_engine(entry, workspace.root, now.hashes, now.files_of(name), settings.cluster)
    recordings = [Recording(c.call_id, workspace.holdout / c.audio, c.audio_sha256) for c in calls]
    done = run_engine(name, engine, recordings, store, settings.run_label)
    done.check()

    rows = []
    failures: list[str] = []
    adapter = make_adapter(entry, workspace.root) if isinstance(entry, RemoteEngine) else None
    for call, recording in zip(calls, recordings, strict=True):
        request = Request(recording.sha256, engine.identity(recording), settings.run_label)
        try:
            transcript = read_transcript(store.path(done.keys[call.call_id]))
        except InputError as error:
            hint = "" if folder else f" `callbench retry {name}` asks for it again."
            raise InputError(f"Call {call.call_id}: {error}{hint}") from error
        failures += filter(None, [transcript.failure])
        rows.append(
            {
                "call_id": call.call_id,
                "key": done.keys[call.call_id],
                "failed": transcript.failure is not None,
                "model": transcript.model,
                "words": transcript.word_count,
                "end_s": transcript.end_s,
                "duration_s": call.duration_s,
            }
            # Nobody knows how long supplied files took, or how many tries.
            | ({} if folder else _service(store, request, adapter))
        )
    if calls and len(failures) == len(calls):
        remedy = (
            f"Files must be named by call ID, such as {calls[0].call_id}.txt; "
            "`callbench holdout show --calls` lists the calls."
            if folder
            else f"If the fault has passed, run `callbench retry {name}`."
        )
        raise InputError(
            f"Engine '{name}' has no transcript of any sampled call ({failures[0]}). Check its "
            f"entry in params.yaml. {remedy}"
        )
    if failures and not folder:
        say(
            f"{name} failed on {counted(len(failures), 'call')} ({failures[0]}). "
            f"`callbench retry {name}` asks again."
        )
    path = index_path(workspace, name)
    write_checked(workspace, "transcripts", rows, path, f"Engine '{name}'")


def _service(store: Store, request: Request, adapter: Adapter | None) -> dict[str, object]:
    *earlier, key = store.history(request)
    outcome = store.outcome(key)
    attempts = outcome.attempts + len(earlier)
    for failed in earlier:
        with suppress(InputError):  # damage is one reason to ask again
            attempts += store.outcome(failed).attempts - 1
    sent_s = (response.duration_s or 0 for response in outcome.responses)
    return {
        "turnaround_s": outcome.turnaround_s,
        "cost_usd": cost_usd(adapter, sent_s) if adapter else None,
        "attempts": attempts,
        "adapted": outcome.adapted,
    }
