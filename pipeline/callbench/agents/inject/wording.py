"""Writes a misheard word into running text, in the form that the text already has.

Confusions are measured in spoken tokens, so "fifteen" heard as "fifty" must turn "$15.40," into
"$50.40,". Were the form to change too, an agent could fail for that reason alone.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from callbench.records import Transcript
from callbench.scoring.prepared import Prepared, prepare
from callbench.text.numbers import ORDINALS, read_digits
from callbench.text.rules import Rules

Words = tuple[str, ...]

_EDGES = re.compile(r"([\"'“‘(]*)(.*?)([\"'”’).,;:?!…]*)")
_ORDINAL_ENDING = re.compile(r"([0-9]+)(?:st|nd|rd|th)\b")


@lru_cache(maxsize=1 << 14)
def prepared(words: Words, rules: Rules) -> Prepared:
    return prepare(Transcript.from_text(" ".join(words)), rules)


def reworded(words: Words, start: int, end: int, heard: Sequence[str], rules: Rules) -> Words:
    """`words`, with their tokens from `start` up to `end` replaced."""
    said = prepared(words, rules)
    first, last = said.word_index(start), said.word_index(end - 1) + 1
    target = [*said.tokens[:start], *heard, *said.tokens[end:]]
    own = target[said.word_starts[first] : len(target) - len(said) + said.word_starts[last]]
    choices = [
        (*words[:at], figure, *words[at + 1 :])
        for at, word in enumerate(words)
        for figure in _figures(word, said.tokens[start:end], heard)
    ]
    choices.append((*words[:first], *_spelled(own, words[first:last]), *words[last:]))
    for choice in choices:
        if prepared(choice, rules).tokens == target:
            return choice
    # The words are not said in their written order, as in "$3 million".
    return _spelled(target, words)


def _spelled(tokens: Sequence[str], old: Words) -> Words:
    """Tokens as words, with the capital and the punctuation of those that they replace."""
    opening, body, closing = _edges(" ".join(old))
    text = " ".join(tokens)
    if body.isupper() and sum(map(str.isalpha, body)) > 2:
        text = text.upper()
    elif body.istitle() and body[0].isalpha():
        text = " ".join(map(str.capitalize, tokens))
    elif body[:1].isupper():
        text = text.capitalize()
    return tuple(f"{opening}{text}{closing}".split())


def _edges(text: str) -> tuple[str, ...]:
    match = _EDGES.fullmatch(text)
    return match.groups() if match else ("", text, "")


def _figures(word: str, said: Sequence[str], heard: Sequence[str]) -> Iterator[str]:
    """The word with some of its figures changed, in each way that might be said as wanted."""
    if not any(map(str.isdigit, word)):
        return
    if not heard:
        yield word.replace("%", "")
    for old in _digits(said):
        for match in re.finditer(f"(?={re.escape(old)})", word, re.I):
            for new in _digits(heard) if heard else ("", "0"):
                changed = word[: match.start()] + new + word[match.start() + len(old) :]
                yield _ORDINAL_ENDING.sub(_ordinal, changed)


def _digits(tokens: Sequence[str]) -> list[str]:
    """How tokens can stand in a figure: "fifty" as 50, or as the 5 of 52; a letter as itself."""
    if not (number := read_digits([ORDINALS.get(token, token) for token in tokens], 0)):
        return ["".join(tokens).upper()] if all(len(token) == 1 for token in tokens) else []
    return list(dict.fromkeys([number.value, number.value.rstrip("0") or "0"]))


def _ordinal(match: re.Match[str]) -> str:
    endings = {"1": "st", "2": "nd", "3": "rd"} if match[1][-2:-1] != "1" else {}
    return match[1] + endings.get(match[1][-1], "th")


def spliced(words: Sequence[str], edits: Sequence[tuple[int, int, Words]]) -> list[str]:
    """Words with spans replaced. Punctuation that lost its word goes to the word before."""
    result = list(words)
    for start, end, new in sorted(edits, reverse=True):
        result[start:end] = new
    kept: list[str] = []
    loose = {word for _, _, new in edits for word in new if not _edges(word)[1]}
    for word in result:
        if word not in loose:
            kept.append(word)
        elif kept and not _edges(kept[-1])[2]:
            kept[-1] += word
    return kept
