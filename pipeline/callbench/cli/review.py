"""`callbench review`: the confidential pages, from the folder that `score` wrote."""

from pathlib import Path
from typing import Annotated

import typer

from callbench.console import say
from callbench.errors import counted, listing


def review(
    folder: Annotated[
        Path, typer.Argument(metavar="SCORE_DIR", help="The --out folder of `callbench score`.")
    ],
    calls: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A call log with the audio, if `score` was given none."),
    ] = None,
) -> None:
    """Write a page for each scored call, to read its errors and hear them."""
    from callbench.analysis.review.folder import read_review
    from callbench.reports.review.pages import write_review

    found = read_review(folder, calls)
    index, silent = write_review(found, folder / "review", folder / "review" / "audio")
    if not any(call.source.recording for call in found.calls):
        say("The pages have no audio. To hear the calls, give --calls a log with an audio column.")
    elif silent:
        say(
            f"Warning: no audio for {counted(len(silent), 'call')}: {listing(silent, 5)}. "
            "Each page says why."
        )
    print(f"{counted(len(found.calls), 'call')} to review. The pages are confidential: {index}")
