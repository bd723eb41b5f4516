"""Reading text, writing atomically and hashing."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING

from callbench.errors import InputError

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

# A day of speech with word times, as JSON, is about 30 MB.
MAX_TEXT_BYTES = 100_000_000
_FIRST_BYTES = 100_000


@cache
def _decoder() -> type["UnicodeDammit"]:
    from bs4.dammit import UnicodeDammit  # slow to import

    return UnicodeDammit


def decode(data: bytes) -> str:
    """Text from UTF-8, from UTF-16 or UTF-32 with a byte-order mark, or from Windows-1252."""
    if not data:  # the library logs a warning for an empty file
        return ""
    return _decoder()(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(path: Path | str) -> str:
    """A text file that a user gave us, with its line ends as they were."""
    data = b""
    try:
        with FileIO(path) as file:
            # Not asking for the size saves a short file three system calls, and suits a pipe.
            while len(data) <= MAX_TEXT_BYTES and (more := file.read(_FIRST_BYTES + len(data))):
                data += more
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB for a text file. "
            "Check that it is the right file."
        )
    return decode(data)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path`, whole or not at all, when the block ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def copy_file(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def json_sha256(value: object) -> str:
    """A hash of JSON-like data that ignores the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
