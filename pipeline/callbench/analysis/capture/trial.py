"""Runs the built-in agent's policies on each engine's transcripts, and sweeps their threshold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from callbench.agents.capture.cases import Case, CaseSet
from callbench.agents.capture.hearing import Transcripts
from callbench.agents.capture.policies import (
    DEFAULT_POLICY,
    POLICIES,
    THRESHOLD,
    Attempts,
    Decision,
    possible,
)
from callbench.agents.capture.reading import read
from callbench.analysis.capture.findings import (
    CaptureFindings,
    CurvePoint,
    EngineCapture,
    Fit,
    PolicyFindings,
)
from callbench.analysis.capture.rates import Marker, Outcomes
from callbench.analysis.confidence.calls import Half, Heard
from callbench.analysis.confidence.findings import Correlation, UtteranceFindings
from callbench.analysis.confidence.levels import utterance_findings
from callbench.config.capture import EXAMPLE_COSTS, Policy
from callbench.config.confidence import Costs
from callbench.files import json_sha256
from callbench.records import Call, Transcript
from callbench.scoring.alignment import align, prepare
from callbench.scoring.confidence.marking import answer_key, mark
from callbench.text.rules import Rules

THRESHOLDS = [step / 100 for step in range(101)]
# With fewer, one case moves a rate by over five points, and the best threshold is mostly chance.
LEAST_FITTED_CASES = 20


@dataclass(frozen=True)
class Trial:
    judged: CaseSet
    tuning: CaseSet | None = None
    policy: Policy = DEFAULT_POLICY
    threshold: float = THRESHOLD
    costs: Costs | None = None


class Capture(NamedTuple):
    findings: CaptureFindings
    # Each engine's, by the trial's own policy, for the judged cases.
    decisions: Mapping[str, Sequence[Decision]]


class _Part(NamedTuple):
    marker: Marker
    heard: Sequence[Attempts]

    def outcomes(self, policy: Policy, threshold: float) -> Outcomes:
        return self.marker.outcomes([POLICIES[policy](one, threshold) for one in self.heard])


def judge_capture(trial: Trial, engines: Mapping[str, Transcripts]) -> Capture:
    judged, costs = trial.judged, trial.costs or EXAMPLE_COSTS
    split = (trial.tuning.cases, judged.cases) if trial.tuning else _halves(judged.cases)
    fittable = min(map(len, split)) >= LEAST_FITTED_CASES
    groups = [(cases, Marker(cases)) for cases in (judged.cases, *(split if fittable else ()))]
    policies = [p for p in POLICIES if possible(p, judged)]
    every = dict.fromkeys(case for cases, _ in groups for case in cases)
    found, decisions = {}, {}
    for name, transcripts in engines.items():
        heard = {case: _attempts(case, transcripts) for case in every}
        whole, *fitting = (_Part(marker, [heard[c] for c in cases]) for cases, marker in groups)
        scored = any(r.confidence is not None for a in whole.heard for r in (a.first, a.second))
        severe = [transcripts[clip.sha256] for c in judged.cases if c.severe for clip in c.clips]
        found[name] = EngineCapture(
            {p: _policy(p, trial.threshold, whole, fitting * scored, costs) for p in policies},
            scored,
            sum(transcripts[clip.sha256].failure is not None for clip in judged.clips),
            len(severe),
            sum(bool(one.word_count) for one in severe),
            _utterances(judged.cases, transcripts) if scored else None,
        )
        decisions[name] = [POLICIES[trial.policy](one, trial.threshold) for one in whole.heard]
    findings = CaptureFindings(
        cases=len(judged.cases),
        formats=judged.formats,
        spelling=judged.spelling,
        seeds=judged.seeds,
        tuning_seeds=trial.tuning.seeds if trial.tuning else (),
        policy=trial.policy,
        threshold=trial.threshold,
        tuning_cases=len(split[0]) * fittable,
        fit_judged_cases=len(split[1]) * fittable,
        unfit_for_production=bool(judged.seeds),
        costs=costs.model_dump(include={"wrong", "repeat", "human"}),
        example_costs=trial.costs is None,
        engines=found,
    )
    return Capture(findings, decisions)


def _attempts(case: Case, transcripts: Transcripts) -> Attempts:
    first, second, *_ = *(transcripts[clip.sha256] for clip in case.clips), Transcript()
    formats = case.expected.formats
    return Attempts(read(first, formats), read(second, formats), case.expected)


def _halves(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Each bucket is shared out evenly, as far as keeping each caller on one side allows."""
    halves: tuple[list[Case], list[Case]] = [], []
    sides: dict[str, int] = {}
    for case in sorted(cases, key=lambda c: (c.bucket, json_sha256([c.value, c.caller]))):
        side = sides.setdefault(case.caller or case.clips[0].sha256, len(sides) % 2)
        halves[side].append(case)
    return halves


