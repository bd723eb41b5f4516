"""The `capture` stage. `watch` imports it, so its heavy imports are inside its functions."""

from pathlib import Path
from typing import TYPE_CHECKING

from callbench.agents.capture.plan import engines_of, plan, requests_for
from callbench.config.confidence import Costs
from callbench.console import say
from callbench.errors import counted
from callbench.files import json_sha256
from callbench.stages import orders
from callbench.stages.context import Context
from callbench.stages.findings import load_findings, save_findings
from callbench.store.transcripts import open_store

if TYPE_CHECKING:
    from callbench.analysis.capture.findings import CaptureFindings


def fingerprint(now: Context, name: str) -> object:
    """The keys cover the clips, each engine's settings and any retries."""
    workspace, entry = now.workspace, now.workspace.settings.capture[name]
    planned, store = plan(workspace, name, now.hashes), open_store(workspace)
    engines = {}
    for engine in engines_of(workspace, name):
        asked = requests_for(workspace, engine, now.hashes, planned.clips)
        keys = [store.history(request) for request in asked]
        kind = workspace.settings.engines[engine].kind
        engines[engine] = [json_sha256(keys), orders.undeleted(now, kind, keys)]
    cases = [case for cases in planned if cases for case in cases.cases]
    return {
        "settings": entry.model_dump(mode="json"),
        "costs": (costs := _costs(now, name)) and costs.model_dump(),
        "labels": json_sha256([[c.value, c.bucket, c.text, c.caller, len(c.clips)] for c in cases]),
        "valid_ids": entry.valid_ids and now.hashes.file(workspace.resolve(entry.valid_ids)),
        "store": workspace.settings.store,
        "engines": engines,
    }


def run(now: Context, name: str) -> None:
    from callbench.agents.capture.build import write_takes
    from callbench.agents.capture.cases import combined
    from callbench.agents.capture.hearing import transcribe
    from callbench.analysis.capture.trial import Trial, case_table, judge_capture
    from callbench.engines.registry import make_engine
    from callbench.reports.spreadsheet import write_csv

    workspace, settings = now.workspace, now.workspace.settings
    planned, store = plan(workspace, name, now.hashes), open_store(workspace)
    orders.guard(now)
    heard = {}
    for engine in engines_of(workspace, name):
        asked = requests_for(workspace, engine, now.hashes, planned.clips)
        store.sync(asked)
        lacking = (
            c for c, request in zip(planned.clips, asked, strict=True) if not store.has(request)
        )
        if takes := {c.path: c.take for c in lacking if c.take and not c.path.exists()}:
            write_takes(takes)
        listener = make_engine(
            settings.engines[engine], workspace.root, now.hashes, {}, settings.cluster
        )
        cases = combined([cases for cases in planned if cases])
        heard[engine] = transcribe(f"{engine} (IDs)", listener, cases, store, settings.run_label)
    findings, decisions = judge_capture(Trial(*planned, costs=_costs(now, name)), heard)
    folder = _folder(now, name)
    save_findings(folder / "findings.json", findings)
    write_csv(case_table(planned.judged.cases, decisions, heard), folder / "outcomes.csv")
    for engine, found in findings.engines.items():
        if found.failed_clips:
            say(
                f"{engine} gave no answer to {counted(found.failed_clips, 'spoken ID')}. These "
                f"count as silence. `callbench retry {engine}` asks again."
            )


def read_findings(now: Context, name: str) -> "CaptureFindings":
    from callbench.analysis.capture.findings import CaptureFindings

    return load_findings(_folder(now, name) / "findings.json", CaptureFindings)


def _costs(now: Context, name: str) -> Costs | None:
    settings = now.workspace.settings
    return settings.capture[name].costs or settings.confidence.costs


def _folder(now: Context, name: str) -> Path:
    return now.workspace.work / "capture" / name
