import numpy as np
import pytest

from benchmarks import drift as simulated
from benchmarks.coverage import REPEATING
from callbench.records import Call
from callbench.stats.changes import Counts, paired, paired_events, unpaired
from callbench.stats.intervals import Design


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
    shift = paired(before, after, 0.05)
    assert shift.significant and shift.difference == pytest.approx(0.02)
    assert not unpaired(before, before._replace(tops=after), 0.05).significant


def test_calls_count_by_their_weights():
    before = counts([10] * 6, weights=[5, 1, 1, 1, 1, 1])
    assert paired(before, np.array([20.0] + [10] * 5), 0.05).difference == pytest.approx(0.05)


def test_one_callers_failures_are_one_event():
    failed = (np.arange(40) % 5 == 0).astype(float)
    assert paired_events(counts([0] * 40, 1), failed, 0.05).significant
    assert not paired_events(counts([0] * 40, 1, callers=5), failed, 0.05).significant


def test_no_failure_on_either_side_still_leaves_an_interval():
    none = counts([0] * 40, 1)
    for shift in (paired_events(none, none.tops, 0.05), unpaired(none, none, 0.05)):
        assert shift.low < -0.02 and shift.high > 0.02


def test_a_share_cannot_move_by_more_than_the_whole():
    shift = unpaired(counts([0] * 8, 1), counts([1] * 8, 1), 0.05)
    assert shift.significant and shift.high == 1


def test_under_five_callers_there_is_no_interval():
    few, many = counts([10] * 20, callers=4), counts([50] * 20)
    assert paired(few, many.tops, 0.05) == unpaired(few, many, 0.05) == (0.4, None, None, None)


def test_a_rise_within_every_cell_is_found_under_a_mix_that_lowers_the_total():
    old, new = counts([10] * 5 + [40] * 15), counts([15] * 15 + [45] * 5)
    cells = np.repeat([0, 1], [5, 15]), np.repeat([0, 1], [15, 5])
    assert unpaired(old, new, 0.05).difference == pytest.approx(-0.1)
    assert unpaired(old, new, 0.05, cells).difference == pytest.approx(0.05)
    assert unpaired(old, new, 0.05, (cells[0], cells[1] + 2)) is None


def test_quiet_quarters_rarely_alarm_even_as_the_mix_changes():
    alarms, _ = simulated.false_findings(REPEATING, simulated.HARDER_MIX, (20, 20), runs=100)
    assert alarms <= 0.05


def test_a_two_point_rise_on_the_same_calls_is_usually_seen():
    parts = list(simulated.risen(REPEATING, 80, 0.02, tests=1, runs=30, same=True))
    assert simulated.power(parts) >= 0.7
