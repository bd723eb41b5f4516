"""Writes the bake-off: a page and its JSON to send out, and tables to keep in."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from callbench.analysis.breakdowns import THIN_CALLS
from callbench.analysis.findings import Bakeoff
from callbench.errors import counted
from callbench.files import write_json, write_text
from callbench.reports import capture, confidence, figures, inject
from callbench.reports.answers import answers, marks, pair_gap, settlement
from callbench.reports.experiments import WORDINGS, effect_verdict, experiment_answer
from callbench.reports.grading import grading_cautions
from callbench.reports.references import bias_finding, within_floor
from callbench.reports.spectrum import spectrum_svg
from callbench.reports.spreadsheet import write_csv
from callbench.stats.comparisons import pair_alpha
from callbench.stats.intervals import MIN_CLUSTERS
from callbench.stress.clips import COPIES

TEMPLATES = Path(__file__).with_name("templates")


def write_report(bakeoff: Bakeoff, folder: Path, name: str = "bakeoff") -> None:
    """Writes NAME.html, NAME.json and review/*.csv, whose names start NAME- unless "bakeoff"."""
    prefix = "" if name == "bakeoff" else f"{name}-"
    page = (
        environment()
        .get_template("bakeoff.html")
        .render(
            b=bakeoff,
            answers=answers(bakeoff),
            review=f"review/{prefix}",
        )
    )
    for table_name, table in bakeoff.review.items():
        write_csv(table, folder / "review" / f"{prefix}{table_name}.csv")
    write_json(folder / f"{name}.json", bakeoff.to_json())
    write_text(folder / f"{name}.html", page)


@pass_context
def _marked(context: Context, name: str) -> Markup:
    tags = (
        Markup('<span class="tag">{}</span>').format(m) for m in marks(context["b"].engines[name])
    )
    return Markup(" ").join([name, *tags])


def load_templates() -> None:
    """Compiles the pages ahead of their use, for a caller that has time to spare."""
    for name in environment().list_templates():
        environment().get_template(name)


@cache
def environment() -> Environment:
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        percent=figures.percent,
        points=figures.points,
        gap=pair_gap,
        dollars=figures.dollars,
        wait=figures.wait,
        marked=_marked,
        duration=figures.duration,
        joined=figures.joined,
        counted=counted,
        settlement=settlement,
        number="{:,}".format,
        sentence=figures.sentence,
    )
    pages.globals.update(
        confidence=confidence,
        capture=capture,
        inject=inject,
        interval=figures.interval,
        ticks=figures.ticks,
        spectrum_svg=spectrum_svg,
        bias_finding=bias_finding,
        within_floor=within_floor,
        effect_verdict=effect_verdict,
        experiment_answer=experiment_answer,
        grading_cautions=grading_cautions,
        WORDINGS=WORDINGS,
        COPIES=COPIES,
        THIN_CALLS=THIN_CALLS,
        MIN_CLUSTERS=MIN_CLUSTERS,
        pair_alpha=pair_alpha,
    )
    return pages
