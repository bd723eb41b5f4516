"""Polarity flips: errors that leave a statement standing, and turn it round."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from callbench.arrays import Ints, from_bytes, naturals, to_numpy
from callbench.scoring.alignment import Run
from callbench.scoring.labels import Labels
from callbench.scoring.prepared import Prepared
from callbench.scoring.stack import Rows, Side, Stack, among, any_in
from callbench.scoring.vocabulary import TOKEN_OF
from callbench.text.tokens import ends_clause
from callbench.text.word_classes import (
    AUXILIARIES,
    FUNCTION_WORDS,
    NEGATIONS,
    NO_ANSWERS,
    OPPOSITES,
    SUBJECTS,
    YES_ANSWERS,
)

# A longer run of errors has lost the statement, not turned it. "I will not" is three tokens.
_MAX_RUN = 3
# A negation that survives this near was said twice, as in "I don't, I don't think so".
_REPEAT_REACH = 4
# A reader hears the negation in these.
_HOMOPHONES = frozenset({"know", "knot", "nun", "non", "zero"})
_STEMS = frozenset(OPPOSITES.values())
_AFTER_DETERMINER = frozenset({"more", "other", "such"})
_NOT_AFTER_DETERMINER = (FUNCTION_WORDS | NEGATIONS | YES_ANSWERS) - _AFTER_DETERMINER


def _label(said: Sequence[str]) -> str:
    for label, words in (
        ("N", NEGATIONS),
        ("U", OPPOSITES),
        ("y", YES_ANSWERS),
        ("a", AUXILIARIES),
        ("s", SUBJECTS),
        ("p", _STEMS),
    ):
        if said[0] in words:
            return label
    return "."


_LABELS = Labels(_label)


class Polarity(NamedTuple):
    """Flips in each direction, each beside the chances that the reference gave for it."""

    negatives: int = 0  # "not", "can't", "no", "uh-uh", "unpaid" and the like in the reference
    to_positive: int = 0
    positives: int = 0  # "can", "I want", "yes", "uh-huh", "paid" and the like, not negated
    to_negative: int = 0


class Flip(NamedTuple):
    owner: int  # its alignment's place in the stack
    run: Run
    to_positive: bool
    to_negative: bool


def count_flips(stack: Stack) -> Rows:
    """The fields of `Polarity`, for each alignment in which any is more than zero."""
    negatives, positives = _chances(stack.reference)
    to_positive, to_negative = np.zeros((2, len(positives)), np.intp)
    for flip in find_flips(stack):
        to_positive[flip.owner] += flip.to_positive
        to_negative[flip.owner] += flip.to_negative
    # The chances are the same for every engine, so none can take more than there are.
    counts = np.array([negatives, to_positive, positives, np.minimum(to_negative, positives)])
    rows = np.flatnonzero(counts.any(axis=0))
    return Rows(rows, dict(zip(Polarity._fields, map(naturals, counts[:, rows]), strict=True)))


def _chances(references: Side) -> tuple[Ints, Ints]:
    """The negatives and the positives of each alignment's reference."""
    labels = from_bytes(references.labels(_LABELS).tobytes(), references.bounds)

    def count(pattern: str) -> Ints:
        return to_numpy(pc.count_substring(labels, pattern))[references.places]

    verbs = count("a") - count("aN") - count("aa") + count("s.")
    negatives = count("N") + count("U")
    # A call with no verb, such as "sure" or "today please", still affirms something.
    least = references.ends - references.starts > negatives
    return negatives, np.maximum(verbs + count("y") + count("p"), least)


def flipped_runs(stack: Stack) -> list[list[Run]]:
    """For each alignment, the runs of errors that turn a statement round."""
    found: list[list[Run]] = [[] for _ in stack.alignments]
    for flip in find_flips(stack):
        found[flip.owner].append(flip.run)
    return found


def find_flips(stack: Stack) -> Iterator[Flip]:
    runs = stack.runs.up_to(_MAX_RUN)
    said, heard = (among(s.labels(_LABELS), "NU") for s in (stack.reference, stack.hypothesis))
    negated = any_in(said, runs.ref_start, runs.ref_end)
    negated |= any_in(heard, runs.hyp_start, runs.hyp_end)
    for owner, a, b, c, d in stack.rows(runs.where(negated)):
        alignment = stack.alignments[owner]
        lost = _lost(alignment.reference, a, b, alignment.hypothesis, c, d)
        gained = _lost(alignment.hypothesis, c, d, alignment.reference, a, b)
        if lost or gained:
            yield Flip(owner, (a, b, c, d), lost, gained)


def _tokens(side: Prepared, start: int, end: int) -> list[str]:
    return [TOKEN_OF[code] for code in side.codes[max(start, 0) : end]]


def _lost(side: Prepared, start: int, end: int, other: Prepared, c: int, d: int) -> bool:
    """Whether `side` denies, in this run of errors, what `other` is left to affirm."""
    own, facing = _tokens(side, start, end), _tokens(other, c, d)
    if any(token in NEGATIONS or token in _HOMOPHONES for token in facing):
        return False
    if any(OPPOSITES.get(token) in facing for token in own):
        return True
    if any(token in OPPOSITES for token in facing):  # "not able" and "unable"
        return False
    # Other words in its place, and no verb left to affirm: "no problem" heard as "welcome".
    if not FUNCTION_WORDS.issuperset(set(facing) - YES_ANSWERS) and AUXILIARIES.isdisjoint(
        _tokens(other, c - 1, d)
    ):
        return False
    for position, token in enumerate(own, start):
        if token not in NEGATIONS:
            continue
        if token in NO_ANSWERS and not YES_ANSWERS.isdisjoint(facing):
            return True
        closes = _closes_clause(side, position)
        if token in NO_ANSWERS and (token != "no" or closes or _is_answer(side, position)):
            continue  # an answer that went missing says nothing, not the opposite
        if token in _tokens(other, c - _REPEAT_REACH, d + _REPEAT_REACH):
            continue
        keeps_next = position == end - 1 and not closes
        keeps_verb = position == start > 0 and not _closes_clause(side, start - 1)
        if (
            keeps_next
            or (keeps_verb and (facing or len(own) == 1))
            or not AUXILIARIES.isdisjoint(facing)
        ):
            return True
    return False


def _is_answer(side: Prepared, position: int) -> bool:
    """'no I did', where 'no record' is a negation."""
    return TOKEN_OF[side.codes[position + 1]] in _NOT_AFTER_DETERMINER


def _closes_clause(side: Prepared, position: int) -> bool:
    if position + 1 == len(side):
        return True
    word, following = side.word_index(position), side.word_index(position + 1)
    if word == following:
        return False
    turn = bisect_right(side.turn_starts, word)
    return ends_clause(side.words[word]) or following >= side.turn_starts[turn]
