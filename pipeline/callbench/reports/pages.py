"""Filling in a template, and writing a page beside its JSON."""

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
from callbench.errors import counted
from callbench.files import write_json, write_text
from callbench.reports import figures
from callbench.stats.intervals import MIN_CLUSTERS

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, /, **values: object) -> str:
    return environment().get_template(template).render(values)


def write_page(path: Path, page: str, document: object) -> None:
    """Writes the page, and its figures to a .json file of the same name."""
    write_json(path.with_suffix(".json"), document)
    write_text(path, page)


@cache
def environment() -> Environment:
    """With what every page may use. Each page is given its own words when it is rendered."""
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
        number="{:,}".format,
        sentence=figures.sentence,
    )
    pages.globals.update(interval=figures.interval, version=__version__, MIN_CLUSTERS=MIN_CLUSTERS)
    return pages


@pass_context
def _marked(context: Context, name: str) -> Markup:
    """An engine's name, and any tags that the page's `engine_marks` has for it."""
    marks = context.get("engine_marks", {}).get(name, ())
    return Markup(" ").join([name, *map(Markup('<span class="tag">{}</span>').format, marks)])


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
