"""Erasing a call from a workspace, DVC's cache and a remote folder."""

import json
import shutil
from contextlib import chdir
from datetime import date

import pytest
from dvc.repo import Repo, lock_repo
from dvc.rwlock import rwlock
from filelock import FileLock

from callbench.corpus.annotations import latest
from callbench.corpus.manifest import load_manifest, revisions
from callbench.corpus.packs import read_packs
from callbench.erasure import places, steps
from callbench.erasure.subject import md5
from callbench.files import write_text
from callbench.stages.archive import run_early
from callbench.stages.context import context
from tests.erasure.office import CALL, WORD, Office, snapshot
from tests.quarterly.company import said
from tests.workspaces import Bench, calls


def test_nothing_of_the_call_is_left_and_nothing_else_is_lost(office, cli):
    marks, before, remote = office.marks(), office.manifest, office.root.with_name("remote")
    office.dvc("status")
    for name in ("agent-replies/bot.jsonl", "review-copies/a.wav", "playback-8765/0/mix.wav"):
        write_text(office.root / "work" / name, WORD)
    found = {name.split("/")[name.startswith("a workspace")] for name in office.traces(marks)}
    assert found >= {"data", "work", "reports", "archive", ".dvc", "outbox", "remote"}
    others = [call.call_id for call in before.calls if call.call_id != CALL]
    stored = {
        path: data
        for path, data in snapshot(office.root / "data/store").items()
        if path.parent.name.encode() not in marks
    }

    done = cli("forget", CALL)
    assert done.code == 0, done.err
    assert office.traces(marks) == []
    assert snapshot(office.root / "data/store") == stored
    assert all(latest(office.workspace, call_id, "first").by for call_id in others)
    assert [len(pack.calls) for pack in read_packs(office.workspace)] == [6, 6]
    assert len(list(office.root.glob("outbox/friday/*/*.wav"))) == 5
    assert len(list(office.root.glob("data/sent/*"))) == 5
    assert "not searched" not in done.out
    assert f"data/calls.csv lists {CALL}" in done.out
    assert done.out.count(f"held {CALL}") == 2
    # Another call's reference from before its correction, by way of the earlier archives.
    lines = (office.root / "erased/archives.txt").read_text().splitlines()
    hashes = set()
    for _, copy in map(str.split, lines):
        listed = json.loads((remote / "files/md5" / copy[:2] / copy[2:]).read_text())
        hashes.update(entry["md5"] for entry in listed)
    assert len(lines) == 3
    assert md5(said(others[0]).encode()) in hashes
    assert all((remote / "files/md5" / one[:2] / one[2:]).exists() for one in hashes)

    office.share()
    assert office.report()["call_ids"] == others
    page = (office.root / "reports/bakeoff.html").read_text()
    assert "Erased 1 call" in page
    assert date.today().isoformat() in page.partition("Changes to the holdout")[2]
    weighted = office.manifest.weighted(office.manifest.calls)
    assert sum(call.weight for call in weighted) == pytest.approx(6)
    assert sum(cell.sampled for cell in office.manifest.cells) == 5

    clone = office.clone("clone")
    clone.dvc("reproduce", force=True)
    assert (clone.root / "reports/bakeoff.html").read_text() == page
    assert not office.vendor.billed
    assert office.traces(marks) == []

    settled = snapshot(office.root.parent)
    assert cli("forget", CALL).code == 0
    assert snapshot(office.root.parent) == settled


def test_a_dry_run_a_wrong_id_and_a_refusal_change_nothing(office, cli, monkeypatch):
    write_text(office.root.with_name("remote") / "files/md5/ab/.4sFUCrO39.tmp", "a killed push")
    before = snapshot(office.root.parent)
    dry = cli("forget", CALL, "--dry-run")
    assert "remote 'team' has half-written" in dry.out
    assert dry.code == 0
    assert f"data/references/{CALL}.txt" in dry.out
    for typed in (CALL[:-1], CALL.upper(), "*"):
        wrong = cli("forget", CALL, typed)
        assert wrong.code == 2
        assert CALL in wrong.err
    assert cli("forget").code == 2
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)
    assert "Nothing was erased" in cli("forget", CALL).err
    assert snapshot(office.root.parent) == before
    assert cli("forget", CALL, "--yes").code == 0


def test_a_pack_that_comes_back_brings_in_its_other_calls_only(office, cli, tmp_path):
    marks, other = office.marks(), office.manifest.calls[-2].call_id
    back = tmp_path / "back"
    for call_id in (CALL, other):
        [draft] = office.root.glob(f"outbox/friday/*/{call_id}.txt")
        write_text(back / draft.name, f"{draft.read_text()} please")
    assert cli("forget", CALL).code == 0
    options = ("--by", "Bo", "--yes", "--reason", "typed again", "--accept", other)
    assert "Its call has been erased" in cli("references", "import", back, *options).out
    assert latest(office.workspace, other, "first").by == "Bo"
    assert office.traces(marks, office.root) == []


def test_it_never_runs_beside_the_pipeline(office, cli, monkeypatch):
    monkeypatch.setattr("dvc.lock.DEFAULT_TIMEOUT", 0.01)
    before = snapshot(office.root.parent)
    with Repo() as repo:
        stage = rwlock(
            repo.tmp_dir, repo.fs, "repro", [], [str(office.root / "work/screen")], False
        )
        for busy in (lock_repo(repo), stage, FileLock("data/store/.locks/deepgram")):
            with busy:
                assert "at work on this workspace" in cli("forget", CALL).err
    assert snapshot(office.root.parent) == before


