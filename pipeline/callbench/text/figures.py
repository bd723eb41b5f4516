"""How numbers written in figures are said: amounts, times, dates, ranges and digit strings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from callbench.text.lexicon import CURRENCIES, MONTHS, SLANG
from callbench.text.numbers import (
    MAX_CARDINAL_DIGITS,
    say_cardinal,
    say_digits,
    say_ordinal,
    say_pair,
    say_year,
    written_integer,
)

YEARS = range(1900, 2100)
_TIME = re.compile(r"([01]?[0-9]|2[0-4]):([0-5][0-9])")
FULL_DATE = re.compile(r"([0-9]{1,2}|[0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2}|[0-9]{4})")
_FRACTIONS = {2: ("half", "halves"), 4: ("quarter", "quarters")}
_SEPARATORS = {
    "-": ("dash", "hyphen"),
    "/": ("slash", "stroke", "over"),
    ".": ("dot", "point"),
    ":": ("to", "colon"),
}


class Phrase(NamedTuple):
    tokens: Sequence[str]
    # Other readings of tokens[start:end], in words or digits. An empty one may go unsaid.
    others: Sequence[tuple[int, int, str]] = ()


def _joined(*phrases: Phrase) -> Phrase:
    tokens: list[str] = []
    others = []
    for phrase in phrases:
        at = len(tokens)
        others += [(at + start, at + end, text) for start, end, text in phrase.others]
        tokens += phrase.tokens
    return Phrase(tokens, others)


def _also(tokens: Sequence[str], *readings: str) -> Phrase:
    return Phrase(tokens, [(0, len(tokens), reading) for reading in readings])


def _also_whole(phrase: Phrase, *readings: str) -> Phrase:
    return Phrase(phrase.tokens, [*phrase.others, *_also(phrase.tokens, *readings).others])


def say_figure(figure: str, day_first: bool) -> Phrase:
    """Any written token that starts with a digit or a decimal point."""
    if "/" in figure:
        figure = figure.rstrip("rdths")  # "2/3rds"
    if figure[-1].isalpha():
        return _say_suffixed(figure)
    if figure.isdigit():
        return Phrase(_say_bare(figure))
    if quantity := _say_quantity(figure):
        return quantity
    if time := _TIME.fullmatch(figure):
        return _say_time(time[1], int(time[2]))
    if (date := FULL_DATE.fullmatch(figure)) and (said := _say_date(date, day_first)):
        return said
    if figure.count("-") == 1 and _is_range(*figure.split("-")):
        low, high = (say_figure(end, day_first) for end in figure.split("-"))
        # Run together, "12-34" is a digit string, but "5-7" is not 57.
        unsaid = [""] if len(figure) > 4 else []
        link = _also(["to"], "through", "until", "and", "or", "dash", *unsaid)
        return _also_whole(_joined(low, link, high), " ".join([*low.tokens, *high.tokens]))
    if re.fullmatch("[0-9]{1,2}/(?:[0-9]{1,2}|[0-9]{4})", figure):
        first, second = figure.split("/")
        return _say_slashed(first, second, day_first)
    return _joined(
        *(
            Phrase(say_digits(part)) if part.isdigit() else _also((), *_SEPARATORS.get(part, ()))
            for part in re.findall("[0-9]+|.", figure)
        )
    )


def _say_bare(digits: str) -> list[str]:
    """Short and round numbers are quantities. Others are years or digit strings."""
    value = written_integer(digits)
    if value is None:
        return say_digits(digits)
    if value in YEARS:
        return say_year(value)
    return (
        say_cardinal(value) if len(digits.rstrip("0")) < 3 or value < 1000 else say_digits(digits)
    )


def _say_suffixed(figure: str) -> Phrase:
    digits = figure.rstrip("'stndrh")
    if len(digits) > MAX_CARDINAL_DIGITS:
        return Phrase(say_digits(digits))
    if figure[-1] != "s":
        return Phrase(say_ordinal(int(digits)))
    *words, last = _say_bare(digits)  # a decade
    plural = re.sub("y$", "ie", last) + "s"
    return _also([*words, plural], *[plural] * (words == ["one"]))  # "100s" is also "hundreds"


def _say_quantity(figure: str) -> Phrase | None:
    whole, point, places = figure.partition(".")
    value = written_integer(whole or "0")
    if value is None or (point and not places.isdigit()):
        return None
    if not point:
        return Phrase(say_cardinal(value))
    head = Phrase(say_cardinal(value)) if value else _also(["zero"], "")
    kept = places.rstrip("0")
    shorter = [" ".join(["point", *say_digits(kept)]) if kept else ""] if kept != places else []
    if places == "00" and 0 < value <= 12:  # a time as it is written in Britain
        shorter.append("o'clock")
    return _joined(head, _also(["point", *say_digits(places)], *shorter))


def _say_time(hour: str, minutes: int) -> Phrase:
    value = int(hour)
    usual = _also(say_pair(minutes) if minutes else ["o'clock"], f".{minutes:02}")
    rest = usual if minutes else _also_whole(usual, "")
    if hour[0] != "0" and value <= 12:
        names = ("noon", "midday", "midnight") if (value, minutes) == (12, 0) else ()
        return _also_whole(_joined(Phrase(say_cardinal(value)), rest), *names)
    # The 24-hour clock also says which half of the day it is.
    hours = _also(say_cardinal(value), hour, *say_cardinal(value % 12 or 12))
    rest = rest if minutes else _also_whole(rest, "hundred", "00")
    return _joined(hours, rest, _also((), "p m" if 12 <= value < 24 else "a m"))


def _say_date(date: re.Match[str], day_first: bool) -> Phrase | None:
    first, separator, second, third = date.groups()
    if len(first) == 4:
        year, month, day = first, second, third
    elif len(third) == 4 or (separator == "/" and len(third) == 2):  # 10-11-62 is a sort code
        swapped = int(first) > 12 or (day_first and int(second) <= 12)
        year, month, day = (third, second, first) if swapped else (third, first, second)
    else:
        return None
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    if len(year) == 4:
        years = _also(say_year(int(year)))
    else:
        years = _also(say_pair(int(year)), f"19{year}", f"20{year}")
    said = _joined(_say_day(month, day, day_first), years)
    parts = (first, second, third)
    return _also_whole(said, *sorted(_as_numbers(parts, ("", *_SEPARATORS[separator]))))


def _say_day(month: str, day: str, day_first: bool) -> Phrase:
    name = _also([MONTHS[int(month) - 1]])
    ordinal = Phrase(say_ordinal(int(day)))
    if not day_first:
        return _joined(name, ordinal)
    # "The fourth of the third" names the month by its number.
    name = _also(name.tokens, " ".join(["the", *say_ordinal(int(month))]))
    return _joined(_also((), "the"), ordinal, Phrase(["of"]), name)


def _as_numbers(parts: Sequence[str], separators: Sequence[str]) -> set[str]:
    """A date read out as its numbers, with or without their leading zeros."""
    bare = [part.lstrip("0") or part for part in parts]
    forms = (parts, bare, [*bare[:-1], parts[-1]], [bare[0], *parts[1:]])
    return {f" {separator} ".join(form) for form in forms for separator in separators}


def _is_range(low: str, high: str) -> bool:
    """'5-7', '9:00-5:30' and '2019-2020' are ranges; '555-0143' is a digit string."""
    if not (low.isdigit() and high.isdigit()):
        return all(_TIME.fullmatch(end) or _say_quantity(end) for end in (low, high))
    start, end = written_integer(low), written_integer(high)
    if start is None or end is None:
        return False
    round_numbers = start % 5 == 0 and end % 5 == 0 and start < end
    return max(start, end) < 100 or round_numbers or (start in YEARS and end in YEARS)


def _say_slashed(first: str, second: str, day_first: bool) -> Phrase:
    """A fraction, a day and month, a card's expiry, or just two numbers, as in 24/7."""
    top, bottom = int(first), int(second)
    readings = _as_numbers((first, second), ("slash", "stroke", "over", "out of", "of"))
    short = len(first + second) == 2  # "1/2" is not 12
    readings |= (
        {" ".join(say_digits(first + second))} if short else _as_numbers((first, second), [""])
    )
    day, month = (top, bottom) if top > 12 or (day_first and bottom <= 12) else (bottom, top)
    if 1 <= month <= 12 and 1 <= day <= 31:
        name, ordinal = MONTHS[month - 1], " ".join(say_ordinal(day))
        readings |= {f"{name} {ordinal}", f"{name} the {ordinal}", f"the {ordinal} of {name}"}
        readings.add(" ".join(["the", ordinal, "of the", *say_ordinal(month)]))
    if 1 <= top <= 12 and bottom > 12:
        readings |= {f"{MONTHS[top - 1]} {year}" for year in (second, f"20{second[-2:]}")}
    if bottom in (16, 32, 64) and top % 2:  # parts of an inch
        readings.add(" ".join([*say_cardinal(top), *say_ordinal(bottom)]) + "s" * (top > 1))
    if 0 < top < bottom <= 10 and "0" not in (first[0], second[0]):
        ordinal = say_ordinal(bottom)[0]
        part = _FRACTIONS.get(bottom, (ordinal, f"{ordinal}s"))[top > 1]
        tokens = [*say_cardinal(top), part]
        readings |= (
            {f"a {part}", f"and a {part}", part} if top == 1 else {" ".join(["and", *tokens])}
        )
        readings.add(" ".join(["and", tokens[0], part.removesuffix("s")]))  # before a unit
        return _also(tokens, *sorted(readings))
    return _also_whole(
        _joined(Phrase(_say_bare(first)), _also((), "slash"), Phrase(_say_bare(second))),
        *sorted(readings),
    )


