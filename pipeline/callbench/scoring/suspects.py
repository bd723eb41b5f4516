"""Which error runs could be formatting, and how far around each the expression reaches.

Most runs are plain mishearings. Rejecting them here, with a few set and string operations, is what
keeps the fair normaliser fast.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from operator import add
from typing import NamedTuple

from callbench.records import Transcript
from callbench.scoring.counts import Step
from callbench.scoring.prepared import Prepared, Stream, prepare
from callbench.scoring.vocabulary import CODE_OF, SPELLING, TOKEN_OF
from callbench.text import lexicon
from callbench.text.expressions import (
    ANCHORS,
    DROPPABLE,
    FILLER_LOOKALIKES,
    FLEXIBLE,
    LINKED,
    LINKS,
)
from callbench.text.lattice import PhraseKeys
from callbench.text.rules import Rules

# How far a run is widened through matching numbers: more than an amount or a date needs.
_MAX_WIDENING = 12
_PRIVATE_USE = 0xE000  # keys made of these characters cannot be spelled by any token

Tokens = Prepared | Stream


class Cues(NamedTuple):
    """What to look for under one locale and list of equivalents. Tokens are given as codes."""

    english: bool
    phrases: PhraseKeys
    listed: frozenset[str]  # in the user's equivalents
    anchors: frozenset[str]
    flexible: frozenset[str]
    droppable: frozenset[str]
    # Tokens that matter only where they face each other, such as "is" and "has".
    rivals: dict[str, frozenset[str]]
    expression: re.Pattern[str]
    links: frozenset[str]
    linked: re.Pattern[str]


class Window(NamedTuple):
    first: int  # steps, both included
    last: int
    before: int  # matching tokens taken in on either side
    after: int


def _coded(tokens: Iterable[str]) -> frozenset[str]:
    return frozenset(map(CODE_OF.__getitem__, tokens))


_LOOKALIKES = _coded(FILLER_LOOKALIKES)


def _any_of(codes: Iterable[str]) -> str:
    return f"[{re.escape(''.join(codes))}]"


@cache
def cues_for(locale: str, equivalents: tuple[tuple[str, ...], ...]) -> Cues:
    rules = Rules(locale=locale)
    phrases: dict[str, list[tuple[list[str], str]]] = {}
    listed: set[str] = set()
    for number, group in enumerate((*equivalents, *(lexicon.PHRASES if rules.english else ()))):
        for text in group:
            if tokens := prepare(Transcript.from_text(text), rules).tokens:
                phrases.setdefault(tokens[0], []).append((tokens, f"={chr(_PRIVATE_USE + number)}"))
                listed.update(tokens if number < len(equivalents) else ())
    rivals: dict[str, frozenset[str]] = {}
    for group in (*lexicon.CONTRACTIONS.values(), *lexicon.RIVALS):
        for code in _coded(group):
            rivals[code] = rivals.get(code, frozenset()) | _coded(group) - {code}
    sticky = _any_of(_coded(FLEXIBLE | listed))
    # Words that settle how a number beside them is read: "two three days", "double A".
    closing = _any_of(_coded(lexicon.MEASURES | lexicon.WEEKDAY_FORMS | {"a"}))
    linked = ("".join(_any_of(_coded(tokens)) for tokens in phrase) for phrase in LINKED)
    return Cues(
        english=rules.english,
        phrases=phrases,
        listed=_coded(listed),
        anchors=_coded(ANCHORS if rules.english else ()),
        flexible=_coded(FLEXIBLE),
        droppable=_coded(DROPPABLE),
        rivals=rivals,
        expression=re.compile(f"(?:{_any_of(_coded(LINKS))}{{0,2}}{sticky})*{closing}?"),
        links=_coded(LINKS),
        linked=re.compile("|".join(linked)),
    )


def windows(
    steps: Sequence[Step],
    runs: Iterable[tuple[int, int]],
    reference: Tokens,
    hypothesis: Tokens,
    cues: Cues,
) -> list[Window]:
    """The stretches to judge again around some `suspects`, in order and apart from each other."""

    def reach(match: int, backwards: bool) -> int:
        """How many tokens of a match belong to the expression beside it."""
        _, a, b, c, d = steps[match]
        size = min(b - a, _MAX_WIDENING)
        said, heard = slice(a, a + size), slice(c, c + size)
        if backwards:
            said, heard = slice(b - size, b), slice(d - size, d)
        order = -1 if backwards else 1
        numbers = cues.expression.match(reference.codes[said][::order])
        reached = numbers.end() if numbers else 0
        for marks in (reference.marks[said], hypothesis.marks[heard]):
            if 1 in marks:
                reached = max(reached, len(marks) - len(marks[::order].lstrip(b"\1")))
        return reached

    def size(match: int) -> int:
        return steps[match][2] - steps[match][1]

    def run_end(step: int, direction: int) -> int:
        while 0 <= step + direction < len(steps) and steps[step + direction][0] != "equal":
            step += direction
        return step

    found: list[Window] = []
    for first, last in runs:
        if found and first <= found[-1].last:
            continue
        # A match that is wholly used up joins the runs on its two sides.
        before = after = 0
        while first > 0:
            before = reach(first - 1, backwards=True)
            if found and found[-1].last == first - 2:
                _, a, b, _, _ = steps[first - 1]
                between = reference.codes[a + found[-1].after : b - before]
                if len(between) <= 2 and cues.links.issuperset(between):
                    first, _, before, _ = found.pop()
                break
            if before < size(first - 1) or first == 1:
                break
            first, before = run_end(first - 1, -1), 0
        while last < len(steps) - 1:
            after = reach(last + 1, backwards=False)
            if after < size(last + 1) or last == len(steps) - 2:
                break
            last, after = run_end(last + 1, 1), 0
        found.append(Window(first, last, before, after))
    return found


def suspects(
    steps: Sequence[Step], reference: Tokens, hypothesis: Tokens, cues: Cues
) -> list[tuple[int, int]]:
    """The first and last step of each error run that could be formatting."""
    ref_codes, hyp_codes = reference.codes, hypothesis.codes
    ref_marks, hyp_marks = reference.marks, hypothesis.marks
    english, _, listed, anchors, flexible, droppable, rivals, _, links, linked = cues
    found = []
    first = 0
    for right, step in enumerate((*steps, ("equal",))):
        if step[0] != "equal":
            continue
        if right == first:
            first += 1
            continue
        _, a, _, c, _ = steps[first]
        _, _, b, _, d = steps[right - 1]
        said, heard = ref_codes[a:b], hyp_codes[c:d]
        both, i, j = said + heard, a and a - 1, c and c - 1
        suspect = False
        if not flexible.isdisjoint(both):
            suspect = not _LOOKALIKES.isdisjoint(both) or (
                not anchors.isdisjoint(ref_codes[i : b + 1])
                and not anchors.isdisjoint(hyp_codes[j : d + 1])
                and not (
                    (flexible.isdisjoint(said) or flexible.isdisjoint(heard))
                    and droppable.isdisjoint(both)
                )
            )
        if not suspect and not links.isdisjoint(both):
            suspect = bool(linked.search(ref_codes, i, b + 3) or linked.search(hyp_codes, j, d + 3))
        if not suspect and said and heard and english:
            if len(both) == 2:
                suspect = heard in rivals.get(said, ())
            else:
                suspect = _may_regroup(said, heard)
                for code in rivals.keys() & said:
                    suspect |= not rivals[code].isdisjoint(heard)
        if (
            suspect
            or (
                ref_marks
                and 1 in ref_marks[i : b + 1]
                and _hinted(reference, i, b + 1, said, heard)
            )
            or (
                hyp_marks
                and 1 in hyp_marks[j : d + 1]
                and _hinted(hypothesis, j, d + 1, heard, said)
            )
            or (listed and not listed.isdisjoint(both))
        ):
            found.append((first, right - 1))
        first = right + 1
    return found


def _hinted(side: Tokens, start: int, end: int, own: str, other: str) -> bool:
    """Whether a word here has another reading that could account for the other side's tokens."""
    tokens = [TOKEN_OF[code] for code in other]
    starts = tuple(tokens)
    for word in side.spoken(start, min(end, len(side.codes))):
        if word.free_words and len(other) > len(own):
            return True
        for _, _, text in word.others:
            if not text or (word.figures and not (tokens and FLEXIBLE.isdisjoint(tokens))):
                return True
            if text.startswith(starts) or not set(text.split()).isdisjoint(tokens):
                return True
            if text == "n" and any("n" in token[1:-1] for token in tokens):  # "P&L" as "pnl"
                return True
    return False


def _may_regroup(said: str, heard: str) -> bool:
    """Whether a token of one side starts with two of the other, or two letters are spelled out."""
    left, right = f" {said.translate(SPELLING)}", f" {heard.translate(SPELLING)}"
    for wholes, parts, size in ((left, right, len(heard)), (right, left, len(said))):
        if size > 1:
            tokens = parts.split()
            for pair in map(add, tokens, tokens[1:]):
                if pair in wholes and (len(pair) == 2 or " " + pair in wholes):
                    return True
            if len(parts) == 2 * size + 1 and wholes.index(" ", 1) == size + 1:
                return True
    return False
