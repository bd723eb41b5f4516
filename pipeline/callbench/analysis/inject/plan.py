"""Every input that error injection will give the agent, worked out before it runs at all."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random

from callbench.agents.inject.confusions import Confusions, by_kind
from callbench.agents.inject.dialogue import CALLER, UNKNOWN, Dialogue, Turns, spoken
from callbench.agents.inject.operators import Injectable, Trial
from callbench.agents.inject.runs import Run
from callbench.analysis.scores import score_calls
from callbench.config.inject import OPERATORS, Injection, Operator
from callbench.errors import InputError, suggestion
from callbench.formats.transcripts import read_transcript
from callbench.records import Call, Transcript
from callbench.scoring.alignment import align, prepare
from callbench.text.rules import Rules


@dataclass(frozen=True)
class Material:
    calls: Sequence[Call]  # to give to the agent
    # Confusions are measured on all of these, which may be more than `calls`.
    references: Mapping[str, Path]
    hypotheses: Mapping[str, Mapping[str, Path]]  # by engine, then call. Any absent has failed.
    rules: Rules
    synthetic: bool = False


@dataclass(frozen=True)
class CallPlan:
    call: Call
    unchanged: Sequence[Run]  # the first gives the golden calls
    # By engine, operator and rate. There is no entry where nothing could be injected.
    trials: Mapping[tuple[str, Operator, float], Sequence[Trial]]
    replays: Mapping[str, Turns | None]  # None: the engine failed on the call
    has_places: frozenset[Operator]
    # Where the engine never confused this call's own words, so those of their kind are used.
    carried: frozenset[tuple[str, Operator]] = frozenset()

    @property
    def has_unknown_speaker(self) -> bool:
        return any(line.speaker == UNKNOWN for line in self.unchanged[0].turns)

    def runs(self, *, own: bool = False) -> Iterator[Run]:
        """`own` leaves out those with words that were carried over from other calls."""
        yield from self.unchanged
        yield from (Run(turns) for turns in self.replays.values() if turns is not None)
        for (engine, operator, _), trials in self.trials.items():
            if not (own and (engine, operator) in self.carried):
                yield from (Run(trial.turns) for trial in trials)


@dataclass(frozen=True)
class Plan:
    material: Material
    settings: Injection
    calls: Sequence[CallPlan]
    # By engine and operator, how often the engine really made the errors that are injected.
    seen: Mapping[tuple[str, Operator], int]

    def runs(self) -> Iterator[Run]:
        """Some come more than once."""
        return (run for call in self.calls for run in call.runs())


def make_plan(material: Material, settings: Injection) -> Plan:
    # Errors are about meaning, so they go by the fair normaliser, as slots do.
    rules = replace(material.rules, normaliser="fair", keywords=())
    calls = sorted(material.calls, key=lambda call: call.call_id)
    confusions, flips = _measured(material, rules)
    dialogues = [
        Dialogue.of(read_transcript(material.references[call.call_id]), settings) for call in calls
    ]
    _check_caller(dialogues, settings)
    injectables = [Injectable(dialogue, rules) for dialogue in dialogues]
    names = {token for injectable in injectables for token in injectable.names()}
    kinds = {engine: by_kind(own, names) for engine, own in confusions.items()}
    used: dict[tuple[str, Operator], dict[tuple[str, str], int]] = defaultdict(dict)
    plans = []
    for call, dialogue, injectable in zip(calls, dialogues, injectables, strict=True):
        operators = [o for o in OPERATORS if o in settings.operators and injectable.places(o)]
        trials: dict[tuple[str, Operator, float], list[Trial]] = {}
        carried = set()
        for engine, operator in product(confusions, operators):
            targets = injectable.targets(operator, confusions[engine])
            if not targets.swaps:
                targets = injectable.carried(operator, kinds[engine])
                carried.add((engine, operator))
            used[engine, operator] |= {
                (s.said, s.heard): s.times for swaps in targets.swaps.values() for s in swaps
            }
            for rate in settings.rates if targets.swaps else ():
                # No engine is in the seed, so that those that err alike share their runs.
                random = Random(f"{settings.seed}/{call.call_id}/{operator}/{rate}")
                drawn = [targets.draw(rate, random) for _ in range(settings.trials)]
                trials[engine, operator, rate] = drawn
        turns = spoken(dialogue.lines())
        unchanged = [Run(turns, repeat) for repeat in range(settings.repeats + 1)]
        replays = _replays(material, call.call_id, dialogue, rules)
        plans.append(
            CallPlan(call, unchanged, trials, replays, frozenset(operators), frozenset(carried))
        )
    seen = {key: sum(pairs.values()) for key, pairs in used.items() if key[1] != "merge"}
    if rules.english:
        seen |= {(engine, "negation"): flips[engine] for engine in confusions}
    return Plan(material, settings, plans, seen)


def _measured(material: Material, rules: Rules) -> tuple[dict[str, Confusions], Counter[str]]:
    """Each engine's confusions, in sorted order, and how many negations it lost."""
    tables = score_calls(material.references, material.hypotheses, rules).tables
    confusions: dict[str, dict[str, Counter[str]]] = {name: {} for name in material.hypotheses}
    columns = ("engine", "reference", "hypothesis", "count")
    rows = zip(*(tables["confusions"][name].to_pylist() for name in columns), strict=True)
    for engine, said, heard, count in sorted(rows):
        confusions[engine].setdefault(said, Counter())[heard] += count
    flips: Counter[str] = Counter()
    for row in tables["polarity"].to_pylist():
        flips[row["engine"]] += row["to_positive"]
    return dict(confusions), flips


def _replays(
    material: Material, call_id: str, dialogue: Dialogue, rules: Rules
) -> dict[str, Turns | None]:
    said = prepare(dialogue.reference, rules)
    replays: dict[str, Turns | None] = {}
    for engine, files in material.hypotheses.items():
        heard = read_transcript(files[call_id]) if call_id in files else Transcript(failure="none")
        replays[engine] = (
            None if heard.failure else dialogue.replayed(align(said, prepare(heard, rules)))
        )
    return replays


def _check_caller(dialogues: Sequence[Dialogue], settings: Injection) -> None:
    if not settings.caller or any(t.speaker == CALLER for d in dialogues for t in d.turns):
        return
    segments = [segment for dialogue in dialogues for segment in dialogue.reference.turns]
    known = sorted({segment.speaker for segment in segments if segment.speaker})
    known += ["left", "right"] * any(segment.channel for segment in segments)
    remedy = suggestion(settings.caller[0], known) if known else "They mark none, so leave it out."
    raise InputError(f"caller: no reference has a speaker '{settings.caller[0]}'. {remedy}")
