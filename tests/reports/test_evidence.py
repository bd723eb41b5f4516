"""What the page says of the references, the engines' service and the experiments."""

import json
from dataclasses import replace

import pytest

from callbench.analysis.findings import Agreement, Rate
from callbench.analysis.study import Delivery, EngineInfo
from callbench.records import Call, Change
from callbench.reports.metrics import write_metrics
from callbench.reports.summary import summary
from tests.analysis.studies import contest, recording
from tests.reports.test_report import GOOD, POOR, rows_of, words_on_page

IDS = [f"c{n:02}" for n in range(20)]
FLOOR = Agreement(0.06, 0.04, 0.09, 60, 1000, 5, 5, {}, Rate(), {}, "fair", simulated=False)


def plus(errors, more):
    return [count + more for count in errors]


def entries(**treatments):
    """Each name is its model, then any suffix."""
    return {
        "engines": {
            name: EngineInfo({"model": name[0]} | ({"treatment": treatment} if treatment else {}))
            for name, treatment in treatments.items()
        }
    }


def test_the_page_says_who_is_within_the_floor(tmp_path):
    bakeoff = contest(tmp_path, {"agreement": FLOOR}, a=GOOD, b=plus(GOOD, 3), c=POOR)
    assert [e.floor for e in bakeoff.engines.values()] == ["within", "possibly within", "above"]
    text = words_on_page(bakeoff, tmp_path)
    assert "Noise floor 6.0% 4.0–9.0%" in text and "simulated" not in text
    for said in (text, " ".join(summary(bakeoff).split())):
        assert "a is within the noise floor. The error rate of b may be within" in said


def test_a_floor_from_too_few_calls_settles_nothing(tmp_path):
    study = {"agreement": replace(FLOOR, low=None, high=None)}
    text = words_on_page(contest(tmp_path, study, a=GOOD, b=GOOD, c=POOR), tmp_path)
    assert "The error rates of a and b may be within the noise floor" in text


def test_a_simulated_floor_is_labelled_each_time_that_it_shows(tmp_path):
    bakeoff = contest(tmp_path, {"agreement": replace(FLOOR, simulated=True)}, a=GOOD)
    text = words_on_page(bakeoff, tmp_path)
    assert "Noise floor simulated 6.0%" in text and "The noise floor simulated" in text
    assert "within the noise floor" not in text
    assert "from a simulated second pass" in summary(bakeoff)


def test_nothing_unknown_reads_as_zero(tmp_path):
    text = words_on_page(contest(tmp_path, a=GOOD), tmp_path)
    assert "The noise floor Not measured" in text
    assert "Not measured: no reference is known" in text
    assert "Speed was not measured" in text and "What will it cost? Not measured" in text
    assert "compressed" not in text


def test_the_source_of_the_references_is_marked_wherever_it_is_ranked(tmp_path):
    study = {"drafted_by": dict.fromkeys(IDS, "old"), "declared_drafter": "old"}
    bakeoff = contest(tmp_path, study, old=GOOD, new=POOR)
    text = words_on_page(bakeoff, tmp_path)
    first_screen = text.partition("Ranking by")[0]
    assert "old drafted the references" in first_screen
    assert "old leads, but on references that it drafted" in first_screen
    assert "95% sure" not in first_screen
    page = (tmp_path / "bakeoff.html").read_text("utf-8")
    assert ">new<" in page and ">old<" not in page
    assert "old (drafted references)" in summary(bakeoff)
    write_metrics(bakeoff, tmp_path)
    assert rows_of(tmp_path / "plots/wer.csv")[0]["engine"] == "old (drafted references)"


def test_a_win_against_the_drafting_engine_stands(tmp_path):
    study = {"drafted_by": dict.fromkeys(IDS, "old"), "declared_drafter": "old"}
    text = words_on_page(contest(tmp_path, study, old=POOR, new=GOOD), tmp_path)
    assert "new is the more accurate" in text and "old drafted references" in text


def test_calls_set_aside_are_counted_by_reason(tmp_path):
    summary = "dropped 1 call and drew 1 instead"
    changes = [Change("2027-01-04", "amend", why, summary) for why in ("Noise", "Welsh", "Welsh")]
    text = words_on_page(contest(tmp_path, {"changes": changes}, a=GOOD), tmp_path)
    assert "drew 1 instead Noise" in text and "drew 1 instead 2 times that day Welsh" in text


