"""Simulates quarters with a known truth, and prints the tables in docs/drift.md.

python -m benchmarks.drift [TABLE...] [--runs N]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from statistics import median
from unittest.mock import patch

import numpy as np

from benchmarks.coverage import PLAIN, REPEATING, TRAFFIC, Table, Traffic, draw, true_wer
from callbench.analysis.drift.findings import Part
from callbench.analysis.drift.scored import Cells
from callbench.analysis.drift.verdicts import Metrics, other_calls, same_calls
from callbench.config.drift import Drift as Limits
from callbench.records import Call
from callbench.stats import changes, comparisons, intervals
from callbench.stats.changes import Counts
from callbench.stats.intervals import ALPHA, Design
from callbench.stats.resampling import Floats

ENGINES = 3
RISE = 0.02
# With no limit on size, significance alone must keep a quarter quiet.
NO_LIMITS = Limits(wer_points=0, slot_points=0, flip_points=0, failure_points=0)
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


def tested(test: Callable[..., Part], *args: object) -> Part:
    """`test`, but quicker. Resampling only widens an interval, so it can wait for a finding."""
    with ExitStack() as without_resampling:
        for module in (changes, comparisons, intervals):
            without_resampling.enter_context(patch.object(module, "MOST_RESAMPLED_CLUSTERS", 0))
        part = test(*args)
    return test(*args) if part.verdict in ("worse", "better") else part


def quiet_quarter(
    old: Traffic, new: Traffic, sizes: tuple[int, int], random: np.random.Generator
) -> list[Part]:
    """Every test of every engine, as a quarter makes them."""
    holdout = hear(old, sizes[0], random, [1] * 2 * ENGINES)
    fresh = hear(new, sizes[1], random, [1] * ENGINES)
    cells, alpha = Cells.of(holdout.calls, fresh.calls).numbers, ALPHA / (2 * ENGINES)
    parts = []
    for then, now, heard in zip(holdout.runs[::2], holdout.runs[1::2], fresh.runs, strict=True):
        parts.append(tested(same_calls, then, now, alpha, NO_LIMITS))
        parts.append(tested(other_calls, now, heard, cells, alpha, NO_LIMITS))
    return parts


def false_findings(
    old: Traffic, new: Traffic, sizes: tuple[int, int], runs: int
) -> tuple[float, float]:
    """The shares of quiet quarters with an alarm, and with any finding, "better" included."""
    random = np.random.default_rng(sizes)
    verdicts = [{p.verdict for p in quiet_quarter(old, new, sizes, random)} for _ in range(runs)]
    alarms = sum("worse" in each for each in verdicts)
    return alarms / runs, sum(bool(each & {"worse", "better"}) for each in verdicts) / runs


def risen(
    traffic: Traffic, size: int, rise: float, tests: int, runs: int, *, same: bool
) -> Iterator[Part]:
    """One engine whose WER rose, where the 5% is shared among so many engines and kinds."""
    random = np.random.default_rng(size)
    scale = 1 + rise / true_wer(traffic)
    for _ in range(runs):
        if same:
            yield same_calls(*hear(traffic, size, random, [1, scale]).runs, ALPHA / tests, Limits())
        else:
            old, new = (hear(traffic, size, random, [each]) for each in (1, scale))
            cells = Cells.of(old.calls, new.calls).numbers
            yield other_calls(old.runs[0], new.runs[0], cells, ALPHA / tests, Limits())


def power(parts: Sequence[Part]) -> float:
    return sum(part.verdict == "worse" for part in parts) / len(parts)


def quiet_table(runs: int) -> Table:
    sizes = [(10, 10), (40, 24), (100, 100)]
    yield "Traffic", *(f"{old} + {new}" for old, new in sizes)
    for name, (old, new) in QUIET.items():
        found = (false_findings(old, new, each, runs) for each in sizes)
        yield name, *(f"{alarms:.1%} ({findings:.1%})" for alarms, findings in found)


def power_table(runs: int) -> Table:
    sizes = (20, 80, 200)
    yield "Calls a side", *sizes
    for same, kind in ((True, "Same calls"), (False, "Other calls")):
        for tests, use in ((1, "a gate on one engine"), (2 * ENGINES, "a quarter of three")):
            found = [list(risen(REPEATING, n, RISE, tests, runs, same=same)) for n in sizes]
            yield f"{kind}, {use}", *(f"{power(parts):.0%}" for parts in found)


def detectable_table(runs: int) -> Table:
    """What "steady" says could have been seen, and how often a rise of that size is seen."""
    sizes = (20, 80, 200)
    yield "Calls a side", *sizes
    for same, kind in ((True, "Same calls"), (False, "Other calls")):
        cells = []
        for size in sizes:
            quiet = risen(PLAIN, size, 0, 1, runs // 4, same=same)
            least = median(part.detectable for part in quiet if part.detectable)
            parts = list(risen(PLAIN, size, least, 1, runs, same=same))
            seen = sum(part.measures["wer"].significant for part in parts) / runs
            cells.append(f"{least * 100:.1f} points, {seen:.0%}")
        yield kind, *cells


TABLES = {"quiet": quiet_table, "power": power_table, "detectable": detectable_table}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES), metavar="TABLE")
    parser.add_argument("--runs", type=int, default=200, help="for each figure")
    options = parser.parse_args()
    for name in options.tables:
        for row in TABLES[name](options.runs):
            print("| " + " | ".join(map(str, row)) + " |", flush=True)
        print()


if __name__ == "__main__":
    main()
