"""The `confidence` stage. `watch` imports it, so its heavy imports are inside its functions."""

from typing import TYPE_CHECKING

from callbench.files import write_json
from callbench.stages.context import Context

if TYPE_CHECKING:
    from callbench.analysis.confidence_findings import ConfidenceFindings


def fingerprint(now: Context) -> object:
    return None


def run(now: Context) -> None:
    write_json(now.workspace.work / "confidence" / "findings.json", None)


def read_findings(now: Context) -> "ConfidenceFindings | None":
    return None
