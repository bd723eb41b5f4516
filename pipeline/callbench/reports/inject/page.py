"""The `inject` section as a page of its own."""

from dataclasses import asdict
from pathlib import Path

from callbench import __version__
from callbench.analysis.inject.findings import InjectionFindings
from callbench.reports.inject import section
from callbench.reports.pages import render, write_page


def injection_json(found: InjectionFindings) -> dict[str, object]:
    return {"version": __version__, **asdict(found)}


def write_injection(found: InjectionFindings, path: Path) -> None:
    write_page(path, render("inject.html", found=found, inject=section), injection_json(found))
