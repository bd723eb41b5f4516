"""What this machine offers, and how to spare it."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from subprocess import Popen

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(jobs: Iterable[Callable[[], T]], threads: int, ahead: int) -> Iterator[T]:
    """Results in order, with few jobs waiting, so that neither jobs nor results pile up."""
    running: deque[Future[T]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for job in jobs:
            running.append(pool.submit(job))
            if len(running) > ahead:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


def kill_group(process: "Popen[bytes]") -> None:
    """Ends a process that was started with `start_new_session`, and its children too."""
    with suppress(AttributeError, OSError):  # Windows has no groups
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes many objects and few cycles, where collection only adds a quarter."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            # What survived counts as old, or the next collection would go through all of it.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


def reuse_freed_memory() -> None:
    """Stops glibc from giving each large buffer back to the system and faulting it in again.

    Freeing one block of this size raises its thresholds: see M_MMAP_THRESHOLD in mallopt(3).
    """
    bytes(24 << 20)
