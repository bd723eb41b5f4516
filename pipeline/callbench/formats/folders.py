"""Which file in a folder is which call's transcript."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar
from unicodedata import normalize
from urllib.parse import quote, unquote

from callbench.audio.facts import AUDIO_SUFFIXES
from callbench.errors import InputError
from callbench.files import check_names

SUFFIXES = (".txt", ".stm", ".ctm", ".srt", ".vtt", ".nlp", ".json", ".docx")
# What else people keep transcripts in: documents, tables, annotation tools, subtitles, archives.
_UNREADABLE = re.compile(
    r"\.(?:doc|docm|rtf|odt|pages|pdf|md|html?|text|xml|[ct]sv|xlsx?|jsonl|textgrid|trs|trn|eaf|cha"
    r"|ttml|dfxp|sbv|ass|ssa|lrc|webvtt|zip|gz)"
)
# As in "7.wav.json", and in "7.txt.txt" from a system that hides suffixes.
_LEFTOVER = re.compile(f"(?:{'|'.join(map(re.escape, AUDIO_SUFFIXES + SUFFIXES))})+$", re.I)
# Spreadsheets strip leading zeros, and pandas adds ".0" to a column that has a blank.
_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]0+)?")
# Hidden files, and the lock files of Microsoft Office.
_STRAY_STARTS = (".", "~$")
_STRAY_NAMES = {"readme", "license", "licence"}
# What macOS, Windows and office programs leave in a folder, and a shell's * may pick up.
LITTER = re.compile(r"(?:\._|\.~lock\.|~\$).*|\.DS_Store|(?:eh)?thumbs\.db|desktop\.ini", re.I)


File = TypeVar("File")


class Files(Mapping[str, Path]):
    """Files by call ID. They are kept as text, since a `Path` takes as long to make as a short
    transcript takes to read."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    @classmethod
    def of(cls, files: Mapping[str, Path]) -> "Files":
        return files if isinstance(files, Files) else cls({k: str(v) for k, v in files.items()})

    def __getitem__(self, call_id: str) -> Path:
        return Path(self.texts[call_id])

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.texts)


@dataclass(frozen=True, slots=True)
class Contents:
    transcripts: Files  # in order of call ID
    # Files that look like a call's only transcript, in a format that we cannot read.
    unreadable: list[Path]


def contents(folder: Path) -> Contents:
    """The files named `<call_id>.<format>` in a folder."""
    within = os.path.join(folder, "")  # noqa: PTH118
    found: dict[str, str] = {}
    others: list[tuple[str, str]] = []
    for name in _names(folder):
        if not (parts := name_parts(name)):
            continue
        call_id, suffix = parts
        if suffix not in SUFFIXES:
            others += [(call_id, name)] if _UNREADABLE.fullmatch(suffix) else []
        elif call_id in found:
            raise InputError(
                f"{folder} has two transcripts of call {call_id}: {Path(found[call_id]).name} and "
                f"{name}. Keep one, and move the other out of the folder. Of the several formats "
                "that Whisper writes for a call, keep the .json."
            )
        else:
            found[call_id] = within + name
    check_names(found.values())
    if (order := sorted(found)) != list(found):
        found = {call_id: found[call_id] for call_id in order}
    unreadable = [folder / name for call_id, name in sorted(others) if call_id not in found]
    return Contents(Files(found), unreadable)


def find_transcripts(folder: Path) -> dict[str, Path]:
    return dict(contents(folder).transcripts)


def find_unreadable(folder: Path) -> list[Path]:
    return contents(folder).unreadable


def _names(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted([entry.name for entry in entries if not entry.is_dir()])
    except OSError as error:
        raise InputError(
            f"Cannot read the folder {folder}: {error.strerror}. "
            "Give a folder of transcripts named <call_id>.<format>."
        ) from error


def is_stray(stem: str) -> bool:
    """Whether a file of this name is passed over, whatever its suffix."""
    return stem.startswith(_STRAY_STARTS) or stem.lower() in _STRAY_NAMES


def name_parts(name: str) -> tuple[str, str] | None:
    """A file name's call ID and lower-case suffix. None for a stray or a recording."""
    stem, _, ending = name.rpartition(".")
    if not stem or is_stray(stem):
        return None
    return (normalize("NFC", stem), suffix) if (suffix := _unless_audio(ending)) else None


@lru_cache(maxsize=64)
def _unless_audio(ending: str) -> str | None:
    return None if (suffix := f".{ending.lower()}") in AUDIO_SUFFIXES else suffix


@dataclass(frozen=True)
class Match(Generic[File]):
    matched: dict[str, File]  # by call ID as it was asked for, in that order
    missing: list[str]  # calls with no file
    unmatched: list[str]  # the folder's IDs that belong to no call


def _bare(call_id: str) -> str:
    return _LEFTOVER.sub("", normalize("NFC", unquote(call_id)).strip())


def _unpadded(call_id: str) -> str:
    bare = _bare(call_id)
    return (number[1].lstrip("0") or "0") if (number := _WHOLE_NUMBER.fullmatch(bare)) else bare


# Ever looser spellings of an ID.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda call_id: normalize("NFC", call_id),
    _bare,
    lambda call_id: _bare(call_id).casefold(),
    _unpadded,
)


def match_ids(wanted: Iterable[str], found: Mapping[str, File]) -> Match[File]:
    """Pair calls with the files from `find_transcripts`.

    Percent-encoding, a leftover suffix, letter case, leading zeros and ".0" are overlooked, but
    only where exactly one call and exactly one file then share a spelling.
    """
    if (wanted := list(wanted)) == list(found):
        return Match(dict(found), [], [])
    calls = dict.fromkeys(wanted)
    pairs = {call_id: call_id for call_id in calls if call_id in found}
    for call_id in calls.keys() - pairs.keys():
        if (name := quote(call_id, safe="")) in found and name not in calls:
            pairs[call_id] = name
    for spell in _SPELLINGS:
        if len(pairs) in (len(calls), len(found)):
            break
        names = _unique(found, spell)
        taken = set(pairs.values())
        for spelling, call_id in _unique(calls, spell).items():
            if call_id not in pairs and spelling in names and names[spelling] not in taken:
                pairs[call_id] = names[spelling]
    taken = set(pairs.values())
    return Match(
        matched={call_id: found[pairs[call_id]] for call_id in calls if call_id in pairs},
        missing=[call_id for call_id in calls if call_id not in pairs],
        unmatched=[name for name in found if name not in taken],
    )


def _unique(ids: Iterable[str], spell: Callable[[str], str]) -> dict[str, str]:
    """The IDs that share their spelling with no other, by spelling."""
    spellings = {call_id: spell(call_id) for call_id in ids}
    counts = Counter(spellings.values())
    return {spelling: call_id for call_id, spelling in spellings.items() if counts[spelling] == 1}
