"""What thresholds cost when fitted to a small development set's slots, or to its word pairs.

python benchmarks/confidence_thresholds.py REFERENCES TRANSCRIPTS

Each draw takes an excerpt, as long as a short phone call, from each of some long calls. It fits on
those, and is judged on every slot of the other calls.
"""

import sys
from pathlib import Path

import numpy as np

from callbench.analysis.confidence.calls import Half, mark_calls
from callbench.analysis.confidence.levels import Scored, scored_slots, scored_words, word_pairs
from callbench.config.confidence import Costs
from callbench.records import Call
from callbench.scoring.confidence.policy import Steps, action_costs, fit_isotonic, fit_thresholds
from callbench.text.rules import Rules

COSTS = [(10, 0.5, 4), (50, 1, 6), (5, 1, 3), (10, 2, 2)]
DRAWS, CALLS, WORDS, SLOTS = 200, 10, 300, 2


def fit(scored: Scored, size: int, random: np.random.Generator) -> Steps:
    """To `size` items in a row from each call."""
    calls, chosen = scored.pooled.items.calls, []
    for call in np.unique(calls):
        own = np.flatnonzero(calls == call)
        chosen += own[random.integers(max(len(own) - size, 1)) :][:size].tolist()
    confidence, wrong, _ = scored.pooled.columns
    return fit_isotonic(np.nan_to_num(confidence[chosen]), wrong[chosen], np.ones(len(chosen)))


def main(*folders: str) -> None:
    references, transcripts = ({p.stem: p for p in Path(each).iterdir()} for each in folders)
    heard = mark_calls(references, {"engine": transcripts}, Rules())["engine"]
    random, paid = np.random.default_rng(1), np.zeros((len(COSTS), 3))
    for _ in range(DRAWS):
        calls = [Call(str(call_id)) for call_id in random.permutation(sorted(references))]
        development = Half.of(heard, calls[:CALLS])
        confidence, _, wrong, _ = Half.of(heard, calls[CALLS:]).slots.columns
        confidence = np.nan_to_num(confidence)
        fits = (
            fit(scored_slots(development, "words"), SLOTS, random),
            fit(word_pairs(scored_words(development)), WORDS, random),
            fit_isotonic(confidence, wrong, np.ones(len(wrong))),
        )
        for row, (mistake, repeat, human) in zip(paid, COSTS, strict=True):
            costs = Costs(wrong=mistake, repeat=repeat, human=human)
            prices = action_costs(wrong.astype(float), costs)
            for at, steps in enumerate(fits):
                row[at] += fit_thresholds(steps, costs).actions(confidence).choose(prices).mean()
    print("costs          for 100 values written: from slots, from word pairs, with hindsight")
    for given, row in zip(COSTS, paid * 100 / DRAWS, strict=True):
        print(f"{given!s:14}", *(f"{cost:8.0f}" for cost in row))


if __name__ == "__main__":
    main(*sys.argv[1:])
