"""The tests of one engine, from each call's counts to a verdict."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from callbench.analysis.drift.findings import Drift, Measure, Metric, Part, Verdict
from callbench.analysis.tallies import proportion, rates
from callbench.config.drift import DriftLimits
from callbench.stats.changes import Counts, Risk, Shift, paired, paired_events, unpaired
from callbench.stats.comparisons import ROUNDING
from callbench.stats.intervals import Indices

Metrics = Mapping[Metric, Counts]

# The 5% chance of a false finding. Most is spent on seeing rises, which are what raise an alarm.
RISK = Risk(rise=0.04, fall=0.01)
# How an engine's chance of a false finding is shared out. WER gets most, as the one that moves
# first. Failures come next, since no other test can see them.
SHARES: Mapping[Metric, float] = {"wer": 0.65, "slots": 0.1, "flips": 0.05, "failures": 0.2}
_PRECEDENCE: tuple[Verdict, ...] = ("worse", "better", "steady", "too few calls")


def least_changes(limits: DriftLimits) -> dict[Metric, float]:
    return {
        "wer": limits.wer_points / 100,
        "slots": limits.slot_points / 100,
        "flips": limits.flip_points / 100,
        "failures": limits.failure_points / 100,
    }


def same_calls(before: Metrics, after: Metrics, risk: Risk, limits: DriftLimits) -> Part:
    """Both sides list the same calls in the same order. The earlier weights serve for both."""
    finished = (before["failures"].tops == 0) & (after["failures"].tops == 0)
    design = before["failures"].design.subset(finished)
    old = {m: c if m == "failures" else c._replace(design=design) for m, c in before.items()}
    new = {metric: after[metric]._replace(design=old[metric].design) for metric in old}
    differing = [m for m, c in old.items() if c.design.weighted(new[m].tops - c.tops).any()]
    shifts = {
        metric: (paired_events if metric == "failures" else paired)(
            counts, new[metric].tops, risk.part(_share(metric, differing))
        )
        for metric, counts in old.items()
    }
    return _part(old, new, shifts, limits)


def other_calls(
    old: Metrics, new: Metrics, cells: tuple[Indices, Indices], risk: Risk, limits: DriftLimits
) -> Part:
    old, new = _finished(old), _finished(new)
    seen = [metric for metric in old if old[metric].tops.any() or new[metric].tops.any()]
    shifts = {m: unpaired(old[m], new[m], risk.part(_share(m, seen)), cells) for m in old}
    part = _part(old, new, shifts, limits)
    first, second = (
        own[side["wer"].design.positions] for own, side in zip(cells, (old, new), strict=True)
    )
    return replace(
        part,
        calls_before=int(np.isin(first, second).sum()),
        calls_after=int(np.isin(second, first).sum()),
        measures={metric: _with_mix(each) for metric, each in part.measures.items()},
    )


def overall(verdicts: Collection[Verdict]) -> Verdict:
    return next((verdict for verdict in _PRECEDENCE if verdict in verdicts), "not measured")


def _share(metric: Metric, able: Collection[Metric]) -> float:
    """A test with nothing to go on cannot err, so the others take its share (Tarone's rule)."""
    return SHARES[metric] / sum(SHARES[each] for each in SHARES if each == metric or each in able)


def _finished(metrics: Metrics) -> Metrics:
    design = metrics["failures"].design.subset(metrics["failures"].tops == 0)
    return {m: c if m == "failures" else c._replace(design=design) for m, c in metrics.items()}


def _part(
    old: Metrics, new: Metrics, shifts: Mapping[Metric, Shift | None], limits: DriftLimits
) -> Part:
    least = least_changes(limits)
    measures = {m: _measure(m, old[m], new[m], shift, least[m]) for m, shift in shifts.items()}
    verdict = overall([measure.verdict for measure in measures.values()])
    if verdict not in ("worse", "better") and measures["wer"].verdict != "steady":
        verdict = "too few calls"
    detectable = shifts["wer"].detectable if shifts["wer"] else None
    calls = old["wer"].design.calls, new["wer"].design.calls
    return Part(verdict, *calls, identical=False, detectable=detectable, measures=measures)


def _measure(
    metric: Metric, old: Counts, new: Counts, shift: Shift | None, least: float
) -> Measure:
    before, after = (
        proportion(design, tops) if metric == "failures" else rates(design, tops[None], bottoms)[0]
        for design, tops, bottoms in (old, new)
    )
    if shift is None:
        return Measure("not measured", before, after)
    verdict: Verdict = "too few calls" if shift.low is None else "steady"
    if shift.significant and abs(shift.difference) > least + ROUNDING:
        verdict = "worse" if shift.difference > 0 else "better"
    return Measure(verdict, before, after, *shift[:3], shift.significant)


def _with_mix(measure: Measure) -> Measure:
    if measure.before.rate is None or measure.after.rate is None or measure.change is None:
        return measure
    mix = measure.after.rate - measure.before.rate - measure.change
    return replace(measure, mix=mix if abs(mix) > ROUNDING else 0.0)


def suspects(found: Drift) -> list[str]:
    """Steady engines whose WER or failures on the same calls rose past the limit, if by chance."""
    return [
        name
        for name, engine in found.engines.items()
        if engine.verdict == "steady" and engine.model
        if {"wer", "failures"} & {*unproven_rises(found, engine.model)}
    ]


def unproven_rises(found: Drift, part: Part) -> list[Metric]:
    """Those that rose past their limit, and not beyond chance."""
    return [
        metric
        for metric, each in part.measures.items()
        if not each.significant and (each.change or 0) > found.limits[metric] + ROUNDING
    ]
