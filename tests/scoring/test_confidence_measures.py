from itertools import combinations_with_replacement
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks import confidence_coverage
from callbench.config.confidence import Costs
from callbench.records import Call
from callbench.scoring.confidence.measures import (
    Items,
    auc,
    auc_interval,
    calibration_error,
    nce,
    spearman,
    spearman_interval,
)
from callbench.scoring.confidence.policy import (
    Thresholds,
    action_costs,
    fit_isotonic,
    fit_thresholds,
)
from callbench.stats.intervals import Design


def sample(size=200, seed=1):
    random = np.random.default_rng(seed)
    confidence = random.integers(1, 20, size) / 20
    return confidence, random.random(size) > confidence, random.integers(1, 4, size)


def items_of(owners, clusters=None):
    calls = [Call(str(n), cluster=clusters and clusters(n)) for n in range(max(owners) + 1)]
    return Items(Design.of(calls), np.ones(len(calls)), np.asarray(owners))


def test_weighted_measures_equal_scipys_on_repeated_items():
    confidence, wrong, times = sample()
    cer = np.round(np.random.default_rng(2).random(200) * (1 - confidence), 1)
    many, many_wrong, many_cer = (np.repeat(column, times) for column in (confidence, wrong, cer))
    weights = times / times.sum()
    u = stats.mannwhitneyu(many[~many_wrong], many[many_wrong]).statistic
    pairs = many_wrong.sum() * (~many_wrong).sum()
    assert auc(confidence, wrong, weights).value == pytest.approx(u / pairs)
    rho = stats.spearmanr(many, many_cer).statistic
    assert spearman(confidence, cer, weights).value == pytest.approx(rho)


def test_nce_and_calibration_error_follow_their_definitions():
    confidence, wrong = np.array([0.9, 0.95, 1, 0.3, 0.3]), np.array([0, 0, 1, 1, 0], bool)
    most = -3 * log2(0.6) - 2 * log2(0.4)
    told = log2(0.9 * 0.95 * 0.001 * 0.7 * 0.3)
    assert nce(confidence, wrong, np.full(5, 0.2)).value == pytest.approx((most + told) / most)
    assert nce(np.full(5, 0.6), wrong, np.full(5, 0.2)).value == pytest.approx(0)
    error = calibration_error(confidence, wrong, items_of([0] * 5))
    assert error == (pytest.approx((0.85 + 0.4) / 5), None, None)


@pytest.mark.parametrize("measure", [auc, nce, spearman])
def test_an_items_influence_is_what_more_weight_on_it_does(measure):
    confidence, wrong, times = sample(60)
    weights, step = times / times.sum(), 1e-7
    second = wrong + confidence % 0.25 if measure is spearman else wrong
    value, influence = measure(confidence, second, weights)
    moved = [measure(confidence, second, weights * (1 - step) + step * own) for own in np.eye(60)]
    assert [(own.value - value) / step for own in moved] == pytest.approx(influence, abs=1e-4)


def test_one_callers_calls_are_one_draw_of_chance():
    confidence, wrong, _ = sample()
    owners = np.arange(200) % 20
    assert auc_interval(confidence, wrong, items_of(owners)).low
    few = items_of(owners, lambda n: f"caller {n % 4}")
    assert auc_interval(confidence, wrong, few).low is None
    assert spearman_interval(confidence, wrong.astype(float), few).low is None


def test_a_perfect_auc_still_leaves_room_for_doubt():
    wrong = np.arange(60) < 6
    area, low, high = auc_interval(1.0 - wrong, wrong, items_of(np.arange(60) % 6))
    assert (area, high) == (pytest.approx(1), pytest.approx(1))
    assert 0.6 < low < 0.95


def test_intervals_hold_a_known_truth(monkeypatch):
    monkeypatch.setattr(confidence_coverage, "WORLD_CALLS", 500)
    (held,) = confidence_coverage.coverage(boast=1.5, sizes=[30], trials=100)
    assert len(held) == 7
    assert min(held.values()) >= 0.89


def test_isotonic_steps_equal_the_minimax_formula():
    confidence, wrong, times = sample(80)
    values = np.unique(confidence)

    def accuracy(low, high):
        inside = (low <= confidence) & (confidence <= high)
        return np.average(~wrong[inside], weights=times[inside])

    expected = [
        max(min(accuracy(a, b) for b in values[values >= at]) for a in values[values <= at])
        for at in values
    ]
    steps = fit_isotonic(confidence, wrong, times / times.sum())
    assert steps.calibrated(values) == pytest.approx(expected)
    assert steps.calibrated(np.array([0.0, 1.0])) == pytest.approx([expected[0], expected[-1]])


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.builds(
        Costs,
        wrong=st.integers(1, 30),
        repeat=st.sampled_from([0, 0.2, 1, 3, 40]),
        human=st.integers(1, 10),
        repeat_fixes=st.sampled_from([0, 0.3]),
        repeat_misses=st.sampled_from([0, 0.2, 0.7]),
    ),
)
def test_no_pair_of_thresholds_is_cheaper_than_the_fitted_one(seed, costs):
    confidence, wrong, times = sample(40, seed)
    prices = action_costs(wrong.astype(float), costs)

    def cost(thresholds):
        return prices[thresholds.actions(confidence), np.arange(40)] @ times

    cuts = combinations_with_replacement([*np.unique(confidence), 2], 2)
    best = min(cost(Thresholds(commit, ask)) for ask, commit in cuts)
    fitted = fit_thresholds(fit_isotonic(confidence, wrong, times / times.sum()), costs)
    assert cost(fitted) == pytest.approx(best)


def test_calibrated_confidence_gets_the_thresholds_that_the_costs_imply():
    confidence = np.repeat(np.arange(1, 101) / 100, 100)
    wrong = np.tile(np.arange(1, 101) / 100, 100) > confidence
    steps = fit_isotonic(confidence, wrong, np.full(10_000, 1e-4))
    # Commit if (1 - p) x (20 - 4) < 1, and escalate if p x 4 < 1.
    assert fit_thresholds(steps, Costs(wrong=20, repeat=1, human=4)) == (0.94, 0.26)
