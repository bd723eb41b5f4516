"""Times of day, as HH:MM. A time with no am or pm keeps its hour as said."""

import re
from collections.abc import Sequence

from callbench.text.lexicon import WEEKDAYS, word_set
from callbench.text.numbers import ZEROS, Number, read_below_hundred, read_pair
from callbench.text.slots.passage import BREAKS, COMMA, RANGE_LINKS, Passage, Reading
from callbench.text.slots.quantities import has_unit
from callbench.text.word_classes import CALENDAR_WORDS, STREET_WORDS

NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}
_CLOCK = re.compile(r"([01]?[0-9]|2[0-4])([:.]?)([0-5][0-9])(?::[0-5][0-9])?")
_PARTS_OF_DAY = {"morning": "am", "afternoon": "pm", "evening": "pm", "night": "night"}
_MINUTES_NAMED = {"quarter": 15, "half": 30}
_PAST, _TO = word_set("past after"), word_set("to till til before")
# An hour alone is a time only after one of the first. An hour with minutes needs any of them.
_HOUR_CUES = word_set("at until till til")
_CUES = (
    _HOUR_CUES
    | WEEKDAYS
    | word_set("""
    by before after from between since for time appointment slot today tomorrow tonight say make do
    open opens close closes start starts leave leaves arrive arrives departs lands rang called
""")
)
_LINKS = word_set(
    "about around like exactly roughly approximately maybe is was it it's be just now"
)
_OPENING_CUES = word_set("open opens hours available")
_VISIT_CUES = _OPENING_CUES | word_set("free call ring come there home back arrive ready done")
_BEFORE_PERIODS = word_set("first second third fourth last this next the")  # as in "this quarter"
_NOT_TIME_VERBS = word_set("look looking looked stands stood rated valued priced flat steady aged")


def _read_hour(tokens: Sequence[str], start: int) -> Number[int] | None:
    token = tokens[start]
    if token in NAMED_HOURS:
        return Number(NAMED_HOURS[token], start + 1)
    if token.isdigit() and len(token) <= 2:
        hour: Number[int] | None = Number(int(token), start + 1)
    else:
        hour = read_pair(tokens, start) if token in ZEROS else read_below_hundred(tokens, start)
    return hour if hour and hour.value <= 24 else None


def _read_half_of_day(passage: Passage, start: int) -> Number[str] | None:
    """'am', 'pm' or 'night', from 'p m', 'in the morning' and the like."""
    tokens = passage.tokens
    token = tokens[start]
    if token in ("am", "pm"):
        return Number(token, start + 1)
    if token in ("a", "p"):
        at = start + 1 + (tokens[start + 1] == COMMA)
        return Number(f"{token}m", at + 1) if tokens[at] == "m" else None
    if token == "tonight":
        return Number("night", start + 1)
    if token in NAMED_HOURS:
        return Number("pm" if NAMED_HOURS[token] else "am", start + 1)
    at = start + (token == "on")
    if token == "in" and tokens[start + 1] == "the":
        at += 2
    elif tokens[at] in CALENDAR_WORDS or token in ("at", "this", "that", "last"):
        at += 1
    part = _PARTS_OF_DAY.get(tokens[at])
    return Number(part, at + 1) if part and at > start else None


def _hour_of_day(hour: int, half: str | None) -> int:
    if half is None or hour > 12:
        return hour % 24
    if half == "night":  # eleven at night, but one at night
        half = "pm" if 5 <= hour < 12 else "am"
    return hour % 12 + 12 * (half == "pm")


def _time(hour: int, minutes: int, end: int) -> Reading:
    return Reading("time", f"{hour:02}:{minutes:02}", end)


def read_time(passage: Passage, start: int) -> Reading | None:
    return _read_relative(passage, start) or _read_clock_time(passage, start)


def _read_relative(passage: Passage, start: int) -> Reading | None:
    """'quarter to five', 'ten past six', 'half nine'."""
    tokens = passage.tokens
    token = tokens[start]
    named = token in _MINUTES_NAMED
    if named:
        minutes, at = _MINUTES_NAMED[token], start + 1
    elif token.isdigit() and len(token) <= 2:
        minutes, at = int(token), start + 1
    elif spoken := read_below_hundred(tokens, start):
        minutes, at = spoken
    else:
        return None
    counted = tokens[at] in ("minute", "minutes")
    at += counted
    link = tokens[at]
    linked = link in _PAST or link in _TO
    hour = _read_hour(tokens, at + linked) if linked or token == "half" else None
    if not hour or hour.value > 12 or minutes > 30 or (token == "half" and link in _TO):
        return None
    end = hour.end + (tokens[hour.end] == "o'clock")
    half = _read_half_of_day(passage, end)
    if not half and passage.counts_something(end) and (link != "past" or has_unit(passage, end)):
        return None
    if link != "past" and not (named or counted):
        cue = passage.introduced_by(start, _LINKS)
        # "Five to nine" is otherwise a range.
        cued = cue in ("at", "by", "until") or (_says_it_is(tokens, start) and not half)
        if minutes % 5 or not (cued or minutes >= 20 or link == "after"):
            return None
    if named and tokens[start - 1] in _BEFORE_PERIODS:
        return None
    value = _hour_of_day(hour.value, half and half.value)
    if link in _TO:
        value = 12 if value == 1 and not half else (value - 1) % 24
        minutes = 60 - minutes
    return _time(value, minutes, half.end if half else end)


def _says_it_is(tokens: Sequence[str], start: int) -> bool:
    return tokens[start - 1] == "it's" or list(tokens[start - 2 : start]) == ["it", "is"]


