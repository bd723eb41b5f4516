import csv
import json
import re
import shutil
import tempfile

import pytest

from callbench.analysis.study import EngineInfo
from callbench.records import Call, Change
from callbench.reports import bakeoff as reports
from callbench.reports.bakeoff import write_report
from callbench.reports.figures import interval, percent, points, ticks
from callbench.reports.metrics import write_metrics
from callbench.reports.pages import environment
from callbench.reports.summary import summary
from callbench.text.rules import Rules
from tests.analysis.studies import bakeoff_of, contest, recording

GOOD, POOR = [4, 6, 5, 7, 3] * 4, [14, 17, 15, 16, 12] * 4


def words_on_page(bakeoff, folder, name="bakeoff"):
    write_report(bakeoff, folder, name)
    page = (folder / f"{name}.html").read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(re.sub(r"<[^>]*>", " ", page).split())


def emailed(folder):
    """All that a report's folder holds outside review/."""
    files = [path for path in folder.rglob("*.*") if "review" not in path.relative_to(folder).parts]
    return " ".join(path.read_text("utf-8") for path in files)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("errors", "headline"),
    [
        ({"a": POOR, "b": GOOD}, "b is the more accurate on these calls"),
        ({"a": GOOD, "b": GOOD[::-1], "c": POOR}, "Too close to call between a and b"),
        ({"a": GOOD, "b": GOOD}, "Too close to call between a and b"),
        ({"a": [1, 2], "b": [9, 9]}, "Too few calls to name a winner"),
        ({"a": GOOD}, "a has a word error rate of 5.0%"),
        ({"a": [0] * 6}, "a has a word error rate of 0.0%"),
    ],
)
def test_the_page_and_the_terminal_open_with_the_verdict(tmp_path, errors, headline):
    bakeoff = contest(tmp_path, **errors)
    assert f"{headline} Which engine?" in words_on_page(bakeoff, tmp_path)
    assert headline in summary(bakeoff)


@pytest.mark.parametrize("references", [{}, {"1": "", "2": ""}])
def test_no_words_make_a_page_that_says_not_measured(tmp_path, references):
    bakeoff = bakeoff_of(tmp_path, references, {"a": dict.fromkeys(references, "hello")})
    text = words_on_page(bakeoff, tmp_path)
    assert "Accuracy was not measured" in text
    assert not re.search(r"\bnan\b|None%", text)
    write_metrics(bakeoff, tmp_path)
    assert rows_of(tmp_path / "plots/wer.csv") == [
        {"engine": "a", "wer": "", "low": "", "high": ""}
    ]


def test_the_leaders_failures_are_the_main_risk(tmp_path):
    text = words_on_page(contest(tmp_path, a=[None, *GOOD[1:]], b=POOR), tmp_path)
    assert "The main risk Calls with no transcript a gave no transcript for 1 of 20 calls" in text


def test_an_engine_that_trails_only_by_failing_is_pointed_out(tmp_path):
    text = words_on_page(contest(tmp_path, a=[None] * 5 + GOOD[5:], b=POOR), tmp_path)
    assert "a is behind only because it gave no transcript for 5 calls" in text


def test_the_development_report_is_no_verdict_and_has_its_own_files(tmp_path):
    bakeoff = contest(tmp_path, {"scope": "development"}, a=GOOD, b=POOR)
    assert "This is not the verdict" in words_on_page(bakeoff, tmp_path / "out", "dev")
    assert all(path.name.startswith("dev") for path in (tmp_path / "out").rglob("*.*"))


def test_all_that_qualifies_the_verdict_is_shown(tmp_path):
    study = {
        "synthetic": True,
        "engines": {"a": EngineInfo({"model": "openai/whisper-base"}, 3), "b": EngineInfo()},
        "changes": [Change("2027-01-04", "extend", "too close", "added 5 calls")],
        "looks": 2,
        "withdrawn_engines": ["old"],
        "rules": Rules(locale="de-DE"),
    }
    text = words_on_page(contest(tmp_path, study, a=GOOD, b=POOR), tmp_path)
    for expected in (
        "Synthetic calls",
        "3 settings of a",
        "Added 5 calls too close",
        "allow for 1 earlier verdict",
        "since withdrawn: old",
        "not in English",
        "model: openai/whisper-base",
    ):
        assert expected in text


