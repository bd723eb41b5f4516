"""Reads a set of cases: one that `capture build` made, or the user's own clips and IDs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from callbench.agents.capture.cases import Case, CaseSet, Clip, Expected
from callbench.agents.capture.ids import (
    CHECKSUMS,
    MAX_LENGTH,
    canonical,
    fits,
    parse_formats,
    shape,
)
from callbench.agents.capture.recipes import ABOUT, MANIFEST, SEVERE, VALID_IDS
from callbench.config.call_log import Columns
from callbench.config.capture import Checksum, Spelling
from callbench.errors import InputError, listing
from callbench.files import read_text
from callbench.formats.call_log.cells import MISSING
from callbench.formats.call_log.delimited import read_delimited
from callbench.formats.call_log.header import Wanted, name_key
from callbench.formats.call_log.workbook import read_workbook
from callbench.hashes import Hashes

# Each column's names, best first. "id" comes last, since it may only number the rows.
NAMES = {
    "audio": "audio, audio file, audio path, attempt 1, first attempt, clip, recording, file, "
    "file name, path, wav",
    "id": "verified id, expected id, correct id, true id, spoken id, expected, answer, value, id",
    "repeat": "repeat, repeat audio, attempt 2, second attempt, audio 2",
    "bucket": "bucket, quality, audio quality, condition",
    "text": "text, transcript",
    "caller": "caller id, caller, speaker, speaker id",
}
SEVERE_NAMES = (SEVERE, "unintelligible", "unrecoverable", "inaudible")
UNSORTED = "unsorted"
TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
# People verify these by ear, so real sets hold hundreds.
MAX_CASES = 20_000
MAX_BUCKETS = 12


class _About(BaseModel):
    seed: int
    spelling: Spelling
    format: str
    checksum: Checksum


class _Wanted(Wanted):
    def places(self, header: Sequence[str], path: Path) -> dict[str, int]:
        keys, found = list(map(name_key, header)), {}
        for column, names in NAMES.items():
            known = (name for name in names.split(", ") if name_key(name) in keys)
            if name := next(known, None):
                if keys.count(name_key(name)) > 1:
                    raise InputError(f"{path} has two columns called '{name}'. Rename one.")
                found[column] = keys.index(name_key(name))
            elif column in ("audio", "id"):
                raise InputError(
                    f"{path} has no column '{column}'. It needs a header row with 'audio' for "
                    "each clip's file and 'id' for the ID that was said."
                )
        return found | {"call_id": found["audio"]}  # by which the reader tells rows from totals


def read_set(
    source: Path,
    hashes: Hashes,
    formats: Sequence[str] = (),
    checksum: str | None = None,
    valid_ids: Path | None = None,
) -> CaseSet:
    """`source` is a manifest or its folder. Without `formats`, any shape among its IDs is one."""
    path = _manifest(source)
    about = _about(path)
    if about:
        formats, checksum = formats or [about.format], checksum or about.checksum
        valid_ids = valid_ids or path.with_name(VALID_IDS)
    rows = list(_rows(path))
    if not (values := [row["id"] for row in rows if row["id"]]):
        raise InputError(f"{path} has no row with an ID. Give each clip its verified ID.")
    if len(buckets := {row["bucket"] for row in rows}) > MAX_BUCKETS:
        raise InputError(
            f"{path} has {len(buckets)} buckets, and the limit is {MAX_BUCKETS}: "
            f"{listing(sorted(buckets))}. Use a few grades, such as clean, noisy and severe."
        )
    expected = Expected(
        parse_formats(formats or sorted(set(map(shape, values)))),
        checksum,
        read_valid_ids(valid_ids) if valid_ids else None,
    )
    cases: dict[str, tuple[int, Case]] = {}
    for row in rows:
        place = f"{path}, row {row['row']}"
        if row["id"]:
            _check_value(row["id"], expected, place)
        names = filter(None, (row["audio"], row.get("repeat")))
        clips = tuple(_clip(name, path, hashes, place) for name in names)
        if clips[1:] and clips[0].sha256 == clips[1].sha256:
            raise InputError(f"{place}: the repeat is the first clip again. Leave it blank.")
        case = Case(row["id"], row["bucket"], clips, expected, row.get("text"), row.get("caller"))
        number, first = cases.setdefault(clips[0].sha256, (row["row"], case))
        if (first.value, first.bucket) != (case.value, case.bucket):
            raise InputError(
                f"{place} has the audio of row {number}, labelled otherwise. Keep one."
            )
    found = [case for _, case in cases.values()]
    return CaseSet(found, (about.seed,), about.spelling) if about else CaseSet(found)


def read_valid_ids(path: Path) -> frozenset[str]:
    """One ID a line. A heading does no harm, since it is no ID that anyone says."""
    lines = [line.strip(" \t,;") for line in read_text(path).splitlines()]
    if wide := next((n for n, line in enumerate(lines, 1) if re.search("[,;\t\0]", line)), None):
        raise InputError(f"{path}, line {wide}: this is not one ID. Save one ID a line, as text.")
    return frozenset(map(canonical, lines)) - {""}


def _manifest(source: Path) -> Path:
    if source.is_file():
        return source
    if not source.is_dir():
        raise InputError(
            f"{source} is not there. Give a folder from `callbench capture build`, or a table "
            "of your own clips."
        )
    if (source / MANIFEST).is_file():
        return source / MANIFEST
    tables = [p for p in source.iterdir() if p.suffix.lower() in TABLES and p.name[0] not in ".~"]
    if len(tables) != 1:
        raise InputError(
            f"{source} has no {MANIFEST}. Make one with `callbench capture build`, or give the "
            "path of your own table, with the columns audio and id."
        )
    return tables[0]


def _about(manifest: Path) -> _About | None:
    path = manifest.with_name(ABOUT)
    if not path.exists():
        return None
    try:
        return _About.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path} is damaged. Run `callbench capture build` again.") from error


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    wanted = _Wanted(Columns(call_id="audio", audio="id", started_at="bucket"), None, (), False)
    with path.open("rb") as file:
        is_workbook = file.read(2) in (b"PK", b"\xd0\xcf")
    try:
        jobs = read_workbook(path, wanted, None) if is_workbook else read_delimited(path, wanted)
        blocks = [job() for job in jobs]
    except InputError as error:
        raise InputError(re.sub(r"the (call )?log\b", "the table", str(error))) from error
    if sum(map(len, blocks)) > MAX_CASES:
        raise InputError(f"{path} is over the limit of {MAX_CASES:,} cases. Take a sample.")
    for row in pa.concat_tables(blocks).to_pylist() if blocks else ():
        place = f"{path}, row {row['row']}"
        row = {k: None if re.fullmatch(MISSING, str(v), re.I) else v for k, v in row.items()}
        if not row["audio"]:
            raise InputError(f"{place} names no audio. Fill it in, or delete the row.")
        bucket = " ".join(normalize("NFKC", row.get("bucket") or UNSORTED).lower().split()).rstrip(
            "."
        )
        bucket = SEVERE if bucket in SEVERE_NAMES else bucket
        value = _value(row["id"] or "", place)
        if not value and bucket != SEVERE:
            raise InputError(
                f"{place} has no ID. Fill it in, or set its bucket to severe if nobody can tell."
            )
        yield row | {"id": value, "bucket": bucket}


def _value(written: str, place: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", written, re.I):
        raise InputError(
            f"{place}: a spreadsheet has rounded the ID to {written}. Format the column as text "
            "and enter it again."
        )
    # pandas writes a column of numbers that has a blank in it as 1185.0.
    value = canonical(re.sub(r"^(\d+)\.0$", r"\1", written))
    if not value.isascii() or len(value) > MAX_LENGTH:
        raise InputError(
            f"{place}: an ID has up to {MAX_LENGTH} of the letters A to Z and digits. Correct it."
        )
    return value


def _check_value(value: str, expected: Expected, place: str) -> None:
    """An ID that the agent's own checks forbid would be held against the engine."""
    if not fits(value, expected.formats):
        fault = f"does not fit the format {listing(expected.formats)}"
    elif expected.checksum and not CHECKSUMS[expected.checksum](value):
        fault = f"fails the {expected.checksum} check"
    elif expected.valid_ids is not None and value not in expected.valid_ids:
        fault = "is not among the valid IDs"
    else:
        return
    hint = " A spreadsheet may have dropped zeros from its start." if value.isdigit() else ""
    raise InputError(f"{place}: the ID {value} {fault}. Correct one or the other.{hint}")


def _clip(name: str, manifest: Path, hashes: Hashes, place: str) -> Clip:
    path = manifest.parent / Path(name.replace("\\", "/")).expanduser()
    with suppress(OSError, ValueError):
        if path.is_file():
            return Clip(hashes.file(path), path)
    raise InputError(f"{place}: cannot read {path}. Paths start at the table's own folder.")
