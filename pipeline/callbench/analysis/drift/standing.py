"""Whether the ranking still holds, and whether the holdout still stands for the traffic."""

from collections.abc import Mapping, Sequence

from callbench.analysis.drift.findings import (
    EngineDrift,
    Holdout,
    Kind,
    Mix,
    Ranking,
    Reason,
    Signal,
)
from callbench.analysis.drift.scored import Scored
from callbench.stats.comparisons import Comparison, compare

# Past these, the holdout's weights and strata describe another call centre: a quarter of the calls
# are of another kind than it expects, or a tenth are of a kind that it lacks.
REDRAW_SHIFTED = 0.25
REDRAW_UNCOVERED = 0.1
# Chance alone can leave a lead unclear, so it is in doubt only when under this share of it is left.
# On other calls chance moves it far more.
KEPT_LEAD: Mapping[Kind, float] = {"model": 0.5, "audio": 0}


def ranking(kind: Kind, old: Scored, new: Scored, engines: Sequence[str]) -> Ranking | None:
    """None where under two of the engines are on both sides, or there are no reference words."""
    engines = [name for name in engines if name in old.tallies and name in new.tallies]
    (before, was), (after, now) = _ranked(old, engines), _ranked(new, engines)
    if not was or not now:
        return None
    settled, still = ({(p.first, p.second) for p in pairs if p.winner} for pairs in (was, now))
    overtakes = [(a, b) for a in after for b in after if (a, b) in still and before[a] >= before[b]]
    if any(pair.low is None for pair in now):
        return Ranking(kind, "too few calls", before, after, ())
    if overtakes:
        return Ranking(kind, "changed", before, after, overtakes)
    if not settled and not still:
        return Ranking(kind, "still close", before, after, ())
    least = KEPT_LEAD[kind]
    kept = all(after[b] - after[a] > least * (before[b] - before[a]) for a, b in settled - still)
    return Ranking(kind, "holds" if kept else "in doubt", before, after, ())


def _ranked(side: Scored, engines: Sequence[str]) -> tuple[dict[str, float], list[Comparison]]:
    counts = {name: side.metrics(name)["wer"] for name in engines}
    if len(counts) < 2:
        return {}, []
    words = counts[engines[0]].bottoms
    total = side.design.weighted(words).sum() or 1
    wers = {name: float(side.design.weighted(c.tops).sum() / total) for name, c in counts.items()}
    pairs = compare(side.design, {name: c.tops for name, c in counts.items()}, words)
    return dict(sorted(wers.items(), key=lambda item: (item[1], item[0]))), pairs


def holdout_advice(
    engines: Mapping[str, EngineDrift],
    mix: Mix | None,
    signals: Sequence[Signal],
    rankings: Sequence[Ranking],
) -> Holdout:
    """A changed model is no reason for a new holdout: the old one is what shows the change."""
    verdicts = {engine.audio.verdict for engine in engines.values() if engine.audio}
    changed = {each.kind for each in rankings if each.status == "changed"}
    applies: dict[Reason, bool] = {
        "audio drift": bool(verdicts & {"worse", "better"}),
        "mix": mix is not None and mix.moved and mix.shifted >= REDRAW_SHIFTED,
        "uncovered": mix is not None and mix.moved and mix.uncovered >= REDRAW_UNCOVERED,
        "sound": any(signal.moved and signal.engine is None for signal in signals),
        "ranking": changed == {"audio"},
    }
    if reasons := [reason for reason, true in applies.items() if true]:
        return Holdout("draw", reasons)
    return Holdout("keep" if "steady" in verdicts else "undecided")
