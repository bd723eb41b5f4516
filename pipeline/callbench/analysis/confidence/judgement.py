"""From transcripts to the findings and the thresholds. docs/confidence.md gives the method."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from callbench.analysis.confidence.calls import Half, Heard, mark_calls
from callbench.analysis.confidence.findings import (
    AudioMix,
    ConfidenceFindings,
    EngineConfidence,
    LevelFindings,
    ThresholdFindings,
    Unfitness,
)
from callbench.analysis.confidence.levels import (
    guess_findings,
    scored_slots,
    slot_findings,
    slots_to_fit,
    utterance_findings,
    word_findings,
)
from callbench.analysis.confidence.thresholds import threshold_findings
from callbench.analysis.experiments import DEGRADATIONS
from callbench.analysis.privacy.disclosure import shown_settings
from callbench.analysis.study import EngineInfo, Study
from callbench.config.confidence import Costs
from callbench.files import json_sha256
from callbench.records import Call
from callbench.text.rules import Rules

_NOT_ENGLISH = "slots are found only in English"


@dataclass(frozen=True)
class Judgement:
    findings: ConfidenceFindings
    # For the engineer: each engine's thresholds, with the model and the calls that they are for.
    # It names models and strata, so it stays out of the report.
    thresholds: Mapping[str, object]


def split_by_caller(calls: Sequence[Call], holdout_share: float, seed: int) -> list[Call]:
    """The calls, with some callers' moved to the development set. The holdout is never emptied."""
    groups = defaultdict(list)
    for call in sorted(calls, key=lambda call: call.call_id):
        groups[call.cluster or call.call_id, call.cluster is None].append(call.call_id)
    callers = list(groups.values())
    Random(seed).shuffle(callers)
    wanted = min(len(callers) - round(len(callers) * holdout_share), len(callers) - 1)
    moved = {call_id for caller in callers[:wanted] for call_id in caller}
    return [replace(c, part="development") if c.call_id in moved else c for c in calls]


def judge_confidence(
    study: Study,
    references: Mapping[str, Path],
    hypotheses: Mapping[str, Mapping[str, Path]],
    rules: Rules,
    costs: Costs | None,
) -> Judgement:
    """`hypotheses` are those of the study's engines that give confidence."""
    calls = sorted(study.calls, key=lambda call: call.call_id)
    development = [call for call in calls if call.part == "development"]
    holdout = [call for call in calls if call.part == "holdout"]
    used = {call.call_id: references[call.call_id] for call in development + holdout}
    heard = mark_calls(used, hypotheses, rules)
    engines = {
        name: _engine(heard[name], study.engines[name], development, holdout, study, rules, costs)
        for name in sorted(heard)
    }
    bands = {call_id: facts.band for call_id, facts in study.audio.items()}
    drawn = [(call.call_id, call.weight) for call in development]
    mix = AudioMix(
        len(development), json_sha256([drawn, study.provenance]), _shares(development, bands)
    )
    silent = sorted(study.engines.keys() - heard.keys())
    prices = costs.model_dump() if costs else None
    findings = ConfidenceFindings(len(holdout), study.synthetic, mix, prices, engines, silent)
    return Judgement(findings, _for_the_agent(findings, heard, study, development))


def _engine(
    heard: Heard,
    info: EngineInfo,
    development_calls: Sequence[Call],
    holdout_calls: Sequence[Call],
    study: Study,
    rules: Rules,
    costs: Costs | None,
) -> EngineConfidence:
    development = Half.of(heard, development_calls) if development_calls else None
    holdout = Half.of(heard, holdout_calls)
    slot_level, thresholds = LevelFindings(_NOT_ENGLISH), ThresholdFindings(_NOT_ENGLISH)
    if rules.english:
        slots = scored_slots(holdout)
        fitted_to = slots_to_fit(development, slots.basis) if development else None
        unfit: dict[Unfitness, bool] = {
            "synthetic calls": study.synthetic,
            "simulated audio": info.treatment in DEGRADATIONS,
            "several models": len(heard.models) > 1,
        }
        reasons = [reason for reason, holds in unfit.items() if holds]
        slot_level = slot_findings(fitted_to, slots, holdout)
        thresholds = threshold_findings(fitted_to, slots, holdout, costs, reasons)
    named = heard.models or info.settings.get("kind") not in (None, "files")
    return EngineConfidence(
        json_sha256([dict(info.settings), sorted(heard.models)]) if named else None,
        sum(call.call_id in heard.failed for call in holdout_calls),
        info.settings.get("kind") == "whisperx" and bool(info.settings.get("align")),
        *guess_findings(holdout),
        utterance_findings(holdout),
        word_findings(development, holdout),
        slot_level,
        thresholds,
    )


def _shares(calls: Sequence[Call], values: Mapping[str, str]) -> dict[str, float]:
    """Each value's share of the weight of the calls that have one."""
    weights: Counter[str] = Counter()
    for call in calls:
        if call.call_id in values:
            weights.update({values[call.call_id]: call.weight})
    return {value: round(weights[value] / weights.total(), 4) for value in sorted(weights)}


def _for_the_agent(
    findings: ConfidenceFindings, heard: Mapping[str, Heard], study: Study, calls: Sequence[Call]
) -> dict[str, object]:
    strata = {
        name: {call.call_id: call.strata[name] for call in calls}
        for name in (calls[0].strata if calls else ())
    }
    columns = {name: _shares(calls, own) for name, own in {**study.breakdowns, **strata}.items()}
    mix = findings.mix
    return {
        "costs": findings.costs,
        "audio_mix": {
            "sha256": mix.sha256,
            "calls": mix.calls,
            "bands": mix.bands,
            "columns": columns,
        },
        "engines": {
            name: {
                "commit_from": engine.thresholds.commit_from,
                "ask_again_from": engine.thresholds.ask_again_from,
                "confidence_of": engine.slots.basis,
                "fitted_to": "word pairs" if engine.thresholds.from_word_pairs else "slots",
                "unfit_for_production": engine.thresholds.unfit_for_production,
                "model_sha256": engine.model_sha256,
                "models": sorted(heard[name].models),
                "settings": shown_settings(study.engines[name].settings),
            }
            for name, engine in findings.engines.items()
            if engine.thresholds.result
        },
    }
