"""The few words that cannot be read without their neighbours.

Each rule rewrites words and keeps their number, so that every word can afterwards be read
alone, through a cache, and still be traced to where it was written.
"""

import re
from collections.abc import Iterable, Sequence

from callbench.text import lexicon
from callbench.text.cut_offs import BROKEN_OFF, settle
from callbench.text.numbers import CARDINAL_WORDS, SCALES, token_at
from callbench.text.tokens import TAG_BRACKETS, ends_clause, fold, split_word, tag_end

_ANSWER_ENDS = frozenset(form.partition("-")[2] for form in lexicon.ANSWERS) - {"", "uh", "mm"}
_DIGIT_GROUP = re.compile(r"[(+]?[0-9]+(?:-[0-9]+)*\)?[.,?!]?")
_AMOUNT = re.compile(r"-?[$£€¥₹][0-9][-0-9.,]*(?<![.,])")
_PRICE = re.compile(r"[0-9]+[.,][0-9]{2}")
_STUTTER = re.compile(r"(?:([a-z]{1,3})-)+(\1[a-z']*)\W*")
CUES = frozenset(
    {"er", "err", "hm", "am", "mm", "-", *_ANSWER_ENDS, *lexicon.CONTRACTIONS, *lexicon.NUMBERED}
    | {*lexicon.CURRENCY_CODES, *lexicon.CURRENCIES}
)


def needs_context(word: str, english: bool) -> bool:
    """Whether a rule might start from this word."""
    if word[:1] in TAG_BRACKETS:
        return True
    if not english:
        return False
    folded = fold(word)
    bare = folded.rstrip(".,?!")
    patterns = (_DIGIT_GROUP, _AMOUNT, BROKEN_OFF, _STUTTER)
    return bare in CUES or any(p.fullmatch(folded) for p in patterns)


def rewrite(written: Sequence[str], positions: Iterable[int], english: bool) -> dict[int, str]:
    """The words that change, by position, given those for which `needs_context` holds."""
    words: dict[int, str] = {}
    for position in positions:
        if position in words:
            continue
        if end := tag_end(written, position):
            words |= dict.fromkeys(range(position, end), "")
            words[position] = " ".join(written[position:end])
        elif english:
            _rewrite_english(words, written, position)
    return words


def _rewrite_english(words: dict[int, str], written: Sequence[str], position: int) -> None:
    word = written[position]
    before, after = token_at(written, position - 1), token_at(written, position + 1)
    folded = fold(word)
    bare = folded.rstrip(".,?!")
    if _DIGIT_GROUP.fullmatch(folded):
        if _is_grouped(before, word) or _is_grouped(word, after):
            words[position] = re.sub("(?<=[0-9])(?=[0-9])", " ", folded.replace("-", " "))
    elif _AMOUNT.fullmatch(folded):
        _rewrite_amount(words, written, position)
    elif bare in lexicon.CURRENCIES or bare in lexicon.CURRENCY_CODES:
        if after[:1].isdigit() and bare == folded and not before[-1:].isdigit():
            words[position] = ""
            words[position + 1] = lexicon.CURRENCY_CODES.get(bare, bare) + after
            _rewrite_amount(words, written, position + 1)
        elif _PRICE.fullmatch(before) and position - 1 not in words:  # "30,20 €", "49.95 USD"
            sign = lexicon.CURRENCY_CODES.get(bare, bare)
            words[position - 1], words[position] = sign + before + folded[len(bare) :], ""
    elif bare in lexicon.CONTRACTIONS:  # "company 's" and "do n't", as some tokenisers leave them
        if (stem := words.get(position - 1, before))[-1:].isalnum():
            words[position - 1], words[position] = stem + word, ""
    elif folded in lexicon.NUMBERED:
        numeral = after.rstrip(".,?!")
        # "Phase I" is a number, but not in "at this stage I think".
        if numeral.lower() in lexicon.NUMERALS and (
            numeral.lower() != "i" or _is_label(written, position)
        ):
            words[position + 1] = lexicon.NUMERALS[numeral.lower()] + after[len(numeral) :]
    elif f"{before.lower()}-{bare}" in lexicon.ANSWERS:
        words[position - 1], words[position] = f"{before}-{word}", ""
    elif bare.upper() in lexicon.CAPITAL_WORDS:
        if bare == "err" and after.lower() in ("on", "is"):
            words[position] = word.upper()
        # In text that is all capitals, "ER" is the filler and not the emergency room.
        elif word.isupper() and "".join(written[max(position - 3, 0) : position + 4]).isupper():
            words[position] = folded
    elif bare == "-":
        # Between figures or days, a dash may have been said. A cut-off word is one that may be.
        days = lexicon.READINGS.get(after.lower(), (after.lower().rstrip(".,"),))
        if after.lstrip("$£€")[:1].isdigit() or days[0] in lexicon.WEEKDAY_FORMS:
            words[position] = "to- through- dash- minus-"
    elif bare == "mm":
        length = before.lower() in CARDINAL_WORDS and after.rstrip(".,") in lexicon.DIMENSIONS
        if before[-1:].isdigit() or length:
            words[position] = "millimeters" + word[2:]
    elif bare == "am":
        if before[-1:].isdigit() or before.lower() in CARDINAL_WORDS:
            words[position] = "a.m" + word[2:]
    elif broken := BROKEN_OFF.fullmatch(folded):
        words[position] = settle(written, position, broken[1], broken[2])
    elif (stutter := _STUTTER.fullmatch(folded)) and len(stutter[2]) > len(stutter[1]) + 1:
        words[position] = folded.replace("-", "- ")


def _is_label(written: Sequence[str], position: int) -> bool:
    """Whether a word has a capital that neither a sentence's start nor shouting explains."""
    return written[position].istitle() and token_at(written, position - 1)[-1:].isalpha()


def _is_grouped(first: str, second: str) -> bool:
    """Whether two words are neighbouring groups of one digit string, as in '(415) 555-0192'."""
    groups = _DIGIT_GROUP.fullmatch(first) and _DIGIT_GROUP.fullmatch(second)
    return bool(groups) and not ends_clause(first)


def _rewrite_amount(words: dict[int, str], written: Sequence[str], position: int) -> None:
    """'$1.5 million' says its unit last."""
    word, after = words.get(position, written[position]), token_at(written, position + 1)
    tokens = split_word(after)
    if tokens and tokens[0] in SCALES and (sign := re.search("[$£€¥₹]", word)):
        words[position] = word.replace(sign[0], "")
        words[position + 1] = f"{tokens[0]} {sign[0]} {after[len(tokens[0]) :]}"
