"""Sets an engine's confidence beside what became of each word, slot and utterance of a call.

    key = answer_key(reference)                     # once for all engines
    marked = mark(align(reference, hypothesis), key)

Both sides are prepared under the fair normaliser: no engine doubts its own formatting. A
confidence that the engine did not give is NaN.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from callbench.arrays import Flags, Ints
from callbench.scoring.alignment import Alignment, Run
from callbench.scoring.keywords import finders
from callbench.scoring.prepared import Prepared
from callbench.scoring.runs import char_errors
from callbench.scoring.slot_errors import locate_slots, slot_faults
from callbench.scoring.stack import spread
from callbench.scoring.vocabulary import vocabulary_for
from callbench.stats.resampling import Floats
from callbench.text.lexicon import UNSCORED
from callbench.text.slots import Mention
from callbench.text.spoken import FREE_OVER_UNHEARD

_NOBODY = -1


class Words(NamedTuple):
    """The words that the engine wrote, less fillers and those over a redaction."""

    confidence: Floats
    wrong: Flags
    guessed: Flags  # written where the transcriber could make nothing out


class Slots(NamedTuple):
    """The values that the engine wrote: right, substituted, inserted or guessed."""

    confidence: Floats  # of the least sure word
    utterance_confidence: Floats  # the engine's own, of the stretch that holds it
    wrong: Flags
    guessed: Flags


class Utterances(NamedTuple):
    confidence: Floats
    words: Floats
    cer: Floats  # at most 1, and with guessed words as errors
    unrecoverable: Flags


class Marked(NamedTuple):
    words: Words
    slots: Slots
    # The stretches that the engine scored itself, and its sentences with their words' mean.
    stretches: Utterances
    sentences: Utterances
    errors: int
    deletions: int
    slots_said: int
    slots_missed: int


@dataclass(frozen=True)
class AnswerKey:
    """All that can be worked out from the reference alone."""

    slots: Sequence[Mention]
    # Gaps between tokens where the transcriber marked speech that could not be made out.
    unheard_gaps: Sequence[int]
    # The token beside each of those in its own turn, if the turn has one.
    unheard_tokens: Sequence[int]
    hidden_gaps: Sequence[int]  # redacted, or left out of scoring
    sentence_of: Ints  # for each token


def answer_key(reference: Prepared) -> AnswerKey:
    rules, starts = reference.rules, reference.word_starts
    spoken = vocabulary_for(rules.normaliser, rules.locale).spoken
    turn_starts = np.take(starts, reference.turn_starts)
    unheard, beside, hidden = [], [], []
    for word in reference.unusual:
        text, gap = reference.rewritten[word], starts[word]
        if spoken[text].free_words == FREE_OVER_UNHEARD and text != UNSCORED:
            unheard.append(gap)
            turn = np.searchsorted(reference.turn_starts, word, "right")
            if turn_starts[turn - 1] < turn_starts[turn]:
                beside.append(max(gap - 1, turn_starts[turn - 1]))
        elif spoken[text].free_words:
            hidden.append(gap)
    slots = locate_slots(reference, finders(rules).names) if rules.english else []
    return AnswerKey(slots, unheard, beside, hidden, _owners(reference, reference.sentence_starts))


def mark(alignment: Alignment, key: AnswerKey) -> Marked:
    heard, counts = alignment.hypothesis, alignment.counts
    guesses = _written_over(alignment, key.unheard_gaps)
    guessed = _covered(guesses, len(heard))
    hidden = _covered(_written_over(alignment, key.hidden_gaps), len(heard))
    of_word, of_turn = _confidences(heard)
    word_of = _owners(heard, range(len(heard.words)))

    def any_token(flags: Flags) -> Flags:
        return np.bincount(word_of[flags], minlength=len(heard.words)) > 0

    wrong = any_token(_covered(alignment.runs, len(heard)))
    # A word of several tokens that lacks one in its middle, such as "417" for "four one two seven".
    gaps = np.array([c for _, _, c, d in alignment.runs if 0 < c == d < len(heard)], np.intp)
    wrong[word_of[gaps[word_of[gaps - 1] == word_of[gaps]]]] = True
    shown = any_token(~hidden)
    judge = _UtteranceJudge(alignment, key, guesses, word_of, shown)
    slots, missed = _slots(alignment, key, guessed, of_word[word_of], of_turn[word_of])
    return Marked(
        Words(of_word[shown], wrong[shown], (any_token(guessed) & ~wrong)[shown]),
        slots,
        judge.utterances(_stretch_starts(heard), of_turn),
        judge.utterances(heard.sentence_starts, of_word),
        counts.errors,
        counts.deletions,
        sum(not slot.others for slot in key.slots),
        missed,
    )


def _owners(side: Prepared, first_words: Iterable[int]) -> Ints:
    """For each token, the number of its group, given the first word of each."""
    starts = np.take(side.word_starts, np.fromiter(first_words, np.intp))
    return np.repeat(np.arange(len(starts)), np.diff(starts, append=len(side)))


def _confidences(heard: Prepared) -> tuple[Floats, Floats]:
    """For each word, its own and its turn's."""
    turns = heard.turns
    own = chain.from_iterable(turn.word_confidences or [None] * len(turn.words) for turn in turns)
    of_turn = np.array([turn.confidence for turn in turns], float)
    return np.array(list(own), float), np.repeat(of_turn, np.diff(heard.turn_starts))


