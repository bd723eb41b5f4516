"""The records that every other module passes around."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from sys import intern
from typing import Literal, NamedTuple

Part = Literal["holdout", "development", "diagnostic"]


@dataclass(frozen=True, slots=True)
class Call:
    """A call as the statistics see it."""

    call_id: str
    strata: Mapping[str, str] = field(default_factory=dict)
    # Calls that share a caller or a recording share this, and count as one draw of chance.
    # None: the call stands alone.
    cluster: str | None = None
    # The calls in the log that this one stands for.
    weight: float = 1.0
    part: Part = "holdout"

    @property
    def cell(self) -> tuple[str, ...]:
        """Its combination of the strata."""
        return tuple(self.strata.values())


@dataclass(frozen=True)
class Cell:
    """A combination of the strata. One with no scored call is traffic that nothing represents."""

    strata: Mapping[str, str]
    traffic: int  # calls in the log
    wanted: int  # its share of the whole sample
    sampled: int  # under `wanted` in a short cell

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(self.strata.values())


@dataclass(frozen=True)
class Change:
    """A deliberate change to the frozen holdout."""

    date: str
    action: Literal["amend", "extend", "retire"]
    reason: str
    summary: str  # such as "added 20 calls"; names no call


class Word(NamedTuple):
    """One word as written, with all that its source said about it."""

    text: str
    channel: int | None = None
    speaker: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    confidence: float | None = None
    entity: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """An unbroken stretch from one speaker on one channel.

    Facts about single words are columns beside `words`, or None where the source has none: an
    object for each word would take longer to build than the call takes to score.
    """

    # As written and split on white space, so that case, punctuation and tags are all still there.
    words: Sequence[str]
    channel: int | None = None  # counted from 0
    speaker: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    confidence: float | None = None
    word_starts_s: Sequence[float | None] | None = None
    word_ends_s: Sequence[float | None] | None = None
    word_confidences: Sequence[float | None] | None = None
    word_entities: Sequence[str | None] | None = None  # classes such as "MONEY" or "PERSON"
    # Where the format lists punctuation apart from the words: the words before we attached it.
    bare_words: Sequence[str] | None = None


@dataclass(frozen=True, slots=True)
class Transcript:
    """A whole call, as a person or an engine wrote it. Each channel's turns are in spoken order."""

    turns: Sequence[Turn] = ()
    # Why the engine gave no result. A failed transcript has no turns.
    failure: str | None = None
    # The model as the engine reported it.
    model: str | None = None

    @classmethod
    def from_text(cls, text: str) -> "Transcript":
        # With one object for each distinct word, every later look-up of it is quicker.
        return cls((Turn(list(map(intern, text.split()))),))

    @property
    def text(self) -> str:
        return " ".join(word for turn in self.turns for word in turn.words)

    @property
    def channels(self) -> list[int]:
        return sorted({turn.channel for turn in self.turns if turn.channel is not None})

    @property
    def word_count(self) -> int:
        count = 0
        for turn in self.turns:  # on a short clip, `sum` takes three times as long
            count += len(turn.words)
        return count

    @property
    def end_s(self) -> float | None:
        return max((turn.end_s for turn in self.turns if turn.end_s is not None), default=None)

    def words(self) -> Iterator[Word]:
        for turn in self.turns:
            unknown = [None] * len(turn.words)
            for text, start_s, end_s, confidence, entity in zip(
                turn.words,
                turn.word_starts_s or unknown,
                turn.word_ends_s or unknown,
                turn.word_confidences or unknown,
                turn.word_entities or unknown,
                strict=True,
            ):
                yield Word(text, turn.channel, turn.speaker, start_s, end_s, confidence, entity)
