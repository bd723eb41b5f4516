"""`callbench retry`."""

from typing import Annotated

import typer

from callbench.console import say
from callbench.errors import InputError, counted, suggestion


def retry(
    engines: Annotated[
        list[str] | None, typer.Argument(metavar="[ENGINE]...", help="[default: all]")
    ] = None,
) -> None:
    """Have the next `dvc repro` ask again for the calls that engines failed on."""
    from callbench.agents.capture.plan import capture_requests
    from callbench.config.workspace import open_workspace
    from callbench.engines.runner import reopen_failures
    from callbench.stages.context import context
    from callbench.stages.orders import probe_requests, requests
    from callbench.store.transcripts import open_store

    workspace = open_workspace()
    listed = workspace.settings.engines
    for name in engines or ():
        if name not in listed:
            raise InputError(f"params.yaml lists no engine '{name}'. {suggestion(name, listed)}")
    with context(workspace) as now:
        for name in engines or listed:
            if folder := now.folder_of(name):
                say(f"{name}: nothing to ask. Put any missing transcripts in {folder}.")
            elif count := reopen_failures(requests(now, name).values(), open_store(workspace)):
                say(f"{name}: the next `dvc repro` asks again for {counted(count, 'call')}.")
            else:
                say(f"{name}: no failed call is left to mark.")
            clips = {
                "probe": [request for _, request in probe_requests(now, name)],
                "spoken ID": [r for _, r in capture_requests(workspace, name, now.hashes)],
            }
            for noun, asked in clips.items():
                if count := reopen_failures(asked, open_store(workspace)):
                    say(f"{name}: the next `dvc repro` asks again for {counted(count, noun)}.")
