"""Invented, looping, truncated and wrong-language text, as the reference shows them.

These are the truth that the reference-free detector is graded against, so none of its signals is
used. Each rule looks at a *stretch*: errors with no few correct words in a row between them.
docs/failures.md states the rules. Sizes count tokens.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from callbench.arrays import Ints, offsets
from callbench.scoring.kinds import INVENTED, LOOPING, TRUNCATED, WRONG_LANGUAGE
from callbench.scoring.labels import Labels
from callbench.scoring.prepared import Prepared
from callbench.scoring.stack import OPS, Side, Stack, spread
from callbench.scoring.vocabulary import SPELLING, spelled_out
from callbench.text.word_classes import EVERYDAY_WORDS

# An alignment matches a stray "of the" inside a lost passage, but seldom three words.
ANCHOR = 3
# One side of the stretch is at least this many times the other. Mishearing keeps the length.
LOPSIDED = 3
# Earnings-21's references leave out up to 27 words at a time that several engines heard.
INVENTED_TOKENS = 30
# About 20 seconds of speech.
LOST_TOKENS = 50
# In a short transcript half the reference is enough, if it is more than an untyped "okay, bye now"
# or an unheard "okay, bye".
LEAST_INVENTED_TOKENS, LEAST_LOST_TOKENS = 4, 3
# The share of letters in common. "Enter fifteen" and "and a fifteen" have 0.7, and two unrelated
# phrases about 0.3.
UNRELATED_LIKENESS = 0.4
NEARBY = 10  # about a sentence
# Copies beyond the reference's. A stammer that a tidy reference leaves out is shorter.
LOOP_COPIES, LOOP_TOKENS = 2, 12
_REPEAT = re.compile(r"(.{1,60}?)\1+", re.DOTALL)
# In English, over half of any passage is everyday words. Others share "a", "no" and "me".
FAMILIAR_SHARE = 0.2
# Distinct words. A poor engine does write five rare ones in a row, so that few count only in a long
# stretch, or in a transcript with accents.
FOREIGN_WORDS, FEW_FOREIGN_WORDS = 8, 5
# Or half the transcript. A poor engine wrote up to 12 rare words in a row on Earnings-21.
FOREIGN_TOKENS = 20
# In another language, only a reference this long shows which words are everyday ones.
VOCABULARY_TOKENS = 200
# Japanese and Korean mix these in one sentence.
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC"}


class _Stretch(NamedTuple):
    owner: int  # its alignment's place in the stack
    ref_start: int
    # The codes of each side.
    said: str
    heard: str


def _familiarity(said: Sequence[str]) -> str:
    """Everyday English, another word, or a letter or figure that any language might write."""
    if len(said) > 1 or len(said[0]) < 2:
        return "-"
    return "e" if said[0] in EVERYDAY_WORDS else "o"


_FAMILIARITY = Labels(_familiarity)


def failure_kinds(stack: Stack) -> list[dict[str, tuple[int]]]:
    """For each alignment, the kinds found and the tokens that each affects."""
    found: list[dict[str, tuple[int]]] = [{} for _ in stack.alignments]
    for stretch in _stretches(stack):
        alignment, own = stack.alignments[stretch.owner], found[stretch.owner]
        if not alignment.hypothesis.transcript.failure:
            for kind, size in _judge(stretch, alignment.reference, alignment.hypothesis):
                own[kind] = (own.get(kind, (0,))[0] + size,)
    return found


def _stretches(stack: Stack) -> Iterator[_Stretch]:
    """Only those that are long, or are half of their transcript."""
    steps = stack.steps
    ref_size, hyp_size = steps.ref_size, steps.hyp_size
    anchors = (stack.ops <= OPS.index("forgiven")) & (ref_size >= ANCHOR)
    starts = np.diff(steps.owner, prepend=-1) != 0
    starts[1:] |= anchors[1:] | anchors[:-1]
    firsts = np.flatnonzero(starts)
    if not len(firsts):
        return
    said, heard = np.add.reduceat(ref_size, firsts), np.add.reduceat(hyp_size, firsts)
    owners = steps.owner[firsts]
    ref_total, hyp_total = (
        (side.ends - side.starts)[owners] for side in (stack.reference, stack.hypothesis)
    )
    wanted = (heard >= LOOP_TOKENS) | (said >= LOST_TOKENS)
    wanted |= (2 * np.maximum(said, heard) >= ref_total) | (2 * heard >= hyp_total)
    wanted &= ~anchors[firsts]
    own = steps.where(np.repeat(wanted, np.diff(firsts, append=len(starts))))
    yield from map(
        _Stretch,
        owners[wanted].tolist(),
        (steps.ref_start[firsts] - stack.reference.starts[owners])[wanted].tolist(),
        _codes(stack.reference, own.ref_start, own.ref_end, said[wanted]),
        _codes(stack.hypothesis, own.hyp_start, own.hyp_end, heard[wanted]),
    )


def _codes(side: Side, start: Ints, end: Ints, sizes: Ints) -> list[str]:
    """Some spans' codes, cut anew into these sizes. Merged channels leave a stretch in pieces."""
    codes = side.codes[spread(start, end)[1]].astype("<u4").tobytes()
    text, edges = codes.decode("utf-32-le", "surrogatepass"), offsets(sizes).tolist()
    return list(map(text.__getitem__, map(slice, edges, edges[1:])))


