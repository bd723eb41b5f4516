"""`callbench confidence`: whether engines know when they mishear, from folders of transcripts."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from callbench.cli.options import (
    Equivalents,
    HumanCost,
    Hypotheses,
    Locale,
    MoreHypotheses,
    Names,
    Normaliser,
    Out,
    References,
    RepeatCost,
    WrongCost,
    check_out,
    engine_folders,
    parse_costs,
    rules_of,
)
from callbench.console import say
from callbench.errors import InputError

# No verdict rests on this holdout, and a fit needs errors as much as its test does.
HOLDOUT_SHARE = 0.5


def confidence(
    ref: References,
    hyp: Hypotheses,
    out: Out,
    more: MoreHypotheses = None,
    calls: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A call log, for callers and the audio mix.")
    ] = None,
    wrong_cost: WrongCost = None,
    repeat_cost: RepeatCost = None,
    human_cost: HumanCost = None,
    repeat_fixes: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Wrong values that a repeat puts right. Default: 0."),
    ] = None,
    repeat_misses: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Wrong values that get past a repeat. Default: 0."),
    ] = None,
    holdout: Annotated[
        float, typer.Option(metavar="SHARE", help="The callers kept for judging. The rest fit.")
    ] = HOLDOUT_SHARE,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides which callers those are.")] = 1,
    names: Names = None,
    equivalents: Equivalents = None,
    locale: Locale = "en-US",
) -> None:
    """Judge engines' confidence against their errors, and fit thresholds to your costs."""
    engines = engine_folders([*hyp, *(more or ())])
    costs = parse_costs(
        wrong=wrong_cost,
        repeat=repeat_cost,
        human=human_cost,
        repeat_fixes=repeat_fixes,
        repeat_misses=repeat_misses,
    )
    if not 0 < holdout <= 1:
        raise InputError(
            f"--holdout is {holdout:g}. Give a share above 0 and up to 1, such as 0.5."
        )
    check_out(out, ref, *engines.values())

    from callbench.analysis.confidence.judgement import judge_confidence, split_by_caller
    from callbench.analysis.confidence.sources import with_confidence
    from callbench.analysis.folders import gather
    from callbench.reports.confidence.page import write_confidence
    from callbench.reports.confidence.section import summary

    rules = rules_of(Normaliser.fair, locale, equivalents, names)
    folders = gather(ref, engines, calls)
    for warning in folders.warnings:
        say(f"Warning: {warning}")
    study = replace(folders.study, calls=split_by_caller(folders.study.calls, holdout, seed))
    hypotheses = with_confidence(folders.hypotheses)
    judgement = judge_confidence(study, folders.references, hypotheses, rules, costs)
    write_confidence(judgement, holdout, seed, out)
    print(summary(judgement.findings))
    print(f"\nReport: {out / 'confidence.html'}")
