"""Each word error of an alignment, with the classes that the report counts it under."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from callbench.scoring.alignment import Alignment, Run, align
from callbench.scoring.classes import CLASS_NAMES, WORD_LABELS
from callbench.scoring.details import Landmarks
from callbench.scoring.keywords import finders
from callbench.scoring.polarity import flipped_runs
from callbench.scoring.prepared import Prepared, prepare
from callbench.scoring.slot_errors import wrong_slots
from callbench.scoring.stack import Stack

# An error has one class of word, and may also have done any of these.
HARMS = SLOTS, FLIPS, KEYWORDS = "slots", "polarity flips", "keywords"
ERROR_CLASSES = (*HARMS, *CLASS_NAMES.values())
_BITS = {name: 1 << place for place, name in enumerate(ERROR_CLASSES)}
_OPS = {"replace": "s", "delete": "d", "insert": "i"}


class Mark(NamedTuple):
    op: str  # "s", "d" or "i"
    classes: int  # a bit for each of `ERROR_CLASSES`
    token: int  # the reference's, or for an insertion the hypothesis's
    said: str
    heard: str


def mark_errors(alignments: Sequence[Alignment], landmarks: Landmarks) -> list[list[Mark]]:
    """For each engine's alignment with one reference."""
    rules, fair = landmarks.fair.rules, alignments
    if alignments[0].reference is not landmarks.fair:
        heard = (prepare(alignment.hypothesis.transcript, rules) for alignment in alignments)
        fair = [align(landmarks.fair, hypothesis) for hypothesis in heard]
    harms = {KEYWORDS: [list(_wrong_keywords(alignment, landmarks)) for alignment in fair]}
    if rules.english:
        stack = Stack(fair)
        harms[SLOTS] = wrong_slots(stack, [landmarks.slots] * len(fair), finders(rules).names)
        harms[FLIPS] = flipped_runs(stack)
    marked = []
    for row, alignment in enumerate(alignments):
        said: dict[int, int] = {}
        written: dict[int, int] = {}
        for name, runs in harms.items():
            for a, b, c, d in runs[row]:
                _tag(said, _same_words(fair[row].reference, a, b, alignment.reference), name)
                _tag(written, _same_words(fair[row].hypothesis, c, d, alignment.hypothesis), name)
        marked.append(list(_marks(alignment, landmarks.classes, said, written)))
    return marked


def _wrong_keywords(alignment: Alignment, landmarks: Landmarks) -> Iterator[Run]:
    """Errors within a keyword that was said, or within one that was written."""
    for start, end, _ in landmarks.keywords:
        if not alignment.ref_correct(start, end):
            yield start, end, *alignment.hyp_span(start, end)
    finder = finders(landmarks.fair.rules).keywords
    for start, end, _ in finder.find(alignment.hypothesis) if finder else ():
        if not alignment.hyp_correct(start, end):
            yield *alignment.ref_span(start, end), start, end


def _same_words(fair: Prepared, start: int, end: int, counted: Prepared) -> range:
    """The fair normaliser's tokens as those of the normaliser that counts."""
    if fair is counted or start == end:
        return range(start, end)
    first, last = fair.word_index(start), fair.word_index(end - 1)
    return range(counted.word_starts[first], counted.word_starts[last + 1])


def _tag(bits: dict[int, int], tokens: Iterable[int], name: str) -> None:
    for token in tokens:
        bits[token] = bits.get(token, 0) | _BITS[name]


def _marks(
    alignment: Alignment, classes: str, said: dict[int, int], written: dict[int, int]
) -> Iterator[Mark]:
    """`classes` has a letter for each reference token, or is empty in another language."""
    reference, hypothesis = alignment.reference, alignment.hypothesis
    labels = hypothesis.codes.translate(WORD_LABELS) if reference.rules.english else ""

    def word_class(letters: str, token: int) -> int:
        return _BITS[CLASS_NAMES[letters[token]]] if letters else 0

    for op, a, b, c, d in alignment.steps:
        if op == "insert":
            for token in range(c, d):
                bits = word_class(labels, token) | written.get(token, 0)
                yield Mark("i", bits, token, "", hypothesis.tokens[token])
        elif op in _OPS:
            for token in range(a, b):
                # A wrong digit may face more or fewer tokens, and the last takes what is left.
                start = min(c + token - a, d)
                end = d if token == b - 1 else min(start + 1, d)
                bits = word_class(classes, token) | said.get(token, 0)
                for other in range(start, end):
                    bits |= written.get(other, 0)
                heard = hypothesis.text(start, end)
                yield Mark(_OPS[op], bits, token, reference.tokens[token], heard)
