import json

import pytest

from tests.analysis.drift.traffic import MOSTLY_MOBILE, heard, line_of, references
from tests.analysis.studies import folder_of

OLD, NEW = references("old"), references("new")


def first(texts, count):
    return dict(list(texts.items())[:count])


@pytest.fixture
def scored(cli, tmp_path, monkeypatch):
    """Runs `callbench score`, and gives its folder."""
    monkeypatch.chdir(tmp_path)
    # The page is slow to draw, and `drift` does not read it.
    monkeypatch.setattr("callbench.reports.bakeoff.write_report", lambda *args: None)

    def run(name, texts, *options, log=None, **engines):
        args = ["--ref", folder_of(tmp_path / f"{name}-ref", texts), *options]
        for engine, own in engines.items():
            args += ["--hyp", f"{engine}={folder_of(tmp_path / f'{name}-{engine}', own)}"]
        if log:
            rows = "".join(f"{key},{log(line_of(key))}\n" for key in texts)
            (tmp_path / f"{name}.csv").write_text(f"call_id,line\n{rows}")
            args += ["--calls", tmp_path / f"{name}.csv"]
        assert cli("score", *args, "--out", tmp_path / name).code == 0
        return tmp_path / name

    return run


@pytest.fixture
def gate(cli, tmp_path):
    def run(before, after, *options):
        result = cli("drift", before, after, "--out", tmp_path / "drift", "--check", *options)
        written = tmp_path / "drift/drift.json"
        result.found = json.loads(written.read_text("utf-8")) if written.exists() else None
        result.engines = result.found and result.found["engines"]
        result.out = " ".join(result.out.split())
        return result

    return run


def test_only_a_checked_regression_exits_1(cli, scored, gate, tmp_path):
    good, bad = scored("good", OLD, a=heard(OLD)), scored("bad", OLD, a=heard(OLD, 0.03))
    assert cli("drift", good, bad).code == 0
    assert cli("drift", good, bad / "scores", "--check").code == 1
    assert not list(tmp_path.rglob("drift.*"))
    for sides, code, verdict in (
        ((good, bad), 1, "worse"),
        ((bad, good), 0, "better"),
        ((good, good), 0, "steady"),
    ):
        result = gate(*sides)
        assert (result.code, result.engines["a"]["verdict"]) == (code, verdict)
    assert (tmp_path / "drift/drift.html").exists()


def test_a_real_change_under_the_limit_is_told_but_passes(scored, gate, tmp_path):
    sides = scored("good", OLD, a=heard(OLD)), scored("bad", OLD, a=heard(OLD, 0.03))
    result = gate(*sides, "--wer-points", 5)
    assert result.code == 0 and "within the limit" in result.out
    (tmp_path / "dvc.yaml").write_text("stages: {}")
    (tmp_path / "params.yaml").write_text(
        "engines: {a: {kind: files, path: x}}\ndrift: {wer_points: 5}\n"
    )
    assert (gate(*sides).code, gate(*sides, "--wer-points", 1).code) == (0, 1)


def test_another_projects_params_are_passed_over_and_broken_settings_are_not(
    scored, gate, cli, tmp_path
):
    good = scored("good", OLD, a=heard(OLD))
    (tmp_path / "params.yaml").write_text("train: {epochs: 3}\n")
    assert gate(good, good).code == 0
    (tmp_path / "params.yaml").write_text("engines: {a: {kind: nonsense}}\n")
    assert "params.yaml" in cli("drift", good, good).err


def test_other_errors_of_the_same_number_are_not_called_identical(scored, gate):
    before, after = (scored(w, OLD, a=heard(OLD, wrong=w)) for w in ("buzz", "fuzz"))
    model = gate(before, after).engines["a"]["model"]
    assert (model["verdict"], model["identical"]) == ("steady", False)


