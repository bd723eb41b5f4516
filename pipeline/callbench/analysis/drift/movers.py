"""The strata and confusions that moved most. They describe a change, and test nothing."""

import math
from collections import Counter, defaultdict

import numpy as np

from callbench.analysis.drift.findings import MovedConfusion, MovedStratum
from callbench.analysis.drift.scored import Cells
from callbench.analysis.tables import counts_in, is_filled
from callbench.analysis.tallies import Tally
from callbench.stats.changes import Counts, standard_mix
from callbench.stats.comparisons import ROUNDING
from callbench.stats.intervals import Design

# Enough to show where to start listening.
SHOWN = 5
# A confusion in a single call is that call's, and no habit of the engine's.
LEAST_CALLS = 2
# Standard errors by which its rate must move. Of hundreds of confusions, some always move less.
LEAST_SURPRISE = 2


def moved_strata(old: Counts, new: Counts, cells: Cells) -> list[MovedStratum]:
    count = len(cells.strata)
    sides = old.by_cell(cells.numbers[0], count), new.by_cell(cells.numbers[1], count)
    errors, words, calls = np.stack(sides, axis=1)
    if count < 2 or not words.any(axis=1).all():
        return []
    wers = errors / np.where(words > 0, words, 1)
    parts = standard_mix(words) * (wers[1] - wers[0])
    return [
        MovedStratum(
            cells.strata[at],
            int(calls[0, at]),
            int(calls[1, at]),
            float(wers[0, at]),
            float(wers[1, at]),
            float(parts[at]),
        )
        for at in np.argsort(-np.abs(parts), kind="stable")[:SHOWN].tolist()
        if abs(parts[at]) > ROUNDING
    ]


def moved_confusions(
    old: Counts, new: Counts, confusions: tuple[Tally, Tally]
) -> list[MovedConfusion]:
    """Among the substitutions that may be emailed, by how far their rate moved beyond chance."""
    old_words, new_words = (side.bottoms[side.design.positions].sum() for side in (old, new))
    if not old_words or not new_words:
        return []
    calls: dict[tuple[str, str], set[int]] = defaultdict(set)
    before = _safe_counts(confusions[0], old.design, calls)
    after = _safe_counts(confusions[1], new.design, calls)
    share = new_words / (old_words + new_words)

    def surprise(pair: tuple[str, str]) -> float:
        both = before[pair] + after[pair]
        return float(abs(after[pair] - both * share) / math.sqrt(both * share * (1 - share)))

    habits = [pair for pair in sorted(calls) if len(calls[pair]) >= LEAST_CALLS]
    return [
        MovedConfusion(*pair, before[pair], after[pair])
        for pair in sorted(habits, key=surprise, reverse=True)[:SHOWN]
        if surprise(pair) >= LEAST_SURPRISE
    ]


def _safe_counts(
    tally: Tally, design: Design, calls: dict[tuple[str, str], set[int]]
) -> Counter[tuple[str, str]]:
    table = tally.table
    shown = (counts_in(table["safe"]) > 0) & np.isin(tally.calls, design.positions)
    safe = tally.where(shown & is_filled(table["reference"]) & is_filled(table["hypothesis"]))
    columns = (safe.table[name].to_pylist() for name in ("reference", "hypothesis", "count"))
    counts: Counter[tuple[str, str]] = Counter()
    for call, said, heard, count in zip(safe.calls.tolist(), *columns, strict=True):
        counts[said, heard] += count
        calls[said, heard].add(call)
    return counts
