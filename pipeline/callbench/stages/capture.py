"""The `capture` stage. `watch` imports it, so its heavy imports are inside its functions."""

from typing import TYPE_CHECKING

from callbench.files import write_json
from callbench.stages.context import Context

if TYPE_CHECKING:
    from callbench.analysis.capture_findings import CaptureFindings


def fingerprint(now: Context, name: str) -> object:
    return None


def run(now: Context, name: str) -> None:
    write_json(now.workspace.work / "capture" / name / "findings.json", None)


def read_findings(now: Context, name: str) -> "CaptureFindings":
    raise NotImplementedError
