"""How the mix of strata changed."""

from dataclasses import replace

import numpy as np

from callbench.analysis.drift.findings import Mix, MixCell
from callbench.analysis.drift.scored import Cells, counted_calls
from callbench.analysis.drift.sides import Side
from callbench.records import Call
from callbench.stats.changes import Counts, Risk, unpaired
from callbench.stats.intervals import ALPHA, Design
from callbench.stats.resampling import Floats

# Strata often differ by 10 points of WER, so moving this share of calls moves the WER by 1.
MOVED_SHARE = 0.1
# A longer list goes unread.
SHOWN_CELLS = 12


def traffic_mix(old: Side, new: Side) -> Mix | None:
    """From the call logs where both were counted, and else from the calls. None without strata."""
    sampled = counted_calls(old), counted_calls(new)
    logged = [
        [Call("", cell.strata, weight=cell.traffic) for cell in side.study.cells if cell.traffic]
        for side in (old, new)
    ]
    sides = logged if all(logged) else sampled
    cells = Cells.of(*sides)
    if len(cells.strata) < 2:
        return None
    before, after = (
        np.bincount(numbers, [call.weight for call in calls], len(cells.strata))
        / sum(call.weight for call in calls)
        for calls, numbers in zip(sides, cells.numbers, strict=True)
    )
    gaps = np.abs(after - before)
    largest = np.argsort(-gaps.round(12), kind="stable")[:SHOWN_CELLS].tolist()
    shifted = float(gaps.sum() / 2)
    drawn = Cells.of(*sampled)
    had, has = ([drawn.strata[at] for at in np.unique(each).tolist()] for each in drawn.numbers)
    return Mix(
        shifted=shifted,
        moved=shifted >= MOVED_SHARE and (all(logged) or _beyond_chance(sampled, cells, gaps)),
        uncovered=float(after[[strata not in had for strata in cells.strata]].sum()),
        cells=[MixCell(cells.strata[at], float(before[at]), float(after[at])) for at in largest],
        only_before=[strata for strata in had if strata not in has],
        only_after=[strata for strata in has if strata not in had],
    )


def _beyond_chance(sides: tuple[list[Call], list[Call]], cells: Cells, gaps: Floats) -> bool:
    """Whether the cell that changed most did so by more than any of them might by chance."""
    old, new = (
        Counts(
            Design.of([replace(call, strata={}) for call in calls]),
            (numbers == gaps.argmax()).astype(float),
            np.ones(len(calls)),
        )
        for calls, numbers in zip(sides, cells.numbers, strict=True)
    )
    # Of two cells, one gains what the other loses.
    shift = unpaired(old, new, Risk.even(ALPHA / (len(gaps) if len(gaps) > 2 else 1)))
    return bool(shift and shift.significant)
