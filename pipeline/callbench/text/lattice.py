"""Every way to read a short stretch of speech, laid out for `callbench.scoring.judge` to search."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from callbench.text import lexicon
from callbench.text.expressions import FLEXIBLE
from callbench.text.readings import LEADING, Reading, english_readings
from callbench.text.spoken import Spoken

ANY_WORD = "*"
# A phrase's first token, then each such phrase with the key of its group.
PhraseKeys = Mapping[str, Sequence[tuple[list[str], str]]]


@dataclass(frozen=True, slots=True, eq=False)
class Lattice:
    """Tokens, and between them the sounds that need not be written, as a row of items."""

    items: list[str]
    # How many tokens come before each item, and before the end.
    before: list[int]
    # For an item, the other readings that start there, as (end, key).
    edges: dict[int, list[tuple[int, str]]]
    # For an item, the end of a span that may go unsaid after, or before, something that was said.
    trailing: dict[int, int]
    leading: dict[int, int]


def lattice(
    words: Sequence[Spoken], phrases: PhraseKeys, english: bool, free: bool, facing_figures: bool
) -> Lattice:
    """With `free`, words over unheard or redacted speech become items that match anything."""
    tokens: list[str] = []
    readings: list[Reading] = []
    optional: dict[int, list[str]] = {}
    figures: set[int] = set()
    breaks: set[int] = set()
    for word in words:
        at = len(tokens)
        tokens += word.tokens
        for start, end, text in word.others:
            if start == end:
                optional.setdefault(at + start, []).append(text.replace(" ", ""))
            else:
                key = text.replace(" ", "") or (LEADING if start == 0 else "")
                readings.append((at + start, at + end, key))
        if free and word.free_words:
            optional.setdefault(at, []).extend([ANY_WORD] * word.free_words)
        for start, end in word.figures:
            figures.update(range(at + start, at + end))
            breaks.update((at + start, at + end))
        if word.ends_clause:
            breaks.add(len(tokens))
    for sounds in optional.values():
        sounds += [answer for half, answer in lexicon.DOUBLED.items() if sounds.count(half) > 1]
    for start, token in enumerate(tokens):
        for phrase, key in phrases.get(token, ()):
            if tokens[start : start + len(phrase)] == phrase:
                readings.append((start, start + len(phrase), key))
    if english and not FLEXIBLE.isdisjoint(tokens):
        readings += english_readings(tokens, figures, breaks, facing_figures)

    items, before = tokens.copy(), list(range(len(tokens) + 1))
    for position in sorted(optional, reverse=True):
        items[position:position] = optional[position]
        before[position:position] = [position] * len(optional[position])
    result = Lattice(items, before, {}, {}, {})
    for start, end, key in readings:
        start, end = bisect_right(before, start) - 1, bisect_left(before, end)
        if key == LEADING:
            result.leading[start] = end
        elif key:
            result.edges.setdefault(start, []).append((end, key))
        else:
            result.trailing[start] = end
    return result
