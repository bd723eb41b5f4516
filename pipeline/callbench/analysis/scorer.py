"""Tells one scorer from another, since code changes while its version number stays."""

import hashlib
from functools import cache
from pathlib import Path

import callbench

# All that reads a transcript or counts its errors.
_SOURCES = ("text/**/*.py", "formats/**/*.py", "scoring/**/*.py", "analysis/batch.py", "records.py")


@cache
def scorer_code() -> str:
    """A short hash, which is the same wherever the same code is installed."""
    package, digest = Path(callbench.__file__).parent, hashlib.sha256()
    for pattern in _SOURCES:
        for path in sorted(package.glob(pattern), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]
