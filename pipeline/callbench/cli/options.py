"""The options that several commands share, and what reads them."""

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from callbench.errors import InputError

if TYPE_CHECKING:
    from callbench.config.confidence import Costs
    from callbench.config.engines import EngineSettings
    from callbench.config.workspace import Workspace
    from callbench.text.rules import Rules


def option(help: str, *names: str, **more: Any) -> Any:
    """One whose help states any default itself."""
    return typer.Option(*names, help=help, show_default=False, **more)


AsJson = Annotated[bool, option("Print JSON.", "--json")]

# Scoring folders of transcripts.


class Normaliser(StrEnum):
    fair = "fair"
    plain = "plain"


References = Annotated[
    Path, typer.Option(metavar="DIR", help="References, each named <call_id>.<format>.")
]
Hypotheses = Annotated[
    list[str],
    typer.Option(
        metavar="NAME=DIR", help="An engine and its transcripts. Repeat it, or list several."
    ),
]
MoreHypotheses = Annotated[list[str] | None, typer.Argument(metavar="[NAME=DIR]...", hidden=True)]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to write the report.")]
NormaliserOption = Annotated[
    Normaliser,
    typer.Option(
        case_sensitive=False, help="'fair' forgives formatting; 'plain' only lower-cases."
    ),
]
Names = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Names to check as slots, one a line.")
]
Equivalents = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Spellings that count as the same, one group a line."),
]
Locale = Annotated[
    str, typer.Option(metavar="TAG", help="The calls' language and region, such as en-GB.")
]


def rules_of(
    normaliser: Normaliser,
    locale: str,
    equivalents: Path | None,
    names: Path | None,
    keywords: Path | None = None,
) -> "Rules":
    from callbench.analysis.lists import read_entries, read_equivalents
    from callbench.config.locales import checked_locale
    from callbench.text.rules import Rules

    return Rules(
        "plain" if normaliser is Normaliser.plain else "fair",
        checked_locale(locale),
        read_equivalents(equivalents) if equivalents else (),
        read_entries(names) if names else (),
        read_entries(keywords) if keywords else (),
    )


def check_out(out: Path, *transcripts: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file. Give a folder.")
    if out.resolve() in map(Path.resolve, transcripts):
        raise InputError(f"--out {out} holds transcripts. Give the report a folder of its own.")


def engine_folders(given: list[str]) -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for entry in given:
        name, _, folder = (part.strip() for part in entry.partition("="))
        if not name or not folder:
            raise InputError(
                f"'{entry}' is not NAME=DIR. Give each engine a name and a folder, as in "
                "--hyp incumbent=transcripts/incumbent"
            )
        if name in folders:
            raise InputError(f"--hyp names '{name}' twice. Give each engine a name of its own.")
        # A shell leaves a ~ after the equals sign as it is.
        folders[name] = Path(folder).expanduser()
    return folders


# Running an engine outside a workspace.

Model = Annotated[str | None, option("The engine's model, such as openai/whisper-base.")]
OtherKeys = Annotated[
    list[str] | None, option("Any other key of the engine's entry.", "--set", metavar="KEY=VALUE")
]
Approve = Annotated[bool, option("Allow the audio to go to the engine's vendor.", "--approve")]
BudgetUsd = Annotated[float, typer.Option(min=0, help="Stop if the engine would cost more.")]
Retry = Annotated[bool, option("Ask the engine again for what it failed on.", "--retry")]
Cluster = Annotated[str | None, option("A Dask scheduler to do the local work.", metavar="ADDRESS")]


def engine_entry(
    engine: str, model: str | None, language: str | None, settings: list[str]
) -> "EngineSettings":
    from callbench.config.settings import parse_engine

    given = {"kind": engine, "model": model, "language": language}
    extra = dict(map(_setting, settings))
    try:
        return parse_engine(extra | {k: v for k, v in given.items() if v is not None})
    except InputError as error:  # name the flag that the user has to change
        flagless = r"^--(?!(?:engine|model|language):)"
        raise InputError(re.sub(flagless, "--set ", str(error), flags=re.M)) from None


def _setting(text: str) -> tuple[str, object]:
    """Lists and mappings are written as in params.yaml."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    key, equals, value = text.partition("=")
    if not equals:
        raise InputError("--set takes KEY=VALUE, as in --set concurrency=2.")
    try:
        return key, YAML(typ="safe").load(value) if value.startswith(("[", "{")) else value
    except YAMLError:
        raise InputError(
            f"--set {key}: write a list as [a, b] and a mapping as {{a: 1}}."
        ) from None


# What a voice agent's decisions cost.

WrongCost = Annotated[float | None, option("The cost of acting on a wrong value.", metavar="N")]
RepeatCost = Annotated[float | None, option("The cost of asking the caller again.", metavar="N")]
HumanCost = Annotated[float | None, option("The cost of handing over to a person.", metavar="N")]


def parse_costs(**values: float | None) -> "Costs | None":
    """The keywords are the fields of `Costs`."""
    given = {key: value for key, value in values.items() if value is not None}
    if not given:
        return None
    from pydantic import ValidationError

    from callbench.config.confidence import Costs

    try:
        return Costs(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else "repeat_fixes"
        flag = f"--{key.replace('_', '-')}" if "_" in key else f"--{key}-cost"
        if fault["type"] == "missing":
            raise InputError(f"Thresholds need all three costs. Add {flag}.") from error
        raise InputError(f"{flag}: {fault['msg'].removeprefix('Value error, ')}.") from error


# Working on a workspace's sample.

OfQuarter = Annotated[
    str | None,
    typer.Option("--quarter", metavar="2026Q4", help="This quarter's sample, not the bake-off's."),
]
Without = Annotated[
    list[str] | None,
    typer.Option(metavar="ENGINE", help="Neither run this engine nor draft from it."),
]


def open_sample(quarter: str | None) -> "Workspace":
    from callbench.config.workspace import open_workspace

    if quarter is None:
        return open_workspace()
    from callbench.quarterly.inputs import for_transcribers

    return for_transcribers(open_workspace(), quarter)
