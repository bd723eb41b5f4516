"""The findings on utterances, words and slots, or why there are none."""

from typing import NamedTuple

import numpy as np

from callbench.analysis.confidence.calls import Half, Pooled, figure, share
from callbench.analysis.confidence.findings import (
    Basis,
    Calibration,
    Correlation,
    Figure,
    LevelFindings,
    Point,
    Refit,
    UtteranceFindings,
)
from callbench.arrays import Ints
from callbench.errors import counted
from callbench.scoring.confidence.marking import Utterances, Words
from callbench.scoring.confidence.measures import (
    Estimate,
    Items,
    auc_interval,
    bins_of,
    calibration_error,
    nce,
    nce_interval,
    spearman_interval,
)
from callbench.scoring.confidence.policy import fit_isotonic
from callbench.stats.intervals import MIN_CLUSTERS, Interval
from callbench.stats.resampling import Floats

# Readers find no score for the odd word that an engine's own word list spells another way. Past
# this, the scored words are no fair sample: some engines leave out the very numbers that matter.
LEAST_SCORED = 0.95
# Posteriors can round to just over 1.
MOST_CONFIDENCE = 1.01
# The usual rule for a count. A fit needs this many right items and this many wrong ones.
LEAST_OUTCOMES = 10
# Whisper's 30 seconds hold about 100 words. A score for far more is a whole channel's.
MOST_UTTERANCE_WORDS = 200
# A line of this many points, over this many dots, shows a trend and keeps the page small.
CURVE_POINTS, MOST_DOTS = 6, 30
# Fewer to a point, and the line is all zigzag.
POINT_UTTERANCES = 15


class Scored(NamedTuple):
    """A level's words or slots in one half, or why their confidence cannot be used."""

    pooled: Pooled[Words]
    fault: str | None
    basis: Basis = "words"
    word_pairs: bool = False  # they stand in for slots

    @property
    def judged(self) -> Pooled[Words]:
        """Those that have a confidence, and that the reference shows to be right or wrong."""
        columns = self.pooled.columns
        return self.pooled.where(~columns.guessed & ~np.isnan(columns.confidence))


def _fault(confidence: Floats, noun: str) -> str | None:
    known = confidence[~np.isnan(confidence)]
    if not len(confidence):
        return f"it wrote no {noun}"
    if not len(known):
        return f"it gives no confidence for single {noun}"
    if len(known) < LEAST_SCORED * len(confidence):
        return f"only {len(known):,} of its {len(confidence):,} {noun} have a confidence"
    if known.min() < 0 or known.max() > MOST_CONFIDENCE:
        return f"its scores run from {known.min():g} to {known.max():g}, and not from 0 to 1"
    if known.min() == known.max() and len(known) > 1:
        return f"its confidence is {known[0]:g} for all {len(known):,} {noun}"
    return None


def _scored(columns: Words, items: Items, noun: str, basis: Basis = "words") -> Scored:
    held = columns._replace(confidence=np.minimum(columns.confidence, 1))
    return Scored(Pooled(held, items), _fault(columns.confidence, noun), basis)


def scored_words(half: Half) -> Scored:
    return _scored(half.words.columns, half.words.items, "words")


def scored_slots(half: Half, basis: Basis | None = None) -> Scored:
    """By their words' confidence or, where only utterances have one, by their utterance's."""
    slots = half.slots.columns
    if basis is None:
        by_word, by_utterance = scored_slots(half, "words"), scored_slots(half, "utterance")
        fall_back = by_word.fault and not by_utterance.fault and _scores_utterances(half)
        return by_utterance if fall_back else by_word
    confidence = slots.confidence if basis == "words" else slots.utterance_confidence
    return _scored(Words(confidence, slots.wrong, slots.guessed), half.slots.items, "slots", basis)


