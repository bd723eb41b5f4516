"""Finding everything that an erasure must do. Nothing here writes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from callbench.config.workspace import Workspace
from callbench.corpus.erased import read_erased
from callbench.corpus.holdout import was_drawn
from callbench.erasure.buckets import StoreErasure, plan_store
from callbench.erasure.faults import noting
from callbench.erasure.folders import plan_folders
from callbench.erasure.history import own_runs, parse_runs
from callbench.erasure.holdings import Holdings
from callbench.erasure.originals import left_in_dvc, left_to_do
from callbench.erasure.places import Place, open_remote
from callbench.erasure.purge import Purge, plan_purge
from callbench.erasure.steps import Step
from callbench.erasure.subject import (
    Subject,
    alike,
    logged,
    make_subject,
    manifests_here,
    named_in,
    require_known,
)
from callbench.errors import InputError
from callbench.store.transcripts import open_store


@dataclass(frozen=True)
class Plan:
    subject: Subject
    steps: Sequence[Step]
    store: StoreErasure | None
    holdings: Holdings
    purge: Purge
    # False where nothing changes, or dvc.lock names a later archive that this would displace.
    archives_anew: bool
    # Copies that only the user can erase, a sentence for each.
    yours: Sequence[str]

    @property
    def faults(self) -> list[str]:
        """What could not be reached or cleaned so far, and why."""
        return self.holdings.faults


def unfinished_path(workspace: Workspace) -> Path:
    """Hashes that an erasure still needs once the files that gave them are gone."""
    return workspace.root / "data" / ".erasing.json"


def make_plan(workspace: Workspace, repo: Any, asked: Sequence[str]) -> Plan:
    """For the calls in `asked`, and any that have a mark and are still somewhere."""
    erased, manifests, logs = read_erased(workspace), manifests_here(workspace), logged(workspace)
    if not manifests and was_drawn(workspace):
        raise InputError(
            f"The holdout's manifest is missing from {workspace.holdout} and from the archive, so "
            "the call's files cannot be told from the rest. Run `dvc pull`, and then this again."
        )
    known = named_in(manifests).union(*logs.values())
    require_known(workspace, asked, known, named_in(manifests), erased)
    path = unfinished_path(workspace)
    earlier = json.loads(path.read_bytes()) if path.exists() else {}

    holdings = _survey(workspace, repo)
    archives = holdings.archives({manifest.holdout_id for manifest in manifests})
    manifests += holdings.manifests(archives.values())
    known |= named_in(manifests)
    # Once 7 has left every sample, 7.txt is scored as 007's, though the log may still list both.
    sampled, marked = named_in(manifests), set(filter(erased.has_call, known))
    others = alike(marked, known - marked)
    ids = {*asked, *(marked - (alike(others, marked) - sampled))}
    subject = make_subject(workspace, ids, manifests, known, erased)
    purge = Purge(set(earlier.get("states", ())), set(earlier.get("objects", ())))
    plan_purge(purge, holdings, subject, archives, manifests)

    store = None
    if bucket := open_store(workspace).bucket:
        with noting(holdings.faults):
            store = plan_store(bucket, subject)
    steps = plan_folders(workspace, subject)
    yours = left_to_do(workspace, subject, steps, logs) + left_in_dvc(holdings, purge)
    anew = bool(steps or earlier) and _pulled(workspace, holdings, steps)
    return Plan(subject, steps, store, holdings, purge, anew, yours)


def _pulled(workspace: Workspace, holdings: Holdings, steps: Sequence[Step]) -> bool:
    lock = workspace.root / "dvc.lock"
    runs = parse_runs(lock.read_bytes()) if lock.exists() else []
    trees = [holdings.trees.get(r.outs.get("archive", "")) for r in runs if r.stage == "archive"]
    paths = {workspace.archive / name for tree in trees for name in tree or ()}
    # An erasure that was cut short may not yet have written all that dvc.lock now names.
    coming = {step.path for step in steps if not step.deletes}
    return bool(paths) and all(path.exists() for path in paths - coming)


def _survey(workspace: Workspace, repo: Any) -> Holdings:
    holdings = Holdings(own_runs(workspace))
    with noting(holdings.faults):
        holdings.include(Place("The DVC cache", repo.cache.local.fs, repo.cache.local_cache_dir))
    for name in repo.config["remote"]:
        with noting(holdings.faults):
            if place := open_remote(repo, name):
                holdings.include(place)
            else:
                holdings.unsearched.append(name)
    return holdings
