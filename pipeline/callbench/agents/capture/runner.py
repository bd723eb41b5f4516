"""Gives every call of an exam to the user's Python agent."""

import json
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from subprocess import PIPE, Popen, TimeoutExpired
from typing import Any

from callbench.agents.capture.exam import Exam
from callbench.console import progress
from callbench.engines.faults import without_secrets
from callbench.errors import InputError
from callbench.machine import kill_group

# For the agent to flush its logs. A thread that it left running would keep it alive for ever.
_EXIT_S = 5
_USAGE = "It takes one call, and returns the ID as text, or None to escalate."


def run_agent(named: str, exam: Exam) -> None:
    """`named` is FILE.py:FUNCTION or MODULE:FUNCTION."""
    with _worker(named) as worker:
        _reply(
            worker, f"Cannot load the agent {named}", "Give FILE.py:FUNCTION or MODULE:FUNCTION."
        )
        with closing(progress(exam, len(exam), "Your agent")) as calls:
            for call in calls:
                _send(worker, call.audio, formats=call.formats)
                while "repeat" in (reply := _reply(worker, "The agent failed", _USAGE)):
                    _send(worker, call.repeat())
                call.end(reply["value"])


@contextmanager
def _worker(named: str) -> Iterator["Popen[bytes]"]:
    words = [sys.executable, "-u", "-m", f"{__package__}.worker", named]
    with Popen(words, stdin=PIPE, stdout=PIPE, start_new_session=True) as worker:
        assert worker.stdin
        try:
            yield worker
            worker.stdin.close()
            with suppress(TimeoutExpired):
                worker.wait(_EXIT_S)
        finally:
            kill_group(worker)
            with suppress(BrokenPipeError):
                worker.stdin.close()


def _send(worker: "Popen[bytes]", audio: bytes, **more: object) -> None:
    assert worker.stdin
    with suppress(BrokenPipeError):  # the reply that it lacks says so
        worker.stdin.write(f"{json.dumps({'audio': b64encode(audio).decode(), **more})}\n".encode())
        worker.stdin.flush()


def _reply(worker: "Popen[bytes]", what: str, remedy: str) -> Any:
    assert worker.stdout
    line = worker.stdout.readline()
    reply = json.loads(line) if line else {"failure": f": it ended with status {worker.wait()}"}
    if "failure" in reply:
        raise InputError(f"{what}{without_secrets(reply['failure']).rstrip('.')}. {remedy}")
    return reply
