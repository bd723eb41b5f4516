"""`callbench transcribe`."""

from pathlib import Path
from typing import Annotated

import typer

from callbench.cli.options import Approve, BudgetUsd, Cluster, Model, OtherKeys, Retry, engine_entry
from callbench.config.quantities import DEFAULT_BUDGET_USD


def transcribe(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Recordings, or folders of them.")
    ],
    engine: Annotated[str, typer.Option(metavar="KIND", help="Such as whisper or deepgram.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets <name>.json for each file.")],
    model: Model = None,
    language: Annotated[str | None, typer.Option(help="The calls' language. [default: en]")] = None,
    settings: OtherKeys = None,
    approve: Approve = False,
    budget_usd: BudgetUsd = DEFAULT_BUDGET_USD,
    retry: Retry = False,
    cluster: Cluster = None,
) -> None:
    """Transcribe recordings into files that `score` reads. An interrupted run resumes."""
    from callbench.engines.folder import transcribe_files
    from callbench.files import check_names
    from callbench.formats.recording_files import recordings_among

    files = recordings_among(files)
    check_names(path.name for path in files)
    entry = engine_entry(engine, model, language, settings or [])
    transcribe_files(
        entry, files, out, budget_usd=budget_usd, approve=approve, retry=retry, cluster=cluster
    )
