"""Words for error injection: its section, which calls them as `inject.NAME`, and the terminal."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import NamedTuple

from callbench.analysis.findings import Rate
from callbench.analysis.inject.findings import Injected, InjectionFindings, Replay, Results
from callbench.errors import counted
from callbench.reports.figures import interval, percent, points, span, with_interval
from callbench.reports.terminal import aligned, for_terminal
from callbench.stats.intervals import MIN_CLUSTERS

OPERATORS = {
    "number": "Number, date or time confused",
    "negation": "Negation dropped",
    "name": "Name swapped",
    "merge": "Two turns merged",
}
CARRIED = (
    "Where an engine never misheard a call’s own numbers or names, the call got what it wrote for "
    "others of the same kind."
)
_AN_ERROR = {
    "number": "a confused number, date or time",
    "negation": "a dropped negation",
    "name": "a swapped name",
    "merge": "two merged turns",
}
# The others use no confusions, and so are the same for every engine.
_BY_ENGINE = ("number", "name")
# Most runs on the same text differ from the first.
_UNSTEADY = 0.5
_LACKS = {
    "no places": "the calls have none to change",
    "no confusions": "this engine made no such error to draw from",
    "not English": "the calls are not in English",
    "no golden calls": "the agent failed on these calls' references",
}


class Row(NamedTuple):
    error: str
    engine: str | None  # None where it is the same for every engine
    results: Results
    lack: str | None = None
    unchanged: Rate | None = None  # silent wrong actions on the same calls, with no error
    carried: int = 0


def rows(found: InjectionFindings) -> Iterator[Row]:
    """The agent's own variation, and then each kind of error."""
    lack = None if found.variation.calls else _LACKS["no golden calls"]
    yield Row("None: same text again", None, found.variation, lack)
    several = len(_rates(found)) > 1
    for same in zip(*(engine.injected for engine in found.engines.values()), strict=True):
        first = same[0]
        error = OPERATORS[first.operator] + f", in {_share(first.rate)} of places" * several
        own = first.operator in _BY_ENGINE and first.lack not in ("no places", "not English")
        for name, each in zip(found.engines if own else [None], same, strict=False):
            lack = each.lack and _LACKS[each.lack]
            yield Row(error, name, each.results, lack, each.unchanged, each.carried)


def _share(rate: float) -> str:
    return f"{rate * 100:g}%"


def _rates(found: InjectionFindings) -> list[float]:
    return sorted({each.rate for engine in found.engines.values() for each in engine.injected})


def rates_used(found: InjectionFindings) -> str:
    return " or ".join(map(_share, _rates(found)))


def replays(found: InjectionFindings) -> dict[str, Replay]:
    """Against the true outcomes, where there are any."""
    return {name: e.against_outcomes or e.against_golden for name, e in found.engines.items()}


def headline(found: InjectionFindings) -> str:
    sentences = []
    if found.ceiling:
        sentences.append(
            f"On correct text the agent gets {with_interval(found.ceiling)} of "
            f"{counted(found.ceiling.total, 'call')} right, which is its ceiling."
        )
    if rates := [r.failed.rate for r in replays(found).values() if r.failed.rate is not None]:
        share = span(percent(min(rates)), percent(max(rates)))
        ending = "go wrong" if found.ceiling else "end differently from the correct text"
        own = next(iter(replays(found).values())).agent.rate
        if own and not found.ceiling:
            ending += f", as {percent(own)} do when that text is given again"
        sentences.append(f"On the engines’ own transcripts, {share} of calls {ending}.")
    return " ".join([*sentences, _clearest_risk(found)])


def _clearest_risk(found: InjectionFindings) -> str:
    tried = [(each, name) for name, e in found.engines.items() for each in e.injected]
    if not any(each.results.calls for each, _ in tried):
        return "No error could be injected into these calls."
    if not (harmful := [(each, name) for each, name in tried if each.results.wrong.count]):
        if not found.with_action:
            return "The agent took no action at all, so this shows nothing about errors."
        failed = any(each.results.failed.count for each, _ in tried)
        ending = ", but some made the agent fail." if failed else "."
        return f"No injected error led to a wrong action{ending}"
    worst, name = max(harmful, key=lambda pair: _surest(pair[0]))
    usual = worst.unchanged.rate or 0
    if usual and (worst.results.wrong.low or 0) <= usual:
        return (
            f"The agent changed its actions in {with_interval(found.variation.wrong)} of runs on "
            "unchanged text, and no injected error is shown to do worse than that."
        )
    source = f" (as {name} hears it)" if worst.operator in _BY_ENGINE else ""
    source += f" in {_share(worst.rate)} of places" * (len(_rates(found)) > 1)
    return (
        f"The clearest risk is {_AN_ERROR[worst.operator]}{source}: the agent silently did the "
        f"wrong thing in {with_interval(worst.results.wrong)} of trials on "
        f"{counted(worst.results.calls, 'call')}, against {percent(usual)} on their unchanged text."
    )


