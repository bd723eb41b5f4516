"""The cheapest alignment of two short stretches, over every reading of each."""

from collections.abc import Iterator
from itertools import accumulate, compress
from operator import lt

from callbench.scoring.counts import Step
from callbench.text.lattice import ANY_WORD, Lattice
from callbench.text.lexicon import COMPOUND_STARTS, NOT_COMPOUND_ENDS, NOT_COMPOUNDS

_State = tuple[int, int]
_Move = tuple[int, int, str, int]  # the state reached, the op and its price
# A search that is going well visits a few states for each token; a 16-digit card number with every
# digit wrong needs about 400. Past this the stretches are unrelated, and the first pass stands.
_STATES, _STATES_PER_ITEM = 1500, 4
# The items ahead of the search count only up to this many, so that it soon gives up on an hour of
# looping digits.
_ITEMS_AHEAD = 5000
# One spoken word, such as "eighteen", holds two digits.
_MAX_WRONG_DIGITS = 2
# Groupings that never line up ("one twenty-three forty-five" against "twelve thirty-four fifty")
# are followed this far, which is beyond any account number.
_MAX_PIECES = 40
# Looking for hopeless tokens takes quadratic time, and a stretch this long is all digits anyway.
_MAX_KEYS = 500


def judge(reference: Lattice, hypothesis: Lattice, errors: int) -> list[Step] | None:
    """Steps with fewer than `errors` errors, if there are any. Positions count tokens."""
    goal = (len(reference.items), len(hypothesis.items))
    budget = _STATES
    # A* search. Tokens that nothing can match are errors still to come, whatever the path.
    ref_lost, hyp_lost = _unmatchable(reference, hypothesis), _unmatchable(hypothesis, reference)
    free = [0] * len(ref_lost)
    if ANY_WORD in reference.items:
        free = _counts_from([item == ANY_WORD for item in reference.items])
    least = max(ref_lost[0], hyp_lost[0] - free[0])
    if least >= errors:
        return None
    # Costs are small integers, so a list for each serves as the priority queue.
    queues: list[list[tuple[_State, int, _State, str, int]]] = [[] for _ in range(errors)]
    queues[least].append(((0, 0), 0, (0, 0), "", 0))
    came: dict[_State, tuple[_State, str, int]] = {}
    for bound, queue in enumerate(queues):
        while queue:
            state, cost, parent, op, price = queue.pop()
            if state in came:
                continue
            came[state] = (parent, op, price)
            if state == goal:
                return _steps(reference, hypothesis, came, goal)
            if len(came) > budget:
                items = min(max(map(sum, came)) + _ITEMS_AHEAD, sum(goal))
                if len(came) > (budget := _STATES + _STATES_PER_ITEM * items):
                    return None
            for i, j, op, price in _moves(reference, hypothesis, state, errors - cost > 1):
                # Conditions, because two calls of `max` here take a fifth of the search's time.
                lost = hyp_lost[j] - free[i]
                least = cost + price + (lost if lost > ref_lost[i] else ref_lost[i])
                if least < errors:
                    move = (i, j), cost + price, state, op, price
                    (queues[least] if least > bound else queue).append(move)
    return None


def _counts_from(flags: list[bool]) -> list[int]:
    """For each position, how many flags are set from there on."""
    return list(accumulate(reversed(flags), initial=0))[::-1]


def _unmatchable(side: Lattice, other: Lattice) -> list[int]:
    keys = (*other.items, *[key for edges in other.edges.values() for _, key in edges])
    if len(keys) > _MAX_KEYS:
        return [0] * len(side.before)
    text = " ".join(keys)
    lost = [
        before < after and item not in text and len(item) > 1 and not item.startswith(keys)
        for item, before, after in zip(side.items, side.before, side.before[1:], strict=False)
    ]
    if not any(lost):
        return [0] * len(side.before)
    spans = [(start, end) for start, edges in side.edges.items() for end, _ in edges]
    for start, end in (*spans, *side.leading.items(), *side.trailing.items()):
        lost[start:end] = [False] * (end - start)
    return _counts_from(lost)


