"""Each engine's marked words, slots and utterances, gathered over a set of calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from callbench.analysis.confidence.findings import Figure
from callbench.analysis.findings import Rate
from callbench.analysis.tallies import rates
from callbench.analysis.workers import in_workers
from callbench.arrays import Flags
from callbench.formats.transcripts import as_reference, read_transcript
from callbench.machine import uncollected
from callbench.records import Call, Transcript
from callbench.scoring.alignment import align, prepare
from callbench.scoring.confidence.marking import Marked, Slots, Utterances, Words, answer_key, mark
from callbench.scoring.confidence.measures import Items
from callbench.stats.intervals import Design, Interval
from callbench.stats.resampling import Floats
from callbench.text.rules import Rules

Columns = TypeVar("Columns", Words, Slots, Utterances)


@dataclass
class Heard:
    """One engine on all the calls."""

    marked: dict[str, Marked] = field(default_factory=dict)  # by call_id
    failed: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)


def mark_calls(
    references: Mapping[str, Path], hypotheses: Mapping[str, Mapping[str, Path]], rules: Rules
) -> dict[str, Heard]:
    """A call with no transcript, or a failed one, is marked as all deleted."""
    calls = [
        (path, [files.get(call_id) for files in hypotheses.values()])
        for call_id, path in references.items()
    ]
    found = {name: Heard() for name in hypotheses}
    with in_workers(partial(_mark_call, replace(rules, normaliser="fair")), calls) as results:
        for call_id, engines in zip(references, results, strict=True):
            for heard, (marked, failed, model) in zip(found.values(), engines, strict=True):
                heard.marked[call_id] = marked
                if failed:
                    heard.failed.add(call_id)
                elif model:
                    heard.models.add(model)
    return found


@uncollected()
def _mark_call(
    rules: Rules, call: tuple[Path, Sequence[Path | None]]
) -> list[tuple[Marked, bool, str | None]]:
    """For each engine: its marks, whether it failed, and the model that it named."""
    path, files = call
    reference = prepare(as_reference(read_transcript(path), path), rules)
    key, engines = answer_key(reference), []
    for file in files:
        written = read_transcript(file) if file else Transcript()
        marked = mark(align(reference, prepare(written, rules)), key)
        engines.append((marked, not file or bool(written.failure), written.model))
    return engines


@dataclass(frozen=True)
class Pooled(Generic[Columns]):
    """The items of many calls, end to end."""

    columns: Columns
    items: Items

    def where(self, keep: Flags) -> "Pooled[Columns]":
        columns: Sequence[Any] = self.columns
        kept = type(self.columns)(*(column[keep] for column in columns))
        return Pooled(kept, self.items.where(keep))

    def rate(self, chosen: Flags) -> Rate:
        return share(self.items.design, self.items.by_call(chosen), self.items.by_call())


@dataclass(frozen=True)
class Half:
    """One engine on the development set, or on the holdout. Counts have a value for each call."""

    words: Pooled[Words]
    slots: Pooled[Slots]
    stretches: Pooled[Utterances]
    sentences: Pooled[Utterances]
    errors: Floats
    deletions: Floats
    slots_said: Floats
    slots_missed: Floats

    @classmethod
    def of(cls, heard: Heard, calls: Sequence[Call]) -> "Half":
        design, weights = Design.of(calls), np.array([call.weight for call in calls])

        def pooled(parts: Sequence[Columns]) -> Pooled[Columns]:
            owners = np.repeat(np.arange(len(parts)), [len(part.confidence) for part in parts])
            columns = type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))
            return Pooled(columns, Items(design, weights, owners))

        marked = (heard.marked[call.call_id] for call in calls)
        words, slots, stretches, sentences, *counts = zip(*marked, strict=True)
        return cls(
            pooled(words),
            pooled(slots),
            pooled(stretches),
            pooled(sentences),
            *np.array(counts, float),
        )


def share(design: Design, counts: Floats, totals: Floats) -> Rate:
    """From a count and a total for each call."""
    return rates(design, counts[None], totals[None], share=True)[0]


def figure(interval: Interval) -> Figure:
    """Rounded, so that the last bits of a sum do not differ from one machine to the next."""
    estimate, low, high = interval
    return Figure(round(estimate, 9), low and round(low, 9), high and round(high, 9))
