"""`callbench stage`, which is what dvc.yaml runs."""

from importlib import import_module
from typing import Annotated, Literal

import typer

from callbench.errors import InputError, suggestion

Stage = Literal[
    "sample",
    "watch",
    "references",
    "audio",
    "transcribe",
    "score",
    "probe",
    "screen",
    "check",
    "agreement",
    "confidence",
    "capture",
    "inject",
    "report",
    "archive",
]
# The stages that run once for each entry of a section of the settings.
_ONE_FOR_EACH = {
    "transcribe": "engines",
    "score": "engines",
    "probe": "engines",
    "capture": "capture",
    "inject": "inject",
}


def stage(name: Stage, entry: Annotated[str, typer.Argument()] = "") -> None:
    """Run one stage of the pipeline. `dvc repro` does this for you."""
    from callbench.config.workspace import open_workspace
    from callbench.stages.context import context

    workspace = open_workspace()
    run = import_module(f"callbench.stages.{name}").run
    if name == "sample":
        run(workspace)
        return
    section = _ONE_FOR_EACH.get(name)
    if section and entry not in (known := getattr(workspace.settings, section)):
        raise InputError(f"params.yaml: {section} has no '{entry}'. {suggestion(entry, known)}")
    with context(workspace) as now:
        run(now, entry) if section else run(now)