def test_service_figures_follow_the_traffic_and_leave_out_failed_calls(tmp_path):
    deliveries = [Delivery(True, 600, None, 0, 4, "split")]
    deliveries += [Delivery(False, 30, 2, 0.01, 2, "compressed")] * 4
    deliveries += [Delivery(False, 120, 50, 0.01, 1)] * 15
    study = {
        "calls": [Call(call_id, weight=10 if n < 5 else 1) for n, call_id in enumerate(IDS)],
        "engines": {"a": EngineInfo(deliveries=dict(zip(IDS, deliveries, strict=True)))},
    }
    text = words_on_page(contest(tmp_path, study, a=[None, *GOOD[1:]]), tmp_path)
    # 55 cents for 20 + 30 weighted minutes.
    assert "1 of 20 2.0 s 9 in 10 within 50 s 4 calls" in text and "$0.0110 a minute" in text
    assert "4 of 20 calls had to be compressed" in text and "Another 1 had to be split" in text


@pytest.mark.parametrize(
    ("treated", "answer", "difference"),
    [
        (plus(GOOD, -3), "Denoising lowered the error rate of a by 3.0 points (", -0.03),
        (plus(GOOD, 3), "Denoising raised the error rate of a by 3.0 points (", 0.03),
        (GOOD[::-1], "Too close to call. Denoising changed the error rate of a by 0.0", 0),
    ],
)
def test_an_experiment_is_paired_and_leaves_the_verdict_alone(
    tmp_path, treated, answer, difference
):
    plain = contest(tmp_path / "plain", b=POOR, a=GOOD)
    study = entries(a=None, b=None, a2="denoise")
    bakeoff = contest(tmp_path, study, a=GOOD, b=POOR, a2=treated)
    assert (bakeoff.verdict, bakeoff.comparisons) == (plain.verdict, plain.comparisons)
    (experiment,) = bakeoff.experiments
    effect = experiment.overall
    assert effect.low < effect.difference == pytest.approx(difference) and effect.high > difference
    assert answer in words_on_page(bakeoff, tmp_path)
    assert list(json.loads((tmp_path / "bakeoff.json").read_bytes())["engines"]) == ["a", "b", "a2"]


def test_mono_is_also_measured_where_people_talk_at_once(tmp_path):
    audio = {c: replace(recording(), overlap_s=2.0 * (n % 2)) for n, c in enumerate(IDS)}
    mixed = [count + 8 * (n % 2) for n, count in enumerate(GOOD)]
    study = entries(a=None, a2="mono") | {"audio": audio}
    (experiment,) = contest(tmp_path, study, a=GOOD, a2=mixed).experiments
    differences = experiment.overall.difference, experiment.focused.difference
    assert (experiment.focused.calls, differences) == (10, pytest.approx((0.04, 0.08)))


@pytest.mark.parametrize(
    ("wide", "answer"),
    [(10, "raised the error rate of a by 6.0"), (0, "none of these calls is wideband")],
)
def test_narrowbands_cost_is_measured_on_wideband_calls(tmp_path, wide, answer):
    audio = {c: recording("wide" if n < wide else "narrow") for n, c in enumerate(IDS)}
    study = entries(a=None, a2="phone") | {"audio": audio}
    bakeoff = contest(tmp_path, study, a=GOOD, a2=plus(GOOD[:10], 6) + GOOD[10:])
    assert answer in words_on_page(bakeoff, tmp_path)


def test_mixing_calls_that_have_one_channel_measures_nothing(tmp_path):
    study = entries(a=None, a2="mono") | {"audio": dict.fromkeys(IDS, recording())}
    text = words_on_page(contest(tmp_path, study, a=GOOD, a2=GOOD), tmp_path)
    assert "Not measured: none of these calls has separate channels" in text


def test_a_treatment_gains_nothing_by_failing(tmp_path):
    study = entries(a=None, a2="denoise")
    (found,) = contest(tmp_path, study, a=GOOD, a2=[None, *plus(GOOD[1:], -1)]).experiments
    assert found.overall.difference > 0 > found.finished.difference


def test_with_no_twin_the_page_says_what_to_add_and_a_degradation_never_wins(tmp_path):
    study = entries(a="phone", b="denoise", c=None)
    bakeoff = contest(tmp_path, study, a=plus(GOOD, -3), b=GOOD, c=POOR)
    assert (bakeoff.verdict.winner, bakeoff.verdict.ranking) == ("b", ["b", "c"])
    text = words_on_page(bakeoff, tmp_path)
    assert "Which engine? b With its audio treated (denoise)" in text
    assert "without “treatment: phone”" in text and "without “treatment: denoise”" in text


def test_degraded_entries_alone_give_no_verdict(tmp_path):
    bakeoff = contest(tmp_path, entries(a="phone", b="phone"), a=GOOD, b=POOR)
    assert (bakeoff.verdict.outcome, bakeoff.verdict.winner) == ("simulated audio", None)
    assert "Which engine? None yet" in words_on_page(bakeoff, tmp_path)
