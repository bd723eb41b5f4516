"""What could make the chosen engine the wrong one, or cost its buyer most."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from callbench.analysis.breakdowns import THIN_CALLS
from callbench.analysis.findings import Bakeoff, EngineFindings, Verdict, WordFindings
from callbench.errors import counted
from callbench.reports.figures import joined, per_hundred, percent
from callbench.reports.references import bias_finding, drafts_share

# Less unrepresented traffic than this cannot move a WER by more than its usual interval.
MATERIAL_TRAFFIC = 0.05
_FAULTS = {
    "invented": "invented text",
    "looping": "repeated itself",
    "truncated": "lost a long stretch",
    "wrong_language": "wrote another language",
}
_TIMES: dict[float, str] = {1: "once", 2: "twice"}


class Risk(NamedTuple):
    title: str
    text: str


_STANDING = Risk(
    "Things change",
    "This holds for these calls and these versions of the engines. Both will change.",
)


def risks(bakeoff: Bakeoff, verdict: Verdict) -> list[Risk]:
    """The gravest first.

    With no winner, faults are given for all in contention: to name only the first would count
    against it, though the others may be worse.
    """
    contenders = {each: bakeoff.engines[each] for each in verdict.contenders}
    name, found = verdict.ranking[0], []
    if verdict.lead_in_doubt_over:
        text = (
            f"{name} may be ahead of {joined(verdict.lead_in_doubt_over)} only because it drafted "
            f"{drafts_share(bakeoff, name)}. Check it on references that the engines took turns "
            "to draft."
        )
        found.append(Risk("An unfair test", text))
    found += _failures(bakeoff, verdict)
    found += _weaknesses(bakeoff, verdict)
    if faulty := [f"{each} {_faults_in_words(e)}." for each, e in contenders.items() if faults(e)]:
        more = (
            f" {counted(len(faulty) - 3, 'other')} had such faults too." if len(faulty) > 3 else ""
        )
        found.append(Risk("Ruined transcripts", " ".join(faulty[:3]) + more))
    found += _word_risks({each: engine.words for each, engine in contenders.items()})
    if verdict.winner and verdict.lead_survives_plain is False:
        text = (
            f"{name} loses its lead if punctuation and formatting count as errors. That matters "
            "only if you need text written exactly as your references are."
        )
        found.append(Risk("Formatting", text))
    return found or [_STANDING]


def faults(engine: EngineFindings) -> str:
    """As in 'looping on 2 calls (310 words)', or empty."""
    return ", ".join(
        f"{kind.replace('_', ' ')} on {counted(own.calls.count, 'call')} "
        f"({counted(own.words, 'word')})"
        for kind, own in engine.failure_kinds.items()
        if own.calls.count
    )


def _faults_in_words(engine: EngineFindings) -> str:
    counts = {_FAULTS[kind]: own.calls.count for kind, own in engine.failure_kinds.items()}
    return joined([f"{did} on {counted(count, 'call')}" for did, count in counts.items() if count])


def _failures(bakeoff: Bakeoff, verdict: Verdict) -> Iterator[Risk]:
    name = verdict.ranking[0]
    failing = {n: e for n in verdict.contenders if (e := bakeoff.engines[n]).failed}
    if failing:
        worst = max(failing, key=lambda each: failing[each].failed)
        text = (
            f"{worst} gave no transcript for {failing[worst].failed:,} of "
            f"{counted(bakeoff.sample.calls, 'call')}."
        )
        if others := [f"{n} for {e.failed:,}" for n, e in failing.items() if n != worst]:
            text += f" Nor did {joined(others)}."
        if high := failing[worst].failure_rate.high:
            text += f" In service {worst} could fail on up to {percent(high)}."
        yield Risk("Calls with no transcript", text)
    for other in verdict.ranking:
        rival = bakeoff.engines[other]
        theirs, ours = rival.finished_wer.rate, bakeoff.engines[name].finished_wer.rate
        if rival.failed and theirs is not None and ours is not None and theirs < ours:
            yield Risk(
                "A rival may be better",
                f"{other} is behind only because it gave no transcript for "
                f"{counted(rival.failed, 'call')}. On the calls that every engine finished, its "
                f"error rate is {percent(theirs)}, against {percent(ours)} for {name}.",
            )


def _weaknesses(bakeoff: Bakeoff, verdict: Verdict) -> Iterator[Risk]:
    sample = bakeoff.sample
    if (sample.unrepresented_share or 0) >= MATERIAL_TRAFFIC:
        yield Risk(
            "Untested calls",
            f"{percent(sample.unrepresented_share)} of your calls are of kinds that this sample "
            "lacks. The result says nothing about them.",
        )
    if verdict.winner and verdict.lead_survives_leave_one_out is False:
        yield Risk(
            "A fragile lead",
            f"The lead rests on one call. Without it, {verdict.winner} would not come first.",
        )
    if sample.independent_calls < THIN_CALLS:
        yield Risk(
            "A very small sample",
            f"It has only {counted(sample.independent_calls, 'independent call')}. "
            "Your other calls may go quite differently.",
        )
    if bakeoff.draft_bias.outcome == "found":
        yield Risk(
            "Flattering figures", f"{bias_finding(bakeoff)} That flatters the error rates shown."
        )


def _word_risks(engines: Mapping[str, WordFindings]) -> Iterator[Risk]:
    """The slot errors and the reversed meanings of one engine, or their range over several."""
    slots = {name: words.slots.errors.rate or 0 for name, words in engines.items()}
    flips = {n: w.flips_to_positive.count + w.flips_to_negative.count for n, w in engines.items()}
    words = next(iter(engines.values()))
    if any(slots.values()):
        details = "errors in every 100 amounts, dates and numbers"
        basis = f"going by {words.slots.errors.total:,} of them"
        risk = f"{_range(slots, 'makes', per_hundred)} {details}, {basis}."
        if any(each.became_another_value.count for each in engines.values()):
            risk += " Some became another valid value, which is hard to catch."
        yield Risk("Wrong details", risk)
    if any(flips.values()):
        times = _range(flips, "reversed the meaning", lambda n: _TIMES.get(n, f"{n:,} times"))
        yield Risk("Reversed meanings", f"{times}, as when “can’t” is written as “can”.")


def _range(values: Mapping[str, float], verb: str, shown: Callable[[float], str]) -> str:
    """As in 'a makes 2 and b 7', or 'Each makes between 2 (a) and 7 (b)'."""
    order = sorted(values, key=values.__getitem__)
    low, high = shown(values[order[0]]), shown(values[order[-1]])
    if low == high:
        return f"{'Each' if order[1:] else order[0]} {verb} {low}"
    if order[2:]:
        return f"Each {verb} between {low} ({order[0]}) and {high} ({order[-1]})"
    return f"{order[0]} {verb} {low} and {order[1]} {high}"
