"""Rates, prices and volumes as people type them. One that could be read two ways is refused."""

import re

from callbench.errors import InputError

# Covers 100 five-minute, two-channel calls at two typical vendors.
DEFAULT_BUDGET_USD = 10.0
# No engine's WER on speech is under half a per cent, and nobody asks for or advertises one over
# a half. So a bare 0.04 can only be a fraction, and 95% can only be an accuracy.
LEAST_WER, MOST_WER = 0.005, 0.5
# People transcribe for $2 a minute, so more is a price for some other unit.
MOST_USD_PER_MINUTE = 5
# Four hours. A longer average is in seconds.
MOST_MINUTES_PER_CALL = 240
_PERCENT = re.compile(r"(\d+(?:[.,]\d+)?|\.\d+)\s*(?:%|per ?cent)", re.I)
_NUMBER = re.compile(
    r"(?:[1-9]\d{0,2}(?:[,_\s]\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d\d?)?|\.\d+", re.I | re.A
)
_MULTIPLES = {"k": 1e3, "m": 1e6}


def _text(value: object) -> str:
    return " ".join(str(value).split())


def number(value: object) -> float:
    if not _NUMBER.fullmatch(_text(value)):
        raise InputError(f"write '{value}' as a plain number, such as 30, 4.5 or 250,000")
    return float(re.sub(r"[,_ ]", "", _text(value)))


def share(value: object) -> float:
    """Takes a per cent sign, since 0.5 may be a half or half a per cent."""
    if typed := _PERCENT.fullmatch(_text(value)):
        if (percent := float(typed[1].replace(",", "."))) > 100:
            raise InputError(f"{value} is over 100%")
        return round(percent / 100, 12)
    if bare := number(value):
        readings = f"{bare:g}% or {bare * 100:g}%" if bare <= 1 else f"{bare:g}%"
        raise InputError(f"write {value} with a per cent sign, as {readings}")
    return 0.0


def wer(value: object) -> float:
    """As `share`, but a fraction is taken where it can be nothing else."""
    if _NUMBER.fullmatch(_text(value)) and LEAST_WER <= number(value) < MOST_WER:
        return number(value)
    rate = share(value)
    if rate > MOST_WER:
        raise InputError(
            f"{value} looks like an accuracy. Give the error rate, which is then {1 - rate:.1%}"
        )
    if rate < LEAST_WER:
        raise InputError(
            f"{value} is under 1 error in {1 / LEAST_WER:.0f} words, which no engine reaches. "
            "Write 4 errors in 100 words as 4%"
        )
    return rate


def count(value: object) -> float:
    """A year's calls or minutes, as in 250000, 250,000, 250k or 1.2M."""
    text = _text(value).lower()
    if text[-1:] in _MULTIPLES:
        found = number(text[:-1]) * _MULTIPLES[text[-1]]
    # YAML hands over 250.000 as 250.0.
    elif (found := number(text)) < 1000 and "." in text:
        raise InputError(f"write {value} as a whole number, with no point between the thousands")
    if found < 1:
        raise InputError("give at least 1")
    return round(found)


def usd(value: object) -> float:
    return number(_text(value).removeprefix("$"))


def usd_a_year(value: object) -> float:
    text = _text(value).removeprefix("$")
    return count(text) if text.strip("0.") else usd(text)


def usd_a_minute(value: object) -> float:
    if (price := usd(value)) > MOST_USD_PER_MINUTE:
        raise InputError(f"{value} is too much for one minute. Give US dollars, as in 0.006")
    return price


def minutes_a_call(value: object) -> float:
    if not 0 < (minutes := number(value)) <= MOST_MINUTES_PER_CALL:
        raise InputError(f"{value} is no average call's length in minutes. Write it as in 4.5")
    return minutes


def seconds(value: object) -> float:
    return number(_text(value).removesuffix("s"))


# What a buyer can set a limit on, and how each limit is read.
LIMITS = {
    "wer": wer,
    "slot_errors": share,
    "invented_text": share,
    "usd_per_minute": usd_a_minute,
    "usd_per_year": usd_a_year,
    "turnaround_s": seconds,
}
