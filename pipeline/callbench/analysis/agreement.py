"""How far two people's transcripts of the same calls differ. docs/agreement.md gives the method."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from callbench.analysis.findings import Agreement, Rate
from callbench.analysis.folders import transcripts_in
from callbench.analysis.scores import score_calls
from callbench.analysis.tables import ERROR_KINDS
from callbench.analysis.tallies import Tally
from callbench.analysis.words import SLOT_ERRORS
from callbench.errors import InputError, listing
from callbench.formats.copies import spare_copies
from callbench.formats.folders import find_unreadable, match_ids
from callbench.formats.transcripts import read_source
from callbench.records import Call
from callbench.scoring.details import SLOT_KINDS, WORD_CLASSES
from callbench.stats.intervals import Design
from callbench.text.rules import Rules

# How a pass that a program made begins. It is a comment in an STM file.
SIMULATED = ";; Simulated second pass"

_SIDES = ("first", "second")

Passes = Mapping[str, tuple[Path, Path]]


@dataclass(frozen=True)
class Pairing:
    passes: Passes
    only_in_first: Sequence[str]
    only_in_second: Sequence[str]
    unreadable: Sequence[Path]
    copies: Collection[str]  # of other files, and so left out of `passes`


def pair_folders(first: Path, second: Path) -> Pairing:
    firsts, seconds = transcripts_in(first), transcripts_in(second)
    match = match_ids(firsts, seconds)
    if not match.matched:
        one, other = (listing(found, 3) or "no transcripts" for found in (firsts, seconds))
        raise InputError(
            f"The folders have no call in common: {first} holds {one}, and {second} holds "
            f"{other}. Name both passes of a call <call_id>.<format>."
        )
    id_of = {path: call_id for call_id, path in seconds.items()}
    # Resampling follows the order of the IDs, so which spelling is kept must not follow the
    # order of the folders.
    passes = {min(key, id_of[path]): (firsts[key], path) for key, path in match.matched.items()}
    unreadable = [*find_unreadable(first), *find_unreadable(second)]
    passes = dict(sorted(passes.items()))
    copies = spare_copies({key: str(both[0]) for key, both in passes.items()}, [passes])
    kept = {key: both for key, both in passes.items() if key not in copies}
    return Pairing(kept, match.missing, match.unmatched, unreadable, copies)


def measure_agreement(passes: Passes, calls: Sequence[Call], rules: Rules) -> Agreement:
    """Neither pass is the truth, so each is scored against the other and the counts are added."""
    files = [{call.call_id: passes[call.call_id][side] for call in calls} for side in (0, 1)]
    both = [
        score_calls(files[side], {name: files[1 - side]}, rules).tables
        for side, name in enumerate(_SIDES)
    ]
    positions = {call.call_id: position for position, call in enumerate(calls)}
    scored, classes, slots = (
        Tally.of(pa.concat_tables([tables[name] for tables in both]), _SIDES, positions)
        for name in ("calls", "classes", "slots")
    )
    design = Design.of(calls)

    def of_words(tally: Tally) -> Rate:
        return _both_ways(design, tally, ERROR_KINDS, "ref_words")

    def of_slots(tally: Tally) -> Rate:
        return _both_ways(design, tally, SLOT_ERRORS, "judged")

    overall, by_class, by_kind = of_words(scored), classes.by("word_class"), slots.by("kind")
    return Agreement(
        disagreement=overall.rate,
        low=overall.low,
        high=overall.high,
        differences=overall.count,
        words=overall.total,
        calls=design.calls,
        independent_calls=design.clusters,
        classes={name: of_words(by_class[name]) for name in WORD_CLASSES if name in by_class},
        slots=of_slots(slots),
        slots_by_kind={kind: of_slots(by_kind[kind]) for kind in SLOT_KINDS if kind in by_kind},
        normaliser=rules.normaliser,
        simulated=any(read_source(p)[0].startswith(SIMULATED) for f in files for p in f.values()),
    )


def _both_ways(design: Design, tally: Tally, errors: Sequence[str], size: str) -> Rate:
    tops, bottoms = tally.sum(*errors).sum(axis=0), tally.sum(size).sum(axis=0)
    # Counting each difference from both sides adds no evidence, so the interval gets the mean.
    interval = design.ratio(tops / 2, bottoms / 2)
    return Rate(int(tops.sum()), int(bottoms.sum()), *(interval or ()))
