"""How well a transcript supports each character at each place of an ID's format.

The transcript becomes a string of sounds. Each stretch of it gets points as each character, and
the format picks the best way through, as a recogniser's grammar would. Any place may go unheard.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from callbench.agents.capture.ids import CLASSES
from callbench.agents.capture.recipes import CODE_WORDS
from callbench.agents.capture.sounds import (
    ADDED,
    ANY,
    DROPPED,
    LETTER_SOUNDS,
    SOUNDS,
    likeness,
    sounds_of,
)
from callbench.text.numbers import REPEATS, ZEROS, read_digit_group
from callbench.text.slots.pieces import CODE_WORDS as WRITTEN_CODE_WORDS
from callbench.text.slots.pieces import MAX_WORD_LETTERS, is_letters

Points = NDArray[np.float32]

CHARACTERS = CLASSES["*"]
# Points, on the scale of sounds.py, and set in the same way.
DIGIT = 6.0
WRITTEN_LETTER = 3.0
HOMOPHONE = 1.5
UNHEARD = -1.0  # a place of the format that nothing in the transcript fills
WITHIN_WORD = -1.0  # each end of a stretch that is not the end of a word
PASSED_OVER = -0.25  # each sound between two characters
MAX_STRETCH = 20  # sounds: "W as in whiskey" has 16
MAX_WORDS = 300  # two minutes of speech, and more than any loop is worth

_HOMOPHONES = {
    "0": "oh o",
    "1": "won juan",
    "2": "to too",
    "3": "tree free",
    "4": "for fore fourth",
    "5": "fife fifth",
    "6": "sex sicks sixth",
    "7": "seventh",
    "8": "ate eighth a h",
    "9": "niner nein ninth",
    "A": "a eh",
    "B": "be bee",
    "C": "see sea",
    "D": "dee",
    "G": "gee",
    "H": "aitch",
    "I": "i eye aye",
    "J": "jay",
    "K": "kay",
    "L": "el elle",
    "O": "oh owe",
    "P": "pea pee",
    "Q": "cue queue",
    "R": "are",
    "S": "es",
    "T": "tea tee",
    "U": "you",
    "X": "ex",
    "Y": "why",
    "Z": "zed zee",
}
_MEANINGS = {
    word: [character for character, others in _HOMOPHONES.items() if word in others.split()]
    for words in _HOMOPHONES.values()
    for word in words.split()
}
# As said, where the spelling misleads or accents differ.
_CODE_SOUNDS = {"E": "eko", "M": "mik", "P": "papar", "Q": "kebek kwibek"}
_LINKS = ("azin", "for", "")


class _Token(NamedTuple):
    sounds: str
    characters: dict[str, float]  # what the whole of it may stand for


def support(words: Sequence[str], formats: Sequence[str]) -> dict[str, Points]:
    """For each format, (place, character): the points of the best reading that has it there."""
    stretches = _stretches(list(_tokens(words[:MAX_WORDS])))
    return {one: _through(stretches, one) for one in formats}


def _tokens(words: Sequence[str]) -> Iterator[_Token]:
    parts = [
        (part, word)
        for word in words
        for part in re.findall("[0-9]+|[A-Za-z]+", re.sub("['’]", "", word))
    ]
    tokens, at = [part.lower() for part, _ in parts], 0
    while at < len(tokens):
        token, (part, word) = tokens[at], parts[at]
        group = None if token in ZEROS and token != "zero" else read_digit_group(tokens, at)
        if group:
            yield from (_Token(digit, {digit: DIGIT}) for digit in group.value)
        elif token in REPEATS and len(following := "".join(tokens[at + 1 : at + 2])) == 1:
            yield from [_letter(following.upper())] * (REPEATS[token] - 1)
        elif token in _MEANINGS and (len(token) > 1 or (token in "ai" and _is_word(part, word))):
            meant = _MEANINGS[token]
            said = LETTER_SOUNDS.get(meant[-1]) or sounds_of(token)
            yield _Token(said, dict.fromkeys(meant, HOMOPHONE))
        elif len(token) == 1 or _is_run_of_letters(part, word):
            yield from map(_letter, part.upper())
        else:
            yield _Token(sounds_of(token), {})
        at = group.end if group else at + 1


def _is_word(part: str, word: str) -> bool:
    """Whether an "a" or an "I" may well be no letter."""
    return part != "A" and word == part


def _is_run_of_letters(part: str, word: str) -> bool:
    """The slot extractor doubts long runs of capitals, but here an ID is expected."""
    token = part.lower()
    long_run = part.isupper() and len(part) > MAX_WORD_LETTERS
    return token not in WRITTEN_CODE_WORDS and (long_run or is_letters(token, word))


def _letter(letter: str) -> _Token:
    others = dict.fromkeys(_MEANINGS.get(letter.lower(), ()), HOMOPHONE)
    return _Token(LETTER_SOUNDS[letter], others | {letter: WRITTEN_LETTER})


@cache
def _patterns() -> list[tuple[NDArray[np.intp], Points]]:
    """Ways to say a letter, grouped by length: their letters, and their points for each sound."""
    said: set[tuple[int, str]] = set()
    for letter, word in CODE_WORDS.items():
        codes = [sounds_of(word.lower().replace("-", "")), *_CODE_SOUNDS.get(letter, "").split()]
        names = [LETTER_SOUNDS[letter], *(["zed"] if letter == "Z" else [])]
        ways = [name + link + code for name in names for link in _LINKS for code in codes]
        ways += [*codes, *(name + _LINKS[0] + ANY * 4 for name in names)]
        said |= {(CHARACTERS.index(letter), way) for way in ways}
    table, found = likeness(), []
    for length in sorted({len(way) for _, way in said}):
        letters, alike = zip(*(one for one in sorted(said) if len(one[1]) == length), strict=True)
        found.append((np.array(letters), table[[list(map(SOUNDS.index, way)) for way in alike]]))
    return found


def _stretches(tokens: Sequence[_Token]) -> Points:
    """(length, character, start): the points of each stretch of sounds as each character."""
    heard = [SOUNDS.index(sound) for token in tokens for sound in token.sounds]
    count = len(heard)
    found = np.full((MAX_STRETCH + 1, len(CHARACTERS), count + 1), -np.inf, np.float32)
    padded = np.array(heard + [0] * (MAX_STRETCH + 1))
    for letters, table in _patterns():
        # An alignment of every pattern from every start at once, a sound heard at a time.
        points = table[:, :, padded].transpose(1, 0, 2)
        gaps = DROPPED * np.arange(len(points) + 1, dtype=np.float32)[:, None, None]
        row = np.broadcast_to(gaps, (len(gaps), len(letters), count + 1))
        for length in range(1, min(len(points) + 4, MAX_STRETCH) + 1):
            before, row = row, row + np.float32(ADDED)
            np.maximum(
                row[1:], before[:-1] + points[:, :, length - 1 : length + count], out=row[1:]
            )
            row = np.maximum.accumulate(row - gaps) + gaps
            np.maximum.at(found[length], letters, row[-1])
    edges = np.cumsum([0, *(len(token.sounds) for token in tokens)])
    cuts = np.full(count + MAX_STRETCH + 1, WITHIN_WORD, np.float32)
    cuts[edges], cuts[count + 1 :] = 0, -np.inf
    found += (cuts[: count + 1] + sliding_window_view(cuts, count + 1))[:, None]
    # Written letters and figures alone are no code word, however much "H" sounds like "echo".
    vague = [
        max(t.characters.values(), default=0) < WRITTEN_LETTER for t in tokens for _ in t.sounds
    ]
    so_far = np.cumsum([0, *vague, *[0] * MAX_STRETCH])
    plain = sliding_window_view(so_far, count + 1) == so_far[: count + 1]
    np.minimum(found, 0, out=found, where=plain[:, None])
    for token, start in zip(tokens, edges, strict=False):
        for character, worth in token.characters.items():
            found[len(token.sounds), CHARACTERS.index(character), start] = worth
    found[0] = UNHEARD
    return found


def _through(stretches: Points, id_format: str) -> Points:
    lengths, _, positions = stretches.shape
    starts = np.arange(positions)
    ends = np.minimum(np.arange(lengths)[:, None] + starts, positions - 1)
    barred = {
        kind: np.where([c in CLASSES[kind] for c in CHARACTERS], 0, -np.inf).astype(np.float32)
        for kind in set(id_format)
    }
    best = {kind: (stretches + bar[:, None]).max(axis=1) for kind, bar in barred.items()}
    passing = (PASSED_OVER * starts).astype(np.float32)

    # The best points for the places before each one, by where it starts. A lead-in is free.
    before = [np.zeros(positions, np.float32)]
    for kind in id_format[:-1]:
        reached = np.full(positions, -np.inf, np.float32)
        np.maximum.at(reached, ends, before[-1] + best[kind])
        before.append(np.maximum.accumulate(reached - passing) + passing)
    after, found = np.zeros(positions, np.float32), []
    for kind, ahead in zip(id_format[::-1], before[::-1], strict=True):
        found.append((stretches + (ahead + after[ends])[:, None]).max(axis=(0, 2)) + barred[kind])
        reached = (best[kind] + after[ends]).max(axis=0)
        after = np.maximum.accumulate((reached + passing)[::-1])[::-1] - passing
    return np.array(found[::-1], np.float32)
