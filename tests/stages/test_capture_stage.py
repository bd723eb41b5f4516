"""ID capture in a workspace, from the estimate to the report."""

import json
import shutil

import pytest

from callbench.agents.capture import build
from callbench.config.capture import CaptureSet
from callbench.files import write_text
from tests.agents.capture.rig import MIXED, asked, write_set


def test_own_clips_reach_the_report_without_their_ids_and_are_paid_for_once(bench, repro, cli):
    entry = write_set(bench.root / "data/ids", MIXED)
    script = bench.root / "data/engine.sh"
    script.write_text(script.read_text().strip() + """ || echo '{"text": "a", "segments": []}'""")
    bench.set("engines", own=entry)
    bench.set("capture", orders={"clips": "data/ids", "format": "AA9999"})
    assert "10 calls and 11 spoken IDs" in cli("cost").err
    assert repro().code == 0
    found = bench.report()["capture"]["orders"]
    buckets = found["engines"]["own"]["policies"]["pooled"]["performance"]["buckets"]
    assert [one["wrong_commit"]["count"] for one in buckets.values()] == [0, 1, 1]
    assert not found["unfit_for_production"]
    page = (bench.root / "reports/bakeoff.html").read_text()
    assert "With own it committed IDs from unintelligible audio" in page
    assert "Not measured for good and poor" in page
    assert not any("SX118" in path.read_text() for path in bench.root.glob("reports/*.[hj]*"))

    stamp = bench.root / "work/watch/capture/orders.json"
    before = asked(bench.root / "data"), stamp.read_text()
    assert cli("stage", "watch").code == cli("stage", "capture", "orders").code == 0
    assert (asked(bench.root / "data"), stamp.read_text()) == before
    table = bench.root / "data/ids/cases.csv"
    table.write_text(table.read_text().replace(",SX1186,", ",SX1185,"))
    assert cli("stage", "watch").code == 0
    assert stamp.read_text() != before[1]


def test_synthetic_clips_are_costed_before_they_exist_and_guarded(bench, rig, cli):
    vendor = rig("deepgram", calls=0)
    bench.set("engines", vendor=vendor.entry(approved=False, usd_per_minute=1))
    bench.set("capture", ids=None)
    assert "10 calls and 400 spoken IDs" in cli("cost").err
    assert "approved: true" in cli("stage", "capture", "ids").err
    bench.set("engines", vendor=vendor.entry(usd_per_minute=1))
    assert "the budget is $10.00" in cli("stage", "capture", "ids").err
    assert not vendor.service.log
    assert not (bench.root / "work/capture-clips").exists()
    bench.set("capture", ids={"engines": "good"})
    assert "'good' is no engine that callbench can call" in cli("cost").err


def test_stored_synthetic_clips_are_not_made_again(bench, cli, monkeypatch):
    from callbench.engines.local import Local
    from callbench.formats.stored import Outcome, Response

    made = []
    reply = Outcome([Response({"text": "Hi", "segments": [{"text": "Hi", "avg_logprob": -1}]})])
    monkeypatch.setattr(build, "load_voice", lambda voice: None)
    monkeypatch.setattr(build, "_write", lambda _, path: made.append(write_text(path, "")))
    monkeypatch.setattr(Local, "start", lambda self: None)
    monkeypatch.setattr(Local, "transcribe", lambda self, recording: reply)
    bench.set("engines", local={"kind": "whisper", "model": "base"})
    bench.set("capture", ids={"tune_seed": None})
    assert cli("stage", "capture", "ids").code == 0
    shutil.rmtree(bench.root / "work/capture-clips")
    assert cli("stage", "capture", "ids").code == 0
    assert len(made) == 200
    found = json.loads((bench.root / "work/capture/ids/findings.json").read_text())
    assert (found["tuning_cases"], found["unfit_for_production"]) == (50, True)


@pytest.mark.parametrize(
    "entry", [{"seeds": 1}, {"seeds": [5, 5]}, {"clips": "a", "seeds": 2}, {"format": "A9"}]
)
def test_settings_that_mix_kinds_or_judge_on_the_tuning_seed_are_refused(entry):
    with pytest.raises(ValueError, match=r"comes twice|is for"):
        CaptureSet(**entry)
