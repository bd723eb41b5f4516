"""Confusion pairs: what was said, and what was heard in its place."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from callbench.arrays import Ints, named, naturals, offsets, texts, to_numpy
from callbench.scoring.classes import CLASS_NAMES, WORD_LABELS
from callbench.scoring.privacy import are_safe
from callbench.scoring.stack import Letters, Rows, Side, Spans, Stack, places_in, spread
from callbench.scoring.vocabulary import TOKEN_OF

# A longer run of errors is a lost or invented passage, and says nothing about any one word.
_MAX_PHRASE = 4
_WEIGHTS = "pndxof"


def count_confusions(
    stack: Stack, classes: Letters | None = None, private: Letters | None = None
) -> Rows:
    """A row for each alignment's words heard as others, in the order in which they first come.

    The words are in lower case, and one side is "" for a deletion or an insertion. `safe` is
    whether the pair may appear in a report that gets emailed. That depends on the words around it,
    so one pair can come both ways: show and count only the safe ones there. Without `classes`, as
    in another language, each is of the class "other" and none is safe.
    """
    spans = _spans(stack.runs.up_to(_MAX_PHRASE))
    said = _phrases(stack.reference, spans.ref_start, spans.ref_end)
    heard = _phrases(stack.hypothesis, spans.hyp_start, spans.hyp_end)
    if classes is None or private is None:
        weights = np.full_like(spans.owner, _WEIGHTS.index("o"))
        safe = np.zeros(len(weights), bool)
    else:
        weights, safe = _weights(stack, spans, classes), are_safe(stack, spans, private)
    keys = (spans.owner, to_numpy(said.indices), to_numpy(heard.indices), weights, safe)
    sizes = [int(key.max(initial=0)) + 1 for key in keys]
    _, firsts, counts = np.unique(
        np.ravel_multi_index(keys, sizes), return_index=True, return_counts=True
    )
    order = np.argsort(firsts)
    rows = firsts[order]
    return Rows(
        spans.owner[rows],
        {
            "reference": said.take(naturals(rows)),
            "hypothesis": heard.take(naturals(rows)),
            "word_class": named(weights[rows], texts([CLASS_NAMES[key] for key in _WEIGHTS])),
            "safe": naturals(safe[rows]),
            "count": naturals(counts[order]),
        },
    )


def _spans(runs: Spans) -> Spans:
    """Word by word where the two sides are as long as each other, and otherwise as phrases."""
    even = runs.ref_size == runs.hyp_size
    run, offset = spread(np.zeros_like(runs.owner), np.where(even, runs.ref_size, 1))
    owner, a, b, c, d = runs.where(run)
    a, c = a + offset, c + offset
    return Spans(owner, a, np.where(even[run], a + 1, b), c, np.where(even[run], c + 1, d))


def _phrases(side: Side, start: Ints, end: Ints) -> pa.DictionaryArray:
    distinct, places = np.unique(side.codes[spread(start, end)[1]], return_inverse=True)
    tokens = texts([TOKEN_OF[chr(code)] for code in distinct.tolist()]).take(naturals(places))
    phrases = pa.ListArray.from_arrays(naturals(offsets(end - start)), tokens)
    return pc.binary_join(phrases, texts([" "])[0]).dictionary_encode()


def _weights(stack: Stack, spans: Spans, classes: Letters) -> Ints:
    """A phrase takes the class of its weightiest word, which is the reference's if it has any."""
    weights = np.full_like(spans.owner, len(_WEIGHTS))
    inserted_end = np.where(spans.ref_size, spans.hyp_start, spans.hyp_end)
    for labels, start, end in (
        (classes, spans.ref_start, spans.ref_end),
        (stack.hypothesis.labels(WORD_LABELS), spans.hyp_start, inserted_end),
    ):
        span, token = spread(start, end)
        np.minimum.at(weights, span, places_in(labels[token], _WEIGHTS))
    return weights
