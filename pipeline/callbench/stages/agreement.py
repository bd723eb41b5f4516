"""The `agreement` stage."""

from pathlib import Path

from callbench.analysis.agreement import measure_agreement
from callbench.analysis.findings import Agreement
from callbench.console import say
from callbench.corpus.passes import double_pass_calls, double_passes
from callbench.corpus.references import report_strays
from callbench.errors import counted
from callbench.reports.references import floor_figure
from callbench.stages.context import Context
from callbench.stages.findings import load_findings, save_findings


def run(now: Context) -> None:
    workspace, manifest, passes = now.workspace, now.manifest, _passes(now)
    report_strays(workspace.second_pass, manifest)
    found = None
    if calls := [call for call in manifest.calls if call.call_id in passes]:
        found = measure_agreement(passes, manifest.weighted(calls), now.rules)
    save_findings(_path(now), found)
    say(f"Noise floor: {floor_figure(found)}.")
    if waiting := set(double_pass_calls(workspace, manifest)) - passes.keys():
        say(f"A second person has {counted(len(waiting), 'call')} to do in `callbench annotate`.")


def read_agreement(now: Context) -> Agreement | None:
    return load_findings(_path(now), Agreement) if _passes(now) else None


def _passes(now: Context) -> dict[str, tuple[Path, Path]]:
    """Diagnostic calls were picked for being hard, and would raise the floor."""
    picked = {call.call_id for call in now.manifest.part("diagnostic")}
    passes = double_passes(now.workspace, now.manifest)
    return {call_id: files for call_id, files in passes.items() if call_id not in picked}


def _path(now: Context) -> Path:
    return now.workspace.work / "agreement.json"
