"""Two passes' disagreement, for a terminal."""

from callbench.analysis.findings import Agreement, Rate
from callbench.errors import counted
from callbench.reports.figures import interval, percent
from callbench.reports.references import floor_figure
from callbench.reports.terminal import aligned, for_terminal
from callbench.stats.intervals import MIN_CLUSTERS


def agreement_summary(found: Agreement) -> str:
    """With no line end after the last line."""
    if found.disagreement is None:
        return f"Word disagreement: not measured. No words in {counted(found.calls, 'call')}."
    overall = Rate(found.differences, found.words, found.disagreement, found.low, found.high)
    rates = {"All words": overall} | {f"  {name}": rate for name, rate in found.classes.items()}
    rates |= {"Slots": found.slots} | {f"  {k}": rate for k, rate in found.slots_by_kind.items()}
    rows = [("", "Disagreement", "95% interval", "Differences", "Out of")] + [
        (name, percent(r.rate), interval(r.rate, r.low, r.high), f"{r.count:,}", f"{r.total:,}")
        for name, r in rates.items()
    ]
    sentences = [
        f"Word disagreement: {floor_figure(found)}.",
        f"Each pass is scored against the other with the {found.normaliser} normaliser, and the "
        "counts are added.",
    ]
    if found.low is None:
        sentences.append(f"An interval takes at least {MIN_CLUSTERS} calls with speech.")
    return for_terminal(aligned(rows), sentences)
