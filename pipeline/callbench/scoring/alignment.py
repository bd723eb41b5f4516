"""Long-form alignment of a hypothesis with its reference.

    reference = prepare(transcript, rules)          # once for all engines
    alignment = align(reference, prepare(other, rules))
    alignment.counts, alignment.runs, alignment.columns(), plain_errors(reference, hypothesis)

Every position here counts tokens of a `Prepared`, which traces each to its word.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import eq, itemgetter

from rapidfuzz.distance import Levenshtein

from callbench.scoring.caches import lazy
from callbench.scoring.channels import align_channels, relabelled
from callbench.scoring.counts import ErrorCounts, Step, count_errors
from callbench.scoring.first_pass import first_pass_errors
from callbench.scoring.prepared import Prepared, prepare
from callbench.scoring.runs import char_errors, pair_by_spelling
from callbench.scoring.streams import align_streams

__all__ = ["Alignment", "Prepared", "Run", "align", "plain_errors", "prepare"]


# Errors with nothing correct between them, as (ref_start, ref_end, hyp_start, hyp_end). One side
# may be empty.
Run = tuple[int, int, int, int]
_REFERENCE_FIRST, _HYPOTHESIS_FIRST = itemgetter(1, 2, 3, 4), itemgetter(3, 4, 1, 2)


@dataclass  # not frozen, so that `lazy` can keep its results
class Alignment:
    reference: Prepared
    hypothesis: Prepared
    # See `callbench.scoring.counts.Step`. They cover each token of both sides once. Positions rise
    # from step to step, except on a side whose channels were merged to meet a single stream.
    steps: Sequence[Step]
    counts: ErrorCounts

    @lazy
    def runs(self) -> list[Run]:
        spans: list[Run] = []
        ref_end = hyp_end = -1
        for op, a, b, c, d in self.steps:
            if op != "equal" and op != "forgiven":
                if a == ref_end and c == hyp_end:
                    a, _, c, _ = spans.pop()
                spans.append((a, b, c, d))
                ref_end, hyp_end = b, d
        return spans

    @property
    def relabelled(self) -> bool:
        """Whether the hypothesis's channels were given the reference's numbers."""
        streams, own = self.hypothesis.streams, self.hypothesis.transcript
        return len(streams) > 1 and [channel for channel, _, _ in streams] != own.channels

    @property
    def char_errors(self) -> int:
        """Character edits within the error runs, so that forgiven formatting costs none."""
        return char_errors(self.runs, self.reference.codes, self.hypothesis.codes)

    @lazy
    def by_channel(self) -> dict[int, ErrorCounts]:
        """Counts that add up to `counts`. Empty unless the reference has several channels."""
        if len(self.reference.streams) < 2:
            return {}
        steps: dict[int, list[Step]] = {channel: [] for channel in self.reference.channel_spans}
        for step, channel in zip_longest(self.steps, self.step_channels):
            steps.setdefault(channel or 0, []).append(step)
        return {
            channel: count_errors(sum(step[2] - step[1] for step in own), own)
            for channel, own in sorted(steps.items())
        }

    @lazy
    def step_channels(self) -> list[int]:
        """Empty unless a side has several channels. A step with no token of such a side takes the
        channel of the step before."""
        said, heard = (
            side.token_channels if len(side.streams) > 1 else None
            for side in (self.reference, self.hypothesis)
        )
        if not (known := said or heard):
            return []
        channel = known[0]
        channels = []
        for _, a, b, c, d in self.steps:
            if said and a < b:
                channel = said[a]
            elif heard and c < d:
                channel = heard[c]
            channels.append(channel)
        return channels

    def hyp_span(self, ref_start: int, ref_end: int) -> tuple[int, int]:
        """The hypothesis tokens that face these reference tokens; empty if all were deleted."""
        return _facing(self._by_reference, _REFERENCE_FIRST, ref_start, ref_end, self.hypothesis)

    def ref_span(self, hyp_start: int, hyp_end: int) -> tuple[int, int]:
        """The reference tokens that face these hypothesis tokens; empty if all were inserted."""
        return _facing(self._by_hypothesis, _HYPOTHESIS_FIRST, hyp_start, hyp_end, self.reference)

    def ref_correct(self, start: int, end: int) -> bool:
        """Whether these reference tokens were all matched or forgiven, with none inserted."""
        return self._wrong[0].find(1, 2 * start + 1, 2 * end) < 0

    def hyp_correct(self, start: int, end: int) -> bool:
        """Whether these hypothesis tokens were all matched or forgiven, with none deleted."""
        return self._wrong[1].find(1, 2 * start + 1, 2 * end) < 0

    @lazy
    def _wrong(self) -> tuple[bytearray, bytearray]:
        """For each side, a flag for each token (odd places) and each gap (even places)."""
        ref, hyp = bytearray(2 * len(self.reference) + 1), bytearray(2 * len(self.hypothesis) + 1)
        for a, b, c, d in self.runs:
            ref[a + b] = hyp[c + d] = 1  # the gap of an empty side, or the middle of its tokens
            if b - a > 1:
                ref[2 * a + 1 : 2 * b] = b"\1" * (2 * (b - a) - 1)
            if d - c > 1:
                hyp[2 * c + 1 : 2 * d] = b"\1" * (2 * (d - c) - 1)
        return ref, hyp

    @lazy
    def _by_reference(self) -> Sequence[Step]:
        return self._in_order(_REFERENCE_FIRST)

    @lazy
    def _by_hypothesis(self) -> Sequence[Step]:
        return self._in_order(_HYPOTHESIS_FIRST)

    def _in_order(self, span: Callable[[Step], tuple[int, ...]]) -> Sequence[Step]:
        """The steps by one side's position."""
        if len(self.reference.streams) == len(self.hypothesis.streams) == 1:
            return self.steps
        return sorted([step for step in self.steps if not eq(*span(step)[:2])], key=span)

    def columns(self) -> dict[str, list[str | int | None]]:
        """A row for each token: `op`, `reference`, `hypothesis`, `channel` and `sentence`."""
        from callbench.scoring.columns import word_rows  # imports NumPy and Arrow
        from callbench.scoring.stack import Stack

        columns = word_rows(Stack([self])).columns
        return {name: column.to_pylist() for name, column in columns.items()}


