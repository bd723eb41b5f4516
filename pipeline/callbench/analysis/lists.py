"""The user's own names, keywords and equivalents, from a list or a file as people save it."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from callbench.errors import InputError
from callbench.files import read_text
from callbench.text.rules import Rules

if TYPE_CHECKING:
    from callbench.config.scoring import Scoring

# Vendors' vocabulary lists stop at about 50,000 entries.
MAX_ENTRIES = 200_000
# Longer than any name or stock phrase, so the file is something else, such as a transcript.
MAX_ENTRY_CHARACTERS = 1_000
_TABLES = (".csv", ".tsv")
_HEADING_WITHIN_ROWS = 5
_SEPARATORS = "\t|=;,"
_ARROW = re.compile(r"[=-]>|→")
_HEADING = re.compile(
    r"((critical|key|customer|full|product)[ _]?)?(words?|names?|terms?|phrases?|equivalents?)"
    r"([ _]list)?:?",
    re.I,
)
_GROUP_HEADING = re.compile(
    rf"({_HEADING.pattern}|(written|spoken|canonical|variant|alias|alternative|spelling|synonym"
    r"|from|to|reference|hypothesis)(e?s)?([ _](form|as))?)([ _]?\d)?",
    re.I,
)
_NOTE_HEADING = re.compile(
    r"(note|remark|comment|source|reason|example|description|category|type|count|status|owner)s?"
    r"|id|no\.?|#|(date|added)( \w+)?",
    re.I,
)
# Comments, rules, code fences and Excel's note of the separator.
_NO_ENTRY = re.compile(r"#(\s.*|#.*)?|[-=_*]{3,}|```\w*|sep=.?", re.I)
_BULLET = re.compile(r"^([-*•]|\d{1,3}[.)])\s+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))


def load_rules(settings: "Scoring", root: Path) -> Rules:
    """The scoring settings, with the files that they name read in. Paths start at `root`."""

    def entries(given: tuple[str, ...] | str) -> tuple[str, ...]:
        if isinstance(given, str):
            return read_entries(root / Path(given).expanduser())
        return _distinct(given)

    return Rules(
        settings.normaliser,
        settings.locale,
        settings.equivalents,
        entries(settings.names),
        entries(settings.keywords),
    )


def read_entries(path: Path, sentences: bool = False) -> tuple[str, ...]:
    """One entry a line. A table gives its one column, or the column that is headed as a list.

    A lone line is split at its commas, unless the entries are `sentences`.
    """
    lines = _lines(path)
    is_table = _is_table(path)
    divided = is_table or (len(lines) == 1 and not sentences)
    rows = _cells(lines, "\t;," if divided else "\t", path)
    if len(rows) == 1 and len(rows[0]) > 1:
        return () if is_table and any(map(_is_list_title, rows[0])) else _distinct(rows[0])
    for number, row in enumerate(rows[:_HEADING_WITHIN_ROWS]):
        headed = [place for place, cell in enumerate(row) if _HEADING.fullmatch(cell)]
        if number and any(map(any, (above[1:] for above in rows[:number]))):
            break
        if len(headed) == 1 and (is_table or len(row) > 1 or (not number and _is_title(row[0]))):
            rows = [below[headed[0] : headed[0] + 1] for below in rows[number + 1 :]]
            break
    if wide := next((row for row in rows if len(list(filter(None, row))) > 1), None):
        raise InputError(
            f"{path} has several entries on the line that starts '{next(filter(None, wide))}'. "
            "Put one on each line, or head the column to use 'keyword' or 'name'."
        )
    return _distinct(cell for row in rows for cell in row)


def _is_list_title(cell: str) -> bool:
    return bool(_HEADING.fullmatch(cell)) and _is_title(cell)


def _is_title(heading: str) -> bool:
    """False for words that, at the top of a plain list, could as well be its first entry."""
    return heading.lower() not in ("name", "term", "terms", "word", "words", "phrase")


def read_equivalents(path: Path) -> tuple[tuple[str, ...], ...]:
    """One group a line, with commas, semicolons, tabs, | or = between its spellings."""
    lines = _lines(path)
    separators, notes = _SEPARATORS, None
    for number, line in enumerate(lines[:_HEADING_WITHIN_ROWS]):
        head = _spellings(line, _SEPARATORS, path)
        if (notes := _note_columns(head, path)) is not None:
            separators = _separator([line], _SEPARATORS) if _is_table(path) else separators
            lines = lines[number + 1 :]
            break
        if len(list(filter(None, head))) > 1:
            break
    groups = []
    for line in lines:
        row = _spellings(line, separators, path)
        if notes:
            row = [cell for place, cell in enumerate(row) if place not in notes]
        if len(group := _distinct(row)) > 1:
            groups.append(group)
        elif len(list(filter(None, row))) == 1:
            raise InputError(
                f"{path}: '{line[:80]}' gives only one spelling. Put those that count as the same "
                "on one line, as in: Acme, Ack me"
            )
    return tuple(groups)


def _spellings(line: str, separators: str, path: Path) -> list[str]:
    return next(iter(_cells([_ARROW.sub("=", line)], separators, path)), [])


def _note_columns(row: Sequence[str], path: Path) -> set[int] | None:
    """The columns that hold no spellings, if `row` is a row of headings."""
    others = {i: cell for i, cell in enumerate(row) if cell and not _GROUP_HEADING.fullmatch(cell)}
    headed = len(list(filter(None, row))) - len(others)
    unknown = [cell for cell in others.values() if not _NOTE_HEADING.fullmatch(cell)]
    if headed > 1 and unknown:
        raise InputError(
            f"{path} has a column '{unknown[0]}' beside its spellings. Head it 'variant' if it "
            "holds more of them, or 'notes' if it does not."
        )
    return set(others) if headed and not unknown else None


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLES


def _lines(path: Path) -> list[str]:
    text = read_text(path).translate(_INVISIBLE)
    if text.startswith(("PK\x03\x04", "{\\rtf", "%PDF")) or "\0" in text:
        raise InputError(
            f"{path} is not plain text, or is UTF-16 with no byte-order mark. "
            "Save it as text or CSV in UTF-8, one entry a line."
        )
    lines = [line.strip(" \xa0") for line in text.splitlines() if line.strip()]
    if len(lines) > MAX_ENTRIES:
        raise InputError(f"{path} is over the limit of {MAX_ENTRIES:,} lines. Shorten the list.")
    return [_BULLET.sub("", line) for line in lines if not _NO_ENTRY.fullmatch(line)]


def _cells(lines: list[str], separators: str, path: Path) -> list[list[str]]:
    """The lines that hold anything, split at the first of the separators that is in use."""
    try:
        rows = [
            [cell.strip().rstrip(",;") for cell in cells]
            for cells in csv.reader(
                [f"{line}\n" for line in lines],
                delimiter=_separator(lines, separators),
                skipinitialspace=True,
                strict=True,
            )
        ]
    except csv.Error as error:
        raise InputError(
            f"Cannot read {path}: {error}. Check its quotation marks and its line ends."
        ) from error
    if any(len(cell) > MAX_ENTRY_CHARACTERS for row in rows for cell in row):
        raise InputError(
            f"{path} has an entry over the limit of {MAX_ENTRY_CHARACTERS:,} characters. "
            "Check that it is the right file, and put one entry on each line."
        )
    return [row for row in rows if any(row)]


def _separator(lines: list[str], separators: str) -> str:
    unquoted = re.sub(r'"[^"\n]*"', "", "\n".join(lines))
    return next((mark for mark in separators if mark in unquoted), "\t")


def _distinct(entries: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for entry in entries:
        if tidy := " ".join(entry.split()):
            first.setdefault(tidy.casefold(), tidy)
    return tuple(first.values())
