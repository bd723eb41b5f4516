"""What the `report` stage gathers from a workspace, beside the scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from callbench.analysis.privacy.blinding import letters
from callbench.analysis.privacy.disclosure import without_place
from callbench.analysis.purchase.volume import is_whole_log, log_span
from callbench.analysis.study import Delivery, EngineInfo, LogSpan, Needs, Study
from callbench.corpus.manifest import SampledCall
from callbench.corpus.passes import declared_engine, drafted_by
from callbench.corpus.summary import notes
from callbench.errors import counted
from callbench.files import json_sha256
from callbench.stages.agreement import read_agreement
from callbench.stages.audio import read_facts
from callbench.stages.context import Context
from callbench.stages.probe import read_results
from callbench.stages.tables import index_path, read_rows


def study_of(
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
                deliveries=deliveries(now, name),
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
        log_span=log_span_of(now),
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


def deliveries(now: Context, engine: str) -> dict[str, Delivery]:
    index = read_rows(index_path(now.workspace, engine))
    return {row["call_id"]: Delivery(*(row[name] for name in Delivery._fields)) for row in index}


def _needs(now: Context) -> Needs:
    given = dict(now.workspace.settings.report)
    limits = {what: most for what, most in given.pop("requirements") if most is not None}
    del given["blind"]
    return Needs(**given, limits=limits)


def log_span_of(now: Context) -> LogSpan | None:
    """From the frozen sample, whose calls are spread evenly over the log's days."""
    manifest = now.manifest
    drawn = [call for call in manifest.calls if call.part != "diagnostic"]
    logged = sum(cell.traffic for cell in manifest.cells) + manifest.left_out["diagnostic"]
    if not is_whole_log(logged, len(drawn)):
        return None
    return log_span([call.day or "NaT" for call in drawn], logged)