def slots_to_fit(development: Half, basis: Basis) -> Scored:
    """Its slots or, if those are too few, each pair of neighbouring words judged as a slot is.

    benchmarks/confidence_thresholds.py shows that this costs less than a fit to a few slots.
    """
    slots, words = scored_slots(development, basis), scored_words(development)
    if basis != "words" or not too_little(slots, "slots") or too_little(words, "words"):
        return slots
    return word_pairs(words)


def word_pairs(words: Scored) -> Scored:
    (confidence, wrong, guessed), items = words.pooled.columns, words.pooled.items
    in_one_call = np.append(items.calls[:-1] == items.calls[1:], False)
    wrong, guessed = (flags | np.roll(flags, -1) for flags in (wrong, guessed))
    pairs = Words(
        np.minimum(confidence, np.roll(confidence, -1)), wrong | guessed, guessed & ~wrong
    )
    return Scored(Pooled(pairs, items).where(in_one_call), None, word_pairs=True)


def _scores_utterances(half: Half) -> bool:
    words = half.stretches.columns.words
    scored = words[words <= MOST_UTTERANCE_WORDS].sum()
    return bool(scored and scored >= LEAST_SCORED * len(half.words.columns.wrong))


def too_little(development: Scored | None, noun: str) -> str | None:
    """Why nothing can be fitted."""
    if development is None:
        return "there are no development calls"
    if development.fault:
        return f"on the development set {development.fault}"
    judged = development.judged
    wrong, calls = judged.columns.wrong, judged.items.clusters()
    if calls >= MIN_CLUSTERS and min(wrong.sum(), (~wrong).sum()) >= LEAST_OUTCOMES:
        return None
    return (
        f"the development set is too small, with {wrong.sum():,} wrong and {(~wrong).sum():,} "
        f"right {noun} in {counted(calls, 'independent call')}. A fit takes {LEAST_OUTCOMES} of "
        f"each, in {MIN_CLUSTERS} calls"
    )


def word_findings(development: Half | None, holdout: Half) -> LevelFindings:
    fitted_to = scored_words(development) if development else None
    return _level(fitted_to, scored_words(holdout), holdout.deletions, holdout.errors, "words")


def slot_findings(development: Scored | None, slots: Scored, holdout: Half) -> LevelFindings:
    columns = slots.pooled.columns
    errors = holdout.slots_missed + slots.pooled.items.by_call(columns.wrong & ~columns.guessed)
    return _level(development, slots, holdout.slots_missed, errors, "slots")


def _level(
    development: Scored | None, holdout: Scored, deleted: Floats, errors: Floats, noun: str
) -> LevelFindings:
    if holdout.fault:
        return LevelFindings(holdout.fault)
    judged, everything = holdout.judged, holdout.pooled.columns
    (confidence, wrong, _), items = judged.columns, judged.items
    unscored = everything.wrong & ~everything.guessed & np.isnan(everything.confidence)
    hidden = np.minimum(deleted + holdout.pooled.items.by_call(unscored), errors)
    counts = holdout.basis, judged.rate(wrong), share(items.design, hidden, errors)
    if wrong.all() or not wrong.any():
        outcome = "right" if wrong.any() else "wrong"
        return LevelFindings(f"none of its {len(wrong):,} {noun} was {outcome}", *counts)
    raw, refit = nce(confidence, wrong, items.weights), None
    if not (lacking := too_little(development, noun)) and development:
        fitted_to = development.judged
        steps = fit_isotonic(*fitted_to.columns[:2], fitted_to.items.weights)
        calibrated = steps.calibrated(confidence)
        after = nce(calibrated, wrong, items.weights)
        gain = Estimate(after.value - raw.value, after.influence - raw.influence)
        refit = Refit(
            _calibration(calibrated, judged, after),
            figure(nce_interval(gain, wrong, items)),
            [(low, high, round(rate, 6)) for low, high, rate in np.transpose(steps).tolist()],
            development.word_pairs,
        )
    area = figure(auc_interval(confidence, wrong, items))
    return LevelFindings(None, *counts, area, _calibration(confidence, judged, raw), refit, lacking)


