"""The score tables: their schemas, and their columns to and from Python and NumPy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from callbench.arrays import Flags, Ints, from_numpy, naturals, texts, to_numpy, whole
from callbench.scoring.details import KeywordCounts, Polarity, SlotCounts
from callbench.scoring.stack import Rows

ERROR_KINDS = ("substitutions", "deletions", "insertions")
_WORDS = pa.dictionary(pa.int32(), pa.string())


def _schema(text: Sequence[str], counts: Sequence[str], kind: pa.DataType = None) -> pa.Schema:
    return pa.schema(
        [(name, kind or pa.string()) for name in ("engine", "call_id", *text)]
        + [(name, pa.int32()) for name in counts]
    )


# `calls` has a row for each engine and call. In the others, a row that is absent counts as zeros.
SCHEMAS = {
    # `failure` and `model` are "" where there is none. See `Alignment.relabelled`.
    "calls": _schema(
        ("failure", "model", "reference_sha256"),
        (
            "ref_words",
            *ERROR_KINDS,
            "ref_chars",
            "char_errors",
            "plain_words",
            "plain_errors",
            "relabelled",
        ),
    ),
    "channels": _schema((), ("channel", "ref_words", *ERROR_KINDS)),
    "classes": _schema(("word_class",), ("ref_words", *ERROR_KINDS)),
    "slots": _schema(("kind",), SlotCounts._fields),
    "keywords": _schema(("keyword",), KeywordCounts._fields),
    "failure_kinds": _schema(("kind",), ("words",)),
    "polarity": _schema((), Polarity._fields),
    "confusions": _schema(("reference", "hypothesis", "word_class"), ("safe", "count")),
    # The columns of `Alignment.columns`, in spoken order.
    "alignment": _schema(("op", "reference", "hypothesis"), ("channel", "sentence"), _WORDS),
}
# Tables that hold every word of every call, which no report needs.
BULKY = ("alignment",)


def table_of(name: str, columns: Sequence[Sequence[Any]]) -> pa.Table:
    """One of the score tables, from columns in the order of its schema."""
    schema = SCHEMAS[name]
    return pa.Table.from_arrays(list(map(_column, columns, schema.types)), schema=schema)


def stack_table(name: str, keys: Mapping[str, pa.DictionaryArray], rows: Rows) -> pa.Table:
    """One of the score tables, from a stack's rows and each alignment's engine and call."""
    owners = naturals(rows.owner)
    columns = {key: values.take(owners) for key, values in keys.items()} | rows.columns
    schema = SCHEMAS[name]
    return pa.Table.from_arrays([columns[f.name].cast(f.type) for f in schema], schema=schema)


def rows_of(name: str, rows: Sequence[Sequence[Any]]) -> Rows:
    """From rows that hold an alignment's place in the stack, then the rest of a table's columns."""
    owners, *values = zip(*rows, strict=True)
    fields = list(SCHEMAS[name])[2:]
    columns = {f.name: _column(own, f.type) for f, own in zip(fields, values, strict=True)}
    return Rows(np.array(owners), columns)


def joined(name: str, parts: Sequence[pa.Table]) -> pa.Table:
    """One of the score tables, from any number of parts."""
    return pa.concat_tables(parts) if parts else table_of(name, [()] * len(SCHEMAS[name]))


def _column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    return count_column(values) if kind == pa.int32() else texts(values).cast(kind)


def count_column(values: Sequence[int] | Ints) -> pa.Array:
    return from_numpy(np.asarray(values, np.int32))


def counts_in(column: pa.ChunkedArray) -> Ints:
    return to_numpy(whole(column))


def coded(column: pa.ChunkedArray) -> tuple[Ints, list[Any]]:
    """A number for each row of a column, and the value that each number stands for."""
    encoded = whole(column).dictionary_encode()
    return to_numpy(encoded.indices), encoded.dictionary.to_pylist()


def is_filled(column: pa.ChunkedArray) -> Flags:
    """For each row of a text column, whether it holds anything."""
    return to_numpy(pc.binary_length(whole(column))) > 0


def ranks_in(column: pa.ChunkedArray) -> Ints:
    """For each row of a column, its value's place in sorted order."""
    encoded = whole(column).dictionary_encode()
    return np.argsort(to_numpy(pc.sort_indices(encoded.dictionary))).take(to_numpy(encoded.indices))
