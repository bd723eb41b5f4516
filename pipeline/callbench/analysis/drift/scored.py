"""One side's score tables, as a count for each engine and call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from callbench.analysis.drift.sides import Side
from callbench.analysis.drift.verdicts import Metrics
from callbench.analysis.scores import Scores
from callbench.analysis.tables import ERROR_KINDS, coded, counts_in, is_filled
from callbench.analysis.tallies import Tally
from callbench.analysis.words import SLOT_ERRORS
from callbench.errors import InputError, listing
from callbench.records import Call
from callbench.stats.changes import Counts
from callbench.stats.intervals import Design, Indices
from callbench.stats.resampling import Floats

_TABLES = ("calls", "slots", "polarity", "confusions")


@dataclass(frozen=True)
class Scored:
    calls: Sequence[Call]
    design: Design
    # By engine and table.
    tallies: Mapping[str, Mapping[str, Tally]]

    @classmethod
    def of(cls, scores: Scores, calls: Sequence[Call], engines: Sequence[str]) -> "Scored":
        positions = {call.call_id: position for position, call in enumerate(calls)}
        tallies = {}
        for engine in engines:
            own = {name: Tally.of(scores.tables[name], [engine], positions) for name in _TABLES}
            rows = np.bincount(own["calls"].calls, minlength=len(calls))
            if wrong := [calls[at].call_id for at in np.flatnonzero(rows != 1).tolist()]:
                raise InputError(
                    f"Engine '{engine}' does not have exactly one score of {listing(wrong)}. "
                    "Score it again."
                )
            tallies[engine] = own
        return cls(calls, Design.of(calls), tallies)

    def metrics(self, engine: str) -> Metrics:
        calls, slots, polarity, _ = (self.tallies[engine][name] for name in _TABLES)
        failed = calls.spread(is_filled(calls.table["failure"]))

        def counts(tally: Tally, tops: Sequence[str], *bottoms: str) -> Counts:
            return Counts(self.design, tally.sum(*tops)[0], tally.sum(*bottoms)[0])

        return {
            "wer": counts(calls, ERROR_KINDS, "ref_words"),
            "slots": counts(slots, SLOT_ERRORS, "judged"),
            "flips": counts(polarity, ("to_positive", "to_negative"), "negatives", "positives"),
            "failures": Counts(self.design, failed[0], np.ones(len(self.calls))),
        }

    def errors(self, engine: str) -> list[Floats]:
        """Enough of each call's errors to tell one transcript from another."""
        calls, confusions = self.tallies[engine]["calls"], self.tallies[engine]["confusions"]
        shape = [calls.sum(column)[0] for column in (*ERROR_KINDS, "char_errors")]
        codes, heard = coded(confusions.table["hypothesis"])
        # Under 2**24, so that their sums stay exact.
        marks = np.array([hash(words) % (1 << 24) for words in heard], dtype=float)[codes]
        shape.append(confusions.spread(marks * counts_in(confusions.table["count"]))[0])
        return shape + [counts.tops for counts in self.metrics(engine).values()]


def counted_calls(side: Side) -> list[Call]:
    """A diagnostic call was picked, not drawn, and so says nothing about the traffic."""
    calls = (call for call in side.study.calls if call.part != "diagnostic")
    return sorted(calls, key=lambda call: call.call_id)


def reference_hashes(scores: Scores) -> dict[str, str]:
    ids, hashes = (scores.tables["calls"][n].to_pylist() for n in ("call_id", "reference_sha256"))
    return dict(zip(ids, hashes, strict=True))


@dataclass(frozen=True)
class Cells:
    """The combinations of the strata that two sets of calls share the names of."""

    strata: Sequence[Mapping[str, str]]
    # For each side's calls, the position of their cell in `strata`.
    numbers: tuple[Indices, Indices]

    @classmethod
    def of(cls, old: Sequence[Call], new: Sequence[Call]) -> "Cells":
        names = [name for name in old[0].strata if name in new[0].strata]
        keys = [[tuple(c.strata.get(n, "") for n in names) for c in side] for side in (old, new)]
        number = {key: at for at, key in enumerate(sorted({*keys[0], *keys[1]}))}
        first, second = (np.array([number[key] for key in side], np.intp) for side in keys)
        return cls([dict(zip(names, key, strict=True)) for key in number], (first, second))
