"""Dates, in ISO 8601 with the unsaid parts left out: 2026-03-14, --03-14, 2026-03, ---14."""

import re
from collections.abc import Iterator, Sequence

from callbench.text import lexicon
from callbench.text.figures import FULL_DATE, YEARS
from callbench.text.lexicon import WEEKDAYS, word_set
from callbench.text.numbers import (
    TENS,
    Number,
    read_below_hundred,
    read_digits,
    read_ordinal,
    read_pair,
    read_year,
)
from callbench.text.slots.passage import COMMA, DASH, MONTH_NUMBERS, RANGE_LINKS, Passage, Reading
from callbench.text.slots.quantities import has_unit
from callbench.text.slots.times import read_time
from callbench.text.word_classes import SUBJECTS

# Two-digit years from here up are 19xx: POSIX's rule, and for a birth one that no caller outlives.
_PIVOT, _BIRTH_PIVOT = 69, 30
_SHORT = re.compile(r"([0-9]{1,2})/([0-9]{1,2}|[0-9]{4})")
BIRTH_CUES = word_set("birth born birthday birthdate dob")
_EXPIRY_CUES = word_set("expiry expires expire expiration expiring expired exp")
_DATE_CUES = BIRTH_CUES | word_set("date dated due on")
_DAY_CUES = WEEKDAYS | word_set("on by until till before after since due")
_SHORT_DATE_CUES = _DATE_CUES | _DAY_CUES | {"from", "for"}
_SPAN_LINKS = RANGE_LINKS - {"and", "or"}
_BE = word_set("am is are was were came")
# Also verbs, or a name.
_DOUBTFUL_MONTHS = word_set("may march mar")


def _date(year: int | None, month: int, day: int, end: int) -> Reading | None:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    return Reading("date", f"{year or '-'}-{month:02}-{day:02}", end)


def _full_year(passage: Passage, start: int, year: int) -> int:
    if year >= 100:
        return year
    return year + (
        1900 if year >= (_BIRTH_PIVOT if passage.follows(start, BIRTH_CUES) else _PIVOT) else 2000
    )


def _month_and_day(passage: Passage, first: int, second: int) -> tuple[int, int]:
    swapped = first > 12 or (passage.rules.day_first and second <= 12)
    return (second, first) if swapped else (first, second)


def read_date(passage: Passage, start: int) -> Reading | None:
    token = passage.tokens[start]
    if token in MONTH_NUMBERS:
        return _read_month_first(passage, start)
    if token[0].isdigit() and not token.isalnum() and (date := _read_figures(passage, start)):
        return date
    return _read_day_first(passage, start) or _read_dictated(passage, start)


def _read_figures(passage: Passage, start: int) -> Reading | None:
    token, end = passage.tokens[start], start + 1
    if full := FULL_DATE.fullmatch(token):
        first, separator, second, third = full.groups()
        if len(first) == 4:
            return _date(int(first), int(second), int(third), end) if int(first) in YEARS else None
        # 10-11-62 is a sort code unless something says that it is a date.
        if len(third) == 2 and separator != "/" and not passage.follows(start, _DATE_CUES, 4):
            return None
        year = _full_year(passage, start, int(third))
        month, day = _month_and_day(passage, int(first), int(second))
        return _date(year, month, day, end) if len(third) > 1 and year in YEARS else None
    if short := _SHORT.fullmatch(token):
        top, bottom = int(short[1]), int(short[2])
        if bottom in YEARS or (passage.follows(start, _EXPIRY_CUES) and len(short[2]) == 2):
            return _month(_full_year(passage, start, bottom), top, end)
        cued = passage.follows(start, _SHORT_DATE_CUES, 3) or token[0] == "0"
        if cued and token != "24/7" and not passage.counts_something(end):
            return _date(None, *_month_and_day(passage, top, bottom), end)
    return None


def _month(year: int, month: int, end: int) -> Reading | None:
    return Reading("date", f"{year}-{month:02}", end) if 1 <= month <= 12 else None


