"""From score tables to the findings of a bake-off."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from operator import attrgetter

import numpy as np

from callbench import __version__
from callbench.analysis.audio import audio_findings
from callbench.analysis.batch import NO_TRANSCRIPT
from callbench.analysis.breakdowns import Labels, breakdowns, group, group_labels
from callbench.analysis.drafts import draft_bias, favoured_over
from callbench.analysis.experiments import experiments, ranked_engines, twins
from callbench.analysis.failure_kinds import kind_findings
from callbench.analysis.findings import (
    Agreement,
    Bakeoff,
    CallFindings,
    DraftBias,
    EngineFindings,
    Method,
    Sample,
    Standing,
    WordFindings,
)
from callbench.analysis.privacy.disclosure import (
    pseudonyms,
    shown_changes,
    shown_settings,
    withheld_tables,
    without_place,
)
from callbench.analysis.probes.rates import probe_findings, probe_review
from callbench.analysis.purchase.choice import purchase
from callbench.analysis.purchase.service import service
from callbench.analysis.review import tables as review
from callbench.analysis.scores import Scores
from callbench.analysis.study import Study
from callbench.analysis.tables import BULKY, ERROR_KINDS, coded, is_filled
from callbench.analysis.tallies import Tally, proportion, rates
from callbench.analysis.verdict import verdict
from callbench.analysis.words import word_findings
from callbench.errors import InputError, counted, listing
from callbench.files import json_sha256
from callbench.records import Call, Cell
from callbench.stats.comparisons import compare
from callbench.stats.intervals import Design
from callbench.stats.resampling import Floats
from callbench.text.rules import NORMALISER_VERSION, Rules, language_note

# Enough to start listening from. The review folder has every call.
WORST_CALLS = 3
FAILED_CALLS = 5


@dataclass(frozen=True)
class _Counts:
    """A row for each engine and a column for each call. All engines share the `words`."""

    errors: Floats
    words: Floats
    failed: Floats


def build_bakeoff(scores: Scores, study: Study, rules: Rules) -> Bakeoff:
    """The findings on the study's calls and engines. The scores may hold others too."""
    names = sorted(study.engines)
    calls = sorted(study.calls, key=attrgetter("call_id"))
    positions = dict(zip(map(attrgetter("call_id"), calls), range(len(calls)), strict=True))
    tables = {name: table for name, table in scores.tables.items() if name not in BULKY}
    tallies = Tally.of_each(tables, names, positions)
    scored = tallies["calls"]
    headline = np.array([call.part != "diagnostic" for call in calls], dtype=bool)
    references = _reference_hashes(scored, names, calls)
    failed = scored.spread(is_filled(scored.table["failure"]))
    counts = _Counts(scored.sum(*ERROR_KINDS), scored.sum("ref_words")[0], failed)
    _check_each_engine_ran(names, failed[:, headline])

    counted_calls = list(compress(calls, headline.tolist()))
    counted_hashes = (
        references if headline.all() else {c.call_id: references[c.call_id] for c in counted_calls}
    )
    everything = Design.of(calls if headline.all() else list(map(_set_apart, calls)))
    design = everything if headline.all() else everything.subset(headline)
    aliases = pseudonyms(references)
    in_headline = {name: tally.where(headline[tally.calls]) for name, tally in tallies.items()}
    words = word_findings(in_headline, design, counts.words, calls)
    by_name = _engines(in_headline, counts, design, study, counted_calls, words, aliases)
    errors = dict(zip(names, counts.errors, strict=True))
    ranked = {name: engine for name, engine in by_name.items() if engine.ranked}
    comparisons = compare(design, {n: errors[n] for n in ranked}, counts.words, looks=study.looks)
    bias = _draft_bias(study, calls, design, counts, list(ranked))
    found = verdict(ranked, comparisons, study.looks, bias, design.calls)
    in_order = {name: by_name[name] for name in found.ranking}
    labels = group_labels(study, rules)
    return Bakeoff(
        version=__version__,
        scope=study.scope,
        synthetic=study.synthetic,
        verdict=found,
        purchase=purchase(study, calls, design, in_order, comparisons, bias),
        engines=in_order | by_name,
        comparisons=comparisons,
        agreement=study.agreement,
        draft_bias=bias,
        experiments=experiments(study, calls, design, counts.errors, counts.words, counts.failed),
        probes=probe_findings(study, design, errors, counts.words),
        sample=_sample(study, counted_calls, design, counts, labels),
        breakdowns=breakdowns(study, calls, design, in_headline, labels),
        diagnostic=None
        if headline.all()
        else group(
            "Diagnostic set", everything.subset(~headline), names, counts.errors, counts.words
        ),
        audio=audio_findings(
            [f for key, f in sorted(study.audio.items()) if key in counted_hashes]
        ),
        changes=shown_changes(study.changes),
        withdrawn_engines=study.withdrawn_engines,
        notes=study.notes,
        method=_method(rules, counted_hashes),
        provenance=study.provenance,
        call_ids=list(counted_hashes),
        review={
            "calls": review.calls(scored, calls, aliases),
            "confusions": review.confusions(tallies["confusions"]),
            "failure_kinds": review.failure_kinds(tallies["failure_kinds"], aliases),
            "keywords": review.keywords(in_headline["keywords"]),
            **probe_review(study.engines),
            **withheld_tables(labels, study.changes, study.shown_as),
        },
        shown_as=study.shown_as,
    )


