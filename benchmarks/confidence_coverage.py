"""How often the confidence measures' 95% intervals hold a known truth.

    python benchmarks/confidence_coverage.py [--trials 300]

A world is 4,000 simulated calls that differ in length and difficulty, and its own figures are the
truth. Each trial draws a holdout from it.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

import numpy as np

from callbench.analysis.confidence.calls import Half, Heard
from callbench.analysis.confidence.findings import Figure
from callbench.analysis.confidence.levels import scored_slots, utterance_findings, word_findings
from callbench.analysis.confidence.thresholds import policy_result
from callbench.config.confidence import Costs
from callbench.records import Call
from callbench.scoring.confidence.marking import Marked, Slots, Utterances, Words
from callbench.scoring.confidence.policy import Thresholds

WORLD_CALLS = 4_000
COSTS, THRESHOLDS = Costs(wrong=20, repeat=0.5, human=4), Thresholds(0.95, 0.3)
# What the engine adds to the log-odds of being right.
ENGINES = {"calibrated": 0.0, "overconfident": 1.5}


def simulated_call(random: np.random.Generator, boast: float) -> Marked:
    """The engine sees most of a call's difficulty, and one word in 25 is a slot."""
    size = int(random.lognormal(5.3, 0.5)) + 25
    odds = 2.6 + random.normal(0, 0.7) + random.normal(0, 1.4, size)
    wrong = random.random(size) > 1 / (1 + np.exp(-odds))
    confidence = np.round(1 / (1 + np.exp(-odds - boast)), 3)
    never = np.zeros(size, bool)
    slots = Slots(*(column[::25] for column in (confidence, confidence, wrong, never)))
    tens = [column[: size // 10 * 10].reshape(-1, 10).mean(1) for column in (confidence, wrong)]
    sentences = Utterances(tens[0], np.full(size // 10, 10.0), tens[1], never[: size // 10])
    unscored = Utterances(*(column[:0] for column in sentences))
    words = Words(confidence, wrong, never)
    return Marked(words, slots, unscored, sentences, int(wrong.sum()), 0, len(slots.wrong), 0)


def figures(calls: list[Marked]) -> dict[str, Figure | None]:
    heard = Heard({str(number): call for number, call in enumerate(calls)})
    half = Half.of(heard, list(map(Call, heard.marked)))
    words, result = (
        word_findings(None, half),
        policy_result(THRESHOLDS, scored_slots(half), half, COSTS),
    )
    return {
        "AUC": words.auc,
        "NCE": words.raw and words.raw.nce,
        "calibration error": words.raw and words.raw.error,
        "Spearman": utterance_findings(half).recoverable.spearman,
        "cost": result.cost,
        "saving on committing": result.savings["commit"],
        "saving on asking": result.savings["ask_again"],
    }


def coverage(boast: float, sizes: list[int], trials: int) -> Iterator[dict[str, float]]:
    """For each size of holdout, the share of each measure's intervals that held the truth."""
    random = np.random.default_rng(1)
    world = [simulated_call(random, boast) for _ in range(WORLD_CALLS)]
    truth = {name: found.value for name, found in figures(world).items() if found}
    for size in sizes:
        given, held = Counter[str](), Counter[str]()
        for _ in range(trials):
            drawn = [world[at] for at in random.integers(len(world), size=size)]
            for name, found in figures(drawn).items():
                if found and found.low is not None and found.high is not None:
                    given[name] += 1
                    held[name] += found.low <= truth[name] <= found.high
        yield {name: held[name] / given[name] for name in given}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    trials, sizes = parser.parse_args().trials, [10, 30, 80]
    for engine, boast in ENGINES.items():
        for size, row in zip(sizes, coverage(boast, sizes, trials), strict=True):
            cells = ", ".join(f"{name} {share:.0%}" for name, share in row.items())
            print(f"{engine}, {size} calls: {cells}", flush=True)
