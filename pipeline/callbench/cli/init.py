"""`callbench init`."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    demo: Annotated[bool, typer.Option("--demo", help="Include the synthetic calls.")] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Bring a workspace's stages up to this release.")
    ] = False,
) -> None:
    """Make a workspace for a bake-off."""
    from callbench.config.scaffold import make_workspace, update_workspace

    if update:
        written = update_workspace(folder)
        for path, kept in written.items():
            print(f"Wrote {path}." + (f" The old one is now {kept.name}." if kept else ""))
        print("The workspace is up to date.")
        return
    make_workspace(folder, demo=demo)
    print(f"Made a workspace in {folder}.")
    if not demo:
        print("In its params.yaml, point `calls` at your call log and list your engines. Then:")
    run = "dvc repro" if shutil.which("dvc") else "callbench run"
    print(f"  cd {shlex.quote(str(folder))} && {run}")
