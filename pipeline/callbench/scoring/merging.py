"""The order in which a transcript's channels best fit a single stream.

A *merge* is a list of spans of the channels' tokens. Each channel keeps its own order in it.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby, pairwise

from rapidfuzz.distance import LCSseq

from callbench.scoring.interleaving import Positions, Span
from callbench.scoring.prepared import Prepared

_Match = tuple[int, int, int]  # a token of the single stream, a channel, and that channel's token
_Trail = tuple[_Match, "_Trail"] | None

# Prices in the search for a merge, where a token left unmatched costs 1. They only choose the
# merge: errors are counted afterwards. Checked on the simulated calls in the tests.
_SKIP, _MAX_SKIP_COST, _SWITCH = 0.45, 3.0, 0.2
# A turn with a speaker's name is one voice, so leaving its channel must win back several words.
# A written number can be interrupted, but seldom is.
_SWITCH_WITHIN_TURN, _SWITCH_WITHIN_WORD = 2.5, 0.5
_LOOKAHEAD, _ANCHOR_TOKENS = 12, 3
# A speaker holds the floor through pauses this long, and times may be out by as much.
_PAUSE_S = 2.0
# Past this, the other speaker's interjections must be written where they fell.
_FLOOR_S = 15.0
# Placing unmatched tokens: the longest gap worth fitting, and the matched tokens shown beside it.
_MAX_GAP, _CONTEXT = 40, 3


def joined_spans(spans: Sequence[Span], several: Prepared) -> list[Span]:
    """Neighbouring spans of one channel as one, so that no word is cut without need."""
    firsts = {start for start, _ in several.channel_spans.values()}
    joined: list[Span] = []
    for start, end in spans:
        if joined and joined[-1][1] == start and start not in firsts:
            joined[-1] = (joined[-1][0], end)
        elif start < end:
            joined.append((start, end))
    return joined


def _turn_spans(several: Prepared) -> list[Span]:
    starts = [several.word_starts[word] for word in several.turn_starts]
    return list(pairwise(starts))


def _turn_times(several: Prepared) -> list[tuple[float, float]]:
    """Each turn's start and end. Without times, its place in the file stands in for them."""
    times = []
    for turn in several.turns:
        known = [turn.start_s, turn.end_s, *(turn.word_starts_s or ()), *(turn.word_ends_s or ())]
        seconds = [time for time in known if time is not None]
        if not seconds and turn.words:
            break
        times.append((min(seconds, default=0.0), max(seconds, default=0.0)))
    else:
        return times
    places = {}
    for place, (_, turns) in enumerate(groupby(several.transcript.turns, lambda t: t.channel)):
        # Spaced so that a turn may change places with its neighbour, and with no other.
        start_s = place * 2 * _PAUSE_S
        places.update({id(turn): (start_s, start_s + 1.25 * _PAUSE_S) for turn in turns})
    return [places[id(turn)] for turn in several.turns]


def in_order_of_start(several: Prepared) -> list[Span]:
    starts: list[float] = []
    turns = zip(several.turns, _turn_times(several), strict=True)
    for _, channel in groupby(turns, lambda pair: pair[0].channel):
        starts += accumulate((times[0] for _, times in channel), max)
    return [span for _, span in sorted(zip(starts, _turn_spans(several), strict=True))]


def deadlines(several: Prepared, timed: bool) -> list[Positions]:
    """For each token, how far every channel must have got before it can be said."""
    spans = list(several.channel_spans.values())
    origin = tuple(start for start, _ in spans)
    if not timed:
        return [origin] * len(several)
    stretches: dict[int | None, list[tuple[float, float, int, int]]] = {
        channel: [] for channel in several.channel_spans
    }
    for turn, (start_s, end_s), (start, end) in zip(
        several.turns, _turn_times(several), _turn_spans(several), strict=True
    ):
        own = stretches[turn.channel]
        if own and start_s - own[-1][1] <= _PAUSE_S and start_s - own[-1][0] <= _FLOOR_S:
            start_s, last_s, start, _ = own.pop()
            end_s = max(end_s, last_s)
        own.append((start_s, end_s, start, end))
    ends_s = [[stretch[1] for stretch in own] for own in stretches.values()]
    due: list[Positions] = []
    for own in stretches.values():
        for start_s, _, start, end in own:
            over = [bisect_left(ends, start_s - _PAUSE_S) for ends in ends_s]
            reached = zip(stretches.values(), over, origin, strict=True)
            due += [tuple(other[n - 1][3] if n else first for other, n, first in reached)] * (
                end - start
            )
    return due


