"""What one check found."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass
from typing import Literal

from callbench.errors import InputError

# "mend" and "to do" both stop a run, but only the first is a fault.
Status = Literal["ok", "note", "to do", "mend"]
Remarks = Iterator[tuple[Status, str]]


@dataclass(frozen=True)
class Note:
    topic: str
    status: Status
    text: str


def examine(topic: str, check: Callable[[], Iterable[tuple[Status, str]]]) -> list[Note]:
    """A check calls the pipeline's own code, whose errors and messages become its notes."""
    notes, said = [], io.StringIO()
    with redirect_stderr(said):
        try:
            for status, text in check():
                notes.append(Note(topic, status, text))
        except InputError as error:
            notes.append(Note(topic, "mend", str(error)))
        except OSError as error:
            notes.append(Note(topic, "mend", f"{error}. Check the path and its rights."))
    if message := said.getvalue().strip():
        notes.append(Note(topic, "note", message))
    return notes
