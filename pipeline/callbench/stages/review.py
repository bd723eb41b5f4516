"""The part of the `report` stage that writes the confidential pages."""

import csv
import io
from collections import defaultdict
from pathlib import Path

import callbench
from callbench.analysis.findings import Bakeoff
from callbench.analysis.review.calls import CallSource, Review, review_calls
from callbench.analysis.scores import read_scores
from callbench.files import read_text
from callbench.reports.review.pages import write_review
from callbench.reports.spreadsheet import as_text
from callbench.stages.context import Context
from callbench.stages.tables import stored_transcripts


def write_pages(now: Context, bakeoff: Bakeoff) -> None:
    workspace = now.workspace
    engines = {name: bakeoff.shown_as.get(name, name) for name in bakeoff.engines}
    scores = read_scores(workspace.work / "scores" / name for name in engines)
    call_ids = set(bakeoff.review["calls"]["call_id"].to_pylist())
    calls = review_calls(scores, _sources(now, call_ids, list(engines)), list(engines))
    # With only trials there is no holdout to show, and the development set takes its place.
    prefix = "dev-" if bakeoff.scope == "development" and now.contenders else ""
    # These stay out of the stage's outputs, which DVC deletes, caches and pushes.
    copies = workspace.work / f"{prefix}review-copies"
    review = Review(bakeoff.scope, bakeoff.synthetic, now.rules, engines, calls)
    package = now.hashes.tree(Path(callbench.__file__).parent)
    write_review(review, workspace.reports / "review", copies, prefix, package)


def _sources(now: Context, call_ids: set[str], engines: list[str]) -> list[CallSource]:
    workspace = now.workspace
    heard = {name: stored_transcripts(workspace, name) for name in engines}
    screened = defaultdict(list)
    for row in csv.DictReader(io.StringIO(read_text(workspace.work / "screen" / "flags.csv"))):
        screened[row["call_id"], row["engine"]].append(row["kind"])
    sampled = {call.call_id: call for call in now.manifest.calls if call.call_id in call_ids}
    return [
        CallSource(
            call.call_id,
            now.references[call.call_id],
            {name: heard[name][call.call_id] for name in engines},
            workspace.holdout / sampled[call.call_id].audio,
            call.strata,
            call.part == "diagnostic",
            {name: screened[as_text(call.call_id), as_text(name)] for name in engines},
        )
        for call in now.manifest.weighted([sampled[call_id] for call_id in sorted(sampled)])
    ]
