import csv
import json
import shutil
from collections import Counter

import pytest

from callbench.analysis.review.marks import HARMS
from callbench.reports.review.names import page_stem
from tests.reports.review.folders import data_of, page_of, score_command, write_calls
from tests.workspaces import write_noise

CALL = {"ref": "pay fifteen dollars", "acme": "pay fifty dollars", "zeta": "pay fifteen dollars"}


@pytest.fixture
def scored(tmp_path, cli):
    write_calls(tmp_path, {"007.txt": CALL, "b.txt": CALL})
    assert cli(*score_command(tmp_path, "acme", "zeta")).code == 0
    return tmp_path / "out"


def test_the_pages_agree_with_the_report_on_real_calls(shared, tmp_path, cli):
    source, engines = shared / "corpora/earnings21", ["microsoft", "rev-kaldi"]
    (tmp_path / "ref").mkdir()
    shutil.copy(source / "references/4330115.nlp", tmp_path / "ref")
    hyps = [f"--hyp={name}={source / 'engines' / name}" for name in engines]
    cli(*score_command(tmp_path), *hyps, "--keywords", source / "keywords.txt")
    assert cli("review", tmp_path / "out").code == 0
    report = json.loads((tmp_path / "out/bakeoff.json").read_text())["engines"]
    data = data_of(page_of(tmp_path / "out", "4330115"))
    for name, errors, score in zip(data["engines"], data["errors"], data["scores"], strict=True):
        ops = Counter(error[1] for error in errors)
        counts = [report[name][kind] for kind in ("substitutions", "deletions", "insertions")]
        assert [ops[op] for op in "sdi"] == score[0] == counts
        assert sum(data["counted"]) == report[name]["ref_words"]
        for kind, bit in data["classes"].items():
            marked = sum(error[2] >> bit & 1 for error in errors)
            assert bool(marked) == bool(score[1][bit])
            assert kind in HARMS or marked == score[1][bit]


def test_calls_have_the_reports_pseudonyms(scored, cli):
    cli("review", scored)
    rows = csv.DictReader((scored / "review/calls.csv").read_text("utf-8-sig").splitlines())
    listed = data_of(scored / "review/index.html")["calls"]
    assert {c["id"]: c["pseudonym"] for c in listed} == {r["call_id"]: r["pseudonym"] for r in rows}


def test_odd_ids_get_names_that_any_disk_keeps_apart():
    ids = ["a", "A", "a/", "../a", "CON", "é", "è", "", "x" * 300, "x" * 301, "a.", "\ud800"]
    stems = [page_stem(call_id) for call_id in ids]
    assert len({stem.casefold() for stem in stems}) == len(ids)
    assert all(stem.replace("-", "").isalnum() and stem.isascii() for stem in stems)
    assert max(map(len, stems)) < 60


def test_a_call_that_is_no_longer_scored_leaves_nothing_behind(scored, tmp_path, cli):
    (tmp_path / "b.ulaw").write_bytes(bytes(range(256)) * 40)
    (tmp_path / "log.csv").write_text("call_id,audio\n007,\nb,b.ulaw\n")
    cli("review", scored, "--calls", tmp_path / "log.csv")
    (notes := scored / "review/calls/my notes.html").write_text("mine")
    assert len(list(scored.rglob(f"{page_stem('b')}*"))) == 2
    (tmp_path / "ref/b.txt").unlink()
    cli(*score_command(tmp_path, "acme", "zeta"))
    assert not list(scored.rglob(f"{page_stem('b')}*"))
    assert not (scored / "review/index.html").exists()
    (stale := page_of(scored, "c")).write_text("of a call that was never scored")
    cli("review", scored)
    assert not stale.exists()
    assert notes.exists() and page_of(scored, "007").exists()


def test_audio_is_found_through_the_log_that_score_had(tmp_path, cli, monkeypatch):
    write_calls(tmp_path, {"007.txt": CALL, "b.txt": CALL, "c.txt": CALL})
    write_noise(tmp_path / "é #1.wav", "a")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "log.csv").write_text("call_id,audio\n7,é #1.wav\nb,empty.wav\n", "utf-8")
    monkeypatch.chdir(tmp_path)
    cli("score", "--ref", "ref", "--hyp", "acme=acme", "--calls", "log.csv", "--out", "out")
    monkeypatch.chdir(tmp_path / "out")
    result = cli("review", ".")
    assert "no audio for 2 calls: b, c" in result.err
    out = tmp_path / "out"
    assert 'src="../../../%C3%A9%20%231.wav"' in page_of(out, "007").read_text("utf-8")
    assert "it is empty" in page_of(out, "b").read_text("utf-8")
    assert not (out / "review/audio").exists()


@pytest.mark.parametrize("file", ["ref/b.txt", "acme/b.txt"])
@pytest.mark.parametrize("text", ["pay sixty now", None])
def test_a_transcript_that_changed_since_scoring_is_refused(scored, tmp_path, cli, file, text):
    (tmp_path / file).write_text(text) if text else (tmp_path / file).unlink()
    result = cli("review", scored)
    assert result.code == 2 and "Score the transcripts again" in result.err


def test_a_wrong_folder_or_log_is_named(scored, tmp_path, cli):
    assert "no scores/run.json" in cli("review", tmp_path).err
    (tmp_path / "log.csv").write_text("call_id,audio\nother,a.wav\n")
    assert "the right log" in cli("review", scored, "--calls", tmp_path / "log.csv").err
    shutil.rmtree(tmp_path / "zeta")
    assert "no longer in" in cli("review", scored).err
    (scored / "scores/run.json").write_text("{")
    assert "damaged" in cli("review", scored).err


def test_a_blind_report_gets_blind_pages(tmp_path, cli):
    write_calls(tmp_path, {"a.txt": CALL, "b.txt": {"ref": "hello", "zeta": "hello"}})
    assert cli(*score_command(tmp_path, "acme", "zeta"), "--blind").code == 0
    cli("review", tmp_path / "out")
    report = json.loads((tmp_path / "out/bakeoff.json").read_text())
    index = data_of(tmp_path / "out/review/index.html")
    assert index["engines"] == report["verdict"]["ranking"]
    assert [sum(score[0]) for score in index["calls"][0]["scores"]] == [0, 1]
    pages = "".join(page.read_text("utf-8") for page in tmp_path.rglob("out/review/**/*.html"))
    assert "acme" not in pages and "zeta" not in pages


def test_workers_write_the_same_pages_as_one_process(tmp_path, cli, monkeypatch):
    write_calls(tmp_path, {f"{number}.txt": CALL for number in range(5)})
    cli(*score_command(tmp_path, "acme"))

    def built():
        shutil.rmtree(tmp_path / "out/review")
        assert cli("review", tmp_path / "out").code == 0
        return {page.name: page.read_bytes() for page in tmp_path.rglob("out/review/**/*.html")}

    alone = built()
    monkeypatch.setattr("callbench.analysis.workers._BATCH_S", 0)
    monkeypatch.setattr("callbench.analysis.workers.usable_cores", lambda: 2)
    assert built() == alone and len(alone) == 6
