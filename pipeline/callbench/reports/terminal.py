"""Laying out a table and some sentences for a terminal."""

import textwrap
from collections.abc import Sequence

WIDTH = 100
# What a Windows pipe's code page may lack.
_ASCII = str.maketrans({"−": "-", "–": "-", "“": '"', "”": '"', "’": "'"})


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines, with the first column to the left and the rest to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def for_terminal(table: Sequence[str], sentences: Sequence[str]) -> str:
    wrapped = [
        textwrap.fill(sentence, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
        for sentence in sentences
    ]
    return "\n".join([*table, "", *wrapped]).translate(_ASCII)
