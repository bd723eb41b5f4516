"""A transcript typed as a table, rewritten as lines of plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from callbench.errors import InputError
from callbench.formats.clocks import CLOCK, STAMP
from callbench.formats.names import FIELDS, Likeness, likeness

Role = Literal["time", "speaker", "speech", "other"]

SPEECH_HEADING = (
    r"text|transcript(?:ion)?|dialog(?:ue)?|speech|words|utterance|content|(?:what was )?said"
)
_HEADINGS: dict[Role, re.Pattern[str]] = {
    "time": re.compile(
        r"time ?(?:stamp|code)?s?|(?:start|end|in|out|from|to)(?: ?(?:time|m?s))?|tc"
    ),
    "speaker": re.compile(r"(?:speaker|name|who|role|party|person|channel)s?(?: id| name| label)?"),
    "speech": re.compile(SPEECH_HEADING),
    "other": re.compile(r"#|no|line|turn|row|id|duration|(?:\w+ )?(?:note|comment|remark)s?"),
}
_SECONDS = re.compile(r"\d+\.\d+")
_ASIDE = re.compile(r" ?\([^()]*\)$")  # as in "Start (s)"
# The longest name that the plain-text reader takes for a label.
_MAX_NAME_WORDS = 5
# More than any template's title block.
_MAX_TITLE_ROWS = 12


def table_lines(rows: Sequence[Sequence[str]], source: str) -> list[str]:
    """A line such as "[0:12] Agent: Hello." for each row. A table of details gives none."""
    rows = [row for row in rows if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return [row[0] for row in rows]
    width = widths.most_common(1)[0][0]
    full = [row for row in rows if len(row) == width]
    # Titles and details may stand above the headings.
    full = full[next((i for i, row in enumerate(full[:_MAX_TITLE_ROWS]) if _is_heading(row)), 0) :]
    head = full[0]
    named = [heading_role(cell) for cell in head]
    if "speech" not in named and _is_cover(full):
        return []
    parties = [likeness(cell) is Likeness.ROLE and not heading_role(cell) for cell in head]
    if sum(parties) > 1:  # a column for each party
        headed = True
        roles = [
            "speech" if party else role or "other"
            for party, role in zip(parties, named, strict=True)
        ]
    else:
        # A caller can say "text", but no heading is a party or a time.
        is_turn = any(parties) or any(map(_is_time, head))
        headed = not is_turn and ("speech" in named or sum(map(bool, named)) > 1)
        parties = [False] * width
        roles = _roles(full[headed:], named if headed else [None] * width, source)
    labels = [cell if party else "" for cell, party in zip(head, parties, strict=True)]
    lines, numbers = [], dict[str, int]()
    for row in rows[rows.index(head) :] if headed else rows:
        if len(row) != width:  # merged cells
            lines.append("\t".join(filter(None, row)))
        elif not (headed and row == head):  # a heading can repeat on each page
            lines += _row_lines(row, roles, labels, numbers)
    return lines


def heading_role(cell: str) -> Role | None:
    name = _ASIDE.sub("", " ".join(cell.casefold().replace("_", " ").split())).rstrip(":.")
    return next((role for role, names in _HEADINGS.items() if names.fullmatch(name)), None)


def _is_heading(row: Sequence[str]) -> bool:
    named = [heading_role(cell) for cell in row if cell]
    return len(named) > 1 and all(named) and "speech" in named


def _is_cover(rows: Sequence[Sequence[str]]) -> bool:
    """Details such as "Call ID | 7". Each is given once, while speakers take several turns."""
    names = [row[0].casefold().rstrip(":") for row in rows]
    fields = sum(not FIELDS.isdisjoint(name.split()) for name in names)
    return len(set(names)) == len(names) and fields >= len(names) / 2


def _roles(rows: Sequence[Sequence[str]], named: Sequence[Role | None], source: str) -> list[Role]:
    roles: list[Role] = []
    for place, role in enumerate(named):
        cells = [row[place] for row in rows if row[place]]
        later = any(any(row[place + 1 :]) for row in rows) and "speech" not in roles
        if role:
            roles.append(role)
        elif not cells or (later and all(cell.rstrip(".").isdecimal() for cell in cells)):
            roles.append("other")
        elif (later or "speech" in roles) and all(map(_is_time, cells)):
            roles.append("time")
        elif later and "speaker" not in roles and all(map(_is_name, cells)):
            roles.append("speaker")
        else:
            roles.append("speech")
    if roles.count("speech") > 1:
        raise InputError(
            f"{source} has a table with {roles.count('speech')} columns that could hold the "
            "speech. Head one 'Text' and the others 'Speaker', 'Time' or 'Notes', or delete them."
        )
    return roles


def _is_time(cell: str) -> bool:
    return bool(STAMP.fullmatch(cell) or _SECONDS.fullmatch(cell))


def _is_name(cell: str) -> bool:
    return len(cell.split()) <= _MAX_NAME_WORDS and not cell.endswith(("?", "!"))


def _row_lines(
    row: Sequence[str], roles: Sequence[Role], labels: Sequence[str], numbers: dict[str, int]
) -> list[str]:
    def first(role: Role) -> str:
        return next((cell for cell, own in zip(row, roles, strict=True) if own == role), "")

    clock, seconds = re.search(CLOCK, first("time")), _SECONDS.match(first("time"))
    stamp = f"[{clock[0]}] " if clock else f"[{seconds[0]}s] " if seconds else ""
    lines = []
    for cell, role, label in zip(row, roles, labels, strict=True):
        if role == "speech" and cell:
            name = " ".join((label or first("speaker")).split()).rstrip(":")
            # The column says that this is a label, though the words alone might pass for speech.
            if name and likeness(name) < Likeness.NAME:
                name = f"Speaker {numbers.setdefault(name.casefold(), len(numbers) + 1)}"
            lines.append(f"{stamp}{name}: {cell}" if name else stamp + cell)
    return lines
