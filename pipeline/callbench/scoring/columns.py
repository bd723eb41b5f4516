"""Alignments as columns, word by word, with the text as it was written."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from callbench.arrays import Ints, from_bytes, named, naturals, offsets, texts, to_numpy
from callbench.scoring.prepared import sentence_starts
from callbench.scoring.stack import OPS, Rows, Side, Stack, spread


def word_rows(stack: Stack) -> Rows:
    """One row for each reference token and each inserted one, so that rows add up to the counts.

    A word of several tokens, such as "$42.50", stands on the first of its rows, and '' on the rest.
    A side with no token in a row has None. Sentences are the reference's.
    """
    steps = stack.steps
    said, heard = steps.ref_size, steps.hyp_size
    sizes = np.where(said, said, heard)
    step, row = spread(np.zeros_like(sizes), sizes)
    ref_token = np.where(said[step], steps.ref_start[step] + row, -1)
    hyp_token = np.where(heard[step], steps.hyp_start[step] + row, -1)

    # Where the sides differ in length, all that was heard stands on the step's first row.
    uneven = (heard != sizes) & (heard > 0)
    hyp_words, gathered = _last_words(stack.hypothesis), steps.where(uneven)
    span, token = spread(gathered.hyp_start, gathered.hyp_end)
    hyp_words[token] = hyp_words[gathered.hyp_end - 1][span]
    hyp_token[uneven[step] & (row > 0)] = len(hyp_words)

    owner = steps.owner[step]
    return Rows(
        owner,
        {
            "op": named(stack.ops[step], texts(OPS)),
            "reference": _written(stack.reference, _last_words(stack.reference), ref_token),
            "hypothesis": _written(stack.hypothesis, hyp_words, hyp_token),
            "channel": naturals(_channels(stack)[step]),
            "sentence": naturals(_sentences(stack.reference, owner, ref_token)),
        },
    )


def _last_words(side: Side) -> Ints:
    """For each token, the last of the words that it shows. It shows those that no earlier one did.

    So a word with no token, such as "um", joins the next, or at the very end the one before.
    """
    words = side.word_of.copy()
    words[side.bounds[1:][np.diff(side.bounds) > 0] - 1] = side.word_bounds[1:] - 1
    return words


def _written(side: Side, last_words: Ints, tokens: Ints) -> pa.Array:
    """The text of some tokens. Token -1 has None, and the one after the last has ''."""
    edges = np.concatenate([[0], last_words + 1, [len(side.words)]])
    text = f"{' '.join(side.words)} ".encode(errors="replace")
    word_starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" ")) + 1)
    cells = from_bytes(text, word_starts[edges]).dictionary_encode()
    codes = np.concatenate([to_numpy(cells.indices), [-1]])
    return named(codes[tokens], pc.ascii_rtrim(cells.dictionary, " "))


def _channels(stack: Stack) -> Ints:
    """For each step, or -1."""
    channels = np.full(len(stack.ops), -1)
    for owner, alignment in stack.with_channels.items():
        start, own = np.searchsorted(stack.steps.owner, owner), alignment.step_channels
        channels[start : start + len(own)] = own
    return channels


def _sentences(side: Side, owner: Ints, tokens: Ints) -> Ints:
    """For each row. One with no reference token stays in the sentence of the row before."""
    turn_starts = offsets([len(turn.words) for one in side.spoken for turn in one.turns])
    first_words = np.array(sentence_starts(side.words, turn_starts.tolist()), np.intp)
    sizes = np.diff(np.searchsorted(first_words, side.word_bounds))
    _, numbers = spread(np.zeros_like(sizes), sizes)
    of_word = np.repeat(numbers, np.diff(first_words, append=len(side.words)))
    sentences = np.concatenate([of_word[side.word_of], [0]])[tokens]
    settled = (tokens >= 0) | (np.diff(owner, prepend=-1) != 0)
    return sentences[np.maximum.accumulate(np.where(settled, np.arange(len(tokens)), 0))]
