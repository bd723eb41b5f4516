"""Reads a set of cases: one that `capture build` made, or the user's own clips and IDs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from callbench.agents.capture.cases import Case, CaseSet, Clip, Expected
from callbench.agents.capture.clip_table import read_rows
from callbench.agents.capture.ids import CHECKSUMS, canonical, fits, formats_of, parse_formats
from callbench.agents.capture.recipes import ABOUT, MANIFEST, VALID_IDS
from callbench.config.capture import Checksum, Spelling
from callbench.errors import InputError, listing
from callbench.files import read_text
from callbench.hashes import Hashes

TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")


class About(BaseModel):
    seed: int
    spelling: Spelling
    format: str
    checksum: Checksum


def read_set(
    source: Path,
    hashes: Hashes,
    formats: Sequence[str] = (),
    checksum: str | None = None,
    valid_ids: Path | None = None,
) -> CaseSet:
    """`source` is a manifest or its folder. Without `formats`, its IDs give them."""
    path = _manifest(source)
    about = read_about(path.parent)
    if about:
        formats, checksum = formats or [about.format], checksum or about.checksum
        valid_ids = valid_ids or path.with_name(VALID_IDS)
    rows = read_rows(path)
    expected = Expected(
        parse_formats(formats or formats_of(row.value for row in rows if row.value)),
        checksum,
        read_valid_ids(valid_ids) if valid_ids else None,
    )
    cases: dict[str, tuple[int, Case]] = {}
    for row in rows:
        place = f"{path}, row {row.number}"
        if row.value:
            _check_value(row.value, expected, place)
        clips = tuple(_clip(name, path, hashes, place) for name in row.files)
        if clips[1:] and clips[0].sha256 == clips[1].sha256:
            raise InputError(f"{place}: the repeat is the first clip again. Leave it blank.")
        case = Case(row.value, row.bucket, clips, expected, row.text, row.caller)
        number, first = cases.setdefault(clips[0].sha256, (row.number, case))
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


def read_about(folder: Path) -> About | None:
    """Of a built set."""
    path = folder / ABOUT
    if not path.exists():
        return None
    try:
        return About.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(
            f"{path} is not as `callbench capture build` writes it. Build the set in another "
            "folder, or move this file away from your own table."
        ) from error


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
    typed = Path(name.replace("\\", "/"))
    with suppress(RuntimeError):  # "~old.wav" names no user
        typed = typed.expanduser()
    path = manifest.parent / typed
    with suppress(OSError, ValueError):
        if path.is_file():
            return Clip(hashes.file(path), path)
    raise InputError(f"{place}: cannot read {path}. Paths start at the table's own folder.")
