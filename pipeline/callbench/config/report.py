"""The `report` section: what the buyer needs, and what the engines cost and claim.

None of it is part of an engine's entry, so a change here reruns only the report.
"""

from collections.abc import Collection, Iterator
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from callbench.config import quantities
from callbench.config.base import Section
from callbench.config.sample import Values
from callbench.errors import suggestion

# Written out as it must be typed, so that dumped settings load again.
_AS_PERCENT = PlainSerializer(lambda rate: f"{rate * 100:.6f}%", return_type=str)
Wer = Annotated[float, BeforeValidator(quantities.wer), _AS_PERCENT]
Share = Annotated[float, BeforeValidator(quantities.share), _AS_PERCENT]
Count = Annotated[int, BeforeValidator(quantities.count)]
UsdAMinute = Annotated[float, BeforeValidator(quantities.usd_a_minute)]
UsdAYear = Annotated[int, BeforeValidator(quantities.usd_a_year)]


class Requirements(Section):
    """Each is the most that the buyer will accept."""

    wer: Wer | None = None
    slot_errors: Share | None = None
    invented_text: Share | None = None  # of calls
    usd_per_minute: UsdAMinute | None = None
    usd_per_year: UsdAYear | None = None
    turnaround_s: Annotated[float, BeforeValidator(quantities.seconds)] | None = None


class Report(Section):
    calls_per_year: Count | None = None
    minutes_per_call: Annotated[float, BeforeValidator(quantities.minutes_a_call)] | None = None
    minutes_per_year: Count | None = None
    # By engine. A minute is one of call, whatever its channels; the yearly sum is a fixed charge.
    usd_per_minute: dict[str, UsdAMinute] = Field(default_factory=dict)
    usd_per_year: dict[str, UsdAYear] = Field(default_factory=dict)
    advertised_wer: dict[str, Wer] = Field(default_factory=dict)
    requirements: Requirements = Requirements()
    blind: bool = False
    # Strata whose values name nobody, though they may look as if they did.
    show_values: Values = ()

    def strangers(self, engines: Collection[str]) -> Iterator[str]:
        """No error, since an engine may be taken out for a while and its price left in."""
        for key in ("usd_per_minute", "usd_per_year", "advertised_wer"):
            for name in sorted(getattr(self, key).keys() - set(engines)):
                yield f"report.{key}: no engine is named '{name}'. {suggestion(name, engines)}"

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        # YAML reads {calls_per_year: 500,000} as 500, and a key 000 with no value.
        for entries in (value, *(each for each in value.values() if isinstance(each, dict))):
            if any(given is None and str(key)[:1].isdigit() for key, given in entries.items()):
                raise ValueError("a comma inside braces splits a number; write 500000 or 0.006")
        return {key: given for key, given in value.items() if given is not None}

    @model_validator(mode="after")
    def _one_volume(self) -> Self:
        if self.minutes_per_year and (self.calls_per_year or self.minutes_per_call):
            raise ValueError("give minutes_per_year or calls_per_year, not both")
        return self
