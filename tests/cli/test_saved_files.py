"""The commands, on folders as people keep them."""

import json
from unicodedata import normalize

import pytest

from tests.workspaces import write_noise

STRAYS = [".DS_Store", "._007.txt", "Thumbs.db", "~$007.docx", ".~lock.8.docx#", "8.txt~"]


@pytest.fixture
def root(tmp_path, monkeypatch):
    (root := tmp_path / "Mes données").mkdir()
    monkeypatch.chdir(root)
    cafe = normalize("NFD", "café 1")
    for folder, names, said, encoding in [
        ("ref", ["007", "007 (1)", "8", cafe], "the café is open", "utf-16"),
        ("hyp", ["7", "007 (1)", "8.txt", "café 1"], "the café is closed", "cp1252"),
    ]:
        (root / folder).mkdir()
        for name in names:
            (root / folder / f"{name}.txt").write_bytes(f"{said}\r\n".encode(encoding))
    for name in ("007", "8", cafe):
        write_noise(root / "audio" / f"{name}.wav", name)
    for folder in ("ref", "hyp", "audio"):
        for name in STRAYS:
            (root / folder / name).write_bytes(b"\0\1")
    rows = "Call ID;Audio\r\n7.0;audio\\007.wav\r\n8.0;audio\\8.wav\r\ncafé 1;audio\\café 1.wav\r\n"
    (root / "calls.csv").write_bytes(rows.encode("cp1252"))
    return root


def test_score_counts_each_call_once_and_finds_its_audio(cli, root):
    result = cli("score", "--ref", "ref", "--hyp", "e=hyp", "--calls", "calls.csv", "--out", "out")
    report = json.loads((root / "out/bakeoff.json").read_text("utf-8"))
    assert report["call_ids"] == ["007", "8", "café 1"]
    assert (report["engines"]["e"]["wer"], report["engines"]["e"]["failed"]) == (0.25, 0)
    assert "copies of other references: 007 (1)" in result.err
    assert "Audio not" not in result.err


def test_agreement_counts_each_call_once(cli, root):
    found = json.loads(cli("agreement", "ref", "hyp", "--json").out)
    assert (found["call_ids"], found["disagreement"]) == (["007", "8", "café 1"], 0.25)


def test_audio_takes_a_folder_or_all_its_files(cli, root):
    for given in ([root / "audio"], [p for p in (root / "audio").iterdir() if p.suffix != ".txt~"]):
        result = cli("audio", *given, "--json")
        assert (result.code, len(json.loads(result.out))) == (0, 3)
