"""Every run that DVC has a record of: in dvc.lock, in git's history of it, and in run caches."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dulwich.errors import NotGitRepository, NotTreeError
from dulwich.object_store import peel_sha, tree_lookup_path
from dulwich.objects import Commit
from dulwich.repo import Repo
from dvc.utils.serialize import modify_yaml
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from callbench.config.workspace import Workspace
from callbench.errors import InputError

_OURS = "callbench stage "


@dataclass(frozen=True)
class Run:
    stage: str | None  # None for one that is not callbench's
    # Hashes, by path.
    deps: Mapping[str, str]
    outs: Mapping[str, str]

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> "Run":
        command = str(entry.get("cmd", ""))
        deps, outs = (
            {item["path"]: item["md5"] for item in entry.get(key) or () if item.get("md5")}
            for key in ("deps", "outs")
        )
        return cls(command.split()[2] if command.startswith(_OURS) else None, deps, outs)


def parse_runs(data: bytes) -> list[Run]:
    """Of a lock file, a `.dvc` file or an entry of the run cache."""
    with suppress(YAMLError, AttributeError, KeyError, TypeError):
        document = YAML(typ="safe").load(data)
        return list(
            map(Run.of, document["stages"].values() if "stages" in document else [document])
        )
    return []


def pointer_files(workspace: Workspace) -> list[Path]:
    lock = workspace.root / "dvc.lock"
    return [*filter(Path.exists, [lock]), *sorted(workspace.quarters_archive.glob("*.dvc"))]


def own_runs(workspace: Workspace) -> list[Run]:
    """Those that are surely this workspace's. A run cache may be shared."""
    versions = set(_committed(workspace))
    for path in pointer_files(workspace):
        versions.add(data := path.read_bytes())
        try:
            YAML(typ="safe").load(data)
        except YAMLError as error:
            raise InputError(f"{path} is damaged. Finish any merge, and run this again.") from error
    return [run for data in versions for run in parse_runs(data)]


def _committed(workspace: Workspace) -> Iterator[bytes]:
    """On every branch, tag, stash and experiment."""
    root = workspace.root.resolve()
    with suppress(NotGitRepository), Repo.discover(root) as git:
        inside = root.relative_to(Path(git.path).resolve())
        lock, quarters = (inside / name for name in ("dvc.lock", workspace.quarters_archive.name))
        tips = [peel_sha(git.object_store, sha)[1] for sha in set(git.get_refs().values())]
        commits = [tip.id for tip in tips if isinstance(tip, Commit)]
        blobs = set()
        for entry in git.get_walker(commits) if commits else ():
            for path in (lock, quarters):
                name = os.fsencode(path.as_posix())
                with suppress(KeyError, NotTreeError):
                    _, sha = tree_lookup_path(git.__getitem__, entry.commit.tree, name)
                    found: Any = git[sha]
                    files = found.items() if path == quarters else ()
                    blobs.update([f.sha for f in files if f.path.endswith(b".dvc")] or [sha])
        yield from (git[sha].as_raw_string() for sha in blobs)


def in_git(workspace: Workspace, paths: Iterable[Path]) -> list[Path]:
    """Those that git tracks. Only a repository of the user's own making lets it."""
    with suppress(NotGitRepository, OSError), Repo.discover(workspace.root.resolve()) as git:
        top, tracked = Path(git.path).resolve(), set(git.open_index())
        names = {path: Path(os.path.relpath(path.resolve(), top)).as_posix() for path in paths}
        return [path for path, name in names.items() if os.fsencode(name) in tracked]
    return []


def repoint(path: Path, stale: Callable[[Run], bool], cleaned: Mapping[str, str]) -> None:
    """Forgets the `stale` stages, so that they run again, and names the cleaned archive."""
    runs = parse_runs(path.read_bytes())
    if not any(stale(run) or cleaned.keys() & run.outs.values() for run in runs):
        return
    with modify_yaml(path) as document:
        stages = document.get("stages", {})
        for name in [name for name, entry in stages.items() if stale(Run.of(entry))]:
            del stages[name]
        for out in (out for entry in (document, *stages.values()) for out in entry.get("outs", ())):
            if out.get("md5") in cleaned:
                out["md5"] = cleaned[out["md5"]]
                for measure in ("size", "nfiles"):
                    out.pop(measure, None)
