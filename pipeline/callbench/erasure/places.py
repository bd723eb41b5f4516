"""DVC's cache and remotes, which share one layout.

files/md5/ab/cdef...        a file, named for its hash
files/md5/ab/cdef....dir    a folder: a JSON list of each file's path and hash
runs/ab/abcd.../ef01...     what one run of a stage read and wrote, as in dvc.lock
"""

import json
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from callbench.erasure.buckets import Versions
from callbench.erasure.faults import UnfinishedError, reaching
from callbench.erasure.steps import Step, delete_file
from callbench.erasure.subject import md5
from callbench.store.s3 import CONNECTIONS

T = TypeVar("T")
# A folder's files: each one's hash, by its path.
Tree = dict[str, str]


def tree_bytes(tree: Mapping[str, str]) -> bytes:
    """As DVC's `Tree.as_bytes` writes it."""
    return json.dumps([{"md5": tree[name], "relpath": name} for name in sorted(tree)]).encode()


def tree_hash(tree: Mapping[str, str]) -> str:
    return f"{md5(tree_bytes(tree))}.dir"


@dataclass
class Place:
    name: str
    fs: Any  # one of DVC's file systems
    root: str
    objects: set[str] = field(default_factory=set)
    runs: dict[str, bytes] = field(default_factory=dict)  # by path

    @property
    def local(self) -> bool:
        return bool(self.fs.protocol == "local")

    def survey(self, known: Collection[str]) -> dict[str, Tree]:
        """Lists what is here, and gives each folder that is not `known`."""
        with reaching(self.name):
            self.fs.fs.invalidate_cache()
            if self.fs.protocol == "s3":  # DVC takes a missing bucket for an empty one
                self._versions.request("head_bucket", Bucket=self._versions.bucket)
            self.objects = {
                "".join(self.fs.parts(path)[-2:]) for path in self._find("files", "md5")
            }
            self.runs = self._each(self.fs.read_bytes, self._find("runs"))
            new = [oid for oid in self.objects if oid.endswith(".dir") and oid not in known]
            listings = self._each(lambda oid: self.fs.read_bytes(self._path(oid)), new)
        trees = {}
        for oid, listing in listings.items():
            with suppress(ValueError, KeyError, TypeError):  # another project's, in another layout
                trees[oid] = {entry["relpath"]: entry["md5"] for entry in json.loads(listing)}
        return trees

    def read(self, oid: str) -> bytes:
        with reaching(self.name):
            return bytes(self.fs.read_bytes(self._path(oid)))

    def add(self, objects: Mapping[str, bytes]) -> None:
        """In order, since DVC takes a folder's presence to mean that its files are there."""
        with reaching(self.name):
            for oid in (oid for oid in objects if oid not in self.objects):
                path = self._path(oid)
                if self.local:
                    if not (folder := Path(path).parent).exists():
                        folder.mkdir()
                        shutil.copymode(folder.parent, folder)  # a team may share it
                    Step(Path(path), objects[oid]).take()
                    Path(path).chmod(0o444)  # as DVC leaves what it has checked
                else:
                    self.fs.makedirs(self.fs.parent(path), exist_ok=True)
                    self.fs.pipe_file(path, objects[oid])
                self.objects.add(oid)

    def delete(self, oids: Collection[str], runs: Collection[str]) -> None:
        paths = {self._path(oid) for oid in oids}.union(runs)
        with reaching(self.name):
            if self.fs.protocol == "s3":
                versions = self._versions
                keys = {path.partition("/")[2] for path in paths}
                held = versions.under(self.root.partition("/")[2])
                self._each(lambda one: versions.delete(*one), [v for v in held if v[0] in keys])
                return
            for path in (*(self._path(oid) for oid in self.objects.intersection(oids)), *runs):
                delete_file(Path(path)) if self.local else self.fs.remove(path)

    @property
    def _versions(self) -> Versions:
        return Versions(self.fs.fs.call_s3, self.root.partition("/")[0])

    def _path(self, oid: str) -> str:
        return str(self.fs.join(self.root, "files", "md5", oid[:2], oid[2:]))

    def _find(self, *folder: str) -> list[str]:
        path = self.fs.join(self.root, *folder)
        if self.local:
            return [str(one) for one in _walk(Path(path))]
        return list(self.fs.find(path)) if self.fs.exists(path) else []

    def _each(self, work: Callable[[Any], T], items: Iterable[Any]) -> dict[Any, T]:
        with ThreadPoolExecutor(1 if self.local else CONNECTIONS) as pool:
            return dict(zip(items := list(items), pool.map(work, items), strict=True))


def _walk(folder: Path) -> list[Path]:
    """Unlike `rglob`, it does not take a folder that it may not read for an empty one."""
    try:
        inside = list(folder.iterdir())
    except FileNotFoundError:
        return []
    return [file for path in inside for file in (_walk(path) if path.is_dir() else [path])]


def open_remote(repo: Any, name: str) -> Place | None:
    """None for a kind that cannot be listed, or that keeps files by name."""
    url = repo.config["remote"][name]["url"]
    title = f"The DVC remote '{name}'"
    with reaching(title):
        remote = repo.cloud.get_remote(name)
    if remote.fs.protocol in ("http", "https") or remote.fs.version_aware:
        return None
    place = Place(title, remote.fs, remote.path)
    if place.local and not Path(place.root).is_dir():
        raise UnfinishedError(
            f"{title}: {url} is not there. Mount it or, if nothing was ever pushed, create it."
        )
    return place