def _policy(
    policy: Policy, threshold: float, whole: _Part, fitting: Sequence[_Part], costs: Costs
) -> PolicyFindings:
    best_f1 = cheapest = None
    if fitting:
        tuning, held_out = fitting
        swept = [tuning.outcomes(policy, one) for one in THRESHOLDS]

        def fit(scores: Sequence[float]) -> Fit:
            best = _middle_of_best(scores)
            return Fit(best, held_out.marker.performance(held_out.outcomes(policy, best), costs))

        cheapest = fit([-float(one.costs(costs).sum()) for one in swept])
        if tuning.marker.severe.any():
            best_f1 = fit(list(map(tuning.marker.f1, swept)))
    performance = whole.marker.performance(whole.outcomes(policy, threshold), costs)
    return PolicyFindings(performance, list(_curve(policy, whole)), best_f1, cheapest)


def _middle_of_best(scores: Sequence[float]) -> float:
    """Of the widest run of thresholds that tie for the best, which leaves room on both sides."""
    best = np.isclose(scores, max(scores), rtol=1e-9, atol=0)
    runs = [list(run) for good, run in groupby(range(len(best)), best.__getitem__) if good]
    widest = max(runs, key=len)
    return THRESHOLDS[widest[len(widest) // 2]]


def _curve(policy: Policy, whole: _Part) -> Iterator[CurvePoint]:
    """A point for each threshold at which the result changes."""
    recoverable, last = max(int((~whole.marker.severe).sum()), 1), None
    for threshold in THRESHOLDS:
        found = whole.outcomes(policy, threshold)
        rates = float(found.captured.sum() / recoverable), float(found.wrong.mean())
        if rates != last:
            yield CurvePoint(threshold, round(rates[0], 4), round(rates[1], 4))
        last = rates


def _utterances(cases: Sequence[Case], transcripts: Transcripts) -> UtteranceFindings | None:
    """Each clip counts as a call, and a case's clips as one draw of chance."""
    rules, heard = Rules(), Heard()
    calls: dict[bool, list[Call]] = {False: [], True: []}
    for case in cases:
        if case.text:
            said = prepare(Transcript.from_text(case.text), rules)
            key = answer_key(said)
            for clip in case.clips:
                written = prepare(transcripts[clip.sha256], rules)
                heard.marked[clip.sha256] = mark(align(said, written), key)
                cluster = case.caller or case.clips[0].sha256
                calls[case.severe].append(Call(clip.sha256, cluster=cluster))
    if not calls[False]:
        return None
    found = utterance_findings(Half.of(heard, calls[False]))
    if not calls[True]:
        return found
    severe = utterance_findings(Half.of(heard, calls[True]))
    lacking = Correlation(not_measured=severe.not_measured)
    return replace(found, unrecoverable=lacking if severe.not_measured else severe.recoverable)


def case_table(
    cases: Sequence[Case],
    decisions: Mapping[str, Sequence[Decision]],
    engines: Mapping[str, Transcripts],
) -> pa.Table:
    """What was heard and decided in every case. It holds the IDs, so it is no part of a report."""
    marker, rows = Marker(cases), []
    for name, own in decisions.items():
        found, written = marker.outcomes(own), engines.get(name, {})
        for case, decision, captured, wrong in zip(cases, own, *found[:2], strict=True):
            texts = [written.get(clip.sha256, Transcript()).text for clip in case.clips]
            rows.append(
                {
                    "engine": name,
                    "audio": case.clips[0].path.name,
                    "bucket": case.bucket,
                    "id": case.value,
                    "outcome": "captured" if captured else "wrong" if wrong else "escalated",
                    "committed": decision.value or "",
                    "asked_again": decision.repeated,
                    "heard": texts[0],
                    "heard_again": "".join(texts[1:]),
                }
            )
    return pa.Table.from_pylist(rows)
