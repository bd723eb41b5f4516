"""When each word of a reference was said, and how well that is known."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from callbench.scoring.prepared import Prepared

Seconds = NDArray[np.float64]  # NaN is not known

# Where a time comes from, best first.
REFERENCE, ENGINE, TURN, ESTIMATE, UNKNOWN = "retx-"
# A turn no longer than this is played whole, which is surer than a guess at a place inside it.
SHORT_TURN_S = 8.0
# An engine's word that lies further than this outside the reference's turn is not the same word.
_SLACK_S = 1.0


class WordTimes(NamedTuple):
    """For each word of a transcript."""

    exact: Seconds
    # Also where only the turn has times, as if its words were evenly spaced.
    rough: Seconds
    turn_start: Seconds
    turn_end: Seconds


class Moments(NamedTuple):
    starts: Seconds
    sources: list[str]


def word_times(side: Prepared) -> WordTimes:
    sizes = np.diff(side.turn_starts)
    exact = np.array(
        [time for turn in side.turns for time in turn.word_starts_s or [None] * len(turn.words)],
        dtype=float,
    )
    start = np.repeat(np.array([turn.start_s for turn in side.turns], dtype=float), sizes)
    end = np.repeat(np.array([turn.end_s for turn in side.turns], dtype=float), sizes)
    before = np.arange(len(exact)) - np.repeat(side.turn_starts[:-1], sizes)
    spaced = np.where(before, start + (end - start) * before / np.repeat(sizes, sizes), start)
    return WordTimes(exact, np.where(np.isnan(exact), spaced, exact), start, end)


def moments(
    reference: Prepared,
    own: WordTimes,
    engines: Sequence[tuple[WordTimes, Mapping[int, int]]],
    duration_s: float | None,
) -> Moments:
    """`engines` has each one's times, and the word of its that faces each reference word."""
    starts = np.full(len(own.exact), np.nan)
    sources = np.full(len(starts), UNKNOWN)

    def fill(times: Seconds, source: str) -> None:
        new = np.isnan(starts) & np.isfinite(times)
        starts[new], sources[new] = times[new], source

    fill(own.exact, REFERENCE)
    fill(_agreed(own, [(times.exact, facing) for times, facing in engines]), ENGINE)
    fill(np.where(own.turn_end - own.turn_start <= SHORT_TURN_S, own.rough, np.nan), TURN)
    fill(_agreed(own, [(times.rough, facing) for times, facing in engines]), ESTIMATE)
    fill(own.rough, ESTIMATE)
    between = np.full(len(starts), np.nan)
    for _, first, end in reference.streams:
        between[first:end] = _between(starts[first:end], duration_s)
    fill(between, ESTIMATE)
    return Moments(starts, sources.tolist())


def _agreed(own: WordTimes, engines: Sequence[tuple[Seconds, Mapping[int, int]]]) -> Seconds:
    """The middle one of the engines' times, so that one engine's bad clock does not count."""
    grid = np.full((len(engines) + 1, len(own.exact)), np.nan)
    for row, (times, facing) in zip(grid, engines, strict=False):
        row[list(facing)] = times[list(facing.values())]
    grid[(grid < own.turn_start - _SLACK_S) | (grid > own.turn_end + _SLACK_S)] = np.nan
    grid.sort(axis=0)  # NaN goes last
    middle = np.maximum(np.isfinite(grid).sum(axis=0) - 1, 0) // 2
    agreed: Seconds = grid[middle, np.arange(grid.shape[1])]
    return agreed


def _between(starts: Seconds, duration_s: float | None) -> Seconds:
    """One channel's words, evenly spaced between those of known time and the call's two ends."""
    known = np.flatnonzero(np.isfinite(starts))
    if not len(known) and duration_s is None:
        return starts
    last_s = max(duration_s or 0.0, float(starts[known].max(initial=0.0)))
    places, times = [-0.5, *known, len(starts)], [0.0, *starts[known], last_s]
    return np.array(np.interp(np.arange(len(starts)), places, times))
