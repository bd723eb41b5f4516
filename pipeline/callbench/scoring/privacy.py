"""Which confusions may leave the building: common words and small numbers, in harmless places.

Everything is private until shown otherwise. A word must be on a list of everyday words, and stand
clear of names, addresses, digit strings and the words that introduce them.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from callbench.arrays import Flags, Ints
from callbench.scoring.labels import Labels
from callbench.scoring.prepared import Prepared, flattened
from callbench.scoring.stack import Letters, Side, Spans, Stack, among, any_in, spread
from callbench.text.common_words import COMMON_WORDS
from callbench.text.lexicon import WEEKDAYS, word_set
from callbench.text.numbers import REPEATS, SMALL, TENS, ZEROS
from callbench.text.person_names import WORDS_THAT_ARE_NAMES
from callbench.text.slots import Mention
from callbench.text.slots.pieces import CODE_WORDS
from callbench.text.word_classes import (
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
    STREET_WORDS,
    YES_ANSWERS,
)

# Any word may be private after one of the first, and any number after one of the second.
_PERSONAL_CUES = word_set("""
    name names named surname mister missus miss ms doctor professor address live lives living email
    mail born birth birthday dob password passphrase username spell spelled spelling maiden
    memorable secret security apartment flat
""")
_NUMBER_CUES = word_set("""
    number numbers card account phone mobile code pin digit digits zip postcode reference id social
    routing sort ending ends extension suite unit room box house policy
    member order cvv expiry expires license passport age aged
""")
# The words before and after these are private.
_ADDRESS_WORDS = STREET_WORDS | word_set(
    "drive close place square gardens dot underscore com org gmail speaking"
)
_PLAIN_WORDS = (FUNCTION_WORDS | NEGATIONS | YES_ANSWERS) - WORDS_THAT_ARE_NAMES - ZEROS
_NO_PLURALS = word_set("thanks goes says seems sounds looks works")
_HARMLESS_SLOTS = ("amount", "percent", "time")


def _label(said: Sequence[str]) -> str:
    """f: a function word; c: a common word; s: its plural; n: a small number; N: any other part
    of a number; l: a letter; P, C, A: the three kinds of cue; ?: any other word."""
    token = said[0]
    if _PLAIN_WORDS.issuperset(said):
        return "f"
    if len(said) > 1:
        return "?" if NUMBER_WORDS.isdisjoint(said) else "N"
    for label, words in (("P", _PERSONAL_CUES), ("C", _NUMBER_CUES), ("A", _ADDRESS_WORDS)):
        if token in words:
            return label
    if token in SMALL or token in TENS:
        return "n"
    if token in NUMBER_WORDS or token in ZEROS or token in REPEATS:
        return "N"
    if len(token) == 1 or token in CODE_WORDS:
        return "l"
    if token in WORDS_THAT_ARE_NAMES or not (token in COMMON_WORDS or token in WEEKDAYS):
        return "?"
    return "s" if token.endswith("s") and token not in _NO_PLURALS else "c"


_LABELS = Labels(_label)
_SHOWN = "fcsCn"
# Twelve tokens hold a question and its answer: "and your name please? Yes, it is Hope Long".
_CUE_REACH = 12
# How many tokens are private before and after each kind of cue. "15 Old Mill" precedes "Lane".
_ZONES = {"P": (0, _CUE_REACH), "A": (4, 3)}
_CUE = re.compile("[PAC]")
# A word beside an unknown one, an initial or "Mike" may be half of a name. Several numbers or
# letters close together may be a digit string that no slot caught. "B for book" spells one.
_PRIVATE = re.compile(r"[nNl](?:.{0,2}[nNl])+|lff?[cs]|[csCn](?:(?<=[?l].)|(?=[?l]))")
# A number that counts nothing may be a digit read slowly, or a house number before its street.
_BARE_NUMBER = re.compile("n(?!c?s)[cs]{0,3}")
# A turn this short may answer a question on the other channel, where no cue can reach it.
_BARE_ANSWER_WORDS = 4


def mark_private(references: Side, slots: Iterable[Sequence[Mention]], classes: Letters) -> Letters:
    """The references' labels, with '!' for each token that must not be shown."""
    # Each reference stands further from the next than any rule reaches.
    gaps = (_CUE_REACH + 1) * np.arange(1, len(references.bounds) + 1)
    starts = references.bounds + gaps
    places = np.arange(len(classes)) + np.repeat(gaps[:-1], np.diff(references.bounds))
    marked = np.full(starts[-1], ord("\n"), np.uint8)
    marked[places] = references.labels(_LABELS)
    labels = marked.tobytes().decode()
    spans = list(map(re.Match.span, _PRIVATE.finditer(labels)))
    harmless = set()
    for start, reference, own in zip(starts.tolist(), references.transcripts, slots, strict=False):
        for slot in own:
            if slot.kind in _HARMLESS_SLOTS and not slot.others:
                harmless.add(start + slot.start)
            else:
                spans.append((start + slot.start - 1, start + slot.end + 1))
        if len(reference.streams) > 1:
            spans += _bare_answers(reference, labels, start)
    spans += [n.span() for n in _BARE_NUMBER.finditer(labels) if n.start() not in harmless]
    for cue in map(re.Match.start, _CUE.finditer(labels)):
        if zone := _ZONES.get(labels[cue]):
            spans.append((cue - zone[0], cue + zone[1] + 1))
        elif "n" in (cued := labels[cue : cue + _CUE_REACH + 1]):
            numbers = {at for at, label in enumerate(cued, cue) if label == "n"}
            spans += [(at, at + 1) for at in numbers - harmless]
    marked[spread(*np.array(flattened(spans), np.intp).reshape(-1, 2).T)[1]] = ord("!")
    marked[places[among(classes, "p")]] = ord("!")
    return marked[places]


