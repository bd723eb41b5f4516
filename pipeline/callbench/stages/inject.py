"""The `inject` stage. `watch` imports it, so its heavy imports are inside its functions."""

from typing import TYPE_CHECKING

from callbench.files import write_json
from callbench.stages.context import Context

if TYPE_CHECKING:
    from callbench.analysis.inject_findings import InjectionFindings


def fingerprint(now: Context, name: str) -> object:
    return None


def run(now: Context, name: str) -> None:
    write_json(now.workspace.work / "inject" / name / "findings.json", None)


def read_findings(now: Context, name: str) -> "InjectionFindings":
    raise NotImplementedError
