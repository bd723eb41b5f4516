"""Other ways to read the numbers, dates and times in a short stretch of spoken tokens.

A reading is a *key* over a span of tokens: "sixty" in "sixty two" reads as "6", "double five" as
"55", "kg" after a number as "kilograms". Two stretches are one utterance if some path through each
spells the same characters. No form is canonical, so "nineteen ninety nine" can meet both 1999 and
$19.99 while those two never meet each other.
"""

from collections.abc import Iterator, Sequence

from callbench.text import lexicon
from callbench.text.expressions import (
    CLOCK_LINKS,
    FLEXIBLE,
    HUNDREDTHS,
    LETTERS,
    MONTHS,
    NUMERIC,
    PLURAL_OF,
    ROUND_ORDINALS,
    SIGN_OF,
)
from callbench.text.numbers import (
    CARDINAL_WORDS,
    DIGITS,
    MAX_CARDINAL_TOKENS,
    ORDINALS,
    REPEATS,
    SCALES,
    SMALL,
    TENS,
    ZEROS,
    Number,
    read_below_hundred,
    read_cardinal,
    read_decimal,
    read_digit_group,
    read_ordinal,
    read_pair,
    say_cardinal,
    say_ordinal,
    say_pair,
    token_at,
)

# (start, end, key). An empty key lets the span go unsaid beside the token before it, LEADING beside
# the token after it.
Reading = tuple[int, int, str]
LEADING = "^"

_FRACTIONS = {"and a half": "5", "and a quarter": "25", "and three quarters": "75"}
_HOURS = SMALL | {"noon": 12, "midday": 12, "midnight": 12}
_JOINERS = frozenset({*SCALES, "and"})
_RANGE_LINKS = ("to", "and", "or", "through")
_RANGE_UNITS = frozenset({*SIGN_OF, "percent"})
_STARTS = CARDINAL_WORDS | {"a"}


def english_readings(
    tokens: Sequence[str], figures: set[int], breaks: set[int], facing_figures: bool
) -> list[Reading]:
    """`figures` are the tokens that were written in figures; no number runs across a break.

    Unless the other side has figures, a lone 'fifteen' is not read as the digits 'one five'.
    """
    readings: list[Reading] = []
    previous_end = -1
    position = 0
    while position < len(tokens):
        if tokens[position] not in FLEXIBLE and tokens[position] != "a":
            position += 1
            continue
        readings += _word_readings(tokens, position, figures)
        # A window no longer than any number keeps long digit runs linear.
        clause = _clause(tokens, position, breaks) if tokens[position] in _STARTS else ()
        number = clause and read_cardinal(clause, 0)
        if not number:
            position += 1
            continue
        number = Number(number.value, position + number.end)
        if number.value >= 100 or not (
            _counts_amounts(tokens, position, number, figures)
            or (
                not facing_figures
                and position not in figures
                and _is_lone(tokens, position, number)
            )
        ):
            readings += _digit_readings(clause, position, number)
        if position not in figures:
            readings += _price_readings(tokens, position, follows=previous_end == position)
        readings += _quantity_readings(tokens, position, number, figures)
        previous_end = position = number.end
    for position, token in enumerate(tokens):
        if token in MONTHS:
            readings += _date_readings(tokens, position)
        elif token in lexicon.WEEKDAY_FORMS and token_at(tokens, position + 1) == "the":
            if read_ordinal(tokens, position + 2):
                readings.append((position + 1, position + 2, ""))
        elif token == "o'clock" and facing_figures and token_at(tokens, position + 2) == "m":
            readings.append((position, position + 1, ""))  # "2 PM" has no room for it
        elif token in lexicon.CURRENCY_NAMES:
            readings += _currency_readings(tokens, position)
        elif token in CLOCK_LINKS or token == "half":
            readings += _clock_readings(tokens, position, figures)
    return readings


def _clause(tokens: Sequence[str], start: int, breaks: set[int]) -> Sequence[str]:
    """The tokens that a number starting here could run over. '5 million' outruns its figure."""
    limit = min(start + MAX_CARDINAL_TOKENS, len(tokens))
    for end in range(start + 1, limit):
        if end in breaks and _JOINERS.isdisjoint(tokens[end - 1 : end + 1]):
            return tokens[start:end]
    return tokens[start:limit]


