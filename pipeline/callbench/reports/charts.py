"""What all charts share: their look, and becoming SVG to put inside a page."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Narrow enough that a phone shows its text at a readable size.
SIZE_INCHES = (5.6, 3.7)
_COLOURS = ("#14508c", "#b35900", "#17212b", "#00765a", "#8c3f75")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X")
_DASHES = ("-", "--", ":", "-.")
_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "callbench",  # or else the IDs in the file differ from run to run
    "text.parse_math": False,  # a label may hold dollar signs
    "font.size": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#505c69",
}


class Look(NamedTuple):
    """Keywords for `Axes.plot`. Markers and dashes tell series apart without colour."""

    color: str
    marker: str
    linestyle: str


def looks() -> Iterator[Look]:
    return map(Look, cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES))


@contextmanager
def new_figure(size_inches: tuple[float, float] = SIZE_INCHES) -> Iterator["Figure"]:
    """Draw, and call `inline_svg`, inside the block."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _SETTINGS]):
        yield Figure(figsize=size_inches, layout="constrained")


def inline_svg(figure: "Figure") -> Markup:
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # Inside a page it needs no prologue or namespaces, and its style sheet would apply to the page.
    body = svg.getvalue()
    body = re.sub(r' xmlns(:\w+)?="[^"]*"|<style.*?</style>', "", body[body.index("<svg") :])
    return Markup(re.sub(r"'DejaVu Sans'[^;\"]*", "inherit", body))


def compact(svg: Markup) -> Markup:
    """Eight engines make 24 charts, so spare digits, spaces and names of groups are dropped."""
    text = re.sub(r"(\.\d\d)\d+", r"\1", re.sub(r'<g id="[^"]*"', "<g", svg))
    return Markup(re.sub(r"\s+", " ", text).replace("> <", "><"))