def _stretch_starts(heard: Prepared) -> list[int]:
    """Whisper scores up to 30 seconds at once, and readers cut that into turns at its pauses."""
    scores = [(turn.channel, turn.confidence) for turn in heard.turns]
    starts = zip(heard.turn_starts, scores, [None, *scores], strict=False)
    return [start for start, score, before in starts if score != before]


def _written_over(alignment: Alignment, gaps: Sequence[int]) -> list[Run]:
    """What the engine wrote over some of the reference's tags, which costs its WER nothing."""
    places = set(gaps)
    steps = alignment.steps if places else ()
    return [(a, b, c, d) for op, a, b, c, d in steps if a == b in places and op == "forgiven"]


def _covered(runs: Sequence[Run], size: int) -> Flags:
    """For each token of the hypothesis, whether it lies in one of the runs."""
    _, _, starts, ends = np.array(runs, np.intp).reshape(-1, 4).T
    flags = np.zeros(size, bool)
    flags[spread(starts, ends)[1]] = True
    return flags


def _slots(
    alignment: Alignment, key: AnswerKey, guessed: Flags, of_word: Floats, of_turn: Floats
) -> tuple[Slots, int]:
    """The values written, and the number missed. Confidences are given for each token."""
    heard = alignment.hypothesis
    spans: list[tuple[int, int, bool]] = []
    missed, faulty, written = 0, set(), set[Mention]()
    names = finders(heard.rules).names
    for fault in slot_faults(alignment, key.slots, names) if heard.rules.english else ():
        if fault.outcome == "other_valid":  # which says more of a substitution already given
            continue
        # One value written in place of two is one wrong value, and one missed.
        if fault.outcome == "deleted" or (fault.heard and written.issuperset(fault.heard)):
            missed += 1
        elif fault.heard:
            spans.append((fault.heard[0].start, fault.heard[-1].end, True))
        elif fault.said:
            spans.append((*alignment.hyp_span(fault.said.start, fault.said.end), True))
        faulty.add(fault.said)
        written.update(fault.heard)
    for slot in key.slots:
        if not slot.others and slot not in faulty:
            spans.append((*alignment.hyp_span(slot.start, slot.end), False))
    judged = len(spans)
    if guessed.any() and heard.rules.english:
        taken = _covered([(0, 0, start, end) for start, end, _ in spans], len(heard))
        near = map(heard.word_index, np.flatnonzero(guessed).tolist())
        for start, end, *_ in locate_slots(heard, names, near):
            if guessed[start:end].any() and not taken[start:end].any():
                spans.append((start, end, True))

    def lowest(confidences: Floats) -> Floats:
        return np.array([confidences[a:b].min() if a < b else np.nan for a, b, _ in spans])

    wrong = np.array([wrong for _, _, wrong in spans], bool)
    return Slots(lowest(of_word), lowest(of_turn), wrong, np.arange(len(spans)) >= judged), missed