def _bare_answers(reference: Prepared, labels: str, offset: int) -> Iterable[tuple[int, int]]:
    for first, last in pairwise(reference.turn_starts):
        start, end = offset + reference.word_starts[first], offset + reference.word_starts[last]
        if last - first <= _BARE_ANSWER_WORDS and labels[start:end].strip("f"):
            yield start, end


def are_safe(stack: Stack, spans: Spans, private: Letters) -> Flags:
    """Which confusions may be shown. `private` is `mark_private` of the stack's references."""
    reference, hypothesis = stack.reference, stack.hypothesis
    owner, a, b, c, d = spans
    heard = hypothesis.labels(_LABELS)

    def hold(wanted: Callable[[Letters], Flags]) -> Flags:
        return any_in(wanted(private), a, b) | any_in(wanted(heard), c, d)

    hidden = hold(lambda labels: ~among(labels, _SHOWN))
    # An insertion beside something private may be part of it.
    hidden |= (a == b) & reference.any_near(among(private, "!"), owner, a - 1, a + 1)
    # The reference's "for" may be a digit that the transcriber missed, or that was redacted.
    spelled = among(heard, "nNl")
    lone = (spans.ref_size == 1) & (spans.hyp_size <= 1)
    lone &= ~hypothesis.any_near(spelled, owner, c - 2, c)
    lone &= ~hypothesis.any_near(spelled, owner, d, d + 2)
    worded = np.flatnonzero(hold(lambda labels: ~among(labels, "f")) & ~hidden)
    unnamed = np.ones_like(hidden)
    unnamed[worded[_named(reference, a[worded], b[worded])]] = False
    unnamed[worded[_named(hypothesis, c[worded], d[worded])]] = False
    return ~hidden & np.where(hold(lambda labels: among(labels, "n")), lone, unnamed)


def _named(side: Side, start: Ints, end: Ints) -> Ints:
    """The spans that hold a capital, which is all that tells Mr Long from a long wait."""
    span, token = spread(start, end)
    words = map(side.words.__getitem__, side.word_of[token].tolist())
    return span.compress(np.fromiter(map(str.istitle, words), bool, len(span)))
