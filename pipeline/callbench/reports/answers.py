"""A buyer's questions, answered in plain words: which engine, how sure, the cost and the risk."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from callbench.analysis.experiments import DEGRADATIONS
from callbench.analysis.findings import Bakeoff, EngineFindings, Sample, Verdict
from callbench.errors import counted
from callbench.reports.figures import (
    gap,
    interval,
    joined,
    per_hundred,
    percent,
    points,
    roughly,
    sentence,
    span,
)
from callbench.reports.purchase import LIMIT_NAMES, cost_answer, limits_with, separators, standing
from callbench.reports.references import uneven_drafts
from callbench.reports.risks import Risk, risks
from callbench.stats.comparisons import Comparison
from callbench.stats.intervals import MIN_CLUSTERS


class Answer(NamedTuple):
    short: str
    text: str


@dataclass(frozen=True)
class Answers:
    headline: str
    which: Answer
    how_sure: Answer
    cost: Answer
    # The gravest first.
    risks: list[Risk]
    notices: list[str]


def answers(bakeoff: Bakeoff) -> Answers:
    """They are about the engines that fail no requirement, where there are any."""
    notices = list(_notices(bakeoff))
    if bakeoff.verdict.outcome == "not measured":
        lack = "The references hold no words" if bakeoff.call_ids else "No call has a reference yet"
        unknown = "Nothing is known of the engines' accuracy. Add references of calls with speech."
        return Answers(
            "Accuracy was not measured",
            Answer("None yet", f"{lack}, so there is nothing to compare the engines with."),
            Answer("Not at all", "No figure for accuracy can be given."),
            Answer(*cost_answer(bakeoff, bakeoff.verdict.ranking, None)),
            [Risk("No evidence", unknown)],
            notices,
        )
    verdict = bakeoff.purchase.choice or bakeoff.verdict
    name, *rivals = verdict.ranking
    leads = [pair for pair in bakeoff.comparisons if pair.first == name and pair.second in rivals]
    return Answers(
        _headline(bakeoff, verdict),
        _which(bakeoff, verdict, leads),
        _how_sure(bakeoff, verdict, leads),
        Answer(*cost_answer(bakeoff, verdict.contenders, next(iter(rivals), None))),
        risks(bakeoff, verdict),
        notices,
    )


def marks(engine: EngineFindings) -> list[str]:
    """What must stand beside an engine's name wherever it is set against others."""
    found = ["drafted references"] if engine.flattered else []
    if engine.treatment in DEGRADATIONS:
        found.append("simulated audio")
    elif engine.treatment:
        found.append("treated audio" if engine.ranked else "experiment")
    return found


def labelled(name: str, engine: EngineFindings) -> str:
    """A name with its marks, as plain text."""
    return f"{name} ({', '.join(found)})" if (found := marks(engine)) else name


def evidence(sample: Sample) -> str:
    """As in '19 calls from 16 callers'."""
    calls = counted(sample.calls, "call")
    if sample.independent_calls < sample.calls:
        calls += f" from {counted(sample.independent_calls, 'caller')}"
    return calls


def pair_gap(pair: Comparison) -> str:
    return gap(pair.difference, pair.low, pair.high)


def settlement(pair: Comparison) -> str:
    """What it would take to separate two engines that are too close to call."""
    if pair.identical:
        return "they made the same number of errors on every call"
    if pair.more_calls is None:
        return "the gap so far is too small for any practical number of calls to settle"
    more = f"{roughly(pair.more_calls)} more {'call' if pair.more_calls == 1 else 'calls'}"
    return f"about {more} should settle it, if the gap is real"


def _notices(bakeoff: Bakeoff) -> Iterator[str]:
    if bakeoff.scope == "development":
        yield (
            "This is not the verdict. These calls are the development set, which is for trying "
            "settings, so its figures flatter whatever was tuned on it. Decide on bakeoff.html."
        )
    if bakeoff.synthetic:
        yield "Synthetic calls. These are simulated, and show nothing about real calls."
    if blind := bakeoff.blind:
        unjudged = "".join(
            f" Your limit on {LIMIT_NAMES[what]} rules out {failing} of them, which may be any."
            if failing
            else f" Not all are shown to meet your limit on {LIMIT_NAMES[what]}."
            for what, failing in blind.unjudged.items()
        )
        yield (
            "Blind review. Letters stand for the engines, and clues to them are left out."
            + unjudged
            + (" Some drafted more of the references, which flatters them." * blind.uneven_drafts)
        )
    if bakeoff.method.language_note:
        yield bakeoff.method.language_note
    if bakeoff.method.normaliser == "plain":
        yield "Scored with the plain normaliser: punctuation and formatting count as errors."
    if bakeoff.verdict.outcome == "simulated audio":
        yield "Simulated audio. Every engine heard these calls through a simulated phone line."
    if uneven := uneven_drafts(bakeoff):
        yield uneven
    tuned = [
        f"{engine.settings_tried} settings of {name}"
        for name, engine in bakeoff.engines.items()
        if engine.settings_tried > 1
    ]
    if tuned and bakeoff.scope != "development":
        yield (
            f"These calls have been tried with {joined(tuned, len(tuned))}. Picking the best of "
            "several tries makes an engine look better than it will be on new calls."
        )