def _word_readings(tokens: Sequence[str], at: int, figures: set[int]) -> Iterator[Reading]:
    token, before, after = tokens[at], token_at(tokens, at - 1), token_at(tokens, at + 1)
    if token in ZEROS and token != "zero":
        beside_number = before in NUMERIC or after in NUMERIC or len(before) == 1 != len(after)
        if beside_number and not (token == "o" and at in figures):
            yield at, at + 1, "0"
        yield at, at + 1, "o"
    elif token in REPEATS and (len(after) == 1 or after in DIGITS):
        if after in DIGITS:
            yield at, at + 2, DIGITS[after] * REPEATS[token]
        if len(after) == 1 or after == "oh":
            yield at, at + 2, after[0] * REPEATS[token]
    elif token == "a" and after in PLURAL_OF:
        yield at, at + 1, "one"
    elif token in ROUND_ORDINALS:
        yield at, at + 1, "one" + token
    elif token == "no" and at + 1 in figures:
        yield at, at + 1, "number"
    elif token in ("sat", "sun") and (after in NUMERIC or after in MONTHS):
        yield at, at + 1, "saturday" if token == "sat" else "sunday"
    elif token in SIGN_OF and after in SCALES:  # "$8 million" read out in its written order
        yield at, at + 2, after + token
    elif token == "point":
        yield from _decimal_readings(tokens, at)
    if before in CARDINAL_WORDS or before in ("half", "degrees", "a"):
        for unit in lexicon.UNITS.get(token, ()) if before != "a" or len(token) > 1 else ():
            yield at, at + 1, unit.replace(" ", "")
            yield at, at + 1, unit.replace("s ", " ", 1).removesuffix("s").replace(" ", "")
        if token in PLURAL_OF:  # "a twenty dollar fee"
            yield at, at + 1, PLURAL_OF[token]
        if token == "cent":
            yield at, at + 1, "cents"


def _counts_amounts(tokens: Sequence[str], at: int, number: Number[int], figures: set[int]) -> bool:
    """Whether a number stands apart from the next: 'two fifteen dollar fees', 'two three days'."""
    end = number.end
    follows = token_at(tokens, end) in _STARTS
    amount = follows and read_cardinal(tokens[end : end + MAX_CARDINAL_TOKENS], 0)
    if not amount or token_at(tokens, at - 1) == "a":  # "a one eighty day term" is one thing
        return False
    unit = token_at(tokens, end + amount.end)
    if unit in PLURAL_OF or (unit in SIGN_OF and {end - 1, end} <= figures):
        return True
    if unit not in lexicon.MEASURES or token_at(tokens, at - 1) in NUMERIC:
        return False
    singular = unit in lexicon.SINGULAR_MEASURES and unit != "percent"
    return singular or max(number.value, amount.value) < 10


def _is_lone(tokens: Sequence[str], at: int, number: Number[int]) -> bool:
    """Whether a number of two digits has no digit or spelled letter beside it."""
    beside = token_at(tokens, at - 1), token_at(tokens, number.end)
    return number.value >= 10 and not any(word in NUMERIC or word in LETTERS for word in beside)


def _currency_readings(tokens: Sequence[str], code: int) -> Iterator[Reading]:
    """'CHF 200' is said with its currency last."""
    clause = tokens[code + 1 : code + 1 + MAX_CARDINAL_TOKENS]
    if amount := read_decimal(clause, 0):
        end = amount.end + (token_at(clause, amount.end) in lexicon.SCALE_LETTERS)
        said = "".join(lexicon.SCALE_LETTERS.get(token, token) for token in clause[:end])
        for name in (tokens[code], *lexicon.CURRENCY_NAMES[tokens[code]]):
            yield code, code + 1 + end, said + name.replace(" ", "")
            if end == amount.end:
                yield code, code + 1 + end, f"{amount.value}{name.replace(' ', '')}"


