"""A blind report: letters in place of the engines, and none of what would give them away."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any

from callbench.analysis.experiments import DEGRADATIONS
from callbench.analysis.findings import Bakeoff, Blinding, DraftBias, EngineFindings, Service
from callbench.analysis.privacy.disclosure import WITHHELD
from callbench.analysis.purchase.choice import with_choice
from callbench.analysis.purchase.findings import Check, Purchase

if TYPE_CHECKING:
    from callbench.analysis.capture.findings import CaptureFindings
    from callbench.analysis.confidence.findings import ConfidenceFindings

# A reader knows the vendors' prices, and that supplied files have no turnaround.
_TELLING_LIMITS = ("usd_per_minute", "usd_per_year", "turnaround_s")
# Fields of any findings that hold words, labels or kinds, and never an engine's name. An engine
# may well be called "base", and to rename the word "base" would give the key away.
_NAMELESS = frozenset(
    """
    audio basis call_ids changes classes confusions error_kinds failure_kinds family kind label
    method mix name notes outcome probe_class provenance result review sample scope slots_by_kind
    title unjudged version
    """.split()  # noqa: SIM905
)


def letters(names: Iterable[str], secret: str) -> dict[str, str]:
    """By engine. The secret is a hash of private data, so no reader can work the order out."""
    order = sorted(names, key=lambda name: hashlib.sha256(f"{secret}{name}".encode()).digest())
    return {name: f"Engine {_letter(number)}" for number, name in enumerate(order)}


def _letter(number: int) -> str:
    earlier, last = divmod(number, 26)
    return (_letter(earlier - 1) if earlier else "") + chr(ord("A") + last)


def published(b: Bakeoff) -> Bakeoff:
    """The findings as they may leave the building: as they are, unless they are to be blind."""
    if not b.shown_as:
        return b
    ranked = {name: b.engines[name] for name in b.verdict.ranking}
    unjudged = _telling(b.purchase)
    bought = _without_prices(b, ranked, unjudged)
    yearly = (cost.usd_per_year for cost in b.purchase.costs.values())
    # The reader must be told if a lead may rest on drafts, even though that marks its engine.
    in_doubt = any(found and found.lead_in_doubt_over for found in (b.verdict, bought.choice))
    uneven = not in_doubt and any(engine.flattered for engine in ranked.values())
    bias, probes = b.draft_bias, b.probes
    # A test that some engines could not take tells those from the rest.
    if probes and not ranked.keys() <= probes.written.keys():
        probes = None
    hidden = replace(
        b,
        purchase=bought,
        engines={name: _featureless(engine, in_doubt) for name, engine in ranked.items()},
        draft_bias=DraftBias(bias.outcome, bias.advantage, bias.low, bias.high),
        experiments=(),
        probes=probes and replace(probes, written=dict.fromkeys(ranked, ()), detector=()),
        confidence=b.confidence and _confidence(b.confidence, ranked),
        capture={name: found for name, found in b.capture.items() if _alike(found, ranked)},
        inject={name: f for name, f in b.inject.items() if f.engines.keys() & ranked.keys()},
        changes=[replace(change, reason=WITHHELD) for change in b.changes],
        withdrawn_engines=[WITHHELD] * len(b.withdrawn_engines),
        notes=[n for n in b.notes if n.partition(": ")[0] not in b.shown_as],
        provenance={label: v for label, v in b.provenance.items() if label != "Run label"},
        shown_as={},
        blind=Blinding(unjudged, uneven, sorted(usd for usd in yearly if usd is not None)),
    )
    order = {name: b.shown_as[name] for name in ranked}
    lettered: Bakeoff = _renamed(hidden, order, b.shown_as)
    return lettered


def _featureless(engine: EngineFindings, with_drafts: bool) -> EngineFindings:
    if not with_drafts:
        engine = replace(engine, drafted=0, favoured_over=(), flattered=False)
    return replace(
        engine,
        settings={},
        settings_sha256=None,
        models=(),
        treatment=engine.treatment if engine.treatment in DEGRADATIONS else None,
        service=Service(None, None, None, None, 0, 0),
        missing=None,
        relabelled=0,
    )


def _confidence(found: "ConfidenceFindings", names: Collection[str]) -> "ConfidenceFindings | None":
    """Only where every engine gives the same kind of confidence."""
    own = {name: found.engines[name] for name in names if name in found.engines}
    kinds = {(each.utterances.basis, each.words.basis, each.slots.basis) for each in own.values()}
    if len(own) < len(names) or len(kinds) > 1:
        return None
    engines = {n: replace(each, model_sha256="", aligner_scores=False) for n, each in own.items()}
    return replace(found, engines=engines, without_confidence=())


def _alike(found: "CaptureFindings", names: Collection[str]) -> bool:
    own = [found.engines[name] for name in names if name in found.engines]
    return len(own) == len(names) and len({each.gives_confidence for each in own}) == 1


def _telling(found: Purchase) -> dict[str, int]:
    """A result that all engines share tells none from another."""
    results = {
        what: [own[what].result for own in found.checks.values()]
        for what in found.limits
        if what in _TELLING_LIMITS
    }
    return {what: each.count("fails") for what, each in results.items() if len(set(each)) > 1}


def _without_prices(
    b: Bakeoff, ranked: Mapping[str, EngineFindings], unjudged: Collection[str]
) -> Purchase:
    """A requirement that is not judged stays, so that no engine is said to meet them all."""

    def shown(what: str, check: Check) -> Check:
        if what in unjudged:
            return Check("not measured")
        return Check(check.result) if what in _TELLING_LIMITS else check

    checks = {
        name: {what: shown(what, check) for what, check in own.items()}
        for name, own in b.purchase.checks.items()
    }
    left = replace(b.purchase, costs={}, advertised_wer={}, checks=checks)
    return with_choice(left, ranked, b.comparisons, b.verdict.looks, b.draft_bias, b.sample.calls)


def _renamed(value: Any, ranked: Mapping[str, str], every: Mapping[str, str]) -> Any:
    """Mappings by engine come out in order of rank, since any other order may be the alphabet's."""

    def walk(inner: Any) -> Any:
        return _renamed(inner, ranked, every)

    if isinstance(value, str):
        return every.get(value, value)
    if is_dataclass(value) and not isinstance(value, type):
        names = [each.name for each in fields(value) if each.name not in _NAMELESS]
        return replace(value, **{name: walk(getattr(value, name)) for name in names})
    if isinstance(value, Mapping):
        if value.keys() <= every.keys():
            return {letter: walk(value[name]) for name, letter in ranked.items() if name in value}
        return {key: walk(item) for key, item in value.items()}
    return list(map(walk, value)) if type(value) in (list, tuple) else value
