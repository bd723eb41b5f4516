"""What stands in a report's place while there is nothing to measure."""

from pathlib import Path

from callbench import __version__
from callbench.reports.pages import render, write_page


def write_notice(reason: str, folder: Path, name: str) -> None:
    document = {"version": __version__, "call_ids": [], "engines": {}, "comparisons": []}
    page = render("notice.html", reason=reason)
    write_page(folder / f"{name}.html", page, {**document, "notes": [reason]})
