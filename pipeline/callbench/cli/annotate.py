"""`callbench annotate`."""

from typing import Annotated

import typer

from callbench.cli.options import OfQuarter, Without, open_sample
from callbench.console import say

# Always the same, because a browser keeps unsent typing by address.
PORT = 8765


def annotate(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = PORT,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    without: Without = None,
    quarter: OfQuarter = None,
) -> None:
    """Make the references: draft them from the engines, and correct them in a browser."""
    import webbrowser
    from contextlib import closing, suppress
    from threading import Thread

    from callbench.annotate.desk import Desk
    from callbench.annotate.playback import scratch_folder
    from callbench.annotate.server import HOST, listening, make_server

    workspace = open_sample(quarter)
    with (
        listening(port) as listener,
        # Named for the port, which one server holds at a time, so the next clears up after a crash.
        scratch_folder(workspace.work / f"playback-{listener.getsockname()[1]}") as scratch,
        closing(Desk(workspace, scratch, without or ())) as desk,
    ):
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        say(f"Open {address} to transcribe. Work is saved as it is typed; Ctrl-C stops the page.")
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            make_server(desk).run([listener])
    command = f"callbench quarter {workspace.quarter}" if quarter else "dvc repro"
    say(f"Stopped. `{command}` says what remains, or builds the report.")
