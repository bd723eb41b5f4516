"""Arrow arrays to and from Python and numpy.

`pa.array`, `pa.scalar` and `to_numpy` all import pandas, which takes longer than reading and
scoring a small log. These do not.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_BLOCK_ROWS = 2**16


def offsets(sizes: Iterable[int] | Ints) -> Ints:
    """Where each of some pieces starts when they are laid end to end, and where the last ends."""
    sizes = sizes if isinstance(sizes, np.ndarray) else np.fromiter(sizes, np.intp)
    return np.concatenate([[0], np.cumsum(sizes)])


def texts(values: Sequence[str]) -> pa.Array:
    if (joined := "".join(values)).isascii():
        return from_bytes(joined.encode(), offsets(map(len, values)))
    # JSON can hold half of a surrogate pair, which UTF-8 cannot.
    encoded = [value.encode("utf-8", "replace") for value in values]
    return from_bytes(b"".join(encoded), offsets(map(len, encoded)))


def from_bytes(data: bytes, edges: Ints) -> pa.Array:
    """The texts between each of some places in UTF-8 and the next."""
    buffers = [None, pa.py_buffer(edges.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(edges) - 1, buffers)


def naturals(values: NDArray[Any]) -> pa.Array:
    """32-bit integers, with nulls for negative ones."""
    valid = np.packbits(values >= 0, bitorder="little") if values.min(initial=0) < 0 else None
    buffers = [valid if valid is None else pa.py_buffer(valid), pa.py_buffer(values.astype("i4"))]
    return pa.Array.from_buffers(pa.int32(), len(values), buffers)


def named(places: NDArray[Any], names: pa.Array) -> pa.Array:
    """The names at some places, as a dictionary array. A negative place is null."""
    return pa.DictionaryArray.from_arrays(naturals(places), names, safe=False)


def from_numpy(values: NDArray[Any]) -> pa.Array:
    if values.dtype == np.bool_:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(values: pa.Array) -> NDArray[Any]:
    """Numbers or booleans, with nulls as zero or false."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(np.bool_)
    if values.null_count:
        values = values.fill_null(from_numpy(np.zeros(1)).cast(values.type)[0])
    return np.from_dlpack(values)


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def blocks(column: pa.Array | pa.ChunkedArray) -> Iterator[pa.Array]:
    """A long column in pieces, so that working on it takes little memory."""
    for start in range(0, len(column), _BLOCK_ROWS):
        yield whole(column[start : start + _BLOCK_ROWS])


def content(column: pa.Array) -> bytes:
    """The bytes of all of a text column's values, end to end."""
    _, edges, data = column.buffers()
    if data is None or not len(column):
        return b""
    start, end = np.frombuffer(edges, np.int32)[[column.offset, column.offset + len(column)]]
    return bytes(memoryview(data)[start:end])


def blanked(column: pa.Array, where: pa.Array) -> pa.Array:
    """`column` with nulls wherever `where` is true."""
    return pc.if_else(where, pa.nulls(1, column.type)[0], column) if where.true_count else column


def source_of(data: bytes) -> pa.NativeFile:
    """A copy for Arrow's readers. One of their threads may be the last to let go of it, and if
    Python owned it and had begun to exit by then, the process would abort."""
    copy = pa.allocate_buffer(len(data))
    pa.FixedSizeBufferWriter(copy).write(data)
    return pa.BufferReader(copy)
