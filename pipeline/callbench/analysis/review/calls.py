"""The calls to review: the report's counts for each, and the files that they came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from callbench.analysis.batch import read_hypothesis
from callbench.analysis.privacy.disclosure import pseudonyms
from callbench.analysis.review.marks import ERROR_CLASSES, FLIPS, KEYWORDS, SLOTS
from callbench.analysis.scores import Scores
from callbench.analysis.tables import ERROR_KINDS
from callbench.analysis.words import SLOT_ERRORS
from callbench.errors import InputError
from callbench.files import text_sha256
from callbench.formats.transcripts import parse_transcript, read_source
from callbench.scoring.alignment import Alignment, align, prepare
from callbench.text.rules import Rules


@dataclass(frozen=True)
class CallSource:
    call_id: str
    reference: Path
    hypotheses: Mapping[str, Path]  # by engine
    recording: Path | None = None
    strata: Mapping[str, str] = field(default_factory=dict)
    diagnostic: bool = False
    # By engine, the kinds that the screen flagged without the reference.
    screened: Mapping[str, Sequence[str]] = field(default_factory=dict)


class EngineScore(NamedTuple):
    errors: Sequence[int]  # for each of `ERROR_KINDS`
    classes: Sequence[int]  # for each of `ERROR_CLASSES`
    failure: str
    flags: Sequence[str]


@dataclass(frozen=True)
class ReviewCall:
    source: CallSource
    pseudonym: str
    reference_sha256: str
    ref_words: int
    scores: Mapping[str, EngineScore]  # by engine


@dataclass(frozen=True)
class Review:
    scope: str  # see `Study.scope`
    synthetic: bool
    rules: Rules
    # In the order to show them: each name in the score tables, and the name to show for it.
    engines: Mapping[str, str]
    calls: Sequence[ReviewCall]

    @property
    def blind(self) -> bool:
        return any(name != shown for name, shown in self.engines.items())

    @property
    def classes(self) -> list[str]:
        """Those of `ERROR_CLASSES` that were measured."""
        english, listed = self.rules.english, bool(self.rules.keywords)
        return [name for name in ERROR_CLASSES if (listed if name == KEYWORDS else english)]


def review_calls(
    scores: Scores, sources: Sequence[CallSource], engines: Sequence[str]
) -> list[ReviewCall]:
    """`sources` are all the calls of one report, since the pseudonyms depend on them all."""

    def rows(name: str) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
        for batch in scores.tables[name].to_batches(10_000):
            yield from (((row["call_id"], row["engine"]), row) for row in batch.to_pylist())

    classes: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0] * len(ERROR_CLASSES))
    for key, row in rows("classes"):
        classes[key][ERROR_CLASSES.index(row["word_class"])] += sum(
            map(row.__getitem__, ERROR_KINDS)
        )
    for key, row in rows("slots"):
        wrong = sum(row[kind] for kind in SLOT_ERRORS)
        classes[key][ERROR_CLASSES.index(SLOTS)] += wrong
    for key, row in rows("polarity"):
        classes[key][ERROR_CLASSES.index(FLIPS)] += row["to_positive"] + row["to_negative"]
    for key, row in rows("keywords"):
        wrong = row["reference"] + row["hypothesis"] - 2 * row["matched"]
        classes[key][ERROR_CLASSES.index(KEYWORDS)] += wrong
    kinds = defaultdict(list)
    for key, row in rows("failure_kinds"):
        kinds[key].append(row["kind"])
    scored = dict(rows("calls"))

    def score(source: CallSource, engine: str) -> EngineScore:
        key = source.call_id, engine
        screened = (f"screen: {kind}" for kind in source.screened.get(engine, ()))
        flags = [flag.replace("_", " ") for flag in dict.fromkeys([*kinds[key], *screened])]
        errors = [scored[key][kind] for kind in ERROR_KINDS]
        return EngineScore(errors, classes[key], scored[key]["failure"], flags)

    first = {source.call_id: scored[source.call_id, engines[0]] for source in sources}
    aliases = pseudonyms({call_id: row["reference_sha256"] for call_id, row in first.items()})
    return [
        ReviewCall(
            source,
            aliases[source.call_id],
            first[source.call_id]["reference_sha256"],
            first[source.call_id]["ref_words"],
            {engine: score(source, engine) for engine in engines},
        )
        for source in sources
    ]


def realign(call: ReviewCall, engines: Iterable[str], rules: Rules) -> list[Alignment]:
    """The score tables hold no times or speakers, so the call is aligned again, and checked."""
    source = call.source
    text, suffix = read_source(source.reference)
    if text_sha256(text) != call.reference_sha256:
        raise _changed(source.reference)
    reference = prepare(parse_transcript(text, suffix, str(source.reference)), rules)
    alignments = []
    for engine in engines:
        file, score = source.hypotheses.get(engine), call.scores[engine]
        alignment = align(reference, prepare(read_hypothesis(str(file) if file else None), rules))
        if [getattr(alignment.counts, kind) for kind in ERROR_KINDS] != score.errors:
            raise _changed(file or f"The transcript of '{source.call_id}' by '{engine}'")
        alignments.append(alignment)
    return alignments


def _changed(file: Path | str) -> InputError:
    return InputError(
        f"{file} is not as it was when it was scored, so its page would disagree with the report. "
        "Score the transcripts again."
    )