def _calibration(confidence: Floats, judged: Pooled[Words], entropy: Estimate) -> Calibration:
    wrong, items = judged.columns.wrong, judged.items
    return Calibration(
        figure(calibration_error(confidence, wrong, items)),
        figure(nce_interval(entropy, wrong, items)),
        _curve(confidence, bins_of(confidence), (~wrong).astype(float), items),
    )


def _curve(confidence: Floats, bins: Ints, shares: Floats, items: Items) -> list[Point]:
    """The mean of the items' shares, in each bin that holds anything."""
    tops, bottoms, places = [], [], []
    for at in np.flatnonzero(np.bincount(bins)):
        inside = bins == at
        own = items.where(inside)
        tops.append(own.by_call(shares[inside]))
        bottoms.append(own.by_call())
        places.append((round(float(own.weights @ confidence[inside]), 6), len(own.calls)))
    found = items.design.ratios(tops, bottoms, share=True)
    return [Point(*place, figure(rate)) for place, rate in zip(places, found, strict=True) if rate]


def _mean(confidence: Floats, items: Items) -> Figure | None:
    if not len(confidence):
        return None
    mean = float(items.weights @ confidence)
    _, low, high = items.interval(Estimate(mean, confidence - mean))
    return figure(Interval(mean, low and max(low, 0), high and min(high, 1)))


def guess_findings(holdout: Half) -> tuple[int, Figure | None]:
    """How many words it guessed, and their mean confidence."""
    words = scored_words(holdout)
    guessed, confidence = words.pooled.columns.guessed, words.pooled.columns.confidence
    scored = words.pooled.where(guessed & ~np.isnan(confidence))
    mean = None if words.fault else _mean(scored.columns.confidence, scored.items)
    return int(guessed.sum()), mean


def utterance_findings(holdout: Half) -> UtteranceFindings:
    """By the engine's own score for an utterance or, failing that, by the mean of its words'."""
    stretches, own = holdout.stretches, holdout.stretches.columns
    fault = _fault(own.confidence, "utterances")
    basis: Basis = "utterance"
    if fault or not _scores_utterances(holdout):
        if not (word_fault := scored_words(holdout).fault):
            stretches, basis = holdout.sentences, "words"
        elif len(own.confidence):
            return UtteranceFindings(fault or "it scores only some utterances, or whole channels")
        else:
            return UtteranceFindings(word_fault)
    lost = stretches.columns.unrecoverable
    halves = (_correlation(stretches.where(keep)) for keep in (~lost, lost))
    return UtteranceFindings(None, basis, *halves)


def _correlation(pooled: Pooled[Utterances]) -> Correlation:
    (confidence, _, cer, _), items = pooled.columns, pooled.items
    if not (count := len(confidence)):
        return Correlation(not_measured="no such audio")
    confidence = np.minimum(confidence, 1)
    fault = None
    if count < LEAST_OUTCOMES:
        fault = f"under {LEAST_OUTCOMES} utterances"
    elif not np.ptp(cer) or not np.ptp(confidence):
        fault = f"all have one {'confidence' if np.ptp(cer) else 'error rate'}"
    # Equal numbers of utterances, as far as ties allow.
    points = min(max(count // POINT_UTTERANCES, 1), CURVE_POINTS)
    bins = np.searchsorted(np.quantile(confidence, np.arange(1, points) / points), confidence)
    dots = min(count, MOST_DOTS)
    shown = np.argsort(confidence, kind="stable")[(2 * np.arange(dots) + 1) * count // (2 * dots)]
    (overall,) = _curve(confidence, np.zeros(count, int), cer, items)
    return Correlation(
        count,
        fault,
        None if fault else figure(spearman_interval(confidence, cer, items)),
        _mean(confidence, items),
        overall.rate,
        _curve(confidence, bins, cer, items),
        [(x, y) for x, y in np.round([confidence[shown], cer[shown]], 3).T.tolist()],
    )
