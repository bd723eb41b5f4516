"""Telling a word that was cut off, which is not counted, from a whole word before a break.

Typists end both with a dash: "fif- fifteen" and "the- the" are false starts, but "I want to- can
you" and "no- yes" hold whole words, and losing one changes what was said.
"""

import re
from collections.abc import Sequence

from callbench.text import lexicon
from callbench.text.common_words import COMMON_WORDS
from callbench.text.tokens import fold
from callbench.text.word_classes import (
    CALENDAR_WORDS,
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
    YES_ANSWERS,
)

BROKEN_OFF = re.compile(r"([a-z][a-z']*)(-+|\.\.\.)[.,?!]?")
# "Non- refundable" must keep its negation.
_WHOLE = (
    COMMON_WORDS | FUNCTION_WORDS | NEGATIONS | NUMBER_WORDS | CALENDAR_WORDS | YES_ANSWERS
) | {"non", "anti"}
_FINISHED = re.compile(r".{3,}(?:ing|ed|ly|[ts]ions?|ments?|ble|[ae]nce|ity)|.+'.+")
_FILLER = re.compile(f"(?:{lexicon.FILLER.pattern})\\W*")
# A speaker who starts again repeats a word or two first: "I want to can- I want to cancel".
_RESTART_WORDS = 4


def settle(written: Sequence[str], position: int, stem: str, mark: str) -> str:
    """The word there, given its parts from `BROKEN_OFF`, with a hyphen only if it was cut off."""
    ahead = map(fold, written[position + 1 : position + 1 + _RESTART_WORDS])
    following = [word for word in ahead if not _FILLER.fullmatch(word)]
    restarted = bool(following) and following[0].startswith(stem)
    whole = _is_whole(stem, written[position])
    if mark == "...":  # a pause, unless what precedes it is plainly the start of the next word
        cut = restarted and not whole and following[0][len(stem) :][:1].isalpha()
    else:
        completed = len(stem) > 2 and any(
            word.startswith(stem) and word[len(stem) :][:1].isalpha() for word in following
        )
        # Two hyphens are a dash, which follows whole words more often than not.
        cut = restarted or completed or (mark == "-" and not whole)
    if cut:
        return stem + "-"
    return stem + "," if mark == "-" else written[position]


def _is_whole(stem: str, written: str) -> bool:
    if len(stem) == 1:  # "a-" and "i-" start too many words
        return written[0] == "I"
    return stem in _WHOLE or bool(_FINISHED.fullmatch(stem))