def test_wrong_amounts_and_lost_negations_fail_though_wer_holds(scored, gate):
    def saying(words):
        return {key: f"{text} {words} {text}" for key, text in OLD.items()}

    texts = saying("I can not pay fifteen dollars")
    before = scored("before", texts, a=texts)
    result = gate(before, scored("after", texts, a=saying("I can pay fifty dollars")))
    measures = result.engines["a"]["model"]["measures"]
    assert result.code == 1
    assert [each["verdict"] for each in measures.values()] == ["steady", "worse", "worse", "steady"]


@pytest.mark.parametrize("finished", [18, 2])
def test_new_failures_are_tested_apart(scored, gate, finished):
    before = scored("before", OLD, a=heard(OLD))
    result = gate(before, scored("after", OLD, a=first(heard(OLD), finished)))
    model = result.engines["a"]["model"]
    assert (result.code, model["measures"]["failures"]["verdict"]) == (1, "worse")
    assert (model["calls_after"], model["measures"]["wer"]["change"]) == (finished, 0)


def test_a_few_new_failures_are_told_even_if_they_could_be_chance(scored, gate):
    before = scored("before", OLD, a=heard(OLD))
    result = gate(before, scored("after", OLD, a=first(heard(OLD), 22)))
    assert result.code == 0 and "went from 0 of 24 to 2 of 24" in result.out
    assert "No alarm, but a may have got worse" in result.out and "may have got" in result.err


def test_under_five_calls_there_is_no_verdict_and_the_gate_says_so(scored, gate):
    texts = first(OLD, 4)
    result = gate(scored("before", texts, a=texts), scored("after", texts, a=heard(texts, 0.3)))
    assert (result.code, result.engines["a"]["verdict"]) == (0, "too few calls")
    assert "too few calls for --check" in result.err


def test_a_gate_that_compared_nothing_does_not_pass(scored, gate):
    landline, mobile = references("a", {"landline": 6}), references("b", {"mobile": 6})
    sides = [
        scored(name, texts, "--strata", "line", log=str, a=heard(texts))
        for name, texts in (("before", landline), ("after", mobile))
    ]
    result = gate(*sides)
    assert result.code == 2 and "compared nothing" in result.err


def test_other_calls_are_unpaired_and_the_logs_columns_excuse_a_changed_mix(scored, gate):
    before = scored("before", OLD, log=str, a=heard(OLD))
    texts = references("new", MOSTLY_MOBILE)
    mixed = gate(before, scored("mixed", texts, log=str.upper, a=heard(texts)))
    assert (mixed.code, mixed.engines["a"]["model"]) == (0, None)
    assert mixed.engines["a"]["audio"]["measures"]["wer"]["mix"] > 0.05
    degraded = gate(before, scored("degraded", NEW, log=str, a=heard(NEW, 0.08)))
    assert (degraded.code, degraded.engines["a"]["causes"]) == (1, ["audio"])
    assert "a change of model cannot be told" in degraded.out


def test_a_few_added_calls_are_left_out_and_a_whole_new_sample_is_tested(scored, gate):
    before = scored("before", OLD, a=heard(OLD))
    few = first(NEW, 8)
    result = gate(before, scored("few", OLD | few, a=heard(OLD) | heard(few, 0.5)))
    assert (result.code, result.engines["a"]["audio"]) == (0, None)
    assert "8 calls only in the later" in result.out and "new00-landline" in result.err
    result = gate(before, scored("all", OLD | NEW, a=heard(OLD) | heard(NEW, 0.3)))
    assert result.engines["a"]["causes"] == ["audio"] and result.found["separated"]
    assert result.engines["a"]["model"]["identical"]


