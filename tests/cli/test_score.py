import io
import json
import subprocess
import sys
from pathlib import Path

import jiwer
import pyarrow.parquet as pq
import pytest

from tests.analysis.studies import calls_with, folder_of


@pytest.fixture
def score(cli, tmp_path, monkeypatch):
    """Scores engine `a`, and more if asked, on twelve calls of 100 words."""
    monkeypatch.chdir(tmp_path)
    folder_of(tmp_path / "ref", calls_with([0] * 12))
    folder_of(tmp_path / "a", calls_with([2, 3] * 3 + [20, 22] * 3))
    folder_of(tmp_path / "b", calls_with([40, 45, 50] * 4))

    def run(*args, log=None):
        if log:
            header, row = log
            lines = [header, *(f"c{n:02},{row(n)}" for n in range(12))]
            (tmp_path / "log.csv").write_text("\n".join(lines))
            args = (*args, "--calls", "log.csv")
        return cli("score", "--ref", "ref", "--out", "out", "--hyp", "a=a", *args)

    return run


def findings():
    return json.loads(Path("out/bakeoff.json").read_bytes())


@pytest.mark.parametrize("args", [("b=b", "c=ref"), ("--hyp", "b=b", "--hyp", "c=ref")])
def test_engines_are_listed_after_one_option_or_several(score, args):
    result = score(*args)
    assert result.code == 0
    assert list(findings()["engines"]) == ["c", "a", "b"]
    assert "a is better than b by 33.2 points" in result.out


def test_plain_counts_equal_jiwers(score, tmp_path):
    said, heard = "Yes, that's $20. Thank you", "yes that is twenty dollars thank YOU"
    folder_of(tmp_path / "ref", {"c00": said})
    folder_of(tmp_path / "a", calls_with([0] * 12) | {"c00": heard})
    peer = jiwer.process_words(said.lower(), heard.lower())
    score("--normaliser", "plain")
    assert (
        findings()["engines"]["a"]["errors"]
        == peer.substitutions + peer.deletions + peer.insertions
    )
    score()
    assert findings()["engines"]["a"]["errors"] == 0


