import json

import jiwer
import pytest

from benchmarks.normaliser import read_pairs
from callbench import wer_interval
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from tests.analysis.studies import calls_with, folder_of
from tests.text.test_normaliser import BATCHES


@pytest.fixture
def agreement(cli, tmp_path):
    """Runs the command on two sets of texts, and gives its JSON and what it said."""

    def run(first, second, *options):
        folders = folder_of(tmp_path / "one", first), folder_of(tmp_path / "two", second)
        result = cli("agreement", *folders, "--json", *options)
        assert result.code == 0, result.err
        assert cli("agreement", *folders[::-1], "--json", *options).out == result.out
        return json.loads(result.out) | {"said": result.err}

    return run


def test_differences_are_a_share_of_the_mean_length(agreement):
    found = agreement({"1": "please send the new card today"}, {"1": "please send a card"})
    assert (found["differences"], found["words"], found["disagreement"]) == (6, 10, 0.6)
    assert (found["low"], found["high"], found["simulated"]) == (None, None, False)


def test_counting_both_ways_does_not_narrow_the_interval(agreement):
    errors = [1, 0, 0, 2, 0, 1]
    found = agreement(calls_with([0] * 6), calls_with(errors))
    expected = wer_interval(errors, [100] * 6)
    assert (found["disagreement"], found["low"], found["high"]) == pytest.approx(expected)


def test_formatting_alone_is_no_disagreement(agreement):
    pairs = [p for path in BATCHES for p in read_pairs(path) if p.same and p.kind != "tag"]
    texts = [
        {str(n): getattr(p, side) for n, p in enumerate(pairs)}
        for side in ("reference", "hypothesis")
    ]
    found = agreement(*texts)
    assert (found["disagreement"], found["slots"]["count"]) == (0, 0)
    assert found["words"] > 1000


def test_classes_add_up_and_a_misheard_amount_is_a_slot(agreement):
    found = agreement(
        {"1": "I can pay fifteen dollars on March third"}, {"1": "I can't pay $50 on March 3rd"}
    )
    assert sum(rate["count"] for rate in found["classes"].values()) == found["differences"]
    assert sum(rate["total"] for rate in found["classes"].values()) == found["words"]
    kinds = {kind: rate["rate"] for kind, rate in found["slots_by_kind"].items()}
    assert (found["slots"]["rate"], kinds) == (0.5, {"amount": 1, "date": 0})


def test_unmatched_calls_are_named_and_ids_match_however_padded(agreement):
    texts = list(calls_with([1, 9, 4, 30, 2, 7]).values())
    first = {f"{n:03}": calls_with([0])["c00"] for n in range(7, 13)} | {"lost": "hello"}
    second = {str(n): text for n, text in enumerate(texts, 7)} | {"stray": "hello"}
    found = agreement(first, second)
    assert (found["calls"], found["unmatched"]) == (6, ["lost", "stray"])
    assert "lost" in found["said"] and "stray" in found["said"]


def test_no_words_are_not_measured_and_words_against_none_all_differ(agreement, cli, tmp_path):
    assert agreement({"1": ""}, {"1": "[noise]"})["disagreement"] is None
    assert "not measured" in cli("agreement", tmp_path / "one", tmp_path / "two").out
    assert agreement({"1": ""}, {"1": "hello there"})["disagreement"] == 2


@pytest.mark.parametrize("second", [{"2": "hello"}, {}])
def test_no_call_in_common_is_an_error(cli, tmp_path, second):
    folders = folder_of(tmp_path / "one", {"1": "hello"}), folder_of(tmp_path / "two", second)
    result = cli("agreement", *folders, "--json")
    assert (result.code, result.out) == (2, "")
    assert "no call in common" in result.err


def test_real_passes_agree_with_jiwer(agreement, shared):
    first, second = (
        {call_id: read_transcript(path).text for call_id, path in find_transcripts(folder).items()}
        for folder in (shared / "corpora/two-passes/first", shared / "corpora/two-passes/second")
    )
    one, other = ([text.lower() for text in side.values()] for side in (first, second))
    counts = jiwer.process_words(one, other)
    edits = counts.substitutions + counts.deletions + counts.insertions
    mean_words = len(" ".join(one + other).split()) / 2
    found = agreement(first, second, "--normaliser", "plain")
    assert found["disagreement"] == pytest.approx(edits / mean_words)
    assert found["low"] < found["disagreement"] < found["high"]
