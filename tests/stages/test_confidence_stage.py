import json
import shutil

import pytest

from callbench.config.settings import load_settings
from callbench.errors import InputError
from tests.confident import SAID, ctm

COSTS = {"wrong": 20, "repeat": 1, "human": 4}


def findings(bench):
    return json.loads((bench.root / "work/confidence/findings.json").read_text())


def test_the_report_judges_contenders_on_the_weighted_holdout(bench, repro, cli):
    shutil.rmtree(bench.root / "data/holdout")
    bench.set("sample", size=12, holdout=0.5, allocation="equal")
    drawn = bench.draw()
    for folder in ("references", "good", "poor"):
        for path in (bench.root / "data" / folder).iterdir():
            path.unlink()
    for call in drawn.calls:
        # On landlines, which are a quarter of the traffic, it is surest when it is wrong.
        cocky = call.part == "holdout" and call.cell == ("landline",)
        heard = ctm(lambda score, cocky=cocky: 0.99 if cocky and score < 0.5 else score)
        (bench.root / f"data/good/{call.call_id}.ctm").write_text(heard)
        for folder in ("references", "poor"):
            (bench.root / f"data/{folder}/{call.call_id}.txt").write_text(SAID)
    bench.set("engines", trying={"kind": "files", "path": "data/good", "trial": True})
    bench.set("confidence", costs=COSTS)
    result = repro()
    assert result.code == 0, result.err
    found = bench.report()["confidence"]
    assert (list(found["engines"]), found["without_confidence"]) == (["good"], ["poor"])
    assert (found["holdout_calls"], found["mix"]["calls"]) == (6, 6)
    thresholds = found["engines"]["good"]["thresholds"]
    assert thresholds["commit_from"] == 0.9
    assert thresholds["result"]["wrong_commits"]["rate"] == pytest.approx(1 / 4 / 8)
    page = (bench.root / "reports/bakeoff.html").read_text("utf-8")
    assert "0.6 to under 0.9" in page

    watched = bench.root / "work/watch/confidence.json"
    before = watched.read_text()
    bench.set("confidence", costs=COSTS | {"wrong": 30})
    assert cli("stage", "watch").code == 0
    assert watched.read_text() != before
    bench.set("confidence", enabled=False)
    assert cli("stage", "confidence").code == 0
    assert findings(bench) is None


def test_the_report_has_no_section_when_no_engine_gives_confidence(bench, repro):
    assert "no engine gives any" in repro().err
    assert bench.report()["confidence"] is None


def settings(tmp_path, text):
    path = tmp_path / "params.yaml"
    path.write_text(f"engines: {{a: {{kind: files, path: a}}}}\nconfidence: {text}\n")
    return load_settings(path).confidence


@pytest.mark.parametrize("switch", ["false", "off", "No"])
def test_it_turns_off_as_probes_do(tmp_path, switch):
    assert not settings(tmp_path, switch).enabled


def test_thresholds_take_all_three_costs(tmp_path):
    with pytest.raises(InputError, match=r"confidence\.costs\.human: this is required"):
        settings(tmp_path, "{costs: {wrong: 20, repeat: 1}}")
