"""The `report` stage."""

from collections.abc import Sequence
from dataclasses import replace

from callbench.analysis.bakeoff import build_bakeoff
from callbench.analysis.scores import Scores, read_scores
from callbench.analysis.screen.calls import load_screen_rules
from callbench.analysis.screen.grading import Grading, cases, grade
from callbench.console import say
from callbench.corpus.manifest import SampledCall
from callbench.files import copy_file
from callbench.reports.bakeoff import write_report
from callbench.reports.metrics import write_metrics
from callbench.reports.notice import write_notice
from callbench.reports.summary import summary
from callbench.stages import capture, confidence, inject, review
from callbench.stages.context import Context
from callbench.stages.study import deliveries, study_of
from callbench.stages.tables import read_rows


def run(now: Context) -> None:
    workspace, manifest = now.workspace, now.manifest
    engines, reports = list(workspace.settings.engines), workspace.reports
    scores = read_scores(workspace.work / "scores" / name for name in engines)
    for stranger in workspace.settings.report.strangers(engines):
        say(f"Warning: params.yaml: {stranger}")
    (reports / "tables").mkdir(parents=True, exist_ok=True)
    copy_file(workspace.work / "screen" / "flags.csv", reports / "review" / "screen.csv")

    calls = [call for call in manifest.part("development") if call.call_id in now.references]
    # A vendor may have been sent only the holdout.
    present = [name for name in engines if _finished_any(now, name, calls)]
    if present:
        development = build_bakeoff(scores, study_of(now, "development", calls, present), now.rules)
        write_report(development, reports, "dev")
        review.write_pages(now, development)
    else:
        reason = "No development call has both a reference and a transcript yet."
        write_notice(reason, reports, "dev")

    if not now.contenders:
        reason = "Every engine is marked as a trial, so none has run on the holdout."
        write_notice(reason, reports, "bakeoff")
        write_metrics(None, reports)
        say(f"{reason} See {reports / 'dev.html'}.")
        return
    calls = [c for c in manifest.calls if c.part != "development" and c.call_id in now.references]
    bakeoff = build_bakeoff(scores, study_of(now, "holdout", calls, now.contenders), now.rules)
    bakeoff = replace(
        bakeoff,
        detector=_grading(now, scores),
        confidence=confidence.read_findings(now),
        capture={name: capture.read_findings(now, name) for name in workspace.settings.capture},
        inject={name: inject.read_findings(now, name) for name in workspace.settings.inject},
    )
    write_report(bakeoff, reports)
    review.write_pages(now, bakeoff)
    write_metrics(bakeoff, reports)
    say(f"{summary(bakeoff)}\nThe report is {reports / 'bakeoff.html'}.")


def _grading(now: Context, scores: Scores) -> Grading:
    """Trials are left out, so that both halves hold the same engines."""
    workspace, settings, engines = now.workspace, now.workspace.settings, now.contenders
    signals = read_rows(workspace.work / "screen" / "signals.parquet")
    calls = now.manifest.weighted([c for c in now.manifest.calls if c.call_id in now.references])
    found = cases(scores, (row for row in signals if row["engine"] in engines), calls)
    rules = load_screen_rules(settings.screen, settings.scoring.locale, workspace.root)
    return grade(found, rules.thresholds)


def _finished_any(now: Context, engine: str, calls: Sequence[SampledCall]) -> bool:
    finished = {call_id for call_id, one in deliveries(now, engine).items() if not one.failed}
    return any(call.call_id in finished for call in calls)
