"""`callbench quarter`."""

from typing import Annotated

import typer

from callbench.errors import InputError


def quarter(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[QUARTER]", help="Such as 2026Q4. [default: the last to end]"),
    ] = None,
) -> None:
    """Check one quarter for drift, now. Running it again pays for nothing twice."""
    from dataclasses import replace

    from callbench.config.workspace import open_workspace
    from callbench.corpus.holdout import open_holdout
    from callbench.quarterly import calendar

    workspace = open_workspace()
    chosen = calendar.chosen(workspace, name)
    open_holdout(workspace)  # before Prefect, which takes seconds to start

    from callbench.quarterly.checkup import Checkup
    from callbench.quarterly.deploying import run_now
    from callbench.quarterly.telling import summary

    checkup = Checkup(replace(workspace, root=workspace.root.resolve()), chosen)
    before = checkup.begun and checkup.record.reported
    try:
        run_now(checkup)
    except InputError:
        # One engine's fault leaves the others' results standing.
        if checkup.begun and checkup.record.reported not in (None, before):
            print(summary(checkup))
        raise
    print(summary(checkup))
