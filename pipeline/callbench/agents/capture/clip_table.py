"""The rows of a table of clips and IDs, however it was headed, typed or saved."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from callbench.agents.capture.ids import MAX_LENGTH, canonical
from callbench.agents.capture.recipes import SEVERE
from callbench.agents.tables import read_table
from callbench.config.call_log import Columns
from callbench.errors import InputError, listing
from callbench.formats.call_log.cells import MISSING
from callbench.formats.call_log.header import Wanted, name_key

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
# People verify these by ear, so real sets hold hundreds.
MAX_CASES = 20_000
MAX_BUCKETS = 12


class Row(NamedTuple):
    number: int
    value: str
    bucket: str
    files: Sequence[str]  # the first attempt, and the repeat if there is one
    text: str | None
    caller: str | None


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


def read_rows(path: Path) -> list[Row]:
    # The reader finds the header by these three names.
    known = Columns(call_id="audio", audio="id", started_at="bucket")
    table = read_table(path, _Wanted(known, None, (), need_audio=False))
    if len(table) > MAX_CASES:
        raise InputError(f"{path} is over the limit of {MAX_CASES:,} cases. Take a sample.")
    rows = [_row(cells, f"{path}, row {cells['row']}") for cells in table.to_pylist()]
    if not any(row.value for row in rows):
        raise InputError(f"{path} has no row with an ID. Give each clip its verified ID.")
    if len(buckets := {row.bucket for row in rows}) > MAX_BUCKETS:
        raise InputError(
            f"{path} has {len(buckets)} buckets, and the limit is {MAX_BUCKETS}: "
            f"{listing(sorted(buckets))}. Use a few grades, such as clean, noisy and severe."
        )
    return rows


def _row(cells: Mapping[str, Any], place: str) -> Row:
    given = {k: v for k, v in cells.items() if v and not re.fullmatch(MISSING, str(v), re.I)}
    if "audio" not in given:
        raise InputError(f"{place} names no audio. Fill it in, or delete the row.")
    value, bucket = _value(given.get("id", ""), place), _bucket(given.get("bucket", UNSORTED))
    if not value and bucket != SEVERE:
        raise InputError(
            f"{place} has no ID. Fill it in, or set its bucket to severe if nobody can tell."
        )
    files = [given[column] for column in ("audio", "repeat") if column in given]
    return Row(cells["row"], value, bucket, files, given.get("text"), given.get("caller"))


def _bucket(written: str) -> str:
    name = " ".join(normalize("NFKC", written).lower().split()).rstrip(".")
    return SEVERE if name in SEVERE_NAMES else name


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