def _read_dictated(passage: Passage, start: int) -> Reading | None:
    """A date of birth or an expiry read out as its numbers: 'oh three fourteen nineteen eighty'."""
    birth = passage.follows(start, BIRTH_CUES)
    if not birth and not passage.follows(start, _EXPIRY_CUES, 5):
        return None
    tokens, digits, end = passage.tokens, "", start
    while len(digits) < 8 and (
        group := read_digits(tokens, end + (tokens[end] in (COMMA, "slash", "dash")))
    ):
        digits, end = digits + group.value, group.end
    if not birth:
        if len(digits) not in (3, 4) or passage.counts_something(end):
            return None
        return _month(2000 + int(digits[-2:]), int(digits[:-2]), end)
    if not 5 <= len(digits) <= 8:
        return None
    cut = -4 if len(digits) > 5 and digits[-4:-2] in ("19", "20") else -2
    year, rest = _full_year(passage, start, int(digits[cut:])), digits[:cut]
    splits = [at for at in (1, 2) if 0 < len(rest) - at <= 2 and int(rest[:at])]
    dates = (
        _date(year, *_month_and_day(passage, int(rest[:at]), int(rest[at:])), end) for at in splits
    )
    return next(filter(None, dates), None)


def _days(tokens: Sequence[str], start: int) -> Iterator[tuple[Number[int], bool]]:
    """Each way to read a day of the month here, the longest first, and whether it is an ordinal."""
    token = tokens[start]
    if ordinal := read_ordinal(tokens, start):
        if ordinal.value <= 31:
            yield ordinal, True
    elif token.isdigit() and len(token) <= 2:
        yield Number(int(token), start + 1), False
    elif day := read_below_hundred(tokens, start):
        yield day, False
        if day.end > start + 1:  # "March twenty two thousand nine"
            yield Number(TENS[token], start + 1), False


def _read_year(passage: Passage, start: int, short: bool = False) -> Number[int] | None:
    tokens = passage.tokens
    at = start + (tokens[start] in (COMMA, "of", "in"))
    year = read_year(tokens, at)
    if tokens[at : at + 2] == ["2000", "and"] and re.fullmatch("[1-9][0-9]?", tokens[at + 2]):
        year = Number(2000 + int(tokens[at + 2]), at + 3)  # as Amazon writes "two thousand and 19"
    if not year or year.value not in YEARS:
        year = None
        if short and tokens[start] != "in":
            figures = len(tokens[at]) == 2 and tokens[at].isdigit()
            pair = Number(int(tokens[at]), at + 1) if figures else read_pair(tokens, at)
            if pair and not passage.counts_something(pair.end) and not read_time(passage, at):
                year = Number(_full_year(passage, start, pair.value), pair.end)
    return year if year and not has_unit(passage, year.end) else None


def _is_verb(passage: Passage, at: int) -> bool:
    """'You may first want to', 'we march two miles'."""
    if passage.tokens[at] not in _DOUBTFUL_MONTHS or passage.written(at).istitle():
        return False
    return passage.tokens[at - 1] in SUBJECTS | {"that", "this", "which", "who", "there"}


def _read_month_first(passage: Passage, start: int) -> Reading | None:
    tokens = passage.tokens
    month = MONTH_NUMBERS[tokens[start]]
    if _is_verb(passage, start):
        return None
    days = list(_days(tokens, start + 1 + (tokens[start + 1] == "the")))
    for day, _ in days:
        year = _read_year(passage, day.end)
        if year and (date := _date(year.value, month, day.value, year.end)):
            return date
    if year := _read_year(passage, start + 1):
        return _month(year.value, month, year.end)
    if not days:
        return None
    day, ordinal = days[0]
    if year := _read_year(passage, day.end, short=True):
        return _date(year.value, month, day.value, year.end)
    after = tokens[day.end]
    if ordinal:
        counted = after in ("quarter", "half", "time", "consecutive")
        return None if counted else _date(None, month, day.value, day.end)
    if passage.counts_several(day.end) or has_unit(passage, day.end):
        return None
    if tokens[start] in _DOUBTFUL_MONTHS and after == "of":  # "may one of you call"
        return None
    if day.value > 31:  # "June ninety eight"
        return _month(_full_year(passage, start, day.value), month, day.end)
    # Nobody says "Jan two" or "June the two" for a date.
    misfit = tokens[start + 1].isalpha() and tokens[start] not in lexicon.MONTHS
    return None if misfit or tokens[start + 1] == "the" else _date(None, month, day.value, day.end)


