"""Which engine is better: every pair, on the same calls. docs/statistics.md gives the method."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from callbench.stats.intervals import MIN_CLUSTERS, Design
from callbench.stats.resampling import (
    LEAST_FREEDOM,
    MOST_RESAMPLED_CLUSTERS,
    Floats,
    bootstrap_criticals,
    linearised,
    standard_errors,
    student_critical,
)

# The 5% chance of a false winner is shared out in advance, because nobody knows at the first
# verdict whether the holdout will be extended. Most holdouts are looked at once.
FIRST_LOOK_ALPHA = 0.04
SECOND_LOOK_ALPHA = 0.008
LATER_LOOKS_ALPHA = 0.002
# The conventional chance of seeing a difference that is really there.
POWER = 0.8
# At 4 minutes a call, correcting this many drafts takes a transcriber about a working year.
HOPELESS_CALLS = 10_000
# Weighted sums that should cancel leave a rounding error in a rate, far below this.
ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two engines on the same calls. `first` has the lower rate, or on a tie the earlier name."""

    first: str
    second: str
    # The second's rate less the first's, so never negative.
    difference: float
    # These hold for all pairs and looks at once. None under 5 independent calls.
    low: float | None
    high: float | None
    # `first` exactly when low > 0. None: too close to call, or too few calls.
    winner: str | None
    # About how many more calls would settle it, if the difference is real. None when it is settled
    # already, there are too few calls to say, or the difference is nil or hopelessly small.
    more_calls: int | None
    # Whether `first` stays ahead whichever one call is left out.
    survives_leave_one_out: bool
    # Whether the two have the same count on every call.
    identical: bool
    # Of the difference. A plan for a larger study starts from it. None as for `low`.
    standard_error: float | None = None


def pair_alpha(engines: int, looks: int = 1) -> float:
    """The chance of a false winner that one pair may take at this look (Bonferroni's rule)."""
    if looks <= 2:
        alpha = SECOND_LOOK_ALPHA if looks == 2 else FIRST_LOOK_ALPHA
    else:
        alpha = LATER_LOOKS_ALPHA / ((looks - 1) * (looks - 2))  # 1/2 + 1/6 + 1/12 + ... = 1
    return alpha / math.comb(engines, 2)


def compare(
    design: Design, errors: Mapping[str, ArrayLike], words: ArrayLike, *, looks: int = 1
) -> list[Comparison]:
    """Every pair of engines, in order of rank, from each call's errors and reference words.

    `looks` counts the verdicts on this holdout, this one included: 2 after one extension. With one
    engine or no reference words there is nothing to compare.
    """
    if len(errors) < 2 or not (total := design.totals(words).sum()):
        return []
    counts = {name: np.asarray(values, dtype=float) for name, values in errors.items()}
    rates = {name: float(design.totals(row).sum() / total) for name, row in counts.items()}
    ranked = sorted(counts, key=lambda name: (round(rates[name] / ROUNDING), name))
    alphas = pair_alpha(len(ranked), looks), pair_alpha(len(ranked), looks + 1)
    comparisons: list[Comparison] = []
    # One engine's pairs at a time, so that memory grows with the engines and not with the pairs.
    for place, first in enumerate(ranked[:-1], 1):
        gaps = np.array([counts[second] - counts[first] for second in ranked[place:]])
        comparisons += _against(design, first, ranked[place:], gaps, words, *alphas)
    return comparisons


def _against(
    design: Design,
    first: str,
    others: Sequence[str],
    gaps: Floats,
    words: ArrayLike,
    alpha: float,
    next_alpha: float,
) -> Iterator[Comparison]:
    bottoms = design.totals(words)
    by_call = design.weighted(gaps) / bottoms.sum()
    differences = by_call.sum(axis=1)
    differences[differences <= ROUNDING] = 0
    survives = (differences - by_call.max(axis=1) > ROUNDING) & (design.calls > 1)
    enough = np.count_nonzero(bottoms) >= MIN_CLUSTERS
    if enough:
        below, above, errors = paired_margins(design, gaps, words, alpha).tolist()
    for row, difference in enumerate(differences.tolist()):
        low = high = winner = more_calls = None
        if enough:
            low, high = difference - below[row], difference + above[row]
            if low > 0:
                winner = first
            elif difference:
                reach = max(_reach(next_alpha) * errors[row], below[row])
                more = max(math.ceil(design.calls * (reach / difference) ** 2) - design.calls, 1)
                more_calls = more if more <= HOPELESS_CALLS else None
        yield Comparison(
            first,
            others[row],
            difference,
            low,
            high,
            winner,
            more_calls,
            survives_leave_one_out=bool(survives[row]),
            identical=not by_call[row].any(),
            standard_error=errors[row] if enough else None,
        )


def paired_margins(design: Design, gaps: Floats, words: ArrayLike, alpha: float) -> Floats:
    """Three rows: how far each interval reaches below, how far above, and its standard error."""
    errors, least, freedom = paired_errors(design, gaps, words)
    criticals = np.full((2, 1), student_critical(alpha, freedom))
    if design.clusters <= MOST_RESAMPLED_CLUSTERS:
        residuals, shares = linearised(design.totals(gaps), design.totals(words))
        resampled = bootstrap_criticals(residuals, shares, design.sizes, alpha, alpha)
        criticals = np.maximum(criticals, resampled)
    margins = np.maximum(criticals * errors, NormalDist().inv_cdf(1 - alpha / 2) * least)
    return np.vstack([margins, np.maximum(errors, least)])


def paired_errors(design: Design, gaps: Floats, words: ArrayLike) -> tuple[Floats, Floats, float]:
    """Each row's standard error, the least that it can truly be, and the degrees of freedom."""
    bottoms = design.totals(words)
    total = bottoms.sum()
    residuals, shares = linearised(design.totals(gaps), bottoms)
    # A few long or heavily weighted calls leave fewer equal ones' worth (Kish's effective size).
    effective = 1 / (shares[0] ** 2).sum()
    freedom = max(min(effective - 1, design.clusters - len(design.sizes)), LEAST_FREEDOM)
    # Gaps that happen to agree are no surer than if each word of them had fallen to either engine
    # by the toss of a coin (McNemar's variance). Engines that never differed might yet, by a word.
    one_word = design.weighted(words, power=3).sum() / total
    tossed = np.sqrt(np.maximum(design.weighted(np.abs(gaps), power=2).sum(axis=1), one_word))
    return standard_errors(residuals, design.sizes), tossed / total, freedom


def _reach(alpha: float) -> float:
    """How many standard errors a true difference must span to get its winner with chance POWER."""
    return NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(POWER)
