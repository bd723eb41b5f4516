"""Carrying an erasure out, in an order that lets a second run finish what a first began."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from dvc.exceptions import DvcException
from dvc.lock import LockError
from dvc.repo import Repo, lock_repo
from dvc.rwlock import rwlock
from filelock import FileLock, Timeout

from callbench.config.workspace import Workspace
from callbench.corpus.erased import FOLDER, call_key, manifest_folders, write_mark
from callbench.corpus.manifest import REVISIONS, Manifest, load_manifest, save_manifest
from callbench.erasure.faults import noting, reaching
from callbench.erasure.history import pointer_files, repoint
from callbench.erasure.places import Place
from callbench.erasure.plan import Plan, unfinished_path
from callbench.erasure.rules import without_calls
from callbench.erasure.steps import Step
from callbench.erasure.subject import quarter_folders
from callbench.errors import InputError
from callbench.files import read_text, write_json, write_text
from callbench.records import Change
from callbench.stages.archive import run_early
from callbench.stages.context import context

# A copy of a workspace may have lost its .git, and still holds the call.
_WITHOUT_GIT = {"core": {"no_scm": True}}
_BUSY = (
    "The pipeline, a quarter or an engine is at work on this workspace, and could put the call "
    "back. Nothing was erased. Run this again when it has finished."
)


@contextmanager
def alone(workspace: Workspace) -> Iterator[Any]:
    """DVC's repository, with everything else that writes to the workspace locked out."""
    root = workspace.root.resolve()
    owns = (workspace.root / "data", *quarter_folders(workspace))
    locks = [workspace.quarters / ".lock", *(own / "annotations" / ".lock" for own in owns)]
    locks += [path for path in workspace.store.glob(".locks/*") if not path.suffix]
    with ExitStack() as stack:
        try:
            repo = stack.enter_context(Repo(str(root), config=_WITHOUT_GIT))
            stack.enter_context(lock_repo(repo))
            # While a stage runs, DVC holds only the locks on its paths.
            linked = repo.config["core"].get("hardlink_lock", False)
            paths = [str(path) for path in (root / "work", root / "reports", root / "archive")]
            stack.enter_context(
                rwlock(repo.tmp_dir, repo.fs, "callbench forget", [], paths, linked)
            )
            for path in (path for path in locks if path.parent.exists()):
                stack.enter_context(FileLock(path, timeout=1))
        except (LockError, Timeout):
            raise InputError(_BUSY) from None
        except DvcException as error:
            raise InputError(f"DVC cannot open {root}: {error}. Nothing was erased.") from error
        yield repo


def carry_out(workspace: Workspace, repo: Any, plan: Plan) -> None:
    """A place that cannot be cleaned goes into `plan.faults`, and holds up no other."""
    purge, holdings = plan.purge, plan.holdings
    found = {"states": purge.states, "objects": purge.doomed}
    write_json(unfinished_path(workspace), {key: sorted(value) for key, value in found.items()})
    for mark in plan.subject.erased.marks.values():
        write_mark(workspace, mark)
    _note_replacements(workspace, purge.cleaned)

    # Nothing goes from a place where its replacement could not be put.
    places = _in_each(holdings.places, purge.add_to, plan)
    for path in pointer_files(workspace):
        repoint(path, purge.is_stale, purge.cleaned)
    _drop_indexes(workspace, repo)
    _amend(workspace, plan)
    _take(plan.steps, plan.faults)
    if plan.store:
        with noting(plan.faults):
            plan.store.carry_out()
    # Folders first, since DVC takes a folder's presence to mean that its files are there.
    folders = {oid for oid in purge.doomed if oid.endswith(".dir")}
    places = _in_each(places, lambda one: one.delete(folders, purge.runs_in(one, holdings)), plan)
    _in_each(places, lambda one: one.delete(purge.doomed - folders, ()), plan)


def finish(workspace: Workspace, plan: Plan) -> None:
    """Archives the amendment and the marks. It takes DVC's lock, so comes after `alone`."""
    if plan.archives_anew:
        # Whatever stops this also stops `dvc repro`, which will say why.
        with suppress(InputError), context(workspace) as now:
            run_early(now)
    if not plan.faults:
        unfinished_path(workspace).unlink()


def _take(steps: Sequence[Step], faults: list[str]) -> None:
    before = len(faults)
    for step in steps:
        # The manifests stay as they are, so that the next try finds the rest by them.
        if len(faults) > before and step.path.match(REVISIONS):
            return
        with noting(faults), reaching(str(step.path)):
            step.take()


def _in_each(places: Sequence[Place], work: Callable[[Place], None], plan: Plan) -> list[Place]:
    """Gives the places where it succeeded."""
    done = []
    for place in places:
        with noting(plan.faults):
            work(place)
            done.append(place)
    return done


def _note_replacements(workspace: Workspace, cleaned: dict[str, str]) -> None:
    """So that the archive of an earlier commit can still be found."""
    path = workspace.root / FOLDER / "archives.txt"
    lines = set(read_text(path).splitlines()) if path.exists() else set()
    if new := {f"{old} {copy}" for old, copy in cleaned.items()} - lines:
        write_text(path, "".join(f"{line}\n" for line in sorted(lines | new)))


def _amend(workspace: Workspace, plan: Plan) -> None:
    """A revision for each call, dated as its mark is, so that every clone writes the same ones."""
    for live, kept in manifest_folders(workspace):
        found = filter(None, map(load_manifest, (live, kept)))
        if not (manifest := max(found, key=lambda one: one.revision, default=None)):
            continue
        held = plan.subject.ids.intersection(call.call_id for call in manifest.calls)
        dates = sorted(plan.subject.erased.marks[call_key(call_id)].date for call_id in held)
        changes = [Change(date, "amend", "erasure request", "erased 1 call") for date in dates]
        document = without_calls(manifest.model_dump(mode="json"), plan.subject)
        del document["sha256"]
        manifest = Manifest.model_validate(document)
        # The last first, so that an interruption loses none of the changes.
        for count in range(len(changes), 0, -1):
            fields = {"changes": (*manifest.changes, *changes[:count])}
            save_manifest(live, manifest.revised(revision=manifest.revision + count, **fields))


def _drop_indexes(workspace: Workspace, repo: Any) -> None:
    """DVC's notes of each file's name and hash, and of what each remote holds. It remakes them."""
    folders = [repo.site_cache_dir]
    repo.close()
    for run in (quarter / "run" for quarter in quarter_folders(workspace)):
        if (run / ".dvc").is_dir():
            with suppress(DvcException), Repo(str(run)) as own:
                folders.append(own.site_cache_dir)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