def test_what_gets_emailed_holds_nothing_from_the_calls_and_no_paths(tmp_path):
    said = "this is Priya Okafor my card is 4111 5926 5358 9793 write to priya@example.com please"
    heard = "this is Freya Oxford my card is 4111 5926 5359 9793 write to freya@example.com"
    settings = {
        "model": "/home/ann/models/tuned",
        "path": "data/secret",
        "vocabulary": ["Okafor"],
        "options": {"initial_prompt": "Priya", "url": "https://ann:pw@stt.example.org/v1?k=secret"},
    }
    bakeoff = bakeoff_of(
        tmp_path,
        {"ticket-77001": said, "ticket-77002": said},
        {"a": {"ticket-77001": heard}},
        Rules(names=("Priya Okafor",), keywords=("Okafor",)),
        engines={"a": EngineInfo(settings)},
    )
    write_report(bakeoff, tmp_path / "out")
    page, data = (
        (tmp_path / f"out/bakeoff.{kind}").read_text("utf-8") for kind in ("html", "json")
    )
    private = r"priya|freya|okafor|oxford|\b(4111|5926|535[89])\b|/home|ann:|secret|my card"
    assert not re.search(f"{private}|{re.escape(str(tmp_path))}", page + data, re.I)
    assert "ticket-" not in page
    assert json.loads(data)["call_ids"] == ["ticket-77001", "ticket-77002"]
    key = {row["call_id"]: row["pseudonym"] for row in rows_of(tmp_path / "out/review/calls.csv")}
    assert f"a failed on {key['ticket-77002']}" in page
    assert "okafor" in (tmp_path / "out/review/confusions.csv").read_text("utf-8")


def test_spreadsheets_get_text_and_never_formulas(tmp_path):
    bakeoff = bakeoff_of(
        tmp_path, {"=1+1": "hello"}, {"@a": {"=1+1": "=SUM(A1)"}}, Rules(normaliser="plain")
    )
    write_report(bakeoff, tmp_path)
    write_metrics(bakeoff, tmp_path)
    (row,) = rows_of(tmp_path / "review/confusions.csv")
    assert (row["engine"], row["call_id"], row["hypothesis"]) == ("'@a", "'=1+1", "'=sum(a1)")
    assert rows_of(tmp_path / "plots/wer.csv")[0]["engine"] == "'@a"


