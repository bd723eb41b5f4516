import json
import math
from pathlib import Path

import pytest

from callbench.analysis.confidence.judgement import split_by_caller
from callbench.records import Call
from tests.analysis.studies import folder_of
from tests.confident import SAID, ctm, heard

IDS = [f"c{number:02}" for number in range(12)]
COSTS = ("--wrong-cost", 20, "--repeat-cost", 1, "--human-cost", 4)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Engines are given as (suffix, text) or, to differ by call, as (suffix, function of ID)."""
    monkeypatch.chdir(tmp_path)
    folder_of(Path("ref"), dict.fromkeys(IDS, SAID))

    def go(*options, charts=False, **engines):
        if not charts:
            for chart in ("utterance_svg", "calibration_svg"):
                monkeypatch.setattr(f"callbench.reports.confidence.section.{chart}", lambda _: "")
        hyps = []
        for number, (name, (suffix, text)) in enumerate(engines.items()):
            texts = {call_id: text(call_id) if callable(text) else text for call_id in IDS}
            folder_of(Path(f"e{number}"), {c: text for c, text in texts.items() if text}, suffix)
            hyps += ["--hyp", f"{name}=e{number}"]
        result = cli("confidence", "--ref", "ref", *hyps, "--out", "out", *options)
        if not result.code:
            result.found = json.loads(Path("out/confidence.json").read_text())
            result.engine = next(iter(result.found["engines"].values()), None)
            result.page = Path("out/confidence.html").read_text("utf-8")
        return result

    return go


def part(name):
    return [c.call_id for c in split_by_caller(list(map(Call, IDS)), 0.5, 1) if c.part == name]


def whisper(words=True, scale=1, model=None, lacking=""):
    segments = []
    for line in heard():
        segment = {"text": " ".join(word for word, _ in line)}
        segment["avg_logprob"] = math.log(min(score for _, score in line))
        if words:
            segment["words"] = [
                {"word": word, "probability": None if word == lacking else score * scale}
                for word, score in line
            ]
        segments.append(segment)
    return json.dumps({"segments": segments, "model": model})


def test_thresholds_and_their_costs_are_what_the_calls_imply(run):
    result = run(*COSTS, engine=(".ctm", ctm()))
    found = result.engine["thresholds"]
    assert (found["commit_from"], found["ask_again_from"]) == (0.9, 0.6)
    # Of a call's 8 values, 4 are sure and right, 2 are doubtful, 1 is hopeless and 1 is missed.
    outcome = found["result"]
    shares = [outcome[key]["rate"] for key in ("committed", "asked_again", "escalated", "missed")]
    assert shares == [4 / 8, 2 / 8, 1 / 8, 1 / 8]
    assert outcome["cost"]["value"] == (1 + 5 + 4 + 4) / 8
    baselines = {name: cost["value"] for name, cost in outcome["baselines"].items()}
    assert baselines == {"commit": 44 / 8, "ask_again": 19 / 8, "escalate": 4}
    assert outcome["savings"]["ask_again"]["value"] == 5 / 8
    # No luck makes a hand-over cost less than 4, or a repeat less than 1.
    assert outcome["baselines"]["escalate"]["low"] == 4
    assert outcome["baselines"]["ask_again"]["low"] > 1
    assert 0.5 < outcome["cost"]["low"] < outcome["cost"]["value"]
    assert result.engine["slots"]["unseen"]["rate"] == pytest.approx(1 / 3)
    assert result.engine["slots"]["auc"]["value"] == 0.95
    assert "commit 0.9 or more; ask again 0.6 to under 0.9; escalate under 0.6" in result.out
    kept = json.loads(Path("out/thresholds.json").read_text())
    assert kept["engines"]["engine"]["commit_from"] == 0.9
    assert kept["audio_mix"]["calls"] == 6


def test_the_holdout_moves_the_result_and_never_the_fit(run):
    usual = run(*COSTS, engine=(".ctm", ctm())).engine
    cocky = ctm(lambda score: 0.99 if score < 0.5 else score)
    changed = run(
        *COSTS, engine=(".ctm", lambda c: cocky if c in part("holdout") else ctm())
    ).engine
    assert changed["words"]["refit"]["steps"] == usual["words"]["refit"]["steps"]
    assert changed["thresholds"]["commit_from"] == usual["thresholds"]["commit_from"]
    assert usual["thresholds"]["result"]["wrong_commits"]["count"] == 0
    assert changed["thresholds"]["result"]["wrong_commits"]["count"] == 6
    assert usual["words"]["refit"]["nce_gain"]["value"] > 0


def test_a_failed_call_costs_all_its_values(run):
    lost = part("holdout")[0]
    engine = run(*COSTS, engine=(".ctm", lambda c: None if c == lost else ctm())).engine
    assert engine["failed"] == 1
    assert engine["thresholds"]["result"]["missed"]["count"] == 5 + 8
    assert engine["thresholds"]["result"]["cost"]["value"] == pytest.approx((5 * 14 + 32) / 48)


def test_whispers_segments_score_utterances_and_never_words(run):
    both = run(engine=(".json", whisper())).engine
    assert (both["utterances"]["basis"], both["slots"]["basis"]) == ("utterance", "words")
    result = run(*COSTS, engine=(".json", whisper(words=False)))
    assert result.engine["words"]["not_measured"] == "it gives no confidence for single words"
    assert result.engine["words"]["auc"] is None
    assert result.engine["utterances"] == both["utterances"]
    assert result.engine["utterances"]["recoverable"]["spearman"]["value"] < -0.5
    assert result.engine["slots"]["basis"] == "utterance"
    assert "by its utterance’s score" in result.page


def test_one_score_for_a_whole_channel_is_no_utterances(run):
    words = [{"word": word, "confidence": score} for line in heard() for word, score in line] * 10

    def deepgram(call_id):
        text = " ".join(word["word"] for word in words)
        best = {"transcript": text, "words": words, "confidence": int(call_id[1:]) / 20}
        return json.dumps({"metadata": {}, "results": {"channels": [{"alternatives": [best]}]}})

    found = run(engine=(".json", deepgram)).engine["utterances"]
    assert (found["basis"], found["recoverable"]["utterances"]) == ("words", 6 * 70)


def test_an_engine_that_makes_no_errors_has_nothing_to_rank(run):
    result = run(*COSTS, "--ref", "e0", charts=True, engine=(".ctm", ctm()))
    assert result.engine["words"]["not_measured"] == "none of its 126 words was wrong"
    assert result.engine["utterances"]["recoverable"]["spearman"] is None


@pytest.mark.parametrize(
    ("engine", "reason"),
    [
        ((".ctm", ctm(lambda _: 1)), "its confidence is 1 for all 126 words"),
        ((".json", whisper(scale=100)), "its scores run from 20 to 95, and not from 0 to 1"),
        ((".json", whisper(lacking="pay")), "only 84 of its 126 words have a confidence"),
    ],
)
def test_unusable_confidence_is_not_measured_and_says_why(run, engine, reason):
    result = run(*COSTS, engine=engine)
    assert (result.engine["words"]["not_measured"], result.engine["words"]["raw"]) == (reason, None)
    assert reason in result.page


def test_engines_without_confidence_are_named(run):
    result = run(plain=(".txt", SAID), percent=(".ctm", ctm(lambda score: score * 100)))
    assert (result.found["engines"], result.found["without_confidence"]) == (
        {},
        ["percent", "plain"],
    )
    assert "Not measured" in result.page


@pytest.mark.parametrize(
    ("share", "reason"),
    [(0.8, "too small, with 4 wrong and 10 right slots in 2 independent"), (1, "no development")],
)
def test_too_little_development_data_fits_nothing(run, share, reason):
    result = run(*COSTS, "--holdout", share, engine=(".ctm", ctm()))
    assert result.engine["slots"]["auc"]
    assert result.engine["slots"]["refit"] is result.engine["thresholds"]["result"] is None
    assert reason in result.engine["thresholds"]["not_measured"]
    assert reason in result.page


def test_word_pairs_stand_in_for_too_few_slots_and_real_slots_judge_them(run):
    talk = "\nwe like the green door. " * 3
    folder_of(Path("long"), dict.fromkeys(IDS, SAID + talk))
    words = talk.replace("green", "grain").split()
    more = "".join(
        f"call A {50 + at} 0.3 {word} {0.1 if word == 'grain' else 0.95}\n"
        for at, word in enumerate(words)
    )
    # Five calls hold five wrong slots, and twenty wrong words.
    engine = ctm().replace("eleven", "seven") + more
    result = run(*COSTS, "--ref", "long", "--holdout", 0.6, engine=(".ctm", engine))
    found = result.engine["thresholds"]
    assert found["from_word_pairs"] is result.engine["slots"]["refit"]["from_word_pairs"] is True
    assert (found["development_values"], found["development_wrong"]) == (5 * 35, 5 * 8)
    assert (found["commit_from"], found["ask_again_from"]) == (0.6, None)
    assert found["result"]["committed"]["count"] == 7 * 6
    assert "pairs of neighbouring words stood in" in result.page


def test_a_free_repeat_that_does_harm_is_never_advised(run):
    costs = "--wrong-cost", 1, "--repeat-cost", 0, "--human-cost", 4
    assert "commit always; ask again never" in run(*costs, engine=(".ctm", ctm())).out


def test_thresholds_from_synthetic_calls_or_two_models_are_unfit_for_production(run):
    Path("calls.csv").write_text("call_id,synthetic\n" + "".join(f"{c},true\n" for c in IDS))
    engine = (".json", lambda call_id: whisper(model=f"secret-v{call_id > 'c05':d}"))
    result = run(*COSTS, "--calls", "calls.csv", engine=engine)
    unfit = result.engine["thresholds"]["unfit_for_production"]
    assert unfit == ["synthetic calls", "several models"]
    assert "Unfit for production" in result.page
    assert "Unfit for production" in result.out
    assert "secret-v" not in result.page + json.dumps(result.found)
    assert "secret-v1" in Path("out/thresholds.json").read_text()


def test_another_language_has_words_and_no_slots(run):
    engine = run(*COSTS, "--locale", "de-DE", engine=(".ctm", ctm())).engine
    assert engine["words"]["auc"]
    assert "only in English" in engine["thresholds"]["not_measured"]


def test_a_caller_stays_on_one_side_of_a_seeded_split():
    calls = [Call(f"{n:03}", cluster=f"caller {n % 7}" if n % 2 else None) for n in range(60)]
    first = split_by_caller(calls, 0.5, 1)
    assert len({(c.cluster, c.part) for c in first if c.cluster}) == 7
    assert first == split_by_caller(calls[::-1], 0.5, 1)[::-1] != split_by_caller(calls, 0.5, 2)
    assert [call.part for call in split_by_caller(calls[:1], 0.1, 1)] == ["holdout"]


def test_the_page_quotes_no_call_and_keeps_a_name_as_text(run):
    result = run(*COSTS, charts=True, **{"<b>&": (".ctm", ctm())})
    assert result.page.count("<svg") == 3
    assert "<b>&" not in result.page
    assert "&lt;b&gt;&amp;" in result.page
    assert not any(text in result.page + json.dumps(result.found) for text in ("dollars", '"c05"'))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--wrong-cost", 5), "Add --repeat-cost"),
        ((*COSTS, "--human-cost", -1), "--human-cost: Input should be greater than 0"),
        ((*COSTS, "--wrong-cost", "nan"), "--wrong-cost: Input should be"),
        ((*COSTS, "--repeat-fixes", 0.7, "--repeat-misses", 0.7), "add up to more than 1"),
        (("--holdout", 80), "Give a share"),
        (("--out", "ref"), "holds transcripts"),
    ],
)
def test_a_bad_option_is_named(run, options, message):
    result = run(*options, engine=(".ctm", ctm()))
    assert (result.code, message in result.err) == (2, True)
