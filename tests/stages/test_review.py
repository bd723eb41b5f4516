import csv
import re

from tests.reports.review.folders import data_of, page_of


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
