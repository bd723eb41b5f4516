"""`callbench drift`: what changed between two folders of scores."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from callbench.cli.options import check_out, option
from callbench.console import say
from callbench.errors import InputError, listing

if TYPE_CHECKING:
    from callbench.analysis.drift.findings import Drift
    from callbench.config.drift import DriftLimits


def _limit(what: str, default: int) -> Any:
    text = f"The least rise in {what} that counts, in percentage points. [default: {default}]"
    return option(text, metavar="N")


def drift(
    before: Annotated[Path, typer.Argument(help="What `callbench score --out` wrote, earlier.")],
    after: Annotated[Path, typer.Argument(help="The same, later.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write drift.html and drift.json.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if an engine got worse.")] = False,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="An engine whose name changed. Repeatable."),
    ] = None,
    wer_points: Annotated[float | None, _limit("WER", 1)] = None,
    slot_points: Annotated[float | None, _limit("slot errors", 2)] = None,
    flip_points: Annotated[float | None, _limit("polarity flips", 1)] = None,
    failure_points: Annotated[float | None, _limit("failed calls", 2)] = None,
) -> None:
    """Compare two folders of scores, and say whether the model or the audio moved.

    Inside a workspace, its `drift` settings replace the defaults.
    """
    renamed = _renamed(rename or [])
    if out:
        check_out(out)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small
    from callbench.analysis.drift.folders import compare_folders
    from callbench.reports.drift.page import summary, write_drift

    limits = _limits(
        wer_points=wer_points,
        slot_points=slot_points,
        flip_points=flip_points,
        failure_points=failure_points,
    )
    found, warnings = compare_folders(before, after, limits, renamed)
    for warning in warnings:
        say(f"Warning: {warning}")
    print(summary(found))
    if out:
        write_drift(found, out)
        print(f"\nReport: {out / 'drift.html'}")
    if check:
        _check(found)


def _check(found: "Drift") -> None:
    from callbench.analysis.drift.verdicts import suspects

    if found.alarm:
        raise typer.Exit(1)
    if found.only_before and found.only_after:
        raise InputError(
            f"--check did not compare {listing(found.only_after)}, which may be a new name for "
            f"{listing(found.only_before)}. Say which became which, with --rename OLD=NEW."
        )
    parts = [part for engine in found.engines.values() for part in engine.parts.values()]
    if all(part.measures["wer"].change is None for part in parts):
        raise InputError(
            "--check compared nothing: the two folders share no finished call with reference "
            "words, and no stratum. Score both sides on the same calls."
        )
    if doubtful := suspects(found):
        say(f"Warning: {listing(doubtful)} may have got worse. More calls would settle it.")
    if few := [name for name, e in found.engines.items() if e.verdict == "too few calls"]:
        say(f"Warning: too few calls for --check to catch a regression in {listing(few)}.")


def _limits(**given: float | None) -> "DriftLimits":
    from callbench.config.drift import DriftLimits
    from callbench.config.workspace import find_workspace

    chosen = {name: value for name, value in given.items() if value is not None}
    for name, value in chosen.items():
        if not 0 <= value <= 100:
            raise InputError(
                f"--{name.replace('_', '-')} is {value:g}. Give percentage points, from 0 to 100."
            )
    workspace = find_workspace(optional=True)
    return (workspace.settings.drift if workspace else DriftLimits()).model_copy(update=chosen)


def _renamed(given: list[str]) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for entry in given:
        old, _, new = (part.strip() for part in entry.partition("="))
        if not old or not new:
            raise InputError(f"--rename '{entry}' is not OLD=NEW, as in --rename base=base-v2")
        if old in renamed or new in renamed.values():
            raise InputError(f"--rename '{entry}' repeats an engine. Name each once.")
        renamed[old] = new
    return renamed
