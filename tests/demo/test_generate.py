import csv
import json
import re
from collections import Counter
from itertools import permutations

import pytest

from callbench.audio.check import check_audio
from callbench.formats.transcripts import read_transcript
from demo.generate import HERE, LATER_FOLDER, read_scripts, write_call
from demo.second_pass import write_second_pass

DATA = HERE.parent / "data"
SCRIPTS = read_scripts()
each_call = pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.call_id)


@pytest.fixture(scope="module")
def log():
    """The bake-off's rows, then the later quarter's."""
    rows = []
    for folder in (DATA, DATA / LATER_FOLDER):
        with (folder / "calls.csv").open(newline="") as file:
            rows += [row | {"audio": folder / row["audio"]} for row in csv.DictReader(file)]
    return rows


def test_the_log_lists_every_script_as_synthetic(log):
    assert [(row["call_id"], row["caller_id"], row["synthetic"]) for row in log] == [
        (script.call_id, script.caller_id, "true") for script in SCRIPTS
    ]


def test_both_quarters_have_much_the_same_unequal_traffic(log):
    third, fourth = (
        Counter((r["direction"], r["line"]) for r in log if (r["started_at"] > "2026-10") == later)
        for later in (False, True)
    )
    assert [(count, fourth[cell]) for cell, count in sorted(third.items())] == [
        *((10, 7), (6, 4)),
        *((4, 3), (4, 2)),
    ]


def test_callers_have_numbers_kept_for_fiction_and_some_ring_again(log):
    callers = Counter(row["caller_id"] for row in log)
    assert callers.pop("withheld") == 1
    assert all(re.fullmatch(r"\+120255501\d\d", caller) for caller in callers)
    assert list(callers.values()).count(2) == 3


def test_the_demo_stays_under_8_mb(log):
    assert sum(row["audio"].stat().st_size for row in log) < 8_000_000


@each_call
def test_the_reference_is_the_script_in_spoken_form(script):
    reference = read_transcript(script.folder(DATA) / "references" / f"{script.call_id}.stm")
    for channel, speaker in enumerate(("agent", "caller")):
        said = " ".join(re.findall(rf"(?m)^{speaker}\+?: (.*)", script.talk)).split()
        words = [word for word in reference.words() if word.channel == channel]
        assert [word.text for word in words] == said
        assert {word.speaker for word in words} == {speaker}
    assert re.fullmatch(r"[A-Za-z',.? ]+", reference.text)


@each_call
def test_the_audio_holds_the_band_that_the_script_asks_for(script):
    facts = check_audio(*script.folder(DATA).glob(f"audio/{script.call_id}.*"))
    assert facts.rate_hz == (8_000 if script.recording == "narrow" else 16_000)
    expected = ("wide" if script.recording == "wide" else "narrow", script.recording == "upsampled")
    assert [(channel.band, channel.upsampled) for channel in facts.channels] == [expected] * 2


@pytest.mark.enable_socket  # downloads two voices
def test_one_seed_gives_the_same_bytes(tmp_path):
    pytest.importorskip("piper")

    def made(folder, seed):
        row = write_call(SCRIPTS[5], tmp_path / folder, seed)
        reference = tmp_path / folder / "references" / f"{row['call_id']}.stm"
        return (tmp_path / folder / row["audio"]).read_bytes(), reference.read_bytes()

    assert made("first", 1) == made("again", 1) != made("other", 2)


def test_the_second_pass_is_the_generators_and_says_that_it_is_simulated(tmp_path, cli):
    assert cli("init", tmp_path, "--demo").code == 0
    data = tmp_path / "data"
    copied = {path.name: path.read_bytes() for path in data.glob("second-pass/*")}
    write_second_pass(data)
    assert copied == {path.name: path.read_bytes() for path in data.glob("second-pass/*")}
    for folders in permutations((data / "references", data / "second-pass")):
        assert "24 calls, from a simulated second pass" in cli("agreement", *folders).out
        assert 0.01 < json.loads(cli("agreement", *folders, "--json").out)["disagreement"] < 0.05
