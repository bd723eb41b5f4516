"""Reading text, writing atomically and hashing."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from io import FileIO
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from callbench.errors import InputError, cannot_read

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
        raise cannot_read(path, error) from error
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB for a text file. "
            "Check that it is the right file."
        )
    return decode(data)


def check_names(paths: Iterable[str]) -> None:
    """Refuses names that are not text, as an old Windows archive leaves them on Linux."""
    for path in filterfalse(str.isascii, paths):
        if (shown := path.encode(errors="replace").decode()) != path:
            raise InputError(f"The name of {shown} is not in UTF-8. Rename it.")


def is_on_s3(place: str) -> bool:
    return place.lower().startswith("s3://")


def find_file(folder: Path, written: str) -> Path:
    """A path from a table, which may have been written on another system, taken from `folder`.

    macOS stores "é" as two characters and others as one, and only macOS takes either for both.
    """
    given = Path(os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111 - Path's raises
    if written.isascii():
        return folder / given
    for part in given.parts:
        spellings = [folder / s for s in (part, normalize("NFC", part), normalize("NFD", part))]
        folder = next(filter(os.path.exists, spellings), spellings[0])
    return folder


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


def text_sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def json_sha256(value: object) -> str:
    """A hash of JSON-like data that ignores the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