def match_tokens(
    several: Prepared,
    single: Prepared,
    due: Sequence[Positions],
    labelled: bool,
    width: int,
    margin: float,
) -> list[_Match]:
    """A beam search for the channel and token that each token of the single stream repeats."""
    spans, codes = list(several.channel_spans.values()), several.codes
    # Long shared phrases let the search recover after a missing or an invented passage.
    anchors = [
        {
            block.a + offset: start + block.b + offset
            for block in LCSseq.editops(single.codes, codes[start:end]).as_matching_blocks()
            for offset in range(block.size - _ANCHOR_TOKENS + 1)
        }
        for start, end in spans
    ]
    word_starts = set(several.word_starts)
    turn_of = [
        number if labelled and turn.speaker is not None else None
        for number, (turn, (start, end)) in enumerate(
            zip(single.turns, _turn_spans(single), strict=True)
        )
        for _ in range(start, end)
    ]
    beam: dict[tuple[Positions, int], tuple[float, _Trail]] = {
        (tuple(start for start, _ in spans), 0): (0.0, None)
    }
    up_to_ends = [codes[:end] for _, end in spans]
    # Conditions stand in for `min` and `max` here, which would take a third of the time.
    for index, (code, turn) in enumerate(zip(single.codes, turn_of, strict=True)):
        grown = {state: (cost + 1, trail) for state, (cost, trail) in beam.items()}
        for (positions, current), (cost, trail) in beam.items():
            for channel, position in enumerate(positions):
                near = up_to_ends[channel].find(code, position, position + _LOOKAHEAD)
                far = anchors[channel].get(index, near)
                for token in (near,) if far == near else (near, far):
                    if token < position:
                        continue
                    moved, skipped = list(positions), token - position
                    moved[channel] = token + 1
                    for other, needed in enumerate(due[token]):
                        if needed > moved[other] and other != channel:
                            moved[other], skipped = needed, skipped + needed - moved[other]
                    skipping = _SKIP * skipped
                    price = cost + (skipping if skipping < _MAX_SKIP_COST else _MAX_SKIP_COST)
                    if channel != current:
                        one_voice = trail and turn is not None and turn == turn_of[trail[0][0]]
                        price += _SWITCH_WITHIN_TURN if one_voice else _SWITCH
                        price += 0 if token in word_starts else _SWITCH_WITHIN_WORD
                    state = (tuple(moved), channel)
                    if state not in grown or price < grown[state][0]:
                        grown[state] = (price, ((index, channel, token), trail))
        best = sorted(grown.items(), key=lambda entry: entry[1][0])[:width]
        limit = best[0][1][0] + margin
        beam = {state: entry for state, entry in best if entry[0] <= limit}
    _, (_, trail) = min(beam.items(), key=lambda entry: entry[1][0] - _SKIP * sum(entry[0][0]))
    matches = []
    while trail:
        match, trail = trail
        matches.append(match)
    return matches[::-1]


def place_unmatched(
    several: Prepared,
    size: int,
    matches: Sequence[_Match],
    due: Sequence[Positions],
    errors: Callable[[Sequence[Span], Span], int],
) -> list[Span]:
    """The whole merge: matched tokens in their order, and the others where they cost least."""
    spans = list(several.channel_spans.values())
    positions = [start for start, _ in spans]
    # For each channel, latest first: its matches to come, each with the gap that precedes it.
    gaps = [-1, *(index for index, _, _ in matches)]
    coming = [[(end, (gaps[-1] + 1, size))] for _, end in spans]
    for (index, channel, token), previous in zip(matches[::-1], gaps[-2::-1], strict=True):
        coming[channel].append((token, (previous + 1, index)))
    merged: list[Span] = []

    def take(channel: int, end: int) -> None:
        start = positions[channel]
        if start < end:
            merged.append((start, end))
            positions[channel] = end

    def offer(channel: int, gap: Span, closing: Span) -> None:
        """Move as many of a channel's waiting tokens into this gap as lowers the errors."""
        limit, later = coming[channel][-1]
        if positions[channel] > spans[channel][0]:
            word_end = several.word_starts[several.word_index(positions[channel] - 1) + 1]
            if word_end <= limit:  # the unmatched end of a word, such as the cents of $19.99
                take(channel, word_end)
        start = positions[channel]
        ends = range(start, min(limit, start + gap[1] - gap[0] + _LOOKAHEAD) + 1)
        if len(ends) == 1 or gap[1] - gap[0] + closing[1] - closing[0] > _MAX_GAP:
            return
        on_time = [end for end in ends if end == start or is_due(channel, end - 1)]
        if limit - start > _MAX_GAP:  # a passage that nothing matches: only its amount matters
            room = gap[1] - gap[0] - (closing[1] - closing[0])
            take(channel, max(end for end in on_time if end <= start + max(room, 0)))
            return
        # A few matched tokens on each side give numbers and dates their context.
        lead = min(_CONTEXT, streak, gap[0])
        head = [(merged[-1][1] - lead, merged[-1][1])] if lead else []
        tail = (closing[0], min(closing[1] + 1, len(several))) if gap[1] < size else closing
        around = (gap[0] - lead, min(gap[1] + 1, size))

        def cost(end: int) -> int:
            here = errors([*head, (start, end), tail], around)
            if later == gap or later[1] - later[0] > _MAX_GAP:
                return here + limit - end
            reach = later[1] < size
            return here + errors([(end, limit + reach)], (later[0], later[1] + reach))

        take(channel, min(on_time[::-1] if channel == current else on_time, key=cost))

    def is_due(channel: int, token: int) -> bool:
        needs = zip(due[token], positions, strict=True)
        return all(need <= got for other, (need, got) in enumerate(needs) if other != channel)

    current, streak, previous = 0, 0, -1
    for index, channel, token in matches:
        if channel != current or index > previous + 1:
            for other in sorted(range(len(spans)), key=lambda other: other != current):
                if other != channel:
                    offer(other, (previous + 1, index), (positions[channel], token))
            streak = 0
        for other, deadline in enumerate(due[token]):
            if other != channel:
                take(other, deadline)
        streak = streak + 1 if token == positions[channel] else 1
        take(channel, token + 1)
        coming[channel].pop()
        current, previous = channel, index
    # Whatever is left of each channel, in the better of two orders.
    left = sorted(range(len(spans)), key=lambda other: other != current)
    rest = [(positions[channel], spans[channel][1]) for channel in left]
    by_start = [
        (max(start, first), end)
        for start, end in in_order_of_start(several)
        for first, last in rest
        if first < end <= last
    ]
    untimed = all(
        is_due(channel, end - 1)
        for channel, (start, end) in zip(left, rest, strict=True)
        if start < end
    )
    orders = [by_start, rest, rest[::-1]] if untimed else [by_start]
    return merged + min(orders, key=lambda order: errors(order, (previous + 1, size)))
