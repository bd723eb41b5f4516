"""A transcript cut into the tokens that are counted, ready to align."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, chain, compress, count, starmap
from operator import iadd
from typing import TypeVar

from callbench.records import Transcript, Turn, Word
from callbench.scoring.caches import Memo, lazy
from callbench.scoring.vocabulary import PLAIN_CODES, SPELLING, TOKEN_OF, Vocabulary, vocabulary_for
from callbench.text.context import rewrite
from callbench.text.rules import Rules
from callbench.text.spoken import Spoken
from callbench.text.tokens import ends_sentence

_Item = TypeVar("_Item")
_Streams = Sequence[tuple[int | None, int, int]]
_ENDS_SENTENCE = Memo(ends_sentence)


@dataclass(eq=False, repr=False)  # not frozen, so that `lazy` can keep its results
class Prepared:
    """A transcript's words and tokens. With several channels, they run channel by channel.

    *Words* are as written. *Tokens* are what is counted: under the fair normaliser, spoken words
    (see `callbench.text.spoken`), so that a word has none ("um"), one, or several ("$42.50").
    """

    transcript: Transcript
    rules: Rules
    turns: Sequence[Turn]  # in the order of `words`
    words: Sequence[str]
    # The same words after `callbench.text.context`, for example with a long tag gathered in one.
    rewritten: Sequence[str]
    unusual: Sequence[int]  # the words for which `Spoken.unusual` holds
    word_codes: Sequence[str]
    codes: str  # one character for each token
    # Each channel and the range of its words. A transcript of one stream has a single entry.
    streams: _Streams

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"Prepared({len(self.words)} words, {len(self)} tokens)"

    def __reduce__(self) -> tuple[object, ...]:
        return prepare, (self.transcript, self.rules)  # codes mean nothing in another process

    @lazy
    def tokens(self) -> list[str]:
        return list(map(TOKEN_OF.__getitem__, self.codes))

    @lazy
    def word_starts(self) -> list[int]:
        """Word `w` has the tokens from `word_starts[w]` up to `word_starts[w + 1]`."""
        return list(accumulate(map(len, self.word_codes), initial=0))

    @lazy
    def turn_starts(self) -> list[int]:
        """Turn `t` has the words from `turn_starts[t]` up to `turn_starts[t + 1]`."""
        return list(accumulate((len(turn.words) for turn in self.turns), initial=0))

    @lazy
    def sentence_starts(self) -> list[int]:
        return sentence_starts(self.words, self.turn_starts)

    @lazy
    def token_channels(self) -> list[int]:
        channels: list[int] = []
        for channel, _, end in self.streams:
            channels += [channel or 0] * (self.word_starts[end] - len(channels))
        return channels

    @lazy
    def chars(self) -> int:
        """The length of the tokens, written out with single spaces."""
        return max(len(self.codes.translate(SPELLING)) - 1, 0)

    @lazy
    def plain(self) -> "Prepared":
        """The same transcript under the plain normaliser."""
        return prepare(self.transcript, replace(self.rules, normaliser="plain"))

    @lazy
    def plain_codes(self) -> str:
        """The codes of `plain`, without the rest of it."""
        return "".join(map(PLAIN_CODES.__getitem__, _bare(self.turns)))

    @lazy
    def channel_spans(self) -> dict[int, tuple[int, int]]:
        """The tokens of each labelled channel."""
        starts = self.word_starts
        return {c: (starts[a], starts[b]) for c, a, b in self.streams if c is not None}

    @lazy
    def marks(self) -> bytes:
        """1 for each token of, or beside, a word with unusual readings. Empty if there is none."""
        if not self.unusual:
            return b""
        marks, starts = bytearray(len(self) + 1), self.word_starts
        for word in self.unusual:
            start, end = starts[word], starts[word + 1]
            if start == end:
                start, end = max(start - 1, 0), end + 1
            marks[start:end] = b"\1" * (end - start)
        return bytes(marks)

    def spoken(self, start: int, end: int, channel: int | None = None) -> tuple[Spoken, ...]:
        """Tokens `start` to `end` with their readings, and the uncounted words that touch them."""
        starts = self.word_starts
        first = bisect_left(starts, start)
        last = bisect_right(starts, end, first) - 1
        first, last = first - (starts[first] > start), last + (starts[last] < end)
        for label, low, high in self.streams if channel is not None else ():
            if label == channel:  # the next channel's opening tag touches this one's last token
                first, last = max(first, low), min(last, high)
        say = vocabulary_for(self.rules.normaliser, self.rules.locale).spoken
        words = list(map(say.__getitem__, self.rewritten[first:last]))
        if words and starts[last] > end:
            words[-1] = words[-1].part(0, end - starts[last - 1])
        if words and starts[first] < start:
            words[0] = words[0].part(start - starts[first], len(words[0].tokens))
        return tuple(words)

    def word_index(self, token: int) -> int:
        """The position in `words` of the word that a token came from."""
        return bisect_right(self.word_starts, token) - 1

    def word(self, token: int) -> Word:
        """The word that a token came from, with its channel, times, confidence and entity."""
        index = self.word_index(token)
        number = bisect_right(self.turn_starts, index) - 1
        turn, offset = self.turns[number], index - self.turn_starts[number]
        return Word(
            self.words[index],
            turn.channel,
            turn.speaker,
            turn.word_starts_s[offset] if turn.word_starts_s else None,
            turn.word_ends_s[offset] if turn.word_ends_s else None,
            turn.word_confidences[offset] if turn.word_confidences else None,
            turn.word_entities[offset] if turn.word_entities else None,
        )

    def text(self, start: int, end: int) -> str:
        """Tokens `start` to `end`, with spaces between."""
        return self.codes[start:end].translate(SPELLING)[:-1]


def prepare(transcript: Transcript, rules: Rules) -> Prepared:
    """Tokenise a transcript once, however many others it is then aligned with."""
    vocabulary = vocabulary_for(rules.normaliser, rules.locale)
    turns = transcript.turns
    if len(turns) == 1:
        words = turns[0].words
        streams: _Streams = ((turns[0].channel, 0, len(words)),)
    else:
        turns, streams = _by_channel(transcript)
        words = flattened(turn.words for turn in turns)
    word_codes = list(map(vocabulary.codes.__getitem__, words if vocabulary.fair else _bare(turns)))
    rewritten = words
    unusual: Sequence[int] = ()
    if not vocabulary.notable.isdisjoint(words):
        rewritten, unusual = _in_context(words, word_codes, streams, vocabulary)
    codes = "".join(word_codes)
    return Prepared(transcript, rules, turns, words, rewritten, unusual, word_codes, codes, streams)


def _by_channel(transcript: Transcript) -> tuple[Sequence[Turn], _Streams]:
    """The turns channel by channel, where each has one, and the words that each channel has."""
    turns = transcript.turns
    channels = {turn.channel for turn in turns}
    if len(channels) < 2 or None in channels:
        return turns, [(channels.pop() if len(channels) == 1 else None, 0, transcript.word_count)]
    streams: list[tuple[int | None, int, int]] = []
    for channel in transcript.channels:
        start = streams[-1][2] if streams else 0
        size = sum(len(turn.words) for turn in turns if turn.channel == channel)
        streams.append((channel, start, start + size))
    return sorted(turns, key=lambda turn: turn.channel or 0), streams


def _in_context(
    words: Sequence[str], word_codes: list[str], streams: _Streams, vocabulary: Vocabulary
) -> tuple[list[str], list[int]]:
    """`Prepared.rewritten` and `Prepared.unusual`. Changes `word_codes` to match."""
    notable = list(compress(count(), map(vocabulary.notable.__contains__, words)))
    contextual = [index for index in notable if words[index] in vocabulary.contextual]
    rewritten = list(words)
    for _, start, end in streams if contextual else ():
        positions = [index - start for index in contextual if start <= index < end]
        for offset, word in rewrite(words[start:end], positions, vocabulary.english).items():
            rewritten[start + offset] = word
            word_codes[start + offset] = vocabulary.codes[word]
            notable.append(start + offset)
    return rewritten, sorted({at for at in notable if rewritten[at] in vocabulary.unusual})


def _bare(turns: Sequence[Turn]) -> Sequence[str]:
    """What the plain normaliser counts: the words as their source has them."""
    if len(turns) == 1:
        return turns[0].bare_words or turns[0].words
    return flattened(turn.bare_words or turn.words for turn in turns)


def flattened(parts: Iterable[Iterable[_Item]]) -> list[_Item]:
    """Several times quicker than `itertools.chain`."""
    return reduce(iadd, parts, [])


def sentence_starts(words: Sequence[str], turn_starts: Iterable[int]) -> list[int]:
    """The first word of each sentence. A sentence ends at its punctuation or with its turn."""
    stops = compress(count(1), map(_ENDS_SENTENCE.__getitem__, words))
    return sorted({*turn_starts, *stops} - {len(words)})


class Stream:
    """Spans of one transcript's tokens, laid end to end."""

    __slots__ = ("channel", "codes", "marks", "offsets", "prepared", "rules", "spans")

    def __init__(
        self, prepared: Prepared, spans: Sequence[tuple[int, int]], channel: int | None = None
    ) -> None:
        self.prepared, self.spans, self.channel = prepared, spans, channel
        self.rules = prepared.rules
        self.offsets = [0, *accumulate([end - start for start, end in spans])]
        self.codes = "".join([prepared.codes[start:end] for start, end in spans])
        marks = prepared.marks
        last = spans[-1][1] if spans else 0
        self.marks = marks and b"".join([marks[a:b] for a, b in spans]) + marks[last : last + 1]

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The spans of the transcript's tokens that lie between two positions of the stream."""
        first = min(bisect_right(self.offsets, start), len(self.spans)) - 1
        for index in range(max(first, 0), len(self.spans)):
            offset, (a, b) = self.offsets[index], self.spans[index]
            if offset >= end and index > first:
                break
            yield a + max(start - offset, 0), min(b, a + end - offset)

    def spoken(self, start: int, end: int) -> tuple[Spoken, ...]:
        if len(self.spans) == 1:
            offset = self.spans[0][0]
            return self.prepared.spoken(offset + start, offset + end, self.channel)
        return tuple(chain.from_iterable(starmap(self.prepared.spoken, self.pieces(start, end))))
