"""A transcript's table saved as text: from a spreadsheet, as Markdown or as Whisper's TSV."""

import csv
import re
from collections.abc import Sequence

from callbench.formats.word_tables import (
    SPEECH_HEADING,
    heading_role,
    table_lines,
)

_SPEECH_CELL = re.compile(
    rf'(?:^|(?P<before>[\t,;|]))[ "]*+(?:{SPEECH_HEADING})[ "]*+(?(before)(?=[\t,;|]|$)|([\t,;|]))',
    re.I | re.M,
)
_HEAD_CHARACTERS = 1000
_MAX_HEADING_WORDS = 2
# A title, a date and a blank line or two.
_MAX_TITLE_LINES = 5
_RULE = re.compile(r"[-:| ]*")


def without_columns(text: str, source: str) -> str:
    """`text` as labelled lines, if it is a table with headings such as `Speaker` and `Text`."""
    if not (cell := _SPEECH_CELL.search(text, 0, _HEAD_CHARACTERS)):
        return text
    separator = cell[1] or cell[2]
    above = text.count("\n", 0, cell.end())
    head_line, *lines = text.split("\n")[above:]
    try:
        head = _cells(head_line, separator)
        roles = list(map(heading_role, head))
        if (
            above > _MAX_TITLE_LINES
            or len(head_line) > _HEAD_CHARACTERS
            or not _are_headings(head, roles)
        ):
            return text
        rows = [_cells(line, separator) for line in lines if not _RULE.fullmatch(line)]
    except csv.Error:  # a cell of over 128 kB is prose
        return text
    # A caller can say "name, text", but then the lines after it have no columns.
    if sum(len(row) >= len(head) for row in rows) < len(rows) / 2:
        return text
    fitted = [_fitted(row, len(head), roles.index("speech"), separator) for row in rows]
    named = [place for place, role in enumerate(roles) if role]
    table = [[row[place] for place in named] for row in (head, *fitted)]
    return "\n".join(table_lines(table, source))


def _cells(line: str, separator: str) -> list[str]:
    """Line by line, so that a quotation mark in the speech cannot swallow the rows after it."""
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _are_headings(head: Sequence[str], roles: Sequence[str | None]) -> bool:
    short = all(
        role or len(c.split()) <= _MAX_HEADING_WORDS for c, role in zip(head, roles, strict=True)
    )
    return short and "speech" in roles and ("time" in roles or "speaker" in roles)


def _fitted(row: list[str], width: int, speech: int, separator: str) -> list[str]:
    """A row of `width` cells. Any extra ones come of separators in the speech."""
    if len(row) == 1:  # the rest of a cell that holds a line break
        row = [""] * speech + row
    end = speech + 1 + max(len(row) - width, 0)
    joined = f"{separator} ".join(filter(None, row[speech:end]))
    row = [*row[:speech], joined, *row[end:]]
    return row + [""] * (width - len(row))
