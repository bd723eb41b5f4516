"""Runs a function over recordings on an existing Dask cluster, through Prefect's task runner.

Each recording travels inside its task, so workers need no shared files, and the scheduler can give
it to another worker when one dies.
"""

import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from callbench.console import say
from callbench.engines.base import SetUpError, Stopped
from callbench.engines.cluster_worker import (
    Parcel,
    Reply,
    drop_sent_messages,
    forget,
    mismatch,
    reaches,
    release,
    work,
)
from callbench.errors import InputError, cannot_read

T = TypeVar("T")

CONNECT_S = 15.0
# Long enough for a killed worker to be restarted, or for a cluster that scales itself to add one.
NO_WORKERS_S = 60.0
# For a question that every machine must answer. A new worker first has to import callbench.
ANSWER_S = 120.0
POLL_S = 1.0
# One call under way on each of the cluster's threads, and one waiting beside it.
CALLS_PER_THREAD = 2
# These bound what this machine and the scheduler hold, however large the cluster.
MAX_CALLS = 256
MAX_BYTES = 1_000_000_000

_DASK_SETTINGS = {
    # Dask takes a large task for a mistake.
    "distributed.admin.large-graph-warning-threshold": 10 * MAX_BYTES,
    # For debugging it would keep its last 1,000 messages under 1 MB, and so short calls' audio.
    "distributed.admin.low-level-log-length": 0,
}


