import csv
import re
import shutil

from callbench.reports.review import pages
from tests.reports.review.folders import data_of, page_of
from tests.workspaces import SAID


def test_the_holdout_and_the_development_set_each_get_their_pages(bench, repro):
    bench.set("screen", phrases=["new cart to my home address"])
    assert repro().code == 0
    reports = bench.root / "reports"
    for prefix, part, name in (("", "holdout", "bakeoff"), ("dev-", "development", "dev")):
        index, report = data_of(reports / f"review/{prefix}index.html"), bench.report(name)
        assert [call["id"] for call in index["calls"]] == sorted(bench.ids(part))
        for place, engine in enumerate(index["engines"]):
            errors = sum(sum(call["scores"][place][0]) for call in index["calls"])
            assert errors == report["engines"][engine]["errors"]
        table = (reports / f"review/{prefix}calls.csv").read_text("utf-8-sig").splitlines()
        key = {row["call_id"]: row["pseudonym"] for row in csv.DictReader(table)}
        assert {call["id"]: call["pseudonym"] for call in index["calls"]} == key
        first = index["calls"][0]
        assert first["strata"]["line"] in ("mobile", "landline")
        assert "screen: invented" in first["scores"][index["engines"].index("good")][3]
        page = page_of(reports, first["id"], prefix)
        audio = page.parent / re.search('<audio[^>]* src="(.*?)"', page.read_text("utf-8"))[1]
        assert audio.is_file() and audio.resolve().is_relative_to(bench.root / "data/holdout")


def test_blind_pages_use_the_reports_letters(bench, repro):
    bench.set("report", blind=True)
    assert repro().code == 0
    index = data_of(bench.root / "reports/review/index.html")
    assert index["engines"] == bench.report()["verdict"]["ranking"]
    assert not {"good", "poor"} & set(index["engines"])
    assert [sum(score[0]) for score in index["calls"][0]["scores"]] == [1, 4]


def test_only_the_pages_that_changed_are_built_again(bench, repro, monkeypatch):
    assert repro().code == 0
    reports, call_id = bench.root / "reports", bench.ids()[0]
    before = {path: path.read_bytes() for path in reports.glob("review/*calls/*")}
    built, realign = [], pages.realign
    monkeypatch.setattr(
        pages, "realign", lambda call, *a: built.append(call.source.call_id) or realign(call, *a)
    )
    shutil.rmtree(reports / "review")
    bench.set("report", usd_per_minute={"good": 0.01})
    # The same count of errors, in another word.
    (bench.root / f"data/good/{call_id}.txt").write_text(SAID.replace("card", "cord"))
    assert repro().code == 0
    assert built == [call_id]
    changed = [path for path, old in before.items() if path.read_bytes() != old]
    assert changed == [page_of(reports, call_id)] and "cord" in changed[0].read_text("utf-8")
    assert len(list(bench.root.glob("work/*review-copies/*.html"))) == len(before)
