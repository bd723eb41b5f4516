"""What errors did to the words that matter: slots, keywords, polarity and classes.

    details = word_details(stack)  # names and keywords come from the `Rules`

A field that is None was not measured, as for a language other than English. A row or a key that is
absent has counts of zero.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from callbench.scoring.alignment import align
from callbench.scoring.classes import WORD_CLASSES, classify, classify_each, count_classes
from callbench.scoring.confusions import count_confusions
from callbench.scoring.failure_kinds import failure_kinds
from callbench.scoring.keywords import Finders, KeywordCounts, count_keywords, finders
from callbench.scoring.polarity import Polarity, count_flips
from callbench.scoring.prepared import Prepared, prepare
from callbench.scoring.privacy import mark_private
from callbench.scoring.slot_errors import SLOT_KINDS, SlotCounts, count_slots, locate_slots
from callbench.scoring.stack import Rows, Stack
from callbench.text.phrases import Occurrence
from callbench.text.slots import Mention

__all__ = [
    "SLOT_KINDS",
    "WORD_CLASSES",
    "Details",
    "KeywordCounts",
    "Landmarks",
    "Polarity",
    "SlotCounts",
    "find_landmarks",
    "word_details",
]


@dataclass(frozen=True, slots=True)
class Details:
    # These three have an entry for each alignment.
    failure_kinds: Sequence[Mapping[str, tuple[int]]]
    slots: Sequence[Mapping[str, SlotCounts]] | None  # by kind
    keywords: Sequence[Mapping[str, KeywordCounts]]  # by keyword, as the user wrote it
    polarity: Rows | None
    classes: Rows | None  # they add up to each alignment's counts
    confusions: Rows


class Landmarks(NamedTuple):
    """All that can be worked out from the reference alone."""

    counted: Prepared  # under the chosen normaliser
    # Slots, keywords and polarity are about meaning, so they always go by the fair normaliser.
    fair: Prepared
    keywords: Sequence[Occurrence]
    slots: Sequence[Mention] = ()
    counted_slots: Sequence[Mention] = ()  # the same, with their spans in the counted tokens

    @property
    def classes(self) -> str:
        """A letter for each counted token. Empty in another language."""
        return classify(self.counted, self.counted_slots) if self.fair.rules.english else ""


def find_landmarks(reference: Prepared, listed: Finders | None = None) -> Landmarks:
    """`listed` spares looking up the rules' `finders` for each of many references."""
    rules, fair = reference.rules, reference
    if rules.normaliser != "fair":
        fair = prepare(reference.transcript, rules.fair)
    names, finder = listed or finders(rules)
    keywords = finder.find(fair) if finder else ()
    if not rules.english:
        return Landmarks(reference, fair, keywords)
    slots = counted = locate_slots(fair, names)
    if fair is not reference:
        counted = [_on_words(slot, fair, reference) for slot in slots]
    return Landmarks(reference, fair, keywords, slots, counted)


def _on_words(slot: Mention, fair: Prepared, plain: Prepared) -> Mention:
    first, last = fair.word_index(slot.start), fair.word_index(slot.end - 1)
    return slot._replace(start=plain.word_starts[first], end=plain.word_starts[last + 1])


def word_details(stack: Stack) -> Details:
    """All of the alignments were made under the same rules."""
    references, fair = stack.reference, stack
    rules = references.transcripts[0].rules
    listed = finders(rules)
    by_reference = [find_landmarks(reference, listed) for reference in references.transcripts]
    landmarks = list(map(by_reference.__getitem__, references.places.tolist()))
    if rules.normaliser != "fair":
        heard = (prepare(one.hypothesis.transcript, rules.fair) for one in stack.alignments)
        fair = Stack(list(map(align, [own.fair for own in landmarks], heard)))
    keywords = [
        count_keywords(alignment, own.keywords, listed.keywords) if listed.keywords else {}
        for alignment, own in zip(fair.alignments, landmarks, strict=True)
    ]
    kinds = failure_kinds(fair)
    if not rules.english:
        return Details(kinds, None, keywords, None, None, count_confusions(stack))
    slots = [own.counted_slots for own in by_reference]
    classes = classify_each(references, slots)
    private = mark_private(references, slots, classes)
    return Details(
        kinds,
        count_slots(fair, [own.slots for own in landmarks], listed.names),
        keywords,
        count_flips(fair),
        count_classes(stack, classes),
        count_confusions(stack, classes, private),
    )