def _judge(
    stretch: _Stretch, reference: Prepared, hypothesis: Prepared
) -> Iterator[tuple[str, int]]:
    _, _, said, heard = stretch
    if looped := _looped(said, heard):
        yield LOOPING, looped
    if not reference.codes:
        if heard and _is_typed_out(stretch, reference):
            yield INVENTED, len(heard)
        return
    if _is_foreign(heard, reference, hypothesis):
        if len(said) > ANCHOR or _is_typed_out(stretch, reference):
            yield WRONG_LANGUAGE, len(heard)
        return  # two languages' word counts cannot be compared

    written = len(heard) - looped
    if _outweighs(written, len(said), INVENTED_TOKENS, LEAST_INVENTED_TOKENS, reference):
        invented = 0 if _is_stammer(stretch, reference) else written - len(said)
    else:
        whole = len(said) == len(reference) and written == len(hypothesis)
        invented = written if whole and _is_unrelated(said, heard) else 0
    if invented and _is_typed_out(stretch, reference):
        yield INVENTED, invented
    lost = _outweighs(len(said), len(heard), LOST_TOKENS, LEAST_LOST_TOKENS, reference)
    if lost or not hypothesis.codes:
        yield TRUNCATED, len(said) - len(heard)


def _outweighs(more: int, fewer: int, enough: int, least: int, reference: Prepared) -> bool:
    needed = min(enough, max(least, len(reference) / 2))
    return more >= LOPSIDED * fewer and more - fewer >= needed


def _is_stammer(stretch: _Stretch, reference: Prepared) -> bool:
    """Extra words that are all said close by, which a tidy reference types once."""
    start, end = stretch.ref_start, stretch.ref_start + len(stretch.said)
    return set(stretch.heard) <= set(reference.codes[max(start - NEARBY, 0) : end + NEARBY])


def _is_unrelated(said: str, heard: str) -> bool:
    """Several words, with none right and no likeness to what was said."""
    if len(heard) < 2 or not set(heard).isdisjoint(said):
        return False
    return Indel.normalized_similarity(*spelled_out([said, heard])) < UNRELATED_LIKENESS


def _is_typed_out(stretch: _Stretch, reference: Prepared) -> bool:
    """Under a tag such as [inaudible] or [foreign], the engine may have heard what is not typed."""
    end = min(stretch.ref_start + len(stretch.said), len(reference))
    return not any(word.free_words for word in reference.spoken(stretch.ref_start, end))


def _looped(said: str, heard: str) -> int:
    """The tokens in copies of a phrase, one after another, that the reference does not have."""
    if len(heard) < LOOP_TOKENS or len(heard) - len(set(heard)) < LOOP_TOKENS // LOOP_COPIES:
        return 0
    looped = 0
    for match in _REPEAT.finditer(heard):
        phrase = match[1]
        copies = len(match[0]) // len(phrase) - said.count(phrase)
        if copies >= LOOP_COPIES and copies * len(phrase) >= LOOP_TOKENS:
            looped += copies * len(phrase)
    return looped


def _is_foreign(heard: str, reference: Prepared, hypothesis: Prepared) -> bool:
    if len(heard) < min(FOREIGN_TOKENS, len(hypothesis) / 2):
        return False
    english = reference.rules.english
    labels = heard.translate(_FAMILIARITY)
    if english and labels.count("e") > labels.count("o"):
        return False
    text = heard.translate(SPELLING)
    if not (english and text.isascii()):
        written, spoken = _scripts(text), _scripts(reference.text(0, VOCABULARY_TOKENS))
        alien = sum(letters for script, letters in written.items() if script not in spoken)
        if spoken and 2 * alien > written.total():
            return True
    if not english and len(reference) < VOCABULARY_TOKENS:
        return False
    words = {code: label for code, label in zip(heard, labels, strict=True) if label != "-"}
    known = sum((english and label == "e") or c in reference.codes for c, label in words.items())
    if len(words) < FEW_FOREIGN_WORDS or known > FAMILIAR_SHARE * len(words):
        return False
    if len(words) >= FOREIGN_WORDS or len(heard) >= FOREIGN_TOKENS:
        return True
    # Tokens have lost their accents.
    return english and not "".join(filter(str.isalpha, hypothesis.transcript.text)).isascii()


def _scripts(text: str) -> Counter[str]:
    return Counter(map(_script, filter(str.isalpha, text)))


@cache
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in _EAST_ASIAN else name
