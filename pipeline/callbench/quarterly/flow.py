"""The Prefect flow. It decides when each step runs and is tried again, and computes nothing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE

from callbench.config.engines import FilesEngine
from callbench.config.workspace import Workspace, open_workspace
from callbench.corpus.holdout import open_holdout
from callbench.errors import InputError
from callbench.quarterly import calendar, hearing, inputs, keeping, reporting, running, telling
from callbench.quarterly.checkup import Checkup

T = TypeVar("T")


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], InputError):
        record.exc_info = None
    return True


for _name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_name).addFilter(_without_traceback)


@flow(name="callbench-quarterly", persist_result=False)  # type: ignore[untyped-decorator]
def quarterly(workspace: str, quarter: str | None = None) -> None:
    """Checks a bake-off for drift: one quarter such as 2026Q4, or else whatever is due."""
    bakeoff = open_workspace(Path(workspace).expanduser().resolve())
    open_holdout(bakeoff)
    faults: list[str] = []
    with _alone(bakeoff):
        keeping.restore_all(bakeoff)
        if quarter:
            checkups = [Checkup(bakeoff, calendar.chosen(bakeoff, quarter))]
        elif not (checkups := calendar.due(bakeoff)):
            first = calendar.first_due(bakeoff)
            get_run_logger().info("Nothing is due until %s ends, on %s.", first, first.end)
        for checkup in checkups:
            known = len(faults)
            with _noting(faults):
                _check(checkup, faults, by_hand=bool(quarter))
            if faults[known:] and not quarter:
                _tell_if_stuck(checkup, faults)
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))


def _check(checkup: Checkup, faults: list[str], *, by_hand: bool) -> None:
    log = get_run_logger()
    if not (checkup.begun and checkup.sample):
        draw = partial(inputs.draw, checkup, by_hand=by_hand)
        if waiting := _step(checkup, "draw a fresh sample", draw):
            log.warning(waiting)
        if not checkup.begun:
            return
    if by_hand:
        engines = (*checkup.record.engines, *checkup.workspace.settings.engines)
        checkup.note(engines=tuple(dict.fromkeys(engines)))
    inputs.collect_references(checkup)
    try:
        if by_hand or hearing.pending(checkup, by_hand=False) or not reporting.up_to_date(checkup):
            _measure(checkup, faults, by_hand=by_hand)
            if not by_hand:  # the command prints it
                log.info(telling.summary(checkup))
        else:
            log.info("%s: nothing has changed.", checkup.quarter)
        for channel in telling.unsent(checkup):
            with _noting(faults):
                notify = partial(telling.notify, checkup, channel)
                _step(checkup, f"notify by {channel}", notify, retry=True)
        _step(checkup, "publish the summary", partial(telling.publish, checkup), retry=True)
    finally:
        with _noting(faults):
            _step(checkup, "archive", partial(keeping.keep, checkup), retry=True)


def _tell_if_stuck(checkup: Checkup, faults: list[str]) -> None:
    if checkup.begun and reporting.up_to_date(checkup):
        return
    for channel in telling.channels(checkup):
        with _noting(faults):
            notify = partial(telling.notify_stuck, checkup, channel)
            _step(checkup, f"report the fault by {channel}", notify, retry=True)


def _measure(checkup: Checkup, faults: list[str], *, by_hand: bool) -> None:
    inputs.refresh(checkup)
    engines = hearing.pending(checkup, by_hand=by_hand)
    if engines:
        check = partial(hearing.refusals, checkup, engines)
        refused = _step(checkup, "check approvals and the budget", check)
        faults += refused.values()
        engines = [name for name in engines if name not in refused]
    running.lay_out(checkup, engines)
    measure = partial(running.reproduce, checkup, "audio")
    _step(checkup, "measure the audio", measure, retry=True)
    for name in engines:
        supplied = isinstance(checkup.workspace.settings.engines[name], FilesEngine)
        transcribe = partial(hearing.transcribe, checkup, name)
        try:
            _step(checkup, f"transcribe with {name}", transcribe, retry=not supplied)
        except InputError as error:
            get_run_logger().warning("%s is not measured. %s", name, error)
            if supplied:  # no later check can mend a file
                faults.append(str(error))
    scored = False
    if checkup.fresh_calls() and not checkup.awaited():
        with _noting(faults):
            references = partial(running.reproduce, checkup, "references")
            _step(checkup, "check the references", references)
            scored = True
    _step(checkup, "score and report", partial(reporting.write_report, checkup, scored=scored))


def _step(checkup: Checkup, name: str, work: Callable[[], T], *, retry: bool = False) -> T:
    """Prefect caches nothing: the quarter's own files say what is done, on any server."""

    def step() -> T:
        return work()

    settings = checkup.settings
    result: T = task(
        step,
        name=name,
        task_run_name=f"{checkup.quarter}: {name}",
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=settings.retries if retry else 0,
        retry_delay_seconds=settings.retry_wait_s,
    )()
    return result


@contextmanager
def _noting(faults: list[str]) -> Iterator[None]:
    """The rest goes ahead, and the run fails at its end."""
    try:
        yield
    except InputError as error:
        faults.append(str(error))


@contextmanager
def _alone(bakeoff: Workspace) -> Iterator[None]:
    """One run at a time for all quarters, since each sample must avoid the others."""
    bakeoff.quarters.mkdir(parents=True, exist_ok=True)
    lock = FileLock(bakeoff.quarters / ".lock")  # the system frees it when a process dies
    try:
        lock.acquire(blocking=False)
    except Timeout:
        get_run_logger().info("Another run is at work on this workspace. Waiting for it.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
