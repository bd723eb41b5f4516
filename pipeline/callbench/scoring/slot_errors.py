"""Pairing a call's slots through its alignment, and counting what became of each."""

import re
from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, compress, count, pairwise, starmap
from typing import NamedTuple

from callbench.records import Turn
from callbench.scoring.alignment import Alignment, Run
from callbench.scoring.caches import Memo
from callbench.scoring.keywords import Finder
from callbench.scoring.labels import Labels
from callbench.scoring.prepared import Prepared
from callbench.scoring.stack import Stack, among, spread
from callbench.text.phrases import outermost
from callbench.text.slots import VALUE_WORDS, Mention, find_mentions, is_anchor
from callbench.text.slots.passage import CUE_REACH, word_tokens
from callbench.text.slots.quantities import PREFIXES
from callbench.text.slots.times import NAMED_HOURS
from callbench.text.word_classes import NUMBER_WORDS

SLOT_KINDS = ("amount", "date", "time", "percent", "digits", "id", "name")
# Among errors the alignment can slip, so the same value this many tokens away is the same slot.
_SLIP = 3
# Longer than a breath: the speaker has finished, or the other party has spoken.
_PAUSE_S = 1.5

_is_anchor = Memo(is_anchor).__getitem__


def _label(said: Sequence[str]) -> str:
    """'n' for a number, 'v' for another word that can change a value, '.' for the rest."""
    token = said[0]
    if token in NUMBER_WORDS or token in NAMED_HOURS:
        return "n"
    return "v" if token in VALUE_WORDS or (len(token) == 1 and token not in "ai") else "."


_VALUES = Labels(_label)


class SlotCounts(NamedTuple):
    """The slot error rate is `errors / judged`."""

    judged: int = 0  # reference slots, less the ambiguous ones
    substituted: int = 0
    deleted: int = 0
    inserted: int = 0
    ambiguous: int = 0  # the reference leaves the value open, so neither right nor wrong
    # Substituted by another valid value. A share of the corrupted: `substituted + deleted`.
    other_valid: int = 0

    @property
    def errors(self) -> int:
        return self.substituted + self.deleted + self.inserted


class SlotFault(NamedTuple):
    """One thing that went wrong, and the slots that it happened to."""

    kind: str
    outcome: str  # a field of `SlotCounts`
    said: Mention | None
    heard: Sequence[Mention]


def locate_slots(
    side: Prepared, names: Finder | None, near: Iterable[int] | None = None
) -> list[Mention]:
    """The slots around some words, or all of them, in order and with their spans in tokens."""
    if near is None:
        near = compress(count(), map(_is_anchor, side.words))
    found = []
    if near := list(near):
        breaks = _breaks(side) if len(side.turns) > 1 else ()
        for start, end, kind, value, others in find_mentions(side.words, side.rules, near, breaks):
            start, end = side.word_starts[start], side.word_starts[end]
            if start < end:
                slot = Mention(start, end, kind, value, others)
                found.append(_as_confirmed(slot, side) if others else slot)
    if names:
        found += [Mention(a, b, "name", name) for a, b, name in outermost(names.find(side))]
        found.sort()
    return found


def _breaks(side: Prepared) -> set[int]:
    return set(compress(side.turn_starts[1:], starmap(_apart, pairwise(side.turns))))


def _apart(before: Turn, after: Turn) -> bool:
    """Whether no slot runs from one turn into the next. A number may go on after a pause."""
    if (before.speaker, before.channel) != (after.speaker, after.channel):
        return True
    if before.end_s is None or after.start_s is None or after.start_s - before.end_s < _PAUSE_S:
        return False
    return not any(map(_is_anchor, after.words[:2]))


def _as_confirmed(slot: Mention, side: Prepared) -> Mention:
    """An ambiguous amount takes the value that a transcriber tagged it with: "MONEY=1.50 USD"."""
    value = (side.word(slot.start).entity or "").partition("=")[2]
    return slot._replace(value=value, others=()) if value in (slot.value, *slot.others) else slot


def count_slots(
    stack: Stack, said: Sequence[Sequence[Mention]], names: Finder | None
) -> list[Mapping[str, SlotCounts]]:
    """For each alignment, given its reference's slots: the counts of each kind."""
    return [
        _counted(alignment, slots, stray, names) if slots or stray or names else {}
        for alignment, slots, stray in zip(
            stack.alignments, said, _wrong_values(stack), strict=True
        )
    ]


