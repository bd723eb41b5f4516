"""The `confidence` stage. `watch` imports it, so its heavy imports are inside its functions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from callbench.console import say
from callbench.files import json_sha256, write_json
from callbench.stages.context import Context
from callbench.stages.findings import load_findings, save_findings

if TYPE_CHECKING:
    from callbench.analysis.confidence.findings import ConfidenceFindings
    from callbench.analysis.confidence.judgement import Judgement


def fingerprint(now: Context) -> object:
    """The engines are named, because a removed one's scores stay on disk."""
    settings = now.workspace.settings.confidence
    engines = {name: now.settings_of(name) for name in now.contenders}
    return [settings.model_dump(mode="json"), engines] if settings.enabled else None


def run(now: Context) -> None:
    judgement = _judge(now) if now.workspace.settings.confidence.enabled else None
    save_findings(_folder(now) / "findings.json", judgement and judgement.findings)
    write_json(_folder(now) / "thresholds.json", judgement and judgement.thresholds)
    if judgement:
        from callbench.reports.confidence.section import summary

        say(summary(judgement.findings))


def read_findings(now: Context) -> "ConfidenceFindings | None":
    from callbench.analysis.confidence.findings import ConfidenceFindings

    path = _folder(now) / "findings.json"
    return load_findings(path, ConfidenceFindings) if json.loads(path.read_bytes()) else None


def _folder(now: Context) -> Path:
    return now.workspace.work / "confidence"


def _judge(now: Context) -> "Judgement | None":
    """Trials are left out, since they never see the holdout, and so are diagnostic calls."""
    from callbench.analysis.confidence.sources import with_confidence
    from callbench.stages.tables import stored_transcripts

    workspace, manifest = now.workspace, now.manifest
    development, holdout = (
        [call for call in manifest.part(part) if call.call_id in now.references]
        for part in ("development", "holdout")
    )
    used = {call.call_id for call in development + holdout}
    stored = {name: stored_transcripts(workspace, name) for name in now.contenders}
    hypotheses = with_confidence(
        {name: {c: path for c, path in own.items() if c in used} for name, own in stored.items()}
    )
    if not hypotheses or not holdout:
        say("Confidence: not measured, since no engine gives any on the holdout.")
        return None

    from callbench.analysis.confidence.judgement import judge_confidence
    from callbench.analysis.study import EngineInfo, Study
    from callbench.stages.audio import read_facts

    study = Study(
        "holdout",
        [*manifest.weighted(development), *manifest.weighted(holdout)],
        {name: EngineInfo(now.settings_of(name)) for name in now.contenders},
        audio=read_facts(workspace),
        synthetic=any(call.synthetic for call in development + holdout),
        provenance={"Audio hash": json_sha256([call.audio_sha256 for call in development])},
    )
    costs = workspace.settings.confidence.costs
    return judge_confidence(study, now.references, hypotheses, now.rules, costs)
