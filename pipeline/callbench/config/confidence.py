"""The `confidence` section."""

from typing import Self

from pydantic import Field, model_validator

from callbench.config.base import Section, Switchable

# Far past any real cost in any currency, and far short of overflowing a sum.
MOST_COST = 1e12


class Costs(Section):
    """What each outcome costs, in any one unit."""

    wrong: float = Field(gt=0, le=MOST_COST)  # acting on a wrong value
    repeat: float = Field(ge=0, le=MOST_COST)  # asking the caller again
    human: float = Field(gt=0, le=MOST_COST)  # handing over to a person
    # Of the wrong values that are asked again: the share that the repeat puts right, and the share
    # that is committed all the same. The rest go to a person.
    repeat_fixes: float = Field(0, ge=0, le=1)
    repeat_misses: float = Field(0, ge=0, le=1)

    @model_validator(mode="after")
    def _shares_of_one_whole(self) -> Self:
        if self.repeat_fixes + self.repeat_misses > 1:
            raise ValueError("the shares that a repeat fixes and misses add up to more than 1")
        return self


class Confidence(Switchable):
    # Without them there are no thresholds.
    costs: Costs | None = None
