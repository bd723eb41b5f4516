"""Telling an erased call's files from those of calls with a like ID or the same recording."""

import json
import shutil
from pathlib import Path

import pytest

from callbench.corpus.manifest import load_manifest
from callbench.erasure.places import tree_hash
from tests.workspaces import Bench, calls, run_in

ODD = ["7", "007", "a/b #1", "Müller", "müller", ".x", "7.abcdef01"]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    def make(rows, **sample):
        bench = Bench.make(tmp_path / "w", rows, **{"size": len(rows), "holdout": 1} | sample)
        for suite in bench.root.glob("expectations/*.json"):
            suite.write_text(json.dumps({"name": suite.stem, "expectations": []}))
        monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "indexes"))
        monkeypatch.chdir(bench.root)
        return bench

    return make


def test_each_call_takes_only_its_own_files(bench, cli):
    made = bench([row | {"call_id": c} for row, c in zip(calls(len(ODD)), ODD, strict=True)])
    names = dict(
        zip(ODD, ["7", "007", "a%2Fb%20%231", "Müller", "müller", "%2Ex", ODD[-1]], strict=True)
    )
    for name in names.values():
        for suffix in (".txt", ".pdf"):
            (made.workspace.references / f"{name}{suffix}").write_text("hello")
    made.draw()
    for call_id in ODD:
        assert cli("forget", call_id).code == 0
        del names[call_id]
        left = {path.name for path in made.workspace.references.iterdir()}
        assert left == {f"{name}{suffix}" for name in names.values() for suffix in (".txt", ".pdf")}
        copies = {f"audio/{path.name}" for path in made.root.glob("data/holdout/audio/*")}
        assert copies == {call.audio for call in made.manifest.calls}
        assert set(made.ids()) == names.keys()


def test_a_reference_named_without_its_zeros_goes_and_an_unsampled_call_can_be_erased(bench, cli):
    made = bench(calls(3))
    (made.workspace.references / "1.txt").write_text("hello")
    assert "Did you mean '001'" in cli("forget", "1").err
    assert cli("forget", "001").code == 0
    assert not any(made.workspace.references.iterdir())
    assert [call.call_id for call in made.draw().calls] == ["000", "002"]


def test_a_call_with_the_same_recording_keeps_it_until_it_is_erased_too(bench, cli):
    rows = calls(3, caller_id=lambda i: "4155550100" if i != 1 else "")
    rows[1]["audio"] = rows[0]["audio"]
    made = bench(rows)
    made.transcripts()
    (made.root / "data/good/000.txt").write_text("xylophonia")
    assert cli("stage", "transcribe", "good").code == 0
    done = cli("forget", "000")
    assert "stay, for 001" in done.out
    assert "same caller is on 002" in done.out
    stored = [path.read_text() for path in made.root.glob("data/store/*/*.json")]
    assert len(stored) == 2
    assert "xylophonia" not in "".join(stored)
    assert "0 to transcribe" in cli("stage", "transcribe", "good").err
    assert cli("forget", "001").code == 0
    assert len(list(made.root.glob("data/store/*/*.json"))) == 1


def test_a_manifest_of_format_1_can_be_erased_from(bench, cli):
    made = bench(calls(1))
    [frozen] = {p.parent for p in Path(__file__).parents[1].glob("corpus/format-1/**/manifest-*")}
    before = load_manifest(shutil.copytree(frozen, made.workspace.holdout))
    assert cli("forget", before.calls[0].call_id).code == 0
    assert made.manifest.calls == before.calls[1:]


def test_a_folder_is_hashed_as_dvc_hashes_it():
    from dvc_data.hashfile.tree import Tree

    files = {"b/ü.txt": "0" * 32, "a.b/c": "1" * 32, "a/c": "2" * 32}
    theirs = Tree.from_list([{"relpath": name, "md5": oid} for name, oid in files.items()])
    theirs.digest()
    assert tree_hash(files) == theirs.oid


def test_a_reference_that_git_tracks_is_named_as_left_in_its_history(bench, cli):
    made = bench(calls(2))
    made.transcripts()
    run_in(made.root, "git", "add", "-f", "data/references")
    assert "Git's history has data/references/001.txt." in cli("forget", "001").out
    shutil.rmtree(made.root / ".git")
    assert cli("forget", "000").code == 0


def test_a_vendors_file_is_not_left_to_pass_for_another_calls(bench, cli):
    made = bench([row | {"call_id": c} for row, c in zip(calls(2), ("7", "007"), strict=True)])
    made.transcripts()
    (made.root / "data/good/007.txt").unlink()
    assert "data/poor/7.txt" in cli("forget", "7").out
    assert [path.name for path in made.root.glob("data/good/*")] == []
    assert len(list(made.root.glob("data/poor/*"))) == 2


def test_a_mark_of_format_1_keeps_its_call_out_of_a_draw(bench):
    made = bench(calls(2))
    key = "c3458a89ae64e23a545bddc8e3bbd069a7cc1f727871a2eb11b7ea9155a767e5"
    mark = {"version": 1, "date": "2027-01-02", "call": key, "recordings": []}
    (made.root / "erased").mkdir()
    (made.root / "erased/mark.json").write_text(json.dumps(mark))
    assert [call.call_id for call in made.draw().calls] == ["000"]
