import json
import re
from dataclasses import replace

import pytest

from callbench.analysis.drift.history import entry_of, read_entry
from callbench.reports.drift.page import summary, write_drift
from tests.analysis.drift.test_history import FORMAT_1
from tests.analysis.drift.traffic import heard, quarter, references, side
from tests.reports.test_browser import LONG_NAME, MARKUP, browser  # noqa: F401

SAID = "my name is Zofia Kowalczyk and my card is 4111 1111 1111 1111 so"
HEARD = "my name is Sofia Kovalchik and my card is 4111 1111 1711 1111 so"
AGENTS = {"landline": "Priya Raghunathan", "mobile": "priya@example.com"}


def private(root, prefix, more, words):
    texts = references(prefix)
    engines = {
        name: {key: f"{words} {text}" for key, text in heard(texts, more, seed=name).items()}
        for name in ("a", MARKUP, LONG_NAME)
    }
    one = side(root, {key: f"{SAID} {text}" for key, text in texts.items()}, engines, model=MARKUP)
    calls = [replace(c, strata={"agent": AGENTS[c.strata["line"]]}) for c in one.study.calls]
    return replace(one, study=replace(one.study, calls=calls, synthetic=True))


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return [
        private(tmp_path_factory.mktemp("side"), *each)
        for each in (("old", 0, SAID), ("old", 0.1, HEARD), ("new", 0.2, HEARD))
    ]


@pytest.fixture(scope="module")
def report(sides, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drift")
    earlier = [read_entry(FORMAT_1), entry_of(quarter(sides[0], sides[0], None, "2026Q3"))]
    write_drift(quarter(*sides, history=earlier, missed=["2027Q1"], notes=[MARKUP]), folder, "q")
    return folder / "q.html"


def test_nothing_private_reaches_the_page_or_its_json(report):
    for path in (report, report.with_suffix(".json")):
        text = path.read_text("utf-8").lower()
        assert re.search('→ time|"hypothesis": "time"', text) and "agent #1" in text
        for secret in ("zofia", "kovalchik", "1111 1711", "priya", "-landline", str(report.parent)):
            assert secret not in text


def test_the_json_gives_each_engines_verdict_and_sentence(report):
    found = json.loads(report.with_suffix(".json").read_text("utf-8"))
    assert (found["alarm"], found["engines"]["a"]["verdict"]) == (True, "worse")
    assert found["engines"]["a"]["summary"].startswith("Worse, through model and audio drift: ")


def test_trends_mark_a_missed_quarter_and_a_changed_scorer(report):
    page = report.read_text("utf-8")
    assert page.count("<svg") == 3
    assert "no check was run for 2027Q1" in page and "the scorer or its rules are different" in page


@pytest.mark.parametrize(
    ("again", "fresh", "said"),
    [(0, "unscored", "Awaiting references"), (0, None, "had no calls"), (None, 2, "Not measured")],
)
def test_each_state_is_said_on_the_page_and_in_the_terminal(sides, tmp_path, again, fresh, said):
    choices = {0: sides[0], 2: sides[2], "unscored": replace(sides[2], scores=None), None: None}
    found = quarter(sides[0], choices[again], choices[fresh])
    write_drift(found, tmp_path)
    assert said in (tmp_path / "drift.html").read_text("utf-8") and said in summary(found)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_fits_fetches_nothing_and_shows_text_as_text(browser, report, width):  # noqa: F811
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert requests == [report.as_uri()] and not page.locator("img").count()
    assert MARKUP in page.inner_text(".verdicts")
