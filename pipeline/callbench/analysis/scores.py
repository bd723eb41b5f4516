"""Scores every engine on every call, and keeps the result as Parquet tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from callbench.analysis.batch import Batch, score_batch
from callbench.analysis.tables import BULKY, SCHEMAS, joined
from callbench.analysis.workers import shared_out
from callbench.errors import InputError
from callbench.files import replacing
from callbench.formats.folders import Files
from callbench.machine import reuse_freed_memory
from callbench.text.rules import Rules

# A batch takes an eighth of the calls that are left, so that the last are small and the workers end
# together. The least hides the cost of a worker's reply; the most is a second or two of work.
_SHARES = 8
LEAST_BATCH_BYTES, MOST_BATCH_BYTES = 500_000, 5_000_000
# Opening and scoring the shortest of files takes as long as this much text.
FILE_BYTES = 500
# Enough references to tell how long the calls are.
SIZED_CALLS = 200
_FOR_REPORTS = [name for name in SCHEMAS if name not in BULKY]
_PARQUET = {"compression": "snappy", "write_statistics": False, "write_batch_size": 1 << 16}


@dataclass(frozen=True)
class Scores:
    """By name, the tables of `callbench.analysis.tables.SCHEMAS`."""

    tables: Mapping[str, pa.Table]


def score_calls(
    references: Mapping[str, Path],
    hypotheses: Mapping[str, Mapping[str, Path]],
    rules: Rules,
) -> Scores:
    """`hypotheses` maps engine to call ID to file. A call with no file counts as failed."""
    with scoring(references, hypotheses, rules) as parts:
        return _together(list(parts), SCHEMAS)


@contextmanager
def scoring(
    references: Mapping[str, Path],
    hypotheses: Mapping[str, Mapping[str, Path]],
    rules: Rules,
) -> Iterator[Iterator[Scores]]:
    """`score_calls`, some calls at a time. Any workers start at once, and leave the caller free."""
    reuse_freed_memory()
    with shared_out(partial(score_batch, rules=rules), _batches(references, hypotheses)) as parts:
        yield map(Scores, parts)


def _batches(
    references: Mapping[str, Path], hypotheses: Mapping[str, Mapping[str, Path]]
) -> list[Batch]:
    """Sized by some of the references, which stand in for all the files."""
    call_ids = sorted(references)
    sample = [references[call_id] for call_id in call_ids[:: len(call_ids) // SIZED_CALLS + 1]]
    mean_bytes = sum(path.stat().st_size for path in sample if path.exists()) // (len(sample) or 1)
    call_bytes = (FILE_BYTES + mean_bytes) * (1 + len(hypotheses))
    said = Files.of(references).texts
    heard = {engine: Files.of(files).texts for engine, files in hypotheses.items()}
    return [
        Batch(
            some,
            list(map(said.__getitem__, some)),
            {engine: list(map(files.get, some)) for engine, files in heard.items()},
        )
        for some in _shares(call_ids, call_bytes)
    ]


def _shares(call_ids: Sequence[str], call_bytes: int) -> Iterator[Sequence[str]]:
    least, most = LEAST_BATCH_BYTES // call_bytes, MOST_BATCH_BYTES // call_bytes
    start = 0
    while start < len(call_ids):
        size = max(min((len(call_ids) - start) // _SHARES, most), least, 1)
        yield call_ids[start : start + size]
        start += size


def _together(parts: Sequence[Scores], names: Iterable[str]) -> Scores:
    return Scores({name: joined(name, [part.tables[name] for part in parts]) for name in names})


def write_scores(scores: Scores, folder: Path) -> None:
    """A file for each table. They quote the calls, and are as confidential as the calls are."""
    with saving([scores], folder):
        pass


@contextmanager
def saving(parts: Iterable[Scores], folder: Path) -> Iterator[Scores]:
    """Writes each part as it comes, and holds on only to the tables that a report needs.

    The files take their place when the block ends. If it fails, the folder is left as it was.
    """
    import pyarrow.parquet as pq  # slow enough to be worth doing while the workers run

    with ExitStack() as files:
        for made in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            files.callback(_remove_if_empty, made)
        paths = {
            name: files.enter_context(replacing(folder / f"{name}.parquet")) for name in SCHEMAS
        }
        kept = []
        with ExitStack() as writing:
            writers = {
                name: writing.enter_context(pq.ParquetWriter(path, SCHEMAS[name], **_PARQUET))
                for name, path in paths.items()
            }
            for part in parts:
                for name, writer in writers.items():
                    # Each batch of words has a dictionary of its own, so needs its own row group.
                    table = part.tables[name]
                    for rows in filter(len, table.to_batches() if name in BULKY else [table]):
                        writer.write(rows)
                kept.append(Scores({n: part.tables[n] for n in _FOR_REPORTS}))
        yield _together(kept, _FOR_REPORTS)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def read_scores(folders: Iterable[Path]) -> Scores:
    """The tables that a report needs, joined from the folders that `write_scores` wrote."""
    folders = list(folders)
    return Scores(
        {
            name: joined(name, [_read(folder / f"{name}.parquet") for folder in folders])
            for name in _FOR_REPORTS
        }
    )


def _read(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    remedy = "Score the transcripts again."
    try:
        with pq.ParquetFile(path) as file:
            table = file.read()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read the score table {path}. {remedy}") from error
    if not table.schema.equals(SCHEMAS[path.stem]):
        raise InputError(f"{path} was written by another version of callbench. {remedy}")
    return table
