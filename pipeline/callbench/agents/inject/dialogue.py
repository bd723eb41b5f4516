"""A call as the agent is given it: whole turns, each the caller's, the agent's or unknown."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from callbench.config.inject import Injection
from callbench.records import Transcript, Turn
from callbench.scoring.alignment import Alignment
from callbench.text.lexicon import word_set

CALLER, AGENT, UNKNOWN = "caller", "agent", "unknown"
_CALLER_LABELS = word_set("caller customer cust client guest patient user member")
_AGENT_LABELS = word_set(
    "agent adviser advisor assistant bot csr ivr operator receptionist rep representative system"
)
_CHANNELS = {"left": 0, "right": 1}


class Line(NamedTuple):
    speaker: str
    text: str


Turns = tuple[Line, ...]


def as_json(turns: Turns) -> str:
    return json.dumps([line._asdict() for line in turns])


@dataclass(frozen=True)
class Dialogue:
    """A reference, with each party's unbroken segments joined into one turn."""

    reference: Transcript
    turns: Sequence[Turn]  # `speaker` is CALLER, AGENT or UNKNOWN
    # For each turn, whether it reaches the agent through the engine. Its own words do not.
    heard: Sequence[bool]
    # For each of the reference's segments, its turn.
    places: Sequence[int]

    @classmethod
    def of(cls, reference: Transcript, settings: Injection) -> "Dialogue":
        segments = reference.turns
        parties = [(segment.channel, segment.speaker) for segment in segments]
        roles = _roles(segments, settings.caller)
        # With nothing to tell the parties apart, any segment may be the other's.
        keys: Sequence[object] = parties if len(set(parties)) > 1 else range(len(parties))
        turns: list[Turn] = []
        places = []
        for _, group in groupby(range(len(segments)), keys.__getitem__):
            members = list(group)
            places += [len(turns)] * len(members)
            turns.append(_joined([segments[at] for at in members], roles[members[0]]))
        heard = [settings.both_sides or turn.speaker != AGENT for turn in turns]
        return cls(reference, turns, heard, places)

    def lines(self, words: Iterable[Sequence[str]] | None = None) -> list[Line]:
        """Each turn, with its own words or with these."""
        said = (turn.words for turn in self.turns) if words is None else words
        return [
            Line(turn.speaker or UNKNOWN, " ".join(own))
            for turn, own in zip(self.turns, said, strict=True)
        ]

    def replayed(self, alignment: Alignment) -> Turns:
        """An engine's words, as it wrote them, each in the turn that it aligns with.

        Few engines label speakers or cut turns as the reference does. Without this, that alone
        would count as the recogniser's failure.
        """
        words: list[list[str]] = [[] for _ in self.turns]
        if words:
            for word, turn in zip(alignment.hypothesis.words, self._owners(alignment), strict=True):
                words[turn].append(word)
        kept = zip(words, self.turns, self.heard, strict=True)
        return spoken(self.lines(new if heard else turn.words for new, turn, heard in kept))

    def _owners(self, alignment: Alignment) -> list[int]:
        """The turn of each of the engine's words."""
        said, heard = alignment.reference, alignment.hypothesis
        place_of = dict(zip(map(id, self.reference.turns), self.places, strict=True))
        turn_of_word = [place_of[id(segment)] for segment in said.turns for _ in segment.words]
        turn_of_token = [
            turn for turn, codes in zip(turn_of_word, said.word_codes, strict=True) for _ in codes
        ]
        word_of_token = [word for word, codes in enumerate(heard.word_codes) for _ in codes]
        owners: list[int | None] = [None] * len(heard.words)
        for _, a, b, c, d in alignment.steps:
            for token in range(c, d) if a < b else ():
                owners[word_of_token[token]] = turn_of_token[a + (token - c) * (b - a) // (d - c)]
        # A word that faces none stays with its sentence, or failing that with its channel.
        for start, end in chain(
            pairwise([*heard.sentence_starts, len(owners)]),
            ((start, end) for _, start, end in heard.streams),
        ):
            owner = next((turn for turn in owners[start:end] if turn is not None), None)
            for word in range(start, end):
                owner = owners[word] = owner if owners[word] is None else owners[word]
        first_heard = next((turn for turn, own in enumerate(self.heard) if own), 0)
        return [first_heard if turn is None else turn for turn in owners]


def spoken(lines: Iterable[Line]) -> Turns:
    return tuple(line for line in lines if line.text)


def _joined(segments: Sequence[Turn], role: str) -> Turn:
    words = [word for segment in segments for word in segment.words]
    entities = [e for s in segments for e in s.word_entities or [None] * len(s.words)]
    return Turn(words, speaker=role, word_entities=entities)


def _roles(segments: Sequence[Turn], caller: Sequence[str]) -> list[str]:
    labels = [(segment.speaker or "").casefold() for segment in segments]
    if caller:
        names = {name.strip().casefold() for name in caller}
        channels = {_CHANNELS[name] for name in names if name in _CHANNELS}
        roles = [
            CALLER if label in names or segment.channel in channels else UNKNOWN
            for label, segment in zip(labels, segments, strict=True)
        ]
    else:
        roles = list(map(_role, labels))
    if len(known := set(roles) - {UNKNOWN}) != 1:
        return roles
    # One party is named, so whoever is marked as somebody else is the other.
    other = AGENT if CALLER in known else CALLER
    own = {segment.channel for segment, r in zip(segments, roles, strict=True) if r != UNKNOWN}
    return [
        other if role == UNKNOWN and (label or segment.channel not in own) else role
        for role, label, segment in zip(roles, labels, segments, strict=True)
    ]


def _role(label: str) -> str:
    words = re.findall(r"[^\W\d_]+", label)
    if not _AGENT_LABELS.isdisjoint(words) or "service" in words:  # "Customer service"
        return AGENT
    return UNKNOWN if _CALLER_LABELS.isdisjoint(words) else CALLER
