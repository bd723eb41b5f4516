"""What transcribers send back: files, folders and zips, opened into a list of transcripts."""

import lzma
import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile, ZipInfo

from callbench.corpus.packs import GUIDE_IN_PACK
from callbench.errors import InputError, listing
from callbench.files import MAX_TEXT_BYTES
from callbench.formats.draft_mark import Mark, without_marks
from callbench.formats.folders import LITTER, SUFFIXES, name_parts
from callbench.formats.transcripts import parse_transcript, read_source
from callbench.records import Transcript

# Of transcripts alone, since recordings are not unpacked. A thousand Word files are about 40 MB.
MAX_UNPACKED_BYTES = 500_000_000
# Several times the largest sample that anyone would pay to have typed.
MAX_FILES = 20_000


@dataclass(frozen=True)
class Delivered:
    name: str  # as the user knows it, such as "done.zip/7.docx"
    stem: str
    path: Path
    transcript: Transcript | None = None
    marks: Sequence[Mark] = ()
    fault: str | None = None  # why there is no transcript


def open_delivery(sources: Sequence[Path], scratch: Path) -> list[Delivered]:
    """Every file that could be a transcript. Zips are unpacked under `scratch`."""
    if absent := [source for source in sources if not source.exists()]:
        raise InputError(f"Cannot find {listing(absent)}. Check the path.")
    files: dict[Path, Delivered] = {}
    for path in (path for source in sources for path in _walk(source)):
        zipped = path.suffix.lower() == ".zip" and _candidate(path.name, path)
        for file in (
            _unpack(path, scratch) if zipped else filter(None, [_candidate(str(path), path)])
        ):
            files.setdefault(file.path.resolve() if not file.fault else Path(file.name), file)
        if len(files) > MAX_FILES:
            raise InputError(
                f"That is over {MAX_FILES:,} files. Give only the transcripts' folder."
            )
    if not files:
        raise InputError(
            f"There is no transcript in {listing(sources)}. Name each <call_id>.<format>, where "
            f"the format is one of {listing(SUFFIXES)}."
        )
    return [file if file.fault else _read(file) for file in files.values()]


def _walk(source: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    if not source.is_dir():
        yield source
        return
    for folder, inner, names in os.walk(source, onerror=refuse):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names))


def _candidate(name: str, path: Path) -> Delivered | None:
    base = PurePosixPath(name.replace("\\", "/")).name
    parts = name_parts(base)
    if not parts or LITTER.fullmatch(base) or parts[0] == Path(GUIDE_IN_PACK).stem:
        return None
    fault = "callbench cannot read this format. Ask for text or .docx."
    return Delivered(name, parts[0], path, fault=None if parts[1] in SUFFIXES else fault)


def _unpack(path: Path, scratch: Path) -> list[Delivered]:
    """Members get names of our own, so none can land outside `scratch`."""
    folder = Path(mkdtemp(dir=scratch))
    try:
        with ZipFile(path) as archive:
            members = []
            for number, member in enumerate(archive.infolist()):
                copy = folder / f"{number}{PurePosixPath(member.filename).suffix}"
                if not member.is_dir() and (file := _candidate(f"{path}/{member.filename}", copy)):
                    members.append((member, file))
            size = sum(member.file_size for member, file in members if not file.fault)
            if size <= MAX_UNPACKED_BYTES and len(members) <= MAX_FILES:
                return [f if f.fault else _extract(archive, member, f) for member, f in members]
        fault = f"It is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB or {MAX_FILES:,} files."
    except (BadZipFile, OSError, ValueError, NotImplementedError):
        fault = "It cannot be opened as a zip. Download it again, or unpack it yourself."
    return [Delivered(str(path), "", path, fault=fault)]


def _extract(archive: ZipFile, member: ZipInfo, file: Delivered) -> Delivered:
    if member.file_size > MAX_TEXT_BYTES:
        return replace(file, fault=f"It is over the limit of {MAX_TEXT_BYTES // 10**6} MB.")
    try:
        with archive.open(member) as packed:
            # Asking for the stated size bounds the work where a damaged zip understates it.
            data = packed.read(member.file_size)
    except (BadZipFile, RuntimeError, EOFError, OSError, zlib.error, lzma.LZMAError):
        return replace(file, fault="It is damaged or has a password. Unpack the zip yourself.")
    file.path.write_bytes(data)
    return file


def _read(file: Delivered) -> Delivered:
    marks: list[Mark] = []
    try:
        if not file.path.is_file():
            raise InputError("It is not an ordinary file.")
        text, suffix = read_source(file.path)
        text, marks = without_marks(text)
        transcript = parse_transcript(text, suffix, str(file.path))
        if transcript.failure:
            raise InputError("It records an engine's failure, so it is no reference.")
    except InputError as error:
        return replace(file, marks=marks, fault=str(error).replace(str(file.path), "The file"))
    return replace(file, transcript=transcript, marks=marks)
