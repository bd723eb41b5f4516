from dataclasses import replace

import pytest

from callbench.analysis.drift.history import entry_of
from callbench.analysis.drift.sides import Sketch
from callbench.records import Call, Cell, Transcript, Turn
from callbench.reports.drift.words import headline, mix_answer, sentences
from tests.analysis.drift.traffic import (
    EVEN,
    MOSTLY_MOBILE,
    heard,
    noisy,
    quarter,
    references,
    side,
)

OLD, NEW = references("old"), references("new")


def both(texts, more=0.0, seed=0):
    return {"a": heard(texts, more, seed), "b": heard(texts, more + 0.04, seed + 100)}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return side(tmp_path_factory.mktemp("old"), OLD, both(OLD))


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return side(tmp_path_factory.mktemp("new"), NEW, both(NEW))


def moved(found):
    return {(s.name, s.kind, s.engine or s.codec) for s in found.signals if s.moved}


def test_a_quiet_quarter_is_steady_and_says_what_it_could_have_seen(baseline, fresh):
    found = quarter(baseline, baseline, fresh)
    a = found.engines["a"]
    assert (found.alarm, found.state, a.verdict, a.causes) == (False, "complete", "steady", [])
    assert a.model.identical and 0.02 < a.audio.detectable < 0.05
    assert "errors are identical" in sentences(found)["a"]
    assert f"{a.audio.detectable * 100:.1f} points" in sentences(found)["a"]
    assert [each.status for each in found.rankings] == ["holds", "holds"]
    assert found.holdout.advice == "keep" and not moved(found) and not found.mix.moved


def test_a_swapped_model_is_model_drift(tmp_path, baseline):
    def swapped(texts):
        return both(texts) | {"a": heard(texts, 0.1, seed=1, wrong="thing")}

    again = side(tmp_path / "again", OLD, swapped(OLD), model="/srv/models/v2", confidence=0.8)
    found = quarter(baseline, again, side(tmp_path / "new", NEW, swapped(NEW), model="v2"))
    a = found.engines["a"]
    assert (found.alarm, a.verdict, a.causes, a.audio.verdict) == (
        True,
        "worse",
        ["model"],
        "steady",
    )
    assert a.model.measures["wer"].low < 0.1 < a.model.measures["wer"].high
    assert (a.models.before, a.models.after) == (["v1"], ["v2"])
    assert a.model.confusions[0].hypothesis == "thing" and a.model.confusions[0].before == 0
    assert found.engines["b"].verdict == "steady"
    assert headline(found) == "Model drift: a got worse"
    assert [each.overtakes for each in found.rankings] == [[("b", "a")]] * 2
    assert found.holdout.advice == "keep"
    assert ("confidence", "model", "a") in moved(found)


def test_a_degraded_channel_is_audio_drift(tmp_path, baseline):
    degraded = side(tmp_path, NEW, both(NEW, 0.1), audio=noisy(-40, codec="GSM"), flagged=True)
    found = quarter(baseline, baseline, degraded)
    assert [engine.causes for engine in found.engines.values()] == [["audio"], ["audio"]]
    assert headline(found) == "Audio drift: the new calls go worse for a and b"
    assert found.alarm and found.holdout.reasons == ["audio drift", "sound"]
    assert moved(found) == {
        ("noise", "audio", None),
        ("codec", "audio", "GSM"),
        ("codec", "audio", "PCM_16"),
        ("flagged", "audio", "a"),
        ("flagged", "audio", "b"),
    }


def test_the_stratum_that_got_worse_comes_first(tmp_path, baseline):
    mobile = {key: text for key, text in NEW.items() if key.endswith("mobile")}
    found = quarter(baseline, baseline, side(tmp_path, NEW, {"a": heard(NEW) | heard(mobile, 0.2)}))
    audio = found.engines["a"].audio
    assert audio.strata[0].strata == {"line": "mobile"}
    assert sum(s.contribution for s in audio.strata) == pytest.approx(audio.measures["wer"].change)


@pytest.mark.parametrize("lines", [MOSTLY_MOBILE, EVEN | {"satellite": 12}])
def test_a_changed_mix_is_no_engines_fault(tmp_path, baseline, lines):
    texts = references("new", lines)
    found = quarter(baseline, baseline, side(tmp_path, texts, both(texts)))
    wer = found.engines["a"].audio.measures["wer"]
    assert not found.alarm and found.engines["a"].verdict == "steady"
    assert wer.mix > 0.05 and wer.after.rate - wer.before.rate == pytest.approx(
        wer.mix + wer.change
    )
    assert found.mix.only_after == ([{"line": "satellite"}] if "satellite" in lines else [])
    assert "no engine’s fault" in mix_answer(found)
    assert found.engines["a"].audio.calls_after == 24
    assert ("33.3% of the new calls" in mix_answer(found)) == ("satellite" in lines)


def test_a_tie_that_is_broken_is_a_changed_ranking_and_blame_goes_where_it_is_due(tmp_path):
    tied = side(tmp_path / "old", OLD, dict.fromkeys("ab", heard(OLD)))
    again = side(tmp_path / "again", OLD, {"a": heard(OLD), "b": heard(OLD, 0.05)})
    found = quarter(tied, again, side(tmp_path / "new", NEW, both(NEW, 0.2)))
    assert (found.rankings[0].status, found.rankings[0].overtakes) == ("changed", [("a", "b")])
    assert headline(found).startswith("Model drift: b got worse. Audio drift: the new calls")


