"""Reads one date as recorders and people write it, in each order that could be meant."""

import re
from datetime import UTC, datetime
from functools import lru_cache

ORDERS = ("day_first", "month_first", "year_first")

# English, German, French, Spanish, Italian, Dutch and Portuguese. Three letters or more of a
# name stand for it, unless they also begin another month's.
_MONTHS = """
    january januar jänner janvier enero gennaio januari janeiro
    february februar février fevrier febrero febbraio februari fevereiro
    march märz mrz mars marzo maart mrt março
    april avril abril aprile
    may mai mayo maggio mei maio
    june juni juin junio giugno junho
    july juli juillet julio luglio julho
    august août aout agosto augustus
    september septembre septiembre settembre setembro
    october oktober octobre octubre ottobre outubro
    november novembre noviembre novembro
    december dezember décembre diciembre dicembre dezembro
""".strip().splitlines()
# Hours east of UTC. A name with several meanings (IST, CST, BST) is read as no zone at all.
_ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
    "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "jst": 9, "awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
}  # fmt: skip
_FILLER = re.compile(
    r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|\b(at|of|the|de|um|uhr|à)\b"
    r"|(?<=\d)(st|nd|rd|th|er)\b|\[.*\]|\(.*\)|[年月日]"
)
_CLOCK = re.compile(
    r"""(?:(?<=\d)t)?(?P<hour>\d{1,2}):(?:(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?)?
    \s*(?:(?P<half>[ap])\.?\s?m\b\.?)?
    \s*(?P<zone>z\b|utc|gmt|[a-z]{1,3}t\b)?
    \s*(?:(?P<sign>[-+−])(?P<east>\d\d?)(?::?(?P<east_minutes>\d\d))?\b(?:\s*[a-z]{3,4}$)?)?""",
    re.VERBOSE,
)
_NOT_SEPARATOR = re.compile(r"\d+|[^\s\d,./_-]+")
# As strptime reads a two-digit year.
_FIRST_SHORT_YEAR = 1969


@lru_cache(maxsize=2**16)  # every hour of seven years
def readings(text: str) -> dict[str, int]:
    """Seconds since 1970 under each of ORDERS that makes `text` a real date.

    The time may stop at the colon after the hour. With a zone it is taken to UTC.
    """
    text = _FILLER.sub(" ", text.lower())
    seconds = 0
    if clock := _CLOCK.search(text):
        if (time := _seconds(clock)) is None:
            return {}
        seconds, text = time, f"{text[: clock.start()]} {text[clock.end() :]}"
    found = {}
    for order, (year, month, day) in _parts(text).items():
        if len(year) in (2, 4):
            full = int(year)
            if len(year) == 2:
                full = _FIRST_SHORT_YEAR + (full - _FIRST_SHORT_YEAR) % 100
            try:
                midnight = datetime(full, int(month), int(day), tzinfo=UTC)
            except ValueError:
                continue
            found[order] = int(midnight.timestamp()) + seconds
    return found


@lru_cache(maxsize=2**16)
def names_zone(text: str) -> bool:
    """Whether `readings` takes this time to UTC."""
    clock = _CLOCK.search(_FILLER.sub(" ", text.lower()))
    return bool(clock and (clock["sign"] or clock["zone"] in _ZONES))


def _seconds(clock: re.Match[str]) -> int | None:
    hour, minute, second, east, east_minutes = (
        int(clock[name] or 0) for name in ("hour", "minute", "second", "east", "east_minutes")
    )
    if hour > (12 if clock["half"] else 24) or minute > 59 or second > 60 or east > 14:
        return None
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    offset = 60 * _ZONES.get(clock["zone"], 0)
    if clock["sign"]:
        offset = (60 * east + east_minutes) * (1 if clock["sign"] == "+" else -1)
    return 3600 * hour + 60 * (minute - offset) + second


def _parts(text: str) -> dict[str, tuple[str, str, str]]:
    """Year, month and day, for each order."""
    parts = _NOT_SEPARATOR.findall(text)
    words = [part for part in parts if not part.isdecimal()]
    if len(parts) != 3 or len(words) > 1 or any(len(p) > 4 for p in parts if p not in words):
        return {}
    if words:
        months = [
            number
            for number, names in enumerate(_MONTHS, 1)
            if any(name.startswith(words[0]) for name in names.split())
        ]
        if len(months) != 1:
            return {}
        day, year = (part for part in parts if part != words[0])
        if len(day) == 4:
            day, year = year, day
        return dict.fromkeys(ORDERS, (year, str(months[0]), day))
    a, b, c = parts
    if len(a) == 4:
        return dict.fromkeys(ORDERS, (a, b, c))
    orders = {"day_first": (c, b, a), "month_first": (c, a, b)}
    # 24-06-02 is how ISO dates are shortened, where 24/06/02 is not.
    return orders | ({"year_first": (a, b, c)} if len(c) <= 2 and f"{a}-{b}-" in text else {})
