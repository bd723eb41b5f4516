"""Costs, requirements and what separates tied engines, in plain words."""

from collections.abc import Iterator, Mapping, Sequence

from callbench.analysis.findings import Bakeoff
from callbench.analysis.purchase_findings import Volume
from callbench.reports.figures import dollars, joined, money, percent, rounded, wait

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


def setting(b: Bakeoff, key: str) -> str:
    """Where the user gives one of the `report` settings."""
    return f"--{key.replace('_', '-')}" if b.scope == "folders" else f"report.{key}"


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
    if all(results[each] == "passes" for each in shortlist):
        yield f"{'Each' if shortlist[1:] else 'It'} meets your requirements."
    else:
        if not shortlist[1:]:
            yield requirements_met(b, name)
        elif not best:
            yield "No engine is yet shown to meet all your requirements."
        if best:
            alone = list(results.values()).count("passes") == 1
            subject = f"Only {best} is" if alone else f"{best} is the best that is"
            yield f"{subject} shown to meet all your requirements."
    if (first := b.verdict.ranking[0]) != name:
        yield f"{first} ranks first, but fails {limits_with(b, first, 'fails')}."


def separators(b: Bakeoff, tied: Sequence[str]) -> list[str]:
    """Sentences on the cost, details and speed of engines whose accuracy is too close to call."""
    found = []
    prices = comparable_costs(b, tied)
    if len(prices) == len(tied):
        first, second, *_ = sorted(tied, key=prices.__getitem__)
        if prices[first] < prices[second]:
            yearly = [b.purchase.costs[name].usd_per_year for name in (first, second)]
            saving = prices[second] - prices[first]
            by = f"{money(saving)} a year" if None not in yearly else f"{dollars(saving)} a minute"
            found.append(f"{first} is the cheapest, by {by}.")
    slots = {name: b.engines[name].words.slots.errors for name in tied}
    fewest, *others = sorted(tied, key=lambda name: slots[name].rate or 0)
    high = slots[fewest].high
    if high is not None and all(high < (slots[name].low or 0) for name in others):
        rate = percent(slots[fewest].rate)
        found.append(f"{fewest} gets clearly fewer amounts, dates and numbers wrong ({rate}).")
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


def cost_answer(b: Bakeoff, shortlist: Sequence[str], rival: str | None) -> tuple[str, str]:
    """A few words, and a sentence or two."""
    if b.blind:
        return "Withheld", "Prices would give the engines away."
    costs, volume = b.purchase.costs, b.purchase.volume
    priced = comparable_costs(b, shortlist)
    unpriced = [name for name in shortlist if name not in costs]
    lacks = f"No price is known for {joined(unpriced)}. Give it as {setting(b, 'usd_per_minute')}"
    if len(priced) + len(unpriced) < len(shortlist):
        return "Not measured", f"It depends on your volume. Give that as {missing_volume(b)}."
    if not priced:
        also = "" if volume.minutes_per_year else f", and your volume as {missing_volume(b)}"
        return "Not measured", f"{lacks}{also}."
    by_year = all(costs[name].usd_per_year is not None for name in priced)
    shown, unit = (money, "a year") if by_year else (dollars, "a minute")
    ends = dict.fromkeys(shown(end(priced.values())) for end in (min, max))
    said = []
    if shortlist[1:]:
        said.append(f"{_each(priced, by_year)}.")
    elif rival and not b.purchase.choice:
        said.append(f"That is for {shortlist[0]}.")
    if not by_year:
        said.append(f"The yearly cost is not measured. Give your volume as {missing_volume(b)}.")
    elif any(costs[name].usd_per_year != costs[name].fixed_usd for name in priced):
        said.append(f"For {volume_text(volume)}.")
    else:
        said.append("That was given as a fixed charge, whatever your volume.")
    if unpriced:
        said.append(f"{lacks}.")
    elif rival and rival in costs and not shortlist[1:]:
        theirs = costs[rival].usd_per_year if by_year else costs[rival].usd_per_minute
        said += [] if theirs is None else [f"{rival}, the next best, costs {shown(theirs)}."]
    return f"{' to '.join(ends)} {unit}{', where known' if unpriced else ''}", " ".join(said)


def _each(prices: Mapping[str, float], by_year: bool) -> str:
    order = sorted(prices, key=prices.__getitem__)
    shown = money if by_year else dollars
    ends = order if len(order) < 4 else [order[0], order[-1]]
    text = joined([f"{shown(prices[name])} for {name}" for name in ends])
    return text if ends == order else f"Between {text}"