def test_missing_and_unmatched_ids_are_reported(score, tmp_path):
    (tmp_path / "a/c03.txt").rename(tmp_path / "a/stray.txt")
    result = score()
    assert "counted as failed: c03" in result.err
    assert "no reference, not scored: stray" in result.err
    assert findings()["engines"]["a"]["failed"] == 1
    assert "stray" not in (tmp_path / "out/bakeoff.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("args", "files", "message"),
    [
        (["b"], [], "'b' is not NAME=DIR"),
        (["a=b"], [], "names 'a' twice"),
        (["c=nowhere"], [], "Cannot read the folder nowhere"),
        (["c=c"], ["c/other.txt"], "Engine 'c' has no transcript of any call"),
        (["c=c"], ["c/c00.txt", "c/c01.pdf"], "c01.pdf"),
        ([], ["a/c00.srt"], "two transcripts of call c00"),
        (["--strata", "line"], [], "Give the log with --calls"),
        (["--locale", "American"], [], "no locale"),
        (["--keywords", "absent.txt"], [], "absent.txt"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(score, tmp_path, args, files, message):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    result = score(*args)
    assert (result.code, message in result.err) == (2, True), result.err
    assert not (tmp_path / "out").exists()


def test_calls_from_one_caller_count_once(score):
    score(log=("call_id,caller_id", lambda n: n % 3 + 1))
    assert findings()["sample"]["independent_calls"] == 3
    assert findings()["engines"]["a"]["low"] is None


def test_a_column_is_a_breakdown_but_stratifies_only_when_named(score):
    def width():
        return findings()["engines"]["a"]["high"] - findings()["engines"]["a"]["low"]

    log = ("call_id,line,agent", lambda n: "main,Bill" if n < 6 else "mobile,Mark")
    score()
    unstratified = width()
    score(log=log)
    assert [breakdown["name"] for breakdown in findings()["breakdowns"]] == ["line"]
    assert width() == unstratified
    score("--strata", "Line", log=log)
    assert len(findings()["breakdowns"]) == 1
    assert width() < unstratified / 2
    assert "Did you mean 'line'" in score("--strata", "lines", log=log).err


@pytest.mark.parametrize("date", ["01/03/2027", "25/03/2027", "03/25/2027"])
def test_the_order_of_day_and_month_needs_no_setting(score, date):
    assert score(log=("call_id,started_at", lambda n: date)).code == 0


def test_a_synthetic_column_labels_the_report(score):
    assert "Synthetic calls" not in score(log=("call_id,synthetic", lambda n: "no")).out
    assert "Synthetic calls" in score(log=("call_id,Synthetic", lambda n: "TRUE")).out


def test_audio_that_is_absent_or_unreadable_stops_nothing(score, tmp_path):
    (tmp_path / "0.wav").write_text("not audio")
    result = score(log=("call_id,audio", lambda n: f"{n}.wav"))
    assert (result.code, findings()["audio"]) == (0, None)
    assert "0.wav" in result.err


def test_the_folder_holds_the_words_as_written_and_the_rules(score, tmp_path):
    score("--locale", "en-GB", log=("call_id,caller_id", lambda n: n + 1))
    with pq.ParquetFile(tmp_path / "out/scores/alignment.parquet") as file:
        rows = [r for r in file.read().to_pylist() if (r["engine"], r["call_id"]) == ("a", "c07")]
    for side, folder in (("reference", "ref"), ("hypothesis", "a")):
        words = " ".join(filter(None, (row[side] for row in rows)))
        assert words == (tmp_path / folder / "c07.txt").read_text()
    run = json.loads((tmp_path / "out/scores/run.json").read_text())
    assert (run["rules"]["locale"], run["calls"]["c00"]["cluster"]) == ("en-GB", "1")
    assert run["sources"]["engines"]["a"] == str(tmp_path.resolve() / "a")


def test_no_slow_library_is_imported(score, tmp_path):
    score(log=("call_id,caller_id,line", lambda n: f"{n},{n % 2}"))
    code = (
        "import sys; from callbench.cli import app\n"
        "args = 'score --ref ref --hyp a=a b=b --calls log.csv --out out'\n"
        "app(args.split(), standalone_mode=False)\n"
        "sys.exit(', '.join({'pandas', 'scipy', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_real_phone_calls_get_audio_findings_and_channels(cli, shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bank = shared / "corpora/bank-calls"
    engine = f"asr={bank / 'engines/corpus-asr'}"
    cli(
        "score",
        "--ref",
        bank / "references",
        "--hyp",
        engine,
        "--calls",
        bank / "calls.csv",
        "--out",
        "out",
    )
    assert findings()["audio"]["bands"] == {"narrow": 8}
    assert findings()["sample"]["independent_calls"] == 5
    assert [breakdown["name"] for breakdown in findings()["breakdowns"]] == [
        "task",
        "band",
        "channel",
    ]


def test_the_engine_behind_the_references_can_be_declared(score):
    assert "b (drafted references)" in score("b=b", "--drafted-by", "b").out
    assert [engine["flattered"] for engine in findings()["engines"].values()] == [False, True]
    refused = score("b=b", "--drafted-by", "B")
    assert refused.code == 2 and "Did you mean 'b'?" in refused.err


@pytest.mark.parametrize("date", ["yesterday", "01/02/2027", "31/31/2027"])
def test_the_logs_dates_cannot_stop_a_run_that_needs_none(score, date):
    assert score(log=("call_id,started_at,caller_id", lambda n: f"{date},{n // 2 + 1}")).code == 0
    assert findings()["sample"]["independent_calls"] == 6


@pytest.mark.parametrize(
    ("normaliser", "extra", "errors"), [("fair", 18, 0), ("plain", 0, 0), ("fair", 23, 3)]
)
def test_an_ignored_stretch_frees_what_fits_in_it_and_adds_no_word(
    score, tmp_path, normaliser, extra, errors
):
    stm = "c A x 0 2 good morning\nc A x 2 7 IGNORE_TIME_SEGMENT_IN_SCORING\nc A x 7 9 bye now"
    folder_of(tmp_path / "stm", {"c00": stm}, ".stm")
    folder_of(tmp_path / "a", {"c00": f"good morning {'window ' * extra} bye now"})
    score("--ref", "stm", "--normaliser", normaliser)
    engine = findings()["engines"]["a"]
    assert (engine["ref_words"], engine["errors"]) == (4, errors)


def test_a_name_that_the_terminal_cannot_encode_is_escaped(score, monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    assert score("中=b").code == 0
    assert rb"\u4e2d" in pipe.buffer.getvalue()


def test_volume_prices_and_requirements_are_options(score):
    options = "--calls-per-year 50k --usd-per-minute a=$0.01 --usd-per-year b=900 --require wer=30%"
    result = score("b=b", *options.split(), log=("call_id,duration_s", lambda n: 120))
    assert "Only a meets your requirements" in result.out
    assert "Cost: $1,000 a year" in result.out and "b fails your limit on word errors" in result.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--require wer=4", "--require wer: write 4 with a per cent sign"),
        ("--require wre=4%", "Did you mean 'wer'"),
        ("--usd-per-minute aa=0.01", "Did you mean 'a'"),
        ("--usd-per-minute 0.01", "a name, an equals sign and a figure"),
        ("--require wer=9% slot_errors=2%", "Repeat the option"),
    ],
)
def test_a_figure_that_may_be_misread_is_refused(score, options, message):
    result = score(*options.split())
    assert (result.code, message in result.err) == (2, True), result.err


def test_a_whole_log_gives_an_estimate_of_volume(score, tmp_path):
    rows = [f"c{n:02},2026-03-{n % 30 + 1:02},60" for n in range(3000)]
    (tmp_path / "all.csv").write_text("\n".join(["call_id,started_at,duration_s", *rows]))
    assert score("--calls", "all.csv").code == 0
    assert findings()["purchase"]["volume"]["minutes_per_year"] == pytest.approx(36_500)


def test_a_blind_report_keeps_its_key_apart(score):
    assert "review/key.csv" in score("b=b", "--blind").out.replace("\\", "/")
    assert sorted(findings()["engines"]) == ["Engine A", "Engine B"]
