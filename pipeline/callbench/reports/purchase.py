"""Costs, requirements and what separates tied engines, in plain words."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence

from callbench.analysis.findings import Bakeoff, EngineFindings, Rate
from callbench.analysis.purchase.findings import Volume
from callbench.errors import counted
from callbench.reports.figures import dollars, joined, money, percent, rounded, span, wait

LIMIT_NAMES = {
    "wer": "word errors",
    "slot_errors": "wrong details",
    "invented_text": "invented text",
    "usd_per_minute": "price",
    "usd_per_year": "yearly cost",
    "turnaround_s": "speed",
}
# Waits vary by this much from one hour to the next.
CLEARLY_FASTER = 1.5
# What computing time is given for, where the buyer's volume is not known.
HOURS_OF_CALLS = 1000
_SEPARATING_RATES: dict[str, Callable[[EngineFindings], Rate]] = {
    "gets clearly fewer amounts, dates and numbers wrong": lambda e: e.words.slots.errors,
    "invents text on clearly fewer calls": lambda e: e.failure_kinds["invented"].calls,
    "fails on clearly fewer calls": lambda e: e.failure_rate,
}


def setting(b: Bakeoff, key: str) -> str:
    """Where the user gives one of the `report` settings."""
    return f"--{key.replace('_', '-')}" if b.scope == "folders" else f"report.{key}"


def example(b: Bakeoff, key: str, name: str, value: str) -> str:
    """A setting for one engine, as it would be typed."""
    if b.scope == "folders":
        return f"{setting(b, key)} {shlex.quote(f'{name}={value}')}"
    return f"{key}: {{{name}: {value}}}"


def limit_text(what: str, limit: float) -> str:
    match what:
        case "usd_per_minute":
            return f"at most {dollars(limit)} a minute"
        case "usd_per_year":
            return f"at most ${limit:,.0f}"
        case "turnaround_s":
            return f"9 in 10 within {limit:,g} s"
    return f"at most {limit * 100:g}%" + (" of calls" if what == "invented_text" else "")


def limits_with(b: Bakeoff, name: str, *results: str) -> str:
    """As in 'your limits on price and speed'."""
    found = [LIMIT_NAMES[w] for w, c in b.purchase.checks[name].items() if c.result in results]
    return f"your limit{'s' if len(found) > 1 else ''} on {joined(found, len(found))}"


def requirements_met(b: Bakeoff, name: str) -> str:
    match b.purchase.results[name]:
        case "passes":
            return f"{name} meets your requirements."
        case "fails":
            return f"{name} fails {limits_with(b, name, 'fails')}."
    return f"{name} is not shown to meet {limits_with(b, name, 'undecided', 'not measured')}."


def standing(b: Bakeoff, shortlist: Sequence[str]) -> Iterator[str]:
    """How the engines named as the answer, and any that ranks above them, meet the requirements."""
    results, best, name = b.purchase.results, b.purchase.best_passing, shortlist[0]
    if not results:
        return
    passing = [each for each in shortlist if results[each] == "passes"]
    if len(passing) == len(shortlist):
        yield f"{'Each' if shortlist[1:] else 'It'} meets your requirements."
    elif passing[1:]:
        yield f"Of them, only {joined(passing)} are shown to meet all your requirements."
    else:
        if not shortlist[1:]:
            yield requirements_met(b, name)
        elif not best:
            yield "No engine is yet shown to meet all your requirements."
        if best:
            alone = list(results.values()).count("passes") == 1
            subject = f"Only {best} is" if alone else f"{best} is the most accurate that is"
            yield f"{subject} shown to meet all your requirements."
    if (first := b.verdict.ranking[0]) != name:
        yield f"{first} ranks first, but fails {limits_with(b, first, 'fails')}."


def separators(b: Bakeoff, tied: Sequence[str]) -> list[str]:
    """Sentences on the cost, details and speed of engines whose accuracy is too close to call."""
    found = []
    prices = comparable_costs(b, tied)
    if len(prices) > 1:
        first, second, *_ = sorted(prices, key=prices.__getitem__)
        if prices[first] < prices[second]:
            yearly = [b.purchase.costs[name].usd_per_year for name in (first, second)]
            saving = prices[second] - prices[first]
            by = f"{money(saving)} a year" if None not in yearly else f"{dollars(saving)} a minute"
            known = "" if len(prices) == len(tied) else " with a known price"
            found.append(f"{first} is the cheapest{known}, by {by}.")
    for better, rate_of in _SEPARATING_RATES.items():
        rates = {name: rate_of(b.engines[name]) for name in tied}
        (fewest, own), *others = sorted(rates.items(), key=lambda item: item[1].rate or 0)
        if own.high is not None and all(own.high < (other.low or 0) for _, other in others):
            found.append(f"{fewest} {better} ({percent(own.rate)}).")
    waits = {n: s for n in tied if (s := b.engines[n].service.median_turnaround_s) is not None}
    if len(waits) == len(tied):
        first, second, *_ = sorted(tied, key=waits.__getitem__)
        if waits[first] * CLEARLY_FASTER < waits[second]:
            found.append(f"{first} is the fastest, at {wait(waits[first])} a call.")
    return found


def comparable_costs(b: Bakeoff, names: Sequence[str]) -> dict[str, float]:
    """By the year where all that have a cost have one, and else by the minute."""
    costs = {name: b.purchase.costs[name] for name in names if name in b.purchase.costs}
    yearly = {n: c.usd_per_year for n, c in costs.items() if c.usd_per_year is not None}
    if len(yearly) == len(costs):
        return yearly
    return {
        name: cost.usd_per_minute for name, cost in costs.items() if cost.usd_per_minute is not None
    }


def volume_text(volume: Volume) -> str:
    """As in '500,000 calls a year of 4.2 minutes each'."""
    if volume.calls_per_year is None or volume.minutes_per_call is None:
        return f"{volume.minutes_per_year:,.0f} minutes of calls a year"
    minutes = volume.minutes_per_call
    length = f"{minutes * 60:.0f} seconds" if minutes < 1 else f"{round(minutes, 1):g} minutes"
    if volume.logged_calls:
        return (
            f"an estimated {rounded(volume.calls_per_year, 2):,} calls a year, averaging {length}"
        )
    return f"{volume.calls_per_year:,.0f} calls a year, averaging {length}"


def missing_volume(b: Bakeoff) -> str:
    volume = b.purchase.volume
    wanted = [] if volume.calls_per_year else ["calls_per_year"]
    wanted += [] if volume.minutes_per_call else ["minutes_per_call"]
    return joined([setting(b, key) for key in wanted])


def computing(b: Bakeoff, name: str) -> float | None:
    """A local model's hours for a year's calls, or else for `HOURS_OF_CALLS`."""
    share, minutes = b.engines[name].service.computing_share, b.purchase.volume.minutes_per_year
    return None if share is None else share * (minutes / 60 if minutes else HOURS_OF_CALLS)


def hours(count: float) -> str:
    return f"{rounded(count, 2):,}" if count >= 10 else f"{count:.2g}"


def _computing_answer(b: Bakeoff, needed: Mapping[str, float]) -> tuple[str, str]:
    volume = b.purchase.volume
    ends = span(hours(min(needed.values())), hours(max(needed.values())))
    calls = volume_text(volume) if volume.minutes_per_year else f"{HOURS_OF_CALLS:,} hours of calls"
    return (
        f"{ends} hours of computing{' a year' if volume.minutes_per_year else ''}",
        f"For {calls}, on the computer used here. No vendor bills for it. "
        f"Give its cost in dollars as {setting(b, 'usd_per_year')}.",
    )


def _blind_answer(b: Bakeoff, yearly: Sequence[float]) -> tuple[str, str]:
    if not yearly:
        return "Withheld", "No yearly cost is known, and prices would give the engines away."
    least, most = money(yearly[0]), money(yearly[-1])
    said = ["That is over all the engines. Each one’s own cost is withheld."] * (least != most)
    if b.purchase.volume.minutes_per_year:
        said.append(f"For {volume_text(b.purchase.volume)}.")
    if unknown := len(b.verdict.ranking) - len(yearly):
        said.append(f"The cost is not known for {counted(unknown, 'engine')}.")
    return f"{span(least, most)} a year{', where known' if unknown else ''}", " ".join(said)


def cost_answer(b: Bakeoff, shortlist: Sequence[str], rival: str | None) -> tuple[str, str]:
    """A few words, and a sentence or two."""
    if b.blind:
        return _blind_answer(b, b.blind.usd_per_year)
    costs, volume = b.purchase.costs, b.purchase.volume
    priced = comparable_costs(b, shortlist)
    unpriced = [name for name in shortlist if name not in costs]
    lacks = f"No price is known for {joined(unpriced)}"
    needed = {name: count for name in unpriced if (count := computing(b, name))}
    if len(needed) == len(shortlist):
        return _computing_answer(b, needed)
    if len(priced) + len(unpriced) < len(shortlist):
        return "Not measured", f"It depends on your volume. Give that as {missing_volume(b)}."
    if not priced:
        also = "" if volume.minutes_per_year else f", and your volume as {missing_volume(b)}"
        return "Not measured", f"{lacks}. Give it as {setting(b, 'usd_per_minute')}{also}."
    by_year = all(costs[name].usd_per_year is not None for name in priced)
    shown, unit = (money, "a year") if by_year else (dollars, "a minute")
    ends = span(shown(min(priced.values())), shown(max(priced.values())))
    said = []
    if shortlist[1:]:
        said.append(f"{_each(priced, by_year)}.")
    elif rival and not b.purchase.choice:
        said.append(f"That is for {shortlist[0]}.")
    if not by_year:
        said.append(f"The yearly cost is not measured. Give your volume as {missing_volume(b)}.")
    elif any(costs[name].usd_per_year != costs[name].fixed_usd for name in priced):
        said.append(f"For {volume_text(volume)}.")
        low, high = costs[next(iter(priced))].low, costs[next(iter(priced))].high
        if not shortlist[1:] and low is not None and high and money(low) != money(high):
            said.append(f"Allowing for luck in that average, {money(low)} to {money(high)}.")
    else:
        said.append("That is the same whatever your volume.")
    if unpriced:
        said.append(f"{lacks}.")
    elif rival and rival in costs and b.purchase.choice and not shortlist[1:]:
        theirs = costs[rival].usd_per_year if by_year else costs[rival].usd_per_minute
        said += [] if theirs is None else [f"{rival}, the next best, costs {shown(theirs)}."]
    return f"{ends} {unit}{', where known' if unpriced else ''}", " ".join(said)


def _each(prices: Mapping[str, float], by_year: bool) -> str:
    order = sorted(prices, key=prices.__getitem__)
    shown = money if by_year else dollars
    ends = order if len(order) < 4 else [order[0], order[-1]]
    text = joined([f"{shown(prices[name])} for {name}" for name in ends])
    return text if ends == order else f"Between {text}"
