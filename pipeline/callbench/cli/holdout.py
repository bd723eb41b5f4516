"""`callbench holdout`."""

from typing import TYPE_CHECKING, Annotated

import typer

from callbench.cli.options import OfQuarter, open_sample

if TYPE_CHECKING:
    from callbench.corpus.manifest import Manifest

holdout = typer.Typer(
    help="Show the frozen holdout, or change it with a reason that the report shows.",
    no_args_is_help=True,
)


def _not_blank(reason: str) -> str:
    if not reason.strip():
        raise typer.BadParameter("say why, in a few words")
    return reason


Reason = Annotated[
    str,
    typer.Option(help="Why. The report shows it, so name no customer.", callback=_not_blank),
]


@holdout.command()
def show(
    calls: Annotated[bool, typer.Option("--calls", help="List each call and its audio.")] = False,
    quarter: OfQuarter = None,
) -> None:
    """Say what the sample holds."""
    from callbench.corpus.holdout import open_holdout
    from callbench.corpus.summary import describe

    workspace = open_sample(quarter)
    manifest = open_holdout(workspace)
    if not calls:
        print(describe(manifest))
        return
    for call in manifest.calls:
        print(call.call_id, call.part, workspace.holdout / call.audio, sep="\t")


@holdout.command()
def amend(
    reason: Reason,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="CALL_ID", help="Replace this call from its cell.")
    ] = None,
    quarter: OfQuarter = None,
) -> None:
    """Accept corrected references or audio, and replace dropped or newly excluded calls."""
    from callbench.corpus import holdout

    _done(holdout.amend(open_sample(quarter), reason, drop or ()), quarter)


@holdout.command()
def extend(
    reason: Reason, calls: Annotated[int, typer.Option(min=1, help="How many calls to add.")]
) -> None:
    """Add calls. Later verdicts allow for the earlier look."""
    from callbench.config.workspace import open_workspace
    from callbench.corpus import holdout

    _done(holdout.extend(open_workspace(), reason, calls))


@holdout.command()
def retire(reason: Reason) -> None:
    """Draw a new holdout by the current settings."""
    from callbench.config.workspace import open_workspace
    from callbench.corpus import holdout

    _done(holdout.retire(open_workspace(), reason))


@holdout.command()
def archive() -> None:
    """Archive the work so far for `dvc push`, though the run cannot finish yet."""
    from callbench.config.workspace import open_workspace
    from callbench.stages.archive import run_early
    from callbench.stages.context import context

    with context(open_workspace()) as now:
        run_early(now)
    print("Archived. Commit dvc.lock and run `dvc push`; a clone then runs `dvc pull archive`.")


def _done(manifest: "Manifest", quarter: str | None = None) -> None:
    from callbench.corpus.summary import describe

    command = f"callbench quarter {quarter}" if quarter else "dvc repro"
    print(f"{describe(manifest)}\nRun `{command}` to bring the report up to date.")