def _moves(ref: Lattice, hyp: Lattice, state: _State, may_err: bool) -> list[_Move]:
    i, j = state
    moves: list[_Move] = []
    more_ref, more_hyp = i < len(ref.items), j < len(hyp.items)
    if more_ref:
        counted = ref.before[i + 1] - ref.before[i]
        moves.append((i + 1, j, "delete" if counted else "forgiven", counted))
    if more_hyp:
        counted = hyp.before[j + 1] - hyp.before[j]
        moves.append((i, j + 1, "insert" if counted else "forgiven", counted))
        for end, key in hyp.edges.get(j, ()):
            if end > j + 1 and len(key) == 1 and key.isdigit():  # the "one hundred" of 125
                moves.append((i, end, "insert", 1))
    if not (more_ref and more_hyp):
        return moves
    if not (ref.leading or hyp.leading or ref.trailing or hyp.trailing):
        return moves + _pairings(ref, hyp, i, j, may_err)
    for a in (i, ref.leading[i]) if i in ref.leading else (i,):
        for c in (j, hyp.leading[j]) if j in hyp.leading else (j,):
            if a == len(ref.items) or c == len(hyp.items):
                continue
            for b, d, op, price in _pairings(ref, hyp, a, c, may_err):
                for end in (b, ref.trailing[b]) if b in ref.trailing else (b,):
                    moves.append((end, d, op, price))
                    if d in hyp.trailing:
                        moves.append((end, hyp.trailing[d], op, price))
    return moves


def _pairings(ref: Lattice, hyp: Lattice, i: int, j: int, may_err: bool) -> list[_Move]:
    said, heard = ref.items[i], hyp.items[j]
    found: list[_Move] = []
    if i in ref.edges or j in hyp.edges or (said[:1] == heard[:1] and said != heard):
        heard_readings = _readings(hyp, j)
        for b, said_key in _readings(ref, i):
            initial = said_key[:1]
            any_digit = may_err and initial.isdigit()
            for d, heard_key in heard_readings:
                if initial != heard_key[:1] and not (any_digit and heard_key[:1].isdigit()):
                    continue
                for end, other_end, wrong in _spell(ref, hyp, b, d, [said_key], [heard_key]):
                    price = min(wrong, ref.before[end] - ref.before[i])
                    if price or not wrong:
                        found.append((end, other_end, "replace" if wrong else "forgiven", price))
    if said in (heard, ANY_WORD):
        found.append((i + 1, j + 1, "forgiven", 0))
    elif may_err and ref.before[i + 1] > ref.before[i] and hyp.before[j + 1] > hyp.before[j]:
        found.append((i + 1, j + 1, "replace", 1))
        if len(said) == 1 or len(heard) == 1:
            found += _misspelled(ref, hyp, i, j)
    return found


def _readings(side: Lattice, at: int) -> list[tuple[int, str]]:
    return [(at + 1, side.items[at]), *side.edges.get(at, ())] if at < len(side.items) else []


def _next_readings(side: Lattice, at: int) -> list[tuple[int, str]]:
    """The readings here, and after any sounds that need not be written."""
    readings = _readings(side, at)
    while at < len(side.items) and side.before[at] == side.before[at + 1]:
        at += 1
        readings += _readings(side, at)
    return readings


def _spell(
    ref: Lattice, hyp: Lattice, i: int, j: int, said: list[str], heard: list[str]
) -> Iterator[tuple[int, int, int]]:
    """Extend the shorter side until both end together. Gives the ends and the wrong digits."""
    left, right = "".join(said), "".join(heard)
    wrong = 0
    if not (left.startswith(right) or right.startswith(left)):
        for a, b in zip(left, right, strict=False):
            if a != b:
                wrong += 1
                if wrong > _MAX_WRONG_DIGITS or not (a.isdigit() and b.isdigit()):
                    return
    if len(left) == len(right):
        if _may_join(said, heard, hyp.items) and _may_join(heard, said, ref.items):
            yield i, j, wrong
    elif len(said) + len(heard) < _MAX_PIECES:
        behind = len(left) < len(right)
        wanted = right[len(left)] if behind else left[len(right)]
        any_digit = wrong < _MAX_WRONG_DIGITS and wanted.isdigit()
        for end, key in _next_readings(ref, i) if behind else _next_readings(hyp, j):
            if not (key[:1] in wanted or (any_digit and key[:1].isdigit())):
                continue
            if behind:
                yield from _spell(ref, hyp, end, j, [*said, key], heard)
            else:
                yield from _spell(ref, hyp, i, end, said, [*heard, key])


