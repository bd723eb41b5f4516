"""Every table of a page as a CSV file, with its figures as numbers.

It reads what the macros of parts.html write, so a new section's tables need nothing more.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from html import unescape
from pathlib import Path

from callbench.reports.spreadsheet import as_text

Value = float | str | None
# A cell's parts, by the ending that each adds to its column's heading.
Parts = dict[str, Value]

_ENDINGS = ("", "low", "high", "count", "total", "calls", "note")
_TABLE = re.compile(r'<div class="scroll"[^>]*? aria-label="([^"]*)"(.*?)</table>', re.S)
_ROW = re.compile(r"<tr\b.*?</tr>", re.S)
_CELL = re.compile(r"<t([hd])\b([^>]*)>(.*?)</t\1>", re.S)
_ASIDE = re.compile(r'<small\b[^>]*>|</small>|<span class="(?:tag|counts)">')
_MARKUP = re.compile(r"<[^>]*>")
_EXACT = re.compile(r' data-exact="([^"]*)"')
_SPAN = re.compile(r'colspan="(\d+)"')
_FIGURE = r"([-−+]?)\$?(\d[\d,]*(?:\.\d+)?)"
_UNITS = {"%": 0.01, "min": 60}  # rates are fractions, as in the JSON, and times are seconds
_NUMBER = re.compile(rf"{_FIGURE} ?(%|min|s|×|points?|calls?|kHz|dB)?")
_RANGE = re.compile(r"\(?(.+?)(?:–| to )(.+?)\)?|under (.+%)")
_OF = re.compile(r"([\d,]+) of ([\d,]+)")
_CALLS = re.compile(r"([\d,]+) calls?")
# Long enough for any heading, and well inside every file system's limit.
_MOST_LETTERS = 60


def write_tables(page: str, folder: Path, name: str) -> str:
    """Replaces the folder's NAME-*.csv. Returns the page less the figures that only they use."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob(f"{name}-*.csv"):
        stale.unlink()
    taken: set[str] = set()
    for label, body in _TABLE.findall(page):
        stem = "-".join(re.findall(r"[a-z0-9]+", unescape(label).lower()))[:_MOST_LETTERS]
        while stem in taken:
            stem = f"{stem}-{len(taken)}"
        taken.add(stem)
        # Without the byte-order mark, Excel reads the file in the system's code page.
        with (folder / f"{name}-{stem}.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
                [as_text(value) if isinstance(value, str) else value for value in row]
                for row in _sheet(_ROW.findall(body))
            )
    return _EXACT.sub("", page)


def _sheet(rows: Sequence[str]) -> Iterator[Sequence[Value]]:
    """A cell that holds several figures becomes a column for each."""
    headings = [_plain(_ASIDE.split(text)[0]) for _, _, text in _CELL.findall(rows[0])]
    body = [list(_cells(row)) for row in rows[1:]]
    columns: list[list[Value]] = []
    for at, heading in enumerate(headings):
        cells = [row[at] if at < len(row) else {} for row in body]
        if any(isinstance(cell.get(""), float | int) or "count" in cell for cell in cells):
            cells = list(map(_words_aside, cells))
        for ending in _ENDINGS:
            values = [cell.get(ending) for cell in cells]
            if any(value is not None for value in values):
                columns.append([f"{heading} {ending}".strip(), *values])
    return zip(*columns, strict=True)


def _words_aside(cell: Parts) -> Parts:
    """Among figures, "not measured" is an empty cell and a note."""
    if not isinstance(words := cell.get(""), str):
        return cell
    return cell | {"": None, "note": "; ".join(filter(None, (words, str(cell.get("note") or ""))))}


def _cells(row: str) -> Iterator[Parts]:
    for kind, attributes, content in _CELL.findall(row):
        main, *asides = map(_plain, _ASIDE.split(content))
        # Words from a user or a call stay words, whatever they look like.
        worded = kind == "h" or 'class="text' in attributes
        parts: Parts = {"": main or None}
        if not worded and (figures := _figures(main, lone=True)):
            parts = figures
        notes = []
        for aside in filter(None, asides):
            if (figures := _figures(aside)) and figures.keys().isdisjoint(parts):
                parts |= figures
            else:
                notes.append(aside)
        parts["note"] = "; ".join(notes) or None
        if exact := _EXACT.search(attributes):
            parts |= {e: float(v) for e, v in zip(_ENDINGS, exact[1].split(), strict=False)}
        yield from [parts] * (int(span[1]) if (span := _SPAN.search(attributes)) else 1)


def _figures(text: str, *, lone: bool = False) -> Parts:
    if lone and (number := _number(text)) is not None:
        return {"": number}
    if found := _OF.fullmatch(text):
        return {"count": _number(found[1]), "total": _number(found[2])}
    if found := _CALLS.fullmatch(text):
        return {"calls": _number(found[1])}
    if found := _RANGE.fullmatch(text):
        low, high = found[1] or "0", found[2] or found[3]
        bounds = _number(f"{low.rstrip('%')}%" if high.endswith("%") else low), _number(high)
        if None not in bounds:
            return {"low": bounds[0], "high": bounds[1]}
    return {}


def _number(text: str) -> float | None:
    if not (found := _NUMBER.fullmatch(text)):
        return None
    sign, digits, unit = found.groups()
    size = round(float(digits.replace(",", "")) * _UNITS.get(unit, 1), 12)
    size = int(size) if size.is_integer() else size
    return -size if sign in ("-", "−") else size


def _plain(markup: str) -> str:
    return " ".join(unescape(_MARKUP.sub("", markup)).split())
