"""From the sides to the findings. A quarter and two folders of scores both come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from callbench import __version__
from callbench.analysis.breakdowns import group_labels
from callbench.analysis.drift.findings import Drift, EngineDrift, Kind, Models, Part
from callbench.analysis.drift.movers import moved_confusions, moved_strata
from callbench.analysis.drift.scored import Cells, Scored, counted_calls
from callbench.analysis.drift.sides import Pairs, Side
from callbench.analysis.drift.signals import reported_models, signals
from callbench.analysis.drift.standing import holdout_advice, ranking
from callbench.analysis.drift.traffic import traffic_mix
from callbench.analysis.drift.verdicts import RISK, least_changes, other_calls, overall, same_calls
from callbench.analysis.experiments import ranked_engines
from callbench.analysis.scorer import scorer_code
from callbench.analysis.scores import Scores
from callbench.config.drift import DriftLimits
from callbench.files import json_sha256
from callbench.text.rules import NORMALISER_VERSION, Rules


@dataclass(frozen=True)
class Scorer:
    """All that decides a count."""

    rules: Rules
    version: str = __version__
    normaliser_version: str = NORMALISER_VERSION
    code: str = field(default_factory=scorer_code)

    def __str__(self) -> str:
        rules = json_sha256(asdict(self.rules))[:8]
        return (
            f"{self.version}, normaliser {self.normaliser_version}, code {self.code}, rules {rules}"
        )


def find_drift(
    pairs: Pairs, engines: Sequence[str], kinds: int, limits: DriftLimits, scorer: Scorer
) -> Drift:
    """The two sides of "model" hold the same calls. A pair that lacks scores is not tested.

    The chance of a false finding is shared among this many `kinds`, then among the `engines`
    that could yet differ, so that a finding stands when others or the references come in later.
    """
    pairs = _disclosed(pairs, scorer.rules)
    scored = {
        kind: (_scored(old, old.scores), _scored(new, new.scores))
        for kind, (old, new) in pairs.items()
        if old.scores and new.scores
    }
    parts = {
        kind: _parts(kind, *sides, len(engines), kinds, limits) for kind, sides in scored.items()
    }
    found = {name: _engine(name, parts, pairs) for name in engines}
    found = dict(sorted(found.items(), key=lambda item: item[1].verdict != "worse"))

    first = next(iter(pairs.values()), (None,))[0]
    contenders = ranked_engines(first.study.engines) if first else ()
    # Both are set against the earliest scores, whose ranking the user acted on.
    earliest = next((old for old, _ in scored.values()), None)
    rankings = [
        ranked
        for kind, (_, new) in scored.items()
        if earliest and (ranked := ranking(kind, earliest, new, contenders))
    ]
    mix = traffic_mix(*pairs["audio"]) if "audio" in pairs else None
    signs = signals(pairs)
    return Drift(
        version=__version__,
        scorer=str(scorer),
        quarter=None,
        state="complete",
        alarm=any(engine.verdict == "worse" for engine in found.values()),
        engines=found,
        limits=least_changes(limits),
        mix=mix,
        signals=signs,
        rankings=rankings,
        holdout=holdout_advice(found, mix, signs, rankings) if "audio" in pairs else None,
        synthetic=any(side.study.synthetic for sides in pairs.values() for side in sides),
    )


def _disclosed(pairs: Pairs, rules: Rules) -> Pairs:
    """A stratum may be an agent's name or a phone number, and then gets a stand-in."""
    studies = [side.study for sides in pairs.values() for side in sides]
    if not studies:
        return pairs
    calls = [call for study in studies for call in study.calls]
    cells = [cell for study in studies for cell in study.cells]
    labels = group_labels(replace(studies[0], calls=calls, cells=cells, breakdowns={}), rules)
    if all(value == label for own in labels.values() for value, label in own.items()):
        return pairs

    def shown(strata: Mapping[str, str]) -> dict[str, str]:
        return {name: labels[name][value] for name, value in strata.items()}

    def masked(side: Side) -> Side:
        calls = [replace(call, strata=shown(call.strata)) for call in side.study.calls]
        cells = [replace(cell, strata=shown(cell.strata)) for cell in side.study.cells]
        return replace(side, study=replace(side.study, calls=calls, cells=cells))

    return {kind: (masked(old), masked(new)) for kind, (old, new) in pairs.items()}


def _scored(side: Side, scores: Scores) -> Scored:
    return Scored.of(scores, counted_calls(side), sorted(side.study.engines))


def _parts(
    kind: Kind, old: Scored, new: Scored, engines: int, kinds: int, limits: DriftLimits
) -> dict[str, Part]:
    cells = Cells.of(old.calls, new.calls)
    names = [name for name in old.tallies if name in new.tallies]
    identical = [
        n for n in names if kind == "model" and np.array_equal(old.errors(n), new.errors(n))
    ]
    # An engine that did not change at all cannot raise a false alarm, and needs no share.
    risk = RISK.part(1 / kinds / max(engines - len(identical), 1))
    parts = {}
    for name in names:
        before, after = old.metrics(name), new.metrics(name)
        kept = [side["failures"].tops == 0 for side in (before, after)]
        if kind == "model":
            part = same_calls(before, after, risk, limits)
            kept = [kept[0] & kept[1]] * 2
            if part.calls_after and name in identical:
                part = replace(part, verdict="steady", identical=True)
        else:
            part = other_calls(before, after, cells.numbers, risk, limits)
        first, second = (
            side["wer"]._replace(design=side["wer"].design.subset(finished))
            for side, finished in zip((before, after), kept, strict=True)
        )
        confusions = old.tallies[name]["confusions"], new.tallies[name]["confusions"]
        parts[name] = replace(
            part,
            strata=moved_strata(first, second, cells),
            confusions=moved_confusions(first, second, confusions),
        )
    return parts


def _engine(name: str, parts: Mapping[Kind, Mapping[str, Part]], pairs: Pairs) -> EngineDrift:
    own = {kind: found[name] for kind, found in parts.items() if name in found}
    verdict = overall([part.verdict for part in own.values()])
    before = next((reported_models(old, name) for old, _ in pairs.values()), [])
    after = sorted({model for _, new in pairs.values() for model in reported_models(new, name)})
    return EngineDrift(
        verdict,
        [kind for kind, part in own.items() if part.verdict == verdict in ("worse", "better")],
        own.get("model"),
        own.get("audio"),
        Models(before, after),
    )
