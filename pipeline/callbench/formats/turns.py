"""Building turns from the words, times and speakers that a format lists."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import TypeVar

from callbench.records import Turn, Word

T = TypeVar("T")

# A silence this long ends a turn. Most gaps between the words of a phrase are far shorter, and it
# leaves room for the other party's "yes".
PAUSE_S = 0.5

# A long word list that differs from its text in more letters than two hours of speech hold is of
# something else, and pairing the two would take minutes.
_MAX_EDITS = 80_000

_NOT_SPELLING = re.compile(r"[\W_]+")
_NO_SEGMENT = Turn(())


def runs(column: Iterable[object]) -> list[int]:
    """Where each run of equal values ends."""
    return list(accumulate(len(list(run)) for _, run in groupby(column)))


def pauses(starts_s: Sequence[float | None], ends_s: Sequence[float | None]) -> list[int]:
    """The places of the words that follow a pause."""
    return [
        i
        for i, end_s, start_s in zip(range(1, len(ends_s)), ends_s, starts_s[1:], strict=False)
        if start_s is not None and end_s is not None and start_s - end_s >= PAUSE_S
    ]


def cut(whole: Turn, places: Iterable[int], speakers: Sequence[str | None] = ()) -> list[Turn]:
    """`whole` as several turns, cut before each of `places`. `speakers` has one for each word."""
    starts_s, ends_s = whole.word_starts_s, whole.word_ends_s
    confidences, entities = whole.word_confidences, whole.word_entities
    return [
        Turn(
            whole.words[first:end],
            whole.channel,
            (speakers[first] if speakers else None) or whole.speaker,
            starts_s[first] if starts_s and starts_s[first] is not None else whole.start_s,
            ends_s[end - 1] if ends_s and ends_s[end - 1] is not None else whole.end_s,
            whole.confidence,
            starts_s and starts_s[first:end],
            ends_s and ends_s[first:end],
            confidences and confidences[first:end],
            entities and entities[first:end],
            whole.bare_words and whole.bare_words[first:end],
        )
        for first, end in pairwise(sorted({0, *places, len(whole.words)}))
    ]


def from_words(words: Iterable[Word], segment: Turn = _NO_SEGMENT) -> list[Turn]:
    """Turns that end at a pause or a new speaker. `segment` supplies what the words do not say.

    Each channel is cut by itself, so that overlapping speech stays in whole turns.
    """
    channels: dict[int | None, list[Word]] = {}
    for word in words:
        channel = segment.channel if word.channel is None else word.channel
        channels.setdefault(channel, []).extend(
            word if text == word.text else word._replace(text=text) for text in word.text.split()
        )
    turns = []
    for channel, spoken in channels.items():
        if not spoken:
            continue
        texts, _, speakers, starts_s, ends_s, confidences, entities = zip(*spoken, strict=True)
        whole = replace(
            segment,
            words=list(texts),
            channel=channel,
            word_starts_s=_column(starts_s),
            word_ends_s=_column(ends_s),
            word_confidences=_column(confidences),
            word_entities=_column(entities),
        )
        # A word that has no speaker of its own stays with the one before.
        speakers = tuple(accumulate(speakers, lambda before, speaker: speaker or before))
        turns += cut(whole, [*runs(speakers), *pauses(starts_s, ends_s)], speakers)
    return interleaved(turns)


def _column(values: Sequence[T | None]) -> list[T | None] | None:
    return None if values.count(None) == len(values) else list(values)


def interleaved(turns: Sequence[Turn]) -> list[Turn]:
    """Turns by start time, with each channel's own order kept where its times are out of step."""
    latest_s: dict[int | None, float] = {}
    starts_s = []
    for turn in turns:
        latest_s[turn.channel] = max(turn.start_s or 0.0, latest_s.get(turn.channel, 0.0))
        starts_s.append(latest_s[turn.channel])
    return [turns[i] for i in sorted(range(len(turns)), key=starts_s.__getitem__)]


def with_times(text: str, timed: Sequence[Word]) -> list[Word]:
    """The words of `text`, each with the facts of the entries in `timed` that spell it.

    An engine's word list may lack punctuation, split "long-term" in two, spell out numbers or stop
    short. Its text is the result that a customer gets, so the text decides what the words are.
    """
    texts = text.split()
    if not timed:
        return list(map(Word, texts))
    if texts == [word.text.strip() for word in timed]:
        return list(timed)
    from rapidfuzz.distance import Levenshtein

    ours = [_NOT_SPELLING.sub("", text).casefold() for text in texts]
    theirs = [_NOT_SPELLING.sub("", word.text).casefold() for word in timed]
    spans = list(enumerate(pairwise(accumulate(map(len, theirs), initial=0))))
    starting = {first: place for place, (first, end) in spans if first < end}
    ending = {end: place + 1 for place, (first, end) in spans if first < end}
    letters = "".join(ours), "".join(theirs)
    if min(map(len, letters)) > _MAX_EDITS and (
        Levenshtein.distance(*letters, score_cutoff=_MAX_EDITS, score_hint=64) > _MAX_EDITS
    ):
        return list(map(Word, texts))
    same: dict[int, int] = {}
    for block in Levenshtein.opcodes(*letters, score_hint=64):
        if block.tag == "equal":
            places = range(block.src_start, block.src_end)
            same.update(zip(places, range(block.dest_start, block.dest_end), strict=True))
    words = []
    for written, (first, end) in zip(
        texts, pairwise(accumulate(map(len, ours), initial=0)), strict=True
    ):
        head = starting.get(same.get(first, -1), len(timed))
        tail = ending.get(same.get(end - 1, -1) + 1, 0)
        if first < end and (pieces := timed[head:tail]):
            confidence = least_sure(piece.confidence for piece in pieces)
            end_s = pieces[-1].end_s
            words.append(pieces[0]._replace(text=written, end_s=end_s, confidence=confidence))
        else:
            words.append(Word(written))
    return words


def least_sure(confidences: Iterable[float | None]) -> float | None:
    """A word of several pieces is as doubtful as its most doubtful piece."""
    return min((known for known in confidences if known is not None), default=None)
