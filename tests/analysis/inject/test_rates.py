from random import Random
from statistics import mean

import pytest

from benchmarks.inject import simulate


def test_intervals_hold_the_truth_and_a_flaky_agent_is_not_blamed_on_the_engine():
    random = Random(1)
    studies = [simulate(random, 20, 0.3, alike=True, flaky=0.25, lost=0) for _ in range(60)]
    wrong = [study.injected[0].results.wrong for study in studies]
    shares = [study.against_golden.recogniser for study in studies]
    assert sum(rate.low <= 0.3 <= rate.high for rate in wrong) >= 54
    assert sum(share.low <= 0 <= share.high for share in shares) >= 54
    assert mean(share.rate for share in shares) == pytest.approx(0, abs=0.04)
    assert mean(s.against_golden.agent.rate for s in studies) == pytest.approx(0.25, abs=0.03)
