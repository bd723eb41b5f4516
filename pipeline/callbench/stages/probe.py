"""The `probe` stage."""

from pathlib import Path

from callbench.console import say
from callbench.errors import counted
from callbench.stages import orders
from callbench.stages.context import Context
from callbench.stages.findings import load_findings, save_findings
from callbench.stress.plan import rounds
from callbench.stress.results import ProbeResult


def run(now: Context, name: str) -> None:
    results: list[ProbeResult] = []
    if planned := rounds(now.workspace, name, now.hashes):
        from callbench.stress.probing import probe

        orders.guard(now)
        results += probe(now.workspace, name, planned, now.hashes)
    save_findings(_path(now, name), results)
    if failures := [result.failure for result in results if result.failure is not None]:
        say(
            f"{name} gave no answer to {counted(len(failures), 'probe')} ({failures[0]}). These "
            f"count as not measured. `callbench retry {name}` asks again."
        )


def read_results(now: Context, name: str) -> list[ProbeResult]:
    if not (now.workspace.settings.probes.enabled and _path(now, name).exists()):
        return []
    return load_findings(_path(now, name), list[ProbeResult])


def _path(now: Context, name: str) -> Path:
    return now.workspace.work / "probes" / f"{name}.json"
