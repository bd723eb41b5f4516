"""One quarter's findings, from the holdout then and now, and a new sample."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from callbench.analysis.drift.compare import Scorer, find_drift
from callbench.analysis.drift.findings import Drift, Entry, Kind, State
from callbench.analysis.drift.history import entry_of
from callbench.analysis.drift.scored import counted_calls, reference_hashes
from callbench.analysis.drift.sides import Side
from callbench.analysis.tables import is_filled
from callbench.analysis.tallies import Tally
from callbench.config.drift import DriftLimits
from callbench.files import json_sha256
from callbench.text.rules import Rules


def build_quarter(
    quarter: str,
    baseline: Side,
    again: Side | None,
    fresh: Side | None,
    *,
    rules: Rules,
    limits: DriftLimits,
    history: Iterable[Entry] = (),
    missed: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Drift:
    """`baseline` is the holdout as it was first transcribed, and `again` as it is now.

    All must be scored by this scorer, with these `rules`. `fresh` is the new sample: None if the
    quarter had no calls, and without scores while its references are awaited.
    """
    fresh = fresh if fresh and counted_calls(fresh) else None
    engines = sorted({name for s in (baseline, again, fresh) if s for name in s.study.engines})
    # Where no engine answered, the holdout's audio still stands for the old calls.
    again = _measured(again or Side(replace(baseline.study, engines={})))
    again = replace(
        again, study=replace(again.study, audio=again.study.audio or baseline.study.audio)
    )
    pairs: dict[Kind, tuple[Side, Side]] = {}
    if shared := _ids(baseline) & _ids(again):
        pairs["model"] = _measured(baseline).only(shared), again.only(shared)
    state: State = "no calls"
    if fresh:
        pairs["audio"] = again if _ids(again) else baseline, _measured(fresh)
        state = "complete" if fresh.scores else "awaiting references"
    references = reference_hashes(baseline.scores) if baseline.scores else {}
    found = replace(
        find_drift(pairs, engines, 2, limits, Scorer(rules)),
        quarter=quarter,
        state=state,
        baseline=json_sha256({key: references.get(key) for key in _ids(baseline)})[:16],
        notes=notes,
    )
    earlier = {entry.quarter: entry for entry in history if entry.quarter < quarter}
    return replace(
        found,
        missed=sorted(label for label in set(missed) - set(earlier) if label < quarter),
        history=[*(earlier[label] for label in sorted(earlier)), entry_of(found)],
    )


def _ids(side: Side) -> set[str]:
    return {call.call_id for call in counted_calls(side)}


def _measured(side: Side) -> Side:
    """Without any engine that finished no call: that is an outage, and says nothing of a model."""
    ids = _ids(side)
    engines = {name: e for name, e in side.study.engines.items() if _finished_any(side, name, ids)}
    sketches = {name: own for name, own in side.sketches.items() if name in engines}
    return replace(side, study=replace(side.study, engines=engines), sketches=sketches)


def _finished_any(side: Side, engine: str, ids: Collection[str]) -> bool:
    if side.scores:
        rows = Tally.of(side.scores.tables["calls"], [engine], dict.fromkeys(ids, 0)).table
        return not is_filled(rows["failure"]).all()
    return any(not s.failed for key, s in side.sketches.get(engine, {}).items() if key in ids)
