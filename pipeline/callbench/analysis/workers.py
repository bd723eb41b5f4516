"""Sharing work in pure Python among processes."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from callbench.machine import usable_cores

T = TypeVar("T")
Item = TypeVar("Item")

# Each worker holds about 120 MB on hour-long calls, so this many keep the whole under 1 GB.
MOST_WORKERS = 6
# Enough work to hide the cost of a worker's start and reply, and little enough to share evenly.
_BATCH_S = 0.25


@contextmanager
def in_workers(work: Callable[[Item], T], items: Sequence[Item]) -> Iterator[Iterator[T]]:
    """`map`, in several processes where that pays.

    The first batch is done here, which shows how many items make one. Workers start before the
    block does, since a fork must not copy a thread such as the progress bar's.
    """
    first, until_s = [], time.process_time() + _BATCH_S
    for item in items:
        first.append(work(item))
        if time.process_time() >= until_s:
            break
    size, rest = len(first) or 1, items[len(first) :]
    workers = min(usable_cores(), len(rest) // size // 2, MOST_WORKERS)
    if workers < 2:
        yield chain(first, map(work, rest))
        return
    pool = ProcessPoolExecutor(workers)
    try:
        yield chain(first, pool.map(work, rest, chunksize=size))
    finally:
        pool.shutdown(cancel_futures=True)
