"""The `quarterly` section, and calendar quarters."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator

from callbench.config.base import Section
from callbench.config.sample import MAX_SAMPLE_CALLS
from callbench.errors import InputError, suggestion

_SPELLINGS = (
    r"(?P<year>[12]\d{3})[ _/-]?Q(?P<number>[1-4])",
    r"Q(?P<number>[1-4])[ _/-]?(?P<year>[12]\d{3})",
)


@dataclass(frozen=True, order=True)
class Quarter:
    year: int
    number: int

    @classmethod
    def parse(cls, text: str) -> "Quarter":
        for spelling in _SPELLINGS:
            if found := re.fullmatch(spelling, text.strip(), re.I):
                return cls(int(found["year"]), int(found["number"]))
        raise InputError(f"'{text}' is not a quarter. Write it like 2026Q4.")

    @classmethod
    def of(cls, day: date) -> "Quarter":
        return cls(day.year, (day.month + 2) // 3)

    def __str__(self) -> str:
        return f"{self.year}Q{self.number}"

    def __add__(self, quarters: int) -> "Quarter":
        year, index = divmod(4 * self.year + self.number - 1 + quarters, 4)
        return Quarter(year, index + 1)

    @property
    def start(self) -> date:
        return date(self.year, 3 * self.number - 2, 1)

    @property
    def end(self) -> date:
        """The first day after it."""
        return (self + 1).start


class Quarterly(Section):
    # Such as America/Chicago. By default, this machine's.
    time_zone: str | None = None
    # Calls in each fresh sample. By default, as many as the holdout has.
    size: int | None = Field(None, ge=1, le=MAX_SAMPLE_CALLS)
    # When to look for references, a late log and engines that were down, as a cron line.
    check: str = "0 7 * * *"
    # How long a late log or an outage is waited out. Two weeks covers the new year's holidays.
    wait_days: int = Field(14, ge=0, le=90)
    retries: int = Field(2, ge=0, le=10)
    retry_wait_s: float = Field(30, ge=0, le=3600)
    # For a whole quarter. By default, the same as the bake-off's.
    budget_usd: float | None = Field(None, ge=0)
    # A saved Prefect notification block, such as slack-webhook/speech-team.
    block: str | None = None

    @property
    def zone(self) -> str:
        from tzlocal import get_localzone_name

        return self.time_zone or get_localzone_name() or "UTC"

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.zone)).date()

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None and name not in (known := available_timezones()):
            hint = suggestion(name, known)
            near = hint if hint.startswith("Did") else "Write it like America/Chicago."
            raise ValueError(f"unknown time zone '{name}'. {near}".removesuffix("."))
        return name

    @field_validator("block", mode="before")
    @classmethod
    def _block_name(cls, name: object) -> object:
        """The message never quotes it, since it may be a secret address."""
        if name is not None and not re.fullmatch(r"[a-z0-9-]+/[a-z0-9-]+", str(name)):
            raise ValueError(
                "give a block's type and name, as in slack-webhook/speech-team. A webhook's "
                "address goes in the environment variable CALLBENCH_WEBHOOK_URL"
            )
        return name
