"""Two folders that `callbench score` wrote, side by side."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from callbench.analysis.drift.columns import Columns, Described, common_strata
from callbench.analysis.drift.compare import Scorer, find_drift
from callbench.analysis.drift.findings import Drift, Kind
from callbench.analysis.drift.scored import reference_hashes
from callbench.analysis.drift.sides import Side
from callbench.analysis.score_run import ScoreRun, read_run
from callbench.analysis.scores import Scores, read_scores
from callbench.analysis.study import EngineInfo, Study
from callbench.analysis.tables import coded
from callbench.arrays import texts
from callbench.config.drift import DriftLimits
from callbench.errors import InputError, counted, listing, suggestion
from callbench.records import Call
from callbench.stats.intervals import MIN_CLUSTERS

# Of the pairs of neighbouring words in two references, the share in common that makes them versions
# of one call. docs/drift.md gives the measurements.
SAME_CALL_SHARE = 0.6


@dataclass(frozen=True)
class _Folder:
    path: Path
    run: ScoreRun
    scores: Scores
    references: Mapping[str, str]  # each call's hash

    @property
    def engines(self) -> list[str]:
        return sorted(coded(self.scores.tables["calls"]["engine"])[1])


def compare_folders(
    before: Path, after: Path, limits: DriftLimits, renamed: Mapping[str, str]
) -> tuple[Drift, list[str]]:
    """The findings, and warnings for the terminal alone, since they name calls.

    `renamed` maps an engine's name in `before` to its name in `after`.
    """
    old, new = _read(before), _read(after)
    scorer = _common_scorer(old, new)
    was = _earlier_names(old, new, renamed)
    same, edited = _shared_calls(old, new)
    old_only, new_only = ({*f.references} - same - edited for f in (old, new))
    notes, warnings = [], []
    if old.run.shown_as or new.run.shown_as:
        warnings.append("These scores are blind, and this report's names give their letters away.")
    if edited:
        notes.append(f"Left out, as the reference was edited: {counted(len(edited), 'call')}.")
        warnings.append(f"The references differ, so these calls are left out: {_some(edited)}.")

    if reused := old_only & new_only:
        notes.append(
            f"Taken for different calls, as the references differ: {counted(len(reused), 'ID')}."
        )

    # A few calls added to a test set are no reason to fail a model.
    unpaired = bool(new_only) and len(same) <= max(len(old_only), len(new_only))
    separated = len(same) >= max(len(old_only), MIN_CLUSTERS)
    columns, caveat = common_strata(
        *(Described(list(folder.references), *_columns(folder)) for folder in (old, new))
    )
    if caveat and unpaired:
        notes.append(caveat)
    first, second = _side(old, was, columns[0]), _side(new, {n: n for n in was}, columns[1])
    pairs: dict[Kind, tuple[Side, Side]] = {}
    if same and (len(same) >= MIN_CLUSTERS or not unpaired or not old_only):
        # One description of the calls serves for both sides: the earlier, if it has any.
        study = (first if old.run.calls or not new.run.calls else second).only(same).study
        pairs["model"] = replace(first, study=study), replace(second, study=study)
    if unpaired:
        earlier = second.only(same) if separated else first.only(same | old_only)
        pairs["audio"] = earlier, second.only(new_only)
    for unused, side in (
        (old_only if separated or not unpaired else set(), "earlier"),
        (set() if unpaired else new_only, "later"),
    ):
        if unused:
            notes.append(f"Left out: {counted(len(unused), 'call')} only in the {side} scores.")
            warnings.append(f"Only in the {side} scores, and so left out: {_some(unused)}.")

    found = find_drift(pairs, list(was), len(pairs), limits, scorer)
    engines = {
        name: replace(engine, was=was[name] if was[name] != name else None)
        for name, engine in found.engines.items()
    }
    return replace(
        found,
        engines=engines,
        separated=separated or not unpaired,
        synthetic=old.run.synthetic or new.run.synthetic,
        notes=notes,
        only_before=[name for name in old.engines if name not in was.values()],
        only_after=[name for name in new.engines if name not in was],
    ), warnings


def _some(call_ids: Collection[str]) -> str:
    return listing(sorted(call_ids), 5)


def _read(given: Path) -> _Folder:
    path = given / "scores" if (given / "scores").is_dir() else given
    remedy = "Give the folder that `callbench score --out` wrote."
    if not given.is_dir():
        raise InputError(f"{given} is not a folder. {remedy}")
    if not (path / "run.json").is_file():
        raise InputError(f"{given} holds no scores/run.json. {remedy}")
    run = read_run(path / "run.json")
    scores = read_scores([path])
    return _Folder(path, run, scores, reference_hashes(scores))


def _common_scorer(old: _Folder, new: _Folder) -> Scorer:
    """Neither side is scored again: its transcripts may since have been written over."""
    first, second = (
        {
            "callbench": run.version,
            "normaliser version": run.normaliser_version,
            "scoring code": run.scorer_code,
        }
        # Keywords are counted apart, and change none of the figures compared here.
        | {f"--{name}": value for name, value in asdict(run.rules).items() if name != "keywords"}
        for run in (old.run, new.run)
    )
    if differing := [
        f"{name} ({first.get(name)} and {second.get(name)})"
        if isinstance(first.get(name), str)
        else name
        for name in first | second
        if first.get(name) != second.get(name)
    ]:
        raise InputError(
            f"{old.path} and {new.path} were not scored alike: they differ in "
            f"{listing(differing)}. A change of scorer would pass for a change of engine. Run "
            "`callbench score` on both sets of transcripts, with one version and the same options."
        )
    return Scorer(new.run.rules, new.run.version, new.run.normaliser_version, new.run.scorer_code)


def _earlier_names(old: _Folder, new: _Folder, renamed: Mapping[str, str]) -> dict[str, str]:
    """By its later name, the earlier name of each engine that can be compared."""
    before, after = old.engines, new.engines
    for names, known, folder in ((renamed, before, old), (renamed.values(), after, new)):
        if unknown := next((name for name in names if name not in known), None):
            raise InputError(
                f"--rename: {folder.path} has no engine '{unknown}'. {suggestion(unknown, known)}"
            )
    if len(before) == len(after) == 1:
        return {after[0]: before[0]}
    was = {name: name for name in after if name in before}
    was |= {later: earlier for earlier, later in renamed.items()}
    if not was:
        raise InputError(
            f"No engine is in both folders: {old.path} has {listing(before)}, and {new.path} has "
            f"{listing(after)}. Say which became which, with --rename OLD=NEW."
        )
    return dict(sorted(was.items()))


def _shared_calls(old: _Folder, new: _Folder) -> tuple[set[str], set[str]]:
    """IDs with the same reference on both sides, and those with an edited one.

    Any other ID that both have, such as "call-1", was used again for another call.
    """
    shared = old.references.keys() & new.references.keys()
    unlike = {key for key in shared if old.references[key] != new.references[key]}
    same, edited = shared - unlike, set()
    if unlike:
        before, after = _reference_words(old, unlike), _reference_words(new, unlike)
        for key in unlike:
            first, second = before.get(key, []), after.get(key, [])
            # Where turns overlap, their order in an alignment depends on the engine.
            if sorted(first) == sorted(second):
                same.add(key)
            elif _in_common(first, second) >= SAME_CALL_SHARE:
                edited.add(key)
    if len(same | edited) < len(shared) / 2:
        return set(), set()  # the few that match are scripted calls, or clips of "yes"
    if len(edited) > len(same):
        raise InputError(
            f"{old.path} and {new.path} were scored against different versions of the references "
            f"of {_some(edited)}. An edit would pass for a change of engine. Score both sets of "
            "transcripts against the same references. If these are different calls, give them "
            "different IDs."
        )
    return same, edited


def _reference_words(folder: _Folder, call_ids: Collection[str]) -> dict[str, list[str]]:
    path = folder.path / "alignment.parquet"
    wanted = [("engine", "==", folder.engines[0]), ("call_id", "in", list(call_ids))]
    try:
        table = pq.read_table(path, columns=["call_id", "reference"], filters=wanted)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}. Score the transcripts again.") from error
    words: dict[str, list[str]] = {}
    for batch in table.to_batches():
        written = pc.utf8_lower(batch["reference"].cast(pa.string()))
        for key, text in zip(batch["call_id"].to_pylist(), written.to_pylist(), strict=True):
            words.setdefault(key, []).extend(w.strip(".,?!;:") for w in (text or "").split())
    return words


def _in_common(first: Sequence[str], second: Sequence[str]) -> float:
    ours, theirs = (Counter(pairwise(["", *words, ""])) for words in (first, second))
    return (ours & theirs).total() / max(ours.total(), theirs.total())


def _columns(folder: _Folder) -> tuple[Columns, Columns]:
    """The strata, and the other columns that the log groups calls by."""
    described = folder.run.calls
    names = list(next(iter(described.values())).strata) if described else []
    strata = {n: {key: call.strata.get(n, "") for key, call in described.items()} for n in names}
    return strata, folder.run.breakdowns


def _side(folder: _Folder, names: Mapping[str, str], strata: Columns) -> Side:
    """`names` maps the name to show to the one in the folder."""
    described = folder.run.calls
    calls = [
        Call(
            key,
            {name: values[key] for name, values in strata.items()},
            described[key].cluster if key in described else None,
        )
        for key in folder.references
    ]
    study = Study("folders", calls, dict.fromkeys(names, EngineInfo()))
    if all(name == own for name, own in names.items()):
        return Side(study, folder.scores)
    tables = {
        title: pa.concat_tables(_named(table, own, name) for name, own in names.items())
        for title, table in folder.scores.tables.items()
    }
    return Side(study, Scores(tables))


def _named(table: pa.Table, engine: str, name: str) -> pa.Table:
    rows = table.filter(pc.equal(table["engine"], texts([engine])[0]))
    return rows.set_column(0, "engine", pa.repeat(texts([name])[0], len(rows)))
