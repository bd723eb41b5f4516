"""The `inject` stage. `watch` imports it, so its heavy imports are inside its functions."""

from pathlib import Path
from typing import TYPE_CHECKING

from callbench.config.inject import EXAMPLE
from callbench.console import say
from callbench.errors import InputError, listing
from callbench.stages.context import Context
from callbench.stages.findings import load_findings, save_findings

if TYPE_CHECKING:
    from callbench.analysis.inject.findings import InjectionFindings
    from callbench.analysis.inject.plan import Material

# These change how the stage runs, and never what it finds.
_INCIDENTAL = {"max_runs", "concurrency"}


def fingerprint(now: Context, name: str) -> object:
    """The engines' confusions are not here: they follow from the stage's other dependencies."""
    settings = now.workspace.settings.inject[name]
    outcomes = now.workspace.resolve(settings.outcomes) if settings.outcomes else None
    if outcomes and not outcomes.is_file():
        raise InputError(f"params.yaml: inject.{name}.outcomes: {outcomes} is not a file.")
    return {
        "settings": settings.model_dump(mode="json", exclude=_INCIDENTAL),
        "agent": _agent_sha256(now, name),
        "outcomes": outcomes and now.hashes.file(outcomes),
        "engines": now.contenders,
    }


def run(now: Context, name: str) -> None:
    from callbench.agents.inject.runs import Kept
    from callbench.analysis.inject.orders import carry_out, make_order
    from callbench.reports.inject.section import summary
    from callbench.reports.spreadsheet import write_csv

    workspace = now.workspace
    if not now.contenders:
        save_findings(_findings_file(now, name), None)
        say("Every engine is marked as a trial, so there is no holdout to give the agent.")
        return
    # Beside the stage's folder, since DVC deletes that before a rerun.
    kept = Kept(workspace.work / "agent-replies" / f"{name}.jsonl", _agent_sha256(now, name))
    order = make_order(_material(now), workspace.settings.inject[name], workspace.root, kept)
    marking = carry_out(order)
    write_csv(marking.table(), _findings_file(now, name).with_name("runs.csv"))
    save_findings(_findings_file(now, name), marking.findings)
    say(summary(marking.findings))
    if workspace.settings.inject[name].agent != EXAMPLE:
        say(_watched(now, name))
    if _agent_sha256(now, name) != kept.agent_sha256:
        say(
            "Warning: the agent's files changed while it ran, so the next run will ask it "
            "everything again. If it writes to one, end that file's name in .log."
        )


def _watched(now: Context, name: str) -> str:
    from callbench.agents.inject.source import agent_files

    files = agent_files(now.workspace.settings.inject[name], now.workspace.root)
    names = listing(sorted({path.name for path in files})) or "none found"
    return (
        f"The agent runs afresh when its files change: {names}. List any others under `files`, "
        "and give it a new `label` after any other change, as of its model."
    )


def read_findings(now: Context, name: str) -> "InjectionFindings":
    from callbench.analysis.inject.findings import InjectionFindings

    return load_findings(_findings_file(now, name), InjectionFindings)


def _findings_file(now: Context, name: str) -> Path:
    return now.workspace.work / "inject" / name / "findings.json"


def _agent_sha256(now: Context, name: str) -> str:
    from callbench.agents.inject.source import agent_sha256

    return agent_sha256(now.workspace.settings.inject[name], now.workspace.root, now.hashes)


def _material(now: Context) -> "Material":
    from callbench.analysis.inject.plan import Material
    from callbench.stages.tables import stored_transcripts

    workspace = now.workspace
    hypotheses = {engine: stored_transcripts(workspace, engine) for engine in now.contenders}
    calls = [call for call in now.manifest.part("holdout") if call.call_id in now.references]
    synthetic = any(call.synthetic for call in calls)
    return Material(now.manifest.weighted(calls), now.references, hypotheses, now.rules, synthetic)
