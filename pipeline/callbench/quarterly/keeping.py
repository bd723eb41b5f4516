"""A copy of each quarter for DVC to version and `dvc push` to carry.

Each has a `.dvc` file of its own, so the bake-off's `dvc.lock` and `archive/` stay as signed.
"""

from collections.abc import Iterator
from pathlib import Path

from callbench.config.quarterly import Quarter
from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, counted
from callbench.files import copy_file, json_sha256, write_text
from callbench.hashes import remembered_hashes, visible_files
from callbench.quarterly.checkup import RECORD, Checkup

_GITIGNORE = "# The quarters hold calls. Git gets only their hashes.\n/*\n!/.gitignore\n!/*.dvc\n"
_OWN_FOLDERS = ("sample", "annotations", "holdout-references")


def _copy_of(checkup: Checkup) -> Path:
    return checkup.bakeoff.quarters_archive / str(checkup.quarter)


def _files(checkup: Checkup) -> Iterator[tuple[Path, Path]]:
    """Each live file, and its name in the copy."""
    folder, record = checkup.folder, checkup.record
    for own in (*_OWN_FOLDERS, "engines"):
        yield from ((folder / own / name, own / name) for name in visible_files(folder / own))
    for path in (*checkup.references().values(), checkup.history, folder / RECORD):
        yield path, path.relative_to(folder)
    for path in (checkup.report, checkup.report.with_suffix(".json")):
        yield path, Path("reports", path.name)
    heard = [keys for one in record.heard.values() for keys in (one.again, one.fresh)]
    keys = {key for keys in (*record.baseline.values(), *heard) for key in keys.values()}
    # With what an engine had answered when it stopped, and each key's earlier tries.
    for stem in {key.partition(".")[0] for key in (*keys, *record.ordered_usd)}:
        for path in checkup.bakeoff.store.glob(f"{stem}.*"):
            yield path, "store" / path.relative_to(checkup.bakeoff.store)


def keep(checkup: Checkup) -> None:
    copy, work = _copy_of(checkup), checkup.workspace.work
    files = {name: path for path, name in _files(checkup) if path.exists()}
    with remembered_hashes(work / "kept-hashes.json") as hashes:
        state = json_sha256({name.as_posix(): hashes.file(path) for name, path in files.items()})
        mark, tracked = work / "kept.txt", copy.with_suffix(".dvc")
        if tracked.exists() and copy.exists() and mark.exists() and mark.read_text() == state:
            return
        write_text(copy.parent / ".gitignore", _GITIGNORE)
        for name, path in files.items():
            if not (copy / name).exists() or hashes.file(copy / name) != hashes.file(path):
                copy_file(path, copy / name)
    # A clone must not get a transcript that was renamed or withdrawn.
    for name in visible_files(copy):
        if name.parts[0] in ("references", "engines") and name not in files:
            (copy / name).unlink()
    _track(checkup.bakeoff.root, copy)
    write_text(mark, state)
    say(f"Commit {tracked.relative_to(checkup.bakeoff.root)} and run `dvc push` to back it up.")


def _track(root: Path, copy: Path) -> None:
    from dvc.exceptions import DvcException
    from dvc.lock import LockNoop
    from dvc.repo import Repo

    try:
        with Repo(str(root), config={"core": {"no_scm": True}}) as repo:
            # A `dvc repro` that meets the project's lock gives up after three seconds. Nothing
            # else writes this output, and DVC's locks on single paths still apply.
            repo.lock = LockNoop()
            repo.add(str(copy))
    except DvcException as error:
        raise InputError(f"DVC could not record {copy}: {error}") from error


def restore_all(bakeoff: Workspace) -> None:
    for path in sorted(bakeoff.quarters_archive.glob("[12]???Q[1-4].dvc")):
        restore(Checkup(bakeoff, Quarter.parse(path.stem)))


def restore(checkup: Checkup) -> None:
    """Puts back what is missing, and overwrites nothing. A lost quarter is never drawn again."""
    copy, bakeoff = _copy_of(checkup), checkup.bakeoff
    if copy.with_suffix(".dvc").exists() and not (checkup.begun or (copy / RECORD).exists()):
        raise InputError(
            f"{checkup.quarter} has been run, but its files are missing. Run `dvc pull`. If they "
            f"are gone for good, delete {copy.with_suffix('.dvc')}."
        )
    places = {own: checkup.folder / own for own in _OWN_FOLDERS}
    places |= {"store": bakeoff.store, "reports": bakeoff.reports}
    # One file gone from a vendor's folder was taken out on purpose.
    if not (checkup.folder / "engines").exists():
        places["engines"] = checkup.folder / "engines"
    pairs = [
        (copy / own / n, to / n) for own, to in places.items() for n in visible_files(copy / own)
    ]
    pairs += [(copy / path.name, path) for path in (checkup.history, checkup.folder / RECORD)]
    lost = [(kept, live) for kept, live in pairs if kept.exists() and not live.exists()]
    for kept, live in lost:
        copy_file(kept, live)
    if sample := checkup.sample:
        present = checkup.references()
        for call_id, kept in sampled_files(copy / "references", sample).items():
            if call_id not in present:
                lost.append((kept, checkup.workspace.references / kept.name))
                copy_file(*lost[-1])
    if lost:
        say(f"Restored {counted(len(lost), 'file')} of {checkup.quarter} from {copy}.")
