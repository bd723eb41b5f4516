"""Where an agent's code is. `watch` imports this, so it runs none of that code."""

import ast
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from callbench.config.inject import EXAMPLE, Injection
from callbench.engines.command import SCRIPTS
from callbench.errors import InputError
from callbench.files import json_sha256
from callbench.hashes import Hashes

_BOOKING = "callbench.agents.inject.booking:agent"


def callable_of(agent: str) -> tuple[str, str]:
    """The file or module, and the function in it."""
    place, _, function = (_BOOKING if agent == EXAMPLE else agent).rpartition(":")
    if place and all(map(str.isidentifier, function.split("."))):
        return place, function
    return agent, "agent"


def agent_sha256(settings: Injection, root: Path, hashes: Hashes) -> str:
    """A hash of all that we know to decide the agent's replies."""
    found = {path.resolve() for path in _sources(settings, root)}
    for name in settings.files:
        if not (path := root / Path(name).expanduser()).exists():
            raise InputError(f"The agent's file {path} does not exist. Correct `files`.")
        found.add(path)
    contents = sorted(hashes.tree(p) if p.is_dir() else hashes.file(p) for p in found)
    return json_sha256([settings.agent, settings.command, settings.label, contents])


def _sources(settings: Injection, root: Path) -> Iterator[Path]:
    words = settings.command or callable_of(settings.agent)[:1]
    for before, word in zip(("", *words), words, strict=False):
        path = root / os.path.expanduser(word)  # noqa: PTH111 - Path raises at an unknown user
        named = word.lower().endswith(SCRIPTS) or (not before and "/" in word)
        if named and os.path.isfile(path):  # noqa: PTH113 - Path raises at a long word
            yield from _with_imports([path], [path.parent, root])
        elif not named and (settings.agent or before == "-m"):
            yield from _module(word, root)


def _module(name: str, root: Path) -> Iterator[Path]:
    if own := _module_files(name, root) + _module_files(f"{name}.__main__", root):
        yield from _with_imports(own, [root])
        return
    with suppress(ImportError, ValueError):  # loading the agent says what is wrong
        if spec := find_spec(name.partition(".")[0]):
            for folder in spec.submodule_search_locations or ():
                yield from Path(folder).rglob("*.py")
            if spec.has_location and spec.origin:
                yield Path(spec.origin)


def _module_files(name: str, folder: Path) -> list[Path]:
    """The files under a folder that importing this name would run."""
    files = []
    for part in filter(None, name.split(".")):
        folder /= part
        files += [folder / "__init__.py", folder.parent / f"{part}.py"]
    return list(filter(Path.is_file, files))


def _with_imports(files: Sequence[Path], folders: Sequence[Path]) -> set[Path]:
    """These files, and the user's own modules that they import at any remove."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (file := waiting.pop().resolve()) in found:
            continue
        found.add(file)
        for name, level in _imports(file) if file.suffix == ".py" else ():
            for folder in file.parents[level - 1 : level] if level else folders:
                waiting += _module_files(name, folder)
    return found


def _imports(file: Path) -> Iterator[tuple[str, int]]:
    """Each name that may be a module, and how many dots stand before it."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((alias.name, 0) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((f"{node.module or ''}.{a.name}", node.level) for a in node.names)
