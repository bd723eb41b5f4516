"""`callbench plan`: how many calls a wanted precision takes, and what they cost to transcribe."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from callbench.cli.options import AsJson
from callbench.console import say
from callbench.errors import InputError

if TYPE_CHECKING:
    from callbench.analysis.plan import Plan

DEFAULT_MARGIN = 0.01
# A bare precision up to this is a fraction: read as points, it would take about 100,000 calls.
LARGEST_BARE_PRECISION = 0.05
# Far past real use.
MOST_ENGINES = 1_000
MOST_MINUTES = 1_440
_RATE = re.compile(
    r"(?:±|\+/?-)?\s*(\d+[.,]?\d*(?:e-?\d+)?|[.,]\d+)\s*(%|percent|pp|pts?|points?)?", re.IGNORECASE
)


def plan(
    margin: Annotated[
        str | None,
        typer.Option(
            "--margin",
            "--precision",
            metavar="RATE",
            help="Know each WER to within this, such as 1% (one point). The default is 1%.",
        ),
    ] = None,
    difference: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="Name the winner when WERs differ by this, such as 2%."),
    ] = None,
    calls: Annotated[
        int | None, typer.Option(metavar="N", help="Show what this many calls would give.")
    ] = None,
    engines: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many engines to compare: 2, or as in the pilot."),
    ] = None,
    pilot: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Measure how calls vary in this report folder or JSON."),
    ] = None,
    wer: Annotated[
        str | None, typer.Option(metavar="RATE", help="The WER to expect, without a pilot: 15%.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="A call's mean length: 4, or as in the pilot.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a wanted precision into calls, words and transcriber hours."""
    from callbench.analysis.plan import assumed_basis, make_plan, pilot_basis
    from callbench.stats.intervals import MIN_CLUSTERS
    from callbench.stats.planning import MOST_CALLS

    _check_range("--calls", calls, MIN_CLUSTERS, MOST_CALLS)
    _check_range("--engines", engines, 2, MOST_ENGINES)
    _check_range("--minutes", minutes, 0.01, MOST_MINUTES)
    within = _rate("--margin", margin, LARGEST_BARE_PRECISION)
    gap = _rate("--difference", difference, LARGEST_BARE_PRECISION)
    if calls and (within or gap):
        raise InputError("Give either --calls or a precision, since each decides the other.")
    if pilot and wer is not None:
        raise InputError("The pilot measures the WER. Leave out --wer or --pilot.")
    if pilot:
        basis = pilot_basis(pilot, minutes, engines)
    else:
        basis = assumed_basis(_rate("--wer", wer, 1), minutes, engines)
    if not (within or gap or calls):
        within = DEFAULT_MARGIN
    found = make_plan(basis, within, gap, calls or MIN_CLUSTERS)
    print(json.dumps(asdict(found), indent=1) if as_json else _described(found))


def _check_range(option: str, value: float | None, least: float, most: int) -> None:
    if value is not None and not least <= value <= most:
        raise InputError(f"{option} is {value}. Give a number from {least} to {most:,}.")


def _rate(option: str, text: str | None, largest_fraction: float) -> float | None:
    """A fraction. A number with no unit is read in the only way that makes sense, or refused."""
    if text is None:
        return None
    if not (match := _RATE.fullmatch(text.strip())):
        raise InputError(f"{option} is '{text}'. Give a positive percentage, such as 1.5%.")
    number, unit = float(match[1].replace(",", ".")), match[2]
    if not unit and largest_fraction < number < 1:
        raise InputError(
            f"{option} {text} could mean {number:g}% or {100 * number:g}%. Type one of those."
        )
    rate = number / 100 if unit or number >= 1 else number
    if not 0 < rate < 1:
        raise InputError(f"{option} is '{text}'. Give a rate above 0% and under 100%.")
    if not unit:
        say(f"Reading {option} {text} as {100 * rate:g}%.")
    return rate


def _described(found: "Plan") -> str:
    def hours(span: tuple[float, float]) -> str:
        digits = 1 if span[0] < 10 else 0
        return f"{span[0]:,.{digits}f} to {span[1]:,.{digits}f} hours"

    return "\n".join(
        [
            f"{found.calls:,} calls: about {found.words:,} words, in {found.audio_hours:,.1f} "
            "hours of audio.",
            "",
            f"  Each WER           within about {100 * found.margin:.2f} points (95% interval)",
            f"  A winner           {found.power:.0%} of the time for a gap of "
            f"{100 * found.difference:.2f} points, among {found.engines} engines",
            f"  Typing             {hours(found.typing_hours)}",
            f"  Correcting drafts  {hours(found.correcting_hours)}",
            f"  sample.size        {found.sample_size:,}, with the default holdout share",
            "",
            *found.basis,
        ]
    )
