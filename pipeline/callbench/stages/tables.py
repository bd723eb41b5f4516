"""The tables that stages pass on, and the checks that guard them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from callbench.config.workspace import Workspace
from callbench.corpus.checks import check
from callbench.files import replacing
from callbench.store.transcripts import Store

_TEXT, _COUNT, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()

# Each is named as its suite in expectations/ is.
SCHEMAS = {
    "references": pa.schema(
        {"call_id": _TEXT, "part": _TEXT, "file": _TEXT, "sha256": _TEXT}
        | {"words": _COUNT, "channels": _COUNT, "end_s": _NUMBER, "duration_s": _NUMBER}
    ),
    # A row a channel.
    "audio": pa.schema(
        {"call_id": _TEXT, "codec": _TEXT, "rate_hz": _COUNT, "duration_s": _NUMBER}
        | {"header_duration_s": _NUMBER, "overlap_s": _NUMBER, "duplicated_channels": _FLAG}
        | {"channel": _COUNT, "band": _TEXT, "bandwidth_hz": _NUMBER, "upsampled": _FLAG}
        | {"level_dbfs": _NUMBER, "clipped_share": _NUMBER, "speech_s": _NUMBER}
        | {"noise_dbfs": _NUMBER, "spectrum_db": pa.list_(_NUMBER)}
    ),
    # An index into the transcript store.
    "transcripts": pa.schema(
        {"call_id": _TEXT, "key": _TEXT, "failed": _FLAG, "model": _TEXT}
        | {"words": _COUNT, "end_s": _NUMBER, "duration_s": _NUMBER}
        | {"turnaround_s": _NUMBER, "cost_usd": _NUMBER, "attempts": _COUNT, "adapted": _TEXT}
    ),
}


def write_checked(
    workspace: Workspace, name: str, rows: Sequence[Mapping[str, object]], path: Path, source: str
) -> None:
    table = pa.Table.from_pylist(rows, SCHEMAS[name])
    if rows:
        check(table, workspace.suite(name), source)
    with replacing(path) as scratch:
        pq.write_table(table, scratch)


def read_rows(path: Path) -> list[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        rows: list[dict[str, Any]] = file.read().to_pylist()
    return rows


def index_path(workspace: Workspace, engine: str) -> Path:
    """Where `transcribe` writes the engine's "transcripts" table."""
    return workspace.work / "transcripts" / f"{engine}.parquet"


def stored_transcripts(workspace: Workspace, engine: str) -> dict[str, Path]:
    """By call ID, the files in the store that the engine's table points to."""
    store, rows = Store(workspace.store), read_rows(index_path(workspace, engine))
    return {row["call_id"]: store.path(row["key"]) for row in rows}
