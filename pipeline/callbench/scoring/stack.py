"""Many alignments laid end to end as arrays, so that a question is put to all their tokens at once.

That suits both an hour-long call, with its thousands of errors, and thousands of short clips.
"""

import struct
from collections.abc import Iterable, Sequence, Sized
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from callbench.arrays import Flags, Ints, offsets
from callbench.scoring.alignment import Alignment
from callbench.scoring.caches import lazy
from callbench.scoring.labels import Labels
from callbench.scoring.prepared import Prepared, flattened
from callbench.scoring.vocabulary import APART

Letters = NDArray[np.uint8]  # an ASCII label for each token

OPS = ("equal", "forgiven", "replace", "delete", "insert")
_OP_NUMBERS = {op: number for number, op in enumerate(OPS)}


class Spans(NamedTuple):
    """Steps or runs, as columns. Positions count the tokens of a whole `Side`."""

    owner: Ints  # the alignment's place in the stack
    ref_start: Ints
    ref_end: Ints
    hyp_start: Ints
    hyp_end: Ints

    @property
    def ref_size(self) -> Ints:
        return self.ref_end - self.ref_start

    @property
    def hyp_size(self) -> Ints:
        return self.hyp_end - self.hyp_start

    def where(self, keep: Flags | Ints) -> "Spans":
        return Spans(*(column[keep] for column in self))

    def up_to(self, tokens: int) -> "Spans":
        return self.where(np.flatnonzero(np.maximum(self.ref_size, self.hyp_size) <= tokens))


class Rows(NamedTuple):
    """Rows of a table about a stack of alignments."""

    owner: Ints  # for each row, its alignment's place in the stack
    columns: dict[str, pa.Array]


class Side:
    """The references, or the hypotheses. One that serves several alignments is there once."""

    def __init__(self, sides: Sequence[Prepared]) -> None:
        self.transcripts = list(dict.fromkeys(sides))
        places = dict(zip(self.transcripts, count()))
        # For each alignment, the place of its transcript.
        self.places = np.fromiter(map(places.__getitem__, sides), np.intp, len(sides))
        codes = [side.codes for side in self.transcripts]
        # Transcript `t` has the tokens from `bounds[t]` up to `bounds[t + 1]`.
        self.bounds = offsets(map(len, codes))
        self.starts, self.ends = self.bounds[self.places], self.bounds[self.places + 1]
        self.codes = _numbers("".join(codes)).astype(np.intp)
        # Only these have their words listed, since no token leads to the others'.
        self.spoken = list(compress(self.transcripts, codes))

    @lazy
    def words(self) -> list[str]:
        return flattened([side.words for side in self.spoken])

    @lazy
    def word_bounds(self) -> Ints:
        """Where each of `spoken` starts in `words`, and where the last ends."""
        return offsets([len(side.words) for side in self.spoken])

    @lazy
    def word_of(self) -> Ints:
        """For each token, the place in `words` of the word that it came from."""
        apart = _numbers(APART.join(flattened([side.word_codes for side in self.spoken])))
        tokens = np.flatnonzero(apart != ord(APART))
        return tokens - np.arange(len(tokens))

    def labels(self, table: Labels) -> Letters:
        known = np.frombuffer(table.letters, np.uint8)
        for code in set(self.codes[known[self.codes] == 0].tolist()):
            table[code]
        return known[self.codes]

    def any_near(self, flags: Flags, owner: Ints, start: Ints, end: Ints) -> Flags:
        """`any_in`, for spans that may reach past their own transcript."""
        first, last = self.starts[owner], self.ends[owner]
        return any_in(flags, np.clip(start, first, last), np.clip(end, first, last))


class Stack:
    def __init__(self, alignments: Sequence[Alignment]) -> None:
        self.alignments = alignments
        self.reference = Side([alignment.reference for alignment in alignments])
        self.hypothesis = Side([alignment.hypothesis for alignment in alignments])
        steps, runs = [one.steps for one in alignments], [one.runs for one in alignments]
        fields = _fields(steps)
        # For each step, its op's place in `OPS`.
        self.ops = np.frombuffer(bytes(map(_OP_NUMBERS.__getitem__, fields[::5])), np.int8)
        del fields[::5]
        self.steps, self.runs = self._spans(steps, fields), self._spans(runs, _fields(runs))

    @lazy
    def with_channels(self) -> dict[int, Alignment]:
        """By place, the alignments of which a side has several channels."""
        return {
            owner: one
            for owner, one in enumerate(self.alignments)
            if len(one.reference.streams) > 1 or len(one.hypothesis.streams) > 1
        }

    def steps_of(self, op: str) -> Spans:
        return self.steps.where(np.flatnonzero(self.ops == _OP_NUMBERS[op]))

    def rows(self, spans: Spans) -> list[list[int]]:
        """Each span's owner, and its positions as that alignment counts them."""
        owner, a, b, c, d = spans
        said, heard = self.reference.starts[owner], self.hypothesis.starts[owner]
        rows: list[list[int]] = np.column_stack(
            [owner, a - said, b - said, c - heard, d - heard]
        ).tolist()
        return rows

    def _spans(self, spans: Sequence[Sized], positions: Sequence[int]) -> Spans:
        owner = np.repeat(np.arange(len(spans)), list(map(len, spans)))
        a, b, c, d = _ints(positions).reshape(-1, 4).T
        said, heard = self.reference.starts[owner], self.hypothesis.starts[owner]
        return Spans(owner, a + said, b + said, c + heard, d + heard)


def _fields(spans: Iterable[Iterable[tuple[Any, ...]]]) -> list[Any]:
    return flattened(chain.from_iterable(spans))


def _numbers(codes: str) -> Ints:
    return np.frombuffer(codes.encode("utf-32-le", "surrogatepass"), "<u4")


def _ints(values: Sequence[int]) -> Ints:
    """Twice as quick as `np.array`."""
    return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)


def _letters(labels: Iterable[str]) -> Letters:
    return np.frombuffer("".join(labels).encode(), np.uint8)


def spread(start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every position in some spans: the span that it is in, and the position itself."""
    sizes = end - start
    span = np.repeat(np.arange(len(sizes)), sizes)
    return span, np.arange(len(span)) + (end - np.cumsum(sizes))[span]


def any_in(flags: Flags, start: Ints, end: Ints) -> Flags:
    """For each span, whether it holds a flagged token."""
    span, token = spread(start, end)
    found = np.zeros(len(start), bool)
    found[span[flags[token]]] = True
    return found


def among(labels: Letters, wanted: str) -> Flags:
    flags: Flags = np.logical_or.reduce([labels == ord(letter) for letter in wanted])
    return flags


def places_in(labels: Letters, order: str) -> Ints:
    """For each label, its place in `order`."""
    places = np.zeros(128, np.intp)
    places[_letters(order)] = range(len(order))
    return places[labels]
