"""`callbench screen`."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from callbench.cli.options import Approve, BudgetUsd, Cluster, Model, OtherKeys, Retry, engine_entry
from callbench.config.quantities import DEFAULT_BUDGET_USD
from callbench.console import PROGRESS_FROM, progress, say
from callbench.errors import InputError, counted, listing, suggestion

if TYPE_CHECKING:
    from callbench.analysis.screen.calls import Pair, Screened
    from callbench.config.engines import EngineSettings
    from callbench.config.screen import Screen


def screen(
    hyp: Annotated[Path, typer.Option(metavar="DIR", help="Transcripts, named by call ID.")],
    audio: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Recordings, named by call ID.")
    ] = None,
    calls: Annotated[
        Path | None, typer.Option(metavar="LOG", help="A call log, in place of --audio.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON list, with one object for each call.")
    ] = False,
    locale: Annotated[str, typer.Option(help="The calls' language.")] = "en-US",
    phrases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More stock phrases, one a line.")
    ] = None,
    threshold: Annotated[
        list[str] | None, typer.Option(metavar="SIGNAL=VALUE", help="Replace a default threshold.")
    ] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write the flags as a review list.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 on any flag.")] = False,
    cluster: Cluster = None,
    fallback: Annotated[
        str | None, typer.Option(metavar="KIND", help="An engine to transcribe flagged calls.")
    ] = None,
    model: Model = None,
    settings: OtherKeys = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets the fallback's transcripts.")
    ] = None,
    approve: Approve = False,
    budget_usd: BudgetUsd = DEFAULT_BUDGET_USD,
    retry: Retry = False,
) -> None:
    """Find invented, looping, cut-off and wrong-language transcripts, with no references."""
    from callbench.analysis.screen.calls import load_screen_rules, screen_pairs
    from callbench.analysis.screen.inputs import pair_up, recordings_in, recordings_of
    from callbench.config.locales import checked_locale

    if audio and not calls:
        recordings = recordings_in(audio)
    elif calls and not audio:
        recordings = recordings_of(calls)
    else:
        raise InputError("Give either --audio, a folder of recordings, or --calls, a call log.")
    if bool(fallback) != bool(out) or (not fallback and (model or settings)):
        raise InputError("A fallback needs both --fallback KIND and --out DIR.")
    if out and out.resolve() == hyp.resolve():
        raise InputError("--out would overwrite the transcripts in --hyp. Give another folder.")
    if review and calls and review.resolve() == calls.resolve():
        raise InputError("--review would overwrite the call log. Give another file.")
    rules = load_screen_rules(_section(phrases, threshold or []), checked_locale(locale), Path())
    entry = None
    if fallback:
        entry = _fallback_entry(fallback, model, rules.locale, settings or [], approve)
    pairing = pair_up(recordings, hyp)
    if missing := pairing.match.missing:
        say(f"No transcript for {counted(len(missing), 'recording')}: {listing(missing)}.")
    if unmatched := pairing.match.unmatched:
        say(f"No recording for {counted(len(unmatched), 'transcript')}: {listing(unmatched)}.")

    stdout = sys.stdout  # a progress bar takes it over
    results = screen_pairs(pairing.pairs(), rules, cluster)
    if len(recordings) >= PROGRESS_FROM and not stdout.isatty():
        results = progress(results, len(recordings), "Screening")
    results = (_as_json if as_json else _as_lines)(results, stdout)
    flagged, errors = _gather(results, review)
    if entry and out and flagged:
        _fall_back(entry, pairing.pairs(flagged), out, approve, budget_usd, retry, cluster)
    if errors or (check and flagged):
        raise typer.Exit(2 if errors else 1)


def _section(phrases: Path | None, thresholds: list[str]) -> "Screen":
    from pydantic import ValidationError

    from callbench.config.screen import Limits, Screen

    given = {name: value for name, _, value in (text.partition("=") for text in thresholds)}
    for name in given.keys() - Limits.model_fields.keys():
        known = suggestion(name, Limits.model_fields)
        raise InputError(f"--threshold: there is no signal '{name}'. {known}")
    try:
        limits = Limits.model_validate(given)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise InputError(f"--threshold: give a positive number, as in {name}=2.5.") from None
    return Screen(phrases=str(phrases) if phrases else (), thresholds=limits)


def _fallback_entry(
    kind: str, model: str | None, locale: str, settings: list[str], approve: bool
) -> "EngineSettings":
    """Approval and keys are checked now, since screening a log can take hours."""
    from callbench.engines.folder import check_allowed

    try:
        language = [] if locale == "en-US" else [f"language={locale}"]
        entry = engine_entry(kind, model, None, language + settings)
    except InputError as error:
        raise InputError(str(error).replace("--engine", "--fallback")) from None
    check_allowed(entry, approve)
    return entry


def _as_json(results: Iterable["Screened"], stdout: TextIO) -> Iterator["Screened"]:
    """A call a line. The list is left open if the run breaks, so that it cannot pass for whole."""
    lead = "[\n"
    for result in results:
        print(lead + json.dumps(asdict(result), allow_nan=False), end="", file=stdout, flush=True)
        lead = ",\n"
        yield result
    print("\n]", file=stdout, flush=True)


def _as_lines(results: Iterable["Screened"], stdout: TextIO) -> Iterator["Screened"]:
    for result in results:
        for flag in result.flags:
            side = "" if flag.channel is None else f" channel {flag.channel}"
            place = f"{_clock(flag.start_s)}-{_clock(flag.end_s)}{side}"
            line = f"{result.call_id}  {place}  {flag.kind.replace('_', ' ')}: {flag.reason}"
            print("".join(c if c.isprintable() else " " for c in line), file=stdout, flush=True)
        yield result


def _clock(time_s: float) -> str:
    return "{}:{:02}".format(*divmod(round(time_s), 60))


def _gather(results: Iterable["Screened"], review: Path | None) -> tuple[list[str], int]:
    """The flagged calls, and how many could not be screened."""
    from callbench.analysis.screen.calls import review_rows, review_table
    from callbench.reports.spreadsheet import write_csv

    flagged, rows, screened, errors = [], [], 0, 0
    kinds: Counter[str] = Counter()
    for result in results:
        if result.error:
            say(f"Error: call {result.call_id}: {result.error}")
        errors += bool(result.error)
        screened += not result.error
        if result.flags:
            flagged.append(result.call_id)
            kinds.update({flag.kind.replace("_", " ") for flag in result.flags})
        if review:
            rows += review_rows(result)
    by_kind = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
    say(
        f"Flagged {len(flagged):,} of {counted(screened, 'call')}{by_kind and f' ({by_kind})'}."
        + (f" {errors:,} more could not be screened." if errors else "")
    )
    if review:
        write_csv(review_table(rows), review)
    return flagged, errors


def _fall_back(
    entry: "EngineSettings",
    pairs: Iterable["Pair"],
    out: Path,
    approve: bool,
    budget_usd: float,
    retry: bool,
    cluster: str | None,
) -> None:
    from contextlib import ExitStack
    from urllib.parse import quote

    from callbench.corpus.recordings import on_disk
    from callbench.engines.folder import transcribe_files

    with ExitStack() as stack:
        files = {quote(p.call_id, safe=""): stack.enter_context(on_disk(p.audio)) for p in pairs}
        transcribe_files(
            entry, files, out, budget_usd=budget_usd, approve=approve, retry=retry, cluster=cluster
        )
    say(f"The fallback's transcripts of {counted(len(files), 'call')} are in {out}.")