def _read_day_first(passage: Passage, start: int) -> Reading | None:
    tokens = passage.tokens
    found = next(_days(tokens, start), None)
    if not found:
        return None
    day, ordinal = found
    at = day.end + (ordinal and tokens[day.end] == "day")
    linked = tokens[at] == "of"
    at += linked
    if month := MONTH_NUMBERS.get(tokens[at]):
        if not (linked and ordinal) and not _read_year(passage, at + 1):
            verb = passage.written(at) == "may" and (  # "one may ask", "the 2nd may be"
                tokens[start].isalpha() or tokens[at + 1] in ("be", "have", "not")
            )
            # In "slide 5 March 3rd", the month belongs to what follows.
            if (verb and tokens[at + 1].isalpha()) or read_ordinal(tokens, at + 1):
                return None
        year = _read_year(passage, at + 1, short=True)
        return _date(year.value if year else None, month, day.value, year.end if year else at + 1)
    if shared := _read_range_end(passage, start, day, ordinal):
        return shared
    if not ordinal:
        return None
    if linked and tokens[at] == "the" and (numbered := read_ordinal(tokens, at + 1)):
        year = _read_year(passage, numbered.end, short=True)  # "the fourth of the third"
        if year or not passage.counts_something(numbered.end):
            end = (year or numbered).end
            return _date(year.value if year else None, numbered.value, day.value, end)
    return _read_lone_day(passage, start, day)


def _read_range_end(
    passage: Passage, start: int, day: Number[int], ordinal: bool
) -> Reading | None:
    """A day whose month stands at the other end: 'June 3-5', 'the third to the fifth of June'."""
    tokens = passage.tokens
    link = start - 1 - (tokens[start - 1] == "the")
    if tokens[link] in _SPAN_LINKS and not passage.counts_something(day.end):
        for at in (link - 2, link - 3):
            first = _read_month_first(passage, at) if tokens[at] in MONTH_NUMBERS else None
            if first and first.end == link and first.value[0] == "-":
                later = day.value > int(first.value[-2:])
                return _date(None, MONTH_NUMBERS[tokens[at]], day.value, day.end) if later else None
    if tokens[day.end] in _SPAN_LINKS and (ordinal or tokens[day.end] == DASH):
        last = next(_days(tokens, day.end + 1 + (tokens[day.end + 1] == "the")), None)
        if last and last[0].value > day.value:
            month = MONTH_NUMBERS.get(tokens[last[0].end + (tokens[last[0].end] == "of")])
            return _date(None, month or 0, day.value, day.end)
    return None


def _read_lone_day(passage: Passage, start: int, day: Number[int]) -> Reading | None:
    """'on the fourteenth', and not 'the fourteenth floor' or 'the second I saw it'."""
    tokens = passage.tokens
    after = tokens[day.end]
    before = tokens[start - 1]
    if not day.value or (before != "the" and before not in WEEKDAYS):
        return None
    if after == "of":
        dated = "month" in tokens[day.end + 1 : day.end + 4]
    elif passage.counts_something(day.end) or after[:1].isdigit():
        dated = False
    elif day.value > 4:  # "I was the tenth", "the fifth in the queue"
        placed = tokens[start - 3] in SUBJECTS - {"it"} and tokens[start - 2] in _BE
        dated = passage.follows(start, _DAY_CUES, 3) or not (placed or after == "in")
    else:  # the first four are far more often quarters, attempts and options
        cued = passage.follows(start, _DAY_CUES, 3) or tokens[start][0].isdigit()
        other = after in RANGE_LINKS and read_ordinal(
            tokens, day.end + 1 + (tokens[day.end + 1] == "the")
        )
        dated = (
            cued
            and after not in ("few", "the")
            and not (other and passage.counts_something(other.end))
        )
    return Reading("date", f"---{day.value:02}", day.end) if dated else None