def _digit_readings(clause: Sequence[str], at: int, number: Number[int]) -> Iterator[Reading]:
    """Each word of a cardinal with the digits that it stands for, so that errors stay local.

    In 'two thousand and nineteen', 'two thousand and' is 20 and 'nineteen' is 19.
    """
    words, digits = clause[: number.end - at], str(number.value)
    if len(words) == 1:
        yield at, at + 1, digits
    else:
        starts = [0, *(k for k in range(1, len(words)) if words[k] in SMALL or words[k] in TENS)]
        rests = [read_cardinal(words, start) for start in starts]
        places = [max(len(digits) - len(str(rest.value)), 0) for rest in rests if rest]
        for start, end, first, last in zip(
            starts, [*starts[1:], len(words)], places, [*places[1:], len(digits)], strict=True
        ):
            if first < last:
                yield at + start, at + end, digits[first:last]
    if words[0] == "a":
        yield at, at + 1, "one"
        yield at + 1, at + 2, "one" + words[1]  # the article of "a $150 deposit"
    elif words[0] == "hundred" or words[0] in SCALES:
        yield at, at + 1, "one" + words[0]
    for index, word in enumerate(words):
        if word == "and":
            yield at + index, at + index + 1, ""
    if token_at(clause, len(words)) == "and" and token_at(clause, len(words) + 1) in ORDINALS:
        yield number.end, number.end + 1, ""
    group = read_digit_group(clause, 0)
    if group and group.end < len(words):  # "eight hundred five five five"
        yield at, at + group.end, group.value


def _price_readings(tokens: Sequence[str], at: int, follows: bool) -> Iterator[Reading]:
    """The second half of 'nineteen ninety nine' or 'four oh five' may be cents, or more dollars."""
    start = at
    if token_at(tokens, at - 1) in ZEROS and token_at(tokens, at - 2) in CARDINAL_WORDS:
        start = at - 1
    elif not follows:
        return
    if pair := read_pair(tokens, start):
        digits, unit = f"{pair.value:02}", token_at(tokens, pair.end)
        yield start, pair.end, f".{digits}"
        if unit in SIGN_OF:
            if unit not in PLURAL_OF:
                yield start, pair.end + 1, SIGN_OF[unit] + digits
        else:
            for sign, names in lexicon.CURRENCIES.items():
                yield start, pair.end, sign + digits
                yield start, pair.end, digits + names[1]


def _decimal_readings(tokens: Sequence[str], at: int) -> Iterator[Reading]:
    """'point nine nine' may be the cents of a price."""
    number = read_decimal(tokens[at : at + MAX_CARDINAL_TOKENS], 0)
    if not number or not (places := format(number.value, "f").partition(".")[2]):
        return
    end = at + number.end
    if tokens[end - 1] in SCALES or len(places) > 2:
        return
    if (unit := token_at(tokens, end)) in SIGN_OF:
        yield at, end + 1, SIGN_OF[unit] + places.ljust(2, "0")
    elif len(places) == 2:
        yield from ((at, end, sign + places) for sign in (".", *lexicon.CURRENCIES))