def slot_faults(
    alignment: Alignment, said: Sequence[Mention], names: Finder | None
) -> Iterable[SlotFault]:
    """The errors that `count_slots` counts, one by one."""
    return _errors(alignment, said, _wrong_values(Stack([alignment]))[0], names)


def wrong_slots(
    stack: Stack, said: Sequence[Sequence[Mention]], names: Finder | None
) -> list[list[Run]]:
    """For each alignment, where each error that `count_slots` counts lies on both sides."""
    return [
        [
            _place(fault, alignment)
            for fault in _errors(alignment, slots, stray, names)
            if fault.outcome != "other_valid"
        ]
        for alignment, slots, stray in zip(
            stack.alignments, said, _wrong_values(stack), strict=True
        )
    ]


def _place(fault: SlotFault, alignment: Alignment) -> Run:
    heard = [slot[:2] for slot in fault.heard]
    if fault.said:
        heard.append(alignment.hyp_span(*fault.said[:2]))
    start, end = min(start for start, _ in heard), max(end for _, end in heard)
    said = fault.said[:2] if fault.said else alignment.ref_span(start, end)
    return *said, start, end


def _wrong_values(stack: Stack) -> list[list[int]]:
    """For each alignment, the wrong tokens of the hypothesis that could change a value."""
    side, runs = stack.hypothesis, stack.runs
    labels = side.labels(_VALUES)
    run, tokens = spread(runs.hyp_start, runs.hyp_end)
    valued = among(labels[tokens], "nv")
    owners, tokens = runs.owner[run[valued]], tokens[valued]
    # A stray "may" or "oh" makes no slot without a number near it.
    near = side.any_near(among(labels, "n"), owners, tokens - _SLIP, tokens + _SLIP + 1)
    found: list[list[int]] = [[] for _ in stack.alignments]
    own_tokens = tokens - side.starts[owners]
    for owner, token in zip(owners[near].tolist(), own_tokens[near].tolist(), strict=True):
        found[owner].append(token)
    return found


def _counted(
    alignment: Alignment, said: Sequence[Mention], stray: Sequence[int], names: Finder | None
) -> Mapping[str, SlotCounts]:
    outcomes = [(slot.kind, "ambiguous" if slot.others else "judged") for slot in said]
    if alignment.counts.errors:
        outcomes += [fault[:2] for fault in _errors(alignment, said, stray, names)]
    tallies: dict[str, dict[str, int]] = {}
    for kind, outcome in outcomes:
        tally = tallies.setdefault(kind, {})
        tally[outcome] = tally.get(outcome, 0) + 1
    return {kind: SlotCounts(**tally) for kind, tally in tallies.items()}


def _errors(
    alignment: Alignment, said: Sequence[Mention], stray: Sequence[int], names: Finder | None
) -> Iterable[SlotFault]:
    facing = {
        slot: alignment.hyp_span(slot.start, slot.end)
        for slot in said
        if not alignment.ref_correct(slot.start, slot.end)
    }
    # The hypothesis's slots are read only where they could differ from the reference's.
    near = sorted(set(stray).union(*starmap(range, facing.values())))
    heard = locate_slots(alignment.hypothesis, names, map(alignment.hypothesis.word_index, near))
    if not facing and not heard:
        return
    heard_at, said_at = _Index(heard), _Index(said)

    def faced(other: Mention) -> list[Mention]:
        near = said_at.rivals(other, *alignment.ref_span(other.start, other.end))
        return [slot for slot in near if _overlap(alignment.hyp_span(slot.start, slot.end), other)]

    paired: set[Mention] = set()
    wrong = []
    for slot, (start, end) in facing.items():
        for other in heard_at.rivals(slot, start - _SLIP, end + _SLIP):
            if other in paired or not _agree(slot, other):
                continue
            slipped = not alignment.hyp_correct(other.start, other.end)
            if _overlap((start, end), other) or (slipped and not faced(other)):
                paired.add(other)
                break
        else:
            wrong.append(slot)
    spare = set(heard) - paired
    for slot in wrong:
        others = [other for other in heard_at.rivals(slot, *facing[slot]) if other in spare]
        paired.update(others)
        if not slot.others:
            for kind, outcome in _corruption(alignment, slot, others, facing[slot]):
                yield SlotFault(kind, outcome, slot, others)
    changed = set(facing)
    for other in heard:
        if other in paired or alignment.hyp_correct(other.start, other.end):
            continue
        # Words added to a slot that was itself heard right: one more digit, "minus", "p m".
        intact = [slot for slot in faced(other) if slot not in changed]
        if not intact:
            if not _said_alike(alignment, other):
                yield SlotFault(other.kind, "inserted", None, [other])
        elif not any(_agree(slot, other) or slot.others for slot in intact):
            changed.add(intact[0])
            for kind, outcome in _substitution(intact[0], other):
                yield SlotFault(kind, outcome, intact[0], [other])


