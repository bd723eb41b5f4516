"""What each engine would cost, and whether it meets the buyer's requirements."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from callbench.analysis.findings import Verdict

Result = Literal["passes", "fails", "undecided", "not measured"]


@dataclass(frozen=True)
class Volume:
    calls_per_year: float | None = None
    minutes_per_call: float | None = None
    minutes_per_year: float | None = None
    # The 95% interval of a year's minutes. Where nothing was sampled, both are the figure itself.
    low: float | None = None
    high: float | None = None
    # Where the calls were estimated: the log's calls, and the days that they span.
    logged_calls: int | None = None
    logged_days: int | None = None
    # Whether `minutes_per_call` is the average of the scored calls.
    length_sampled: bool = False


@dataclass(frozen=True)
class Cost:
    # "billed" is a vendor's list price or its entry's, with channels and minimum charges counted.
    source: Literal["given", "billed"]
    # For a minute of call, with any fixed charge spread over the year's minutes.
    usd_per_minute: float | None
    fixed_usd: float
    usd_per_year: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Check:
    """For turnaround, the figures are the share of calls that came later than the limit."""

    result: Result
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Purchase:
    volume: Volume
    # By engine, for those that have one.
    costs: Mapping[str, Cost]
    advertised_wer: Mapping[str, float]
    # By requirement.
    limits: Mapping[str, float]
    # By ranked engine, and then by requirement. Empty where there are none.
    checks: Mapping[str, Mapping[str, Check]]
    results: Mapping[str, Result]
    # The verdict among the engines that fail no requirement. None where every engine fails one.
    choice: Verdict | None
    # The most accurate of those that pass every requirement.
    best_passing: str | None
