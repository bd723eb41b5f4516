"""The options of `callbench score` that stand for the `report` section of the settings."""

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from callbench.config import quantities
from callbench.errors import InputError, suggestion

if TYPE_CHECKING:
    from callbench.analysis.study import Needs

Pairs = list[str] | None
CallsPerYear = Annotated[
    str | None, typer.Option(metavar="N", help="Your calls a year, for the yearly cost.")
]
MinutesPerCall = Annotated[
    str | None, typer.Option(metavar="N", help="Their average length. Default: as in --calls.")
]
MinutesPerYear = Annotated[
    str | None, typer.Option(metavar="N", help="Your minutes of calls a year, in place of both.")
]
UsdPerMinute = Annotated[
    Pairs, typer.Option(metavar="NAME=USD", help="An engine's price a minute of call. Repeatable.")
]
UsdPerYear = Annotated[
    Pairs, typer.Option(metavar="NAME=USD", help="An engine's fixed yearly charge. Repeatable.")
]
AdvertisedWer = Annotated[
    Pairs, typer.Option(metavar="NAME=RATE", help="The WER that it claims, such as 5%. Repeatable.")
]
Require = Annotated[
    Pairs,
    typer.Option(
        metavar="WHAT=MOST",
        help=f"A limit, such as wer=12%, on one of {', '.join(quantities.LIMITS)}. Repeatable.",
    ),
]
ShowValues = Annotated[
    Pairs,
    typer.Option(metavar="COLUMN", help="A stratum whose values name nobody, to show as they are."),
]


def read_needs(
    engines: Collection[str],
    *,
    calls_per_year: str | None,
    minutes_per_call: str | None,
    minutes_per_year: str | None,
    usd_per_minute: Pairs,
    usd_per_year: Pairs,
    advertised_wer: Pairs,
    require: Pairs,
    show_values: Pairs,
) -> "Needs":
    from callbench.analysis.study import Needs

    def one(option: str, text: str | None, read: Callable[[str], float]) -> float | None:
        return None if text is None else _read(option, text, read)

    def by_engine(option: str, given: Pairs, read: Callable[[str], float]) -> dict[str, float]:
        pairs = _pairs(option, given, engines)
        return {name: _read(f"{option} {name}", text, read) for name, text in pairs}

    if minutes_per_year and (calls_per_year or minutes_per_call):
        raise InputError("Give --minutes-per-year or --calls-per-year, not both.")
    limits = dict(_pairs("--require", require, quantities.LIMITS))
    return Needs(
        one("--calls-per-year", calls_per_year, quantities.count),
        one("--minutes-per-call", minutes_per_call, quantities.minutes_a_call),
        one("--minutes-per-year", minutes_per_year, quantities.count),
        by_engine("--usd-per-minute", usd_per_minute, quantities.usd_a_minute),
        by_engine("--usd-per-year", usd_per_year, quantities.usd_a_year),
        by_engine("--advertised-wer", advertised_wer, quantities.wer),
        {
            what: _read(f"--require {what}", limits[what], read)
            for what, read in quantities.LIMITS.items()
            if what in limits
        },
        show_values or (),
    )


def _pairs(option: str, given: Pairs, known: Collection[str]) -> Iterator[tuple[str, str]]:
    seen = set()
    for entry in given or ():
        name, _, text = (part.strip() for part in entry.partition("="))
        if not text:
            raise InputError(f"{option} {entry}: write a name, an equals sign and a figure.")
        if name not in known:
            raise InputError(f"{option}: there is no '{name}'. {suggestion(name, known)}")
        if name in seen:
            raise InputError(f"{option} names '{name}' twice. Give it once.")
        seen.add(name)
        yield name, text


def _read(option: str, text: str, read: Callable[[str], float]) -> float:
    try:
        return read(text)
    except InputError as error:
        raise InputError(f"{option}: {error}.") from error
