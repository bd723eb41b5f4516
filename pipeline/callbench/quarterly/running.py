"""The folder in which a quarter runs the workspace's own `dvc.yaml`. All of it can be made again.

It is a DVC project of its own, so it shares no lock, `dvc.lock` or output with the bake-off. Its
manifest lists the holdout and the fresh sample together, as a development set: neither waits for
references, and nothing reaches the bake-off's ledger.
"""

import re
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from callbench.config.engines import EngineSettings, FilesEngine
from callbench.config.settings import Settings
from callbench.config.workspace import WAY_BACK, Workspace
from callbench.console import say
from callbench.corpus.manifest import Manifest, SampledCall, save_manifest
from callbench.errors import InputError
from callbench.files import copy_file, write_json, write_text
from callbench.hashes import remembered_hashes
from callbench.quarterly.checkup import Checkup
from callbench.stages.context import Context
from callbench.stages.launch import run_dvc

_DVC_CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"
_POLL_S = 0.5
# The settings that the stages of a quarter read. The rest keep their defaults.
_PASSED_ON = ("references", "annotation", "probes", "run_label", "budget_usd", "store", "cluster")


def run_folder(checkup: Checkup) -> Path:
    return checkup.folder / "run"


def staging(checkup: Checkup, engines: Collection[str] = ()) -> Workspace:
    """As the stages will see it, with only these engines."""
    own, folder = checkup.workspace.settings, run_folder(checkup)
    entries: dict[str, EngineSettings] = {name: own.engines[name] for name in engines}
    settings = Settings(
        # Settings need an engine, and the audio is measured even where none can be asked.
        engines=entries or {"none": FilesEngine(path=str(folder / "expectations"))},
        **{key: getattr(own, key) for key in _PASSED_ON},
    )
    return Workspace(checkup.bakeoff.root, settings, own=folder)


def _manifest(checkup: Checkup) -> Manifest:
    def placed(call: SampledCall, folder: Path) -> SampledCall:
        return call.model_copy(update={"part": "development", "audio": str(folder / call.audio)})

    calls = [placed(call, checkup.bakeoff.holdout) for call in checkup.holdout_calls()]
    calls += [placed(call, checkup.workspace.holdout) for call in checkup.fresh_calls()]
    frozen, sample = checkup.frozen, checkup.sample
    lookalikes = {*frozen.lookalikes, *(sample.lookalikes if sample else ())}
    return frozen.model_copy(
        update={
            "revision": 1,
            "calls": tuple(calls),
            "references": {},
            "lookalikes": tuple(sorted(lookalikes.difference(call.call_id for call in calls))),
        }
    )


@contextmanager
def stage_context(checkup: Checkup, engines: Collection[str]) -> Iterator[Context]:
    workspace = staging(checkup, engines)
    with remembered_hashes(workspace.work / "hashes.json") as hashes:
        yield Context(workspace, _manifest(checkup), hashes)


def lay_out(checkup: Checkup, engines: Collection[str]) -> None:
    root, workspace = checkup.bakeoff.root, staging(checkup, engines)
    folder = workspace.folder
    _take_over(folder)
    write_text(folder / ".dvc" / "config", _DVC_CONFIG)
    write_text(folder / WAY_BACK, str(root))
    for path in (root / "dvc.yaml", *root.glob("expectations/*.json")):
        copy_file(path, folder / path.relative_to(root))
    settings = workspace.settings.model_dump(mode="json", include={"engines", *_PASSED_ON})
    write_json(folder / "params.yaml", settings)
    shutil.rmtree(workspace.holdout, ignore_errors=True)
    save_manifest(workspace.holdout, _manifest(checkup))


def _take_over(folder: Path) -> None:
    """Waits for any stage that outlived a killed run, and then frees DVC's lock.

    DVC trusts the process IDs in it, which a zombie keeps and a restarted machine gives out again.
    """

    def at_work() -> bool:
        others = (process.info for process in psutil.process_iter(["cwd", "cmdline"]))
        here = (one["cmdline"] or () for one in others if one["cwd"] == str(folder.resolve()))
        return any({"repro", "stage"}.intersection(command) for command in here)

    if (lock := folder / ".dvc" / "tmp" / "rwlock").exists():
        while at_work():
            time.sleep(_POLL_S)
        lock.unlink(missing_ok=True)


def reproduce(checkup: Checkup, *stages: str) -> None:
    """DVC runs whatever they depend on first."""
    # The run cache would bring back an index to failures that have been reopened since.
    arguments = ["repro", "--no-run-cache", *stages]
    done = run_dvc(run_folder(checkup), arguments, capture=True, on_line=_shown)
    if done.returncode:
        ours = re.search(r"^Error: (.*?)(?=^ERROR: |\Z)", done.stdout, re.M | re.S)
        raise InputError((ours[1] if ours else "\n".join(done.stdout.splitlines()[-5:])).strip())


def _shown(line: str) -> None:
    """Without DVC's account of its own files, whose advice does not apply to this folder."""
    if line and not re.match(r"Running stage|> |Stage '|\w+ lock file|Use `dvc push`", line):
        say(line)
