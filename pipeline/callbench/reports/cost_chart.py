"""Where each engine stands on the chart of accuracy against cost."""

from dataclasses import dataclass

from callbench.analysis.findings import Bakeoff
from callbench.reports.figures import dollars, money, ticks
from callbench.reports.purchase import comparable_costs

# A line of text, and the least height that still shows a difference in cost.
LABEL_PX, LEAST_HEIGHT_PX = 20, 220


@dataclass(frozen=True)
class CostChart:
    by_year: bool
    height_px: int
    rate_marks: list[float]
    cost_marks: dict[str, float]  # each one's distance from the top
    # For each engine, how far down its dot is, and its label.
    heights: dict[str, tuple[float, float]]
    # For an engine, a cheaper one that is shown to be more accurate too.
    outdone_by: dict[str, str]


def cost_chart(b: Bakeoff) -> CostChart | None:
    costs = comparable_costs(b, b.verdict.ranking)
    if len(costs) < 2:
        return None
    by_year = all(b.purchase.costs[name].usd_per_year is not None for name in costs)
    height = max(LEAST_HEIGHT_PX, 2 * LABEL_PX * len(costs))
    marks = ticks(max(costs.values()), least=5 if by_year else 0.0005)

    def down(usd: float) -> float:
        return round(height * (1 - usd / marks[-1]), 1)

    # Labels keep the order of their dots, and move apart where they would overlap.
    heights, above = {}, -float(LABEL_PX)
    for place, name in enumerate(sorted(costs, key=costs.__getitem__, reverse=True), 1):
        lowest = height - LABEL_PX * (len(costs) - place)
        above = min(max(down(costs[name]), above + LABEL_PX), lowest)
        heights[name] = down(costs[name]), above
    return CostChart(
        by_year,
        height,
        ticks(max(b.engines[name].high or b.engines[name].wer or 0 for name in costs)),
        {(money if by_year else dollars)(mark): down(mark) for mark in marks},
        heights,
        {
            pair.second: pair.first
            for pair in reversed(b.comparisons)
            if pair.winner and pair.first in costs and costs[pair.first] < costs.get(pair.second, 0)
        },
    )
