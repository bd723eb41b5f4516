"""`callbench agreement`: how far two people's transcripts of the same calls differ."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from callbench.cli.options import (
    AsJson,
    Equivalents,
    Locale,
    Names,
    Normaliser,
    NormaliserOption,
    rules_of,
)
from callbench.console import say
from callbench.errors import counted, listing


def agreement(
    first: Annotated[
        Path, typer.Argument(metavar="DIR", help="One pass, as files named <call_id>.<format>.")
    ],
    second: Annotated[Path, typer.Argument(metavar="DIR", help="The other. Either may be first.")],
    as_json: AsJson = False,
    normaliser: NormaliserOption = Normaliser.fair,
    names: Names = None,
    equivalents: Equivalents = None,
    locale: Locale = "en-US",
) -> None:
    """Measure how far two people's transcripts of the same calls differ."""
    from callbench.analysis.agreement import measure_agreement, pair_folders
    from callbench.records import Call
    from callbench.reports.agreement import agreement_summary
    from callbench.text.rules import language_note

    rules = rules_of(normaliser, locale, equivalents, names)
    paired = pair_folders(first, second)
    for folder, ids in ((first, paired.only_in_first), (second, paired.only_in_second)):
        if ids:
            say(f"Warning: {counted(len(ids), 'call')} only in {folder}, left out: {listing(ids)}.")
    if paired.unreadable:
        say(f"Warning: in no format that callbench reads: {listing(paired.unreadable, 5)}.")
    if paired.copies:
        say(f"Warning: left out, being copies of other files: {listing(paired.copies)}.")
    if first.samefile(second):
        say("Warning: both folders are the same one, so they cannot disagree.")
    if note := language_note(rules):
        say(f"Note: {note}")
    found = measure_agreement(paired.passes, list(map(Call, paired.passes)), rules)
    if as_json:
        unmatched = sorted([*paired.only_in_first, *paired.only_in_second])
        calls = {"call_ids": list(paired.passes), "unmatched": unmatched}
        print(json.dumps(asdict(found) | calls, indent=1, allow_nan=False))
    else:
        print(agreement_summary(found))
