"""The grammar of English numbers, spoken and written, for the normaliser and for slots.

Each `read_*` function takes tokens (see `callbench.text.tokens`) and a position, and gives the
longest number of its kind that starts there, or None. Words and figures are read alike. To stop a
number at punctuation, put any other token, such as ",", there. Each `say_*` goes the other way.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

_Value = TypeVar("_Value")

_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SMALL = {word: value for value, word in enumerate(_SMALL)}
TENS = {word: 20 + 10 * index for index, word in enumerate(_TENS)}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MULTIPLIERS = frozenset({"hundred", *SCALES})
ZEROS = frozenset({"zero", "oh", "o", "nought", "naught"})
DIGITS = {word: str(value) for word, value in SMALL.items() if value < 10} | dict.fromkeys(
    ZEROS, "0"
)
REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
CARDINAL_WORDS = frozenset({*SMALL, *TENS, "hundred", *SCALES})
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_ORDINAL_OF = {
    word: _IRREGULAR_ORDINALS.get(word) or re.sub("y$", "ie", word) + "th"
    for word in CARDINAL_WORDS
}
ORDINALS = {ordinal: word for word, ordinal in _ORDINAL_OF.items()}  # "third": "three"

# The scale words end at trillions. Anything longer is a digit string.
MAX_CARDINAL_DIGITS = 15
MAX_CARDINAL_TOKENS = 32  # five groups such as "nine hundred and ninety nine billion"
_INTEGER = re.compile(r"0|[1-9][0-9]{0,14}|[1-9][0-9]{0,2}(?:,[0-9]{2,3}){0,3},[0-9]{3}")
_DECIMAL = re.compile(rf"(?:{_INTEGER.pattern})?\.[0-9]+")
_ORDINAL = re.compile(r"([0-9]{1,15})(?:st|nd|rd|th)")
_DIGIT_GROUPS = re.compile(r"[0-9]+(?:-[0-9]+)*")


class Number(NamedTuple, Generic[_Value]):
    value: _Value
    end: int  # the position after its last token


def token_at(tokens: Sequence[str], position: int) -> str:
    """The token there, or '' beyond either end."""
    return tokens[position] if 0 <= position < len(tokens) else ""


def written_integer(token: str) -> int | None:
    """The value of '36' or '12,400'. A leading zero makes a digit string, not an integer."""
    return int(token.replace(",", "")) if _INTEGER.fullmatch(token) else None


def read_below_hundred(tokens: Sequence[str], start: int) -> Number[int] | None:
    """'one' to 'ninety nine', in words only."""
    token = token_at(tokens, start)
    if token in TENS:
        unit = SMALL.get(token_at(tokens, start + 1), 0)
        if 0 < unit < 10:
            return Number(TENS[token] + unit, start + 2)
        return Number(TENS[token], start + 1)
    return Number(SMALL[token], start + 1) if SMALL.get(token) else None


def _read_hundreds(tokens: Sequence[str], head: Number[int]) -> Number[int]:
    if token_at(tokens, head.end) != "hundred":
        return head
    after = head.end + 1
    rest = read_below_hundred(tokens, after + (token_at(tokens, after) == "and"))
    if rest and token_at(tokens, rest.end) != "hundred":
        return Number(head.value * 100 + rest.value, rest.end)
    return Number(head.value * 100, after)


def read_cardinal(tokens: Sequence[str], start: int) -> Number[int] | None:
    """'thirty six', 'a hundred and ten', 'twelve hundred', '12,400', '5 million'."""
    token = token_at(tokens, start)
    head: Number[int] | None
    if token == "zero":
        return Number(0, start + 1)
    if token in _MULTIPLIERS:
        head = Number(1, start)
    elif token == "a":
        head = Number(1, start + 1) if token_at(tokens, start + 1) in _MULTIPLIERS else None
    elif token[:1].isdigit():
        value = written_integer(token)
        head = None if value is None else Number(value, start + 1)
    else:
        head = read_below_hundred(tokens, start)
    if not head:
        return None
    if token_at(tokens, head.end) not in _MULTIPLIERS:
        return head
    group = _read_hundreds(tokens, head)
    total, ceiling = 0, 10**MAX_CARDINAL_DIGITS
    while scale := SCALES.get(token_at(tokens, group.end)):
        total, ceiling, end = total + group.value * scale, scale, group.end + 1
        head = read_below_hundred(tokens, end + (token_at(tokens, end) == "and"))
        if not head:
            return Number(total, end)
        group = _read_hundreds(tokens, head)
        if group.value * SCALES.get(token_at(tokens, group.end), 1) >= ceiling:
            return Number(total, end)  # "two thousand three thousand" is two numbers
    return Number(total + group.value, group.end)


def read_ordinal(tokens: Sequence[str], start: int) -> Number[int] | None:
    """'third', 'twenty first', 'one hundred and second', '22nd'."""
    if written := _ORDINAL.fullmatch(token_at(tokens, start)):
        return Number(int(written[1]), start + 1)
    words: list[str] = []
    for token in tokens[start : start + MAX_CARDINAL_TOKENS]:
        if token in ORDINALS:
            number = read_cardinal([*words, ORDINALS[token]], 0)
            if number and number.end > len(words):
                return Number(number.value, start + number.end)
        if token not in CARDINAL_WORDS and token != "and":
            break
        words.append(token)
    return None


def read_decimal(tokens: Sequence[str], start: int) -> Number[Decimal] | None:
    """Any cardinal, and 'three point five', 'nought point two five', '0.75', '1.5 million'."""
    token = token_at(tokens, start)
    if _DECIMAL.fullmatch(token):
        value, end = Decimal(token.replace(",", "")), start + 1
    else:
        whole = read_cardinal(tokens, start)
        point = whole.end if whole else start + (token in ZEROS)
        places = _read_places(tokens, point + 1) if token_at(tokens, point) == "point" else None
        if not places:
            return Number(Decimal(whole.value), whole.end) if whole else None
        value, end = Decimal(f"{whole.value if whole else 0}.{places.value}"), places.end
    if scale := SCALES.get(token_at(tokens, end)):
        return Number(value * scale, end + 1)
    return Number(value, end)


def _read_places(tokens: Sequence[str], start: int) -> Number[str] | None:
    end = start
    while token_at(tokens, end) in DIGITS:
        end += 1
    if end > start:
        return Number("".join(DIGITS[token] for token in tokens[start:end]), end)
    pair = read_below_hundred(tokens, start)
    return Number(str(pair.value), pair.end) if pair else None


def read_pair(tokens: Sequence[str], start: int) -> Number[int] | None:
    """The second half of a year, a time or a price, in words: 'oh five', 'forty', 'ninety nine'."""
    if token_at(tokens, start) in ZEROS and token_at(tokens, start + 1) in DIGITS:
        return Number(int(DIGITS[tokens[start + 1]]), start + 2)
    pair = read_below_hundred(tokens, start)
    return pair if pair and pair.value >= 10 else None


def read_year(tokens: Sequence[str], start: int) -> Number[int] | None:
    """'nineteen oh six', 'twenty twenty four', 'two thousand and nine', '1986': 1000 to 2999."""
    year = read_cardinal(tokens, start)
    if year and 10 <= year.value < 30 and (pair := read_pair(tokens, year.end)):
        year = Number(year.value * 100 + pair.value, pair.end)
    return year if year and 1000 <= year.value < 3000 else None


def read_digit_group(tokens: Sequence[str], start: int) -> Number[str] | None:
    """One group of a digit string: 'oh', 'double five', 'sixty two', 'eight hundred', '555-01'."""
    token, following = token_at(tokens, start), token_at(tokens, start + 1)
    if token in REPEATS:
        digit = DIGITS.get(following, following)
        repeated = len(digit) == 1 and digit.isdigit()
        return Number(digit * REPEATS[token], start + 2) if repeated else None
    if token in ZEROS:
        return Number("0", start + 1)
    if _DIGIT_GROUPS.fullmatch(token):
        return Number(token.replace("-", ""), start + 1)
    number = read_cardinal(tokens, start) if token in SMALL or token in TENS else None
    if not number:
        return None
    # "Eight hundred five five five" is 800 555, where "eight hundred five" alone is 805.
    last = number.end - 1
    runs_on = tokens[last] in DIGITS and token_at(tokens, number.end) in DIGITS
    if runs_on and last > start and tokens[last - 1] in ("hundred", "thousand"):
        return Number(str(number.value - SMALL[tokens[last]]), last)
    return Number(str(number.value), number.end)


def read_digits(tokens: Sequence[str], start: int) -> Number[str] | None:
    """A digit string in any grouping. The caller decides whether a lone 'oh' or 'one' is one."""
    groups, end = [], start
    while group := read_digit_group(tokens, end):
        groups.append(group.value)
        end = group.end
    return Number("".join(groups), end) if groups else None


def say_digits(digits: str) -> list[str]:
    return [_SMALL[int(digit)] for digit in digits]


def say_cardinal(value: int) -> list[str]:
    if value < 20:
        return [_SMALL[value]]
    if value < 100:
        words, rest = [_TENS[value // 10 - 2]], value % 10
    else:
        scales = (*reversed(SCALES.items()), ("hundred", 100))
        name, scale = next(entry for entry in scales if value >= entry[1])
        words, rest = [*say_cardinal(value // scale), name], value % scale
    return words + say_cardinal(rest) if rest else words


def say_ordinal(value: int) -> list[str]:
    *words, last = say_cardinal(value)
    return [*words, _ORDINAL_OF[last]]


def say_pair(value: int) -> list[str]:
    return say_cardinal(value) if value >= 10 else ["oh", _SMALL[value]]


def say_year(value: int) -> list[str]:
    century, rest = divmod(value, 100)
    if century % 10 == 0 and rest < 10:
        return say_cardinal(value)
    return say_cardinal(century) + (say_pair(rest) if rest else ["hundred"])