class _Index:
    """Slots in order, found by position."""

    def __init__(self, slots: Sequence[Mention]) -> None:
        self._slots = slots
        self._ends = list(accumulate((slot.end for slot in slots), max))

    def rivals(self, of: Mention, start: int, end: int) -> Iterable[Mention]:
        """The slots in a span that could pair with this one. A name pairs only with a name."""
        for index in range(bisect_left(self._ends, start + 1), len(self._slots)):
            slot = self._slots[index]
            if slot.start >= end:
                break
            if start < min(end, slot.end) and (slot.kind == "name") == (of.kind == "name"):
                yield slot


def _overlap(span: tuple[int, int], slot: Mention) -> bool:
    return slot.start < span[1] and slot.end > span[0]


def _agree(said: Mention, heard: Mention) -> bool:
    return (said.value == heard.value and said.kind == heard.kind) or said.value in heard.others


def _reread(
    frame: Prepared, slot: Mention, side: Prepared, facing: tuple[int, int]
) -> list[Mention]:
    """The slots in one side's words, were they set among the other's in place of `slot`.

    A misheard cue, as in "the cold is 4 1 2", does not change the value that follows it. Nor does
    a currency sign, which people and engines write where nobody said it: "ten million" for
    "$10 million".
    """
    if facing[0] == facing[1]:
        return []
    first, last = frame.word_index(slot.start), frame.word_index(slot.end - 1) + 1
    before = frame.words[max(first - CUE_REACH, 0) : first]
    middle = side.words[side.word_index(facing[0]) : side.word_index(facing[1] - 1) + 1]
    after = frame.words[last : last + 1]
    if slot.kind == "amount" and not PREFIXES.keys().isdisjoint(word_tokens(frame.words[first])):
        middle, after = [*middle[:-1], middle[-1].rstrip(",.?!;")], [slot.value[-3:]]
    words = [*before, *middle, *after]
    inside = range(len(before), len(before) + len(middle))
    found = find_mentions(words, frame.rules, inside)
    return [other for other in found if _overlap((inside.start, inside.stop), other)]


def _said_alike(alignment: Alignment, heard: Mention) -> bool:
    """Whether the reference has the same value, and lacks only the cue that made it a slot."""
    if heard.kind == "name":
        return False
    facing = alignment.ref_span(heard.start, heard.end)
    said = _reread(alignment.hypothesis, heard, alignment.reference, facing)
    return any(_agree(heard, slot) for slot in said)


def _corruption(
    alignment: Alignment, slot: Mention, heard: Sequence[Mention], facing: tuple[int, int]
) -> Iterable[tuple[str, str]]:
    hypothesis = alignment.hypothesis
    remains = hypothesis.codes[slice(*facing)]
    if slot.kind != "name":
        remains = remains.translate(_VALUES).replace("v", ".").strip(".")
        # A percentage says what it is, so it never rested on a cue.
        if remains and slot.kind != "percent" and all(other.kind != slot.kind for other in heard):
            reread = _reread(alignment.reference, slot, hypothesis, facing)
            if any(_agree(slot, other) for other in reread):
                return
            heard = heard or reread
    if len(heard) == 1:
        yield from _substitution(slot, heard[0])
    else:  # broken into several values, or into something that is no value
        yield slot.kind, "substituted" if heard or remains else "deleted"


def _substitution(said: Mention, heard: Mention) -> Iterable[tuple[str, str]]:
    yield said.kind, "substituted"
    if _could_pass_for(said, heard):
        yield said.kind, "other_valid"


def _could_pass_for(said: Mention, heard: Mention) -> bool:
    """Whether a check of its format would accept the wrong value."""
    if said.kind != heard.kind:
        return False
    if said.kind in ("digits", "id"):
        return _shape(said.value) == _shape(heard.value)
    if said.kind == "date":
        whole = re.fullmatch(r"([0-9]{4}|-)-([0-9]{2})-([0-9]{2})", heard.value)
        # With no year, any leap year will do.
        year = int(whole[1].replace("-", "2000")) if whole else 0
        exists = not whole or int(whole[3]) <= monthrange(year, int(whole[2]))[1]
        return exists and _shape(said.value) == _shape(heard.value)
    return True


def _shape(value: str) -> str:
    return re.sub("[A-Z]", "A", re.sub("[0-9]", "9", value))
