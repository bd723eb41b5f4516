"""The `confidence` section as a page of its own."""

from dataclasses import asdict
from pathlib import Path

from callbench import __version__
from callbench.analysis.confidence import Judgement
from callbench.files import write_json, write_text
from callbench.reports.bakeoff import environment


def write_confidence(judgement: Judgement, holdout_share: float, seed: int, folder: Path) -> None:
    split = {"holdout": holdout_share, "seed": seed}
    template = environment().get_template("confidence.html")
    page = template.render(c=judgement.findings, split=split, version=__version__)
    found = {"version": __version__, "split": split, **asdict(judgement.findings)}
    write_json(folder / "confidence.json", found)
    write_json(folder / "thresholds.json", judgement.thresholds)
    write_text(folder / "confidence.html", page)
