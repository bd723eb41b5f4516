"""The `report` stage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from callbench.analysis.bakeoff import build_bakeoff
from callbench.analysis.privacy.blinding import letters
from callbench.analysis.privacy.disclosure import without_place
from callbench.analysis.purchase.volume import is_whole_log, log_span
from callbench.analysis.scores import Scores, read_scores
from callbench.analysis.screen.calls import load_screen_rules
from callbench.analysis.screen.grading import Grading, cases, grade
from callbench.analysis.study import Delivery, EngineInfo, LogSpan, Needs, Study
from callbench.console import say
from callbench.corpus.manifest import SampledCall
from callbench.corpus.passes import declared_engine, drafted_by
from callbench.corpus.summary import notes
from callbench.errors import counted
from callbench.files import copy_file, json_sha256
from callbench.reports.bakeoff import write_report
from callbench.reports.metrics import write_metrics
from callbench.reports.notice import write_notice
from callbench.reports.summary import summary
from callbench.stages import capture, confidence, inject, review
from callbench.stages.agreement import read_agreement
from callbench.stages.audio import read_facts
from callbench.stages.context import Context
from callbench.stages.probe import read_results
from callbench.stages.tables import index_path, read_rows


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
        development = build_bakeoff(scores, _study(now, "development", calls, present), now.rules)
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
    bakeoff = build_bakeoff(scores, _study(now, "holdout", calls, now.contenders), now.rules)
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


def _needs(now: Context) -> Needs:
    given = dict(now.workspace.settings.report)
    limits = {what: most for what, most in given.pop("requirements") if most is not None}
    del given["blind"]
    return Needs(**given, limits=limits)


def _log_span(now: Context) -> LogSpan | None:
    """From the frozen sample, whose calls are spread evenly over the log's days."""
    manifest = now.manifest
    drawn = [call for call in manifest.calls if call.part != "diagnostic"]
    logged = sum(cell.traffic for cell in manifest.cells) + manifest.left_out["diagnostic"]
    if not is_whole_log(logged, len(drawn)):
        return None
    return log_span([call.day or "NaT" for call in drawn], logged)


def _grading(now: Context, scores: Scores) -> Grading:
    """Trials are left out, so that both halves hold the same engines."""
    workspace, settings, engines = now.workspace, now.workspace.settings, now.contenders
    signals = read_rows(workspace.work / "screen" / "signals.parquet")
    calls = now.manifest.weighted([c for c in now.manifest.calls if c.call_id in now.references])
    found = cases(scores, (row for row in signals if row["engine"] in engines), calls)
    rules = load_screen_rules(settings.screen, settings.scoring.locale, workspace.root)
    return grade(found, rules.thresholds)


def _finished_any(now: Context, engine: str, calls: Sequence[SampledCall]) -> bool:
    finished = {call_id for call_id, one in _deliveries(now, engine).items() if not one.failed}
    return any(call.call_id in finished for call in calls)


def _deliveries(now: Context, engine: str) -> dict[str, Delivery]:
    index = read_rows(index_path(now.workspace, engine))
    return {row["call_id"]: Delivery(*(row[name] for name in Delivery._fields)) for row in index}


def _study(
    now: Context,
    scope: Literal["holdout", "development"],
    calls: Sequence[SampledCall],
    engines: Sequence[str],
) -> Study:
    manifest, facts = now.manifest, read_facts(now.workspace)
    settings = now.workspace.settings
    probes, blind = settings.probes, settings.report.blind
    parts = ("holdout", "diagnostic") if scope == "holdout" else ("development",)
    waiting = sum(call.part in parts for call in manifest.calls) - len(calls)
    unscored = f"Left out until they have references: {counted(waiting, f'{parts[-1]} call')}."
    study = Study(
        scope,
        manifest.weighted(calls),
        {
            name: EngineInfo(
                now.settings_of(name),
                deliveries=_deliveries(now, name),
                probes=read_results(now, name),
            )
            for name in engines
        },
        cells=manifest.cells,
        audio={call.call_id: facts[call.call_id] for call in calls},
        synthetic=any(call.synthetic for call in calls),
        provenance={
            "Holdout": f"{manifest.holdout_id}, drawn on {manifest.drawn_on}",
            "Sampling": f"{manifest.sample.allocation} cells, seed {manifest.sample.seed}",
            "Audio hash": json_sha256({call.call_id: call.audio_sha256 for call in calls})[:16],
            "Run label": without_place(settings.run_label),
        },
        notes=[*notes(manifest), *([unscored] if waiting else [])],
        probes=probes if probes.enabled else None,
        agreement=read_agreement(now),
        drafted_by=drafted_by(now.workspace, manifest),
        declared_drafter=declared_engine(now.workspace),
        needs=_needs(now),
        log_span=_log_span(now),
        shown_as=letters(settings.engines, manifest.calls[0].audio_sha256) if blind else {},
    )
    if scope == "development":
        return study
    seen = now.exposure()
    return replace(
        study,
        engines={
            n: replace(e, settings_tried=seen.settings_tried[n]) for n, e in study.engines.items()
        },
        changes=manifest.changes,
        looks=seen.looks,
        withdrawn_engines=seen.withdrawn_engines,
    )
