"""The files that make up an agent. `watch` imports this, so it runs none of their code."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import filterfalse
from pathlib import Path

from callbench.agents.callables import callable_of
from callbench.config.inject import EXAMPLE, Injection
from callbench.engines.command import SCRIPTS
from callbench.errors import InputError
from callbench.files import decode, json_sha256
from callbench.hashes import Hashes, visible_files
from callbench.text.lexicon import word_set

_BOOKING = "callbench.agents.inject.booking:agent"
_CODE = (*SCRIPTS, ".cjs")
# What prompts, tool definitions and settings are kept in. Logs and databases are left out, since
# an agent that changed its own fingerprint would be run again every time.
_READ = (*_CODE, *word_set(".csv .ini .j2 .jinja .json .md .prompt .toml .txt .xml .yaml .yml"))
_WRITES = re.compile(r"""["'][wax][bt+]*["']|\b(writeFile|appendFile|write_|to_csv)|>>""")
# Folders that are written to, or that hold far more than the agent.
_NOT_ITS_OWN = word_set(".. archive cache data log logs node_modules out output reports tmp work")
_QUOTED = re.compile(r"""["'`]([^"'`]{1,200})(?=["'`])""")
# A part of a path that is filled in later, as in "prompts/{name}.md".
_BLANK = re.compile(r"\$?\{[^}]*\}|\$\w+|%s|\*")


def function_of(settings: Injection) -> str:
    return _BOOKING if settings.agent == EXAMPLE else settings.agent


def agent_sha256(settings: Injection, root: Path, hashes: Hashes) -> str:
    """A hash of all that we know to decide the agent's replies."""
    found = agent_files(settings, root)
    contents = sorted(hashes.tree(p) if p.is_dir() else hashes.file(p) for p in found)
    return json_sha256([settings.agent, settings.command, settings.label, contents])


def agent_files(settings: Injection, root: Path) -> set[Path]:
    found = set(_sources(settings, root))
    for name in settings.files:
        if not (path := root / Path(name).expanduser()).exists():
            raise InputError(f"The agent's file {path} does not exist. Correct `files`.")
        found.add(path)
    return {path.resolve() for path in found}


def _sources(settings: Injection, root: Path) -> Iterator[Path]:
    words = settings.command or callable_of(function_of(settings))[:1]
    for before, word in zip(("", *words), words, strict=False):
        path = root / os.path.expanduser(word)  # noqa: PTH111 - Path raises at an unknown user
        named = word.lower().endswith(_CODE) or (not before and "/" in word)
        if named and os.path.isfile(path):  # noqa: PTH113 - Path raises at a long word
            yield from _followed([path], [path.parent, root])
        elif not named and (settings.agent or before == "-m"):
            yield from _module(word, root)
        elif before:
            yield from _followed(_named([word.rpartition("=")[2]], [root]), [root])


def _module(name: str, root: Path) -> Iterator[Path]:
    if own := _module_files(name, root) + _module_files(f"{name}.__main__", root):
        yield from _followed(own, [root])
        return
    with suppress(ImportError, ValueError):  # loading the agent says what is wrong
        if spec := find_spec(name.partition(".")[0]):
            for folder in map(Path, spec.submodule_search_locations or ()):
                yield from (folder / own for own in visible_files(folder) if own.suffix in _READ)
            if spec.has_location and spec.origin:
                yield Path(spec.origin)


def _module_files(name: str, folder: Path) -> list[Path]:
    """The files under a folder that importing this name would run."""
    files = []
    for part in filter(None, name.split(".")):
        folder /= part
        files += [folder / "__init__.py", folder.parent / f"{part}.py"]
    return list(filter(Path.is_file, files))


def _followed(files: Iterable[Path], folders: Sequence[Path]) -> set[Path]:
    """These files, and the user's own that they import or name, at any remove."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (file := waiting.pop().resolve()) in found:
            continue
        found.add(file)
        for name, level in _imports(file) if file.suffix == ".py" else ():
            for folder in file.parents[level - 1 : level] if level else [file.parent, *folders]:
                waiting += _module_files(name, folder)
        if file.suffix.lower() in _CODE:
            waiting += _named(_mentions(file), [file.parent, *folders])
    return found


def _imports(file: Path) -> Iterator[tuple[str, int]]:
    """Each name that may be a module, and how many dots stand before it."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((alias.name, 0) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((f"{node.module or ''}.{a.name}", node.level) for a in node.names)


def _mentions(file: Path) -> set[str]:
    """Each text in a script that may be the path of something that it reads."""
    lines = list(filterfalse(_WRITES.search, decode(file.read_bytes()).splitlines()))
    texts = {text for line in lines for text in _QUOTED.findall(line)}
    if file.suffix == ".sh":
        texts.update(word for line in lines for word in line.split() if word.endswith(_READ))
    for text in list(texts):
        first, *rest = _BLANK.split(text)
        texts.add((rest[-1] if rest else first).lstrip("/"))
        if rest:
            texts.add(first.rpartition("/")[0])
    return texts


def _named(texts: Iterable[str], folders: Sequence[Path]) -> Iterator[Path]:
    """The files that these stand for: a file, a script less its suffix, or a folder's files."""
    for text in texts:
        parts = Path(text).parts
        for path in {folder / text for folder in folders if parts}:
            paths = [path, *(Path(f"{path}{suffix}") for suffix in _CODE if text[0] == ".")]
            with suppress(OSError, ValueError):  # too long for a path, or not one at all
                if parts[0] != "/" and parts[-1] not in _NOT_ITS_OWN and path.is_dir():
                    paths += [path / inner for inner in visible_files(path)]
                yield from (own for own in paths if own.suffix.lower() in _READ and own.is_file())
