"""Scores a batch of calls into rows of the score tables. This is what a worker process runs."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from callbench.analysis.tables import ERROR_KINDS, SCHEMAS, joined, rows_of, stack_table, table_of
from callbench.arrays import whole
from callbench.errors import InputError
from callbench.formats.transcripts import as_reference, parse_transcript, read_source
from callbench.machine import uncollected
from callbench.records import Transcript
from callbench.scoring.alignment import Alignment, align, plain_errors, prepare
from callbench.scoring.columns import word_rows
from callbench.scoring.details import word_details
from callbench.scoring.stack import Stack
from callbench.text.rules import Rules

NO_TRANSCRIPT = "no transcript"

# Alignments are stacked until they hold this many tokens, which take about 40 MB. That keeps
# an hour-long call's engines together, and so the work on their reference is done once.
STACK_TOKENS = 250_000

# Files are read this many characters ahead of their scoring. Opening a short file between one
# clip's scoring and the next takes several times as long as opening it among others.
AHEAD_CHARACTERS = 1_000_000

Row = tuple[Any, ...]
_Item = TypeVar("_Item")
_Source = tuple[str, str, str]  # the arguments of `parse_transcript`
_Aligned = tuple[Alignment, Row]  # with its row of the calls table


class Batch(NamedTuple):
    """Some calls' files. Paths are text here, which crosses between processes far faster."""

    call_ids: Sequence[str]
    references: Sequence[str]
    hypotheses: Mapping[str, Sequence[str | None]]  # by engine


@uncollected()
def score_batch(batch: Batch, rules: Rules) -> dict[str, pa.Table]:
    parts = list(map(_tables, _groups(_aligned(batch, rules), _tokens, STACK_TOKENS)))
    return {name: joined(name, [part[name] for part in parts if name in part]) for name in SCHEMAS}


def read_hypothesis(file: str | None) -> Transcript:
    """An engine's transcript. One that is missing is a failure."""
    return _hypothesis(_source(file))


def _source(file: str | None) -> _Source | None:
    try:
        return (*read_source(file), file) if file else None
    except InputError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return None
        raise


def _hypothesis(source: _Source | None) -> Transcript:
    return parse_transcript(*source) if source else Transcript(failure=NO_TRANSCRIPT)


def _aligned(batch: Batch, rules: Rules) -> Iterator[_Aligned]:
    """Each engine on each call."""
    files = chain.from_iterable(zip(batch.references, *batch.hypotheses.values(), strict=True))
    sources = chain.from_iterable(_groups(map(_source, files), _characters, AHEAD_CHARACTERS))
    for call_id, file, source in zip(batch.call_ids, batch.references, sources, strict=False):
        text, suffix, _ = source or (*read_source(file), file)  # which says that it is missing
        reference = prepare(as_reference(parse_transcript(text, suffix, file), file), rules)
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        for engine in batch.hypotheses:
            alignment = align(reference, prepare(_hypothesis(next(sources)), rules))
            yield alignment, _call_row(engine, call_id, digest, alignment)


def _characters(source: _Source | None) -> int:
    return len(source[0]) if source else 0


def _tokens(aligned: _Aligned) -> int:
    return len(aligned[0].reference.codes) + len(aligned[0].hypothesis.codes)


def _groups(
    items: Iterable[_Item], size: Callable[[_Item], int], enough: int
) -> Iterator[list[_Item]]:
    group, total = [], 0
    for item in items:
        group.append(item)
        if (total := total + size(item)) >= enough:
            yield group
            group, total = [], 0
    if group:
        yield group


def _tables(aligned: Sequence[_Aligned]) -> dict[str, pa.Table]:
    alignments, call_rows = zip(*aligned, strict=True)
    calls = table_of("calls", call_rows)
    stack = Stack(alignments)
    details = word_details(stack)
    by_row = {
        "channels": [
            (owner, channel, *_counts(counts))
            for owner, alignment in stack.with_channels.items()
            for channel, counts in alignment.by_channel.items()
        ],
        "slots": _several_each(details.slots or ()),
        "keywords": _several_each(details.keywords),
        "failure_kinds": _several_each(details.failure_kinds),
    }
    by_column = {name: rows_of(name, rows) for name, rows in by_row.items() if rows} | {
        "polarity": details.polarity,
        "classes": details.classes,
        "confusions": details.confusions,
        "alignment": word_rows(stack),
    }
    keys = {key: whole(calls[key]).dictionary_encode() for key in ("engine", "call_id")}
    others = {name: stack_table(name, keys, rows) for name, rows in by_column.items() if rows}
    return {"calls": calls} | others


def _several_each(groups: Sequence[Mapping[str, Row]]) -> list[Row]:
    filled = compress(enumerate(groups), groups)
    return [(owner, name, *row) for owner, group in filled for name, row in group.items()]


def _call_row(engine: str, call_id: str, reference_sha256: str, alignment: Alignment) -> Row:
    reference, hypothesis = alignment.reference, alignment.hypothesis
    if reference.rules.normaliser == "plain":
        plain = alignment.counts.errors
    else:
        plain = plain_errors(reference, hypothesis)
    return (
        engine,
        call_id,
        hypothesis.transcript.failure or "",
        hypothesis.transcript.model or "",
        reference_sha256,
        *_counts(alignment.counts),
        reference.chars,
        alignment.char_errors,
        len(reference.plain_codes),
        plain,
        len(hypothesis.streams) > 1 and alignment.relabelled,
    )


_counts = attrgetter("ref_words", *ERROR_KINDS)