def _facing(
    steps: Sequence[Step],
    span: Callable[[Step], tuple[int, ...]],
    start: int,
    end: int,
    other: Prepared,
) -> tuple[int, int]:
    faced: list[tuple[int, int]] = []
    first = max(bisect_right(steps, start, key=lambda step: span(step)[0]) - 1, 0)
    while first and eq(*span(steps[first])[:2]):
        first -= 1
    for index in range(first, len(steps)):
        a, b, c, d = span(steps[index])
        if a == b:
            continue
        if a >= end and faced:
            break
        if b - a == d - c:
            c, d = c + max(start - a, 0), d - max(b - end, 0)
        faced.append((c, max(c, d)))
    heard = [(c, d) for c, d in faced if c < d] or faced[:1] or [(0, 0)]
    if len(heard) > 1 and len(other.streams) > 1:
        # A span over two channels would take in all that lies between them. The fuller one stands.
        by_channel: dict[int, list[tuple[int, int]]] = {}
        for piece in heard:
            by_channel.setdefault(other.token_channels[piece[0]], []).append(piece)
        heard = max(by_channel.values(), key=lambda own: sum(d - c for c, d in own))
    return min(heard)[0], max(heard)[1]


def align(reference: Prepared, hypothesis: Prepared) -> Alignment:
    """Align two transcripts that were prepared under the same rules."""
    said, heard = reference.codes, hypothesis.codes
    if len(reference.streams) > 1 or len(hypothesis.streams) > 1:
        hypothesis = relabelled(reference, hypothesis)
        steps = align_channels(reference, hypothesis)
    elif said == heard:
        steps = [("equal", 0, len(said), 0, len(said))] if said else []
    elif reference.rules.normaliser == "plain":
        # In one piece, so that ties between a substitution and a deletion fall as they do in jiwer.
        steps = Levenshtein.opcodes(said, heard).as_list()
    else:
        steps = align_streams(reference, hypothesis)
    counts = count_errors(len(said), steps)
    if counts.substitutions and (counts.deletions or counts.insertions):
        steps = pair_by_spelling(steps, said, heard)
    return Alignment(reference, hypothesis, steps, counts)


def plain_errors(reference: Prepared, hypothesis: Prepared) -> int:
    """What the plain normaliser would count for the same two transcripts."""
    if len(reference.streams) > 1 or len(hypothesis.streams) > 1:
        said = reference.plain
        return count_errors(0, align_channels(said, relabelled(said, hypothesis.plain))).errors
    return first_pass_errors(reference.plain_codes, hypothesis.plain_codes)
