"""Numbers as the page and the terminal write them."""

import math
from collections.abc import Sequence

from callbench.analysis.findings import Rate

NOT_MEASURED = "not measured"


def percent(rate: float | None) -> str:
    """Never rounds something to nothing, or nearly all to all."""
    if rate is None:
        return NOT_MEASURED
    if 0 < rate < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= rate < 1 else f"{rate:,.1%}"


def interval(rate: float | None, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "no interval"
    if rate == 0 and high < 1:
        return f"under {max(high, 0.001):.1%}"
    return f"{low * 100:,.1f}–{high:,.1%}"


def with_interval(found: Rate) -> str:
    """As in '3.1% (2.0–4.2%)'."""
    if found.rate is None:
        return NOT_MEASURED
    return f"{percent(found.rate)} ({interval(found.rate, found.low, found.high)})"


def span(least: str, most: str) -> str:
    """As in '3% to 5%', or '3%' where both ends are written alike."""
    return least if least == most else f"{least} to {most}"


def points(difference: float, signed: bool = False) -> str:
    """Percentage points, with a second or third decimal where the first would be zero."""
    size = abs(difference) * 100
    decimals = 1 if size >= 0.095 or not size else 2 if size >= 0.0095 else 3
    sign = "−" if difference < 0 else "+" if signed and difference else ""
    return f"{sign}{size:,.{decimals}f}"


def gap(difference: float, low: float | None, high: float | None, signed: bool = False) -> str:
    """As in '1.2 points (0.4 to 2.0)'."""
    bounds = ""
    if low is not None and high is not None:
        bounds = f" ({points(low, signed)} to {points(high, signed)})"
    return f"{points(difference, signed)} points{bounds}"


def dollars(usd: float) -> str:
    """Prices by the minute differ in the hundredths of a cent."""
    return "<$0.0001" if 0 < usd < 0.00005 else f"${usd:,.4f}"


def rounded(value: float, digits: int) -> int:
    return int(float(f"{value:.{digits}g}"))


def money(usd: float) -> str:
    """A yearly sum, which is an estimate, to three significant digits."""
    return f"${rounded(usd, 3):,}" if usd >= 100 else f"${usd:.2f}".removesuffix(".00")


def per_hundred(rate: float | None) -> str:
    return percent(rate or 0).removesuffix("%").replace("<", "under ").replace(">", "over ")


def wait(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s" if seconds >= 0.05 else "<0.1 s"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.1f} min"


def roughly(count: int) -> str:
    """Rounded up to two significant digits."""
    unit = 10 ** max(len(str(count)) - 2, 0)
    return f"{math.ceil(count / unit) * unit:,}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def joined(names: Sequence[str], most: int = 4) -> str:
    """As in 'a, b and c'."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def ticks(largest: float, least: float = 0.01) -> list[float]:
    """Round figures from zero to just past `largest`, or to `least`, for an axis."""
    least = max(largest, least) / 5
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= least * 0.999)
    return [step * number for number in range(math.ceil(least * 5 / step) + 1)]
