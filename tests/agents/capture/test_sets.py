"""Building the synthetic set, and reading anyone's."""

import sys
import zlib
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
import soundfile
from pyarrow import parquet

from callbench.agents.capture import build
from callbench.agents.capture.ids import formats_of
from callbench.agents.capture.manifest import read_set
from callbench.agents.capture.recipes import Line, ListedIds, recipes
from callbench.audio import voices
from callbench.errors import InputError
from callbench.files import json_sha256
from callbench.hashes import Hashes
from tests.workspaces import write_noise


@pytest.fixture
def hum(monkeypatch):
    """A second of noise stands in for Piper, whose own test shows that it repeats."""

    def speak(text, voice, rate_hz, pace):
        rng = np.random.default_rng(zlib.crc32(f"{text}{voice}".encode()))
        return rng.uniform(-0.3, 0.3, int(rate_hz / pace)).astype(np.float32)

    monkeypatch.setattr(build, "speak", speak)
    monkeypatch.setattr(build, "load_voice", lambda voice: None)


def test_the_buckets_are_as_published_and_the_attempts_differ():
    cases = recipes(5, "code-words")
    lines = Counter((case.bucket, case.takes[0].line) for case in cases)
    assert lines == {
        ("clean", Line(False)): 15,
        ("light", Line(False, 20)): 7,
        ("light", Line(True)): 8,
        ("moderate", Line(True, 10)): 20,
        ("heavy", Line(True, 5, False, 0.05)): 25,
        ("severe", Line(True, -12, True, 0.55, 0.25)): 25,
    }
    assert len({case.bucket for case in cases[:15]}) > 2
    assert len({(case.bucket, case.takes[0].voice) for case in cases}) == 15
    for _, _, (first, second) in cases:
        assert first.pace > second.pace
        assert first.noise_seed != second.noise_seed
    assert {case.value for case in cases} < ListedIds(5).ids
    assert not any(" as in " in case.takes[0].text for case in recipes(5, "letters"))


def test_a_seed_keeps_its_store_keys_so_that_nobody_pays_again():
    keys = [take.sha256 for case in recipes(101, "code-words") for take in case.takes]
    assert json_sha256(keys)[:16] == "2bc59718f3fc9b3b"


def test_one_seed_gives_the_same_bytes_in_any_folder_on_any_cores(hum, cli, tmp_path, monkeypatch):
    for name, cores in (("a", 1), ("b/c d", 3)):
        monkeypatch.setattr(build, "usable_cores", lambda cores=cores: cores)
        assert cli("capture", "build", "--out", tmp_path / name, "--seed", 4).code == 0
    assert Hashes().tree(tmp_path / "a") == Hashes().tree(tmp_path / "b/c d")
    found = read_set(tmp_path / "a", Hashes())
    assert (len(found.cases), len(found.clips), found.seeds) == (100, 200, (4,))
    samples, rate_hz = soundfile.read(next(c for c in found.cases if c.severe).clips[0].path)
    assert rate_hz == 8000
    assert 0.4 < np.mean(samples == 0) < 0.7


@pytest.mark.parametrize("name", ["cases.csv", "set.json"])
def test_building_overwrites_no_file_of_the_users(hum, cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "would be overwritten" in cli("capture", "build", "--out", tmp_path).err
    assert (tmp_path / name).read_text() == "mine"


def test_without_piper_nothing_is_written_and_the_extra_is_named(cli, tmp_path, monkeypatch):
    voices.load_voice.cache_clear()
    monkeypatch.setitem(sys.modules, "piper", None)
    result = cli("capture", "build", "--out", tmp_path / "set", "--seed", 1)
    assert (result.code, list(tmp_path.iterdir())) == (2, [])
    assert "pip install '.[voices]'" in result.err


@pytest.fixture
def own(tmp_path):
    for name in "abc":
        write_noise(tmp_path / f"clips/{name}.wav", name)

    def read(text, encoding="utf-8", **known):
        (tmp_path / "my clips.csv").write_bytes(text.encode(encoding))
        return read_set(tmp_path, Hashes(), **known).cases

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("audio,id,bucket\nclips/a.wav,SX1185,clean\nclips/b.wav,,severe\n", "utf-8"),
        (
            "Checked by QA\r\n\r\nID;File name;Verified ID;Quality\r\n"
            "1;clips\\a.wav; sx-1185 ;Clean\r\n;;;\r\n2;clips\\b.wav;N/A;Unintelligible.\r\n",
            "utf-16",
        ),
    ],
)
def test_a_table_reads_alike_however_it_is_saved(own, text, encoding):
    found = [(c.value, c.bucket, c.clips[0].path.name) for c in own(text, encoding)]
    assert found == [("SX1185", "clean", "a.wav"), ("", "severe", "b.wav")]


def test_formats_are_the_same_for_every_case_and_zeros_are_kept(own):
    cases = own("audio,id\nclips/a.wav,0042\nclips/b.wav,X17\nclips/c.wav,1185.0\nclips/a.wav,0042")
    assert [case.value for case in cases] == ["0042", "X17", "1185"]
    assert {case.expected.formats for case in cases} == {("9999", "A99")}


@pytest.mark.parametrize(
    ("values", "formats"),
    [
        ("SX11 TD78 4417", ["9999", "AA99"]),
        ("K7P2 QX4B 8HHA", ["****"]),
        ("K7P2 KP72 ZZ11 Z1111 Z2222 4444 5555 Z222", ["9999", "A9*9", "A9999", "AA99"]),
    ],
)
def test_formats_taken_from_the_ids_give_away_no_single_answer(values, formats):
    assert formats_of(values.split()) == formats


def test_a_table_may_be_parquet_as_the_readers_remedy_says(own, tmp_path):
    table = pa.table({"audio": ["clips/a.wav"], "id": [1185], "bucket": ["clean"]})
    parquet.write_table(table, tmp_path / "clips.parquet")
    assert [(c.value, c.bucket) for c in read_set(tmp_path, Hashes()).cases] == [("1185", "clean")]


@pytest.mark.parametrize(
    ("rows", "known", "message"),
    [
        ("clips/a.wav,", {}, "row 2 has no ID"),
        ("clips/z.wav,12", {}, "row 2: cannot read"),
        ("~z.wav,12", {}, "row 2: cannot read"),
        ("clips/a.wav,1.23457E+11", {}, "spreadsheet has rounded"),
        ("clips/a.wav,42", {"formats": ["9999"]}, "dropped zeros"),
        ("clips/a.wav,SX1185", {"checksum": "luhn"}, "fails the luhn check"),
        ("clips/a.wav,12\nclips/a.wav,13", {}, "row 3 has the audio of row 2"),
        ("clips/a.wav,12,clips/a.wav", {}, "first clip again"),
        ("clips/a.wav,Ж12", {}, "letters A to Z"),
        ("", {}, "no row with an ID"),
    ],
)
def test_a_fault_in_the_table_is_named(own, rows, known, message):
    with pytest.raises(InputError, match=message):
        own(f"audio,id,repeat\n{rows}\n", **known)


def test_a_list_of_valid_ids_is_read_as_typed_and_must_hold_the_answers(own, tmp_path):
    listed = tmp_path / "valid.txt"
    listed.write_text("Order\r\nsx-1185,\r\n\r\nTD 7874\r\n")
    [case] = own("audio,id\nclips/a.wav,SX1185", valid_ids=listed)
    assert {"SX1185", "TD7874"} < case.expected.valid_ids
    with pytest.raises(InputError, match="not among the valid IDs"):
        own("audio,id\nclips/a.wav,SX1186", valid_ids=listed)