def say_money(sign: str, figure: str, scale: str, unit_optional: bool) -> Phrase:
    """An amount such as $42.50 or £1.5 million. The first of a range need not say its unit."""
    unit, units, cent, cents = CURRENCIES[sign]
    if re.fullmatch("[0-9]+,[0-9]{2}", figure):
        figure = figure.replace(",", ".")
    whole, _, places = figure.partition(".")
    value = written_integer(whole or "0")
    unsaid = [*SLANG.get(sign, ()), *([""] if unit_optional else [])]
    if value is None or scale or (places and not (len(places) == 2 and places.isdigit())):
        amount = _say_quantity(figure) or say_figure(figure, day_first=False)
        ending = _joined(Phrase(scale.split()), _also([units], unit, *unsaid))
        return _joined(amount, _also_whole(ending, "grand") if scale == "thousand" else ending)
    hundredths = int(places or 0)
    small = Phrase([*say_cardinal(hundredths), cent if hundredths == 1 else cents])
    if hundredths and not value:
        zero = f"zero {units}"
        small = _also(small.tokens, f"point {places} {units}", f"0 point {places}")
        return _joined(_also((), zero, f"{zero} and"), small)
    if value == 1:
        large = _joined(_also(["one"], "a"), _also([unit], units, *unsaid))
    else:
        large = _joined(Phrase(say_cardinal(value)), _also([units], *unsaid))
    if large.tokens[-2] == "thousand":
        size = len(large.tokens)
        large = Phrase(large.tokens, [*large.others, (size - 2, size, "grand")])
    if hundredths:
        slang = (f"{value} {name} {places}" for name in SLANG.get(sign, ()))  # "five quid fifty"
        return _also_whole(
            _joined(large, small), *slang, *[f"a buck {places}"] * (value == 1 and sign == "$")
        )
    return (
        _joined(large, _also((), f"and zero {cents}", f"and no {cents}", f"zero {cents}"))
        if places
        else large
    )
