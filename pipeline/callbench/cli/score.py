"""`callbench score`: the bake-off report, from folders of transcripts."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from callbench.cli import needs
from callbench.cli.options import (
    Equivalents,
    Hypotheses,
    Locale,
    MoreHypotheses,
    Names,
    Normaliser,
    NormaliserOption,
    Out,
    References,
    check_out,
    engine_folders,
    rules_of,
)
from callbench.console import say
from callbench.errors import InputError, suggestion
from callbench.machine import uncollected


def score(
    ref: References,
    hyp: Hypotheses,
    out: Out,
    more: MoreHypotheses = None,
    calls: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A call log, for callers, breakdowns and audio."),
    ] = None,
    strata: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="A column of the log that the calls were sampled by. Repeatable."
        ),
    ] = None,
    normaliser: NormaliserOption = Normaliser.fair,
    keywords: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Critical words or phrases, one a line.")
    ] = None,
    names: Names = None,
    equivalents: Equivalents = None,
    locale: Locale = "en-US",
    drafted_by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The engine whose output was corrected to make --ref."),
    ] = None,
    calls_per_year: needs.CallsPerYear = None,
    minutes_per_call: needs.MinutesPerCall = None,
    minutes_per_year: needs.MinutesPerYear = None,
    usd_per_minute: needs.UsdPerMinute = None,
    usd_per_year: needs.UsdPerYear = None,
    advertised_wer: needs.AdvertisedWer = None,
    require: needs.Require = None,
    show_values: needs.ShowValues = None,
    blind: Annotated[
        bool, typer.Option("--blind", help="Letters for the engines. The key goes to review/.")
    ] = False,
) -> None:
    """Score engines' transcripts against references, and write the report."""
    for entry in more or ():
        if re.fullmatch(r"[^=]+=(\$?[\d.,]+%?)", entry) and not Path(entry.split("=")[1]).is_dir():
            raise InputError(f"'{entry}' names no folder. Repeat the option before each figure.")
    engines = engine_folders([*hyp, *(more or ())])
    if drafted_by is not None and drafted_by not in engines:
        raise InputError(
            f"--drafted-by: no --hyp is named '{drafted_by}'. {suggestion(drafted_by, engines)}"
        )
    if strata and not calls:
        raise InputError("--strata names columns of the call log. Give the log with --calls.")
    check_out(out, ref, *engines.values())
    wanted = needs.read_needs(
        engines,
        calls_per_year=calls_per_year,
        minutes_per_call=minutes_per_call,
        minutes_per_year=minutes_per_year,
        usd_per_minute=usd_per_minute,
        usd_per_year=usd_per_year,
        advertised_wer=advertised_wer,
        require=require,
        show_values=show_values,
    )

    # The matrices are small, and BLAS threads that wait for them take cores from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with uncollected():
        from callbench.analysis.folders import gather, write_run
        from callbench.analysis.scores import saving, scoring

        rules = rules_of(normaliser, locale, equivalents, names, keywords)
        columns = [c.strip() for given in strata or () for c in given.split(",") if c.strip()]
        folders = gather(ref, engines, calls, columns, drafted_by)
        shown_as = _letters(engines, folders.references) if blind else {}
        folders = replace(folders, study=replace(folders.study, needs=wanted, shown_as=shown_as))
        for warning in folders.warnings:
            say(f"Warning: {warning}")
        with scoring(folders.references, folders.hypotheses, rules) as parts:
            # The workers have started, so the report's code loads while they score.
            from callbench.analysis.bakeoff import build_bakeoff
            from callbench.reports.bakeoff import write_report
            from callbench.reports.review.names import remove_pages
            from callbench.reports.summary import summary

            with saving(parts, out / "scores") as scores:
                bakeoff = build_bakeoff(scores, folders.study, rules)
        write_run(folders, rules, out / "scores")
        remove_pages(out / "review")
        write_report(bakeoff, out)
    print(summary(bakeoff))
    print(f"\nReport: {out / 'bakeoff.html'}")
    if blind:
        print(f"The key to its letters: {out / 'review' / 'key.csv'}")
    print(f"To read and hear each call: callbench review {out}")


def _letters(engines: Iterable[str], references: Mapping[str, Path]) -> dict[str, str]:
    from callbench.analysis.privacy.blinding import letters
    from callbench.files import file_sha256

    return letters(engines, file_sha256(references[min(references)]))
