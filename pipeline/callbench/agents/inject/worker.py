"""Holds the Python agent that errors are given to.

    python -m callbench.agents.inject.worker AGENT

It writes one line once the agent has loaded, and then one for each line of turns that it reads.
"""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from datetime import date, time
from decimal import Decimal
from types import GeneratorType

from callbench.agents.callables import load_callable, take_pipes


def _plain(value: object) -> object:
    """JSON's stand-in for what SDKs and agents commonly return."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if dump := getattr(value, "model_dump", None):
        return dump()
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


def _answer(agent: Callable[[object], object], line: str) -> str:
    try:
        value = agent(json.loads(line))
        if isinstance(value, GeneratorType):
            value = list(value)
    except Exception as error:
        return json.dumps({"failure": "crashed", "detail": f"{type(error).__name__}: {error}"})
    try:
        return json.dumps({"value": value}, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        return json.dumps({"failure": "bad output", "detail": str(error)})


def _serve(named: str) -> None:
    requests, replies = take_pipes(prints_to=os.open(os.devnull, os.O_WRONLY))
    agent = load_callable(named)
    print(file=replies)
    for line in requests:
        print(_answer(agent, line), file=replies)


if __name__ == "__main__":
    _serve(sys.argv[1])
