"""Looking inside error runs: which word became which, and by how many characters."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel, Levenshtein

from callbench.scoring.counts import Step
from callbench.scoring.vocabulary import SPELLING, spelled_out

# Beyond this many ways to pair its words, a run is a lost passage and not a mishearing.
_MAX_PAIRINGS = 400
# Longer runs are compared a piece at a time, which keeps the time linear.
_MAX_RUN_TOKENS = 2000


def pair_by_spelling(steps: Sequence[Step], reference: str, hypothesis: str) -> list[Step]:
    """The same errors, with each substitution between the words that look most alike."""
    result: list[Step] = []
    mixed = 0  # how many errors lie at the end of `result`, with nothing between them
    for step in (*steps, ("equal", 0, 0, 0, 0)):
        if step[0] == "equal" or step[0] == "forgiven":
            if mixed > 1:
                result[-mixed:] = _repaired(result[-mixed:], reference, hypothesis)
            mixed = 0
        else:
            mixed += 1
        result.append(step)
    return result[:-1]


def _repaired(run: list[Step], reference: str, hypothesis: str) -> list[Step]:
    _, a, b, c, d = run[0]
    errors = 0
    for index, (op, i, k, j, m) in enumerate(run):
        if (index and (i != b or j != d)) or (op == "replace" and k - i != m - j):
            return run  # across channels, or a wrong digit
        b, d, errors = k, m, errors + (k - i or m - j)
    shorter, longer = (b - a, d - c) if b - a < d - c else (d - c, b - a)
    if not shorter or errors != longer or shorter * (longer - shorter + 1) > _MAX_PAIRINGS:
        return run
    pairing = _pairing(reference[a:b], hypothesis[c:d])
    return [(op, a + i, a + k, c + j, c + m) for op, i, k, j, m in pairing]


@lru_cache(maxsize=1 << 15)
def _pairing(said: str, heard: str) -> list[Step]:
    deleting = len(said) > len(heard)
    few, many = (heard, said) if deleting else (said, heard)
    chosen = _likest(few.translate(SPELLING).split(), many.translate(SPELLING).split())
    steps: list[Step] = []
    done = 0
    for index, place in enumerate((*chosen, len(many))):
        if done < place:
            steps.append(("insert", index, index, done, place))
        if place < len(many):
            steps.append(("replace", index, index + 1, place, place + 1))
        done = place + 1
    if deleting:
        return [("delete" if op == "insert" else op, j, m, i, k) for op, i, k, j, m in steps]
    return steps


def _likest(few: list[str], many: list[str]) -> tuple[int, ...]:
    """The rising places in `many` that look most like `few`."""
    # For each number of tokens passed over so far: the best likeness, and the places chosen.
    best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())] * (len(many) - len(few) + 1)
    similarity = Indel.normalized_similarity
    for index, token in enumerate(few):
        leader = (-1.0, best[0][1])
        for skipped, (total, places) in enumerate(best):
            total += similarity(token, many[index + skipped])
            if total > leader[0]:
                leader = (total, (*places, index + skipped))
            best[skipped] = leader
    return best[-1][1]


def char_errors(runs: Iterable[tuple[int, int, int, int]], reference: str, hypothesis: str) -> int:
    """Character edits over error runs. A lost or added word takes a space with it."""
    pieces: list[str] = []
    for a, b, c, d in runs:
        if b - a < _MAX_RUN_TOKENS:
            pieces += reference[a:b], hypothesis[c:d]
            continue
        for offset in range(0, max(b - a, d - c), _MAX_RUN_TOKENS):
            pieces.append(reference[a + offset : min(b, a + offset + _MAX_RUN_TOKENS)])
            pieces.append(hypothesis[c + offset : min(d, c + offset + _MAX_RUN_TOKENS)])
    spelled = spelled_out(pieces)
    total = sum(map(Levenshtein.distance, spelled[::2], spelled[1::2]))
    # Against nothing at all, the last word has no space.
    return total - (total > 0 and not (reference and hypothesis))
