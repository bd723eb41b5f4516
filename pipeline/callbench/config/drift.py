"""How large a change must be to raise an alarm."""

from typing import Annotated

from pydantic import Field

from callbench.config.base import Section

Points = Annotated[float, Field(ge=0, le=100)]


class DriftLimits(Section):
    """Each is in percentage points. docs/drift.md gives the reasons for the defaults."""

    wer_points: Points = 1.0
    slot_points: Points = 2.0
    flip_points: Points = 1.0
    failure_points: Points = 2.0
