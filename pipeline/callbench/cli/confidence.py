"""`callbench confidence`: whether engines know when they mishear, from folders of transcripts."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from callbench.cli.score import (
    Equivalents,
    Hypotheses,
    Locale,
    MoreHypotheses,
    Names,
    Normaliser,
    Out,
    References,
    check_out,
    engine_folders,
    rules_of,
)
from callbench.console import say
from callbench.errors import InputError

if TYPE_CHECKING:
    from callbench.config.confidence import Costs

# No verdict rests on this holdout, and a fit needs errors as much as its test does.
HOLDOUT_SHARE = 0.5
_COST_OPTIONS = {
    "wrong": "--wrong-cost",
    "repeat": "--repeat-cost",
    "human": "--human-cost",
    "repeat_fixes": "--repeat-fixes",
    "repeat_misses": "--repeat-misses",
}


def confidence(
    ref: References,
    hyp: Hypotheses,
    out: Out,
    more: MoreHypotheses = None,
    calls: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A call log, for callers and the audio mix.")
    ] = None,
    wrong_cost: Annotated[
        float | None, typer.Option(metavar="N", help="The cost of acting on a wrong value.")
    ] = None,
    repeat_cost: Annotated[
        float | None, typer.Option(metavar="N", help="The cost of asking the caller again.")
    ] = None,
    human_cost: Annotated[
        float | None, typer.Option(metavar="N", help="The cost of handing over to a person.")
    ] = None,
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
    costs = parse_costs(wrong_cost, repeat_cost, human_cost, repeat_fixes, repeat_misses)
    if not 0 < holdout <= 1:
        raise InputError(
            f"--holdout is {holdout:g}. Give a share above 0 and up to 1, such as 0.5."
        )
    check_out(out, ref, *engines.values())

    from callbench.analysis.confidence import judge_confidence, split_by_caller
    from callbench.analysis.confidence_sources import with_confidence
    from callbench.analysis.folders import gather
    from callbench.reports.confidence import summary
    from callbench.reports.confidence_page import write_confidence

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


def parse_costs(*values: float | None) -> "Costs | None":
    given = {key: v for key, v in zip(_COST_OPTIONS, values, strict=True) if v is not None}
    if not given:
        return None
    from pydantic import ValidationError

    from callbench.config.confidence import Costs

    try:
        return Costs(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        option = _COST_OPTIONS[str(fault["loc"][0]) if fault["loc"] else "repeat_fixes"]
        if fault["type"] == "missing":
            raise InputError(f"Thresholds need all three costs. Add {option}.") from error
        raise InputError(f"{option}: {fault['msg'].removeprefix('Value error, ')}.") from error
