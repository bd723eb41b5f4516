"""Messages and progress for people. All of it goes to standard error."""

import sys
from collections.abc import Generator, Iterable
from typing import TypeVar

T = TypeVar("T")
# Fewer files than this are checked before a progress bar could be read.
PROGRESS_FROM = 20


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(items: Iterable[T], total: int, label: str) -> Generator[T, None, None]:
    """Yields `items` behind a progress bar."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
    from rich.progress import TimeRemainingColumn as Remaining

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        Remaining(elapsed_when_finished=True),
    )
    with Progress(*columns, console=Console(stderr=True)) as bar:
        yield from bar.track(items, total=total, description=label)
