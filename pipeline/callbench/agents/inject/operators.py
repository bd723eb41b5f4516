"""The errors that can be put into a call, and seeded draws of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

from callbench.agents.inject.confusions import KIND_OF, NAME, Confusions, Kinds
from callbench.agents.inject.dialogue import Dialogue, Line, Turns, spoken
from callbench.agents.inject.names import find_names
from callbench.agents.inject.wording import Words, prepared, reworded, spliced
from callbench.config.inject import Operator
from callbench.records import Transcript
from callbench.scoring.alignment import align
from callbench.scoring.classes import classify
from callbench.scoring.keywords import finders
from callbench.scoring.polarity import find_flips
from callbench.scoring.prepared import prepare
from callbench.scoring.slot_errors import locate_slots
from callbench.scoring.stack import Stack
from callbench.text.rules import Rules
from callbench.text.slots import VALUE_WORDS
from callbench.text.slots.passage import CUE_REACH
from callbench.text.tokens import ends_clause
from callbench.text.word_classes import (
    CALENDAR_WORDS,
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
    OPPOSITES,
)

_VALUES = NUMBER_WORDS | CALENDAR_WORDS
_CARRY_VALUE = _VALUES | VALUE_WORDS
_AFFIRMED = OPPOSITES | {"without": "with"}
# As long as the longest confusion that the scorer records.
_MAX_PHRASE = 4
_WORDS_AFTER = 5


class Place(NamedTuple):
    """Words of one turn that hold a value, a name or a negation. For a merge, only the turn."""

    turn: int
    start: int = 0
    end: int = 0
    slot: str = ""  # its kind, if the words are a slot


class Swap(NamedTuple):
    """Tokens of a place, and what the engine has been seen to write for them."""

    start: int
    end: int
    said: str
    heard: str
    times: int


class Trial(NamedTuple):
    turns: Turns
    changes: Sequence[str]  # each error, quoted


@dataclass(frozen=True)
class Targets:
    """Where one operator can act on one call for one engine."""

    call: "Injectable"
    operator: Operator
    swaps: Mapping[Place, Sequence[Swap]]  # with none listed for a negation or a merge

    def draw(self, rate: float, random: Random) -> Trial:
        """Changes that share of the places on average, and at least one."""
        size = max(int(rate * len(self.swaps) + random.random()), 1)
        chosen = sorted(random.sample(list(self.swaps), size))
        if self.operator == "merge":
            return self.call.merged([place.turn for place in chosen])
        return self.call.edited({place: self._words(place, random) for place in chosen})

    def _words(self, place: Place, random: Random) -> Words:
        if self.operator == "negation":
            return self.call.affirmed[place]
        swaps = list(self.swaps[place])
        while True:  # the place was kept because one of them changes its meaning
            (swap,) = random.choices(swaps, [swap.times for swap in swaps])
            if (words := self.call.misheard(self.operator, place, swap)) is not None:
                return words
            swaps.remove(swap)


class Injectable:
    """A call's places for errors. They are found once, for all the engines."""

    def __init__(self, dialogue: Dialogue, rules: Rules) -> None:
        self._dialogue, self._rules = dialogue, rules
        # Without the user's lists, so that the cache of phrases is quick to look in.
        self._bare = Rules(locale=rules.locale)
        self._lines = dialogue.lines()
        self._said = prepare(Transcript(dialogue.turns), rules)
        self._misheard: dict[tuple[Place, int, int, str], Words | None] = {}

    def places(self, operator: Operator) -> Sequence[Place]:
        if operator == "merge":
            filled = [turn for turn, line in enumerate(self._lines) if line.text]
            heard = self._dialogue.heard
            return [Place(b) for a, b in pairwise(filled) if heard[a] or heard[b]]
        if not self._rules.english:
            return []
        return list(self.affirmed) if operator == "negation" else self._spans[operator]

    def targets(self, operator: Operator, confusions: Confusions) -> Targets:
        if operator in ("negation", "merge"):
            return Targets(self, operator, dict.fromkeys(self.places(operator), ()))
        return self._targets(operator, lambda place: self._swaps(operator, place, confusions))

    def carried(self, operator: Operator, kinds: Kinds) -> Targets:
        """Each word may become what the engine wrote for another of its kind."""

        def swaps(place: Place) -> Iterator[Swap]:
            for at, token in enumerate(prepared(self._words(place), self._bare).tokens):
                kind = KIND_OF.get(token, "") if operator == "number" else NAME * _is_name(token)
                for (said, heard), times in kinds.get(kind, {}).items():
                    yield Swap(at, at + 1, said, heard, times)

        return self._targets(operator, swaps)

    def names(self) -> Iterator[str]:
        """The tokens of the names that can be swapped."""
        for place in self.places("name"):
            yield from filter(_is_name, prepared(self._words(place), self._bare).tokens)

    def _targets(self, operator: Operator, swaps_of: Callable[[Place], Iterator[Swap]]) -> Targets:
        found = {}
        for place in self.places(operator):
            swaps = list(swaps_of(place))
            if any(self.misheard(operator, place, swap) is not None for swap in swaps):
                found[place] = swaps
        return Targets(self, operator, found)

    def misheard(self, operator: Operator, place: Place, swap: Swap) -> Words | None:
        """The place with this confusion in it, or None if that leaves its meaning as it was."""
        key = place, swap.start, swap.end, swap.heard
        if key not in self._misheard:
            old = self._words(place)
            new = reworded(old, swap.start, swap.end, swap.heard.split(), self._bare)
            changed = self._meaning(operator, place, old) != self._meaning(operator, place, new)
            self._misheard[key] = new if changed and _is_error(old, new, self._bare) else None
        return self._misheard[key]

    @cached_property
    def affirmed(self) -> dict[Place, Words]:
        """Each negation whose loss turns a statement round, and what is left of its word."""
        left = {}
        for token, text in enumerate(self._said.tokens):
            if text in NEGATIONS or text in OPPOSITES:
                word = self._said.word_index(token)
                for place in self._heard(word, word + 1):
                    own = prepared(self._words(place), self._bare).tokens
                    if text in own:
                        at, stem = own.index(text), _AFFIRMED.get(text, "").split()
                        left[place] = reworded(self._words(place), at, at + 1, stem, self._bare)
        if not left:
            return {}
        alignments = [
            align(*(prepared(self._around(p, w), self._bare) for w in (self._words(p), new)))
            for p, new in left.items()
        ]
        lost = {flip.owner for flip in find_flips(Stack(alignments)) if flip.to_positive}
        return {p: left[p] for at, p in enumerate(left) if at in lost}

    def edited(self, edits: Mapping[Place, Words]) -> Trial:
        lines, changes = list(self._lines), []
        for turn, places in groupby(edits, lambda place: place.turn):
            spans = [(place.start, place.end, edits[place]) for place in places]
            text = " ".join(spliced(self._dialogue.turns[turn].words, spans))
            lines[turn] = lines[turn]._replace(text=text)
        for place, new in edits.items():
            before, after = (
                " ".join(self._around(place, w, 2, 2)) for w in (self._words(place), new)
            )
            changes.append(f"{before} -> {after}")
        return Trial(spoken(lines), changes)

    def merged(self, turns: Sequence[int]) -> Trial:
        """Each of these turns runs on from the one before, under that one's speaker."""
        lines: list[Line] = []
        changes = []
        for turn, line in enumerate(self._lines):
            if turn in turns:
                speaker, text = lines[-1]
                lines[-1] = Line(speaker, f"{text} {line.text}")
                changes.append(f"{speaker}: {text[-30:]} + {line.speaker}: {line.text[:30]}")
            elif line.text:
                lines.append(line)
        return Trial(tuple(lines), changes)

    @cached_property
    def _spans(self) -> dict[Operator, list[Place]]:
        said = self._said
        slots = locate_slots(said, finders(self._rules).names)
        spans: dict[Operator, list[Place]] = {"number": [], "name": []}
        taken = bytearray(len(said.words))

        def add(operator: Operator, first: int, last: int, slot: str = "") -> None:
            if not any(taken[first:last]):
                taken[first:last] = b"\1" * (last - first)
                spans[operator] += self._heard(first, last, slot)

        for start, end, kind, _, _ in slots:
            first, last = said.word_index(start), said.word_index(end - 1) + 1
            add("name" if kind == "name" else "number", first, last, kind)
        for operator, first, last in self._runs(classify(said, ())):
            if not self._is_doubtful(first, last):
                add(operator, first, last)
        for first, last in find_names(said):
            add("name", first, last)
        return {operator: sorted(places) for operator, places in spans.items()}

    def _runs(self, classes: str) -> Iterator[tuple[Operator, int, int]]:
        """Runs of words that are tagged as names, or are numbers or days, each within a turn."""
        said = self._said

        def kind(word: int) -> Operator | None:
            start, end = said.word_starts[word : word + 2]
            if "p" in classes[start:end]:
                return "name"
            return None if _VALUES.isdisjoint(said.tokens[start:end]) else "number"

        for start, end in pairwise(said.turn_starts):
            for operator, group in groupby(range(start, end), kind):
                if operator:
                    words = list(group)
                    yield operator, words[0], words[-1] + 1

    def _is_doubtful(self, first: int, last: int) -> bool:
        """True for the number words of "a new one" and "just a second", but not of "one child"."""
        said = self._said
        start, end = said.word_starts[first], said.word_starts[last]
        if said.tokens[start:end] != ["one"]:
            return said.tokens[start:end] in (["first"], ["second"])
        closes = ends_clause(said.words[last - 1]) or last in said.turn_starts
        return closes or FUNCTION_WORDS.issuperset(said.tokens[end : end + 1])

    def _heard(self, first: int, last: int, slot: str = "") -> list[Place]:
        """The call's words as a place, unless they are the agent's own."""
        turn = bisect_right(self._said.turn_starts, first) - 1
        start, end = self._said.turn_starts[turn : turn + 2]
        place = Place(turn, first - start, min(last, end) - start, slot)
        return [place] if self._dialogue.heard[turn] else []

    def _words(self, place: Place) -> Words:
        return tuple(self._dialogue.turns[place.turn].words[place.start : place.end])

    def _around(
        self, place: Place, middle: Words, before: int = CUE_REACH, after: int = _WORDS_AFTER
    ) -> Words:
        """These words in the place, with a few of its turn on each side."""
        first = max(place.start - before, 0)
        words = self._dialogue.turns[place.turn].words[first : place.end + after]
        return tuple(spliced(words, [(place.start - first, place.end - first, middle)]))

    def _swaps(self, operator: Operator, place: Place, confusions: Confusions) -> Iterator[Swap]:
        tokens = prepared(self._words(place), self._bare).tokens
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _MAX_PHRASE, len(tokens)) + 1):
                own = tokens[start:end]
                if (said := " ".join(own)) in confusions and (
                    any(map(_is_name, own))
                    if operator == "name"
                    else any(_carries_value(token, place) for token in own)
                ):
                    for heard, times in confusions[said].items():
                        if heard or operator == "number":  # a name that is lost is not swapped
                            yield Swap(start, end, said, heard, times)

    def _meaning(self, operator: Operator, place: Place, words: Words) -> object:
        tokens = prepared(words, self._bare).tokens
        if operator == "name":
            return "".join(token.removesuffix("'s") for token in tokens)
        # A slot whose cue is in the turn before cannot be read from its own.
        if place.slot and _slots(self._around(place, self._words(place)), self._bare):
            return _slots(self._around(place, words), self._bare)
        return [token for token in tokens if token in _VALUES or _is_letter(token, place)]


@lru_cache(maxsize=1 << 14)
def _is_error(old: Words, new: Words, rules: Rules) -> bool:
    """False for what the normaliser forgives, such as "oh" for "zero"."""
    return align(prepared(old, rules), prepared(new, rules)).counts.errors > 0


@lru_cache(maxsize=1 << 12)
def _slots(words: Words, rules: Rules) -> list[tuple[str, str]]:
    return [(slot.kind, slot.value) for slot in locate_slots(prepared(words, rules), None)]


def _is_name(token: str) -> bool:
    """False for the "of" in "Bank of America", and for an initial."""
    return len(token) > 1 and token not in FUNCTION_WORDS


def _is_letter(token: str, place: Place) -> bool:
    """The "m" of an ID, and not that of "p m"."""
    return place.slot == "id" and len(token) == 1


def _carries_value(token: str, place: Place) -> bool:
    return token in _CARRY_VALUE or _is_letter(token, place)
