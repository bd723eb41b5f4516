"""Judges the agent's replies, and turns them into findings and a private list."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np
import pyarrow as pa

from callbench.agents.inject.outcomes import Outcomes
from callbench.agents.inject.runs import Run
from callbench.agents.inject.tool_calls import Judge, Reply, Result, ToolCall
from callbench.analysis.findings import Rate
from callbench.analysis.inject.findings import (
    EngineInjection,
    Injected,
    InjectionFindings,
    Lack,
    Replay,
    Results,
    Share,
)
from callbench.analysis.inject.plan import CallPlan, Plan
from callbench.arrays import texts
from callbench.config.inject import OPERATORS, Operator
from callbench.formats.call_log.header import name_key
from callbench.stats.intervals import Design, Interval, net

_COLUMNS = ("call_id", "engine", "test", "result", "errors", "difference", "expected", "done")
# What a call should end in, by call ID. A call with no entry is not judged.
Expected = Mapping[str, Sequence[ToolCall]]


class _Verdict(NamedTuple):
    result: Result | None  # None: the agent had nothing to run on
    asked: bool
    right: bool  # the actions, whatever was asked


_NO_TRANSCRIPT = _Verdict(None, asked=False, right=False)


class Marking:
    """Each run is judged once, for the findings and for `table`."""

    def __init__(self, plan: Plan, replies: Mapping[Run, Reply], outcomes: Outcomes | None) -> None:
        self._plan, self._replies, self._outcomes = plan, replies, outcomes
        self._design = Design.of([each.call for each in plan.calls])
        self._judge = Judge(plan.settings)
        firsts = {each.call.call_id: replies[each.unchanged[0]] for each in plan.calls}
        self._golden = {key: reply.calls for key, reply in firsts.items() if not reply.failure}
        self._rows: list[tuple[str, ...]] = []
        self.findings = self._findings()

    def table(self) -> pa.Table:
        """A row for each run. It quotes the calls."""
        rows = sorted(self._rows, key=lambda row: row[0])
        # A reply may hold half of a surrogate pair, which is valid JSON but no UTF-8.
        columns = (
            [row[at].encode(errors="replace").decode() for row in rows]
            for at in range(len(_COLUMNS))
        )
        return pa.table(dict(zip(_COLUMNS, map(texts, columns), strict=True)))

    def _findings(self) -> InjectionFindings:
        plan, settings, outcomes = self._plan, self._plan.settings, self._outcomes
        for each in plan.calls:
            reply = self._replies[each.unchanged[0]]
            self._note(each, ("", "golden", "failed" if reply.failure else "", ""), reply)
        varied = self._unchanged(self._judge, self._golden, "unchanged", first=1)
        ceiling = truth = None
        if outcomes:
            only = None if outcomes.columns is None else frozenset(map(name_key, outcomes.columns))
            judge = Judge(settings, only)
            perfect = self._unchanged(judge, outcomes.calls, "reference against outcome", first=0)
            ceiling = self._of_calls([[verdict.right for verdict in own] for own in perfect])
            truth = judge, outcomes.calls, perfect, "transcript against outcome"
        operators = [operator for operator in OPERATORS if operator in settings.operators]
        engines = {
            engine: EngineInjection(
                [self._injected(engine, o, r, varied) for o in operators for r in settings.rates],
                self._replay(engine, self._judge, self._golden, varied, "transcript"),
                self._replay(engine, *truth) if truth else None,
            )
            for engine in plan.material.hypotheses
        }
        causes = Counter(reply.failure for reply in self._replies.values() if reply.failure)
        return InjectionFindings(
            synthetic=plan.material.synthetic,
            calls=len(plan.calls),
            without_golden=len(plan.calls) - len(self._golden),
            with_action=sum(bool(self._judge.actions(calls)) for calls in self._golden.values()),
            with_question=sum(
                any(map(self._judge.is_question, r.calls)) for r in self._replies.values()
            ),
            with_unknown_speaker=sum(each.has_unknown_speaker for each in plan.calls),
            both_sides=settings.both_sides,
            seed=settings.seed,
            trials=settings.trials,
            repeats=settings.repeats,
            runs=len(self._replies),
            failures=dict(sorted(causes.items())),
            ceiling=ceiling,
            variation=self._results(varied),
            engines=engines,
        )

    def _verdict(
        self,
        judge: Judge,
        each: CallPlan,
        expected: Sequence[ToolCall],
        run: Run,
        labels: tuple[str, str, str],
        is_unchanged: bool = False,
    ) -> _Verdict:
        reply = self._replies[run]
        usual = [self._replies[own] for own in each.unchanged if not (is_unchanged and own == run)]
        result = judge.result(expected, reply, usual)
        difference = judge.difference(expected, reply.calls)
        engine, test, errors = labels
        self._note(each, (engine, test, result, errors), reply, str(difference), expected)
        return _Verdict(
            result, judge.asks_anew(expected, reply, usual), not (reply.failure or difference)
        )

    def _note(
        self,
        each: CallPlan,
        labels: tuple[str, str, str, str],
        reply: Reply,
        difference: str = "",
        expected: Sequence[ToolCall] = (),
    ) -> None:
        if reply.failure:
            difference = ": ".join(filter(None, (reply.failure, reply.detail)))
        listed = ("; ".join(map(str, calls)) for calls in (expected, reply.calls))
        self._rows.append((each.call.call_id, *labels, difference, *listed))

    def _unchanged(
        self, judge: Judge, expected: Expected, test: str, first: int
    ) -> list[list[_Verdict]]:
        return [
            [
                self._verdict(judge, each, expected[each.call.call_id], run, ("", test, ""), True)
                for run in each.unchanged[first:]
                if each.call.call_id in expected
            ]
            for each in self._plan.calls
        ]

    def _injected(
        self, engine: str, operator: Operator, rate: float, varied: Sequence[Sequence[_Verdict]]
    ) -> Injected:
        verdicts, errors, carried = [], 0, 0
        for each in self._plan.calls:
            golden = self._golden.get(each.call.call_id)
            trials = () if golden is None else each.trials.get((engine, operator, rate), ())
            errors += sum(len(trial.changes) for trial in trials)
            carried += bool(trials) and (engine, operator) in each.carried
            verdicts.append(
                [
                    self._verdict(
                        self._judge,
                        each,
                        golden or (),
                        Run(trial.turns),
                        (engine, f"{operator} at {rate:g}", " | ".join(trial.changes)),
                    )
                    for trial in trials
                ]
            )
        lack = None if errors else self._lack(engine, operator, rate)
        seen = self._plan.seen.get((engine, operator))
        same_calls = [own if tried else () for own, tried in zip(varied, verdicts, strict=True)]
        results, usual = self._results(verdicts), self._results(same_calls).wrong
        return Injected(operator, rate, results, usual, errors, carried, seen, lack)

    def _lack(self, engine: str, operator: Operator, rate: float) -> Lack:
        calls = self._plan.calls
        if any((engine, operator, rate) in each.trials for each in calls):
            return "no golden calls"
        if any(operator in each.has_places for each in calls):
            return "no confusions"
        english = self._plan.material.rules.english
        return "no places" if english or operator == "merge" else "not English"

    def _replay(
        self,
        engine: str,
        judge: Judge,
        expected: Expected,
        perfect: Sequence[Sequence[_Verdict]],
        test: str,
    ) -> Replay:
        replayed: list[Sequence[_Verdict]] = []
        for each, own in zip(self._plan.calls, perfect, strict=True):
            turns = each.replays[engine]
            if not own or turns == each.unchanged[0].turns:
                replayed.append(own)  # the reference's very text, which has been judged
            elif turns is None:
                replayed.append([_NO_TRANSCRIPT])
                self._note(each, (engine, test, "no transcript", ""), Reply())
            else:
                wanted = expected[each.call.call_id]
                replayed.append(
                    [self._verdict(judge, each, wanted, Run(turns), (engine, test, ""))]
                )
        after, before = ([[not v.right for v in own] for own in s] for s in (replayed, perfect))
        ways = (
            self._of_calls([[not v.right and v.result == way for v in own] for own in replayed])
            for way in ("wrong", "caught", "failed", None)
        )
        return Replay(
            self._of_calls(after), self._of_calls(before), self._added(after, before), *ways
        )

    def _results(self, verdicts: Sequence[Sequence[_Verdict]]) -> Results:
        absorbed, caught, wrong, failed = (
            self._rate([[verdict.result == result for verdict in own] for own in verdicts])
            for result in get_args(Result)
        )
        asked = sum(v.result == "wrong" and v.asked for own in verdicts for v in own)
        return Results(sum(map(bool, verdicts)), absorbed, caught, wrong, failed, asked)

    def _rate(self, events: Sequence[Sequence[bool]]) -> Rate:
        interval = self._share(list(_means(events)), events)
        return Rate(sum(map(sum, events)), sum(map(len, events)), *(interval or ()))

    def _of_calls(self, events: Sequence[Sequence[bool]]) -> Rate:
        """The same, counted in calls, of which a varying agent gets only a part right."""
        calls = sum(map(bool, events))
        return replace(self._rate(events), count=round(sum(_means(events))), total=calls)

    def _share(self, shares: Sequence[float], events: Sequence[Sequence[bool]]) -> Interval | None:
        """The runs of one call tend to end alike, so together they count as one observation."""
        judged = [bool(own) for own in events]
        return self._design.ratio(shares, judged, share=True)

    def _added(self, after: Sequence[Sequence[bool]], before: Sequence[Sequence[bool]]) -> Share:
        """The failures that the transcripts add. Chance failures of the agent's cancel out."""
        gaps = np.subtract(list(_means(after)), list(_means(before)))
        lost, won = (self._share(side.clip(min=0).tolist(), after) for side in (gaps, -gaps))
        if not lost:
            return Share()
        return Share(*(net(lost, won) if won and won.estimate else lost))


def _means(events: Sequence[Sequence[bool]]) -> Iterator[float]:
    return (sum(own) / len(own) if own else 0.0 for own in events)