def _surest(injected: Injected) -> tuple[float, float]:
    """By the lower bound, so that one call's bad luck does not lead the section."""
    wrong, usual = injected.results.wrong, injected.unchanged.rate or 0
    return (wrong.low or 0) - usual, (wrong.rate or 0) - usual


def cautions(found: InjectionFindings) -> list[str]:
    said = []
    judged = found.calls - found.without_golden
    if found.with_action * 2 < judged:
        said.append(
            f"The agent took an action in {found.with_action or 'none'} of the "
            f"{counted(judged, 'reference')}. Where it does nothing, an error has little to spoil."
        )
    if found.with_action and not found.with_question:
        said.append(
            "The agent never asked a question, so no error counts as caught. If one of its tools "
            "does ask, name it in the setting “questions”."
        )
    if (found.variation.wrong.rate or 0) > _UNSTEADY:
        said.append(
            "The agent seldom does the same thing twice. If an argument may differ freely, as a "
            "note or a request ID does, name it in the setting “ignore”."
        )
    if found.failures:
        causes = ", ".join(f"{cause}: {count:,}" for cause, count in found.failures.items())
        said.append(
            f"The agent failed in {sum(found.failures.values()):,} of {counted(found.runs, 'run')} "
            f"({causes}). None of those counts as absorbed."
        )
    if found.without_golden:
        said.append(
            f"It failed on the reference itself in {counted(found.without_golden, 'call')}, "
            "where there is then nothing to compare an injected error with."
        )
    if found.with_unknown_speaker and not found.both_sides:
        said.append(
            f"In {counted(found.with_unknown_speaker, 'call')} the reference does not say which "
            "turns are the caller’s, so errors may also fall on the agent’s own words."
        )
    if any(row.results.calls > 0 and row.results.wrong.low is None for row in rows(found)):
        said.append(f"A figure with no interval rests on fewer than {MIN_CLUSTERS} callers.")
    return said


def added(replay: Replay) -> tuple[str, str]:
    """The recogniser's share, and its interval. Either may be below zero."""
    rate, low, high = astuple(replay.recogniser)
    text = f"{points(rate)}%" if rate and rate < 0 else percent(rate)
    if low is not None and low < 0:
        return text, f"{points(low)} to {points(high)}%"
    return text, interval(rate, low, high)


def summary(found: InjectionFindings) -> str:
    """For a terminal, with no line end after the last line."""
    table: list[tuple[str, ...]] = [
        ("Error", "Calls", "Silent wrong action", "Caught", "Absorbed", "Agent failed")
    ]
    notes = []
    for error, engine, results, lack, *_ in rows(found):
        label = f"{error}: {engine}" if engine else error
        if lack:
            notes.append(f"{label}: not measured, as {lack}.")
        else:
            others = (
                percent(own.rate) for own in (results.caught, results.absorbed, results.failed)
            )
            table.append((label, f"{results.calls:,}", with_interval(results.wrong), *others))
    split = [("Own transcripts", "Calls", "Went wrong", "Agent's share", "Recogniser's share")]
    split += [
        (
            name,
            f"{replay.failed.total:,}",
            percent(replay.failed.rate),
            percent(replay.agent.rate),
            "{} ({})".format(*added(replay)),
        )
        for name, replay in replays(found).items()
    ]
    if any(row.carried for row in rows(found)):
        notes.append(CARRIED)
    if not found.ceiling:
        notes.append("With no true outcomes, the agent's share is only its own variation.")
    if found.synthetic:
        notes.append("These calls are made up, so the figures say nothing about real ones.")
    sentences = [headline(found), *(f"Note: {note}" for note in (*notes, *cautions(found)))]
    return for_terminal([*aligned(table), "", *aligned(split)], sentences)
