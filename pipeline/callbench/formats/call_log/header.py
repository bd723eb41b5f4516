"""Finds the header row and the wanted columns in it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from callbench.config.call_log import Columns
from callbench.errors import InputError, listing, suggestion

# Report tools put a few lines of titles and filters above the table, not pages of them.
HEADER_WITHIN_ROWS = 100
MAX_COLUMNS = 2_000


def name_key(name: str) -> str:
    """What is left of a column's name without case, spaces, hyphens and underscores."""
    return re.sub(r"[\s\ufeff_-]+", "", normalize("NFKC", name).casefold())


def header_score(cells: Sequence[str], known: Columns) -> tuple[bool, int, int]:
    """Highest for the header: it names the ID, then most of what we know, then is the fullest."""
    keys = set(map(name_key, cells)) - {""}
    named = keys.intersection(map(name_key, known.model_dump().values()))
    return name_key(known.call_id) in keys, len(named), len(keys)


def check_width(columns: int, path: Path) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{path} is over the limit of {MAX_COLUMNS:,} columns, counting empty ones. "
            "Export fewer of them."
        )


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asked for. `columns` is None for all of them."""

    known: Columns
    columns: Collection[str] | None
    optional: Collection[str]
    need_audio: bool

    def places(self, header: Sequence[str], path: Path) -> dict[str, int]:
        """Each column of the result, and its position in the file."""
        check_width(len(header), path)
        known = self.known.model_dump()
        needed = {"call_id", *(self.columns or ())}
        needed |= {name for name, own in known.items() if name_key(own) != name_key(name)}
        needed |= {"audio"} if self.need_audio else set()
        aliases = {name_key(name): own for name, own in known.items()}
        places = {}
        for name in dict.fromkeys([*known, *(self.columns or ()), *self.optional]):
            own = known.get(name, name)
            place = _place(own, header, path)
            if place is None and name not in known and name_key(name) in aliases:
                place = _place(aliases[name_key(name)], header, path)
            if place is not None:
                places[name] = place
            elif name in needed:
                hint = f" Rename the right column, or set call_log.columns.{name} in params.yaml."
                raise InputError(
                    f"{path} has no column '{own}'. {suggestion(own, filter(None, header))}"
                    + (hint if name in known else "")
                )
        if "row" in places:
            raise InputError(
                f"callbench keeps the name 'row' for row numbers. To use the column of that name "
                f"in {path}, spell it 'Row' in your settings."
            )
        if self.columns is None:
            for place, name in enumerate(header):
                if name and place not in places.values():
                    places[_unused(name, ["row", *known, *places])] = place
        return places


def _place(name: str, header: Sequence[str], path: Path) -> int | None:
    key = name_key(name)
    found = [place for place, own in enumerate(header) if own and name_key(own) == key]
    if len(found) > 1:
        shown = listing([f"{place + 1} ('{header[place]}')" for place in found])
        raise InputError(
            f"{path} has more than one column called '{name}': columns {shown}. "
            "Rename or remove all but one."
        )
    return found[0] if found else None


def _unused(name: str, taken: Iterable[str]) -> str:
    """`name`, or a spelling of it that no other column of the result has."""
    taken = set(taken)
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    spellings = [name, "Row"] if name == "row" else [name]
    return next(other for other in (*spellings, *numbered) if other not in taken)
