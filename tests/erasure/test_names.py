"""Telling an erased call's files from those of calls with a like ID or the same recording."""

import json
import shutil
from pathlib import Path

import pytest

from callbench.corpus.erased import Erasure, call_key, write_mark
from callbench.corpus.manifest import load_manifest
from callbench.corpus.packs import export_pack
from callbench.erasure.places import tree_hash
from callbench.files import write_text
from callbench.formats.draft_mark import Mark
from tests.workspaces import calls, run_in

ODD = ["7", "007", "a/b #1", "Müller", "müller", ".x", "7.abcdef01"]


def test_each_call_takes_only_its_own_files(bench, cli):
    made = bench(named(*ODD))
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


def named(*ids):
    return [row | {"call_id": c} for row, c in zip(calls(len(ids)), ids, strict=True)]


@pytest.mark.parametrize("other", ["007", "7.0", "7.wav", "%37"])
def test_a_call_with_no_file_does_not_take_that_of_a_like_id(bench, cli, other):
    made = bench(named("7", other))
    made.draw()
    theirs = made.workspace.references / f"{other}.txt"
    theirs.write_text("hello")
    assert cli("forget", "7").code == 0
    assert theirs.exists()


def test_an_earlier_erasure_has_no_claim_on_a_file_that_is_now_another_calls(bench, cli):
    made = bench(named("7", "007", "8"))
    made.draw()
    assert cli("forget", "7").code == 0
    (made.workspace.references / "7.txt").write_text("007, saved without its zeros")
    assert cli("forget", "8").code == 0
    assert (made.workspace.references / "7.txt").exists()


def test_a_file_outside_is_neither_deleted_nor_left_to_pass_for_another_calls(bench, cli, tmp_path):
    made = bench(named("7", "007"))
    made.set("engines", good={"kind": "files", "path": "../sent"})
    made.draw()
    write_text(tmp_path / "sent/7.txt", "hello")
    assert "7.txt would pass for" in cli("forget", "7").err
    assert made.ids() == ["007", "7"]
    write_text(tmp_path / "sent/007.txt", "hello")
    assert cli("forget", "7").code == 0
    assert len(list(tmp_path.glob("sent/*"))) == 2


@pytest.mark.parametrize("ids", [("7", "2~7"), ("x" * 130 + "a", "x" * 130 + "b")])
@pytest.mark.parametrize("gone", [0, 1])
def test_a_pack_keeps_the_files_of_a_call_with_a_like_name(bench, cli, ids, gone):
    made = bench(named(*ids))
    made.draw()
    pack, record = export_pack(made.workspace, made.manifest.calls, "first", made.root / "out")
    kept = 1 + [sent.call_id for sent in record.calls].index(ids[1 - gone])
    assert cli("forget", ids[gone]).code == 0
    [draft] = pack.glob("1-do-first/*.txt")
    assert draft.read_text().startswith(str(Mark(record.pack_id, kept)))
    assert [path.stem for path in pack.glob("1-do-first/*.wav")] == [draft.stem]


def test_a_mark_from_a_clone_that_never_drew_the_call_gains_its_recording(bench, cli):
    made = bench(calls(2))
    made.transcripts()
    assert cli("stage", "transcribe", "good").code == 0
    write_mark(made.workspace, Erasure(date="2026-05-01", call=call_key("001")))
    assert cli("forget").code == 0
    assert len(list(made.root.glob("data/store/*/*.json"))) == 1
    assert made.manifest.changes[-1].date == "2026-05-01"


def test_a_mark_of_format_1_keeps_its_call_out_of_a_draw(bench):
    made = bench(calls(2))
    key = "c3458a89ae64e23a545bddc8e3bbd069a7cc1f727871a2eb11b7ea9155a767e5"
    mark = {"version": 1, "date": "2027-01-02", "call": key, "recordings": []}
    (made.root / "erased").mkdir()
    (made.root / "erased/mark.json").write_text(json.dumps(mark))
    assert [call.call_id for call in made.draw().calls] == ["000"]
