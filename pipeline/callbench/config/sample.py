"""How the sample is drawn."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from callbench.config.base import LISTED, Section

# Beyond this the references alone would take person-years.
MAX_SAMPLE_CALLS = 100_000


def _as_text(value: object) -> object:
    """YAML reads `true` as a flag."""
    return str(value).lower() if isinstance(value, bool) else value


Values = Annotated[tuple[Annotated[str, BeforeValidator(_as_text)], ...], LISTED]


class _OfColumn(Section):
    column: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        return {"column": value} if isinstance(value, str) else value


class Stratum(_OfColumn):
    """A column as it stands, or banded, cut to its commonest values, or searched for a pattern."""

    name: str | None = None
    bands: tuple[float, ...] = ()
    top: int | None = Field(None, ge=1)
    pattern: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.column

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(map(bool, (self.bands, self.top, self.pattern))) > 1:
            raise ValueError("give only one of bands, top and pattern")
        if any(low >= high for low, high in pairwise(self.bands)):
            raise ValueError("list the edges of the bands in rising order")
        return self


class Mark(_OfColumn):
    """Calls whose column says yes; or holds one of `values`; or holds anything but `unless`."""

    values: Values = ()
    unless: Values = ()

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.values and self.unless:
            raise ValueError("give values or unless, not both")
        return self


class Diagnostic(Mark):
    size: int = Field(20, ge=1, le=MAX_SAMPLE_CALLS)


class Sample(Section):
    size: int = Field(100, ge=1, le=MAX_SAMPLE_CALLS)
    strata: Annotated[tuple[Stratum, ...], LISTED] = ()
    holdout: float = Field(0.8, gt=0, le=1)
    seed: int = Field(1, ge=0)
    allocation: Literal["proportional", "equal"] = "proportional"
    # Three leaves two in the holdout, the fewest that show any spread within a cell.
    min_per_cell: int = Field(3, ge=0)
    exclude: Annotated[tuple[Mark, ...], LISTED] = ()
    diagnostic: Diagnostic | None = None
    # Caller IDs that many people share, such as a dialler's or a switchboard's.
    shared_callers: Values = ()

    @model_validator(mode="after")
    def _distinct_strata(self) -> Self:
        labels = [stratum.label for stratum in self.strata]
        if len(set(labels)) < len(labels):
            raise ValueError("two strata have the same name; give one its own with `name`")
        return self
