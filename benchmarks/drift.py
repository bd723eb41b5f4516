"""Simulates quarters with a known truth, and prints the tables in docs/drift.md.

python -m benchmarks.drift [TABLE...] [--runs N]
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args
from unittest.mock import patch

import numpy as np

from benchmarks.coverage import PLAIN, REPEATING, TRAFFIC, Table, Traffic, draw, true_wer
from callbench.analysis.drift import verdicts
from callbench.analysis.drift.findings import Part
from callbench.analysis.drift.scored import Cells
from callbench.analysis.drift.verdicts import RISK, Metrics, other_calls, same_calls
from callbench.analysis.findings import Rate
from callbench.config.drift import DriftLimits
from callbench.records import Call
from callbench.stats import changes
from callbench.stats.changes import Counts
from callbench.stats.intervals import Design
from callbench.stats.resampling import Floats

ENGINES = 3
RISE = 0.02
SIZES = (6, 10, 20, 80, 200)
# The same calls with errors on top of the old ones, the same calls with fresh errors, or new calls.
Change = Literal["Errors added", "Retrained", "Other calls"]
CHANGES = get_args(Change)
# By the number of tests that share the risk.
USES = {1: "a gate", 2: "a quarter, others identical", 2 * ENGINES: "a quarter"}
LIMITS = DriftLimits()
# With no limit on size, significance alone must keep a quarter quiet.
NO_LIMITS = DriftLimits(wer_points=0, slot_points=0, flip_points=0, failure_points=0)
# The hardest of four strata grow from 15% of the calls to 55%.
HARDER_MIX = replace(
    REPEATING,
    cells=tuple(
        (s, *cell[1:]) for s, cell in zip((0.3, 0.15, 0.3, 0.25), REPEATING.cells, strict=True)
    ),
)
QUIET = {
    name: (TRAFFIC[name], TRAFFIC[name])
    for name in (
        "Twelve strata, 30% repeat callers",
        "Calls of 30 words",
        "Very skewed rates and lengths",
        "5% of calls fail",
    )
} | {"Four strata, shifting to the hardest": (REPEATING, HARDER_MIX)}
# For each, how many a call holds for each word, and how often one is wrong for each point of WER.
DETAILS = {"slots": (0.015, 1.0), "flips": (0.05, 0.15)}
FAILING = 0.01


@dataclass(frozen=True)
class Heard:
    calls: list[Call]
    runs: list[Metrics]  # one for each engine's pass over the calls


def hear(
    traffic: Traffic, size: int, random: np.random.Generator, scales: Sequence[float]
) -> Heard:
    """Each pass gets errors of its own, as if the engine were trained anew and were as good."""
    sample = draw(replace(traffic, failures=0), size, random, scales)
    design, words = Design.of(sample.calls), sample.words
    chances = {name: random.poisson(words * each) for name, (each, _) in DETAILS.items()}

    def metrics(errors: Floats) -> Metrics:
        def detail(name: str) -> Counts:
            wrong = random.binomial(chances[name], (errors / words * DETAILS[name][1]).clip(0, 1))
            return Counts(design, wrong.astype(float), chances[name].astype(float))

        failed = random.random(size) < (traffic.failures or FAILING)
        return {
            "wer": Counts(design, np.where(failed, words, errors), words),
            "slots": detail("slots"),
            "flips": detail("flips"),
            "failures": Counts(design, failed.astype(float), np.ones(size)),
        }

    return Heard(sample.calls, list(map(metrics, sample.errors)))


def tested(test: Callable[..., Part], *args: object, confirm: bool = False) -> Part:
    """`test`, but quicker, without each side's own rates.

    On other calls resampling only widens an interval, so it can wait to `confirm` a finding.
    """
    with patch.multiple(verdicts, rates=lambda *_: [Rate()], proportion=lambda *_: Rate()):
        if confirm:
            with patch.object(changes, "MOST_RESAMPLED_CLUSTERS", 0):
                if (part := test(*args)).verdict not in ("worse", "better"):
                    return part
        return test(*args)


def quiet_quarter(
    old: Traffic, new: Traffic, sizes: tuple[int, int], random: np.random.Generator
) -> list[Part]:
    """Every test of every engine, as a quarter makes them."""
    holdout = hear(old, sizes[0], random, [1] * 2 * ENGINES)
    fresh = hear(new, sizes[1], random, [1] * ENGINES)
    cells, risk = Cells.of(holdout.calls, fresh.calls).numbers, RISK.part(1 / 2 / ENGINES)
    parts = []
    for then, now, heard in zip(holdout.runs[::2], holdout.runs[1::2], fresh.runs, strict=True):
        parts.append(tested(same_calls, then, now, risk, NO_LIMITS))
        parts.append(tested(other_calls, now, heard, cells, risk, NO_LIMITS, confirm=True))
    return parts


def false_findings(
    old: Traffic, new: Traffic, sizes: tuple[int, int], runs: int
) -> tuple[float, float]:
    """The shares of quiet quarters with an alarm, and with any finding, "better" included."""
    random = np.random.default_rng(sizes)
    found = [{p.verdict for p in quiet_quarter(old, new, sizes, random)} for _ in range(runs)]
    alarmed = sum("worse" in each for each in found)
    return alarmed / runs, sum(bool(each & {"worse", "better"}) for each in found) / runs


def risen(
    traffic: Traffic,
    size: int,
    rise: float,
    random: np.random.Generator,
    *,
    change: Change,
    tests: int = 1,
    limits: DriftLimits = LIMITS,
    quick: bool = True,
) -> Part:
    """One engine whose WER rose, where the risk is shared among so many engines and kinds."""
    scale, risk = 1 + rise / true_wer(traffic), RISK.part(1 / tests)
    if change == "Other calls":
        old, new = (hear(traffic, size, random, [each]) for each in (1, scale))
        cells = Cells.of(old.calls, new.calls).numbers
        return tested(other_calls, old.runs[0], new.runs[0], cells, risk, limits, confirm=quick)
    before, after = hear(traffic, size, random, [1, scale]).runs
    if change == "Errors added":
        design, errors, words = before["wer"]
        added = random.binomial(words.astype(int), rise)
        after = {**after, "wer": Counts(design, errors + added, words)}
        after["failures"] = before["failures"]
    return tested(same_calls, before, after, risk, limits)


def alarms(traffic: Traffic, size: int, rise: float, runs: int, **options: Any) -> float:
    random = np.random.default_rng(size)
    parts = (risen(traffic, size, rise, random, **options) for _ in range(runs))
    return sum(part.verdict == "worse" for part in parts) / runs


def detectable(size: int, runs: int, change: Change) -> tuple[float, float]:
    """The median of what "steady" says could have been seen, and how often that rise then is."""
    random = np.random.default_rng(size)
    stated = [
        risen(PLAIN, size, 0, random, change=change, quick=False).detectable for _ in range(runs)
    ]
    parts = [
        risen(PLAIN, size, rise, random, change=change, quick=False) for rise in stated if rise
    ]
    seen = [(part.measures["wer"].low or 0) > 0 for part in parts]
    return float(np.median([rise for rise in stated if rise])), sum(seen) / len(seen)


def quiet_table(runs: int) -> Table:
    sizes = [(10, 10), (80, 50)]
    yield "Traffic", *(f"{old} + {new}" for old, new in sizes)
    for name, (old, new) in QUIET.items():
        found = (false_findings(old, new, each, runs) for each in sizes)
        yield name, *(f"{alarmed:.1%} ({findings:.1%})" for alarmed, findings in found)


def gate_table(runs: int) -> Table:
    yield "Calls a side", *SIZES
    for change in CHANGES[1:]:
        found = (alarms(REPEATING, n, 0, runs, change=change, limits=NO_LIMITS) for n in SIZES)
        yield change, *(f"{share:.1%}" for share in found)


def power_table(runs: int) -> Table:
    yield "Calls a side", *SIZES
    for change in CHANGES:
        for tests, use in USES.items():
            if tests != 2 or change == "Retrained":
                found = (
                    alarms(REPEATING, n, RISE, runs, change=change, tests=tests) for n in SIZES
                )
                yield f"{change}, {use}", *(f"{share:.0%}" for share in found)


def detectable_table(runs: int) -> Table:
    yield "Calls a side", *SIZES[1:4]
    for change in CHANGES[1:]:
        found = (detectable(size, runs, change) for size in SIZES[1:4])
        yield change, *(f"{least * 100:.1f} points, {seen:.0%}" for least, seen in found)


TABLES = {
    "quiet": quiet_table,
    "gate": gate_table,
    "power": power_table,
    "detectable": detectable_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), metavar="TABLE")
    parser.add_argument("--runs", type=int, default=300, help="for each figure")
    options = parser.parse_args()
    for name in options.tables:
        for row in TABLES[name](options.runs):
            print("| " + " | ".join(map(str, row)) + " |", flush=True)
        print()


if __name__ == "__main__":
    main()
