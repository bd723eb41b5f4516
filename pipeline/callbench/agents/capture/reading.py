"""What the built-in agent makes of a transcript, knowing only the ID's format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from callbench.agents.capture.ids import fits
from callbench.agents.capture.matching import CHARACTERS, MAX_WORDS, Points, support
from callbench.records import Transcript
from callbench.text.lexicon import word_set
from callbench.text.rules import Rules
from callbench.text.slots import find_mentions
from callbench.text.word_classes import NUMBER_WORDS

# The agent has just asked for an ID, which the slot extractor cannot know.
_QUESTION = ("The", "reference", "is")
# What callers say before an ID. Left in, "number" would pass for "November".
_LABELS = word_set("""
    order account reference booking confirmation policy ticket claim customer member membership
    tracking invoice serial number code id
""")
_LEAD_IN = _LABELS | word_set("""
    yes yeah yep ok okay sure right well so um uh er hi hello sorry hold on it it's its that that's
    this is was would should reads says my our the case
""")
# Points for each character that the slot extractor read too. It knows what sounds cannot tell:
# where an ID starts and ends in a sentence, and examples such as "B as in boy".
EXTRACTED = 2.0
# And for its format against others: more than a stray word makes as a code word, and less than a
# true one. From real speakers who say "enter" or "rub out" first.
EXTRACTED_FORMAT = 4.0


class Guess(NamedTuple):
    value: str
    id_format: str
    # Points by which its weakest character leads the next best. At 0, it is a toss-up.
    lead: float


@dataclass(frozen=True)
class Reading:
    extracted: str | None  # by the slot extractor, whatever its format
    support: Mapping[str, Points]
    confidence: float | None  # None where the engine gives none

    @cached_property
    def guess(self) -> Guess:
        return best_guess([self])

    def backs(self, guess: Guess) -> list[bool]:
        """For each character of a guess, whether no other fits this transcript as well."""
        table = self.support[guess.id_format]
        chosen = table[np.arange(len(table)), list(map(CHARACTERS.index, guess.value))]
        return list(chosen > np.sort(table)[:, -2])


def read(transcript: Transcript, formats: Sequence[str]) -> Reading:
    words = transcript.text.split()[:MAX_WORDS]
    # Where an engine writes nothing but capitals, they say nothing about what was spelled out.
    if all(word.isupper() for word in words) and any(w.lower() in NUMBER_WORDS for w in words):
        words = list(map(str.lower, words))
    asked = [*_QUESTION, *words]
    mentions = find_mentions(asked, Rules(), range(len(_QUESTION), len(asked)))
    found = {one.value: one for one in mentions if one.kind in ("id", "digits")}
    points = support(_without_lead_in(words), formats)
    for one in formats:
        if len(fitting := [m for value, m in found.items() if fits(value, [one])]) == 1:
            start, end, _, value, _ = fitting[0]
            points[one] = support(asked[start:end], [one])[one] + EXTRACTED_FORMAT
            points[one][np.arange(len(one)), list(map(CHARACTERS.index, value))] += EXTRACTED
    return Reading(max(found, key=len, default=None), points, _confidence(transcript))


def _without_lead_in(words: Sequence[str]) -> Sequence[str]:
    """One small word alone may be a code word misheard, as "my" for "Mike"."""
    lead_in = list(takewhile(_LEAD_IN.__contains__, (w.lower().strip(",.:!?") for w in words)))
    return words[len(lead_in) :] if lead_in[1:] or _LABELS.intersection(lead_in) else words


def best_guess(readings: Sequence[Reading]) -> Guess:
    """Attempts add their points, so they fill each other's gaps and cancel where they differ."""
    # An attempt with nothing in it would favour the shortest format.
    readings = [r for r in readings if max(t.max() for t in r.support.values()) > 0] or readings
    found = []
    for one in readings[0].support:
        table = np.sum([reading.support[one] for reading in readings], axis=0)
        second, first = np.sort(table)[:, -2:].T
        value = "".join(CHARACTERS[index] for index in table.argmax(axis=1))
        found.append((float(first.min()), Guess(value, one, float((first - second).min()))))
    points, best = max(found)
    rivals = (points - other for other, guess in found if guess.value != best.value)
    return best._replace(lead=round(min([best.lead, *rivals]), 2))


def _confidence(transcript: Transcript) -> float | None:
    """The engine's figure for each word's turn, or else for the word, averaged over the words."""
    given = [
        value
        for turn in transcript.turns
        for value in (
            turn.word_confidences or ()
            if turn.confidence is None
            else [turn.confidence] * len(turn.words)
        )
        if value is not None
    ]
    return round(sum(given) / len(given), 6) if given else None
