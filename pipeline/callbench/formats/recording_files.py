"""Which files are recordings, in a folder or on a command line."""

from collections.abc import Iterable
from pathlib import Path

from callbench.audio.facts import AUDIO_SUFFIXES
from callbench.errors import InputError
from callbench.formats.folders import LITTER


def recordings_under(folder: Path) -> list[Path]:
    """The files that have the suffix of an audio format, in order. Subfolders are left out."""
    found = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in AUDIO_SUFFIXES and path.name[0] != "." and not path.is_dir()
    ]
    if not found:
        raise InputError(
            f"{folder} holds no recordings. Give the folder that has files such as <call_id>.wav."
        )
    return found


def recordings_among(paths: Iterable[Path]) -> list[Path]:
    """The files that were named, without strays, and the recordings in any folders."""
    found: list[Path] = []
    for path in paths:
        if not LITTER.fullmatch(path.name):
            found += recordings_under(path) if path.is_dir() else [path]
    if not found:
        raise InputError("None of those files is a recording. Give recordings, or their folder.")
    return found
