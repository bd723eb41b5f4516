"""The error that users see, and help with wording it."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """Something the user can mend. The message gives the file, the place and the remedy."""


def cannot_read(path: object, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")


def listing(items: Collection[object], most: int = 10) -> str:
    """The first few items, as in 'a, b, c and 4 more'."""
    shown = ", ".join(map(str, islice(items, most)))
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = {other.casefold(): other for other in known}
    if near := get_close_matches(name.casefold(), names, n=1):
        return f"Did you mean '{names[near[0]]}'?"
    return f"Choose from: {listing(names.values(), 30)}."


def counted(count: int, noun: str) -> str:
    """'1 call', '2 calls'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
