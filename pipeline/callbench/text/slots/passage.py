"""A few words around a number, as the tokens that the slot readers walk over."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import filterfalse, takewhile
from typing import NamedTuple

from callbench.text import lexicon
from callbench.text.figures import say_figure
from callbench.text.lexicon import word_set
from callbench.text.numbers import SCALES
from callbench.text.rules import Rules
from callbench.text.tokens import (
    TAG_BRACKETS,
    ends_clause,
    ends_sentence,
    is_tag,
    split_word,
    tag_end,
)
from callbench.text.word_classes import (
    CALENDAR_WORDS,
    FUNCTION_WORDS,
    NEGATIONS,
    YES_ANSWERS,
)

MONTH_NUMBERS = {"sept": 9} | {
    form: number for number, month in enumerate(lexicon.MONTHS, 1) for form in (month, month[:3])
}
# Tokens for punctuation, and for the dash in "5-7".
COMMA, STOP, DASH = ",", ".", "~"
BREAKS = frozenset({COMMA, STOP, ""})
RANGE_LINKS = frozenset({"to", "through", "till", "until", "and", "or", DASH})
# How far back a cue can stand: "what is your PIN, please? Yes, it is ..."
CUE_REACH = 10
# No reader looks further past either end of the passage than this.
_PADDING = [""] * (CUE_REACH + 2)

_TIMESTAMP = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:")
# Words that can follow a number without being what it counts.
_NOT_COUNTED = (
    FUNCTION_WORDS
    | CALENDAR_WORDS
    | NEGATIONS
    | YES_ANSWERS
    | word_set("""
        please thanks thank okay ok alright right correct sorry sure instead sharp exactly actually
        really anyway maybe probably apparently last next work works suit suits sounds seems looks
        went goes got gets arrives arrived shipped expires expired ends ended says said shows plus
        including eastern central pacific mountain local est cst pst edt gmt bst utc latest well
        like let great perfect good fine sir madam monthly weekly yearly annually total altogether
        regarding concerning weekdays weekends came comes
    """)
) - {"other", "others", "more", "such"}


_MEASURES = word_set("people percent point hundred thousand million billion day week month year")


class Reading(NamedTuple):
    """What a reader made of the tokens from where it was started."""

    kind: str
    value: str
    end: int
    # Other values that the same words could mean. Any at all make the slot ambiguous.
    others: tuple[str, ...] = ()


@lru_cache(maxsize=1 << 16)
def word_tokens(word: str) -> tuple[str, ...]:
    """A word's written tokens and its punctuation. Fillers, tags and cut-off words have none."""
    written = split_word(word)
    if word.isalpha():
        return (
            ()
            if len(written) == 1 and lexicon.FILLER.fullmatch(written[0])
            else tuple(filterfalse(is_tag, written))
        )
    tokens: list[str] = []
    coded = any(map(str.isdigit, word))
    for token in written:
        if (
            is_tag(token)
            or (token[-1] == "-" != token)
            or (lexicon.FILLER.fullmatch(token) and not coded)
        ):
            continue
        if token[0].isdigit() and token.count("-") == 1 and "to" in say_figure(token, False).tokens:
            low, high = token.split("-")
            tokens += [low, DASH, high]
        elif token == "t" and _TIMESTAMP.match(word):
            continue
        else:
            tokens.append(token)
    if written and not tokens:
        return ()
    if len(tokens) == 1 and word.endswith("."):
        if tokens[0] in MONTH_NUMBERS and tokens[0] not in lexicon.MONTHS:
            return tuple(tokens)
        if len(word) == 2 and word[0].isalpha():  # an initial
            return (*tokens, COMMA)
    if ends_sentence(word):
        return (*tokens, STOP)
    return (*tokens, COMMA) if ends_clause(word) else tuple(tokens)


class Passage:
    """The tokens of `words[start:end]`. Each of `breaks` is a word that a new speaker says."""

    def __init__(
        self, words: Sequence[str], start: int, end: int, breaks: Container[int], rules: Rules
    ) -> None:
        self.words, self.rules = words, rules
        self.tokens = tokens = _PADDING.copy()
        self.owners = owners = [-1] * len(tokens)  # the word that each token came from
        resume = 0
        for index, word in enumerate(words[start:end], start):
            if index in breaks:
                tokens.append(STOP)
                owners.append(index - 1)
            if word[:1] in TAG_BRACKETS:
                resume = tag_end(words, index) or resume
            if index >= resume and (found := word_tokens(word)):
                if found[0] == "hundred" and tokens[-2] == COMMA and tokens[-3] in SCALES:
                    del tokens[-2], owners[-2]  # "one thousand, two hundred"
                tokens += found
                owners += [index] * len(found)
            elif tokens[-1] == COMMA and word.endswith(","):  # "sixty, uh, dollars"
                del tokens[-1], owners[-1]
        tokens += _PADDING
        owners += [len(words)] * len(_PADDING)

    def written(self, position: int) -> str:
        """The word that a token came from."""
        return self.words[self.owners[position]] if self.tokens[position] else ""

    def joined(self, position: int) -> bool:
        """Whether a token was written in one word with the token before it."""
        same = self.owners[position] == self.owners[position - 1]
        return same and self.tokens[position] not in BREAKS

    def counts_something(self, end: int) -> bool:
        """Whether a number that ends here is followed by what it counts: 'nine forty seaters'."""
        token = self.tokens[end]
        return token == "%" or (token.isalpha() and token not in _NOT_COUNTED)

    def counts_several(self, end: int) -> bool:
        """The same, where only a plural will do: 'twenty working days', not 'fifty shipping'."""
        nouns = takewhile(self.counts_something, (end, end + 1))
        return any(self.tokens[at][-1] in "s%" or self.tokens[at] in _MEASURES for at in nouns)

    def follows(self, start: int, cues: frozenset[str], reach: int = CUE_REACH) -> bool:
        return not cues.isdisjoint(self.tokens[start - reach : start])

    def introduced_by(self, start: int, links: Container[str]) -> str:
        """The nearest earlier token that is not one of `links`: 'code' in 'the code is, 4 1 2'."""
        for token in reversed(self.tokens[start - CUE_REACH : start]):
            if token not in links:
                return token
        return ""
