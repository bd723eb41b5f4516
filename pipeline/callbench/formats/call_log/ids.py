"""Makes sure that each call has one ID of its own."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from callbench.arrays import blocks, content, from_numpy, texts, to_numpy, whole
from callbench.console import say
from callbench.errors import InputError, counted, listing
from callbench.formats.call_log.cells import matches, quoted, refuse

# An ID names files, and file systems stop at 255 bytes.
MAX_ID_BYTES = 255
_SHOWN_IDS = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Fibonacci hashing


def check_ids(table: pa.Table, path: Path) -> None:
    """Refuses blank IDs, overlong ones, and those that a spreadsheet has rounded."""
    ids = table["call_id"]
    remedy = "Give each call an ID, or delete rows that are not calls."
    refuse(table, "call_id", ids.is_null(), path, "is blank", remedy)
    lengths = to_numpy(whole(pc.binary_length(ids)))
    fault = f"is over the limit of {MAX_ID_BYTES} bytes"
    remedy = "Check that call_log.columns.call_id in params.yaml names the right column."
    refuse(table, "call_id", from_numpy(lengths > MAX_ID_BYTES), path, fault, remedy)
    for name in ("call_id", "caller_id"):
        if name in table.column_names and any(map(_may_have_exponent, table[name].chunks)):
            refuse(
                table,
                name,
                matches(table[name], r"\d(e\+|[.,]\d+e\+?)\d+"),
                path,
                "was rounded as a number, and has lost digits,",
                "Export the log again and use it unopened, or import that column as text.",
            )


def _may_have_exponent(chunk: pa.Array) -> bool:
    data = content(chunk)
    return (b"E" in data or b"e" in data) and any(mark in data for mark in b"+.,")


def without_copies(table: pa.Table, path: Path) -> pa.Table:
    """Drops rows that repeat another in every column read. Any other repeated ID is an error."""
    suspect = may_repeat(table["call_id"])
    if not suspect.any():
        return table
    suspects = table.filter(from_numpy(suspect))
    codes = to_numpy(whole(suspects["call_id"]).dictionary_encode().indices)
    first = np.unique(codes, return_index=True)[1][codes]
    differs = np.zeros(len(suspects), np.bool_)
    for column in suspects.drop_columns("row"):
        values = to_numpy(whole(column).dictionary_encode("encode").indices)
        differs |= values != values[first]
    rows = to_numpy(whole(suspects["row"]))
    if len(clashes := np.unique(codes[differs])):
        shown = [
            f"{quoted(suspects['call_id'][np.argmax(codes == code)].as_py())} in rows "
            + listing(rows[codes == code], 5)
            for code in clashes[:_SHOWN_IDS]
        ]
        more = len(clashes) - len(shown)
        raise InputError(
            f"{path}: different calls have a duplicate call_id: {'; '.join(shown)}"
            + (f"; and {counted(more, 'more ID')}" if more else "")
            + ". Keep one row for each recording, or give each its own ID."
        )
    copy = first != np.arange(len(first))
    if copy.any():
        say(
            f"{path}: left out {counted(int(copy.sum()), 'duplicate row')} of calls listed "
            f"earlier: row {listing(rows[copy], 5)}."
        )
    suspect[suspect] = copy
    return table.filter(from_numpy(~suspect))


def may_repeat(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    """True for every text that occurs twice or more, and for hardly any other.

    Sorting hashes takes a tenth of the memory of Arrow's hash table.
    """
    hashes = np.concatenate(
        [_hashes(block) for block in blocks(column)] or [np.zeros(0, np.uint64)]
    )
    ordered = np.sort(hashes)
    return np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])


def _hashes(ids: pa.Array) -> NDArray[np.uint64]:
    ids = pc.binary_slice(ids.fill_null(texts([""])[0]).view(pa.binary()), 0, MAX_ID_BYTES)
    words = pc.max(pc.binary_length(ids)).as_py() // 8 + 1
    padded = content(pc.ascii_rpad(ids.view(pa.string()), 8 * words, "\0"))
    hashes = np.zeros(len(ids), np.uint64)
    # From the end, where padding leaves a hash at zero, so that the width does not matter.
    for word in np.frombuffer(padded, np.uint64).reshape(-1, words).T[::-1]:
        hashes = (hashes ^ word) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
