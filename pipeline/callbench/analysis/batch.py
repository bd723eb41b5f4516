"""Scores a batch of calls into rows of the score tables. This is what a worker process runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

import pyarrow as pa

from callbench.analysis.tables import ERROR_KINDS, SCHEMAS, joined, rows_of, stack_table, table_of
from callbench.arrays import whole
from callbench.errors import InputError
from callbench.files import text_sha256
from callbench.formats.transcripts import as_reference, parse_transcript, read_source
from callbench.machine import uncollected
from callbench.records import Transcript
from callbench.scoring.alignment import Alignment, align, plain_errors, prepare
from callbench.scoring.columns import word_rows
from callbench.scoring.details import word_details
from callbench.scoring.stack import Stack
from callbench.text.rules import Rules

NO_TRANSCRIPT = "no transcript"

# Alignments are stacked until they hold this many words, which take about 40 MB. That keeps
# an hour-long call's engines together, and so the work on their reference is done once.
STACK_WORDS = 250_000

# Files are read this many characters ahead of their scoring. Opening a short file between one
# clip's scoring and the next takes several times as long as opening it among others.
AHEAD_CHARACTERS = 1_000_000

_counts = attrgetter("ref_words", *ERROR_KINDS)

Row = tuple[Any, ...]
_Item = TypeVar("_Item")
_Source = tuple[str, str, str]  # the arguments of `parse_transcript`
# An engine, a call ID, the reference's hash, the reference and the hypothesis.
_Pair = tuple[str, str, str, Transcript, Transcript]


class Batch(NamedTuple):
    """Some calls' files. Paths are text here, which crosses between processes far faster."""

    call_ids: Sequence[str]
    references: Sequence[str]
    hypotheses: Mapping[str, Sequence[str | None]]  # by engine


@uncollected()
def score_batch(batch: Batch, rules: Rules) -> dict[str, pa.Table]:
    parts = [_tables(pairs, rules) for pairs in _groups(_pairs(batch), _words, STACK_WORDS)]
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


def _pairs(batch: Batch) -> Iterator[_Pair]:
    """Each engine on each call."""
    sources = chain.from_iterable(_groups(_sources(batch), _characters, AHEAD_CHARACTERS))
    for call_id in batch.call_ids:
        text, _, file = source = cast(_Source, next(sources))
        reference = as_reference(parse_transcript(*source), file)
        digest = text_sha256(text)
        for engine in batch.hypotheses:
            yield engine, call_id, digest, reference, _hypothesis(next(sources))


def _sources(batch: Batch) -> Iterator[_Source | None]:
    """Call by call: the reference, which must be there, and then each engine's file."""
    for reference, *files in zip(batch.references, *batch.hypotheses.values(), strict=True):
        yield *read_source(reference), reference
        yield from map(_source, files)


def _characters(source: _Source | None) -> int:
    return len(source[0]) if source else 0


def _words(pair: _Pair) -> int:
    return pair[-2].word_count + pair[-1].word_count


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


def _tables(pairs: Sequence[_Pair], rules: Rules) -> dict[str, pa.Table]:
    """Each step runs over all the pairs before the next, which keeps its code in the caches."""
    engines, call_ids, digests, said, heard = zip(*pairs, strict=True)
    once_each = dict(zip(call_ids, said, strict=True))
    references = {call_id: prepare(transcript, rules) for call_id, transcript in once_each.items()}
    hypotheses = [prepare(transcript, rules) for transcript in heard]
    alignments = list(map(align, map(references.__getitem__, call_ids), hypotheses))
    stack = Stack(alignments)
    details = word_details(stack)
    calls = table_of("calls", [engines, call_ids, *_call_columns(alignments, digests)])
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


def _call_columns(alignments: Sequence[Alignment], digests: Sequence[str]) -> list[Sequence[Any]]:
    """The columns of the calls table, after its keys."""
    said = [alignment.reference for alignment in alignments]
    heard = [alignment.hypothesis for alignment in alignments]
    if said[0].rules.normaliser == "plain":
        plain = [alignment.counts.errors for alignment in alignments]
    else:
        plain = list(map(plain_errors, said, heard))
    return [
        [hypothesis.transcript.failure or "" for hypothesis in heard],
        [hypothesis.transcript.model or "" for hypothesis in heard],
        digests,
        *zip(*[_counts(alignment.counts) for alignment in alignments], strict=True),
        [reference.chars for reference in said],
        [alignment.char_errors for alignment in alignments],
        [len(reference.plain_codes) for reference in said],
        plain,
        [alignment.relabelled for alignment in alignments],
    ]
