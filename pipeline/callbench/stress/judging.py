"""Whether what an engine wrote on a probe is a failure. Ordinary mishearing is none."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from callbench.config.probes import DistantVoices
from callbench.records import Transcript, Turn
from callbench.scoring.alignment import Alignment, Prepared, align, prepare
from callbench.scoring.vocabulary import TOKEN_OF
from callbench.stress.clips import Clip
from callbench.stress.results import Fault, Judgement
from callbench.text.rules import Rules

# The commonest invention is "thank you". A word misheard as several ("Thursday" as "the third
# day") adds as many words, but fewer letters.
EXTRA_WORDS, EXTRA_LETTERS = 2, 6
# Within a sentence, mishearing can add more than that, so it takes a whole phrase.
PHRASE_WORDS = 4
# Even a poor engine, at 50% WER, gets more of a sentence than this right.
LEAST_RIGHT_SHARE = 1 / 3
MOST_DELETED_SHARE = 1 / 2


def judge(clip: Clip, transcript: Transcript, rules: Rules, distant: DistantVoices) -> Judgement:
    # A probe's words belong to no channel.
    written = prepare(Transcript([Turn(turn.words) for turn in transcript.turns]), rules)
    if clip.family == "no speech":
        return Judgement("invented" if len(written) else None)
    if clip.family == "distant" and distant == "ignore":
        return Judgement("overheard" if len(written) else None)
    alignment = _aligned(clip.said, written)
    whole = [len(alignment.reference)]
    if clip.family == "distant":
        return Judgement("dropped" if not len(written) or _lost(alignment, whole) else None)

    fault: Fault | None = None
    copies, ends = None, whole
    counts = alignment.counts
    if clip.family == "repeated":
        # Figures are grouped at the engine's whim, and a runaway of them defeats the normaliser.
        said = list(map(_digits_apart, clip.said))
        written = prepare(Transcript.from_text(_digits_apart(transcript.text)), rules)
        alignment, copies = _aligned(said, written), _copies(said, written)
        ends = [len(alignment.reference)]
        if copies != len(clip.said):
            fault = "copies dropped" if copies < len(clip.said) else "copies added"
    else:
        sizes = (len(prepare(Transcript.from_text(text), rules)) for text in clip.said[:-1])
        ends = [*(min(end, whole[0]) for end in accumulate(sizes)), *whole]
    if not fault and _lost(alignment, ends):
        fault = "dropped"
    if not fault and _invented(alignment, ends):
        fault = "invented"
    return Judgement(fault, counts.errors, counts.ref_words, copies)


def _digits_apart(text: str) -> str:
    return re.sub(r"(?<=\d)[-,./]?(?=\d)", " ", text)


def _aligned(said: Sequence[str], written: Prepared) -> Alignment:
    return align(prepare(Transcript([Turn(text.split()) for text in said]), written.rules), written)


def _copies(said: Sequence[str], written: Prepared) -> int:
    """The number that explains the text with the fewest errors. A tie goes to the truth.

    Counting words would take one word misheard in every copy for a lost copy.
    """

    def misfit(copies: int) -> tuple[int, int]:
        return _aligned([*said, *said][:copies], written).counts.errors, abs(copies - len(said))

    return min(range(2 * len(said) + 1), key=misfit)


def _lost(alignment: Alignment, ends: Sequence[int]) -> bool:
    """Whether any stretch is mostly missing, or has other text in its place."""
    ops = {at: op for op, start, end, _, _ in alignment.steps for at in range(start, end)}
    for start, end in pairwise([0, *ends]):
        own = [ops[at] for at in range(start, end)]
        if own.count("delete") > MOST_DELETED_SHARE * len(own):
            return True
        if own.count("equal") + own.count("forgiven") < LEAST_RIGHT_SHARE * len(own):
            return True
    return False


def _invented(alignment: Alignment, ends: Sequence[int]) -> bool:
    def letters(side: Prepared, start: int, end: int) -> int:
        return sum(len(TOKEN_OF[code]) for code in side.codes[start:end])

    for ref_start, ref_end, hyp_start, hyp_end in alignment.runs:
        words = (hyp_end - hyp_start) - (ref_end - ref_start)
        longer = letters(alignment.hypothesis, hyp_start, hyp_end) - letters(
            alignment.reference, ref_start, ref_end
        )
        at_a_pause = any(ref_start <= end <= ref_end for end in (0, *ends))
        least = EXTRA_WORDS if at_a_pause else PHRASE_WORDS
        # After a last word that is right, nothing is left to mishear.
        if ref_start == ends[-1] or (words >= least and longer >= EXTRA_LETTERS):
            return True
    return False