def test_a_remote_out_of_reach_is_finished_later_even_with_the_originals_gone(office, cli):
    marks, remote = office.marks(), office.root.with_name("remote")
    away = remote.rename(remote.with_name("away"))
    office.without_originals()
    failed = cli("forget", CALL)
    assert failed.code == 2
    assert "The DVC remote 'team'" in failed.err
    assert office.traces(marks, office.root) == []
    away.rename(remote)
    assert cli("forget").code == 0
    assert office.traces(marks) == []
    assert [change.summary for change in office.manifest.changes].count("erased 1 call") == 1


@pytest.mark.parametrize(("module", "count"), [(steps, 30), (places, 200)])
def test_an_interrupted_erasure_is_finished_by_the_next(office, cli, monkeypatch, module, count):
    marks, delete, deleted = office.marks(), module.delete_file, []

    def interrupted(path):
        if len(deleted) == count:
            raise KeyboardInterrupt
        deleted.append(delete(path))

    with monkeypatch.context() as patch:
        patch.setattr(module, "delete_file", interrupted)
        stopped = cli("forget", CALL)
    assert stopped.code
    assert "cut short" in stopped.err
    if module is steps:
        assert "callbench forget" in cli("stage", "watch").err
    assert cli("forget").code == 0
    assert office.traces(marks) == []
    assert [change.summary for change in office.manifest.changes].count("erased 1 call") == 1
    assert load_manifest(office.root / "archive/holdout") == office.manifest


def test_a_stale_clone_is_stopped_and_then_cleaned_with_whatever_it_pushed(office, cli):
    marks, stale = office.marks(), office.clone("stale")
    stale.dvc("reproduce")
    assert cli("forget", CALL).code == 0
    office.push()
    stale.dvc("push")
    stale.git("pull")
    with chdir(stale.root):
        assert "callbench forget" in cli("stage", "watch").err
        assert cli("forget").code == 0
        stale.dvc("pull", allow_missing=True)
        assert cli("stage", "watch").code == 0
    assert stale.manifest == office.manifest
    assert office.traces(marks) == []


def test_a_fresh_clone_can_erase_what_another_pushed(office, cli):
    marks, clone = office.marks(), office.clone("clone")
    shutil.rmtree(office.root.with_name("remote") / "runs")
    with chdir(clone.root):
        assert cli("forget", CALL).code == 0
    assert clone.traces([WORD.encode(), marks[-1]], office.root.with_name("remote")) == []
    assert clone.traces(marks, clone.root) == []
    assert clone.manifest.changes[-1].summary == "erased 1 call"
    # With no run since, the next clone still gets all that cannot be made again.
    clone.push()
    assert len(list(clone.clone("next", allow_missing=True).root.glob("archive/store/*"))) == 5


def test_other_projects_in_the_same_cache_and_remote_keep_everything(office, cli, tmp_path):
    rows = calls(2)
    rows[0]["call_id"] = CALL  # another call, though its ID is the same
    bench = Bench.make(tmp_path / "other", rows, size=2, holdout=1)
    shutil.copytree(office.root / "expectations", bench.root / "expectations", dirs_exist_ok=True)
    shared = "[cache]\n    dir = ../../a workspace/.dvc/cache\n"
    (bench.root / ".dvc/config").write_text((office.root / ".dvc/config").read_text() + shared)
    bench.transcripts()
    other = Office(bench.root, None)
    other.share()
    # An empty file of the other project's, and a call of ours on which nobody spoke.
    write_text(other.root / "own/.gitignore", "!*.dvc\n")
    (other.root / "own/done.flag").touch()
    other.dvc("add", targets="own/done.flag")
    other.dvc("push")
    (office.root / f"data/second-pass/{CALL}.txt").write_text("")
    with context(office.workspace) as now:
        run_early(now)
    assert cli("forget", CALL).code == 0
    assert office.traces([WORD.encode()]) == []
    assert not other.dvc("status", cloud=True)
    assert set(other.dvc("status")) == {"watch"}


def test_the_call_is_never_drawn_again_under_any_name(office, cli):
    log = office.root / "data/calls.csv"
    [row] = [line for line in log.read_text().splitlines() if CALL in line]
    log.write_text(log.read_text() + row.replace(CALL, "renamed") + "\n")
    assert cli("forget", CALL).code == 0
    assert cli("holdout", "extend", "--calls", 1, "--reason", "more").code == 2
    assert cli("holdout", "retire", "--reason", "anew").code == 0
    drawn = {call.call_id for one in revisions(office.root / "data/holdout") for call in one.calls}
    assert len(drawn) == 5
    assert not drawn & {CALL, "renamed"}


def test_the_whole_holdout_can_be_erased_at_once(office, cli):
    ids = [call.call_id for call in office.manifest.calls]
    marks = [mark for call_id in ids for mark in office.marks(call_id)]
    assert cli("forget", *ids).code == 0
    assert office.traces(marks) == []
    assert cli("holdout", "show").out.count("erased 1 call") == 6
    assert cli("stage", "sample").code == 0
    assert "callbench holdout extend" in cli("stage", "watch").err
