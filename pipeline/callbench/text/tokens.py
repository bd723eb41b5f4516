"""Words as people and engines write them, cut into written tokens.

A *word* is what stands between white space. A *written token* is a piece of one, with case,
punctuation and Unicode differences gone and nothing else changed:

    "$1,249.99."  ->  $  1,249.99        "6:30pm"     ->  6:30  pm      "12.5%"  ->  12.5  %
    "(415)"       ->  415                "555-0192"   ->  555-0192      "14th,"  ->  14th
    "08/25/2023"  ->  08/25/2023         "QR-20716"   ->  qr  20716     "-35"    ->  -  35
    "P-E-L"       ->  p  e  l            "p.m."       ->  p  m          "Don’t"  ->  don't
    "[noise]"     ->  [noise]            "a@b.com."   ->  a@b.com       "fif-"   ->  fif-

`callbench.text.spoken` turns these into the spoken tokens that are counted and aligned.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from callbench.text.lexicon import EVENTS, FILLER, NOT_IN_TAGS, UNHEARD

_SIGNS = "$£€¥₹¢%&+@#=°×§"
_LOOKALIKES = str.maketrans(
    dict.fromkeys("‘’‛ʼ´`′", "'")
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("—―", "--")
    # A space first, or Unicode's own folding turns 2½ into 21/2.
    | {sign: " " + unicodedata.normalize("NFKC", sign) for sign in "¼½¾⅓⅔⅛"}
    | {"İ": "i", "º": "°", "™": " ", "№": "#"}
)
# Latin letters that Unicode does not build from a base and an accent.
_BARE_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe"})
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# Thai, Lao, kana and Han put no space between words, so a character and its marks is the unit.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_THAI_MARKS = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd"
# After folding, whatever is outside ASCII and not a sign is a letter or a combining mark.
_LETTER = f"[^\\x00-`{{-\\x7f{_SIGNS}{_UNSPACED}]"
_DOMAINS = (
    "com|org|net|edu|gov|info|biz|io|ai|co|uk|ca|au|nz|ie|de|fr|eu|tv|app|dev|example"
    "|us|me|es|nl|ch|za|sg|jp|mil|shop|store|online|tech|cloud|xyz"
)
_NOISES = "|".join(sorted(EVENTS | UNHEARD))
_TAG_WORD = rf"(?!(?:{'|'.join(sorted(NOT_IN_TAGS))})\b)[\w:.]+"
_TOKEN = re.compile(
    rf"""
      (?P<tag> \[[^\[\]]*\] | <[^<>]*> | \{{[^{{}}]*\}} | \(\(\s*\)\) | \(\?+\)
             | [(*]{{1,2}}(?:{_TAG_WORD}\s){{0,2}}(?:{_NOISES})(?:\s{_TAG_WORD}){{0,2}}[)*]+
             | \((?:affirmative|negative)\)
             | \+\+[a-z]+\+\+ | (?<![\w.])%(?:hesitation|{FILLER.pattern})\b
             | [*\#]{{3,}} | (?<![a-z])x{{4,}}(?![a-z]) )
    | (?<![\w.+-]) (?: [\w.+-]+@[\w-]+(?:\.[\w-]+)*
                     | (?:https?://)?(?:(?:[\w-]+\.)+|\.(?:co\.)?)(?:{_DOMAINS})\b(?:/[\w-]+(?:\.\w+)?)*
                     | www(?:\.[\w-]+)+(?:/[\w-]+)* )
    | [0-9]/[0-9]{{1,2}}(?:rd|th)s?(?![a-z0-9])
    | [0-9]+(?:st|nd|rd|th|(?<=0)'?s)(?![a-z0-9])
    | (?:(?<![\w.])\.)?[0-9]+(?:[-.,:/][0-9]+)*
    | (?<![\w%.,)-])-(?=[$£€¥₹]?\.?[0-9]) | (?<=[$£€¥₹])-(?=[0-9])
    | {_LETTER}+(?:'{_LETTER}+)*(?:-(?![-\w$£€]))?
    | [{_UNSPACED}][{_THAI_MARKS}]*
    | [{_SIGNS}]
    """,
    re.VERBOSE,
)
_CLOSERS = "\"'”’»)]"


def _plain_character(character: str) -> str:
    if character.isascii() or character in _SIGNS:
        return character
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":  # invisible
        return ""
    if character == "⁄":
        return "/"
    return character if category[0] in "LMN" or category == "Sc" else " "


def fold(text: str, english: bool = True) -> str:
    """Text without case or Unicode variants. Only English loses accents: elsewhere they spell."""
    if text.isascii():
        return text.lower().replace("`", "'")
    text = unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).casefold()
    if english:
        text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_BARE_LETTERS)
    return unicodedata.normalize("NFC", "".join(map(_plain_character, text)))


@lru_cache(maxsize=1 << 17)
def split_word(word: str, english: bool = True) -> tuple[str, ...]:
    """The written tokens of one word: none for bare punctuation. Any tag becomes `[tag]`."""
    if word.isascii() and word.isalpha() and word[0] not in "xX":
        return (word.lower(),)
    return tuple(
        f"[{match[0].strip('[]<>{}()*+% ')}]" if match["tag"] else match[0]
        for match in _TOKEN.finditer(fold(word, english))
    )


def is_tag(token: str) -> bool:
    return token[0] == "["


def ends_sentence(word: str) -> bool:
    """Whether a word as written closes a sentence. Titles and initials, as in 'Mr.', do not."""
    bare = word.rstrip(_CLOSERS)
    if not bare.endswith("."):
        return bare.endswith(("?", "!", "。", "？", "！", "؟", "।"))
    return not re.fullmatch(r"mrs?\.|ms\.|dr\.|st\.|prof\.|vs\.|(?:[a-z]\.){2,}", bare.lower())


def ends_clause(word: str) -> bool:
    """Whether punctuation follows a word, so that a number cannot run on across it."""
    return word.rstrip(_CLOSERS).endswith((",", ".", ";", ":", "?", "!", "…"))


# "[agent types on the keyboard]" is a tag; a bracket left open for longer is a slip of the hand.
_MAX_TAG_WORDS = 10
TAG_BRACKETS = {"[": "]", "<": ">", "{": "}", "(": ")", "*": "*"}


def tag_end(words: Sequence[str], start: int) -> int | None:
    """Where a tag of several words, such as '[background noise]', ends, if one starts here."""
    closer = TAG_BRACKETS.get(words[start][:1])
    if not closer or closer in words[start][1:] or words[start][1:2].isdigit():
        return None
    for end in range(start + 2, min(start + _MAX_TAG_WORDS, len(words)) + 1):
        if closer in words[end - 1]:
            tokens = split_word(" ".join(words[start:end]))
            return end if tokens and is_tag(tokens[0]) else None
    return None