def _headline(bakeoff: Bakeoff, verdict: Verdict) -> str:
    name, results = verdict.ranking[0], bakeoff.purchase.results
    narrowed = "fails" in results.values()
    if verdict.outcome == "simulated audio":
        return "No verdict: only simulated audio was tested"
    if not bakeoff.purchase.choice:
        return (
            f"{'No engine meets' if results.keys() - {name} else name + ' fails'} your requirements"
        )
    if verdict.outcome == "one engine" and narrowed:
        return (
            f"Only {name} {'meets' if results[name] == 'passes' else 'may meet'} your requirements"
        )
    if verdict.outcome == "one engine":
        return f"{name} has a word error rate of {percent(bakeoff.engines[name].wer)}"
    if verdict.outcome == "too few calls":
        return "Too few calls to name a winner"
    if verdict.outcome == "too close to call":
        return f"Too close to call between {joined(verdict.contenders)}"
    if verdict.lead_in_doubt_over:
        return f"{name} leads, but on references that it drafted"
    if bakeoff.scope == "development":
        return f"{name} leads on the development set"
    if results.get(name) == "undecided":
        return f"{name} leads, but may not meet your requirements"
    if narrowed:
        return f"{name} is the best engine that meets your requirements"
    return (
        f"{name} is the {'more' if len(verdict.ranking) == 2 else 'most'} accurate on these calls"
    )


def _which(bakeoff: Bakeoff, verdict: Verdict, leads: list[Comparison]) -> Answer:
    name = verdict.ranking[0]
    engine = bakeoff.engines[name]
    rate = f"{per_hundred(engine.wer)} errors in every 100 words spoken"
    if verdict.outcome == "simulated audio":
        return Answer(
            "None yet",
            f"Through a simulated phone line, {name} makes {rate}. To choose for your "
            "calls as they are, add each engine again without its treatment.",
        )
    if not bakeoff.purchase.choice:
        fewest = ", the fewest here" if leads else ""
        fails = limits_with(bakeoff, name, "fails")
        return Answer("None", f"{name} makes {rate}{fewest}, but fails {fails}.")
    if leads:
        second = leads[0].second
        rate += f", against {per_hundred(bakeoff.engines[second].wer)} for {second}"
    required = list(standing(bakeoff, verdict.contenders))
    if verdict.outcome == "too few calls":
        short, said = "None yet", [f"So far {name} makes {rate}.", *required]
    elif verdict.outcome == "too close to call":
        tied = verdict.contenders
        short = " or ".join(tied) if len(tied) == 2 else f"One of {len(tied)}"
        apart = separators(bakeoff, tied)
        if not apart and not required:
            apart = ["Weigh price and the other findings."]
        ends = span(per_hundred(engine.wer), per_hundred(bakeoff.engines[tied[-1]].wer))
        said = [f"They make {ends} errors in every 100 words.", *apart, *required]
    else:
        treated = f"With its audio treated ({engine.treatment}), it" if engine.treatment else "It"
        short = f"{name}, if its lead is real" if verdict.lead_in_doubt_over else name
        said = [f"{treated} makes {rate}{', the next best' if leads[1:] else ''}.", *required]
        if len(bakeoff.verdict.ranking) == 1:
            said.append("No other engine was tested.")
    return Answer(short, " ".join(said))


def _how_sure(bakeoff: Bakeoff, verdict: Verdict, leads: list[Comparison]) -> Answer:
    name = verdict.ranking[0]
    engine, calls = bakeoff.engines[name], evidence(bakeoff.sample)
    if verdict.outcome == "simulated audio":
        text = f"The ranking rests on {calls}, and holds only for the simulated line."
        return Answer("Not for real calls", text)
    if not bakeoff.purchase.choice:
        text = f"Going by {calls}, each engine misses a limit by more than luck would explain."
        return Answer("At least 95% sure", text)
    if engine.low is None or (leads and leads[0].low is None):
        return Answer(
            "Not at all",
            f"This rests on {calls}. It takes at least {MIN_CLUSTERS} calls with speech, from "
            "different callers, to tell a real difference from luck.",
        )
    if not leads:
        bounds = interval(engine.wer, engine.low, engine.high)
        text = f"Going by {calls}, it very likely gets that share of words wrong on all such calls."
        if bakeoff.verdict.ranking[1:]:
            text += " Each other engine misses a limit by more than luck would explain."
        return Answer(f"{sentence(bounds)} wrong", text)
    if open_pairs := [pair for pair in leads if not pair.winner]:
        # The rival that may be the best by most, which need not be the runner-up.
        pair = min(open_pairs, key=lambda pair: pair.low or 0)
        if not pair.difference:
            most = points(max(pair.high or 0, -(pair.low or 0)))
            rest = f"either could be better by up to {most} errors in every 100 words"
            why = settlement(pair) if pair.identical else rest
            text = f"On {calls}, {name} and {pair.second} are level: {why}."
            return Answer("They are level", text)
        return Answer(
            "The gap could be luck",
            f"Going by {calls}, {name} may make up to {points(pair.high or 0)} fewer errors than "
            f"{pair.second} in every 100 words, or {points(-(pair.low or 0))} more. "
            f"{sentence(settlement(pair))}.",
        )
    if doubted := [pair for pair in leads if pair.second in verdict.lead_in_doubt_over]:
        pair = doubted[0]
        return Answer(
            "Not sure",
            f"Going by {calls}, its lead of {pair_gap(pair)} over {pair.second} is not luck. But "
            "some or all of it may come from having drafted the references.",
        )
    pair = leads[0]
    return Answer(
        "At least 95% sure",
        f"Going by {calls}, it very likely makes {points(pair.low or 0)} to "
        f"{points(pair.high or 0)} fewer errors in every 100 words than {pair.second}.",
    )


def pair_verdict(pair: Comparison) -> str:
    if pair.winner:
        return f"{pair.first} is better than {pair.second} by {pair_gap(pair)}"
    if pair.low is None:
        return f"{pair.first} and {pair.second}: too few calls to say"
    return (
        f"{pair.first} and {pair.second}: too close to call at {pair_gap(pair)}; {settlement(pair)}"
    )
