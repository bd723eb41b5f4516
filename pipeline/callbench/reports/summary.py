"""The ranking and the verdict, for a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise

from callbench.analysis.blinding import published
from callbench.analysis.findings import Bakeoff
from callbench.reports.answers import answers, evidence, labelled, pair_verdict
from callbench.reports.experiments import experiment_answer
from callbench.reports.figures import interval, percent
from callbench.reports.purchase import requirements_met
from callbench.reports.references import floor_figure, within_floor
from callbench.reports.risks import faults

WIDTH = 100
# What a Windows pipe's code page may lack.
_ASCII = str.maketrans({"−": "-", "–": "-", "“": '"', "”": '"', "’": "'"})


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


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines, with the first column to the left and the rest to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def for_terminal(table: Sequence[str], sentences: Sequence[str]) -> str:
    wrapped = [
        textwrap.fill(sentence, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
        for sentence in sentences
    ]
    return "\n".join([*table, "", *wrapped]).translate(_ASCII)
