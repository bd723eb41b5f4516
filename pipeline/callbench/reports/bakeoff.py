"""Writes the bake-off: a page and its JSON to send out, and tables to keep in."""

import re
from pathlib import Path

from callbench.analysis.breakdowns import THIN_CALLS
from callbench.analysis.findings import Bakeoff
from callbench.analysis.privacy.blinding import published
from callbench.analysis.words import WEIGHTY_CLASSES
from callbench.reports import purchase
from callbench.reports.answers import answers, marks, settlement
from callbench.reports.cost_chart import cost_chart
from callbench.reports.experiments import WORDINGS, effect_verdict, experiment_answer
from callbench.reports.figures import ticks
from callbench.reports.grading import grading_cautions
from callbench.reports.pages import render, write_page
from callbench.reports.references import bias_finding, within_floor
from callbench.reports.spectrum import spectrum_svg
from callbench.reports.spreadsheet import write_csv
from callbench.reports.tables import write_tables
from callbench.stats.comparisons import pair_alpha
from callbench.stress.clips import COPIES

# Keys to the page, which an earlier run may have left, and which would now be wrong.
_OCCASIONAL = ("key", "groups", "changes")
MOST_PAGE_BYTES = 1_990_000
_FOLDED = re.compile(r"(?<=</summary>).*?(?=</details>)", re.S)


def write_report(bakeoff: Bakeoff, folder: Path, name: str = "bakeoff") -> None:
    """Writes NAME.html, NAME.json and tables/NAME-*.csv, and the confidential review/*.csv.

    The names of those start with NAME- too, unless it is "bakeoff".
    """
    prefix = "" if name == "bakeoff" else f"{name}-"
    for table_name in _OCCASIONAL:
        (folder / "review" / f"{prefix}{table_name}.csv").unlink(missing_ok=True)
    for table_name, table in bakeoff.review.items():
        write_csv(table, folder / "review" / f"{prefix}{table_name}.csv")
    shown = published(bakeoff)
    page = render("bakeoff.html", b=shown, review=f"review/{prefix}", stem=name, **_words(shown))
    page = _fitted(write_tables(page, folder / "tables", name), name)
    write_page(folder / f"{name}.html", page, shown.to_json())


def _words(bakeoff: Bakeoff) -> dict[str, object]:
    """What the sections' templates call."""
    words: dict[str, object] = {
        "answers": answers(bakeoff),
        "engine_marks": {name: marks(engine) for name, engine in bakeoff.engines.items()},
        "purchase": purchase,
        "settlement": settlement,
        "cost_chart": cost_chart,
        "ticks": ticks,
        "spectrum_svg": spectrum_svg,
        "bias_finding": bias_finding,
        "within_floor": within_floor,
        "effect_verdict": effect_verdict,
        "experiment_answer": experiment_answer,
        "grading_cautions": grading_cautions,
        "pair_alpha": pair_alpha,
        "WORDINGS": WORDINGS,
        "WEIGHTY_CLASSES": WEIGHTY_CLASSES,
        "COPIES": COPIES,
        "THIN_CALLS": THIN_CALLS,
    }
    if bakeoff.confidence or bakeoff.capture or bakeoff.inject:
        # `score` needs none of these.
        from callbench.reports.capture import section as capture
        from callbench.reports.confidence import section as confidence
        from callbench.reports.inject import section as inject

        words |= {"confidence": confidence, "capture": capture, "inject": inject}
    return words


def _fitted(page: str, name: str) -> str:
    """Gives up folded details, the largest first, until the page is small enough to email."""
    note = (
        '<p class="note">Left out, to keep this file small enough to email. '
        f"The figures are in <code>tables/{name}-*.csv</code>.</p>"
    )
    while len(page.encode()) > MOST_PAGE_BYTES:
        largest = max(_FOLDED.findall(page), key=len, default="")
        if len(largest) <= len(note):
            break
        page = page.replace(largest, note)
    return page
