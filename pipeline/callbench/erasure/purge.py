"""Which of the objects in DVC's cache and remotes hold an erased call.

Other projects may share those places, so nothing goes merely for being unused, as with `dvc gc`.
An archive is replaced by a copy without the call. Other outputs go, since they can be made again.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from callbench.corpus.manifest import Manifest
from callbench.erasure.folders import WITHOUT_CALLS
from callbench.erasure.history import Run
from callbench.erasure.holdings import Holdings, is_archive
from callbench.erasure.places import Place, Tree, tree_bytes, tree_hash
from callbench.erasure.rules import edits, mentions, without_calls
from callbench.erasure.subject import Subject, as_written, md5
from callbench.reports.review.names import page_stem
from callbench.stages.watch import sample_fingerprints

_REVIEW = "reports/review"
# These quote calls without always naming them.
_REPORT_FOLDERS = (_REVIEW, "reports/tables")
# The outputs that quote calls, each by a file that marks its kind and one that lists its calls.
_LISTS = {"alignment.parquet": "calls.parquet", "flags.csv": "signals.parquet"}


@dataclass
class Purge:
    # By hash: the states of the sample that had one of the calls, and the objects to delete.
    states: set[str]
    doomed: set[str]
    # For each archive that had a call: its cleaned copy, and the objects that this needs.
    cleaned: dict[str, str] = field(default_factory=dict)
    additions: dict[str, dict[str, bytes]] = field(default_factory=dict)
    # Something of a call stays, because it may be another project's.
    shared: bool = False

    def is_stale(self, run: Run) -> bool:
        """Whether it read one of the calls. An archive is cleaned instead."""
        return run.stage not in (None, "archive") and not self.states.isdisjoint(run.deps.values())

    def runs_in(self, place: Place, holdings: Holdings) -> list[str]:
        runs = holdings.cached_runs
        return [p for p, data in place.runs.items() if any(map(self.is_stale, runs[data]))]

    def add_to(self, place: Place) -> None:
        for oid in place.objects & self.additions.keys():
            place.add(self.additions[oid])


def plan_purge(
    purge: Purge,
    holdings: Holdings,
    subject: Subject,
    archives: dict[str, Tree],
    manifests: Sequence[Manifest],
) -> None:
    """Adds to `purge`, which may hold what an unfinished erasure had found."""
    needed, recordings = _clean_archives(purge, holdings, subject, archives)
    purge.states.update(_fingerprints(subject, manifests))
    runs = holdings.runs
    # Every stage that reads calls depends on one of the fingerprints, or else on the audio check.
    for run in runs:
        if run.stage == "audio" and purge.is_stale(run):
            purge.states.update(run.outs.values())
    outputs = {out for run in runs if purge.is_stale(run) for out in run.outs.items()}

    recorded = {oid for run in runs for oid in run.outs.values()}
    unrecorded = {oid: tree for oid, tree in holdings.trees.items() if oid not in recorded}
    strays = set(_stray_outputs(holdings, subject, unrecorded))
    if any(is_archive(holdings.trees[oid]) for oid in holdings.trees.keys() - archives.keys()):
        # Another workspace shares this storage, and may have a call with the same ID.
        purge.shared = bool(strays)
    else:
        outputs |= strays
    # A report names its holdout, though not always its calls.
    words = {*subject.ids, *(manifest.holdout_id for manifest in manifests)}
    for path, oid in outputs:
        files = holdings.trees.get(oid, {}) if oid.endswith(".dir") else {"": oid}
        holding = {o for name, o in files.items() if _holds(holdings, path, name, o, words)}
        purge.doomed.update(holding, [oid] if holding else ())

    sound = (run for run in runs if run.stage != "archive" and not purge.is_stale(run))
    used = {oid for run in sound for oid in run.outs.values()} - archives.keys()
    for oid in holdings.trees.keys() - archives.keys() - (purge.doomed - used):
        used.update(holdings.trees[oid].values())
    purge.shared |= bool(recordings & used - needed)
    # An empty reference is every project's empty file.
    purge.doomed -= needed | used | {md5(b"")}


def _clean_archives(
    purge: Purge, holdings: Holdings, subject: Subject, archives: dict[str, Tree]
) -> tuple[set[str], set[str]]:
    """Gives the objects that the cleaned archives need, and the erased recordings."""
    needed, recordings = set[str](), set[str]()
    for oid, tree in archives.items():
        changes = edits(subject, tree, partial(holdings.read_in, tree))
        new = {name: data for name, data in changes.items() if data is not None}
        after = {name: file for name, file in tree.items() if name not in changes}
        after |= {name: md5(data) for name, data in new.items()}
        needed.update(after.values())
        if changes:
            purge.doomed.update([oid], (tree[name] for name in changes.keys() & tree.keys()))
            purge.cleaned[oid] = copy = tree_hash(after)
            purge.additions[oid] = {md5(d): d for d in new.values()} | {copy: tree_bytes(after)}
            recordings.update(tree[name] for name in changes if "/audio/" in name)
    return needed, recordings


def _fingerprints(subject: Subject, manifests: Sequence[Manifest]) -> Iterator[str]:
    for manifest in manifests:
        hashes = {k: md5(as_written(v)) for k, v in sample_fingerprints(manifest).items()}
        document = {"sha256": None, **manifest.model_dump(mode="json")}
        if any(call.call_id in subject.ids for call in manifest.calls):
            yield from hashes.values()
        elif without_calls(document, subject) != document:
            yield hashes["sample"]


def _stray_outputs(
    holdings: Holdings, subject: Subject, trees: dict[str, Tree]
) -> Iterator[tuple[str, str]]:
    """Review pages and scores that another clone pushed, and never committed."""
    pages = {f"{d}calls/{page_stem(c)}.html" for c in subject.ids for d in ("", "dev-")}
    for oid, tree in trees.items():
        if pages & tree.keys():
            yield _REVIEW, oid
        for name in (name for mark, name in _LISTS.items() if {mark, name} <= tree.keys()):
            with suppress(pa.ArrowException, KeyError):
                table = pq.read_table(pa.BufferReader(holdings.read(tree[name]) or b""))
                if subject.ids.intersection(table["call_id"].to_pylist()):
                    yield "", oid


def _holds(holdings: Holdings, output: str, name: str, oid: str, words: set[str]) -> bool:
    """What holds no call stays, since another workspace may have made the same bytes."""
    if output.startswith(tuple(f"work/{name}/" for name in WITHOUT_CALLS)):
        return False
    if output in _REPORT_FOLDERS:
        return not name.startswith("assets/")
    if (name or output).endswith(".parquet"):
        return True
    data = holdings.read(oid)
    return data is None or mentions(data, words)