def _set_apart(call: Call) -> Call:
    """A diagnostic call was picked, not drawn: it stands for no traffic and is in no stratum."""
    if call.part != "diagnostic":
        return call
    return replace(call, strata={"part": "diagnostic set"}, weight=1.0)


def _reference_hashes(scored: Tally, names: Sequence[str], calls: Sequence[Call]) -> dict[str, str]:
    """By call ID, once sure that every engine was scored once on each, and on the same text."""
    if not names:
        raise InputError("There is no engine to report on. List one that is not a trial.")
    for name, rows in zip(names, scored.spread(np.ones(len(scored.table))), strict=True):
        if wrong := [calls[at].call_id for at in np.flatnonzero(rows != 1).tolist()]:
            raise InputError(
                f"The score tables must hold one score of engine '{name}' for each call, and do "
                f"not for {listing(wrong)}. Score that engine again."
            )
    codes, hashes = coded(scored.table["reference_sha256"])
    grid = scored.spread(codes).astype(int)
    unlike = np.flatnonzero((grid != grid[0]).any(axis=0)).tolist()
    if differing := [calls[at].call_id for at in unlike]:
        raise InputError(
            f"The engines were scored against different references of {listing(differing)}. "
            "Score them all again."
        )
    return {call.call_id: hashes[code] for call, code in zip(calls, grid[0].tolist(), strict=True)}


def _check_each_engine_ran(names: Sequence[str], failed: Floats) -> None:
    for name, row in zip(names, failed, strict=True):
        if len(row) and row.all():
            raise InputError(
                f"Engine '{name}' has no usable transcript of the {counted(len(row), 'call')} to "
                "be scored: each is missing or records a failure. Check that the engine ran and "
                "that its files are named <call_id>.<format>, or leave it out."
            )


def _engines(
    tallies: Mapping[str, Tally],
    counts: _Counts,
    design: Design,
    study: Study,
    calls: Sequence[Call],
    words: Sequence[WordFindings],
    aliases: Mapping[str, str],
) -> dict[str, EngineFindings]:
    scored = tallies["calls"]
    wers = rates(design, counts.errors, counts.words)
    kinds = {kind: rates(design, scored.sum(kind), counts.words) for kind in ERROR_KINDS}
    plain = rates(design, scored.sum("plain_errors"), scored.sum("plain_words"))
    cers = rates(design, scored.sum("char_errors"), scored.sum("ref_chars"))
    finished = rates(design.subset(~counts.failed.any(axis=0)), counts.errors, counts.words)
    reasons, texts = coded(scored.table["failure"])
    missing = np.array([text == NO_TRANSCRIPT for text in texts], dtype=bool)[reasons]
    relabelled = scored.sum("relabelled").sum(axis=1)
    model_codes, models = coded(scored.table["model"])
    shown_as = list(aliases.values())
    failure_kinds = kind_findings(tallies["failure_kinds"], design, shown_as)
    ranked, drafted = (
        ranked_engines(study.engines),
        Counter(filter(None, _drafters(study, calls) if study.drafted_by else ())),
    )
    engines = {}
    for row, (name, info) in enumerate(sorted(study.engines.items())):
        wer, own = wers[row], scored.engines == row
        failure_rate = proportion(design, counts.failed[row])
        failed = np.sort(design.positions[counts.failed[row, design.positions] > 0])
        declared = name == study.declared_drafter and drafted[name] > 0
        favoured = favoured_over(name, drafted, len(calls), ranked, declared=declared)
        engines[name] = EngineFindings(
            wer=wer.rate,
            low=wer.low,
            high=wer.high,
            errors=wer.count,
            ref_words=wer.total,
            failed=failure_rate.count,
            substitutions=kinds["substitutions"][row].count,
            deletions=kinds["deletions"][row].count,
            insertions=kinds["insertions"][row].count,
            unweighted_wer=wer.count / wer.total if wer.total else None,
            plain_wer=plain[row].rate,
            error_kinds={kind: by_engine[row] for kind, by_engine in kinds.items()},
            cer=cers[row],
            failure_rate=failure_rate,
            missing=int(np.count_nonzero(missing & own)),
            failed_calls=[shown_as[at] for at in failed[:FAILED_CALLS]],
            relabelled=int(relabelled[row]),
            finished_wer=finished[row],
            worst_calls=_worst_calls(counts, row, design, wer.rate or 0, shown_as),
            failure_kinds=failure_kinds[row],
            words=words[row],
            settings=shown_settings(info.settings),
            settings_sha256=json_sha256(dict(info.settings)) if info.settings else None,
            settings_tried=info.settings_tried,
            models=sorted(
                {without_place(models[i]) for i in set(model_codes[own].tolist())} - {""}
            ),
            service=service(info, calls),
            treatment=info.treatment,
            ranked=name in ranked,
            drafted=drafted[name],
            favoured_over=favoured,
            flattered=declared or bool(favoured),
            floor=_standing(wer.rate, study.agreement),
        )
    return engines


