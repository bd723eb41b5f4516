"""Scoring when one side keeps its channels apart and the other is a single stream.

Overlapping speech has no one true order, and an engine's segments are not a typist's turns. So the
channels are merged, each keeping its word order, in the way that best fits the single stream. A
reference's channels are merged only as its times allow, so a scrambled hypothesis is still wrong.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from rapidfuzz.distance import Levenshtein

from callbench.scoring.counts import Step, count_errors
from callbench.scoring.interleaving import Span, interleaving
from callbench.scoring.merging import (
    deadlines,
    in_order_of_start,
    joined_spans,
    match_tokens,
    place_unmatched,
)
from callbench.scoring.prepared import Prepared, Stream
from callbench.scoring.streams import align_streams

# The states that a search for a merge keeps, and how far behind the best they may be.
_BEAM, _BEAM_MARGIN = 12, 4.0
# The second search, made only when the errors left are the right words in the wrong order.
_WIDE_BEAM, _WIDE_BEAM_MARGIN = 100, 10.0
# In simulation a missed merge leaves about a dozen errors, half or more of them on both sides.
# Among hundreds of real errors, common words are on both sides by chance.
_MAX_MISPLACED, _MISPLACED_SHARE = 60, 1 / 3
# Crossed labels cost about every word, and one speaker's words facing another's never fit much
# better one way than the other. So labels change only if that removes a quarter of the edits.
_CROSSED = 0.75
_MAX_RELABELLED = 6  # every order of the channels is tried


def relabelled(reference: Prepared, hypothesis: Prepared) -> Prepared:
    """The hypothesis with the reference's channel numbers, where the two files number them apart.

    Which side of a call is channel 0 is chosen by whoever saved the file, not by the engine.
    """
    if len(reference.streams) < 2 or len(hypothesis.streams) < 2:
        return hypothesis
    labels = tuple(sorted(reference.channel_spans.keys() | hypothesis.channel_spans.keys()))
    if len(labels) > _MAX_RELABELLED:
        return hypothesis
    said, heard = (
        {label: side.codes[slice(*side.channel_spans.get(label, (0, 0)))] for label in labels}
        for side in (reference, hypothesis)
    )
    edits = {(a, b): Levenshtein.distance(heard[a], said[b]) for a in labels for b in labels}
    costs = {
        order: sum(edits[pair] for pair in zip(labels, order, strict=True))
        for order in permutations(labels)
    }
    best = min(costs, key=costs.__getitem__)
    if costs[best] >= _CROSSED * costs[labels]:
        return hypothesis
    renamed: dict[int | None, int] = dict(zip(labels, best, strict=True))
    return replace(hypothesis, streams=[(renamed[c], a, b) for c, a, b in hypothesis.streams])


def align_channels(reference: Prepared, hypothesis: Prepared) -> list[Step]:
    """Steps for transcripts of which one at least has several channels."""
    if len(reference.streams) > 1 and len(hypothesis.streams) > 1:
        said, heard = reference.channel_spans, hypothesis.channel_spans
        steps = []
        for channel in sorted(said.keys() | heard.keys()):
            ref = Stream(reference, [said[channel]] if channel in said else [], channel)
            hyp = Stream(hypothesis, [heard[channel]] if channel in heard else [], channel)
            steps += _in_transcripts(align_streams(ref, hyp), ref, hyp)
        return steps

    merging_reference = len(reference.streams) > 1
    several, single = (reference, hypothesis) if merging_reference else (hypothesis, reference)

    def streams(merged: Sequence[Span], span: Span) -> tuple[Stream, Stream]:
        pair = Stream(several, joined_spans(merged, several)), Stream(single, [span])
        return pair if merging_reference else (pair[1], pair[0])

    def errors(merged: Sequence[Span], span: Span) -> int:
        return count_errors(0, align_streams(*streams(merged, span))).errors

    def searched(width: int, margin: float) -> list[Span]:
        matches = match_tokens(several, single, due, not merging_reference, width, margin)
        return joined_spans(place_unmatched(several, len(single), matches, due, errors), several)

    def aligned(merged: Sequence[Span]) -> list[Step]:
        ref, hyp = streams(merged, (0, len(single)))
        return _in_transcripts(align_streams(ref, hyp), ref, hyp)

    def fewest(*tried: list[Step]) -> list[Step]:
        return min(tried, key=lambda steps: count_errors(0, steps).errors)

    due = deadlines(several, merging_reference)
    if exact := interleaving(single.codes, several.codes, [*several.channel_spans.values()], due):
        return aligned(exact)
    fitted = searched(_BEAM, _BEAM_MARGIN)
    by_start = joined_spans(in_order_of_start(several), several)
    steps = aligned(fitted)
    # The search is not exhaustive, so it must at least equal the order in which turns began.
    if by_start != fitted:
        steps = fewest(steps, aligned(by_start))
    if _only_misplaced(steps, reference.codes, hypothesis.codes):
        steps = fewest(steps, aligned(searched(_WIDE_BEAM, _WIDE_BEAM_MARGIN)))
    return steps


def _only_misplaced(steps: Sequence[Step], reference: str, hypothesis: str) -> bool:
    """Whether a few tokens are in error, many of them on both sides, as after a poor merge."""
    wrong = [step for step in steps if step[0] not in ("equal", "forgiven")]
    said = Counter("".join(reference[a:b] for _, a, b, _, _ in wrong))
    heard = Counter("".join(hypothesis[c:d] for _, _, _, c, d in wrong))
    size = max(said.total(), heard.total())
    return size <= _MAX_MISPLACED and (said & heard).total() > _MISPLACED_SHARE * size


def _in_transcripts(steps: Sequence[Step], reference: Stream, hypothesis: Stream) -> list[Step]:
    """Steps in the transcripts' own positions, cut wherever a stream changes channel."""
    result: list[Step] = []
    for op, a, b, c, d in steps:
        said = [span for span in reference.pieces(a, b) if span[0] < span[1]]
        heard = [span for span in hypothesis.pieces(c, d) if span[0] < span[1]]
        i = next(reference.pieces(max(a - 1, 0), a), (0, 0))[1]
        j = next(hypothesis.pieces(max(c - 1, 0), c), (0, 0))[1]
        while said or heard:
            start, end = said.pop(0) if said else (i, i)
            other, other_end = heard.pop(0) if heard else (j, j)
            if b - a == d - c:
                size = min(end - start, other_end - other)
                said[:0] = [(start + size, end)] * (start + size < end)
                heard[:0] = [(other + size, other_end)] * (other + size < other_end)
                end, other_end = start + size, other + size
            charged = op == "insert" or start < end
            result.append((op if charged else "forgiven", start, end, other, other_end))
            i, j = end, other_end
    return result
