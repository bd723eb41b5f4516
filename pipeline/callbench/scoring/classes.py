"""Errors by the class of word that they fall on. The classes add up to the call's counts."""

from collections.abc import Iterable, Sequence
from itertools import compress, count

import numpy as np

from callbench.arrays import Ints, named, naturals, texts
from callbench.scoring.labels import Labels
from callbench.scoring.prepared import Prepared
from callbench.scoring.stack import Letters, Rows, Side, Spans, Stack, places_in, spread
from callbench.text.slots import Mention
from callbench.text.word_classes import CALENDAR_WORDS, FUNCTION_WORDS, NEGATIONS, NUMBER_WORDS

CLASS_NAMES = {
    "n": "numbers",
    "d": "dates and times",
    "p": "names",
    "x": "negations",
    "f": "function words",
    "o": "other",
}
WORD_CLASSES = tuple(CLASS_NAMES.values())
_CLASS_OF_SLOT = {"date": "d", "time": "d", "name": "p"}  # every other kind is a number
# The entity classes of OntoNotes, which spaCy and Rev's references use, and of CoNLL.
_CLASS_OF_ENTITY = {
    entity: label
    for label, entities in {
        "n": "CARDINAL ORDINAL MONEY PERCENT QUANTITY ALPHANUMERIC RANGE NUMBER PHONE",
        "d": "DATE TIME YEAR",
        "p": "PERSON PER NAME ORG ORGANIZATION GPE LOC LOCATION FAC NORP PRODUCT EVENT WORK_OF_ART",
    }.items()
    for entity in entities.split()
}


def _label(said: Sequence[str]) -> str:
    for label, words in (("x", NEGATIONS), ("d", CALENDAR_WORDS), ("n", NUMBER_WORDS)):
        if not words.isdisjoint(said):
            return label
    return "f" if FUNCTION_WORDS.issuperset(said) else "o"


WORD_LABELS = Labels(_label)


def classify(reference: Prepared, slots: Iterable[Mention]) -> str:
    """`classify_each`, for one transcript."""
    return classify_each(Side([reference]), [slots]).tobytes().decode()


def classify_each(references: Side, slots: Iterable[Iterable[Mention]]) -> Letters:
    """A key of `CLASS_NAMES` for each token. A slot outranks an entity tag, and that the word."""
    labels = bytearray(references.labels(WORD_LABELS).tobytes())
    starts = references.bounds.tolist()
    for first, reference, own in zip(starts, references.transcripts, slots, strict=False):
        spans = _entities(reference)
        for slot in own:
            spans.append((slot.start, slot.end, _CLASS_OF_SLOT.get(slot.kind, "n")))
        for start, end, label in spans:
            labels[first + start : first + end] = label.encode() * (end - start)
    return np.frombuffer(labels, np.uint8)


def _entities(reference: Prepared) -> list[tuple[int, int, str]]:
    spans = []
    for number, turn in enumerate(reference.turns):
        if entities := turn.word_entities:
            starts, first = reference.word_starts, reference.turn_starts[number]
            for word, entity in zip(
                compress(count(first), entities), filter(None, entities), strict=True
            ):
                if label := _CLASS_OF_ENTITY.get(entity.upper()):
                    spans.append((starts[word], starts[word + 1], label))
    return spans


def count_classes(stack: Stack, classes: Letters) -> Rows:
    """A row for each class that an alignment has. `classes` are those of the stack's references.

    An insertion has no reference word, so it takes the class of the word inserted.
    """
    reference, order = stack.reference, "".join(CLASS_NAMES)

    def tally(labels: Letters, owner: Ints, start: Ints, end: Ints) -> Ints:
        span, token = spread(start, end)
        cells = owner[span] * len(order) + places_in(labels[token], order)
        return np.bincount(cells, minlength=len(stack.alignments) * len(order))

    def of_reference(steps: Spans) -> Ints:
        return tally(classes, steps.owner, steps.ref_start, steps.ref_end)

    bounds, inserted = reference.bounds, stack.steps_of("insert")
    by_transcript = tally(classes, np.arange(len(bounds) - 1), bounds[:-1], bounds[1:])
    heard = stack.hypothesis.labels(WORD_LABELS)
    counts = {
        "ref_words": by_transcript.reshape(-1, len(order))[reference.places].ravel(),
        "substitutions": of_reference(stack.steps_of("replace")),
        "deletions": of_reference(stack.steps_of("delete")),
        "insertions": tally(heard, inserted.owner, inserted.hyp_start, inserted.hyp_end),
    }
    rows = np.flatnonzero(counts["ref_words"] + counts["insertions"])
    columns = {"word_class": named(rows % len(order), texts(WORD_CLASSES))}
    columns |= {name: naturals(column[rows]) for name, column in counts.items()}
    return Rows(rows // len(order), columns)
