"""`callbench references`."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from callbench.cli.options import AsJson, OfQuarter, Without, open_sample
from callbench.console import say
from callbench.errors import InputError, counted

if TYPE_CHECKING:
    from callbench.corpus.importing import Item
    from callbench.corpus.manifest import SampledCall

references = typer.Typer(
    help="Send calls to outside transcribers, import their work, and check the references.",
    no_args_is_help=True,
)

All = Annotated[bool, typer.Option("--all", help="Do not shorten a call's list.")]
# Lines for one call, so that one bad file does not push the rest off the screen.
_MOST_SHOWN = 10
_STATUSES = ("new", "changed", "unchanged", "held", "unmatched", "unreadable")


@references.command()
def export(
    out: Annotated[
        Path | None, typer.Option(help="A new folder or .zip. By default, under data/packs.")
    ] = None,
    zipped: Annotated[bool, typer.Option("--zip", help="Make a zip.")] = False,
    word: Annotated[bool, typer.Option("--word", help="Write the drafts as Word files.")] = False,
    stage: Annotated[
        Literal["first", "second"], typer.Option("--pass", help="A second pass gets no drafts.")
    ] = "first",
    calls: Annotated[int | None, typer.Option(min=1, help="At most this many calls.")] = None,
    holdout: Annotated[bool, typer.Option("--holdout", help="Only the holdout.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Include calls already sent.")] = False,
    drafts: Annotated[bool, typer.Option(help="Run the engines and draft from them.")] = True,
    without: Without = None,
    quarter: OfQuarter = None,
) -> None:
    """Make a pack of the calls that still need transcribing: audio, drafts and the guide."""
    from callbench.annotate.drafting import prepare_drafts
    from callbench.corpus import packs
    from callbench.corpus.holdout import ensure_drawn, verify
    from callbench.stages.context import context

    workspace = open_sample(quarter)
    packs.require_place(workspace, out)
    manifest = ensure_drawn(workspace)

    def pending(again: bool) -> "list[SampledCall]":
        found = packs.waiting(workspace, manifest, stage, again)
        return [call for call in found if call.part == "holdout" or not holdout]

    if not (chosen := pending(again)[:calls]):
        sent = len(pending(True))
        raise InputError(
            f"Earlier packs hold the {counted(sent, 'call')} still needed. Add `--again` to resend."
            if sent
            else f"No call is waiting for a {stage} pass. See "
            f"`callbench references status{workspace.option}`."
        )
    if drafts and stage == "first":
        prepare_drafts(workspace, without or ())
    else:
        with context(workspace) as now:
            verify(workspace, now.manifest, now.references, now.hashes)
    path, pack = packs.export_pack(
        workspace, chosen, stage, out, drafts=drafts, word=word, zipped=zipped
    )
    minutes = sum(call.duration_s for call in chosen) / 60
    print(
        f"Wrote {path}: {counted(len(chosen), 'call')}, {minutes:.0f} min, "
        f"{sum(bool(sent.text) for sent in pack.calls)} with drafts.\n"
        "It holds customers' voices, so send it only by a channel that is approved for them.\n"
        f"When it comes back: callbench references import PATH --by NAME{workspace.option}"
    )


@references.command("import")
def import_(
    sources: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders, zips.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="Who transcribed them.")],
    stage: Annotated[
        Literal["first", "second"] | None,
        typer.Option("--pass", help="By default, as each file's pack says, or else the first."),
    ] = None,
    reason: Annotated[
        str, typer.Option(help="Why frozen references change. The report shows it.")
    ] = "",
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="CALL_ID", help="Take this call's file, though it was held."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    every: All = False,
    quarter: OfQuarter = None,
) -> None:
    """Show what transcribers' files would change, and then import them."""
    from tempfile import TemporaryDirectory

    from callbench.corpus.deliveries import open_delivery
    from callbench.corpus.holdout import open_holdout
    from callbench.corpus.importing import Request, apply_import, plan_import

    if not by.strip():
        raise InputError("--by is blank. Give the name of the person or firm that did the work.")
    workspace = open_sample(quarter)
    manifest = open_holdout(workspace)
    request = Request(" ".join(by.split()), stage, reason.strip() or None, accept or ())
    with TemporaryDirectory(prefix="callbench-") as scratch:
        items = plan_import(workspace, manifest, open_delivery(sources, Path(scratch)), request)
        _show_plan(items, every)
        if ready := sum(item.version is not None for item in items):
            if not (yes or _confirmed(f"Import {counted(ready, 'transcript')}?")):
                print("Nothing was written.")
                return
            apply_import(workspace, items, request.reason)
            following = f"callbench references check{workspace.option}"
            print(f"Imported {counted(ready, 'transcript')}. Next: {following}")
    if left := sum(item.status in ("held", "unmatched", "unreadable") for item in items):
        raise InputError(f"{counted(left, 'file')} not imported, for the reasons above.")


