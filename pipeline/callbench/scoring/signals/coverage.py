"""Whether there is as much text as speech, and in the same places."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from callbench.audio.speech import Speech
from callbench.errors import counted
from callbench.scoring.signals.tracks import WORDS_PER_S, Reading, Talk, Track

# With this added to the words expected, one word over no speech has a ratio of 5.
SPARE_WORDS = 0.2
# With no clear speech anywhere, doubtful speech is more likely a noise, and is divided by this.
DOUBT = 4
WINDOW_S = 30
# The detector can miss a short turn, so in part of a call this many words are no sign.
MISSED_WORDS = 3
# Engines' times stray by about this much.
STRAY_S = 1.0
# An engine can stretch a word over speech that it skipped.
LONGEST_WORD_S = 2.0
# An empty transcript is wrong from a clipped "no" upwards. Clatter can pass for a word now and
# then, so a share of the recording is granted too, up to a limit.
FALSE_SHARE, MOST_FALSE_S = 0.02, 1.5
LEAST_SPEECH_S = 0.2
LEAST_POSSIBLE_S = 0.5
# A short answer can be slow, so a shortfall counts beyond this many times the square root of the
# words expected.
GRANTED = 0.7


def coverage_readings(track: Track, copies: NDArray[np.bool_]) -> Iterator[Reading]:
    """The `copies` in a loop are left out of the words written: they are a fault of their own."""
    track = replace(track, sizes=track.sizes * ~copies)
    yield from _length_ratio(track) if track.tokens else ()
    yield from _shortfall(track)
    if track.timed:
        yield from _windows(track)
        yield from _text_without_speech(track)
        yield from _speech_without_text(track)


def shared_gaps(sides: Sequence[Track], speech: Speech) -> Iterator[Reading]:
    """Speech that the channels lack together, where the gap is much longer than on any one."""
    if len(sides) < 2 or not all(side.timed for side in sides):
        return
    mixed = replace(
        sides[0],
        channel=None,
        clear=Talk(chain(*speech.clear)),
        said=np.concatenate([side.said for side in sides]),
        starts_s=np.concatenate([side.starts_s for side in sides]),
        ends_s=np.concatenate([side.ends_s for side in sides]),
    )
    for gap in _speech_without_text(mixed):
        if gap.score > STRAY_S + max(side.clear.between(gap.start_s, gap.end_s) for side in sides):
            yield gap


def _amounts(words: float, speech_s: float) -> str:
    heard = f"{speech_s:.1f} s of speech" if speech_s >= 0.05 else "no speech"
    return f"{counted(max(round(words), 1), 'word')} for {heard}"


def _length_ratio(track: Track) -> Iterator[Reading]:
    words, speech_s = float(track.sizes.sum()), track.possible.total_s
    if not track.clear.total_s:
        speech_s /= DOUBT
    reason = f"{_amounts(words, speech_s)}: {track.quote(0, len(track.tokens))}."
    place = track.place(0, len(track.tokens)) if track.timed else (0.0, track.duration_s)
    ratio = words / (WORDS_PER_S * speech_s + SPARE_WORDS)
    yield track.reading("length_ratio", ratio, place, reason)


def _shortfall(track: Track) -> Iterator[Reading]:
    whole = 0.0, track.duration_s
    # In noise, the detector is sure of only part of the speech.
    talk = track.possible if track.is_buried(*whole) else track.clear
    if not track.tokens:
        false_s = min(FALSE_SHARE * track.duration_s, MOST_FALSE_S)
        sure = track.clear.total_s > max(LEAST_SPEECH_S, false_s)
        if sure or talk.total_s > max(LEAST_POSSIBLE_S, false_s):
            reason = f"Nothing was written for {talk.total_s:.1f} s of speech."
            yield track.reading("shortfall", 1.0, talk.trimmed(*whole), reason)
        return
    expected = WORDS_PER_S * talk.total_s + SPARE_WORDS
    amounts = _amounts(track.sizes.sum(), talk.total_s)
    reason = f"Only {amounts}, where about {expected:,.0f} are usual."
    found = track.said.sum() + GRANTED * expected**0.5
    yield track.reading("shortfall", 1 - found / expected, whole, reason)


def _windows(track: Track) -> Iterator[Reading]:
    order = np.argsort(track.starts_s, kind="stable")
    starts_s = track.starts_s[order]
    steps = np.unique(starts_s // (WINDOW_S / 2)) * WINDOW_S / 2
    for first, end in np.searchsorted(starts_s, np.stack([steps, steps + WINDOW_S], 1)).tolist():
        inside = order[first:end]
        if not len(inside):  # a time so large that adding to it changes nothing
            continue
        place = starts_s[first], track.ends_s[inside].max()
        words = float(track.sizes[inside].sum())
        speech_s = track.possible.between(place[0] - STRAY_S, place[1] + STRAY_S)
        ratio = words / (WORDS_PER_S * speech_s + MISSED_WORDS)
        reason = f"{_amounts(words, speech_s)}: {track.quote(inside[0], inside.max() + 1)}."
        yield track.reading("length_ratio", ratio, place, reason)


def _text_without_speech(track: Track) -> Iterator[Reading]:
    near_s = track.possible.between(track.starts_s - STRAY_S, track.ends_s + STRAY_S)
    edges = np.flatnonzero(np.diff(near_s == 0, prepend=False, append=False))
    for first, end in edges.reshape(-1, 2).tolist():
        words, place = float(track.sizes[first:end].sum()), track.place(first, end)
        where = "after the recording ends" if place[0] > track.duration_s else "where nobody speaks"
        reason = f"{track.quote(first, end)} is written {where}."
        yield track.reading("text_without_speech", words, place, reason)


def _speech_without_text(track: Track) -> Iterator[Reading]:
    order = np.argsort(track.starts_s)
    starts_s, ends_s = track.starts_s[order], track.ends_s[order]
    lengths_s = LONGEST_WORD_S * np.maximum(track.said[order], 1)
    gap_starts = np.r_[0.0, np.maximum.accumulate(np.minimum(ends_s, starts_s + lengths_s))]
    gap_ends = np.r_[starts_s, track.duration_s]
    missed_s = track.clear.between(gap_starts, gap_ends)
    for gap in np.flatnonzero(missed_s > LEAST_SPEECH_S):
        after = ", after the last word" if gap == len(starts_s) else ""
        reason = f"Nothing was written for {missed_s[gap]:.1f} s of speech{after}."
        place = track.clear.trimmed(gap_starts[gap], gap_ends[gap])
        yield track.reading("speech_without_text", missed_s[gap], place, reason)
