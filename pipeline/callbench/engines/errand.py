"""Getting one piece of audio transcribed: retries, polling, and paying once."""

import random
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from json import JSONDecodeError
from typing import TypeVar

from callbench.engines.adapter import Adapter, Piece
from callbench.engines.base import CallFailedError, OutageError, Stopped
from callbench.engines.faults import (
    JobFailed,
    JobLost,
    JobUnpaid,
    Missing,
    NoSpeech,
    Passing,
    Throttled,
    Unreachable,
)
from callbench.errors import InputError
from callbench.formats.stored import Response
from callbench.store.journal import Job, Part

T = TypeVar("T")

# A try that timed out or was cut off may have been billed, so these are few.
PAID_TRIES = 3
# With the default first wait of 2 s, doubling, these outlast a minute's interruption.
FREE_TRIES = 6
# Rate limits are by the second or the minute. A longer one is a quota, and needs the user.
MAX_THROTTLED_S = 900
MAX_WAIT_S = 60
# Polling slows as a job ages, and overstates its turnaround by at most this share.
_POLL_SHARE = 0.05
# Added to the audio's length: vendors queue jobs when they are busy.
JOB_TIMEOUT_S = 3600


@dataclass
class Pace:
    """Shared by a run's threads, so that all of them heed one Retry-After."""

    first_wait_s: float
    stopping: threading.Event = field(default_factory=threading.Event)
    resume_at: float = 0.0

    def sleep(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise Stopped

    def heed(self, fault: Passing | JobLost) -> float | None:
        """Holds every thread back for as long as the vendor asked, if it did."""
        if not isinstance(fault, Passing) or fault.wait_s is None:
            return None
        if fault.wait_s > MAX_THROTTLED_S:
            raise OutageError(f"it asks for a wait of {fault.wait_s:,.0f} s ({fault}).")
        self.resume_at = max(self.resume_at, time.monotonic() + fault.wait_s)
        return fault.wait_s

    def back_off(self, fault: Passing | JobLost, count: int) -> float:
        """Waits after the `count`th fault in a row, and gives the time that it took."""
        wait_s = min(self.first_wait_s * 2.0 ** min(count - 1, 20), MAX_WAIT_S)
        wait_s *= random.uniform(1, 1.25)
        if (asked_s := self.heed(fault)) is not None:
            wait_s = max(asked_s, self.first_wait_s)
        self.sleep(wait_s)
        return wait_s

    def patiently(self, step: Callable[[], T]) -> T:
        """Outwaits rate limits and a brief loss of our own network. Neither counts as a try."""
        throttled_s, unreached, count = 0.0, 0, 0
        while True:
            self.sleep(0)
            while (pause_s := self.resume_at - time.monotonic()) > 0:
                self.sleep(pause_s)
            count += 1
            try:
                return _expecting_layout(step)
            except Throttled as fault:
                if throttled_s > MAX_THROTTLED_S:
                    raise OutageError(
                        f"it keeps limiting our rate ({fault}). Lower `concurrency`, or have "
                        "the account's limit raised."
                    ) from None
                throttled_s += self.back_off(fault, count)
            except Unreachable as fault:
                if (unreached := unreached + 1) == FREE_TRIES:
                    raise OutageError(
                        f"it cannot be reached ({fault}). Check the network and the endpoint."
                    ) from None
                self.back_off(fault, unreached)


@dataclass
class Errand:
    adapter: Adapter
    pace: Pace
    part: Part
    save: Callable[[], None]  # writes the journal that holds `part`
    confirm: Callable[[], None]  # raises unless this run may still pay
    repeats: int = 0

    def run(self, piece: Piece, tries: int) -> Response:
        """The response is in the journal when this returns."""
        while self.part.response is None:
            try:
                self._try(piece)
            except NoSpeech:
                # An answer. Otherwise one silent channel would fail a call that was heard well.
                self.part.response = Response(
                    "", ".txt", piece.channel, piece.offset_s, piece.duration_s
                )
                self.save()
            except (Passing, JobLost) as fault:
                self._endure(fault, self.repeats + 1, tries)
                self.repeats += 1
        return self.part.response

    def delete(self) -> None:
        """Removes the vendor's copies, from the journal too. Raises at one that has to stay."""
        for job in self._jobs():
            if job.sent and not (job.id or job.over):
                job.id = self._briefly(partial(self._find, job))
            with suppress(Missing):
                self._briefly(partial(self.adapter.delete, job))
            self.part.jobs.remove(job)

    def rescue(self, blank: Response) -> bool:
        """Saves the result of a job that no run is waiting for. False while it is still running."""
        if self.part.response or (job := self._under_way(self._briefly)) is None:
            return True
        with suppress(Missing, JobLost, JobFailed, JobUnpaid):
            if (body := self._briefly(partial(self.adapter.collect, job))) is None:
                return False
            self.part.response = replace(blank, body=body)
            self.save()
        return True

    def _jobs(self) -> list[Job]:
        destination = self.adapter.destination
        return [job for job in self.part.jobs if job.destination == destination]

    def _try(self, piece: Piece) -> None:
        body, started = None, None
        if (job := self._under_way(partial(self._freely, tries=PAID_TRIES))) is None:
            job = Job(name=uuid.uuid4().hex, destination=self.adapter.destination)
            self.part.jobs.append(job)
            self.save()
            upload_s = self._freely(lambda: _send(lambda: self.adapter.upload(job, piece)))[1]
            job.sent = True
            self.save()
            body, submit_s = self.pace.patiently(lambda: self._submit(job, piece))
            started = time.monotonic() - submit_s - upload_s
        if body is None:
            self.save()
            body = self._wait(job, piece, started)
        # A job that was collected after an interruption says nothing about the vendor's speed.
        turnaround_s = None if started is None else round(time.monotonic() - started, 3)
        self.part.response = Response(
            body, self.adapter.suffix, piece.channel, piece.offset_s, piece.duration_s, turnaround_s
        )
        self.save()

    def _submit(self, job: Job, piece: Piece) -> tuple[object, float]:
        self.confirm()
        try:
            return _send(lambda: self.adapter.submit(job, piece))
        except (CallFailedError, InputError):
            job.over = True  # refused, so there is no job to look for
            self.save()
            raise

    def _find(self, job: Job) -> str | None:
        # Listing jobs is a right of its own, and a gateway may not offer it.
        with suppress(Missing, CallFailedError, InputError):
            return self.adapter.find(job)
        return None

    def _under_way(self, ask: Callable[[Callable[[], str | None]], str | None]) -> Job | None:
        for job in self._jobs():
            if job.sent and not job.over:
                with suppress(CallFailedError):  # a broken list of jobs is not this call's failure
                    job.id = job.id or ask(partial(self._find, job))
                if job.id:
                    return job
        return None

    def _wait(self, job: Job, piece: Piece, started: float | None) -> object:
        def collect() -> object | None:
            try:
                return self.adapter.collect(job)
            except Missing as fault:
                if started is None:  # an old job has expired; a new one may not be listed yet
                    raise JobLost(str(fault)) from None
                raise

        since = time.monotonic()
        limit_s = self.adapter.entry.timeout_s or JOB_TIMEOUT_S + piece.duration_s
        while True:
            waited_s = time.monotonic() - since
            self.pace.sleep(min(max(self.pace.first_wait_s / 4, waited_s * _POLL_SHARE), 15))
            try:
                if (body := self._freely(collect)) is not None:
                    return body
            except (JobLost, JobFailed, JobUnpaid):
                job.over = True
                self.save()
                raise
            if waited_s > limit_s:
                raise CallFailedError(f"the job was not finished after {limit_s:,g} s")

    def _freely(self, step: Callable[[], T], tries: int = FREE_TRIES) -> T:
        """For requests that cost nothing to repeat."""
        count = 0
        while True:
            try:
                return self.pace.patiently(step)
            except Passing as fault:
                self._endure(fault, count := count + 1, tries)

    def _briefly(self, step: Callable[[], T]) -> T:
        for count in range(1, PAID_TRIES):
            try:
                return _expecting_layout(step)
            except Missing:
                raise
            except Passing as fault:
                self.pace.back_off(fault, count)
        return _expecting_layout(step)

    def _endure(self, fault: Passing | JobLost, count: int, most: int) -> None:
        if isinstance(fault, Missing):  # more likely a wrong address than an interruption
            most = min(most, PAID_TRIES)
        if count >= most:
            self.pace.heed(fault)
            raise CallFailedError(str(fault)) from fault
        self.pace.back_off(fault, count)


def _expecting_layout(step: Callable[[], T]) -> T:
    try:
        return step()
    except (LookupError, TypeError, AttributeError, JSONDecodeError) as error:
        raise Passing(f"the reply is not laid out as documented ({error})") from None


def _send(step: Callable[[], T]) -> tuple[T, float]:
    """Times a request that hands audio over. What that fails to find is never the call's fault."""
    started = time.monotonic()
    try:
        return step(), time.monotonic() - started
    except Missing as fault:
        raise InputError(
            f"it does not know the address ({fault}). Check the endpoint, model and any bucket."
        ) from None
