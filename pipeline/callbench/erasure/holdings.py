"""All that DVC's cache and the remotes within reach hold, and which of it is ours."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from callbench.corpus.manifest import REVISIONS, Manifest
from callbench.erasure.faults import UnfinishedError
from callbench.erasure.history import Run, parse_runs
from callbench.erasure.places import Place, Tree
from callbench.erasure.rules import MANIFEST_FOLDERS
from callbench.quarterly.checkup import RECORD


@dataclass
class Holdings:
    own_runs: Sequence[Run]
    places: list[Place] = field(default_factory=list)
    trees: dict[str, Tree] = field(default_factory=dict)
    cached_runs: dict[bytes, list[Run]] = field(default_factory=dict)
    unsearched: list[str] = field(default_factory=list)  # remotes, by name
    faults: list[str] = field(default_factory=list)
    _read: dict[str, bytes] = field(default_factory=dict)

    def include(self, place: Place) -> None:
        self.trees |= place.survey(self.trees)
        self.places.append(place)
        for data in set(place.runs.values()) - self.cached_runs.keys():
            self.cached_runs[data] = parse_runs(data)

    def read(self, oid: str) -> bytes | None:
        for place in self.places:
            if oid not in self._read and oid in place.objects:
                try:
                    self._read[oid] = place.read(oid)
                except UnfinishedError as error:
                    self.faults.append(str(error))
        return self._read.get(oid)

    def read_in(self, tree: Tree, name: str) -> bytes | None:
        return self.read(tree[name])

    @property
    def runs(self) -> list[Run]:
        return [*self.own_runs, *(run for runs in self.cached_runs.values() for run in runs)]

    def archives(self, holdout_ids: set[str]) -> dict[str, Tree]:
        """This workspace's, from any clone. One that was never committed is known by its sample."""
        named = {oid for run in self.own_runs for oid in run.outs.values()}

        def ours(oid: str, tree: Tree) -> bool:
            first = self._parsed(_manifests(tree)[:1])
            return oid in named or any(manifest.holdout_id in holdout_ids for manifest in first)

        return {oid: t for oid, t in self.trees.items() if is_archive(t) and ours(oid, t)}

    def manifests(self, archives: Iterable[Tree]) -> list[Manifest]:
        return list(self._parsed({oid for tree in archives for oid in _manifests(tree)}))

    def _parsed(self, oids: Iterable[str]) -> Iterator[Manifest]:
        for oid in oids:
            with suppress(ValueError, AttributeError, TypeError):
                document = json.loads(self.read(oid) or b"")
                document.pop("sha256", None)
                yield Manifest.model_validate(document)


def is_archive(tree: Tree) -> bool:
    """Of a bake-off or a quarter, in any workspace."""
    return RECORD in tree or bool(_manifests(tree))


def _manifests(tree: Tree) -> list[str]:
    starts = tuple(f"{folder}/manifest-" for folder in MANIFEST_FOLDERS)
    names = sorted(name for name in tree if name.startswith(starts))
    return [tree[name] for name in names if PurePosixPath(name).match(REVISIONS)]
