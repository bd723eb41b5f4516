"""`callbench doctor`."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from callbench.cli.options import AsJson


def doctor(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", exists=True, file_okay=False)] = Path(),
    as_json: AsJson = False,
) -> None:
    """Check a workspace, and say what to do next. Sends nothing."""
    from callbench.doctor.checkup import check_up, next_step

    notes = []
    for note in check_up(folder):
        notes.append(note)
        if not as_json:
            text = textwrap.indent(f"{note.topic}: {note.text}", " " * 7).lstrip()
            print(f"{note.status:<7}{text}", flush=True)
    if as_json:
        print(json.dumps({"checks": list(map(asdict, notes)), "next": next_step(notes)}, indent=1))
    else:
        print(f"\nNext: {next_step(notes)}")
    if any(note.status == "mend" for note in notes):
        raise typer.Exit(2)
