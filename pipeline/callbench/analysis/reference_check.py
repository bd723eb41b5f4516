"""Departures from the style guide, and references that are probably wrong.

Findings quote calls, so they go to the terminal and never into a report.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from callbench.analysis.consensus import against_reference
from callbench.audio.facts import AudioFacts
from callbench.corpus.importing import MIN_COPIED_WORDS, same_words
from callbench.corpus.style_guide import Departure, Guide, departures
from callbench.errors import counted
from callbench.records import Transcript
from callbench.scoring.prepared import Prepared, prepare
from callbench.text.rules import Rules
from callbench.text.tokens import split_word

# Half of the slowest of twelve real calls, which had 2.4 to 4.6 words a second of detected speech.
MIN_WORDS_PER_S = 1.2
# Under this, a cough and a slow "hello" can make up the whole of it.
MIN_SPEECH_S = 10
# The share of the engines' words under which a reference is short, and how many they must have.
MIN_SHARE, MIN_HEARD_WORDS = 0.6, 30
_MAX_QUOTED_WORDS = 20

WHOLE_CALL = "whole call"


@dataclass(frozen=True)
class Evidence:
    """A finished transcript, and all that is known of its call."""

    transcript: Transcript
    heard: Mapping[str, Transcript] = field(default_factory=dict)  # by engine; none failed
    audio: AudioFacts | None = None
    drafts: Sequence[str] = ()  # the text of each that its transcriber was given


@dataclass(frozen=True)
class Finding:
    kind: str
    place: str
    text: str  # the reference's words, where there are some to quote
    reason: str


def check_reference(evidence: Evidence, guide: Guide | None, rules: Rules) -> list[Finding]:
    """Doubts about the whole call first. With no guide, departures are not looked for."""
    transcript = evidence.transcript
    reference = prepare(transcript, rules)
    hypotheses = [prepare(heard, rules) for heard in evidence.heard.values()]
    findings = [
        *_untouched(evidence),
        *_too_few_words(reference, hypotheses, evidence.audio),
        *_outvoted(reference, hypotheses),
    ]
    return [*findings, *(_departures(transcript, guide) if guide else ())]


def _departures(transcript: Transcript, guide: Guide) -> Iterator[Finding]:
    """A habit is one finding, however often it shows."""
    habits: dict[object, list[Departure]] = {}
    for found in departures(transcript, guide):
        key = () if found.kind == "figures" else split_word(found.text)
        habits.setdefault((found.kind, found.reason, key), []).append(found)
    for first, *others in habits.values():
        place = _place(transcript, first.turn, first.word)
        more = f" and {counted(len(others), 'other place')}" if others else ""
        yield Finding(first.kind, place + more, first.text, first.reason)


def _untouched(evidence: Evidence) -> Iterator[Finding]:
    text = evidence.transcript.text
    copied = [name for name, heard in evidence.heard.items() if heard.text == text]
    if text and any(same_words(text, draft) for draft in evidence.drafts):
        reason = "Not one word of the machine's draft was changed. Have someone listen to it."
        yield Finding("untouched draft", WHOLE_CALL, "", reason)
    elif copied and evidence.transcript.word_count >= MIN_COPIED_WORDS:
        reason = f"It is {copied[0]}'s transcript, letter for letter. Have someone listen to it."
        yield Finding("untouched draft", WHOLE_CALL, "", reason)


def _too_few_words(
    reference: Prepared, hypotheses: Sequence[Prepared], audio: AudioFacts | None
) -> Iterator[Finding]:
    remedy = "It may stop early, or lack a speaker."
    # Fillers take time too, and a script without spaces has more tokens than words.
    words = max(len(reference), len(reference.words))
    counts = sorted(map(len, hypotheses))
    # The lower middle, so that one engine's invented words accuse nobody.
    heard = counts[(len(counts) - 1) // 2] if counts else 0
    short = heard >= MIN_HEARD_WORDS and words < MIN_SHARE * heard
    speech_s = sum(channel.speech_s for channel in audio.distinct_channels) if audio else 0
    slow = speech_s >= MIN_SPEECH_S and words < MIN_WORDS_PER_S * speech_s
    # Songs and distant talk pass for speech, but then the engines have as little as the reference.
    if slow and not (counts and words >= MIN_SHARE * counts[-1]):
        reason = f"It has {counted(words, 'word')} for {speech_s:.0f} s of speech. {remedy}"
        yield Finding("too few words", WHOLE_CALL, "", reason)
    elif short and (len(counts) > 1 or not audio):
        reason = f"It has {counted(words, 'word')} where engines heard {heard:,}. {remedy}"
        yield Finding("too few words", WHOLE_CALL, "", reason)


def _outvoted(reference: Prepared, hypotheses: Sequence[Prepared]) -> Iterator[Finding]:
    engines = "Both engines" if len(hypotheses) == 2 else f"All {len(hypotheses)} engines"
    for span in against_reference(reference, hypotheses):
        said, heard = _quoted(span.said), _quoted(span.heard)
        if span.whole_call:
            reason = f'It may be another call\'s. {engines} heard other talk, such as "{heard}".'
            yield Finding("engines agree", WHOLE_CALL, said, reason)
            continue
        if not heard:
            reason = f"{engines} heard none of this."
        else:
            reason = f'{engines} heard "{heard}"{"" if said else ", which the reference lacks"}.'
        yield Finding("engines agree", _token_place(reference, span.token), said, reason)


def _quoted(text: str) -> str:
    words = text.split()
    more = len(words) - _MAX_QUOTED_WORDS
    return " ".join(words[:_MAX_QUOTED_WORDS]) + (f" (and {more:,} more)" if more > 0 else "")


def _token_place(reference: Prepared, token: int) -> str:
    if not len(reference):
        return WHOLE_CALL
    index = reference.word_index(min(token, len(reference) - 1))
    number = bisect_right(reference.turn_starts, index) - 1
    # `reference.turns` runs channel by channel, and the file does not.
    turns = reference.transcript.turns
    turn = next(i for i, turn in enumerate(turns) if turn is reference.turns[number])
    return _place(reference.transcript, turn, index - reference.turn_starts[number])


def _place(transcript: Transcript, number: int, word: int) -> str:
    turn = transcript.turns[number]
    start_s = (turn.word_starts_s and turn.word_starts_s[word]) or turn.start_s
    clock = "" if start_s is None else " ({}:{:02})".format(*divmod(int(start_s), 60))
    return f"turn {number + 1}, word {word + 1}{clock}"
