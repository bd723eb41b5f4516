"""The least-edit alignment of two strings of token codes, quickly even for a day of speech."""

from itertools import pairwise, starmap

from rapidfuzz.distance import Levenshtein

from callbench.scoring.counts import Step

# Time grows with the square of the length, so long calls are cut where both sides share a phrase.
# On Earnings-21, pieces of this size align seven times faster than whole calls.
_PIECE, _PHRASE = 400, 6
_WHOLE_BELOW = 4 * _PIECE


def first_pass(reference: str, hypothesis: str) -> list[Step]:
    if len(reference) < _WHOLE_BELOW:
        return Levenshtein.opcodes(reference, hypothesis).as_list()
    cuts = _cuts(reference, hypothesis)
    errors, least = _errors(reference, hypothesis, cuts)
    if least < errors:
        return Levenshtein.editops(reference, hypothesis, score_hint=least).as_opcodes().as_list()
    steps: list[Step] = []
    for (i, j), (end, other_end) in pairwise(cuts):
        edits = Levenshtein.editops(reference[i:end], hypothesis[j:other_end])
        piece = [
            (op, i + a, i + b, j + c, j + d) for op, a, b, c, d in edits.as_opcodes().as_list()
        ]
        if steps and piece and steps[-1][0] == piece[0][0] == "equal":
            _, a, _, c, _ = steps.pop()
            piece[0] = ("equal", a, piece[0][2], c, piece[0][4])
        steps += piece
    return steps


def first_pass_errors(reference: str, hypothesis: str) -> int:
    """The errors of `first_pass`, without finding where they lie."""
    if len(reference) < _WHOLE_BELOW:
        return Levenshtein.distance(reference, hypothesis)
    return _errors(reference, hypothesis, _cuts(reference, hypothesis))[1]


def _errors(reference: str, hypothesis: str, cuts: list[tuple[int, int]]) -> tuple[int, int]:
    """Those of the pieces, and the least there can be, since a repeated phrase can mislead a cut.

    Counting errors costs far less than aligning, and less still below a known bound.
    """
    pieces = [(reference[a:b], hypothesis[c:d]) for (a, c), (b, d) in pairwise(cuts)]
    errors = sum(starmap(Levenshtein.distance, pieces))
    if not errors or len(pieces) == 1:
        return errors, errors
    return errors, Levenshtein.distance(reference, hypothesis, score_cutoff=errors - 1)


def _cuts(reference: str, hypothesis: str) -> list[tuple[int, int]]:
    """Where each piece starts on both sides, and where the last ends."""
    cuts, (i, j) = [(0, 0)], (0, 0)
    position = _PIECE
    while position < len(reference) - _PIECE:
        phrase = reference[position : position + _PHRASE]
        expected = j + position - i
        start, end = max(j, expected - _PIECE), expected + _PIECE
        found = hypothesis.find(phrase, start, end)
        if found < 0 or hypothesis.find(phrase, found + 1, end) >= 0:
            position += _PHRASE
            continue
        i, j = position + _PHRASE // 2, found + _PHRASE // 2
        cuts.append((i, j))
        position += _PIECE
    return [*cuts, (len(reference), len(hypothesis))]
