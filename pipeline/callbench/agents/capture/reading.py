"""What the built-in agent makes of a transcript, knowing only the ID's format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from callbench.agents.capture.ids import fits
from callbench.agents.capture.matching import CHARACTERS, MAX_WORDS, Points, support
from callbench.records import Transcript
from callbench.text.slots import slots

# The agent has just asked for an ID, which the slot extractor cannot know.
_QUESTION = "The reference is"
# Points for each character that the slot extractor read too. It knows what sounds cannot tell:
# where an ID starts and ends in a sentence, and examples such as "B as in boy".
EXTRACTED = 2.0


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
    found = slots(" ".join([_QUESTION, *words]))
    values = [slot.value for slot in found if slot.kind in ("id", "digits")]
    points = support(words, formats)
    for one, table in points.items():
        if len(fitting := {value for value in values if fits(value, [one])}) == 1:
            table[np.arange(len(one)), list(map(CHARACTERS.index, fitting.pop()))] += EXTRACTED
    return Reading(max(values, key=len, default=None), points, _confidence(transcript))


def best_guess(readings: Sequence[Reading]) -> Guess:
    """Attempts add their points, so they fill each other's gaps and cancel where they differ."""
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
