"""Text that repeats itself more than a person does.

People do repeat themselves, numbers most of all. What sets a loop apart is that it goes on, or that
the audio does not bear it out.
"""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from callbench.scoring.signals.tracks import WORDS_PER_S, Reading, Track, windows
from callbench.text.word_classes import NUMBER_WORDS

GRAM = 4
# A loop's unit fits several times into the 224 tokens that Whisper writes at once.
LONGEST_UNIT = 60
# Anything shorter is a stammer, or emphasis.
LEAST_TOKENS = 12
# "No, no, no, no" is one utterance, so shorter units count as this many words.
SHORTEST_UNIT = 2
# Nobody keeps up this many times the usual rate: it is 405 words a minute.
FASTEST = 2.5
STRAY_S = 0.5

# What one copy counts as. With a threshold of 6, these flag 2, 5 and 13 copies, and otherwise 7.
UNHEARD_WEIGHT = 3.5
UNNEEDED_WEIGHT = 1.5
DICTATED_WEIGHT = 0.5
# Correct text in Earnings-21 compresses up to 3.0 in a window, where figures are compared with
# last year's. So where the audio bears the text out, a threshold of 2.4 comes to mean 3.4.
HEARD_COMPRESSION_WEIGHT = 0.7

DICTATED_SHARE = 0.6
LONGEST_NUMBER = 40  # characters; an IBAN has up to 34


class Repeat(NamedTuple):
    """Tokens that are copies of their first `unit`, one after another."""

    first: int
    end: int
    unit: int


def find_repeats(tokens: Sequence[str]) -> Iterator[Repeat]:
    """A 4-gram that was seen a moment ago gives the length of the unit."""
    seen: dict[tuple[str, ...], int] = {}
    at = 0
    while at + GRAM <= len(tokens):
        gram = tuple(tokens[at : at + GRAM])
        first, seen[gram] = seen.get(gram, -LONGEST_UNIT - 1), at
        if (unit := at - first) <= LONGEST_UNIT:
            end = at
            while end < len(tokens) and tokens[end] == tokens[end - unit]:
                end += 1
            while first and tokens[first - 1] == tokens[first - 1 + unit]:
                first -= 1
            if end - first >= max(2 * unit, LEAST_TOKENS):
                yield Repeat(first, end, unit)
                at = end - 1
        at += 1


def copies_in(track: Track, repeats: Sequence[Repeat]) -> NDArray[np.bool_]:
    """Which tokens only repeat those before them."""
    copies = np.zeros(len(track.tokens), bool)
    for first, end, unit in repeats:
        copies[first + unit : end] = True
    return copies


def repeat_readings(track: Track, repeats: Sequence[Repeat]) -> Iterator[Reading]:
    copies = copies_in(track, repeats)
    # Without times, all that shows is whether the other words already fill the speech.
    filled = track.said[~copies].sum() >= WORDS_PER_S * track.clear.total_s
    for first, end, unit in repeats:
        dictated = _dictated(track.tokens[first:end])
        weight, doubt = 1.0, _doubt(track, first, end, dictated)
        if doubt:
            weight = UNHEARD_WEIGHT
        elif dictated:
            weight = DICTATED_WEIGHT
        elif filled and not track.timed:
            weight = UNNEEDED_WEIGHT
        times = f"{(end - first) // unit:,} times in a row"
        reason = f"{track.quote(first, first + unit)} is written {times}{doubt}."
        score = weight * ((end - first) // max(unit, SHORTEST_UNIT))
        yield track.reading("repetition", score, track.place(first, end), reason)

    for first, end in windows(len(track.tokens)):
        tokens, place = track.tokens[first:end], track.place(first, end)
        ratio = score = _compression(tokens)
        yield track.reading("compression_alone", ratio, place, "")
        if not (doubt := _doubt(track, first, end, _dictated(tokens))):
            # Exact copies have been judged above, and a number may be read back many times.
            kept = zip(tokens, copies[first:end], strict=True)
            prose = [token for token, copy in kept if not copy and not _is_dictated(token)]
            score = HEARD_COMPRESSION_WEIGHT * _compression(prose)
        reason = f"The text repeats itself, compressing {ratio:.1f} to 1{doubt}: "
        yield track.reading("compression", score, place, f"{reason}{track.quote(first, end)}.")


def _compression(tokens: Sequence[str]) -> float:
    # A byte a letter: in UTF-8, any Russian or Hindi would compress as a loop does.
    text = " ".join(tokens).encode("utf-16-le", "replace")[::2]
    return len(text) / len(zlib.compress(text))


def _is_dictated(token: str) -> bool:
    if token[0].isdigit():
        return len(token) <= LONGEST_NUMBER
    return token in NUMBER_WORDS or token == "oh" or (len(token) == 1 and token.isascii())


def _dictated(tokens: Sequence[str]) -> bool:
    return sum(map(_is_dictated, tokens)) >= DICTATED_SHARE * len(tokens)


def _doubt(track: Track, first: int, end: int, dictated: bool) -> str:
    """Why the audio does not bear these tokens out, as the end of a sentence, or else ""."""
    start_s, end_s = track.place(first, end)
    speech_s = track.possible.between(start_s - STRAY_S, end_s + STRAY_S)
    if track.sizes[first:end].sum() > FASTEST * WORDS_PER_S * speech_s:
        return ", with too little speech for that"
    # A bad line is just where people repeat a number.
    if not dictated and track.is_buried(start_s, end_s):
        return ", over speech that is buried in noise"
    return ""
