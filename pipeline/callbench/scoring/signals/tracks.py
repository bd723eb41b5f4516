"""A transcript's words laid on the recording's clock, beside the speech that they should match."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from callbench.audio.activity import Span
from callbench.audio.speech import Speech
from callbench.records import Transcript, Turn
from callbench.text.tokens import is_tag, split_word, tag_end

Times = NDArray[np.float64]

# The published detector's rate of speech: 162 words a minute.
WORDS_PER_S = 2.7
# About 30 seconds of speech, which is what Whisper decodes at once.
WINDOW_WORDS = 80
# In Chinese and Japanese a token is a character, and in Thai less. Speech has about 5 a second.
UNSPACED_WORDS = 0.5
# Languages with longer words say fewer of them, so more letters than this count as more words.
WORD_LETTERS = 6
# Capitals are spelled out, as in "KLMU", unless the whole turn is in them.
SHOUTED_WORDS = 4
BURIED_SHARE = 0.5
QUOTED_CHARACTERS = 60
# A channel is lost if its party says about ten words alone, and gets under one of every ten.
LOST_S, LOST_SHARE = 4.0, 0.1
# Small, so that a quick exchange still has words that only one party can have said.
NEAR_S = 0.1


@dataclass(frozen=True, slots=True)
class Reading:
    """One signal at one place."""

    signal: str
    score: float
    channel: int | None
    start_s: float
    end_s: float
    reason: str  # what to tell the user if the score is too high


class Talk:
    """Spans of speech, which may overlap, as a clock that runs only while someone speaks."""

    def __init__(self, spans: Iterable[Span]) -> None:
        edges = np.array(list(spans), np.float64).reshape(-1, 2)
        times = np.concatenate([[0.0], edges[:, 0], edges[:, 1]])
        steps = np.repeat([0, 1, -1], [1, len(edges), len(edges)])
        order = np.argsort(times, kind="stable")
        self._times = times[order]
        speaking = np.cumsum(steps[order])[:-1] > 0
        self._spoken = np.concatenate([[0.0], np.cumsum(np.diff(self._times) * speaking)])
        self.total_s = float(self._spoken[-1])

    def before(self, time_s: Any) -> Any:
        return np.interp(time_s, self._times, self._spoken)

    def between(self, start_s: Any, end_s: Any) -> Any:
        return self.before(end_s) - self.before(start_s)

    def trimmed(self, start_s: float, end_s: float) -> Span:
        """From the first speech in a stretch to the last."""
        starts, ends = self.spread(1, start_s, end_s)
        return float(starts[0]), float(ends[0])

    def spread(self, count: int, start_s: float, end_s: float) -> tuple[Times, Times]:
        """Starts and ends for words that share a stretch's speech, or else its time, evenly."""
        low, high = self.before([start_s, end_s])
        shares = np.arange(count + 1) / count
        if high - low < 1e-3:
            edges = start_s + (end_s - start_s) * shares
            return edges[:-1], edges[1:]
        edges = low + (high - low) * shares
        # A nudge puts each edge on the near side of a pause.
        return (
            np.interp(edges[:-1] + 1e-9, self._spoken, self._times),
            np.interp(edges[1:] - 1e-9, self._spoken, self._times),
        )


@dataclass(frozen=True, slots=True)
class Track:
    """One channel, or the whole call where the two sides do not both keep channels apart."""

    channel: int | None
    duration_s: float
    clear: Talk
    possible: Talk
    buried: Talk  # the possible speech that does not stand clear of the noise
    tokens: Sequence[str]  # without case, punctuation or tags such as [music]
    sizes: Times  # how many written words each token counts as
    said: Times  # and how many spoken ones: "4155550192" is ten
    starts_s: Times
    ends_s: Times
    turn_starts: Sequence[int]  # the first token of each turn
    timed: bool  # False: the times only spread the words evenly over the speech

    def place(self, first: int, end: int) -> Span:
        return float(self.starts_s[first:end].min()), float(self.ends_s[first:end].max())

    def is_buried(self, start_s: float, end_s: float) -> bool:
        heard_s = self.possible.between(start_s, end_s)
        return bool(self.buried.between(start_s, end_s) > BURIED_SHARE * heard_s)

    def quote(self, first: int, end: int) -> str:
        text = " ".join(self.tokens[first : min(end, first + QUOTED_CHARACTERS)])
        return f'"{text[:QUOTED_CHARACTERS]}{"…" * (len(text) > QUOTED_CHARACTERS)}"'

    def reading(self, signal: str, score: float, place: Span, reason: str) -> Reading:
        if not self.timed and self.tokens and place != (0, self.duration_s):
            reason += " The transcript has no times, so the place is an estimate."
        start_s, end_s = (min(max(float(time_s), 0.0), self.duration_s) for time_s in place)
        return Reading(signal, float(score), self.channel, start_s, end_s, reason)


