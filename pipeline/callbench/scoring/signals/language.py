"""Text in another language or script than the calls'."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from callbench.scoring.signals.tracks import Reading, Track, is_unspaced, windows
from callbench.text.word_classes import EVERYDAY_WORDS

# About seven seconds of speech.
WINDOW_WORDS = 20
# The identifier guesses on less: names and jargon look like any language.
LEAST_WORDS = 5
LEAST_LETTERS = 18
# Within a longer text, so that a turn which only names a few dishes or places passes.
LEAST_TURN_WORDS = 8
# Text with this share of everyday English is not given to the identifier, whose model takes a
# second to load.
ENGLISH_SHARE = 0.3
# Languages that a few words do not tell apart, and other codes for one language.
KIN = (
    "en pcm sco",
    "es gl an ast ext",
    "pt gl",
    "ca oc",
    "no nb nn da",
    "hr bs sr",
    "id ms",
    "cs sk",
    "nl af",
    "hi mr ne",
    "ar arz ary",
    "tl fil",
    "he iw",
)
NO_LANGUAGE = "zxx"

# By the first word of a letter's Unicode name. Latin is at home in every language, for brands.
SCRIPTS = {
    "ARABIC": "ar fa ur ps ug ku sd",
    "ARMENIAN": "hy",
    "BENGALI": "bn as",
    "CJK": "zh yue cmn wuu ja ko",
    "CYRILLIC": "ru uk be bg sr mk kk ky mn tg tt ba uz bs",
    "DEVANAGARI": "hi mr ne sa",
    "ETHIOPIC": "am ti",
    "GEORGIAN": "ka",
    "GREEK": "el",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "HANGUL": "ko",
    "HEBREW": "he iw yi",
    "HIRAGANA": "ja",
    "KANNADA": "kn",
    "KATAKANA": "ja",
    "KHMER": "km",
    "LAO": "lo",
    "MALAYALAM": "ml",
    "MYANMAR": "my",
    "ORIYA": "or",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAI": "th",
    "TIBETAN": "bo dz",
}


def language_readings(track: Track, locale: str) -> Iterator[Reading]:
    language = re.split("[-_.]", locale.lower())[0]
    # A short turn would be lost among its neighbours in a window.
    turns = pairwise([*track.turn_starts, len(track.tokens)])
    short = [(first, end) for first, end in turns if LEAST_TURN_WORDS <= end - first < WINDOW_WORDS]
    for first, end in dict.fromkeys([*windows(len(track.tokens), WINDOW_WORDS), *short]):
        tokens = track.tokens[first:end]
        if foreign := [name for token in tokens if (name := _foreign_script(token, language))]:
            signal, score = "script", len(foreign) / len(tokens)
            reason = f"Written in {foreign[0]} script"
        elif found := _other_language(tokens, language):
            signal, score = "language", found[1]
            reason = f"Reads as language '{found[0]}', not '{language}'"
        else:
            continue
        reason += f": {track.quote(first, end)}."
        yield track.reading(signal, score, track.place(first, end), reason)


@lru_cache(maxsize=1 << 14)
def _foreign_script(token: str, language: str) -> str | None:
    if len(token) == 1 and not is_unspaced(token):  # a symbol, such as the Greek for micro
        return None
    script = unicodedata.name(token[0], "").split(" ")[0]
    if script not in SCRIPTS or language in SCRIPTS[script].split():
        return None
    return "Chinese" if script == "CJK" else script.title()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _other_language(tokens: Sequence[str], language: str) -> tuple[str, float] | None:
    """The likeliest other language, and how much likelier than the calls' own it is."""
    every = [token for token in tokens if len(token) > 1 and token[0].isalpha()]
    words = list(dict.fromkeys(every))
    text = " ".join(words)
    if len(words) < LEAST_WORDS or len(text) < LEAST_LETTERS or 2 * len(every) < len(tokens):
        return None
    if language == "en" and len(EVERYDAY_WORDS.intersection(words)) > ENGLISH_SHARE * len(words):
        return None
    ranked = dict(_identifier().rank(text))
    own = {language}.union(*(group.split() for group in KIN if language in group.split()))
    best = next(iter(ranked))
    if best in own or best == NO_LANGUAGE or own.isdisjoint(ranked):
        return None
    others = next((group.split() for group in KIN if best in group.split()), [best])
    return best, sum(ranked.get(c, 0) for c in others) - sum(ranked.get(c, 0) for c in own)
