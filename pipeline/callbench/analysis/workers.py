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
_MOST_WORKERS = 6
# Enough work to hide the cost of a worker's start and reply, and little enough to share evenly.
_BATCH_S = 0.25


@contextmanager
def in_workers(work: Callable[[Item], T], items: Sequence[Item]) -> Iterator[Iterator[T]]:
    """`shared_out`, with the first batch done here to show how many items make one."""
    first, until_s = [], time.process_time() + _BATCH_S
    for item in items:
        first.append(work(item))
        if time.process_time() >= until_s:
            break
    with shared_out(work, items[len(first) :], len(first) or 1) as rest:
        yield chain(first, rest)


@contextmanager
def shared_out(
    work: Callable[[Item], T], items: Sequence[Item], batch_items: int = 1
) -> Iterator[Iterator[T]]:
    """`map`, in as many processes as get two batches each.

    Workers start before the block does, since a fork must not copy a thread such as the progress
    bar's.
    """
    workers = min(usable_cores(), len(items) // batch_items // 2, _MOST_WORKERS)
    if workers < 2:
        yield map(work, items)
        return
    pool = ProcessPoolExecutor(workers)
    try:
        yield pool.map(work, items, chunksize=batch_items)
    finally:
        pool.shutdown(cancel_futures=True)