def windows(count: int, size: int = WINDOW_WORDS) -> Iterator[tuple[int, int]]:
    """Ranges of `size` tokens that overlap by half. The last one ends with the text."""
    last = max(count - size, 0)
    for first in [*range(0, last, size // 2), last] if count else []:
        yield first, min(first + size, count)


def tracks(transcript: Transcript, speech: Speech) -> list[Track]:
    channels = range(len(speech.clear))
    labels = {turn.channel for turn in transcript.turns if turn.words}
    # Engines that mix a recording down still call the result channel 0.
    if len(labels) < 2 or not labels <= set(channels):
        mixed = _track(transcript.turns, speech, None)
        if (lost := _lost_channel(mixed, speech)) is None:
            return [mixed]
        return [_track(() if each == lost else transcript.turns, speech, each) for each in channels]
    turns = [[turn for turn in transcript.turns if turn.channel == each] for each in channels]
    # Some formats number two channels in order of appearance.
    orders = [turns, turns[::-1]] if len(turns) == 2 else [turns]
    choices = [[_track(own, speech, each) for each, own in enumerate(order)] for order in orders]
    return min(choices, key=lambda choice: sum(map(_misfit, choice)))


def _lost_channel(mixed: Track, speech: Speech) -> int | None:
    """Which of two channels a transcript leaves out, where its times show that it is no mix."""
    if len(speech.clear) != 2 or not mixed.timed:
        return None
    lost = []
    for channel, (own, other) in enumerate(permutations(map(Talk, speech.clear))):
        alone_s = mixed.clear.total_s - other.total_s
        inside = own.between(mixed.starts_s - NEAR_S, mixed.ends_s + NEAR_S) > 0
        inside &= other.between(mixed.starts_s - NEAR_S, mixed.ends_s + NEAR_S) == 0
        if alone_s > LOST_S and mixed.said[inside].sum() < LOST_SHARE * WORDS_PER_S * alone_s:
            lost.append(channel)
    return lost[0] if len(lost) == 1 else None


def _misfit(track: Track) -> float:
    """Words that the channel's speech does not account for."""
    if not track.timed:
        return abs(float(track.said.sum()) - WORDS_PER_S * track.clear.total_s)
    return float((track.clear.between(track.starts_s, track.ends_s + 1e-3) == 0).sum())


def _track(turns: Sequence[Turn], speech: Speech, channel: int | None) -> Track:
    own = slice(None) if channel is None else slice(channel, channel + 1)
    clear, possible = (Talk(chain(*spans[own])) for spans in (speech.clear, speech.possible))
    talk = clear if clear.total_s else possible
    tokens: list[str] = []
    sizes: list[float] = []
    said: list[float] = []
    turn_starts, times = [], [np.zeros((2, 0))]
    for turn in turns:
        found = list(_tokens(turn.words))
        if found:
            turn_starts.append(len(tokens))
            indices, texts, written, spoken = zip(*found, strict=True)
            tokens += texts
            sizes += written
            said += spoken
            times.append(_turn_times(turn, list(indices), possible))
    starts_s, ends_s = np.concatenate(times, axis=1)
    # Some exports fill their time columns with zeros.
    timed = bool(np.nan_to_num(np.fmax(starts_s, ends_s)).any())
    if not timed:
        starts_s[:] = ends_s[:] = math.nan
    _fill(starts_s, ends_s, talk, speech.duration_s)
    return Track(
        channel,
        speech.duration_s,
        clear,
        possible,
        Talk(chain(*map(_within, speech.possible[own], speech.buried[own]))),
        tokens,
        np.array(sizes),
        np.array(said),
        starts_s,
        np.maximum(starts_s, ends_s),
        turn_starts,
        timed,
    )


def _within(spans: Sequence[Span], stretches: Sequence[Span]) -> Iterator[Span]:
    """The spans that lie mostly inside the stretches."""
    inside = Talk(stretches)
    return (span for span in spans if inside.between(*span) > BURIED_SHARE * (span[1] - span[0]))


def _tokens(words: Sequence[str]) -> Iterator[tuple[int, str, float, float]]:
    """Each token, after the index of its word, and before its sizes as written and as said."""
    shouted = len(words) >= SHOUTED_WORDS and " ".join(words).isupper()
    tag_ends = 0
    for index, word in enumerate(words):
        tag_ends = max(tag_ends, tag_end(words, index) or 0)
        if index < tag_ends:
            continue
        parts = [part for part in split_word(word, False) if not is_tag(part)]
        for part in parts:
            if is_unspaced(part):
                yield index, part, UNSPACED_WORDS, UNSPACED_WORDS
            elif part[0].isdigit() or (word.isupper() and not shouted):
                yield index, part, 1 / len(parts), sum(map(str.isalnum, part))
            else:
                yield index, part, 1 / len(parts), max(len(part) / WORD_LETTERS, 1)


def is_unspaced(token: str) -> bool:
    """Thai, Lao, kana or Han."""
    return "\u0e00" <= token[0] <= "\u0eff" or "\u3040" <= token[0] <= "\u9fff"


def _turn_times(turn: Turn, indices: list[int], talk: Talk) -> Times:
    """The starts and ends of a turn's tokens, NaN where the transcript does not tell."""
    unknown = [None] * len(turn.words)
    times = np.array([turn.word_starts_s or unknown, turn.word_ends_s or unknown], np.float64)
    times = times[:, indices]
    if np.isnan(times).all() and turn.start_s is not None:
        if turn.end_s is not None and turn.end_s > turn.start_s:
            return np.array(talk.spread(len(indices), turn.start_s, turn.end_s))
        times[0, 0] = turn.start_s
    return times


def _fill(starts_s: Times, ends_s: Times, talk: Talk, duration_s: float) -> None:
    """Spreads the words that have no times over the speech between those that have."""
    unknown = np.flatnonzero(np.isnan(starts_s) | np.isnan(ends_s))
    if not len(unknown):
        return
    breaks = (np.diff(unknown) > 1) | ~np.isnan(starts_s[unknown[1:]])
    for run in np.split(unknown, np.flatnonzero(breaks) + 1):
        first, end = run[0], run[-1] + 1
        start_s = starts_s[first]
        if math.isnan(start_s):
            start_s = ends_s[first - 1] if first else 0.0
        end_s = starts_s[end] if end < len(starts_s) else duration_s
        if not end_s > start_s:
            end_s = start_s + len(run) / WORDS_PER_S
        starts_s[run], ends_s[run] = talk.spread(len(run), start_s, end_s)
