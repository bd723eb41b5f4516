"""The flow in processes of its own, under DVC itself."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime

import pytest

from callbench.errors import InputError
from callbench.quarterly.running import _take_over, run_folder
from tests.engines.servers import Reply
from tests.engines.vendor_rig import CALLBENCH
from tests.quarterly.company import LAST, rows_of

# Only a machine that is overloaded comes near it.
LIMIT_S = 300


@contextmanager
def until_killed(log, *command):
    with log.open("a") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True)

    def wait_for(condition):
        deadline = time.monotonic() + LIMIT_S
        while not condition():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.25)

    try:
        yield wait_for
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_scheduled_run_waits_its_turn_and_finishes_a_run_that_was_killed(
    company, prefect, webhook, tmp_path
):
    from prefect.artifacts import Artifact

    vendor, log = company.vendors["one"], tmp_path / "log"
    company.add(rows_of(LAST, 12))
    company.set("engines", "one", concurrency=1)
    company.set("engines", "two", trial=True)
    company.set("quarterly", check="* * * * * */5")  # a sixth field counts seconds
    vendor.drops, held, killed = 2, threading.Event(), threading.Event()

    def hold_the_sixth_call(step, said):
        if vendor.billed.total() == 5 and not held.is_set():
            held.set()
            killed.wait(LIMIT_S)
            return Reply(500)
        return None

    def ended():
        runs = (run for run in prefect.read_flow_runs() if run.auto_scheduled)
        return [run for run in runs if run.state.is_final()]

    vendor.fault = hold_the_sixth_call
    by_hand = until_killed(log, CALLBENCH, "quarter")
    with ExitStack() as first:
        wait_for = first.enter_context(by_hand)
        wait_for((company.root / "data/quarters/.lock").exists)
        with until_killed(log, sys.executable, "flows/quarterly.py") as wait_for:
            wait_for(lambda: held.is_set() and "Another run is at work" in log.read_text())
            first.close()
            killed.set()
            wait_for(ended)
    assert ended()[0].state.is_completed(), log.read_text()
    assert company.verdicts() == {"one": ("worse", "model")}
    assert company.bills() == {"one": 20, "two": 0}
    assert [message["alarms"] for message in webhook.received] == [{"one": ["model"]}]
    assert "Model drift: one got worse" in Artifact.get(f"drift-{LAST}".lower()).data
    assert f"{LAST}: transcribe with one" in log.read_text()
    assert "Traceback" not in log.read_text()


def test_a_stage_that_outlived_its_run_is_waited_for_and_its_lock_freed(company):
    checkup = company.checkup()
    lock = run_folder(checkup) / ".dvc/tmp/rwlock"
    lock.parent.mkdir(parents=True)
    lock.write_text(f'{{"write": {{"work/watch": {{"pid": {os.getpid()}, "cmd": "dvc"}}}}}}')
    code = "import time; time.sleep(1); open('done', 'w')"
    with subprocess.Popen([sys.executable, "-c", code, "stage"], cwd=run_folder(checkup)):
        _take_over(run_folder(checkup))
        assert (run_folder(checkup) / "done").exists()
    assert not lock.exists()


def test_the_schedule_fires_when_the_users_quarter_starts(company, prefect):
    from prefect.server.schemas.schedules import CronSchedule

    from callbench.quarterly.deploying import deployment

    company.set("quarterly", time_zone="Pacific/Auckland")
    start, _ = deployment(company.checkup().bakeoff, "a", "a pool").schedules
    schedule = CronSchedule(**start.schedule.model_dump())
    times = schedule._get_dates_generator(n=2, start=datetime.fromisoformat("2026-12-01T00:00Z"))
    assert [when.isoformat() for when in times] == [
        "2027-01-01T06:00:00+13:00",
        "2027-04-01T06:00:00+13:00",
    ]
    company.set("quarterly", check="daily")
    with pytest.raises(InputError, match="'daily' is not a cron line"):
        deployment(company.checkup().bakeoff, "a", None)


def test_only_the_flow_loads_prefect():
    code = "import sys, callbench.cli, callbench.stages.watch; assert 'prefect' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
