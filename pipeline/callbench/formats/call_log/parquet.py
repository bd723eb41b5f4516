"""Call logs in Parquet."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from callbench.arrays import blanked, from_numpy, texts, to_numpy
from callbench.errors import InputError
from callbench.formats.call_log.cells import tidy
from callbench.formats.call_log.header import Wanted

_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read_parquet(path: Path, wanted: Wanted) -> Iterator[Callable[[], pa.Table]]:
    """For each batch of rows, a job that gives its calls."""
    try:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            schema = file.schema_arrow
            places = wanted.places(schema.names, path)
            if wanted.columns is None:
                asked = {*wanted.known.model_dump(), *wanted.optional}
                places = {
                    name: place
                    for name, place in places.items()
                    if name in asked or not pa.types.is_nested(schema.types[place])
                }
            own = {name: schema.names[place] for name, place in places.items()}
            first = 1
            for batch in file.iter_batches(columns=list(dict.fromkeys(own.values()))):
                batch.validate(full=True)  # the reader passes on text that is not UTF-8
                yield partial(_calls, batch, first, own, path)
                first += len(batch)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path} is not a whole Parquet file. Export it again.") from error


def _calls(batch: pa.RecordBatch, first: int, own: dict[str, str], path: Path) -> pa.Table:
    columns = {"row": from_numpy(np.arange(first, first + len(batch), dtype=np.int32))}
    for name in own:
        column = batch.column(batch.schema.names.index(own[name]))
        if name == "started_at" and pa.types.is_timestamp(column.type):
            columns[name] = column
            continue
        try:
            columns[name] = tidy(_text(column), name == "audio")
        except pa.ArrowException as error:
            raise InputError(
                f"{path}: column '{own[name]}' holds {column.type}, not text, numbers or dates. "
                "Export it as text."
            ) from error
    return pa.table(columns)


def _text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type == pa.uuid():
        return texts(["" if value is None else str(value) for value in column.to_pylist()])
    if pa.types.is_duration(column.type):
        seconds = to_numpy(column.cast(pa.int64())) / _TICKS_A_SECOND[column.type.unit]
        column = blanked(from_numpy(seconds), column.is_null())
    if pa.types.is_floating(column.type):
        # pandas turns whole numbers into floats when one is missing. Those that a float holds
        # exactly go back; Arrow writes the larger ones with an exponent, which marks them as lost.
        column = blanked(column, pc.is_nan(column))
        values = to_numpy(column)
        exact = np.abs(values) < 2.0 ** (np.finfo(values.dtype).nmant + 1)
        exact &= values == np.floor(values)
        integers = from_numpy(np.where(exact, values, 0).astype(np.int64)).cast(pa.string())
        exact &= to_numpy(column.is_valid())
        return pc.if_else(from_numpy(exact), integers, column.cast(pa.string()))
    return column.cast(pa.string())