def _confirmed(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:
        raise InputError("No answer, so nothing was written. In a script, add `--yes`.") from None


def _show_plan(items: "Sequence[Item]", every: bool) -> None:
    for item in sorted(items, key=lambda item: _STATUSES.index(item.status)):
        call = f" -> call {item.call_id}" if item.stage else ""
        second = ", second pass" if item.stage == "second" else ""
        words = item.file.transcript and f", {counted(item.file.transcript.word_count, 'word')}"
        _show(f"{item.status:<10}  {item.file.name}{call}{second}{words or ''}")
        _show_list([*item.notes, *item.edits], every)
    counts = Counter[str](item.status for item in items)
    print(", ".join(f"{counts[s]} {s}" for s in _STATUSES if counts[s]) + ".", flush=True)


def _show_list(lines: Sequence[str], every: bool) -> None:
    for line in lines if every else lines[:_MOST_SHOWN]:
        _show(f"    {line}")
    if not every and len(lines) > _MOST_SHOWN:
        print(f"    and {len(lines) - _MOST_SHOWN:,} more, which `--all` shows")


def _show(line: str) -> None:
    """Names and words from outside, with nothing in them that a terminal would act on."""
    shown = "".join(character if character.isprintable() else "?" for character in line)
    print(shown.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


@references.command()
def check(
    as_json: AsJson = False,
    every: All = False,
    fail: Annotated[bool, typer.Option("--check", help="Exit 1 if anything is found.")] = False,
    quarter: OfQuarter = None,
) -> None:
    """List departures from the style guide, and references that look wrong."""
    from dataclasses import asdict

    from callbench.stages.check import check_references, summary
    from callbench.stages.context import context

    with context(open_sample(quarter)) as now:
        checked = check_references(now)
    if as_json:
        findings = [
            {"call_id": each.call_id, "pass": each.stage, "file": str(each.file), **asdict(finding)}
            for each in checked
            for finding in each.findings
        ]
        print(json.dumps(findings, indent=1))
    else:
        for each in (each for each in checked if each.findings):
            _show(f"{each.call_id}  {each.file}")
            lines = [
                f"{f.place}: {f.kind}: " + (f'"{f.text}". ' if f.text else "") + f.reason
                for f in each.findings
            ]
            _show_list(lines, every)
        print(summary(checked))
    if alone := sum(each.engines < 2 for each in checked):
        say(f"Not set against the engines, having fewer than two: {counted(alone, 'transcript')}.")
    if fail and any(each.findings for each in checked):
        sys.exit(1)


@references.command()
def status(
    as_json: AsJson = False,
    people: Annotated[bool, typer.Option("--people", help="Who did how much, instead.")] = False,
    quarter: OfQuarter = None,
) -> None:
    """Say how much is done, how much is out in packs, and how much remains."""
    from callbench.annotate.progress import STANDINGS, people_rows, progress_rows
    from callbench.corpus.holdout import open_holdout

    workspace = open_sample(quarter)
    rows = (people_rows if people else progress_rows)(workspace, open_holdout(workspace))
    if as_json:
        print(json.dumps(rows, indent=1))
        return
    if people:
        print(f"{'finished':>8}{'audio':>11}{'on the page':>14}")
        for name, row in rows.items():
            audio, spent = row["audio_s"] / 60, row["spent_s"] / 60
            _show(f"{row['finished']:>8,}{audio:>7,.0f} min{spent:>10,.0f} min  {name}")
        return
    print(f"{'':<14}" + "".join(f"{s:>11}" for s in (*STANDINGS, "audio left")))
    for name, row in rows.items():
        counts = "".join(f"{row[s.replace(' ', '_')]:>11,}" for s in STANDINGS)
        print(f"{name:<14}{counts}{row['remaining_s'] / 60:>7,.0f} min")
