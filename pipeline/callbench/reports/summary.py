"""The ranking and the verdict, for a terminal."""

from itertools import pairwise

from callbench.analysis.findings import Bakeoff
from callbench.analysis.privacy.blinding import published
from callbench.reports.answers import answers, evidence, labelled, pair_verdict
from callbench.reports.experiments import experiment_answer
from callbench.reports.figures import interval, percent
from callbench.reports.purchase import requirements_met
from callbench.reports.references import floor_figure, within_floor
from callbench.reports.risks import faults
from callbench.reports.terminal import aligned, for_terminal


def summary(bakeoff: Bakeoff) -> str:
    """A few lines, with no line end after the last."""
    bakeoff = published(bakeoff)
    said = answers(bakeoff)
    rows = [("Engine", "WER", "95% interval", "Failed")] + [
        (
            labelled(name, engine),
            percent(engine.wer),
            interval(engine.wer, engine.low, engine.high),
            f"{engine.failed:,}",
        )
        for name, engine in bakeoff.engines.items()
        if engine.ranked
    ]
    neighbours = set(pairwise(bakeoff.verdict.ranking))
    sentences = [
        f"{said.headline} ({evidence(bakeoff.sample)}).",
        *(
            f"  {pair_verdict(p)}."
            for p in bakeoff.comparisons
            if (p.first, p.second) in neighbours
        ),
        *(f"Experiment {each.engine}: {experiment_answer(each)}" for each in bakeoff.experiments),
    ]
    if bakeoff.purchase.costs:
        sentences.append(f"Cost: {said.cost.short}. {said.cost.text}")
    sentences += [requirements_met(bakeoff, name) for name in bakeoff.purchase.results]
    sentences += [f"{name}: {faults(e)}." for name, e in bakeoff.engines.items() if faults(e)]
    if bakeoff.agreement:
        sentences.append(f"Noise floor: {floor_figure(bakeoff.agreement)}. {within_floor(bakeoff)}")
    return for_terminal(aligned(rows), [*sentences, *(f"Note: {note}" for note in said.notices)])
