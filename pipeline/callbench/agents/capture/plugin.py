"""The user's own agent as a Python function."""

import asyncio
import sys
import traceback
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

from callbench.agents.capture.exam import Exam
from callbench.agents.inject.source import callable_of
from callbench.agents.inject.worker import load_callable
from callbench.console import progress
from callbench.engines.faults import without_secrets
from callbench.errors import InputError

Agent = Callable[[SimpleNamespace], object]


def load_agent(named: str) -> Agent:
    """`named` is FILE.py:FUNCTION or MODULE:FUNCTION."""
    sys.path.insert(0, str(Path.cwd()))
    with _its_fault(f"Cannot load the agent {named}", "Give FILE.py:FUNCTION or MODULE:FUNCTION."):
        agent: Agent = load_callable(*callable_of(named))
    return agent


def run_agent(agent: Agent, exam: Exam) -> None:
    """It gets `audio`, `formats` and `repeat()`, and returns the ID, or None to escalate."""
    with asyncio.Runner() as runner:
        for call in progress(exam, len(exam), "Your agent"):
            seen = SimpleNamespace(audio=call.audio, formats=list(call.formats), repeat=call.repeat)
            with _its_fault("The agent failed", "Have it return None where it cannot go on."):
                value = agent(seen)
                value = runner.run(value) if isinstance(value, Coroutine) else value
            if not (value is None or isinstance(value, str)):
                raise InputError(
                    f"The agent returned a value of type {type(value).__name__}. Have it return "
                    "the ID as text, or None to escalate."
                )
            call.end(value)


@contextmanager
def _its_fault(what: str, remedy: str) -> Iterator[None]:
    """What it prints goes to standard error, which keeps standard output for the result."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        package = str(Path(__file__).parents[2])
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if not f.filename.startswith((package, "<", sys.base_prefix))]
        place = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
        reason = without_secrets(f"{type(error).__name__}: {error}").rstrip(".")
        raise InputError(f"{what}{place}: {reason}. {remedy}") from error
