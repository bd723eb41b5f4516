"""Holds the user's capture agent.

    python -m callbench.agents.capture.worker AGENT

It reads a line of JSON for each call, and one for each repeat. It writes a line when the agent has
loaded, asks for a repeat, answers or fails.
"""

import json
import sys
import traceback
from base64 import b64decode
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from callbench.agents.callables import load_callable, take_pipes


def _serve(named: str) -> None:
    requests, replies = take_pipes(prints_to=sys.stderr.fileno())

    def exchange(**message: object) -> Any:
        print(json.dumps(message), file=replies)
        return json.loads(requests.readline() or "null")

    def repeat() -> bytes:
        return b64decode(exchange(repeat=True)["audio"])

    try:
        agent, value = load_callable(named), None
        while call := exchange(value=value):
            audio = b64decode(call["audio"])
            value = agent(SimpleNamespace(audio=audio, formats=call["formats"], repeat=repeat))
            if not isinstance(value, str | None):
                raise TypeError(f"it returned a value of type {type(value).__name__}")
    except BaseException as error:
        exchange(failure=f"{_place(error)}: {type(error).__name__}: {error}")


def _place(error: BaseException) -> str:
    """The last line of the user's own code that ran."""
    not_theirs = (str(Path(__file__).parents[2]), "<", sys.base_prefix, sys.prefix)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(not_theirs)]
    return f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""


if __name__ == "__main__":
    _serve(sys.argv[1])
