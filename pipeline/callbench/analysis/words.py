"""Findings on the words that matter: slots, keywords, polarity, classes and confusions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

import numpy as np

from callbench.analysis.findings import (
    ClassFindings,
    ConfusionPair,
    Rate,
    SlotFindings,
    WordFindings,
)
from callbench.analysis.review.tables import ranked_confusions
from callbench.analysis.tables import ERROR_KINDS, coded, counts_in, is_filled
from callbench.analysis.tallies import Tally, proportion, rates
from callbench.arrays import Ints
from callbench.records import Call
from callbench.scoring.details import SLOT_KINDS, WORD_CLASSES
from callbench.stats.intervals import Design
from callbench.stats.resampling import Floats
from callbench.text.word_classes import FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS, YES_ANSWERS

SLOT_ERRORS = ("substituted", "deleted", "inserted")
# The head of the list shows an engine's habits. The review folder has all of it.
SHOWN_CONFUSIONS = 10
# Of those, the places kept for the classes whose errors cost most, however rare they are.
SHOWN_EXAMPLES = 4
WEIGHTY_CLASSES = ("numbers", "dates and times", "negations")
# More is a phrase from a call.
MOST_WORDS_A_SIDE = 2
# Further down the list, nearly every pair is one caller's.
MOST_LOOKED_AT = 200
_SMALL_WORDS = FUNCTION_WORDS | NEGATIONS | YES_ANSWERS


def word_findings(
    tallies: Mapping[str, Tally], design: Design, words: Floats, calls: Sequence[Call]
) -> list[WordFindings]:
    """One for each engine, in the tallies' order."""
    slots, keywords, polarity = tallies["slots"], tallies["keywords"], tallies["polarity"]

    def shares(tally: Tally, top: str, *bottom: str) -> list[Rate]:
        return rates(design, tally.sum(top), tally.sum(*bottom), share=True)

    every_kind = _slots(slots, design)
    kinds = {kind: _slots(rows, design) for kind, rows in slots.by("kind").items()}
    has_slots, right = slots.sum("judged") > 0, slots.sum(*SLOT_ERRORS) == 0
    changed = shares(slots, "other_valid", "substituted", "deleted")
    recall = shares(keywords, "matched", "reference")
    precision = shares(keywords, "matched", "hypothesis")
    to_positive = shares(polarity, "to_positive", "negatives")
    to_negative = shares(polarity, "to_negative", "positives")
    classes = {
        name: _class(rows, design, words)
        for name, rows in tallies["classes"].by("word_class").items()
    }
    confusions = _safe_confusions(tallies["confusions"], calls)
    return [
        WordFindings(
            slots=every_kind[row],
            slots_by_kind={kind: kinds[kind][row] for kind in SLOT_KINDS if kind in kinds},
            all_slots_right=proportion(design.subset(has_slots[row]), right[row]),
            became_another_value=changed[row],
            keyword_recall=recall[row],
            keyword_precision=precision[row],
            flips_to_positive=to_positive[row],
            flips_to_negative=to_negative[row],
            classes={name: classes[name][row] for name in WORD_CLASSES if name in classes},
            confusions=confusions[row],
        )
        for row in range(slots.shape[0])
    ]


def _slots(tally: Tally, design: Design) -> list[SlotFindings]:
    errors = rates(design, tally.sum(*SLOT_ERRORS), tally.sum("judged"))
    totals = [tally.sum(column).sum(axis=1) for column in (*SLOT_ERRORS, "ambiguous")]
    return [
        SlotFindings(rate, *(int(total[row]) for total in totals))
        for row, rate in enumerate(errors)
    ]


def _class(tally: Tally, design: Design, words: Floats) -> list[ClassFindings]:
    errors, own_words = tally.sum(*ERROR_KINDS), tally.sum("ref_words")
    total = float(design.weighted(words).sum())

    def of_all_words(counts: Floats) -> float | None:
        return float(design.weighted(counts).sum()) / total if total else None

    return [
        ClassFindings(rate, of_all_words(own_words[row]), of_all_words(errors[row]))
        for row, rate in enumerate(rates(design, errors, own_words))
    ]


def _safe_confusions(tally: Tally, calls: Sequence[Call]) -> list[list[ConfusionPair]]:
    """Each engine's commonest substitutions that may be emailed, and some that change meaning."""
    shown = counts_in(tally.table["safe"]) > 0
    for side in ("reference", "hypothesis"):
        shown &= is_filled(tally.table[side])
    safe = tally.where(shown)
    ranked = ranked_confusions(safe)
    codes, classes = coded(safe.table["word_class"])
    weighty = np.array([name in WEIGHTY_CLASSES for name in classes], dtype=bool)[codes]
    # For each caller, the one number of theirs that may show on their evidence alone.
    numbers: dict[str, str] = {}

    def pairs(rows: Ints) -> Iterator[ConfusionPair]:
        bounds = np.flatnonzero(np.diff(ranked.pairs[rows], prepend=-1, append=-1)).tolist()
        for first, end in islice(pairwise(bounds), MOST_LOOKED_AT):
            row, held = int(rows[first]), set(safe.calls[rows[first:end]].tolist())
            said, heard = (safe.table[side][row].as_py() for side in ("reference", "hypothesis"))
            callers = {calls[at].cluster or calls[at].call_id for at in held}
            if _may_show(said, heard, callers, numbers):
                total = int(ranked.totals[row])
                yield ConfusionPair(said, heard, total, len(held), classes[codes[row]])

    found = []
    for engine in range(safe.shape[0]):
        rows = ranked.order[safe.engines[ranked.order] == engine]
        examples = list(islice(pairs(rows[weighty[rows]]), SHOWN_EXAMPLES))
        rest = islice(pairs(rows[~weighty[rows]]), SHOWN_CONFUSIONS - len(examples))
        found.append(sorted([*examples, *rest], key=lambda pair: -pair.count))
    return found


def _may_show(said: str, heard: str, callers: set[str], numbers: dict[str, str]) -> bool:
    """What only one caller said may be their own: a name that is also a word, or a digit."""
    words = f"{said} {heard}".split()
    if max(len(said.split()), len(heard.split())) > MOST_WORDS_A_SIDE:
        return False
    if len(callers) > 1:
        return True
    if NUMBER_WORDS.isdisjoint(words):
        return _SMALL_WORDS.issuperset(words)
    return numbers.setdefault(next(iter(callers)), said) == said
