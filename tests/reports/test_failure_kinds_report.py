import csv
import json
from dataclasses import replace

import pytest

from callbench.analysis.screen.grading import grade
from callbench.reports.summary import summary
from tests.analysis.screen.test_grading import DEFAULTS, half
from tests.analysis.studies import bakeoff_of
from tests.reports.test_report import words_on_page

SAID = "please send the new card to my home address today"


@pytest.fixture
def bakeoff(tmp_path):
    references = {f"call-{n}": SAID for n in range(10)}
    faults = {"call-3": "please", "call-7": SAID + " zebra crossing" * 8}
    skipping = {call: SAID for call in references if call != "call-0"}
    return bakeoff_of(tmp_path, references, {"a": references | faults, "b": skipping})


def test_each_kind_has_a_wilson_interval_and_its_calls_go_by_pseudonym(bakeoff, tmp_path):
    text = words_on_page(bakeoff, tmp_path)
    sent = (tmp_path / "bakeoff.json").read_text()
    engines = json.loads(sent)["engines"]
    cut = engines["a"]["failure_kinds"]["truncated"]
    assert cut["calls"] == pytest.approx(
        {"count": 1, "total": 10, "rate": 0.1, "low": 0.0179, "high": 0.4042}, abs=1e-4
    )
    assert not any(kind["words"] for kind in engines["b"]["failure_kinds"].values())
    with (tmp_path / "review/failure_kinds.csv").open(encoding="utf-8-sig") as file:
        looping, truncated = csv.DictReader(file)
    assert (looping["call_id"], truncated["call_id"]) == ("call-7", "call-3")
    assert f"a Truncated {truncated['pseudonym']} (9 words)" in text
    assert "a repeated itself on 1 call and lost a long stretch on 1 call." in text
    assert "call-3" not in text
    assert "zebra" not in text + sent
    assert "a: looping on 1 call (16 words), truncated on 1 call (9 words)." in summary(bakeoff)


def test_a_grading_shows_figures_only_for_the_kinds_that_it_can_judge(bakeoff, tmp_path):
    grading = grade(half("development") + half("holdout", false=5), DEFAULTS)
    text = words_on_page(replace(bakeoff, detector=grading), tmp_path)
    assert "Of 55 holdout transcripts, 20 had a fault. It flagged 10 of those, and none" in text
    assert "Looping Tuned thresholds 80.0%" in text
    assert "Truncated Tuned thresholds" not in text
    assert "shortfall Truncated too rare" in text
