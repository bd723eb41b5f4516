"""Holds a Python agent in a process of its own, where it can be timed out and cannot stop ours.

    python -m callbench.agents.inject.worker PLACE FUNCTION

It writes one line once the agent has loaded, and then one for each line of turns that it reads.
"""

import json
import os
import sys
from collections.abc import Callable, Coroutine
from dataclasses import asdict, is_dataclass
from datetime import date, time
from decimal import Decimal
from functools import cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import GeneratorType
from typing import Any


def load_callable(place: str, function: str) -> Any:
    if place.endswith(".py"):
        path = Path(place).expanduser().resolve()
        sys.path.insert(0, str(path.parent))
        spec = spec_from_file_location(path.stem, path)
        assert spec and spec.loader  # as for any name that ends in .py
        module = sys.modules[path.stem] = module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = import_module(place)
    if not callable(agent := reduce(getattr, function.split("."), module)):
        raise TypeError(f"'{function}' is not a function")
    return agent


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


@cache
def _awaiter() -> Callable[[Coroutine[Any, Any, object]], object]:
    """One loop for all runs, since an agent's client stays bound to the first."""
    import asyncio

    return asyncio.new_event_loop().run_until_complete


def _answer(agent: Callable[[object], object], line: str) -> str:
    try:
        value = agent(json.loads(line))
        if isinstance(value, Coroutine):
            value = _awaiter()(value)
        if isinstance(value, GeneratorType):
            value = list(value)
    except Exception as error:
        return json.dumps({"failure": "crashed", "detail": f"{type(error).__name__}: {error}"})
    try:
        return json.dumps({"value": value}, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        return json.dumps({"failure": "bad output", "detail": str(error)})


def _serve(place: str, function: str) -> None:
    # The agent may print or read as it likes: it no longer has our pipes.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    agent = load_callable(place, function)
    print(file=replies, flush=True)
    for line in requests:
        print(_answer(agent, line), file=replies, flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
