"""`callbench transcribe`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from callbench.errors import InputError

if TYPE_CHECKING:
    from callbench.config.engines import EngineSettings


def transcribe(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Recordings, or folders of them.")
    ],
    engine: Annotated[str, typer.Option(metavar="KIND", help="Such as whisper or deepgram.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets <name>.json for each file.")],
    model: Annotated[str | None, typer.Option(help="Such as openai/whisper-base.")] = None,
    language: Annotated[str | None, typer.Option(help="The calls' language. [default: en]")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any other key of an engine's entry."),
    ] = None,
    approve: Annotated[
        bool, typer.Option("--approve", help="Allow the recordings to go to the vendor.")
    ] = False,
    budget_usd: Annotated[
        float | None, typer.Option(min=0, help="Stop if it would cost more. [default: 10]")
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Ask again for failed calls.")] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run a local model.")
    ] = None,
) -> None:
    """Transcribe recordings into files that `score` reads. An interrupted run resumes."""
    from callbench.config.settings import DEFAULT_BUDGET_USD
    from callbench.engines.folder import transcribe_files
    from callbench.files import check_names
    from callbench.formats.recording_files import recordings_among

    files = recordings_among(files)
    check_names(path.name for path in files)
    entry = engine_entry(engine, model, language, settings or [])
    budget_usd = DEFAULT_BUDGET_USD if budget_usd is None else budget_usd
    transcribe_files(
        entry, files, out, budget_usd=budget_usd, approve=approve, retry=retry, cluster=cluster
    )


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