def test_a_lead_that_has_all_but_gone_is_in_doubt(tmp_path, baseline):
    key = min(OLD)
    level = both(OLD)["b"]
    again = side(tmp_path, OLD, {"a": level | {key: OLD[key]}, "b": level})
    [ranking] = quarter(baseline, again, None).rankings
    assert (ranking.status, next(iter(ranking.after))) == ("in doubt", "a")


def test_the_mix_comes_from_the_logs_where_they_were_counted(baseline, fresh):
    def logged(one, **traffic):
        cells = [Cell({"line": line}, count, 12, 12) for line, count in traffic.items()]
        return replace(one, study=replace(one.study, cells=cells))

    old = logged(baseline, landline=800, mobile=200)
    found = quarter(old, old, logged(fresh, landline=500, mobile=300, satellite=200))
    assert (found.mix.shifted, found.mix.uncovered) == pytest.approx((0.3, 0.2))
    assert found.holdout.reasons == ["mix", "uncovered"]


def test_before_references_come_the_model_is_judged_and_its_figures_then_stand(
    tmp_path, baseline, fresh
):
    again = side(tmp_path, OLD, both(OLD, 0.05, seed=1))
    waiting = side(tmp_path, NEW, both(NEW), scored=False, audio=noisy(-70, "wide"), words=300)
    early, late = quarter(baseline, again, waiting), quarter(baseline, again, fresh)
    assert (early.state, early.alarm, early.engines["a"].audio) == (
        "awaiting references",
        True,
        None,
    )
    assert early.engines["a"].model == late.engines["a"].model
    assert {name for name, _, _ in moved(early)} == {"wideband", "bandwidth", "speaking_rate"}


@pytest.mark.parametrize("outage", [{}, {"b": {}}], ids=["left out", "every call failed"])
def test_an_outage_is_not_measured_and_leaves_the_others_alone(tmp_path, baseline, fresh, outage):
    found = quarter(baseline, side(tmp_path, OLD, {"a": heard(OLD)} | outage), fresh)
    assert (found.engines["b"].verdict, found.alarm) == ("not measured", False)
    assert found.engines["a"] == quarter(baseline, baseline, fresh).engines["a"]
    assert "no verdict on b" in headline(found)
    assert not [signal for signal in found.signals if signal.engine == "b"]


def test_with_every_engine_out_the_sound_is_still_compared(baseline, fresh):
    found = quarter(baseline, None, fresh)
    assert headline(found) == "Nothing was measured" and found.holdout.advice == "undecided"
    assert "noise" in {signal.name for signal in found.signals}


def test_a_quarter_with_no_calls_still_tests_the_model(baseline):
    found = quarter(baseline, baseline, None)
    assert (found.state, found.holdout, found.engines["a"].verdict) == ("no calls", None, "steady")


def test_an_engine_added_since_the_bake_off_is_tested_on_the_audio_alone(tmp_path, baseline):
    again = side(tmp_path / "again", OLD, {"c": heard(OLD)})
    found = quarter(baseline, again, side(tmp_path / "new", NEW, {"c": heard(NEW)}))
    assert list(found.engines["c"].parts) == ["audio"]
    assert "model drift was not measured" in sentences(found)["c"]


def test_diagnostic_calls_play_no_part(baseline, fresh):
    picked = [*baseline.study.calls, Call("picked", part="diagnostic")]
    with_them = replace(baseline, study=replace(baseline.study, calls=picked))
    assert quarter(with_them, with_them, fresh) == quarter(baseline, baseline, fresh)


def test_history_is_in_order_and_ends_with_this_quarter(baseline):
    entry = entry_of(quarter(baseline, baseline, None))
    history = [replace(entry, quarter=label) for label in ("2027Q3", "2027Q2", "2027Q1", "2026Q3")]
    found = quarter(baseline, baseline, None, history=history, missed=["2026Q4", "2027Q1"])
    assert [each.quarter for each in found.history] == ["2026Q3", "2027Q1", "2027Q2"]
    assert found.missed == ["2026Q4"]


def test_a_sketch_takes_the_mean_confidence_of_the_words_that_have_one():
    turns = [Turn(["a", "b"], word_confidences=[1.0, None]), Turn(["c", "d"], confidence=0.4)]
    assert Sketch.of(Transcript(turns, model="m")) == Sketch(False, "m", 4, pytest.approx(0.6))
    assert Sketch.of(Transcript(failure="timed out")) == Sketch(True)


def test_speaking_rate_goes_by_word_times_and_not_by_the_speech_that_was_detected(
    tmp_path, baseline
):
    turn = Turn(["so", "it", "is", "then"], word_starts_s=[0.0, 0.3, 5.0, 5.3])
    step_s = Sketch.of(Transcript([turn])).word_step_s

    def timed(one):
        sketches = {
            engine: {call: replace(sketch, word_step_s=step_s) for call, sketch in own.items()}
            for engine, own in one.sketches.items()
        }
        return replace(one, sketches=sketches)

    crowded = side(tmp_path, NEW, both(NEW), scored=False, audio=noisy(-70, "wide"), words=300)
    found = quarter(timed(baseline), timed(baseline), timed(crowded))
    [rate] = [signal for signal in found.signals if signal.name == "speaking_rate"]
    assert (rate.before, rate.after) == pytest.approx((200, 200))
