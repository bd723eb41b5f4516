"""Aligning one stream of tokens with another.

A first pass aligns the usual readings, in C. Only those error runs that could be formatting are
then widened to whole expressions and judged again, over every reading.
"""

from functools import lru_cache
from operator import attrgetter

from callbench.scoring.counts import Step
from callbench.scoring.first_pass import first_pass
from callbench.scoring.judge import judge
from callbench.scoring.suspects import Tokens, cues_for, suspects, windows
from callbench.text.lattice import Lattice, lattice
from callbench.text.spoken import Spoken

_Equivalents = tuple[tuple[str, ...], ...]
# Hours of wrong numbers make window after window that is slow to judge and gains nothing. So long
# ones are passed over while those that gained nothing hold more than this many tokens, plus this
# share of all so far. Sizes count both sides. On Earnings-21 the poorest engine reaches 1,000.
_LONG_WINDOW, _FRUITLESS_TOKENS, _FRUITLESS_SHARE = 64, 20_000, 0.1
_FIGURES = attrgetter("figures")


def align_streams(reference: Tokens, hypothesis: Tokens) -> list[Step]:
    """Steps whose positions count the streams' own tokens."""
    steps = first_pass(reference.codes, hypothesis.codes)
    rules = reference.rules
    if rules.normaliser == "plain" or reference.codes == hypothesis.codes:
        return steps
    cues = cues_for(rules.locale, rules.equivalents)
    if not (runs := suspects(steps, reference, hypothesis, cues)):
        return steps
    result: list[Step] = []
    done = fruitless = 0
    for first, last, before, after in windows(steps, runs, reference, hypothesis, cues):
        a, c = steps[first][1] - before, steps[first][3] - before
        b, d = steps[last][2] + after, steps[last][4] + after
        size = b - a + d - c
        if size >= _LONG_WINDOW and fruitless > _FRUITLESS_TOKENS + _FRUITLESS_SHARE * (a + c):
            continue
        errors = 0
        for op, i, k, j, m in steps[first : last + 1]:
            errors += 0 if op == "equal" else k - i or m - j
        said, heard = reference.spoken(a, b), hypothesis.spoken(c, d)
        better = _judge(
            _lattice(said, True, any(map(_FIGURES, heard)), rules.locale, rules.equivalents),
            _lattice(heard, False, any(map(_FIGURES, said)), rules.locale, rules.equivalents),
            errors,
        )
        if better is None:
            fruitless += size if size >= _LONG_WINDOW else 0
            continue
        result += steps[done:first]
        if before:
            op, i, _, j, _ = result.pop()
            if i < a:
                result.append((op, i, a, j, c))
        result += [(op, a + i, a + k, c + j, c + m) for op, i, k, j, m in better]
        done = last + 1
        if after:
            op, _, i, _, j = steps[done]
            if b < i:
                result.append((op, b, i, d, j))
            done += 1
    return result + steps[done:] if done else steps


# The same expressions recur within a call and between engines.
_judge = lru_cache(maxsize=1 << 15)(judge)


@lru_cache(maxsize=1 << 15)
def _lattice(
    words: tuple[Spoken, ...],
    free: bool,
    facing_figures: bool,
    locale: str,
    equivalents: _Equivalents,
) -> Lattice:
    cues = cues_for(locale, equivalents)
    return lattice(words, cues.phrases, cues.english, free, facing_figures)
