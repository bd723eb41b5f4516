"""One call's reference and every engine's transcript, in columns of one word."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from math import isfinite, nan
from typing import NamedTuple

import numpy as np

from callbench.analysis.review.marks import Mark, mark_errors
from callbench.analysis.review.times import (
    ENGINE,
    ESTIMATE,
    UNKNOWN,
    Seconds,
    WordTimes,
    moments,
    word_times,
)
from callbench.scoring.alignment import Alignment
from callbench.scoring.details import find_landmarks
from callbench.scoring.prepared import Prepared

# A column: a reference word, whether the column lies before it (-1), is its own (0) or lies after
# it (1), and a count among those beside it. Past the last word, each number stands for a channel
# on which only engines wrote anything.
_Place = tuple[int, int, int]
# An inserted word this near its neighbour is heard in what is played for the neighbour.
_NEAR_S = 2.0


class TurnHead(NamedTuple):
    columns: int
    channel: int | None  # None unless the call has several
    speaker: str | None
    start_s: float | None
    end_s: float | None


class Error(NamedTuple):
    column: int
    op: str
    classes: int
    said: str
    heard: str
    # A time and its source, for an insertion, which may lie far from the words around it.
    moment: tuple[float, str] | None


@dataclass(frozen=True)
class Lineup:
    """Each list but `turns` has an entry for each column, in the order of the turns."""

    turns: Sequence[TurnHead]
    reference: Sequence[str]  # "" where only engines have a word
    counted: Sequence[int]  # how many of the reference's counted words the column holds
    starts_s: Sequence[float | None]
    sources: str  # see `times`
    # For each engine:
    heard: Sequence[Sequence[str]]
    errors: Sequence[Sequence[Error]]


def line_up(alignments: Sequence[Alignment], duration_s: float | None) -> Lineup:
    """The alignments share one reference."""
    reference = alignments[0].reference
    own, size = word_times(reference), len(reference.words)
    rows = [_Row(alignment, own) for alignment in alignments]
    starts, sources = moments(reference, own, [(row.times, row.facing) for row in rows], duration_s)

    def turn_of(place: _Place) -> int:
        spare = place[0] - size
        return _turn(reference, place[0]) if spare < 0 else len(reference.turns) + spare

    def moment(place: _Place) -> tuple[float, str]:
        word, side, _ = place
        near_s, source = (starts[word], sources[word]) if word < size else (nan, UNKNOWN)
        for row in rows if side else ():
            if found := row.moment(row.extra.get(place), near_s):
                return found
        return (0.0, ESTIMATE) if source == UNKNOWN and duration_s else (near_s, source)

    everywhere = sorted({(word, 0, 0) for word in range(size)}.union(*(r.extra for r in rows)))
    by_turn = {turn: list(places) for turn, places in groupby(everywhere, turn_of)}
    order = [turn for turn in _spoken_order(reference) if turn in by_turn]
    order += [turn for turn in by_turn if turn >= len(reference.turns)]
    places = [place for turn in order for place in by_turn[turn]]
    columns = {place: column for column, place in enumerate(places)}
    when = list(map(moment, places))
    marks = mark_errors(alignments, find_landmarks(reference))
    return Lineup(
        turns=[_head(reference, turn, len(by_turn[turn])) for turn in order],
        reference=["" if side else reference.words[word] for word, side, _ in places],
        counted=[0 if side else len(reference.word_codes[word]) for word, side, _ in places],
        starts_s=[None if source == UNKNOWN else round(float(s), 1) for s, source in when],
        sources="".join(source for _, source in when),
        heard=[row.texts(columns) for row in rows],
        errors=[
            sorted(
                (row.error(mark, columns, starts) for mark in found), key=lambda error: error.column
            )
            for row, found in zip(rows, marks, strict=True)
        ],
    )


def _turn(side: Prepared, word: int) -> int:
    return bisect_right(side.turn_starts, word) - 1


def _spoken_order(reference: Prepared) -> list[int]:
    """The turns by their times, or without those, as the file has them."""
    turns = reference.turns
    if len(reference.streams) < 2:
        return list(range(len(turns)))
    keys: list[float] = []
    if all(turn.start_s is not None for turn in turns if turn.words):
        for _, channel in groupby(turns, lambda turn: turn.channel):
            keys += accumulate((turn.start_s or 0.0 for turn in channel), max)
    else:
        in_file = {id(turn): place for place, turn in enumerate(reference.transcript.turns)}
        keys += (in_file[id(turn)] for turn in turns)
    return sorted(range(len(turns)), key=keys.__getitem__)


def _head(reference: Prepared, number: int, columns: int) -> TurnHead:
    if (spare := number - len(reference.turns)) >= 0:
        return TurnHead(columns, spare - 1 if spare else None, "Not in the reference", None, None)
    turn = reference.turns[number]
    channel = turn.channel if len(reference.streams) > 1 else None
    return TurnHead(columns, channel, turn.speaker, turn.start_s, turn.end_s)


def _word_of(side: Prepared) -> list[int]:
    """For each token."""
    words: list[int] = np.repeat(np.arange(len(side.words)), np.diff(side.word_starts)).tolist()
    return words


class _Row:
    """Where each word of one engine goes."""

    def __init__(self, alignment: Alignment, reference_times: WordTimes) -> None:
        self._reference, self._hypothesis = alignment.reference, alignment.hypothesis
        self._reference_times = reference_times
        self._said, self._heard = _word_of(self._reference), _word_of(self._hypothesis)
        self.times = word_times(self._hypothesis)
        self.facing: dict[int, int] = {}  # by reference word
        self.extra: dict[_Place, int] = {}  # the words that have a column to themselves
        self._places: dict[int, _Place] = {}
        self._beside: Counter[tuple[int, int]] = Counter()

        # Each stretch that faces nothing, with the reference words before and after it.
        gaps: list[tuple[range, int | None, int | None]] = []
        waiting: list[range] = []
        last = None
        for _, a, b, c, d in alignment.steps:
            if a == b:
                waiting.append(range(c, d))
                continue
            gaps += [(tokens, last, self._said[a]) for tokens in waiting]
            waiting, last = [], self._said[b - 1]
            for token in range(c, d):
                said, heard = self._said[min(a + token - c, b - 1)], self._heard[token]
                self.facing.setdefault(said, heard)
                self._places.setdefault(heard, (said, 0, 0))
        for tokens, before, after in [*gaps, *((tokens, last, None) for tokens in waiting)]:
            for token in tokens:
                if (word := self._heard[token]) not in self._places:
                    self._insert(word, tokens, before, after)
        self._place_uncounted()

    def _insert(self, word: int, tokens: range, before: int | None, after: int | None) -> None:
        reference, hypothesis = self._reference, self._hypothesis
        channel = None
        if len(hypothesis.streams) > 1:
            channel = hypothesis.token_channels[tokens[0]]
        if channel is not None and len(reference.streams) > 1:
            own = range(*reference.channel_spans.get(channel, (0, 0)))
            before, after = (
                near if near is not None and reference.word_starts[near] in own else None
                for near in (before, after)
            )
        if before is not None and before == after:
            self._places[word] = before, 0, 0  # within a word such as "$42.50"
        elif after is not None and (before is None or self._opens(word, tokens, before, after)):
            self._set_beside(word, after, -1)
        elif before is not None:
            self._set_beside(word, before, 1)
        else:
            self._set_beside(
                word, len(reference.words) + (0 if channel is None else channel + 1), 1
            )

    def _opens(self, word: int, tokens: range, before: int, after: int) -> bool:
        """Whether a word inserted between two turns belongs with the second."""
        if _turn(self._reference, before) == _turn(self._reference, after):
            return False
        times = self._reference_times
        middle_s = (times.turn_end[before] + times.turn_start[after]) / 2
        if isfinite(lead_s := self.times.rough[word] - middle_s):
            return bool(lead_s > 0)
        previous = self._heard[max(tokens[0] - 1, 0)]
        return _turn(self._hypothesis, word) != _turn(self._hypothesis, previous)

    def _set_beside(self, word: int, said: int, side: int) -> None:
        self._places[word] = place = said, side, self._beside[said, side]
        self._beside[said, side] += 1
        self.extra[place] = word

    def _place_uncounted(self) -> None:
        """A word such as "um" goes under one of the reference's, or else joins its neighbour."""
        hypothesis, codes = self._hypothesis, self._reference.word_codes
        for word in [word for word, own in enumerate(hypothesis.word_codes) if not own]:
            if not self._heard:
                self._set_beside(word, len(codes), 1)
                continue
            token = hypothesis.word_starts[word]
            following = self._heard[min(token, len(self._heard) - 1)]
            leads = following > word and _turn(hypothesis, following) == _turn(hypothesis, word)
            neighbour = following if leads else self._heard[max(token - 1, 0)]
            said, side, _ = place = self._places[neighbour]
            under = said + (-1 if neighbour > word else 1)
            free = not side and 0 <= under < len(codes) and not codes[under]
            same_turn = free and _turn(self._reference, under) == _turn(self._reference, said)
            self._places[word] = (under, 0, 0) if same_turn else place

    def moment(self, word: int | None, near_s: float) -> tuple[float, str] | None:
        """When the engine heard an inserted word, if that says more than its neighbour's time."""
        if word is None:
            return None
        if isfinite(start_s := self.times.exact[word]):
            return round(float(start_s), 1), ENGINE
        if isfinite(start_s := self.times.rough[word]) and not abs(start_s - near_s) < _NEAR_S:
            return round(float(start_s), 1), ESTIMATE
        return None

    def texts(self, columns: dict[_Place, int]) -> list[str]:
        cells = [""] * len(columns)
        for word, text in enumerate(self._hypothesis.words):
            column = columns[self._places[word]]
            cells[column] += f" {text}" if cells[column] else text
        return cells

    def error(self, mark: Mark, columns: dict[_Place, int], starts: Seconds) -> Error:
        if mark.op == "i":
            place = self._places[word := self._heard[mark.token]]
            moment = self.moment(word, starts[place[0]] if place[0] < len(starts) else nan)
        else:
            place, moment = (self._said[mark.token], 0, 0), None
        return Error(columns[place], mark.op, mark.classes, mark.said, mark.heard, moment)
