"""`callbench run` and `callbench dvc`, for an installation that puts no `dvc` on the path."""

from pathlib import Path
from typing import Annotated

import typer

# Options that are not ours go to DVC.
PASS_THROUGH = {"ignore_unknown_options": True}
_Arguments = Annotated[list[str] | None, typer.Argument(metavar="[DVC ARGUMENTS]...")]


def run(arguments: _Arguments = None) -> None:
    """Run the bake-off: the same as `dvc repro`, whose arguments it takes."""
    from callbench.config.workspace import open_workspace
    from callbench.stages.launch import run_dvc

    # Ours are clearer than DVC's messages about the settings, which would come first.
    workspace = open_workspace()
    if run_dvc(workspace.root, ["repro", *(arguments or ())]).returncode:
        raise typer.Exit(2)


def dvc(arguments: _Arguments = None) -> None:
    """Run any other DVC command, such as `push` or `pull`."""
    from callbench.stages.launch import run_dvc

    raise typer.Exit(run_dvc(Path(), arguments or ["--help"]).returncode)