def _may_join(parts: list[str], whole: list[str], written: list[str]) -> bool:
    """Whether pieces that spell the same are the same: 'voice mail', but not 'a part'."""
    if len(parts) == 1 or not "".join(whole).isalpha():
        return True
    if len(whole) > 1:
        return False  # "an ice" and "a nice"
    if whole[0] not in written or all(len(set(part)) == 1 for part in parts):
        return True  # a known reading, or spelled out
    if whole[0] in NOT_COMPOUNDS or (len(parts) == 2 and parts[1] in NOT_COMPOUND_ENDS):
        return False
    return (
        parts[0] not in COMPOUND_STARTS or parts[1] in COMPOUND_STARTS[parts[0]] or len(parts) > 2
    )


def _misspelled(ref: Lattice, hyp: Lattice, i: int, j: int) -> Iterator[_Move]:
    """'A T M' against 'ATN' is one wrong letter, as it is against 'A T N'."""
    for letters, at, word in ((ref, i, hyp.items[j]), (hyp, j, ref.items[i])):
        if len(letters.items[at]) == 1 < len(word):
            spelled = letters.items[at : at + len(word)]
            if len(spelled) == len("".join(spelled)) == len(word):
                wrong = sum(map(str.__ne__, spelled, word))
                if wrong == 1:
                    sizes = (len(word), 1) if letters is ref else (1, len(word))
                    if ref.before[i + sizes[0]] > ref.before[i]:
                        yield i + sizes[0], j + sizes[1], "replace", 1


def _steps(
    ref: Lattice, hyp: Lattice, came: dict[_State, tuple[_State, str, int]], state: _State
) -> list[Step]:
    ref_tokens, hyp_tokens = _tokens(ref), _tokens(hyp)
    path = []
    while state != (0, 0):
        parent, op, price = came[state]
        a, b = ref.before[parent[0]], ref.before[state[0]]
        c, d = hyp.before[parent[1]], hyp.before[state[1]]
        path.append((op, price, a, b, c, d))
        state = parent
    steps: list[Step] = []
    for op, price, a, b, c, d in reversed(path):
        if op == "replace":
            # Charge the first reference tokens that the hypothesis lacks, and forgive the rest.
            lacking = (k for k in range(a, b) if ref_tokens[k] not in hyp_tokens[c:d])
            first = min(next(lacking, a), b - price)
            same = 0
            while same < min(first - a, d - c - 1) and ref_tokens[a + same] == hyp_tokens[c + same]:
                same += 1
            last = d if first + price == b else min(c + same + price, d)
            parts = [
                ("forgiven", a, first, c, c + same),
                (op, first, first + price, c + same, last),
                ("forgiven", first + price, b, last, d),
            ]
        elif op == "insert":
            parts = [(op, a, b, c, c + price), ("forgiven", a, b, c + price, d)]
        else:
            parts = [(op, a, b, c, d)]
        for op, a, b, c, d in parts:
            if a == b and c == d:
                continue
            if op == "forgiven" and ref_tokens[a:b] == hyp_tokens[c:d]:
                op = "equal"
            if steps and steps[-1][0] == op and op in ("equal", "delete", "insert"):
                _, a, _, c, _ = steps.pop()
            steps.append((op, a, b, c, d))
    return steps


def _tokens(side: Lattice) -> list[str]:
    return list(compress(side.items, map(lt, side.before, side.before[1:])))
