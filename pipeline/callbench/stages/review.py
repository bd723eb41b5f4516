"""The part of the `report` stage that writes the confidential pages."""

from callbench.analysis.findings import Bakeoff
from callbench.stages.context import Context


def write_pages(now: Context, bakeoff: Bakeoff) -> None:
    pass