class Cluster(Generic[T]):
    """Call `run` from up to `slots` threads, which is what bounds the calls in flight."""

    slots: int

    def __init__(self, address: str, name: str, build: Callable[[int], Callable[..., T]]) -> None:
        """`build` must pickle. Each worker calls it once, with its number of threads, to get the
        function that it runs on recordings. `name` is what Prefect shows for each task run.
        """
        self._address, self._name, self._build = address, name, pickle.dumps(build)
        self._run_id = uuid.uuid4().hex
        self._stack = ExitStack()
        self._stopping = threading.Event()
        self._room = threading.Condition()
        self._bytes = 0

    def start(self) -> None:
        self._runner, self._client = self._connect()
        self._stack.callback(self._unload)
        with self._in_touch():
            self._check_releases()
            if not self._threads():
                say(f"Waiting for a worker to join {self._address}.")
            # A task, so that a cluster which scales to its load starts a worker.
            self._wait(self._client.submit(int, pure=False))
            self.slots = min(CALLS_PER_THREAD * max(self._threads(), 1), MAX_CALLS)
            self._task = self._prefect_task()

    def run(self, path: Path, *arguments: object) -> T:
        """The function's result for a copy of this file, or the error that it raised."""
        from distributed import KilledWorker

        pickled = pickle.dumps(arguments)
        with self._carrying(path) as audio, self._in_touch():
            parcel = Parcel(self._run_id, release(), str(path), audio, self._build, pickled)
            try:
                reply = self._send(parcel)
            except KilledWorker:
                raise InputError(
                    f"Several workers died while they held {path}. Give them more memory or "
                    "fewer threads, and run again."
                ) from None
        self._tidy()
        if reply.error:
            raise reply.error
        return cast(T, reply.value)

    def stop(self) -> None:
        """Has threads inside `run` raise `Stopped`."""
        self._stopping.set()

    def close(self) -> None:
        self._stack.close()

    def _connect(self) -> tuple[Any, Any]:
        if not find_spec("prefect_dask"):
            raise SetUpError(
                "`cluster` needs Prefect and Dask. Install them with "
                "`pip install '.[dask]'` in a clone of callbench, or remove the setting."
            )
        import dask.config
        from prefect_dask import DaskTaskRunner

        self._stack.enter_context(dask.config.set(_DASK_SETTINGS))
        runner = DaskTaskRunner(address=self._address, client_kwargs={"timeout": CONNECT_S})
        try:
            return runner, self._stack.enter_context(runner).client
        except Exception as error:  # Dask raises many kinds for a wrong address
            raise SetUpError(
                f"Cannot reach a Dask scheduler at {self._address}: {error}. Check that it is "
                "running, and that `cluster` is its address, as in tcp://scheduler:8786."
            ) from None

    def _check_releases(self) -> None:
        found = {f"The worker {name}": theirs for name, theirs in self._ask(release).items()}
        try:  # it opens each task too
            scheduler = self._client.run_on_scheduler(release, callback_timeout=ANSWER_S)
        except ImportError as error:
            scheduler = error
        for machine, theirs in (found | {"The scheduler": scheduler}).items():
            if theirs != release():
                shown = theirs if isinstance(theirs, str) else f"no usable callbench ({theirs})"
                raise mismatch(machine, shown, release())

    def _prefect_task(self) -> Any:
        """None where there is no Prefect server for the workers to report to.

        A temporary server listens only on its own machine, so a Prefect task would have every
        worker start one for itself, to keep records that nobody sees.
        """
        from prefect import Task
        from prefect.cache_policies import NO_CACHE
        from prefect.settings import get_current_settings

        if not (api_url := get_current_settings().api.url):
            return None
        if not all(answer is True for answer in self._ask(reaches, api_url).values()):
            say("Not every worker can reach PREFECT_API_URL, so Prefect will not list the calls.")
            return None
        return Task(
            work, name=self._name, cache_policy=NO_CACHE, persist_result=False, log_prints=False
        )

    def _send(self, parcel: Parcel) -> Reply:
        if self._task is None:
            return cast(Reply, self._wait(self._client.submit(work, parcel, pure=False)))
        future = self._runner.submit(self._task, {"parcel": parcel})
        self._wait(future.wrapped_future)
        return cast(Reply, future.result())

    def _wait(self, future: Any) -> object:
        staffed_at = time.monotonic()
        while not self._stopping.is_set():
            with suppress(TimeoutError):
                return future.result(timeout=POLL_S)
            if self._threads():
                staffed_at = time.monotonic()
            elif time.monotonic() - staffed_at > NO_WORKERS_S:
                raise SetUpError(
                    f"The cluster at {self._address} has had no workers for {NO_WORKERS_S:g} s. "
                    f"Start some with `dask worker {self._address}`, and run again."
                )
        future.release()
        raise Stopped

    def _threads(self) -> int:
        return sum(self._client.nthreads(callback_timeout=ANSWER_S).values())

    def _ask(
        self, function: Callable[..., object], *arguments: object, limit_s: float = ANSWER_S
    ) -> dict[str, object]:
        """Each worker's answer or error. One that has just died is left out."""
        answers = self._client.run(
            function, *arguments, on_error="return", callback_timeout=limit_s
        )
        return {name: found for name, found in answers.items() if not isinstance(found, OSError)}

    def _tidy(self) -> None:
        with suppress(SetUpError), self._in_touch():
            self._client.run_on_scheduler(drop_sent_messages, callback_timeout=CONNECT_S)

    def _unload(self) -> None:
        self._tidy()
        with suppress(SetUpError), self._in_touch():
            self._ask(forget, self._run_id, limit_s=CONNECT_S)

    @contextmanager
    def _carrying(self, path: Path) -> Iterator[bytes]:
        with ExitStack() as stack:
            try:
                size = path.stat().st_size
                with self._room:
                    self._room.wait_for(lambda: not self._bytes or self._bytes + size <= MAX_BYTES)
                    self._bytes += size
                stack.callback(self._free, size)
                if self._stopping.is_set():
                    raise Stopped
                audio = path.read_bytes()
            except OSError as error:
                raise cannot_read(path, error) from None
            yield audio

    def _free(self, size: int) -> None:
        with self._room:
            self._bytes -= size
            self._room.notify_all()

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        """Keeps the cluster's faults from being taken for a call's."""
        try:
            yield
        except (InputError, Stopped):
            raise
        except Exception as error:
            raise SetUpError(
                f"The cluster at {self._address} stopped working: {error!r}. Check that its "
                "scheduler is running and that every worker has callbench[dask], and run again."
            ) from None