def test_the_same_inputs_give_the_same_bytes(tmp_path):
    for run in "12":
        study = {"audio": {"c00": recording(), "c01": recording("wide")}}
        write_report(contest(tmp_path / run, study, a=GOOD, b=POOR), tmp_path / run)
    for name in ("bakeoff.html", "bakeoff.json", "review/confusions.csv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_the_page_does_not_grow_with_the_calls(tmp_path):
    sizes = []
    for count in (60, 600):
        calls = [Call(f"c{n:02}", {"branch": str(n)}) for n in range(count)]
        bakeoff = contest(tmp_path / str(count), {"calls": calls}, a=[1, None] * (count // 2))
        write_report(bakeoff, tmp_path)
        sizes.append((tmp_path / "bakeoff.html").stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]


def test_metrics_hold_the_headline(tmp_path):
    write_metrics(contest(tmp_path, a=POOR, b=GOOD), tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text())["b"]["wer"] == 0.05
    rows = rows_of(tmp_path / "plots/wer.csv")
    assert [(row["engine"], row["wer"]) for row in rows] == [("b", "0.05"), ("a", "0.148")]


def test_rounding_never_turns_something_into_nothing():
    assert [percent(rate) for rate in (None, 0, 0.0001, 0.9999)] == [
        "not measured",
        "0.0%",
        "<0.1%",
        ">99.9%",
    ]
    assert [points(gap) for gap in (0.0123, 0.0004, -0.00002)] == ["1.2", "0.04", "−0.002"]
    assert (interval(0, 0, 0.037), interval(0.01, 0, 0.037)) == ("under 3.7%", "0.0–3.7%")


@pytest.mark.parametrize("largest", [0, 0.003, 0.05, 0.1, 0.513, 1, 37.2])
def test_the_axis_holds_every_rate_in_a_few_steps(largest):
    marks = ticks(largest)
    assert marks[0] == 0 and marks[-1] >= largest and len(marks) <= 7


def test_an_open_contest_says_how_large_the_gap_may_be(tmp_path):
    bakeoff = contest(tmp_path, a=GOOD, b=[count + 1 for count in GOOD[::-1][:5]] + GOOD[::-1][5:])
    (pair,) = bakeoff.comparisons
    text = words_on_page(bakeoff, tmp_path)
    assert f"up to {points(pair.high)} fewer errors than b in every 100 words, or " in text
    assert f"or {points(-pair.low)} more" in text
    assert "It is a 96% interval" in text


def test_with_no_winner_the_risks_cover_every_contender(tmp_path):
    said = {"1": "I can't pay $20 or $30", "2": "it is $40 or $50", "3": "hello"}
    heard = {
        "a": said | {"1": "I can pay $20 or $30", "2": "it is $40 or $60"},
        "b": {"1": "I can't pay $70 or $80", "2": "it is $40 or $60"},
    }
    text = words_on_page(bakeoff_of(tmp_path, said, heard), tmp_path)
    assert "b gave no transcript for 1 of 3 calls" in text
    assert "a makes 25.0 and b 75.0 errors in every 100 amounts, dates and numbers" in text
    assert "b reversed the meaning 0 times and a once" in text


def test_the_terminal_says_when_many_calls_are_few_callers(tmp_path):
    calls = [Call(f"c{n:02}", cluster="dialler") for n in range(20)]
    bakeoff = contest(tmp_path, {"calls": calls}, a=GOOD, b=POOR)
    assert "Too few calls to name a winner (20 calls from 1 caller)" in summary(bakeoff)


def test_crossed_channels_cost_nothing_and_are_reported(tmp_path):
    call = "c {} x 0 2 good morning to you\nc {} y 2 4 my card was stolen\n"
    straight, crossed = {"1": call.format("A", "B")}, {"1": call.format("B", "A")}
    bakeoff = bakeoff_of(tmp_path, straight, {"a": straight, "b": crossed}, suffix=".stm")
    assert [(e.errors, e.relabelled) for e in bakeoff.engines.values()] == [(0, 0), (0, 1)]
    text = words_on_page(bakeoff, tmp_path)
    assert "b numbered the channels differently from the reference in 1 call" in text
    assert "a numbered" not in text


def test_a_page_that_is_too_large_gives_up_its_largest_details_but_no_csv(tmp_path, monkeypatch):
    bakeoff = contest(tmp_path, **{name: GOOD[n:] + GOOD[:n] for n, name in enumerate("abcdefgh")})
    write_report(bakeoff, tmp_path / "whole")
    most = (tmp_path / "whole/bakeoff.html").stat().st_size - 1000
    monkeypatch.setattr(reports, "MOST_PAGE_BYTES", most)
    text = words_on_page(bakeoff, tmp_path / "cut")
    assert (tmp_path / "cut/bakeoff.html").stat().st_size <= most
    assert text.count("Left out, to keep this file small") == 1
    whole, cut = (
        {path.name: path.read_bytes() for path in tmp_path.glob(f"{folder}/tables/*")}
        for folder in ("whole", "cut")
    )
    assert whole == cut


@pytest.mark.parametrize("spoil", ["removed later", "not a folder"])
def test_pages_need_no_temporary_folder(tmp_path, monkeypatch, spoil):
    temporary = tmp_path / "tmp"
    temporary.mkdir() if spoil == "removed later" else temporary.touch()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    pages = environment.__wrapped__()
    shutil.rmtree(temporary, ignore_errors=True)
    assert "<main>" in pages.get_template("page.html").render()
