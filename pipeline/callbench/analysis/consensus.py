"""Spans where every engine heard the same thing, and the reference says otherwise.

Engines share blind spots, so a short agreement proves little. The thresholds are judgements,
tried on the Earnings-21 references; docs/references.md has the figures.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from callbench.scoring.alignment import Alignment, Prepared, Run, align
from callbench.text.numbers import CARDINAL_WORDS

# Two engines often mishear alike, above all two sizes of one model.
MIN_WORDS_FOR_TWO, MIN_WORDS = 5, 3
# Every engine drops stumbles and short asides, so only a long passage that none heard is suspect.
MIN_UNHEARD_WORDS = 10
# Over a passage this long engines differ in details, and each need only share most of its words.
PASSAGE_WORDS, PASSAGE_SHARE = 8, 0.6
# Overlapping speech is typed up to about a turn away from where engines put it.
NEARBY_WORDS = 40
# Unrelated talk differs in nearly every word, and engines on a bad line differ among themselves.
OTHER_CALL_WER, ENGINES_APART_WER, MIN_CALL_WORDS = 0.75, 0.4, 20


class Span(NamedTuple):
    token: int  # where it starts in the reference
    said: str  # as the reference has it
    heard: str
    whole_call: bool = False


def against_reference(reference: Prepared, hypotheses: Sequence[Prepared]) -> list[Span]:
    """Nothing, with fewer than two hypotheses."""
    if len(hypotheses) < 2:
        return []
    closest, *others = sorted(
        (align(reference, hypothesis) for hypothesis in hypotheses), key=lambda a: a.counts.errors
    )
    heard = closest.hypothesis
    # Most calls never need these alignments, which would double the time.
    witnesses = [(other, cache(partial(align, heard, other.hypothesis))) for other in others]
    if (
        len(heard) >= MIN_CALL_WORDS
        and closest.counts.errors > OTHER_CALL_WER * max(len(reference), len(heard))
        and min(w().counts.errors for _, w in witnesses) < ENGINES_APART_WER * len(heard)
    ):
        opening = (_written(side, 0, min(len(side), PASSAGE_WORDS)) for side in (reference, heard))
        return [Span(0, next(opening), next(opening), whole_call=True)]
    return [
        Span(run[0], _written(reference, *run[:2]), _written(heard, *run[2:]))
        for run in closest.runs
        if _is_telling(run, reference, heard, len(hypotheses))
        and all(_confirms(run, scored, witness) for scored, witness in witnesses)
    ]


def _is_telling(run: Run, reference: Prepared, heard: Prepared, engines: int) -> bool:
    a, b, c, d = run
    if c == d:
        return b - a >= MIN_UNHEARD_WORDS and not _nearby(reference.codes[a:b], heard, c)
    if _nearby(heard.codes[c:d], reference, a) and a == b:
        return False
    if engines > 2 and _changes_number(reference.tokens[a:b], heard.tokens[c:d]):
        return True
    return d - c >= (MIN_WORDS if engines > 2 else MIN_WORDS_FOR_TWO)


def _changes_number(said: Sequence[str], heard: Sequence[str]) -> bool:
    return bool(said) and all(token in CARDINAL_WORDS for token in (*said, *heard))


def _nearby(codes: str, side: Prepared, at: int) -> bool:
    return (
        codes in side.codes[max(at - NEARBY_WORDS - len(codes), 0) : at + NEARBY_WORDS + len(codes)]
    )


def _confirms(run: Run, scored: Alignment, witness: Callable[[], Alignment]) -> bool:
    """Whether another engine sides with the closest one (`witness`), not the reference."""
    a, b, c, d = run
    if d - c >= PASSAGE_WORDS:
        return _shares(witness(), c, d)
    if scored.ref_correct(max(a - 1, 0), b + 1):
        return False
    return witness().ref_correct(max(c - 1, 0), d + 1) if c == d else witness().ref_correct(c, d)


def _shares(witness: Alignment, start: int, end: int) -> bool:
    shared = sum(witness.ref_correct(token, token + 1) for token in range(start, end))
    return shared >= PASSAGE_SHARE * (end - start)


def _written(side: Prepared, start: int, end: int) -> str:
    if start == end:
        return ""
    return " ".join(side.words[side.word_index(start) : side.word_index(end - 1) + 1])
