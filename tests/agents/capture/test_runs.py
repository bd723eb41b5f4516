"""`callbench capture run` with the built-in agent."""

import json
from typing import get_args

import pytest

from callbench.agents.capture.fairness import check_fair
from callbench.agents.capture.ids import CHECKSUMS
from callbench.agents.capture.policies import POLICIES
from callbench.cli.capture import Checksum, Policy
from callbench.config import capture as config
from callbench.config.engines import WhisperEngine
from callbench.stats.intervals import wilson
from tests.agents.capture.rig import CLEAR, MIXED, asked, write_set


@pytest.fixture
def run(cli, tmp_path):
    """Writes any sets that are given by name, and runs the first."""

    def run(*flags, **sets):
        for number, (name, rows) in enumerate(sets.items()):
            run.entry = write_set(tmp_path / name, rows, start=1000 * number)
        settings = [f"--set={key}={value}" for key, value in run.entry.items() if key != "kind"]
        return cli("capture", "run", tmp_path / "set", "--engine", "command", *settings, *flags)

    return run


def test_rates_are_by_bucket_and_a_lucky_guess_on_severe_is_wrong(run, tmp_path):
    result = json.loads(run("--json", "--out", tmp_path / "out", set=MIXED * 3).out)
    found = {n: (b["cases"], b["capture"], b["wrong_commit"]) for n, b in result["buckets"].items()}
    assert found == {"clean": (6, 1, 0), "noisy": (6, 0, 0.5), "severe": (6, 0, 0.5)}
    noisy, escalation = result["buckets"]["noisy"], result["escalation"]
    assert (noisy["wrong_commit_low"], noisy["wrong_commit_high"]) == pytest.approx(
        wilson(3, 6)[1:]
    )
    assert [escalation[name] for name in ("precision", "recall", "f1")] == pytest.approx([0.5] * 3)
    assert escalation["f1_low"] < 0.5 < escalation["f1_high"]
    # Two wrong, two escalated and three repeats, in six cases.
    assert result["cost"] == pytest.approx((2 * 25 + 2 * 5 + 3 * 0.5) / 6)
    assert list(result["policies"]) == ["confidence", "format", "agreement", "pooled"]
    assert result["policies"]["pooled"]["cheapest"] is None
    assert result["confidence"]["recoverable"]["utterances"] == 21
    assert result["confidence"]["unrecoverable"]["utterances"] == 6
    assert "SX1186" in (tmp_path / "out/outcomes.csv").read_text()
    assert not any("SX118" in path.read_text() for path in tmp_path.glob("out/capture.*"))

    before = asked(tmp_path)
    assert "50.0% (18.8–81.2%)" in run().out
    assert asked(tmp_path) == before == 33


def test_thresholds_come_from_one_set_and_are_judged_on_another(run, tmp_path):
    def rows(right, invented):
        return [("SX1185", "clean", [(CLEAR, right)]), ("", "severe", [(CLEAR, invented)])] * 10

    result = run(
        "--json", "--tune", tmp_path / "tune", set=rows(0.9, 0.75), tune=rows(0.805, 0.595)
    )
    fitted = json.loads(result.out)["policies"]["format"]
    for aim in ("best_f1", "cheapest"):
        assert fitted[aim]["threshold"] == 0.7
        assert fitted[aim]["buckets"]["severe"]["wrong_commit"] == 1
    assert "hold the same audio" in run("--tune", tmp_path / "set").err


def test_agreement_is_not_measured_where_nobody_repeats(run):
    result = run("--json", set=[("SX1185", "clean", [(CLEAR, 0.9)])])
    assert list(json.loads(result.out)["policies"]) == ["confidence", "format", "pooled"]
    assert "1 case with no repeat" in result.err
    assert "needs a column `repeat`" in run("--policy", "agreement").err


def test_check_fails_when_any_one_bucket_falls_behind(run, tmp_path):
    assert "Make one with --save-baseline" in run("--check", set=MIXED).err
    assert asked(tmp_path) == 0
    assert (
        run("--save-baseline", "--threshold", "0.75").code
        == run("--check", "--threshold", "0.75").code
        == 0
    )
    # As many are captured, but a guess on severe gets through.
    worse = run("--check", "--save-baseline", "--tolerance", 1, "--json")
    assert worse.code == 1
    assert json.loads(worse.out)["regressions"] == ["severe: committed wrongly on 1 of 2, was 0"]
    fewer = run("--check", "--policy", "agreement", "--threshold", "0.75")
    assert (fewer.code, "clean: captured 1 of 2, was 2" in fewer.err) == (1, True)
    table = tmp_path / "set/cases.csv"
    table.write_text(table.read_text().replace(",SX1186,", ",SX1185,"))
    assert "saved for other cases" in run("--check").err


def test_nothing_is_sent_past_the_budget_or_with_unfair_settings(run, tmp_path):
    assert "the budget is $10.00" in run("--set", "usd_per_minute=100", set=MIXED).err
    assert "example ID" in run("--set", "options={initial_prompt: 'SX one, one, eight'}").err
    assert "`vocabulary` seems" in run("--set", "vocabulary=[Acme, SX1185]").err
    assert "`options.config` seems" in run("--set", "options={config: {phrases: [SX 118]}}").err
    assert "above 0" in run("--set", "options={temperature: 0.2}").err
    assert "English only" in run("--set", "language=fr").err
    assert "needs --checksum" in run("--policy", "checksum").err
    assert "Add --check" in run("--baseline", tmp_path / "old.json").err
    assert "Add --check" in run("--tolerance", 1).err
    assert "Give one of" in run("--serve").err
    assert asked(tmp_path) == 0


def test_ordinary_terms_and_numbers_in_settings_are_fair():
    options = {"temperature": [0, 0.0], "prompt_reset_on_temperature": 0.55, "version": "2024-11"}
    entry = WhisperEngine(model="base", vocabulary=("B12", "4G", "MP3"), options=options)
    assert check_fair("base", entry) is None


def test_the_command_line_offers_every_policy_and_checksum():
    assert get_args(Policy) == get_args(config.Policy) == tuple(POLICIES)
    assert get_args(Checksum) == get_args(config.Checksum) == tuple(CHECKSUMS)
