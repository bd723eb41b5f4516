"""How one written word is said: the spoken tokens that the fair normaliser counts and aligns.

    "$42.50" -> forty two dollars fifty cents       "2024"  -> twenty twenty four
    "0143"   -> zero one four three                 "don't" -> do not
    "Mr."    -> mister      "colour" -> color       "um", "[noise]", "fif-" -> nothing

A word has one usual reading, which fixes the reference's word count. Its other readings are kept
beside it for `callbench.text.lattice`.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from callbench.text import lexicon
from callbench.text.figures import Phrase, say_figure, say_money
from callbench.text.numbers import say_digits, token_at
from callbench.text.spelling import american
from callbench.text.tokens import ends_clause, fold, is_tag, split_word

# Hypothesis words that are free over one tag in the reference. A stretch marked inaudible is a
# word or a short phrase; a redaction can hold a card number of up to 19 digits.
FREE_OVER_UNHEARD = 5
FREE_OVER_REDACTION = 20
# Longer runs of letters beside figures, as in "covid19", are words; shorter ones are spelled out.
_MAX_SPELLED_LETTERS = 4
# A word of more parts than this is no compound, and looking at its joints takes quadratic time.
_MAX_JOINED = 50

_CONTRACTION = re.compile(f"(.+?)({'|'.join(lexicon.CONTRACTIONS)})")
_AUXILIARIES = {verb for verbs in lexicon.CONTRACTIONS.values() for verb in verbs[1:]}
_SPECIAL = {*lexicon.READINGS, *lexicon.ANSWERS}
_ADDRESS_PIECE = re.compile(r"[^\W\d_]+|[0-9]+|.")
_POSTCODE_END = re.compile("[0-9](?:st|nd|rd|th)")  # "B33 8TH" holds no ordinal
_FIGURE = re.compile(r"\.?[0-9][-0-9.,:/]*(?:st|nd|rds?|ths?|'?s)?")


class Spoken(NamedTuple):
    tokens: tuple[str, ...]
    # Other readings of tokens[start:end]. An empty span is a sound that may go unwritten.
    others: tuple[tuple[int, int, str], ...] = ()
    # The spans of tokens that were written in figures.
    figures: tuple[tuple[int, int], ...] = ()
    free_words: int = 0
    ends_clause: bool = False

    def part(self, start: int, end: int) -> "Spoken":
        """Only tokens[start:end], with the readings that lie within them."""
        return Spoken(
            self.tokens[start:end],
            tuple(
                (a - start, b - start, text) for a, b, text in self.others if start <= a <= b <= end
            ),
            tuple(
                (max(a, start) - start, min(b, end) - start)
                for a, b in self.figures
                if a < end and start < b
            ),
        )

    @property
    def unusual(self) -> bool:
        """Whether errors beside it need a second look. Fillers and contractions are too common."""
        return bool(self.free_words) or any(
            not lexicon.FILLER.fullmatch(text) and text not in _AUXILIARIES
            for _, _, text in self.others
        )


def simple_token(word: str) -> str | None:
    """The token of a word that has just one, and no other reading. Most do, and this is quick."""
    return _simple_token(word.rstrip(".,?!").lower())


@lru_cache(maxsize=1 << 16)
def _simple_token(bare: str) -> str | None:
    if (
        not (bare.isascii() and bare.isalpha())
        or bare in _SPECIAL
        or lexicon.FILLER.fullmatch(bare)
    ):
        return None
    return None if bare.startswith("xxxx") else american(bare)


def say_word(word: str, english: bool, day_first: bool) -> Spoken:
    if english and (token := simple_token(word)):
        return Spoken((token,), ends_clause=ends_clause(word))
    written = split_word(word, english)
    free_words = sum(_free_words(token) for token in written if is_tag(token))
    speech = [token for token in written if not is_tag(token)]
    if not english:
        return Spoken(tuple(token.rstrip("-") or token for token in speech), free_words=free_words)
    tokens: list[str] = []
    others: list[tuple[int, int, str]] = []
    figures = []
    for phrase, in_figures in _phrases(word, speech, day_first):
        at = len(tokens)
        tokens += phrase.tokens
        others += [(at + start, at + end, text) for start, end, text in phrase.others]
        if in_figures:
            figures.append((at, len(tokens)))
    others += [(0, 0, answer) for tag in written for answer in lexicon.ANSWER_TAGS.get(tag, ())]
    if "*" in word and not free_words and not word.strip("*0123456789#.,?!"):
        others.append((0, 0, "star"))
    return Spoken(tuple(tokens), tuple(others), tuple(figures), free_words, ends_clause(word))


def _free_words(tag: str) -> int:
    names = set(re.findall("[a-z]+", tag))
    if names & lexicon.EVENTS:  # "[phone ringing]"
        return 0
    if names & lexicon.REDACTED or re.fullmatch(r"\[[x#]*\]", tag):
        return FREE_OVER_REDACTION
    return FREE_OVER_UNHEARD if names & lexicon.UNHEARD or tag.startswith("[?") else 0


def _phrases(word: str, written: Sequence[str], day_first: bool) -> Iterable[tuple[Phrase, bool]]:
    """Each part of a word, and whether it was written in figures."""
    if answer := lexicon.ANSWERS.get("-".join(written)):
        yield Phrase(answer), False
        return
    folded = fold(word)
    has_figure = any(map(_FIGURE.fullmatch, written))
    position = 0
    while position < len(written):
        token, following = written[position], token_at(written, position + 1)
        if token in lexicon.CURRENCIES and following == "-":  # "$-5" is said as "-$5" is
            written = [*written[:position], "-", token, *written[position + 2 :]]
            continue
        position += 1
        if position == 1 and _FIGURE.fullmatch(following):
            token = lexicon.CURRENCY_CODES.get(token, token)
        if (token, following) == ("us", "$"):  # said, if at all, beside "dollars"
            yield _optional("us"), False
        elif following == "$" and token in lexicon.DOLLAR_MARKS:  # "A$5" is read as "AUD 5" is
            position += 1
            yield Phrase(lexicon.DOLLAR_MARKS[token]), False
        elif token in lexicon.CURRENCY_NAMES and token != "rs":
            yield Phrase([token]), False
        elif token == "#" and _FIGURE.fullmatch(following):
            yield _readings((*lexicon.READINGS["#"], "")), False
        elif token in lexicon.CURRENCIES and _FIGURE.fullmatch(following):
            scale = token_at(written, position + 1)
            scale = lexicon.SCALE_LETTERS.get(scale, scale)
            scale = scale if scale in lexicon.SCALE_LETTERS.values() else ""
            position += 1 + bool(scale)
            ranged = token_at(written, position) == token and "-" in folded
            yield say_money(token, following, scale, unit_optional=ranged), True
            if ranged:
                yield _readings(("to", "dash", "")), False
        elif _FIGURE.fullmatch(token):
            before = token_at(written, position - 2)
            if (
                before.isalpha()
                and before not in lexicon.CURRENCY_NAMES
                and token.isdigit()
                and len(token) > 2
            ):
                yield Phrase(say_digits(token)), True
            elif _POSTCODE_END.fullmatch(token) and token.upper() in word:
                said = say_figure(token, day_first).tokens
                yield Phrase(said, [(0, len(said), token)]), True
            else:
                yield say_figure(token, day_first), True
            if following == "%" and "%-" in folded and written[position + 1 :]:
                position += 1
                yield _readings(("percent to", "to")), False
        elif token in lexicon.PER_UNITS and position > 1 and f"/{token}" in folded:
            yield _readings((*lexicon.PER_UNITS[token], token)), False
        elif has_figure and token.isalpha() and len(token) <= _MAX_SPELLED_LETTERS:
            yield _beside_figures(token, follows_figure=position > 1, word=word), True
        else:
            yield _say_token(token, word, alone=len(written) == 1), any(map(str.isdigit, token))
        if position < len(written) <= _MAX_JOINED:
            yield _joint(written[position - 1], written[position], written[0], folded), False
        elif (
            position == len(written)
            and has_figure
            and re.search('[0-9]"', word.replace("''", '"').replace("”", '"'))
        ):
            yield _optional("inches", "inch"), False


def _joint(before: str, after: str, first: str, word: str) -> Phrase:
    """What joins two parts of a word may have been said aloud."""
    figures = before[0].isdigit(), after[0].isdigit()
    if f"{before}/" in word:
        return _optional("slash", "per", "a", "an", "or")
    if f"{before}'" in word:
        return _optional("foot", "feet") if all(figures) else _optional("apostrophe")
    if f"{before}-" not in word:
        return _optional()
    days = (lexicon.READINGS.get(part, (part,))[0] for part in (before, after))
    if all(day in lexicon.WEEKDAY_FORMS or day in lexicon.MONTHS for day in days):
        return _optional("to", "through")
    ranged = figures[1] and first[0].isdigit()  # "9am-5pm"
    return _optional("dash", "hyphen", *["to"] * ranged) if any(figures) else _optional()


def _optional(*readings: str) -> Phrase:
    return Phrase((), [(0, 0, reading) for reading in readings])


def _readings(readings: Sequence[str]) -> Phrase:
    tokens = readings[0].split()
    return Phrase(tokens, [(0, len(tokens), reading) for reading in readings[1:]])


def _beside_figures(token: str, follows_figure: bool, word: str) -> Phrase:
    """The letters of 'SX1185' and '6am', the unit of '5kg', or the word in '30-day'."""
    if token in lexicon.UNITS and follows_figure:
        return Phrase([token])
    if token == "x" and word.startswith("x"):
        return _readings(("x", "extension", "times"))
    if (len(token) > 2 and token in word) or (token.title() in word and len(token) > 1):
        return _say_token(token, word, alone=False)
    return Phrase([token]) if token == "to" and token in word else Phrase(list(token))


def _say_token(token: str, word: str, alone: bool) -> Phrase:
    if token in lexicon.CLIPPED and fold(word).startswith("'"):
        return _readings((*lexicon.CLIPPED[token], token))
    if token in lexicon.READINGS:
        phrase = _readings(lexicon.READINGS[token])
        # An abbreviation may be spelled out: "S T", "L T D".
        spelled = [(0, len(phrase.tokens), token)] if token.isalpha() else []
        return Phrase(phrase.tokens, [*phrase.others, *spelled])
    if token in lexicon.CURRENCIES:
        return _readings(lexicon.CURRENCIES[token][1::-1])
    if token == "=":
        return Phrase(["equals"])
    if token.endswith("-"):
        return Phrase((), [(0, 0, " ".join(_say_token(token[:-1], word, alone).tokens))])
    if lexicon.FILLER.fullmatch(token) and not (
        alone and word.strip(".,?!;:") in lexicon.CAPITAL_WORDS
    ):
        return Phrase((), [(0, 0, token)])
    if "@" in token or "." in token:
        return _say_address(token)
    if contraction := _CONTRACTION.fullmatch(token):
        stem, ending = contraction.groups()
        readings = lexicon.CONTRACTIONS[ending]
        if ending == "'s" and stem not in lexicon.PRONOUNS:
            stem = stem + "g" if stem in ("nothin", "somethin") else american(stem)
            return _readings((f"{stem}'s", f"{stem} is", f"{stem} has"))
        head = _say_token(stem, word, alone=False).tokens if "'" in stem else [stem]
        at = len(head)
        readings = readings if stem in lexicon.QUESTIONS else readings[:2]
        return Phrase([*head, readings[0]], [(at, at + 1, other) for other in readings[1:]])
    if token[1:2] == "'" and token[0] in "od" and token != "o'clock":  # O'Neil, D'Souza
        return _readings((token, token.replace("'", " "), token.replace("'", " apostrophe ")))
    if token.endswith("in") and f"{token}'" in fold(word) and fold(word)[0] != "'":
        return Phrase([token + "g"])
    return Phrase([american(token)])


def _say_address(address: str) -> Phrase:
    tokens: list[str] = []
    others = []
    scheme, _, rest = address.rpartition("://")
    if scheme:
        others.append((0, 0, f"{scheme} colon slash slash"))
    for piece in _ADDRESS_PIECE.findall(rest):
        readings = lexicon.ADDRESS_SIGNS.get(piece) or (
            lexicon.READINGS["www"] if piece == "www" else (american(piece),)
        )
        said = say_digits(piece) if piece.isdecimal() else readings[0].split()
        others += [(len(tokens), len(tokens) + len(said), other) for other in readings[1:]]
        tokens += said
    return Phrase(tokens, others)
