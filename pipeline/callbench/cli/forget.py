"""`callbench forget`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from callbench.console import say
from callbench.errors import InputError, counted, listing

if TYPE_CHECKING:
    from callbench.erasure.plan import Plan

_ELSEWHERE = (
    "Other clones: after you push, each runs `git pull` and `callbench forget`, with no ID.",
    "Anything sent or copied elsewhere: reports, packs, `--out` folders, backups, and what "
    "vendors keep.",
)


def forget(
    calls: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CALL_ID]...", help="With none, finishes earlier erasures."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
) -> None:
    """Erase calls for good from the workspace, the store, and DVC's cache and remotes."""
    from callbench.config.workspace import open_workspace
    from callbench.corpus.erased import read_erased

    workspace, asked = open_workspace(), list(dict.fromkeys(calls or ()))
    if not (asked or read_erased(workspace).marks):
        raise InputError("Name the call to erase. `callbench holdout show --calls` lists the IDs.")
    from callbench.erasure.erasing import alone, carry_out, finish
    from callbench.erasure.plan import make_plan

    again = "run `callbench forget`, with no ID, to finish"
    with alone(workspace) as repo:
        plan = make_plan(workspace, repo, asked)
        print("\n".join(_account(plan, asked, files=dry_run)), flush=True)
        if dry_run:
            for fault in plan.faults:
                print(f"Out of reach: {fault}")
            print("Nothing was erased. Leave out --dry-run to go ahead.")
            return
        at_terminal = sys.stdin is not None and sys.stdin.isatty()
        if at_terminal and not (yes or typer.confirm("This cannot be undone. Erase?", err=True)):
            raise InputError("Nothing was erased.")
        try:
            carry_out(workspace, repo, plan)
        except BaseException:
            say(f"The erasure was cut short, and any of the above may be left: {again}.")
            raise
    finish(workspace, plan)
    if plan.faults:
        faults = "\n".join(f"  {fault}" for fault in dict.fromkeys(plan.faults))
        raise InputError(f"Copies may be left in:\n{faults}\nMend that, and {again}.")
    print(
        "Erased. Run `dvc repro` for new reports, and only then commit dvc.lock and erased/ and "
        "run `dvc push`."
    )


def _account(plan: "Plan", asked: list[str], *, files: bool) -> list[str]:
    deleted = sum(step.deletes for step in plan.steps)
    lines = [
        f"To erase: {listing(asked, 50) or 'whatever is left of calls that were erased before'}",
        f"  The workspace: {deleted:,} to delete and {len(plan.steps) - deleted:,} to rewrite",
    ]
    if files:
        lines += [f"    {'delete' if s.deletes else 'rewrite':<8}{s.path}" for s in plan.steps]
    if plan.store:
        lines.append(f"  {plan.store.bucket.address}: {counted(len(plan.store.doomed), 'object')}")
    lines += [
        f"  {place.name}: {counted(len(place.objects & plan.purge.doomed), 'object')}"
        for place in plan.holdings.places
    ]
    return [
        *lines,
        "Left for you to deal with:",
        *(f"  {one}" for one in (*plan.yours, *_ELSEWHERE)),
    ]
