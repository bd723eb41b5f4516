import pytest

from callbench.analysis.screen.grading import Case, grade
from callbench.records import Call
from callbench.reports.grading import grading_cautions
from callbench.scoring import signals
from callbench.scoring.signals import Thresholds

DEFAULTS = Thresholds(repetition=6, compression=2.4)


def some(part, count, kind=None, cluster=None, **scores):
    name = f"{part}{kind}{scores}"
    return [
        Case(
            Call(f"{name}{n}", cluster=cluster, part=part),
            signals.scores([]) | scores,
            frozenset([kind] if kind else []),
        )
        for n in range(count)
    ]


def half(part, loud=10, faint=10, false=0):
    """Loops that the default catches, loops that it misses, and true repeats that score higher."""
    return [
        *some(part, loud, "looping", repetition=20, compression_alone=5),
        *some(part, faint, "looping", repetition=4),
        *some(part, false, repetition=5),
        *some(part, 30, repetition=2),
    ]


def counts(rate):
    return rate.count, rate.total


def test_thresholds_come_from_the_development_set_alone():
    grading = grade(half("development") + half("holdout", faint=1, false=15), DEFAULTS)
    assert grading.signals["repetition"].tuned == 3
    looping = grading.kinds["looping"].holdout
    assert counts(looping.tuned.precision) == (11, 26)
    assert counts(looping.tuned.recall) == (11, 11)
    assert counts(looping.default.precision) == (10, 10)
    assert counts(looping.default.recall) == counts(looping.baseline.recall) == (10, 11)
    assert looping.default.recall.low == pytest.approx(0.623, abs=0.001)
    assert grading.signals["repetition"].auc == pytest.approx(1 - 15 / (11 * 45))


def test_a_threshold_that_cannot_be_bettered_stays():
    grading = grade(half("development", faint=0) + half("holdout"), DEFAULTS)
    assert all(signal.tuned == signal.default for signal in grading.signals.values())


def test_a_flag_of_another_kind_catches_the_transcript_but_not_the_kind():
    grading = grade(some("holdout", 12, "invented", repetition=20), DEFAULTS)
    invented = grading.kinds["invented"].holdout
    assert counts(invented.default.recall) == (0, 12)
    assert (
        counts(invented.caught) == counts(grading.kinds["any"].holdout.default.recall) == (12, 12)
    )
    assert counts(grading.kinds["looping"].holdout.default.precision) == (0, 12)


def test_a_kind_that_is_rare_in_either_half_is_not_judged():
    cut = some("development", 17, "truncated") + some("holdout", 2, "truncated")
    grading = grade(half("development") + half("holdout") + cut, DEFAULTS)
    assert [kind for kind, found in grading.kinds.items() if not found.too_rare] == [
        "any",
        "looping",
    ]
    rare, easier = grading_cautions(grading)
    assert "invented text, truncated text and wrong-language text" in rare
    assert "the holdout beats the development set" in easier
    assert "22 faults" in easier


def test_many_transcripts_of_one_call_are_one_draw_and_tune_nothing():
    same = some("development", 20, "looping", cluster="one caller", repetition=4)
    grading = grade(same + some("development", 20) + half("holdout"), DEFAULTS)
    looping = grading.kinds["looping"]
    assert (looping.development.faulty, looping.development.faulty_calls) == (20, 1)
    assert looping.too_rare
    assert looping.development.default.recall.low is None
    assert grading.signals["repetition"].tuned == 6


def test_nothing_is_measured_on_no_calls_or_on_diagnostic_ones():
    grading = grade(half("diagnostic"), DEFAULTS)
    assert grading.holdout_transcripts == grading.development_transcripts == 0
    assert grading.kinds["any"].holdout.default.recall.rate is None
    assert grading.signals["repetition"].auc is None
    assert "too rare" in grading_cautions(grading)[0]
