"""The first screen's cost and choice, and the requirements behind them."""

import numpy as np
import pytest

from callbench.analysis.purchase.volume import log_span
from callbench.analysis.study import Delivery, EngineInfo, LogSpan, Needs
from callbench.records import Call
from callbench.reports.answers import answers
from callbench.reports.cost_chart import LABEL_PX, cost_chart
from tests.analysis.studies import contest
from tests.reports.test_report import GOOD, POOR, words_on_page

IDS = [f"c{n:02}" for n in range(20)]
MIDDLING = [count + 4 for count in GOOD]
VOLUME = {"calls_per_year": 100_000, "minutes_per_call": 3}


def shopping(root, study=None, errors=None, **needs):
    errors = errors or {"a": GOOD, "b": MIDDLING, "c": POOR}
    return contest(root, {"needs": Needs(**needs)} | (study or {}), **errors)


def test_a_years_cost_is_minutes_times_price_plus_any_fixed_charge(tmp_path):
    prices = {"usd_per_minute": {"a": 0.01, "b": 0.002}, "usd_per_year": {"b": 500}}
    bakeoff = shopping(tmp_path, **VOLUME, **prices)
    assert {n: c.usd_per_year for n, c in bakeoff.purchase.costs.items()} == {"a": 3000, "b": 1100}
    assert answers(bakeoff).cost == (
        "$3,000 a year",
        "For 100,000 calls a year, averaging 3 minutes. b, the next best, costs $1,100.",
    )
    assert "Not measured for c: no price is known" in words_on_page(bakeoff, tmp_path)


def test_an_unknown_price_or_volume_says_how_to_give_it(tmp_path):
    short, text = answers(shopping(tmp_path, **VOLUME, usd_per_minute={"b": 0.01})).cost
    assert short == "Not measured" and "report.usd_per_minute" in text
    short, text = answers(shopping(tmp_path, {"scope": "folders"}, usd_per_minute={"a": 0.01})).cost
    assert short == "$0.0100 a minute" and "--calls-per-year and --minutes-per-call" in text
    mixed = shopping(tmp_path, usd_per_minute={"a": 0.01}, usd_per_year={"a": 900})
    assert answers(mixed).cost.text.startswith("It depends on your volume")


def test_a_vendors_bill_and_the_calls_lengths_are_weighted_by_traffic(tmp_path):
    lengths_s = {call_id: 60 if n < 10 else 600 for n, call_id in enumerate(IDS)}
    # Both channels are billed, at a cent a minute.
    sent = {call_id: Delivery(False, s, 1, 2 * 0.01 * s / 60) for call_id, s in lengths_s.items()}
    study = {
        "calls": [
            Call(c, {"line": str(n < 10)}, weight=9 if n < 10 else 1) for n, c in enumerate(IDS)
        ],
        "engines": {"a": EngineInfo(deliveries=sent)},
        "durations_s": lengths_s,
    }
    cost = shopping(tmp_path, study, {"a": GOOD}, calls_per_year=1000).purchase.costs["a"]
    assert cost.usd_per_year == pytest.approx(1000 * (0.9 * 1 + 0.1 * 10) * 0.02)
    assert cost.low <= cost.usd_per_year <= cost.high


def test_an_estimated_volume_is_labelled_and_decides_no_requirement(tmp_path):
    needs = {"minutes_per_call": 2, "usd_per_minute": {"a": 0.01}, "limits": {"usd_per_year": 1e6}}
    bakeoff = shopping(tmp_path, {"log_span": LogSpan(7300, 73)}, **needs)
    assert bakeoff.purchase.volume.calls_per_year == 36_500
    assert "an estimated 36,000 calls a year" in answers(bakeoff).cost.text
    assert bakeoff.purchase.results["a"] == "undecided"