def _standing(wer: float | None, floor: Agreement | None) -> Standing | None:
    if wer is None or floor is None or floor.disagreement is None:
        return None
    if wer <= floor.disagreement:
        return "possibly within" if floor.high is None else "within"
    return "possibly within" if wer <= (floor.high or 0) else "above"


def _drafters(study: Study, calls: Sequence[Call]) -> list[str | None]:
    """A treated entry makes much the same errors as its twin, and so drafts on its behalf."""
    paired = twins(study.engines)
    drafters = (study.drafted_by.get(call.call_id) for call in calls)
    return [name and (paired.get(name) or name) for name in drafters]


def _draft_bias(
    study: Study, calls: Sequence[Call], design: Design, counts: _Counts, ranked: Sequence[str]
) -> DraftBias:
    if not study.drafted_by:
        return DraftBias("no drafts")
    rows = [sorted(study.engines).index(name) for name in ranked]
    finished = design.subset(~counts.failed[rows].any(axis=0))
    errors = dict(zip(ranked, counts.errors[rows], strict=True))
    return draft_bias(finished, errors, counts.words, _drafters(study, calls))


def _worst_calls(
    counts: _Counts, row: int, design: Design, wer: float, shown_as: Sequence[str]
) -> list[CallFindings]:
    """The finished calls with the most errors beyond what the engine's WER predicts."""
    calls = np.sort(design.positions[counts.failed[row, design.positions] == 0])
    excess = counts.errors[row, calls] - wer * counts.words[calls]
    worst = []
    for at in calls[np.argsort(-excess, kind="stable")[:WORST_CALLS]]:
        errors, words = int(counts.errors[row, at]), int(counts.words[at])
        if errors > wer * words:
            worst.append(
                CallFindings(shown_as[at], errors, words, errors / words if words else None)
            )
    return worst


def _sample(
    study: Study, calls: Sequence[Call], design: Design, counts: _Counts, labels: Labels
) -> Sample:
    def shown(cell: Cell) -> Cell:
        return replace(cell, strata={name: labels[name][v] for name, v in cell.strata.items()})

    traffic = sum(cell.traffic for cell in study.cells)
    present = {frozenset(call.strata.items()) for call in calls} if study.cells else set()
    cells = sorted(study.cells, key=lambda cell: (-cell.traffic, *cell.strata.values()))
    absent = [cell for cell in cells if frozenset(cell.strata.items()) not in present]
    return Sample(
        calls=design.calls,
        independent_calls=design.clusters,
        finished_by_all=int(np.count_nonzero(~counts.failed[:, design.positions].any(axis=0))),
        empty_references=int(np.count_nonzero(counts.words[design.positions] == 0)),
        weighted=len({call.weight for call in calls}) > 1,
        traffic=traffic or None,
        unrepresented_share=sum(cell.traffic for cell in absent) / traffic if traffic else None,
        unrepresented_cells=[shown(cell) for cell in absent if cell.traffic],
        short_cells=[shown(cell) for cell in cells if cell.sampled < cell.wanted],
    )


def _method(rules: Rules, references: Mapping[str, str]) -> Method:
    lines = "".join(f"{digest}  {call_id}\n" for call_id, digest in references.items())
    return Method(
        normaliser=rules.normaliser,
        normaliser_version=NORMALISER_VERSION,
        locale=rules.locale,
        english=rules.english,
        language_note=language_note(rules),
        equivalents=len(rules.equivalents),
        names=len(rules.names),
        keywords=len(rules.keywords),
        rules_sha256=json_sha256(asdict(rules)),
        references_sha256=hashlib.sha256(lines.encode()).hexdigest(),
    )
