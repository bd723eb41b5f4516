"""Scores a batch of calls into rows of the score tables. This is what a worker process runs."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from callbench.analysis.tables import SCHEMAS, joined, stack_table, table_of
from callbench.arrays import texts
from callbench.errors import InputError
from callbench.formats.transcripts import parse_transcript, read_source, read_transcript
from callbench.machine import uncollected
from callbench.records import Transcript
from callbench.scoring.alignment import Alignment, align, plain_errors, prepare
from callbench.scoring.columns import word_rows
from callbench.scoring.counts import ErrorCounts
from callbench.scoring.details import Landmarks, find_landmarks, word_details
from callbench.scoring.stack import Stack
from callbench.text.rules import Rules

NO_TRANSCRIPT = "no transcript"

# Alignments are stacked until they hold this many tokens, which take about 40 MB. That keeps
# an hour-long call's engines together, and so the work on their reference is done once.
STACK_TOKENS = 250_000

Row = tuple[Any, ...]


class CallFiles(NamedTuple):
    """Paths are text here, which crosses between processes several times faster."""

    call_id: str
    reference: str
    hypotheses: Mapping[str, str | None]  # by engine


class _Aligned(NamedTuple):
    engine: str
    call_id: str
    reference_sha256: str
    landmarks: Landmarks
    alignment: Alignment


@uncollected()
def score_batch(calls: Sequence[CallFiles], rules: Rules) -> dict[str, pa.Table]:
    parts = list(map(_tables, _stacks(_aligned(calls, rules))))
    return {name: joined(name, [part[name] for part in parts if name in part]) for name in SCHEMAS}


def read_hypothesis(file: str | None) -> Transcript:
    """An engine's transcript. One that is missing is a failure."""
    try:
        return read_transcript(Path(file)) if file else Transcript(failure=NO_TRANSCRIPT)
    except InputError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return Transcript(failure=NO_TRANSCRIPT)
        raise


def _aligned(calls: Sequence[CallFiles], rules: Rules) -> Iterator[_Aligned]:
    """Each engine on each call."""
    for call_id, file, hypotheses in calls:
        text, suffix = read_source(Path(file))
        transcript = parse_transcript(text, suffix, file)
        if transcript.failure:
            raise InputError(
                f"{file} records an engine's failure, so it is no reference. "
                "Replace it with a transcript of the call."
            )
        reference = prepare(transcript, rules)
        landmarks = find_landmarks(reference)
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        for engine, hypothesis_file in hypotheses.items():
            hypothesis = prepare(read_hypothesis(hypothesis_file), rules)
            yield _Aligned(engine, call_id, digest, landmarks, align(reference, hypothesis))


def _stacks(aligned: Iterable[_Aligned]) -> Iterator[list[_Aligned]]:
    stack, tokens = [], 0
    for one in aligned:
        stack.append(one)
        tokens += len(one.alignment.reference) + len(one.alignment.hypothesis)
        if tokens >= STACK_TOKENS:
            yield stack
            stack, tokens = [], 0
    if stack:
        yield stack


def _tables(aligned: Sequence[_Aligned]) -> dict[str, pa.Table]:
    engines, call_ids, digests, landmarks, alignments = zip(*aligned, strict=True)
    keys = list(zip(engines, call_ids, strict=True))

    def one_each(rows: Iterable[Row]) -> list[Row]:
        return [key + row for key, row in zip(keys, rows, strict=False)]

    def several_each(groups: Iterable[Mapping[Any, Row]]) -> list[Row]:
        owned = zip(keys, groups, strict=False)
        return [(*key, name, *row) for key, group in owned for name, row in group.items()]

    stack = Stack(alignments)
    details = word_details(stack, landmarks)
    by_row = {
        "calls": one_each(map(_call_row, alignments, digests)),
        "channels": several_each(
            {channel: _counts(counts) for channel, counts in alignment.by_channel.items()}
            for alignment in alignments
        ),
        "slots": several_each(details.slots or ()),
        "keywords": several_each(details.keywords),
        "failure_kinds": several_each(details.failure_kinds),
        "polarity": [row for row in one_each(details.polarity or ()) if any(row[2:])],
    }
    by_column = {
        "classes": details.classes,
        "confusions": details.confusions,
        "alignment": word_rows(stack),
    }
    owners = texts(engines), texts(call_ids)
    return {name: table_of(name, rows) for name, rows in by_row.items()} | {
        name: stack_table(name, *owners, rows) for name, rows in by_column.items() if rows
    }


def _call_row(alignment: Alignment, reference_sha256: str) -> Row:
    reference = alignment.reference
    heard = alignment.hypothesis.transcript
    if reference.rules.normaliser == "plain":
        plain = alignment.counts.errors
    else:
        plain = plain_errors(reference, alignment.hypothesis)
    return (
        heard.failure or "",
        heard.model or "",
        reference_sha256,
        *_counts(alignment.counts),
        alignment.ref_chars,
        alignment.char_errors,
        len(reference.plain_codes),
        plain,
        int(alignment.relabelled),
    )


def _counts(counts: ErrorCounts) -> tuple[int, int, int, int]:
    return counts.ref_words, counts.substitutions, counts.deletions, counts.insertions
