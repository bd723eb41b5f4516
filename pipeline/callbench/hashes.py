"""File hashes remembered between runs, so that an unchanged run reads no audio."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from callbench.files import file_sha256, json_sha256, write_json

# A file could change again within one tick of a coarse clock and keep the same times.
_SETTLED_NS = 2_000_000_000


class Hashes:
    def __init__(self) -> None:
        self.known: dict[str, tuple[str, str]] = {}

    def file(self, path: Path) -> str:
        stat = path.stat()
        stamp = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
        known_stamp, sha256 = self.known.get(str(path), ("", ""))
        if stamp != known_stamp:
            sha256 = file_sha256(path)
            if time.time_ns() - max(stat.st_mtime_ns, stat.st_ctime_ns) > _SETTLED_NS:
                self.known[str(path)] = stamp, sha256
        return sha256

    def tree(self, folder: Path) -> str:
        """One hash for all the files under a folder, apart from hidden ones and bytecode."""
        return json_sha256(
            {name.as_posix(): self.file(folder / name) for name in visible_files(folder)}
        )


def visible_files(folder: Path) -> list[Path]:
    """Relative paths, without hidden files, half-written ones and bytecode."""
    return [Path(*parts) for parts in sorted(_visible(str(folder), ()))]


def _visible(folder: str, within: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Far quicker than `rglob`, and it never enters a hidden folder."""
    try:
        entries = [e for e in os.scandir(folder) if not e.name.startswith((".", "__pycache__"))]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _visible(entry.path, (*within, entry.name))
        elif os.path.isfile(entry):  # noqa: PTH113 - the entry's own raises for a looping link
            yield *within, entry.name


@contextmanager
def remembered_hashes(path: Path) -> Iterator[Hashes]:
    hashes = Hashes()
    with suppress(OSError, ValueError):
        hashes.known = json.loads(path.read_bytes())
    before = dict(hashes.known)
    yield hashes
    if hashes.known != before:
        write_json(path, hashes.known)
