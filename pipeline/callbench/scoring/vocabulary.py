"""The codes of tokens, and of the words that have been met so far.

Each distinct token is one character, its *code*, so that a stretch of speech is a `str`: slicing,
hashing, joining and aligning then run at the speed of C.
"""

import sys
from collections.abc import Sequence
from functools import cache
from threading import Lock

from callbench.errors import InputError
from callbench.scoring.caches import Memo
from callbench.text.context import CUES, needs_context
from callbench.text.lexicon import UNSCORED
from callbench.text.rules import Rules
from callbench.text.spoken import say_word, simple_token
from callbench.text.word_classes import FUNCTION_WORDS

TOKEN_OF: dict[str, str] = {}
# For `str.translate`: codes to their tokens, each followed by a space.
SPELLING: list[str] = []
_NUMBERING = Lock()  # the transcribers' page scores in several threads


def _new_code(token: str) -> str:
    with _NUMBERING:
        number = len(SPELLING)
        SPELLING.append(token + " ")
    if number > sys.maxunicode:
        raise InputError(
            f"The transcripts hold over {sys.maxunicode:,} distinct words, which no language has. "
            "Check that they are transcripts."
        )
    TOKEN_OF[code := chr(number)] = token
    return code


CODE_OF = Memo(_new_code)
# No token holds a line feed, so its code can keep others apart.
APART = CODE_OF["\n"]
# Python and rapidfuzz are quickest on the first 256 characters, so the commonest tokens get those.
for _token in sorted(FUNCTION_WORDS):
    CODE_OF[_token]


def spelled_out(stretches: Sequence[str]) -> list[str]:
    """Each stretch of codes as its tokens, each followed by a space."""
    return APART.join(stretches).translate(SPELLING).split("\n ") if stretches else []


def _plain_codes(word: str) -> str:
    return "".join(map(CODE_OF.__getitem__, word.lower().split())) if word != UNSCORED else ""


PLAIN_CODES = Memo(_plain_codes)


class Vocabulary:
    """How each word seen so far is read under one normaliser and language."""

    def __init__(self, fair: bool, english: bool, day_first: bool) -> None:
        self.fair, self.english = fair, english
        self.codes = Memo(self._codes) if fair else PLAIN_CODES
        self.contextual: set[str] = set()
        self.unusual: set[str] = set()
        self.notable: set[str] = set()  # both of those, to find them in one pass
        self.spoken = Memo(lambda word: say_word(word, english, day_first))

    def _codes(self, word: str) -> str:
        token = simple_token(word) if self.english else None
        if token and token not in CUES and not word.endswith("..."):
            return CODE_OF[token]
        if needs_context(word, self.english):
            self.contextual.add(word)
            self.notable.add(word)
        if self.spoken[word].unusual:
            self.unusual.add(word)
            self.notable.add(word)
        return "".join(map(CODE_OF.__getitem__, self.spoken[word].tokens))


_vocabulary = cache(Vocabulary)


@cache
def vocabulary_for(normaliser: str, locale: str) -> Vocabulary:
    rules = Rules(locale=locale)
    return _vocabulary(normaliser == "fair", rules.english, rules.day_first)
