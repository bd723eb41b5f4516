"""The `confidence` section as a page of its own."""

from dataclasses import asdict
from pathlib import Path

from callbench import __version__
from callbench.analysis.confidence.judgement import Judgement
from callbench.files import write_json
from callbench.reports.confidence import section
from callbench.reports.pages import render, write_page


def write_confidence(judgement: Judgement, holdout_share: float, seed: int, folder: Path) -> None:
    split = {"holdout": holdout_share, "seed": seed}
    page = render("confidence.html", c=judgement.findings, split=split, confidence=section)
    document = {"version": __version__, "split": split, **asdict(judgement.findings)}
    write_json(folder / "thresholds.json", judgement.thresholds)
    write_page(folder / "confidence.html", page, document)