@pytest.mark.parametrize(
    ("days", "span"),
    [
        (np.arange(90) // 3, 30),
        (np.arange(50) * 7 + 5, 357),
        (np.arange(90) // 10, None),
        (np.r_[np.arange(30), np.arange(30) + 90], None),
        (np.r_[np.arange(60) + 9000, 0], None),
        (np.arange(10) * 10, None),
    ],
)
def test_only_a_long_unbroken_log_gives_a_volume(days, span):
    found = log_span(np.datetime64("2026-01-01") + days, 5000)
    assert (found and found.days) == span


def test_requirements_go_by_the_whole_interval(tmp_path):
    bakeoff = shopping(tmp_path, limits={"wer": 0.092})
    assert bakeoff.engines["b"].wer < 0.092
    assert bakeoff.purchase.results == {"a": "passes", "b": "undecided", "c": "fails"}
    assert answers(bakeoff).headline == "a is the best engine that meets your requirements"


def test_what_was_not_measured_or_has_no_interval_never_passes(tmp_path):
    limits = {"slot_errors": 1, "usd_per_minute": 1, "turnaround_s": 99, "wer": 0.5}
    checks = shopping(tmp_path, errors={"a": GOOD[:4]}, limits=limits).purchase.checks["a"]
    assert [check.result for check in checks.values()] == [*["not measured"] * 3, "undecided"]


def test_clean_calls_prove_invented_text_rare_only_when_there_are_enough(tmp_path):
    for limit, result in ((0.01, "undecided"), (0.2, "passes")):
        assert shopping(tmp_path, limits={"invented_text": limit}).purchase.results["a"] == result


@pytest.mark.parametrize(("late", "result"), [(0, "passes"), (4, "undecided"), (12, "fails")])
def test_nine_calls_in_ten_must_come_in_time(tmp_path, late, result):
    sent = {f"c{n:02}": Delivery(n < late / 2, 60, 31 if n < late else 30) for n in range(40)}
    study = {"engines": {"a": EngineInfo(deliveries=sent)}}
    bakeoff = shopping(tmp_path, study, {"a": GOOD * 2}, limits={"turnaround_s": 30})
    assert bakeoff.purchase.results == {"a": result}


def test_an_accurate_engine_that_fails_gives_way_and_the_page_says_why(tmp_path):
    prices = {"a": 0.02, "b": 0.01, "c": 0.001}
    bakeoff = shopping(tmp_path, **VOLUME, usd_per_minute=prices, limits={"usd_per_minute": 0.01})
    said = answers(bakeoff)
    assert (bakeoff.verdict.winner, said.which.short, said.cost.short) == (
        "a",
        "b",
        "$3,000 a year",
    )
    assert "a ranks first, but fails your limit on price" in said.which.text


def test_an_undecided_leader_comes_with_the_best_that_passes(tmp_path):
    said = answers(shopping(tmp_path, usd_per_minute={"b": 0.01}, limits={"usd_per_minute": 0.01}))
    assert said.headline == "a leads, but may not meet your requirements"
    assert "Only b is shown to meet all your requirements" in said.which.text


def test_none_is_recommended_when_all_fail(tmp_path):
    bakeoff = shopping(tmp_path, limits={"wer": 0.01})
    assert "No engine meets your requirements Which engine? None" in words_on_page(
        bakeoff, tmp_path
    )


def test_a_tie_says_what_separates_the_engines(tmp_path):
    def timed(wait_s):
        return EngineInfo(deliveries=dict.fromkeys(IDS, Delivery(False, 60, wait_s)))

    study = {"engines": {"a": timed(2), "b": timed(40)}}
    errors, prices = {"a": GOOD, "b": GOOD[::-1]}, {"a": 0.01, "b": 0.004}
    said = answers(shopping(tmp_path, study, errors, **VOLUME, usd_per_minute=prices))
    assert (said.which.short, said.cost.short) == ("a or b", "$1,200 to $3,000 a year")
    assert "b is the cheapest, by $1,800 a year. a is the fastest, at 2.0 s" in said.which.text


def test_a_claim_is_contradicted_only_beyond_the_interval(tmp_path):
    bakeoff = shopping(tmp_path, advertised_wer={"a": 0.049, "c": 0.05})
    text = words_on_page(bakeoff, tmp_path)
    assert "1.0× could be luck" in text
    assert "calls, c makes clearly more errors than advertised" in text


def test_labels_on_the_cost_chart_never_overlap(tmp_path):
    errors = dict.fromkeys("abcdefghijkl", GOOD[:5])
    chart = cost_chart(shopping(tmp_path, errors=errors, usd_per_year=dict.fromkeys(errors, 0)))
    places = [label for _, label in chart.heights.values()]
    assert min(np.diff(places)) >= LABEL_PX and 0 <= places[0] <= places[-1] <= chart.height_px


def test_a_local_model_with_no_price_gives_its_hours_of_computing(tmp_path):
    sent = dict.fromkeys(IDS, Delivery(False, 60, 12))
    kinds = {"a": "whisper", "b": "command"}
    study = {"engines": {n: EngineInfo({"kind": k}, deliveries=sent) for n, k in kinds.items()}}
    errors = {"a": GOOD, "b": POOR}
    bakeoff = shopping(tmp_path, study, errors, calls_per_year=100_000, minutes_per_call=9)
    assert answers(bakeoff).cost.short == "3,000 hours of computing a year"
    assert not bakeoff.purchase.costs and bakeoff.engines["b"].service.computing_share is None
    assert "usd_per_minute: {a: PRICE} under report" in words_on_page(bakeoff, tmp_path)
    short, text = answers(shopping(tmp_path, study, errors)).cost
    assert short == "200 hours of computing" and text.startswith("For 1,000 hours of calls")


def test_a_cost_that_rests_on_sampled_lengths_comes_with_its_range(tmp_path):
    study = {"durations_s": {call_id: 60 * (1 + n % 5) for n, call_id in enumerate(IDS)}}
    bakeoff = shopping(tmp_path, study, calls_per_year=100_000, usd_per_minute={"a": 0.01})
    short, text = answers(bakeoff).cost
    assert short == "$3,000 a year"
    # Student's t gives $2,320 to $3,680.
    assert "Allowing for luck in that average, $2,280 to $3,720." in text


def test_a_tie_favours_none_of_those_that_pass_and_compares_the_known_prices(tmp_path):
    errors, prices = {"a": GOOD, "b": GOOD[::-1], "c": GOOD}, {"a": 0.01, "b": 0.004}
    needs = {"usd_per_minute": prices, "limits": {"usd_per_minute": 0.02}}
    text = answers(shopping(tmp_path, None, errors, **VOLUME, **needs)).which.text
    assert "b is the cheapest with a known price, by $1,800 a year" in text
    assert "only a and b are shown to meet all your requirements" in text


@pytest.mark.parametrize("limits", [{"usd_per_year": 800}, {"usd_per_minute": 0.009}])
def test_a_cost_that_is_too_high_at_any_volume_fails(tmp_path, limits):
    needs = {"minutes_per_call": 2, "usd_per_minute": {"a": 0.01}, "usd_per_year": {"a": 900}}
    bakeoff = shopping(tmp_path, {"log_span": LogSpan(7300, 73)}, limits=limits, **needs)
    assert bakeoff.purchase.results["a"] == "fails"


def test_level_engines_and_a_last_one_standing_say_how_sure(tmp_path):
    errors = {"a": GOOD, "b": GOOD[::-1]}
    assert "either could be better by" in answers(shopping(tmp_path, errors=errors)).how_sure.text
    short, text = answers(shopping(tmp_path, limits={"wer": 0.07})).how_sure
    assert short == "4.0–6.0% wrong" and "Each other engine misses a limit" in text