@dataclass(frozen=True)
class _UtteranceJudge:
    alignment: Alignment
    key: AnswerKey
    guesses: Sequence[Run]
    word_of: Ints  # for each token of the hypothesis
    shown: Flags  # for each of its words

    def utterances(self, first_words: Sequence[int], confidences: Floats) -> Utterances:
        """The hypothesis cut before some words, each piece with the mean of its words' scores."""
        said, heard = self.alignment.reference, self.alignment.hypothesis
        count = len(first_words)
        of_word = np.repeat(np.arange(count), np.diff([*first_words, len(heard.words)]))
        scored = self.shown & ~np.isnan(confidences)
        if not scored.any():
            nothing = np.empty(0)
            return Utterances(nothing, nothing, nothing, np.empty(0, bool))
        words = np.bincount(of_word[scored], minlength=count).astype(float)
        totals = np.bincount(of_word[scored], confidences[scored], count)
        heard_in = of_word[self.word_of]
        said_in = self._said_in(heard_in)
        errors = np.zeros(count)
        runs = _by_utterance([*self.alignment.runs, *self.guesses], said_in, heard_in)
        for utterance, own in runs.items():
            errors[utterance] = char_errors(own, said.codes, heard.codes)
        owned = said_in != _NOBODY
        lengths = np.fromiter(map(len, said.tokens), float, len(said)) + 1
        chars = np.maximum(errors, np.bincount(said_in[owned], lengths[owned], count), dtype=float)
        # Only a guess's first word places it: the rest may be the next utterance's own errors.
        firsts = {gap: start for gap, _, start, _ in reversed(self.guesses)}
        marked = [*said_in[list(self.key.unheard_tokens)], *heard_in[list(firsts.values())]]
        unrecoverable = np.isin(np.arange(count), marked)
        kept = (words > 0) & (chars > 0)
        # Rounded, or else a mean of equal scores could differ from them and break a tie.
        means = np.round(totals[kept] / words[kept], 12)
        return Utterances(means, words[kept], errors[kept] / chars[kept], unrecoverable[kept])

    def _said_in(self, heard_in: Ints) -> Ints:
        """For each token of the reference, the utterance that it faces.

        A deleted one goes with the nearest that was heard in its sentence, before it if possible.
        A sentence that was lost whole belongs to no utterance.
        """
        sentence_of = self.key.sentence_of
        facing = [step[1:] for step in self.alignment.steps if step[3] < step[4]]
        a, b, c, d = np.array(facing, np.intp).reshape(-1, 4).T
        step, tokens = spread(a, b)
        said_in = np.full(len(sentence_of), _NOBODY)
        said_in[tokens] = heard_in[np.minimum(c[step] + tokens - a[step], d[step] - 1)]
        for order in (slice(None), slice(None, None, -1)):
            owners, sentences = said_in[order], sentence_of[order]
            last = np.maximum.accumulate(np.where(owners != _NOBODY, np.arange(len(owners)), 0))
            owners[:] = np.where(sentences[last] == sentences, owners[last], _NOBODY)
        return said_in


def _by_utterance(runs: Iterable[Run], said_in: Ints, heard_in: Ints) -> dict[int, list[Run]]:
    """Each utterance's part of each run."""
    said_owners, heard_owners = said_in.tolist(), heard_in.tolist()
    parts = defaultdict(list)
    for a, b, c, d in runs:
        said, heard = dict(_spans(said_owners, a, b)), dict(_spans(heard_owners, c, d))
        for owner in (said.keys() | heard.keys()) - {_NOBODY}:
            parts[owner].append((*said.get(owner, (a, a)), *heard.get(owner, (c, c))))
    return parts


def _spans(owners: list[int], start: int, end: int) -> Iterator[tuple[int, tuple[int, int]]]:
    for owner, group in groupby(owners[start:end]):
        size = len(list(group))
        yield owner, (start, start + size)
        start += size
