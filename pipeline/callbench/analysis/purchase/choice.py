"""Each engine's yearly cost, its requirements judged by their intervals, and the choice left."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from callbench.analysis.findings import DraftBias, EngineFindings, Rate
from callbench.analysis.purchase.findings import Check, Cost, Purchase, Result, Volume
from callbench.analysis.purchase.service import SLOW_QUANTILE
from callbench.analysis.purchase.volume import volume
from callbench.analysis.study import Delivery, Needs, Study
from callbench.analysis.tallies import proportion
from callbench.analysis.verdict import verdict
from callbench.records import Call
from callbench.stats.comparisons import ROUNDING, Comparison
from callbench.stats.intervals import Design


def purchase(
    study: Study,
    calls: Sequence[Call],
    design: Design,
    engines: Mapping[str, EngineFindings],
    comparisons: Sequence[Comparison],
    bias: DraftBias,
) -> Purchase:
    """`engines` are the ranked ones, in order of rank."""
    needs, yearly = study.needs, volume(study, calls, design)
    costs = {n: cost for n, e in engines.items() if (cost := _cost(n, e, needs, yearly))}

    def check(name: str, what: str, limit: float) -> Check:
        if what == "turnaround_s":
            return _turnaround(study.engines[name].deliveries, calls, design, limit)
        if what in ("usd_per_minute", "usd_per_year"):
            return _price(costs.get(name), yearly, what, limit)
        engine = engines[name]
        rate = {
            "wer": Rate(rate=engine.wer, low=engine.low, high=engine.high),
            "slot_errors": engine.words.slots.errors,
            "invented_text": engine.failure_kinds["invented"].calls,
        }[what]
        return _judged(rate.rate, rate.low, rate.high, limit)

    checks = {
        name: {what: check(name, what, limit) for what, limit in needs.limits.items()}
        for name in (engines if needs.limits else ())
    }
    advertised = {n: needs.advertised_wer[n] for n in engines if n in needs.advertised_wer}
    found = Purchase(yearly, costs, advertised, needs.limits, checks, {}, None, None)
    return with_choice(found, engines, comparisons, study.looks, bias, design.calls)


def with_choice(
    found: Purchase,
    engines: Mapping[str, EngineFindings],
    comparisons: Sequence[Comparison],
    looks: int,
    bias: DraftBias,
    calls: int,
) -> Purchase:
    """The intervals hold for all pairs at once, and so for whichever engines are left."""
    results = {
        name: _overall({check.result for check in checks.values()})
        for name, checks in found.checks.items()
    }
    left = {name: engine for name, engine in engines.items() if results.get(name) != "fails"}
    pairs = [pair for pair in comparisons if pair.first in left and pair.second in left]
    return replace(
        found,
        results=results,
        choice=verdict(left, pairs, looks, bias, calls) if left else None,
        best_passing=next((name for name in left if results.get(name) == "passes"), None),
    )


def _overall(results: Collection[Result]) -> Result:
    if "fails" in results:
        return "fails"
    return "passes" if all(result == "passes" for result in results) else "undecided"


def _cost(name: str, engine: EngineFindings, needs: Needs, yearly: Volume) -> Cost | None:
    """A fixed charge is the whole cost of an engine that has no price by the minute."""
    rate, fixed = needs.usd_per_minute.get(name), needs.usd_per_year.get(name)
    billed = rate is None and engine.service.usd_per_minute is not None
    if billed:
        rate = engine.service.usd_per_minute
    if rate is None and fixed is None:
        return None
    rate, fixed = rate or 0.0, fixed or 0.0

    def total(minutes: float | None) -> float | None:
        return fixed if not rate else None if minutes is None else fixed + rate * minutes

    minutes = yearly.minutes_per_year
    return Cost(
        source="billed" if billed else "given",
        usd_per_minute=rate if not fixed else rate + fixed / minutes if minutes else None,
        fixed_usd=fixed,
        usd_per_year=total(minutes),
        low=total(yearly.low),
        high=total(yearly.high),
    )


def _judged(value: float | None, low: float | None, high: float | None, limit: float) -> Check:
    if value is None:
        return Check("not measured")
    slack = ROUNDING * max(limit, 1)
    if high is not None and high <= limit + slack:
        return Check("passes", value, low, high)
    fails = low is not None and low > limit + slack
    return Check("fails" if fails else "undecided", value, low, high)


def _price(cost: Cost | None, yearly: Volume, what: str, limit: float) -> Check:
    if cost is None:
        return Check("not measured")
    if what == "usd_per_year":
        found = _judged(cost.usd_per_year, cost.low, cost.high, limit)
        by_volume = cost.usd_per_year != cost.fixed_usd
        least = cost.fixed_usd
    else:
        low = high = cost.usd_per_minute
        if by_volume := bool(cost.fixed_usd):
            low = cost.high / yearly.high if cost.high and yearly.high else None
            high = cost.low / yearly.low if cost.low and yearly.low else None
        found = _judged(cost.usd_per_minute, low, high, limit)
        least = (cost.usd_per_minute or 0) - cost.fixed_usd / (yearly.minutes_per_year or 1)
    # No volume would bring it below `least`.
    if found.value is not None and _judged(least, least, least, limit).result == "fails":
        return replace(found, result="fails")
    # Nobody has said that the log holds all the traffic, so no contract should rest on it.
    if by_volume and yearly.logged_calls and found.value is not None:
        return replace(found, result="undecided")
    return found


def _turnaround(
    deliveries: Mapping[str, Delivery], calls: Sequence[Call], design: Design, limit_s: float
) -> Check:
    """A transcript that never came is late."""
    if all(one.turnaround_s is None for one in deliveries.values()):
        return Check("not measured")
    sent = [deliveries.get(call.call_id) for call in calls]
    known = [bool(one and (one.failed or one.turnaround_s is not None)) for one in sent]
    late = [bool(one and (one.failed or (one.turnaround_s or 0) > limit_s)) for one in sent]
    share = proportion(design.subset(known), late)
    return _judged(share.rate, share.low, share.high, 1 - SLOW_QUANTILE)
