"""A long, tidy table of words, read by Arrow several times quicker than line by line."""

from collections.abc import Collection, Container
from contextlib import suppress
from typing import Any

# Below about 300 lines, starting Arrow's reader takes longer than it saves.
MIN_CHARACTERS = 10_000


def tidy_columns(
    text: str, separator: str, wanted: Collection[int], width: int, numeric: Container[int]
) -> dict[int, list[Any]] | None:
    """The wanted columns, or None if the text is short or needs reading line by line.

    It needs that if a line is blank or has another width, or a field has white space at its edge.
    A `numeric` column of nothing but numbers comes as floats. Elsewhere, equal fields are one
    object, which makes all later work on them quicker.
    """
    if len(text) < MIN_CHARACTERS:
        return None
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    from callbench.arrays import source_of, to_numpy, whole

    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            source_of(text.encode(errors="surrogatepass")),
            csv.ReadOptions(use_threads=False, column_names=names),
            csv.ParseOptions(delimiter=separator, quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[place] for place in wanted],
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != text.count("\n") + 1:
        return None
    columns = {}
    for place, column in zip(wanted, map(whole, table.columns), strict=True):
        if place in numeric and column[0].as_py():
            with suppress(pa.ArrowInvalid):
                values = to_numpy(column.cast(pa.float64()))
                if np.isfinite(values).all():
                    columns[place] = values.tolist()
                    continue
        encoded = column.dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        if list(map(str.strip, distinct)) != distinct:
            return None
        columns[place] = np.array(distinct, object)[to_numpy(encoded.indices)].tolist()
    return columns
