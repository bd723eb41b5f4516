"""The user's agent as a Python function, which a worker holds in a process of its own.

There it cannot stop our process, write to our standard output or shadow our modules.
"""

import os
import sys
from collections.abc import Callable, Coroutine
from functools import cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TextIO


def callable_of(agent: str) -> tuple[str, str]:
    """The file or module, and the function in it."""
    place, _, function = agent.rpartition(":")
    if place and all(map(str.isidentifier, function.split("."))):
        return place, function
    return agent, "agent"


def load_callable(agent: str) -> Callable[[Any], object]:
    """A plain function, even if the user's is `async`."""
    place, function = callable_of(agent)
    if place.endswith(".py"):
        path = Path(place).expanduser().resolve()
        sys.path.insert(0, str(path.parent))
        spec = spec_from_file_location(path.stem, path)
        assert spec and spec.loader  # as for any name that ends in .py
        module = sys.modules[path.stem] = module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        module = import_module(place)
    own: object = reduce(getattr, function.split("."), module)
    if not callable(own):
        raise TypeError(f"'{function}' is not a function")

    def plain(given: object) -> object:
        value = own(given)
        return _awaiter()(value) if isinstance(value, Coroutine) else value

    return plain


def take_pipes(prints_to: int) -> tuple[TextIO, TextIO]:
    """Standard input and output, for the worker alone. The agent may print or read as it likes."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(prints_to, 1)
    return requests, replies


@cache
def _awaiter() -> Callable[[Coroutine[Any, Any, object]], object]:
    """One loop for all runs, since an agent's client stays bound to the first."""
    import asyncio

    return asyncio.new_event_loop().run_until_complete
