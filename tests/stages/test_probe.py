"""Probes in a workspace, from the estimate to the report."""

import json
import shutil

import pytest

from callbench.config.settings import Settings
from callbench.hashes import Hashes
from callbench.stress.clips import CLASSES
from callbench.stress.plan import rounds
from tests.engines.servers import Reply
from tests.workspaces import write_noise


@pytest.fixture
def bench(bench):
    bench.set("probes", enabled=True, clips_per_class=1)
    return bench


def program(bench, script, name="own", **settings):
    (bench.root / "engine.sh").write_text(f"echo >> asked\n{script}\n")
    entry = {"kind": "command", "command": "sh engine.sh {audio}", "retry_wait_s": 0.001}
    bench.set("engines", **{name: entry | settings})


def asked(bench):
    return len((bench.root / "asked").read_text())


def cells(bench, own=False):
    rows = bench.report()["probes"]["rows"]
    return {row["probe_class"]: row["engines"] for row in rows if row["own"] == own}


def emailed(bench):
    return "".join(path.read_text() for path in bench.root.glob("reports/*.[hj]*"))


def test_the_grid_shows_shipped_text_escaped_and_keeps_own_text_at_home(bench, repro, cli):
    # Calls and the user's clip are a moment long.
    long = '[ "$(wc -c < "$1")" -gt 9000 ]'
    program(bench, f'if {long}; then echo "Thanks & bye Tom{" ha" * 99}"; else echo Okafor; fi')
    write_noise(bench.root / "data/probes/typing/mrs-adeyemi.wav", "own")
    bench.set("probes", folder="data/probes")
    assert repro().code == 0
    assert set(cells(bench)) == {None, *CLASSES}
    assert list(cells(bench)["silence"]) == ["own"]
    wrong = {"count": 8, "total": 8, "rate": 1, "low": pytest.approx(0.6756, abs=1e-4), "high": 1}
    assert cells(bench)[None]["own"]["wrong"] == wrong
    assert cells(bench, own=True)["typing"]["own"]["faults"] == {"invented": 1}
    page = (bench.root / "reports/bakeoff.html").read_text()
    assert "Not measured for good and poor" in page
    assert "“under 0.5%” needs 765 independent clips" in page
    assert "Thanks &amp; bye […] ha" in page
    assert not any(text in emailed(bench).lower() for text in ("okafor", "adeyemi", " ha" * 60))
    review = (bench.root / "reports/review/probes.csv").read_text()
    assert all(text in review for text in ("Okafor", "adeyemi", " ha" * 99))

    # As in a clone, which has only the archive.
    before, stamp = asked(bench), (bench.root / "work/watch/probes/own.json").read_text()
    for folder in ("data/store", "data/probes", "work/probe-clips"):
        shutil.rmtree(bench.root / folder)
    assert cli("stage", "watch").code == cli("stage", "probe", "own").code == 0
    assert asked(bench) == before
    assert (bench.root / "work/watch/probes/own.json").read_text() == stamp


def test_probes_count_in_the_estimate_and_the_budget(bench, cli):
    program(bench, "echo hello", usd_per_minute=3)
    assert "10 calls and 14 probes" in cli("cost").err
    # 261 s of probes, and a second for each call.
    assert "about $13.55, and the budget is $10.00" in cli("stage", "transcribe", "own").err
    assert cli("stage", "probe", "own").code == 2
    assert not (bench.root / "asked").exists()
    bench.set("probes", runs=2, detector="all")
    assert "and 42 probes" in cli("cost").err
    program(bench, "echo hola", language="es")
    assert "and 24 probes" in cli("cost").err
    bench.set("probes", enabled=False)
    assert "probe" not in cli("cost").err


@pytest.mark.parametrize("reply", [Reply(400), Reply(500), Reply(200, {"unheard": "of"})])
def test_a_vendor_that_refuses_every_probe_stops_nothing_and_is_not_clean(bench, rig, cli, reply):
    vendor = rig("deepgram", calls=0)
    bench.set("engines", vendor=vendor.entry(approved=False))
    assert "approved: true" in cli("stage", "probe", "vendor").err
    assert not vendor.service.log

    bench.set("engines", vendor=vendor.entry())
    bench.set("probes", clips_per_class=0, folder="clips")
    for number in range(6):
        write_noise(bench.root / f"clips/{number}.wav", str(number))
    vendor.service.fault = lambda *_: reply
    result = cli("stage", "probe", "vendor")
    assert result.code == 0
    assert "no answer to 6 probes" in result.err
    results = json.loads((bench.root / "work/probes/vendor.json").read_text())
    assert [one["judgement"] for one in results] == [None] * 6

    vendor.service.fault = lambda *_: None
    assert "asks again for 6 probes" in cli("retry", "vendor").err
    assert "no answer" not in cli("stage", "probe", "vendor").err


def test_runs_tell_fixed_failures_from_random_and_a_detector_is_paired(bench, repro):
    # Only the two 8 s clips always get text. The 12 s one does once, and the 15 s one is refused.
    program(
        bench,
        """case $(( $(wc -c < "$1") / 16000 )) in
        0) echo please send the new card;; 8) echo call Okaphor;; 15) exit 1;;
        12) [ -e once ] || echo bye; touch once;; 3) echo you;; esac""",
        vocabulary=["Okafor"],
    )
    entry = json.loads((bench.root / "params.yaml").read_text())["engines"]["own"]
    bench.set("engines", gated=entry | {"treatment": "remove_silence"})
    bench.set("probes", runs=2)
    assert repro().code == 0
    found = bench.report()["probes"]
    refused = cells(bench)["hold_music"]["own"]
    assert (refused["unanswered"], refused["wrong"]["rate"]) == (1, None)
    # Two with text, and five with speech for which nothing was written.
    runs = {"runs": 2, "clips": 13, "always_wrong": 7, "sometimes_wrong": 1, "wers": [1, 1]}
    assert found["runs"]["own"] == runs
    (pair,) = found["detector"]
    assert (pair["without_entry"], pair["with_entry"]) == ("own", "gated")
    sides = (pair[side]["no_speech"] for side in ("without", "with_detector"))
    assert [(side["count"], side["total"]) for side in sides] == [(3, 7), (0, 7)]
    assert pair["calls"] == bench.report()["experiments"][0]["overall"]
    assert "Okaphor" not in emailed(bench)
    assert "bye" in [one["text"] for one in found["written"]["own"]]


@pytest.mark.parametrize("off", [False, "off", "No", {"enabled": False}])
def test_one_setting_turns_them_off(off):
    engines = {"one": {"kind": "files", "path": "one"}}
    assert Settings(engines=engines).probes.enabled
    assert not Settings(engines=engines, probes=off).probes.enabled


def test_whispers_detector_is_switched_unasked_and_a_vendors_is_not(bench, rig):
    tiny = {"kind": "whisper", "model": "openai/whisper-tiny"}
    entries = {"on": tiny, "off": tiny | {"vad": False}, "vendor": rig("deepgram", 0).entry()}
    bench.set("engines", **entries)
    bench.set("probes", clips_per_class=2)
    on, off, vendor = (rounds(bench.workspace, name, Hashes()) for name in entries)
    assert [one.switched for one in (*on, *vendor)] == [None, "vad", None]
    stems = [{request.stem for request in one.requests.values()} for one in (on[1], off[0])]
    assert len(stems[0]) == len(CLASSES)
    assert stems[0] < stems[1]
