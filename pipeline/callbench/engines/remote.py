"""Any vendor or command, as an engine."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from callbench.console import say
from callbench.engines.adapter import Adapter, Piece
from callbench.engines.base import CallFailedError, OutageError, Postponed, Recording, SetUpError
from callbench.engines.doubts import Doubt, Doubts
from callbench.engines.errand import MAX_WAIT_S, PAID_TRIES, Errand, Pace
from callbench.engines.faults import JobLost, Missing, Passing
from callbench.engines.pieces import pieces
from callbench.engines.streams import streams
from callbench.errors import InputError, counted
from callbench.formats.stored import Outcome, Response
from callbench.formats.transcripts import parse_response
from callbench.machine import usable_cores
from callbench.store.journal import Journal, Journals, Part
from callbench.store.locks import exclusive
from callbench.store.transcripts import Request, Store


class Remote:
    _store: Store
    _journals: Journals
    _run_label: str
    _confirm: Callable[[], None]

    def __init__(self, adapter: Adapter) -> None:
        self._adapter, self._identity = adapter, adapter.settings()
        self.workers = adapter.entry.concurrency or adapter.terms.concurrency
        self._pace = Pace(adapter.entry.retry_wait_s)
        self._decoding = threading.Semaphore(usable_cores())  # bounds memory
        self._doubts = Doubts()
        self._prepared = False
        self._unreadable: InputError | None = None

    def identity(self, recording: Recording) -> Mapping[str, object]:
        return self._identity

    def has_leftovers(self, store: Store) -> bool:
        return bool(Journals(store, self._adapter.entry.kind).begun())

    @contextmanager
    def session(self, store: Store, run_label: str) -> Iterator[None]:
        kind = self._adapter.entry.kind
        self._store, self._run_label, self._journals = store, run_label, Journals(store, kind)
        self._pace.stopping.clear()
        with exclusive(store, kind) as self._confirm, self._journals.reserving():
            try:
                yield
            except SetUpError as error:
                if not isinstance(error, OutageError):
                    self._sweep()
                raise
            self._sweep()

    def start(self) -> None:
        with self._as_set_up():
            # Callers check this earlier, for all engines at once. No caller can skip it.
            if self._adapter.unapproved():
                raise InputError("its entry has no `approved` for this address")
            self._adapter.check()
            self._pace.patiently(self._adapter.prepare)
        self._prepared = True

    def stop(self) -> None:
        self._pace.stopping.set()

    def transcribe(self, recording: Recording) -> Outcome:
        self._pace.sleep(0)
        request = self._request(recording)
        if (doubt := self._doubts.calls.get(request.stem)) and not doubt.try_left:
            if self._doubts.upheld:
                return doubt.outcome
            raise Postponed
        entry, terms = self._adapter.entry, self._adapter.terms
        with self._decoding:
            heard = streams(recording.path, entry.treatment)
            planned = pieces(
                heard,
                stereo=terms.stereo,
                max_mb=entry.max_mb or terms.max_mb,
                max_minutes=entry.max_minutes or terms.max_minutes,
            )
            kept_s = heard[0].kept_s
            del heard
        with self._as_set_up(), self._doubts.turn():
            return replace(self._send(planned, request, probe=recording.probe), kept_s=kept_s)

    def review(self, *, proven: bool) -> None:
        with self._as_set_up():
            if count := self._doubts.review(proven=proven):
                # The more calls failed together, the likelier an outage that needs time to pass.
                self._pace.sleep(min(self._pace.first_wait_s * 2 ** min(count, 20), MAX_WAIT_S))

    def stored(self, recording: Recording) -> None:
        with self._as_set_up():
            self._settle(self._journals.load(self._store.key(self._request(recording))))
            if self._unreadable:
                raise self._unreadable

    def _request(self, recording: Recording) -> Request:
        return Request(recording.sha256, self._identity, self._run_label)

    def _send(self, planned: list[Piece], request: Request, *, probe: bool) -> Outcome:
        *earlier, key = self._store.history(request)
        journal, paid = self._journals.load(key), self._paid_for(earlier)
        before = self._doubts.calls.get(request.stem)
        responses: list[Response] = []
        attempts = before.outcome.attempts + 1 if before else 1
        for piece in planned:
            place, sent_at = _place(piece), time.monotonic()
            part = journal.parts.setdefault(place, Part(response=paid.get(place)))
            errand, asking = self._errand(journal, part), part.response is None
            # A call's last try comes after all the other calls, by when a brief outage is over.
            tries = 1 if before and before.place == place else PAID_TRIES - (before is None)
            try:
                responses.append(errand.run(piece, tries))
                if unreadable := _fault_in(responses[-1]):
                    if earlier or probe:  # asking again did not help, or the layout is not in doubt
                        raise CallFailedError(unreadable)
                    # It is stored, since it is paid for, but no more are ordered.
                    self._unreadable = InputError(
                        f"{unreadable} The reply is stored, and a retry would ask for it again."
                    )
                elif asking:
                    self._doubts.answered()
            except CallFailedError as error:
                failed = Outcome(responses, failure=str(error), attempts=attempts + errand.repeats)
                known = journal.doubted or bool(earlier) or probe
                self._doubts.note(
                    request.stem,
                    replace(before, outcome=failed, try_left=False)
                    if before
                    else Doubt(failed, place, sent_at, *_nature(error), known=known),
                )
                journal.doubted = True
                self._journals.save(journal)
                raise Postponed from None
            attempts += errand.repeats
        self._doubts.note(request.stem, None)
        times_s = [r.turnaround_s for r in responses if r.turnaround_s is not None]
        changes = {piece.adapted for piece in planned}
        return Outcome(
            responses,
            # A call's channels and pieces could all be sent at once.
            turnaround_s=max(times_s) if len(times_s) == len(planned) else None,
            attempts=attempts,
            adapted="split" if "split" in changes else max(filter(None, changes), default=None),
        )

    def _paid_for(self, earlier: list[str]) -> dict[str, Response]:
        """What the last, failed time of asking did get."""
        with suppress(InputError, IndexError):
            responses = self._store.outcome(earlier[-1]).responses
            return {_place(r): r for r in responses if not _fault_in(r)}
        return {}

    def _errand(self, journal: Journal, part: Part) -> Errand:
        save = partial(self._journals.save, journal)
        return Errand(self._adapter, self._pace, part, save, self._confirm)

    def _settle(self, journal: Journal, *, finished: bool = True) -> bool:
        """Deletes the vendor's copies, and then the journal. False if some copies are left.

        The journal of an unfinished call stays if it holds something paid for, or a doubt.
        """
        parts = journal.parts.values()
        had_jobs = any(part.jobs for part in parts)
        with suppress(InputError, CallFailedError, Passing):
            for place, part in journal.parts.items():
                errand = self._errand(journal, part)
                if finished or errand.rescue(
                    Response("", self._adapter.suffix, *json.loads(place))
                ):
                    errand.delete()
        left = any(part.jobs for part in parts)
        if not left and (finished or not (journal.doubted or any(p.response for p in parts))):
            self._journals.remove(journal.key)
        elif had_jobs:
            self._journals.save(journal)
        return not left

    def _sweep(self) -> None:
        """Finishes clean-ups that were interrupted or refused, whatever their settings were."""
        self._pace.stopping.clear()  # no other thread is left
        left = 0
        for key in self._journals.begun():
            finished = self._store.holds(key)
            left += not self._settle(self._journals.load(key), finished=finished)
        if left:
            say(
                f"{self._adapter.terms.title} may still hold {counted(left, 'call')}. The next "
                "run that uses it tries again to collect and delete them."
            )
        elif self._prepared:
            with suppress(InputError, CallFailedError, Passing):
                self._adapter.tidy()

    @contextmanager
    def _as_set_up(self) -> Iterator[None]:
        """Keeps faults that every call would meet apart from one call's bad audio."""
        try:
            yield
        except (InputError, CallFailedError, Passing) as error:
            self.stop()
            raise (OutageError if isinstance(error, OutageError | Passing) else SetUpError)(
                f"Stopped at {self._adapter.terms.title}: {str(error).removesuffix('.')}. Nothing "
                "is held against it, and the next run carries on from here."
            ) from None


def _place(part: Piece | Response) -> str:
    return json.dumps([part.channel, part.offset_s, part.duration_s])


def _nature(error: CallFailedError) -> tuple[bool, bool]:
    """Whether it may be an outage, and whether another try may help."""
    passing = isinstance(error.__cause__, Passing | JobLost)
    return passing and not isinstance(error.__cause__, Missing), passing


def _fault_in(response: Response) -> str | None:
    try:
        parse_response(response, "its reply")
    except InputError as error:
        return str(error)
    return None
