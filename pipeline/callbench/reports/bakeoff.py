"""Writes the bake-off: a page and its JSON to send out, and tables to keep in."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from jinja2 import (
    BytecodeCache,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    pass_context,
)
from jinja2.bccache import Bucket
from jinja2.runtime import Context
from markupsafe import Markup

from callbench import __version__
from callbench.analysis.blinding import published
from callbench.analysis.breakdowns import THIN_CALLS
from callbench.analysis.findings import Bakeoff
from callbench.analysis.words import WEIGHTY_CLASSES
from callbench.errors import counted
from callbench.files import write_json, write_text
from callbench.reports import capture, confidence, figures, inject, purchase
from callbench.reports.answers import answers, marks, settlement
from callbench.reports.cost_chart import cost_chart
from callbench.reports.experiments import WORDINGS, effect_verdict, experiment_answer
from callbench.reports.grading import grading_cautions
from callbench.reports.references import bias_finding, within_floor
from callbench.reports.spectrum import spectrum_svg
from callbench.reports.spreadsheet import write_csv
from callbench.reports.tables import write_tables
from callbench.stats.comparisons import pair_alpha
from callbench.stats.intervals import MIN_CLUSTERS
from callbench.stress.clips import COPIES

TEMPLATES = Path(__file__).with_name("templates")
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
    template = environment().get_template("bakeoff.html")
    page = template.render(b=shown, answers=answers(shown), review=f"review/{prefix}", stem=name)
    write_json(folder / f"{name}.json", shown.to_json())
    write_text(folder / f"{name}.html", _fitted(write_tables(page, folder / "tables", name), name))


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


@pass_context
def _marked(context: Context, name: str) -> Markup:
    tags = (
        Markup('<span class="tag">{}</span>').format(m) for m in marks(context["b"].engines[name])
    )
    return Markup(" ").join([name, *tags])


class _Compiled(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # the folder is full, or was cleaned away during a long run
            super().dump_bytecode(bucket)


def _compiled() -> BytecodeCache | None:
    """Compiling the pages takes longer than scoring a small job, so Jinja keeps the result.

    It uses a private folder among the temporary files, and checks each template's source.
    """
    try:
        return _Compiled(pattern=f"callbench-{__version__}-%s.cache")
    except (OSError, RuntimeError):  # there is no such folder, or it is somebody else's
        return None


@cache
def environment() -> Environment:
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=_compiled(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        percent=figures.percent,
        points=figures.points,
        roughly=figures.roughly,
        dollars=figures.dollars,
        money=figures.money,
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
        purchase=purchase,
        cost_chart=cost_chart,
        interval=figures.interval,
        ticks=figures.ticks,
        spectrum_svg=spectrum_svg,
        bias_finding=bias_finding,
        within_floor=within_floor,
        effect_verdict=effect_verdict,
        experiment_answer=experiment_answer,
        grading_cautions=grading_cautions,
        WORDINGS=WORDINGS,
        WEIGHTY_CLASSES=WEIGHTY_CLASSES,
        COPIES=COPIES,
        THIN_CALLS=THIN_CALLS,
        MIN_CLUSTERS=MIN_CLUSTERS,
        pair_alpha=pair_alpha,
    )
    return pages
