"""The drift report's answers, in words."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from callbench.analysis.drift.findings import (
    Drift,
    EngineDrift,
    Kind,
    Measure,
    Metric,
    Part,
    Ranking,
    Reason,
    Signal,
)
from callbench.analysis.drift.standing import REDRAW_UNCOVERED
from callbench.analysis.drift.verdicts import suspects, unproven_rises
from callbench.errors import counted
from callbench.reports.figures import NOT_MEASURED, joined, percent, points, sentence, span
from callbench.stats.changes import missable_share
from callbench.stats.intervals import MIN_CLUSTERS

METRICS: Mapping[Metric, str] = {
    "wer": "WER",
    "slots": "slot errors",
    "flips": "polarity flips",
    "failures": "failed calls",
}
REASONS: Mapping[Reason, str] = {
    "audio drift": "engines score differently on the new calls",
    "mix": "the mix of calls is far from the old one",
    "uncovered": "many new calls are of a kind that the old ones lack",
    "sound": "the new calls sound different",
    "ranking": "the new calls rank the engines differently",
}
_NEEDS = {"model": "finished both times", "audio": "of the same kinds on each side"}


class _Sign(NamedTuple):
    label: str
    pattern: str | None = None  # None for a share


_SIGNS = {
    "wideband": _Sign("wideband calls"),
    "bandwidth": _Sign("bandwidth", "{:,.0f} Hz"),
    "codec": _Sign("calls saved as {}"),
    "level": _Sign("speech level", "{:.1f} dBFS"),
    "noise": _Sign("noise level", "{:.1f} dBFS"),
    "overlap": _Sign("overlapping speech"),
    "speaking_rate": _Sign("speaking rate", "{:,.0f} a minute"),
    "failed": _Sign("failed calls"),
    "flagged": _Sign("calls flagged by screening"),
    "confidence": _Sign("mean confidence"),
}


def headline(found: Drift) -> str:
    def with_verdict(verdict: str) -> list[str]:
        return [name for name, engine in found.engines.items() if engine.verdict == verdict]

    def through(kind: Kind, verdict: str) -> list[str]:
        return [name for name in with_verdict(verdict) if kind in found.engines[name].causes]

    alarms = []
    if worse := through("model", "worse"):
        alarms.append(f"Model drift: {joined(worse)} got worse")
    if worse := through("audio", "worse"):
        why = sentence(_causes(found, ["audio"]))
        alarms.append(f"{why}: the new calls go worse for {joined(worse)}")
    if alarms:
        return ". ".join(alarms)
    if not with_verdict("steady") and not with_verdict("better"):
        return "Too few calls to tell" if with_verdict("too few calls") else "Nothing was measured"
    so_far = " so far" if found.state == "awaiting references" else ""
    if doubtful := suspects(found):
        return f"No alarm{so_far}, but {joined(doubtful)} may have got worse"
    if unknown := with_verdict("too few calls") + with_verdict("not measured"):
        return f"No alarm{so_far}, but there is no verdict on {joined(unknown)}"
    if better := through("model", "better"):
        return f"No alarm{so_far}, and {joined(better)} got better"
    if better := with_verdict("better"):
        return f"No alarm{so_far}, and the new calls go better for {joined(better)}"
    return f"Steady{so_far}: no engine was seen to get worse"


def sentences(found: Drift) -> dict[str, str]:
    """One for each engine, which it does not name."""
    return {name: _sentence(found, engine) for name, engine in found.engines.items()}


def notices(found: Drift) -> list[str]:
    """What limits the report, the gravest first."""
    said = {
        "These calls are synthetic. The figures say nothing about real calls.": found.synthetic,
        "Awaiting references. Audio drift is tested once the new sample has been transcribed by "
        "people, and this report is then finished.": found.state == "awaiting references",
        "This quarter had no calls, so there is no new sample and no test of audio drift.": (
            found.state == "no calls"
        ),
        f"Missed: no check was run for {joined(found.missed, 8)}.": found.missed,
        "The two sides hold different calls, so a change of model cannot be told from a change of "
        "audio. To test a model, score both sides on the same calls.": not found.separated,
        f"Only in the earlier scores, and so not compared: {joined(found.only_before, 8)}.": (
            found.only_before
        ),
        f"Only in the later scores, and so not compared: {joined(found.only_after, 8)}.": (
            found.only_after
        ),
    }
    return [*(text for text, applies in said.items() if applies), *found.notes]


def _causes(found: Drift, causes: list[Kind]) -> str:
    if "audio" in causes and not found.separated and _new_model(found):
        return "model or audio drift"
    return f"{joined(causes)} drift"


def _new_model(found: Drift) -> bool:
    return any(engine.was or engine.models.changed for engine in found.engines.values())


def _sentence(found: Drift, engine: EngineDrift) -> str:
    if not engine.parts:
        return "Not measured: it has no finished transcripts to compare, as after an outage."
    lead = sentence(engine.verdict)
    if engine.causes:
        lead += f", through {_causes(found, list(engine.causes))}"
    parts = sorted(engine.parts.items(), key=lambda item: item[0] not in engine.causes)
    clauses = [
        f"{_where(kind, part)}{_basis(part)} {joined(seen, 5)}"
        for kind, part in parts
        if (seen := _seen(found, kind, part))
    ]
    sizes = [
        f"{_points(part.detectable)} {_where(kind, part)}"
        for kind, part in parts
        if part.detectable and not part.identical
    ]
    if sizes and not engine.causes:
        clauses.append(f"the smallest rise in WER that could have been seen is {joined(sizes)}")
    clauses += [
        f"a verdict on {kind} drift takes calls from {MIN_CLUSTERS} callers, {_NEEDS[kind]}"
        for kind, part in parts
        if part.verdict == "too few calls"
    ]
    if found.quarter and not engine.model:
        clauses.append("model drift was not measured")
    if found.quarter and found.state == "complete" and not engine.audio:
        clauses.append("audio drift was not measured")
    if engine.models.changed:
        clauses.append("it reports a new model version")
    return f"{lead}: {'; '.join(clauses)}."


def _where(kind: Kind, part: Part) -> str:
    if part.measures["failures"].after.total != part.calls_after:  # the measures' counts differ
        return "on the same calls" if kind == "model" else "on the new calls"
    if kind == "model":
        return f"on the same {counted(part.calls_after, 'call')}"
    return f"on {counted(part.calls_after, 'new call')}"


def _basis(part: Part) -> str:
    return ", like for like," if any(each.mix for each in part.measures.values()) else ""


def _seen(found: Drift, kind: Kind, part: Part) -> list[str]:
    """What moved, and else what a reader of the figures might take for a move."""
    if part.identical:
        missable = math.ceil(100 * missable_share(part.calls_after))
        unseen = f"a change to under {missable}% of calls could be missed"
        return [f"its errors are identical, though {unseen}"]
    moves = {m: each for m, each in part.measures.items() if each.verdict in ("worse", "better")}
    if moves:
        ordered = sorted(moves, key=lambda metric: moves[metric].verdict != part.verdict)
        return [_move(metric, moves[metric]) for metric in ordered]
    wer, seen = part.measures["wer"], []
    if wer.significant:
        seen.append(f"{_move('wer', wer)} (within the limit)")
    unproven = unproven_rises(found, part)
    if kind == "audio":  # so few slots and flips always differ between calls
        unproven = [metric for metric in unproven if metric in ("wer", "failures")]
    if (wer.change or 0) < -found.limits["wer"] and not wer.significant:
        unproven.insert(0, "wer")
    if unproven:
        moves_by_chance = joined([_move(m, part.measures[m]) for m in unproven], 4)
        seen.append(f"{moves_by_chance} (which could be chance)")
    return seen


def _move(metric: Metric, measure: Measure) -> str:
    change = measure.change or 0
    moved = f"{METRICS[metric]} {'rose' if change > 0 else 'fell'}"
    if metric == "failures":
        before, after = (f"{r.count:,} of {r.total:,}" for r in (measure.before, measure.after))
        return f"failures went from {before} to {after}"
    if measure.mix:
        return f"{moved} by {_points(change)}"
    return f"{moved} from {percent(measure.before.rate)} to {percent(measure.after.rate)}"


def _points(change: float) -> str:
    return f"{points(abs(change))} points"


def ranking_answer(ranking: Ranking) -> str:
    leader = next(iter(ranking.after))
    overtakes = joined(
        [f"{first} has moved ahead of {second}" for first, second in ranking.overtakes]
    )
    return {
        "holds": f"The ranking holds, and {leader} has the lowest WER.",
        "changed": f"The ranking has changed: {overtakes}.",
        "in doubt": "The ranking is in doubt: a lead that was clear no longer is.",
        "still close": "The engines were too close to call, and still are.",
        "too few calls": "There are too few calls to rank the engines.",
    }[ranking.status]


def mix_answer(found: Drift) -> str | None:
    if not found.mix:
        return None
    parts = [engine.audio for engine in found.engines.values() if engine.audio]
    effects = sorted(mix for part in parts if (mix := part.measures["wer"].mix) is not None)
    said = []
    if effects and max(map(abs, effects)) > found.limits["wer"]:
        ends = span(points(effects[0], signed=True), points(effects[-1], signed=True))
        differs = "has changed" if found.mix.moved else "differs, perhaps by chance"
        said.append(f"The mix of calls {differs}, which moves WER by {ends} points.")
        said.append("That is no engine’s fault.")
    elif found.mix.moved:
        said.append("The mix of calls has changed.")
    if found.mix.uncovered >= REDRAW_UNCOVERED:
        said.append(
            f"{percent(found.mix.uncovered)} of the new calls are of kinds that the old ones lack, "
            "and no engine is judged on those."
        )
    return " ".join(said) or None


def holdout_answer(found: Drift) -> str | None:
    if found.holdout is None:
        return None
    calls = "holdout" if found.quarter else "test set"
    if found.holdout.advice == "draw":
        return f"Draw a new {calls}: {'; '.join(REASONS[r] for r in found.holdout.reasons)}."
    if found.holdout.advice == "keep":
        return f"Keep the {calls}: nothing shows that it no longer stands for the new calls."
    return f"Keep the {calls} for now: the engines’ accuracy on the new calls is not yet known."


def signal_label(signal: Signal) -> str:
    return _SIGNS[signal.name].label.format(signal.codec)


def signal_value(signal: Signal, value: float | None) -> str:
    if value is None:
        return NOT_MEASURED
    pattern = _SIGNS[signal.name].pattern
    return pattern.format(value).replace("-", "−") if pattern else percent(value)


def signal_range(signal: Signal) -> str:
    """The interval of its change."""
    if signal.low is None or signal.high is None:
        return "no interval"
    if not _SIGNS[signal.name].pattern:
        return f"{points(signal.low, True)} to {points(signal.high, True)} points"
    decimals = 1 if signal.name in ("level", "noise") else 0
    ends = (f"{end:+z,.{decimals}f}" for end in (signal.low, signal.high))
    return span(*ends).replace("-", "−")


def signals_answer(found: Drift) -> str | None:
    moved = [
        f"{signal_label(signal)}{f' ({signal.engine})' if signal.engine else ''}"
        for signal in found.signals
        if signal.moved
    ]
    if found.mix and found.mix.moved:
        moved.insert(0, "the mix of calls")
    if moved:
        return f"These moved: {joined(list(dict.fromkeys(moved)), 8)}."
    return "None of these clearly moved." if found.signals or found.mix else None
