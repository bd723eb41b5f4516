"""Names in a reference that neither the user's list nor an entity tag marks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from callbench.scoring.prepared import Prepared
from callbench.text.common_words import COMMON_WORDS
from callbench.text.lexicon import word_set
from callbench.text.slots.pieces import CODE_WORDS
from callbench.text.tokens import ends_clause
from callbench.text.word_classes import (
    CALENDAR_WORDS,
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
    YES_ANSWERS,
)

_NEVER_NAMES = FUNCTION_WORDS | NEGATIONS | YES_ANSWERS | NUMBER_WORDS | CALENDAR_WORDS
_CUES = word_set("name name's surname surname's")
_TITLES = word_set("mister missus ms doctor professor")
# "c": a cue, "i": is, "t": a title, "N": a capital, "n": no everyday word, "C": a common word with
# a capital, "|": punctuation. A name follows a cue, or is two words with capitals.
_NAME = re.compile(r"(?:ci|t|s)\|?([NnC]{1,3})|(N{2,3})")


def find_names(reference: Prepared) -> Iterator[tuple[int, int]]:
    """Spans of words."""
    for first, last in pairwise(reference.turn_starts):
        labels, owners = [], []
        for word in range(first, last):
            written = reference.words[word]
            tokens = reference.tokens[reference.word_starts[word] : reference.word_starts[word + 1]]
            if tokens:
                label = _label(tokens[0], written)
                label += "|" * (ends_clause(written) and label != "t")
                labels.append(label)
                owners += [word] * len(label)
        for match in _NAME.finditer("".join(labels)):
            start, end = match.span(match.lastindex or 0)
            yield owners[start], owners[end - 1] + 1


def _label(token: str, written: str) -> str:
    if token in _CUES:
        return "s" if token.endswith("'s") else "c"
    if token in _TITLES:
        return "t"
    if token == "is":
        return "i"
    if token in _NEVER_NAMES or len(token) == 1 or not written[0].isalpha():
        return "."
    capital = written[0].isupper() and not written.isupper()
    if token in COMMON_WORDS or (token in CODE_WORDS and capital):
        return "C" if capital else "."
    return "N" if capital else "n"