def test_one_id_may_have_a_resaved_an_edited_or_another_calls_reference(scored, gate):
    before = scored("before", OLD, a=heard(OLD))
    resaved = {key: f"{text.title()}.\r\n" for key, text in OLD.items()}
    assert gate(before, scored("resaved", resaved, a=heard(OLD))).engines["a"]["model"]["identical"]

    edited = {key: f"{text} and goodbye" for key, text in OLD.items()}
    result = gate(before, scored("some", OLD | first(edited, 3), a=heard(OLD)))
    assert result.engines["a"]["model"]["calls_after"] == 21 and "edited: 3 calls" in result.out
    result = gate(before, scored("all", edited, a=heard(OLD)))
    assert result.code == 2 and "same references" in result.err

    others = dict(zip(OLD, NEW.values(), strict=True))
    engine = gate(before, scored("others", others, a=heard(others))).engines["a"]
    assert engine["model"] is None and engine["audio"]["calls_after"] == 24


def test_a_lone_engine_may_be_renamed(scored, gate):
    result = gate(scored("before", OLD, v1=heard(OLD)), scored("after", OLD, v2=heard(OLD, 0.05)))
    assert (result.code, result.engines["v2"]["was"]) == (1, "v1")


def test_among_several_engines_a_renamed_one_cannot_slip_through(scored, gate):
    before = scored("before", OLD, same=heard(OLD), v1=heard(OLD))
    after = scored("after", OLD, same=heard(OLD), v2=heard(OLD, 0.05))
    result = gate(before, after)
    assert result.code == 2 and "--rename" in result.err
    assert gate(before, after, "--rename", "v1=v2").code == 1
    assert "Did you mean 'same'" in gate(before, after, "--rename", "sane=v2").err
    result = gate(before, scored("dropped", OLD, same=heard(OLD)))
    assert (result.code, result.found["only_before"]) == (0, ["v1"])
    assert gate(before, scored("others", OLD, x=heard(OLD), y=heard(OLD))).code == 2


def test_scores_from_different_scorers_are_never_compared(scored, gate):
    before = scored("before", OLD, a=heard(OLD))
    after = scored("after", OLD, "--normaliser", "plain", a=heard(OLD))
    result = gate(before, after)
    assert (result.code, result.found) == (2, None) and "(fair and plain)" in result.err
    run = json.loads((before / "scores/run.json").read_text())
    (after / "scores/run.json").write_text(json.dumps(run | {"normaliser_version": "0"}))
    assert "normaliser version" in gate(before, after).err
    (after / "scores/run.json").write_text(json.dumps(run | {"scorer_code": "0"}))
    assert "scoring code" in gate(before, after).err


def test_blind_scores_are_compared_under_their_real_names(scored, gate):
    before = scored("before", OLD, "--blind", a=heard(OLD), b=heard(OLD, seed=1))
    result = gate(before, scored("after", OLD, "--blind", a=heard(OLD, 0.05), b=heard(OLD, seed=1)))
    assert (result.code, result.engines["a"]["verdict"]) == (1, "worse")
    assert "give their letters away" in result.err


def test_engines_that_did_not_change_cost_the_others_no_power(scored, gate):
    texts = first(OLD, 6)
    alone = gate(scored("one", texts, a=texts), scored("two", texts, a=heard(texts))).engines["a"]
    rest = dict.fromkeys("bcd", texts)
    sides = scored("all", texts, a=texts, **rest), scored("more", texts, a=heard(texts), **rest)
    assert gate(*sides).engines["a"] == alone and alone["verdict"] == "worse"


def test_bad_input_exits_2_with_a_remedy(cli, scored, tmp_path):
    good = scored("good", OLD, a=heard(OLD))

    def refusal(*args):
        result = cli("drift", *args, "--check")
        assert result.code == 2
        return result.err

    assert "not a folder" in refusal(good, tmp_path / "absent")
    assert "callbench score --out" in refusal(good, tmp_path / "good-ref")
    assert "is a file" in refusal(good, good, "--out", good / "scores/run.json")
    assert "OLD=NEW" in refusal(good, good, "--rename", "a")
    for points in ("-1", "nan", "101"):
        assert "0 to 100" in refusal(good, good, "--slot-points", points)
    for name in ("calls.parquet", "run.json"):
        (good / "scores" / name).write_text("{")
        assert name in refusal(good, good)
