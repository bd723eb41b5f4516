from itertools import product

import numpy as np
import pytest

from benchmarks import drift as simulated
from benchmarks.coverage import REPEATING
from callbench.analysis.drift.verdicts import RISK, SHARES
from callbench.records import Call
from callbench.stats.changes import Counts, Risk, paired, paired_events, unpaired
from callbench.stats.intervals import Design

EVEN = Risk.even(0.05)


def counts(tops, bottoms=100, callers=None, weights=None):
    size = len(tops)
    calls = [
        Call(str(n), cluster=callers and str(n % callers), weight=weights[n] if weights else 1)
        for n in range(size)
    ]
    return Counts(Design.of(calls), np.array(tops, float), np.full(size, float(bottoms)))


def test_pairing_sees_a_rise_that_the_spread_of_calls_would_hide():
    before = counts([5, 30, 12, 44, 8, 21, 3, 37, 16, 25] * 2, 200)
    after = before.tops + np.array([3, 5] * 10)
    shift = paired(before, after, EVEN)
    assert shift.significant and shift.difference == pytest.approx(0.02)
    assert not unpaired(before, before._replace(tops=after), EVEN).significant


def test_calls_count_by_their_weights():
    before = counts([10] * 6, weights=[5, 1, 1, 1, 1, 1])
    assert paired(before, np.array([20.0] + [10] * 5), EVEN).difference == pytest.approx(0.05)


def test_one_callers_failures_are_one_event():
    failed = (np.arange(40) % 5 == 0).astype(float)
    assert paired_events(counts([0] * 40, 1), failed, EVEN).significant
    assert not paired_events(counts([0] * 40, 1, callers=5), failed, EVEN).significant


def test_six_new_failures_are_found_though_every_measure_shares_the_risk():
    failed = (np.arange(30) < 6).astype(float)
    assert paired_events(counts([0] * 30, 1), failed, RISK.part(SHARES["failures"])).significant


def test_no_failure_on_either_side_still_leaves_an_interval():
    none = counts([0] * 40, 1)
    for shift in (paired_events(none, none.tops, EVEN), unpaired(none, none, EVEN)):
        assert shift.low < -0.02 and shift.high > 0.02


def test_a_share_cannot_move_by_more_than_the_whole():
    shift = unpaired(counts([0] * 8, 1), counts([1] * 8, 1), EVEN)
    assert shift.significant and shift.high == 1


def test_under_five_callers_there_is_no_interval():
    few, many = counts([10] * 20, callers=4), counts([50] * 20)
    assert paired(few, many.tops, EVEN) == unpaired(few, many, EVEN) == (0.4, None, None, None)


def test_a_rise_within_every_cell_is_found_under_a_mix_that_lowers_the_total():
    old, new = counts([10] * 5 + [40] * 15), counts([15] * 15 + [45] * 5)
    cells = np.repeat([0, 1], [5, 15]), np.repeat([0, 1], [15, 5])
    assert unpaired(old, new, EVEN).difference == pytest.approx(-0.1)
    assert unpaired(old, new, EVEN, cells).difference == pytest.approx(0.05)
    assert unpaired(old, new, EVEN, (cells[0], cells[1] + 2)) is None


def test_a_large_rise_is_found_though_every_cell_is_thin():
    old, new = counts([10, 14, 12] * 8), counts([31, 27, 35] * 8)
    cells = np.arange(24) // 2
    assert unpaired(old, new, EVEN, (cells, cells)).low > 0.15


def test_quiet_quarters_rarely_alarm_even_as_the_mix_changes():
    alarms, _ = simulated.false_findings(REPEATING, simulated.HARDER_MIX, (20, 20), runs=100)
    assert alarms <= 0.05


def test_a_two_point_rise_on_the_same_calls_is_usually_seen():
    assert simulated.alarms(REPEATING, 80, 0.02, runs=40, change="Retrained") >= 0.8


@pytest.mark.parametrize("calls", [6, 10])
def test_a_consistent_rise_is_seen_on_a_handful_of_calls(calls):
    assert simulated.alarms(REPEATING, calls, 0.02, runs=40, change="Errors added") >= 0.9


def test_one_ruined_call_hides_no_rise_and_alone_proves_none():
    before, ruined = counts([20] * 16, 200), np.array([150] + [0] * 15)
    assert paired(before, before.tops + ruined + [3, 5] * 8, EVEN).low > 0.01
    assert not paired(before, before.tops + ruined, EVEN).significant


def test_a_paired_finding_is_that_of_swapping_each_calls_sides():
    random, swaps = np.random.default_rng(1), np.array(list(product([1, -1], repeat=9)))
    for gaps in random.integers(-150, 400, (60, 9)):
        chance = (swaps @ gaps >= gaps.sum()).mean()
        shift = paired(counts([200] * 9, 1000), 200.0 + gaps, EVEN)
        assert (shift.low > 0) == (chance <= EVEN.rise)


def test_errors_in_calls_with_nothing_to_count_leave_a_finite_interval():
    before = counts([0] * 14)._replace(bottoms=np.array([2.0] * 5 + [0] * 9))
    shift = paired(before, np.array([0.0] * 5 + [1, 1, 0] * 3), EVEN)
    assert -2 < shift.low < shift.difference < shift.high < 3


def test_a_rise_of_the_stated_size_is_seen_four_times_in_five():
    assert simulated.detectable(20, 150, "Retrained")[1] >= 0.78