def _read_clock(passage: Passage, start: int) -> tuple[int, int | None, int, bool] | None:
    """The hour, any minutes, the end, and whether its form alone shows that it is a time."""
    tokens = passage.tokens
    if written := _CLOCK.fullmatch(tokens[start]):
        military = tokens[start + 1] == "hours" and tokens[start][0] == "0"
        return int(written[1]), int(written[3]), start + 1, written[2] == ":" or military
    hour = _read_hour(tokens, start)
    if not hour:
        return None
    value, end = hour
    token = tokens[end]
    if tokens[start] in NAMED_HOURS:
        return value, 0, end, True
    if token == "hundred" and tokens[end + 1] == "hours":
        return value, 0, end + 2, tokens[start] in ZEROS or tokens[start - 1] == "at"
    if token == "hundred" and tokens[start] in ZEROS and tokens[start - 1] == "at":
        return value, 0, end + 1, True
    if len(token) == 2 and token.isdigit():
        return (value, int(token), end + 1, False) if int(token) < 60 else None
    if pair := read_pair(tokens, end):
        return (value, pair.value, pair.end, False) if pair.value < 60 else None
    return value, None, end, False


def _read_clock_time(passage: Passage, start: int) -> Reading | None:
    tokens = passage.tokens
    clock = _read_clock(passage, start)
    if not clock:
        return None
    hour, minutes, end, certain = clock
    if tokens[end] in ("o'clock", "oclock") or tokens[end : end + 2] == ["o", "clock"]:
        end, certain = end + 1 + (tokens[end] == "o"), True
    if half := _read_half_of_day(passage, end):
        # "I took two this morning" counts pills.
        worded = tokens[end] not in ("a", "p", "am", "pm", "in", "at", *NAMED_HOURS)
        if not worded or certain or minutes is not None or passage.follows(start, _CUES, 2):
            return _time(_hour_of_day(hour, half.value), minutes or 0, half.end)
        return None
    if tokens[end] in RANGE_LINKS and (
        first := _read_range(passage, start, hour, minutes or 0, end)
    ):
        return first
    if certain:
        said = _PARTS_OF_DAY.get(tokens[start - 2]) if tokens[start - 1] == "at" else None
        return _time(_hour_of_day(hour, said), minutes or 0, end)
    return _read_uncertain(passage, start, hour, minutes, end)


def _read_range(passage: Passage, start: int, hour: int, minutes: int, end: int) -> Reading | None:
    """The first of 'two to four p m', which takes its half of the day from the second."""
    last = _read_clock(passage, end + 1)
    if not last:
        return None
    half = _read_half_of_day(passage, last[2] + (passage.tokens[last[2]] == "o'clock"))
    if half:
        value = _hour_of_day(hour, half.value)
        later = value > _hour_of_day(last[0], half.value) and hour <= 12
        return _time((value + 12) % 24 if later else value, minutes, end)
    opening = passage.follows(start, _OPENING_CUES, 4) and not passage.counts_something(last[2])
    sure = last[3] or passage.tokens[last[2]] == "o'clock"
    return _time(hour, minutes, end) if opening or sure else None


def _read_uncertain(
    passage: Passage, start: int, hour: int, minutes: int | None, end: int
) -> Reading | None:
    """Numbers that only the words around them make a time: 'at nine forty', 'until six'."""
    tokens = passage.tokens
    after = tokens[end]
    cue = passage.introduced_by(start, _LINKS)
    counted = passage.counts_something(end)
    if counted and minutes is not None and end > start + 1 and cue in _HOUR_CUES:
        # Few things are counted in pairs, but houses are numbered so.
        street = passage.written(end).istitle() or not STREET_WORDS.isdisjoint(
            tokens[end : end + 3]
        )
        counted = street or passage.counts_several(end) or has_unit(passage, end)
    if minutes == 0 and tokens[end - 1] in ZEROS:  # "seven zero zero" is a digit string
        return None
    if counted or after[:1].isdigit() or after in ("of", "oh", "out", "per"):
        return None
    if passage.follows(start, _NOT_TIME_VERBS, 3) or hour == 0 or hour == 24:
        return None
    closing = tokens[start - 1] in RANGE_LINKS and passage.follows(start, _OPENING_CUES, 7)
    if minutes is None:
        whole = after not in RANGE_LINKS or not _read_hour(tokens, end + 1)
        whole = whole and (hour > 1 or after in BREAKS or after in CALENDAR_WORDS)
        cued = (
            cue in _HOUR_CUES
            or closing
            or (
                cue in ("after", "before", "by")
                and after in BREAKS
                and passage.follows(start, _VISIT_CUES, 6)
            )
        )
        return _time(hour, 0, end) if cued and whole and hour <= 12 else None
    if end == start + 1:  # "7.30" and "730"
        shaped = "." in tokens[start] or (len(tokens[start]) == 3 and minutes > 0)
        wanted = cue in _HOUR_CUES and hour <= 12 and shaped
        return _time(hour, minutes, end) if wanted and minutes % 5 == 0 else None
    if hour > 12:  # "nineteen thirty" is more often a year
        return _time(hour, minutes, end) if cue == "at" else None
    if cue in _CUES or closing:
        return _time(hour, minutes, end)
    if minutes % 5 == 0 and tokens[start] not in ZEROS:
        others = (f"{hour}{minutes:02}",) if minutes % 15 else ()
        return _time(hour, minutes, end)._replace(others=others)
    return None