def _quantity_readings(
    tokens: Sequence[str], at: int, number: Number[int], figures: set[int]
) -> Iterator[Reading]:
    end = number.end
    following = token_at(tokens, end)
    if following in SIGN_OF:
        yield from _cents_readings(tokens, end, figures)
    if at in figures:
        yield from _range_readings(tokens, at)
    if places := _FRACTIONS.get(" ".join(tokens[end : end + 3])):
        yield end, end + 3, f"point{places}"
        if scale := SCALES.get(token_at(tokens, end + 3)):
            yield at, end + 4, str(int(f"{number.value}{places}") * scale // 10 ** len(places))
        elif scale := SCALES.get(tokens[end - 1]):  # "a million and a half"
            yield at, end + 3, str(number.value + int(places) * scale // 10 ** len(places))
    elif following == "point":
        clause = ["thousand" if t == "k" else t for t in tokens[at : at + MAX_CARDINAL_TOKENS]]
        scaled = read_decimal(clause, 0)
        if scaled and clause[scaled.end - 1] in SCALES and scaled.value == int(scaled.value):
            yield at, at + scaled.end, str(int(scaled.value))


def _cents_readings(tokens: Sequence[str], unit: int, figures: set[int]) -> Iterator[Reading]:
    """What follows 'dollars' or 'pounds': 'and fifty cents', 'forty', 'oh five'."""
    linked = token_at(tokens, unit + 1) == "and"
    start = unit + 1 + linked
    cents = read_pair(tokens, start) or read_below_hundred(tokens, start)
    if cents and token_at(tokens, cents.end) not in (*SIGN_OF, "hundred", *SCALES):
        named = token_at(tokens, cents.end) in HUNDREDTHS
        if start in figures and not named and unit in figures:
            return  # "$5 20" is two numbers
        yield unit, cents.end + named, f"{SIGN_OF[tokens[unit]]}{cents.value:02}"
        if linked:
            yield unit + 1, start, ""
        if named:
            yield cents.end, cents.end + 1, ""


def _range_readings(tokens: Sequence[str], at: int) -> Iterator[Reading]:
    """'$5 million to $10 million', '5% or 6%' and '200 to 300' may say their shared ending once."""
    clause = tokens[at : at + MAX_CARDINAL_TOKENS]
    low = read_decimal(clause, 0)
    if not low:
        return
    link = low.end + (token_at(clause, low.end) in _RANGE_UNITS)
    high = read_decimal(clause, link + 1) if token_at(clause, link) in _RANGE_LINKS else None
    if not high:
        return
    end = high.end + (token_at(clause, high.end) in _RANGE_UNITS)
    start = link
    while start > 1 and _same_ending(clause[start - 1], clause[end - 1 - link + start]):
        start -= 1
    for first in range(start, link):
        yield at + first, at + link, ""


def _same_ending(low: str, high: str) -> bool:
    shared = low in _RANGE_UNITS or low in SCALES or low == "hundred"
    return shared and PLURAL_OF.get(low, low) == high


def _read_day(tokens: Sequence[str], start: int) -> Number[int] | None:
    day = read_ordinal(tokens, start) or read_below_hundred(tokens, start) if start >= 0 else None
    return day if day and day.value <= 31 else None


def _date_readings(tokens: Sequence[str], month: int) -> Iterator[Reading]:
    """'June 3', 'June the third', '3 June' and 'the third of June' are one date."""
    name = tokens[month][:3]
    start = month + 1 + (token_at(tokens, month + 1) == "the")
    if day := _read_day(tokens, start):
        yield from _day_readings(tokens, start, day)
        yield month, day.end, f"<{name} {day.value}>"
        if token_at(tokens, day.end) in _RANGE_LINKS and (last := _read_day(tokens, day.end + 1)):
            yield from _day_readings(tokens, day.end + 1, last)
    end = month - (token_at(tokens, month - 1) == "of")
    for start in (end - 2, end - 1):
        if (day := _read_day(tokens, start)) and day.end == end:
            if end < month and tokens[end - 1] not in ORDINALS and name == "may":
                break
            yield from _day_readings(tokens, start, day)
            yield start, month + 1, f"<{name} {day.value}>"
            if end < month:
                yield end, month, ""
            break


def _day_readings(tokens: Sequence[str], start: int, day: Number[int]) -> Iterator[Reading]:
    yield day.end - 1, day.end, say_ordinal(day.value)[-1]
    if tokens[start] in TENS:  # "May twenty, twenty twenty" has no pause in every transcript
        yield start, start + 1, say_ordinal(TENS[tokens[start]])[0] if day.end == start + 1 else "2"
    if token_at(tokens, start - 1) in ("the", "zero"):
        yield start - 1, start, LEADING


def _clock_readings(tokens: Sequence[str], link: int, figures: set[int]) -> Iterator[Reading]:
    """'Quarter to five' is 4:45, and 'half ten' is 10:30."""
    hour = _HOURS.get(token_at(tokens, link + 1), 0)
    if not 1 <= hour <= 12 or link in figures or token_at(tokens, link + 2) in lexicon.MEASURES:
        return
    if tokens[link] == "half":
        yield link, link + 2, f"{tokens[link + 1]}thirty"
        return
    end = link - (token_at(tokens, link - 1) == "minutes")
    for start in range(max(end - 2, 0), end):
        minutes = read_below_hundred(tokens, start)
        if tokens[start] in ("quarter", "half"):
            minutes = Number(15 if tokens[start] == "quarter" else 30, start + 1)
        elif tokens[link] == "of":  # "two of three" is no time
            continue
        if minutes and minutes.end == end and minutes.value <= 30:
            hour, rest = divmod(hour * 60 + CLOCK_LINKS[tokens[link]] * minutes.value, 60)
            key = "".join(say_cardinal(hour or 12) + say_pair(rest))
            yield start, link + 2, key
            if tokens[start] == "quarter" and token_at(tokens, start - 1) == "a":
                yield start - 1, link + 2, key
            return
