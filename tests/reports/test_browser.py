import shutil

import pytest

from callbench.analysis.study import EngineInfo, Needs
from callbench.records import Call, Cell, Change
from callbench.reports.bakeoff import write_report
from tests.analysis.studies import bakeoff_of, calls_with, recording
from tests.reports.test_evidence import FLOOR

MARKUP = '"><img src=x onerror=alert(1)>&amp;'
LONG_NAME = "a_vendors_model_with_a_very_long_name_and_no_place_to_break_it"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        # No name resolves, so the browser's own background requests go nowhere.
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    errors = {"best": [4, 6] * 6, MARKUP: [9, 12] * 6, LONG_NAME: [20, 19, None] * 4}
    engines = {name: EngineInfo({"model": name}) for name in errors}
    engines[f"{LONG_NAME}_mono"] = EngineInfo({"model": LONG_NAME, "treatment": "mono"})
    errors[f"{LONG_NAME}_mono"] = [25] * 12
    bakeoff = bakeoff_of(
        folder,
        calls_with([0] * 12),
        {name: calls_with(counts) for name, counts in errors.items()},
        calls=[Call(f"c{n:02}", {MARKUP: MARKUP}) for n in range(12)],
        cells=[Cell({MARKUP: "other"}, 5, 2, 0), Cell({MARKUP: MARKUP}, 500, 12, 12)],
        audio={"c00": recording(upsampled=True), "c01": recording("wide")},
        changes=[Change("2027-01-04", "amend", MARKUP, MARKUP)],
        engines=engines,
        agreement=FLOOR,
        drafted_by={f"c{n:02}": name for n, name in enumerate([*errors][:3] * 4)},
        needs=Needs(
            minutes_per_year=1e6,
            usd_per_minute={"best": 0.01, MARKUP: 0.004, LONG_NAME: 0.004},
            advertised_wer={MARKUP: 0.05},
            limits={"wer": 0.9, "usd_per_year": 1e5},
        ),
        notes=[MARKUP],
        provenance={MARKUP: MARKUP},
    )
    write_report(bakeoff, folder)
    return (folder / "bakeoff.html").as_uri()


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 780)])
def test_the_first_screen_answers_and_nothing_sticks_out(browser, report, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(report)
    assert page.inner_text("h1") == "best is the most accurate on these calls"
    box = page.locator(".answers").bounding_box()
    assert box["y"] + box["height"] <= height
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    dots = [dot.bounding_box()["x"] for dot in page.locator(".dot").all()]
    assert len(dots) == 3 and dots == sorted(set(dots))
    floor = page.locator(".diamond").bounding_box()["x"]
    assert dots[0] < floor < dots[1]
    page.get_by_text("The audio check in full").click()
    assert page.locator(".plot svg").is_visible()


def test_the_page_fetches_nothing_and_shows_users_text_as_text(browser, report):
    page = browser.new_page()
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report)
    assert (requests, complaints) == ([report], [])
    assert page.locator("img, script").count() == 0
    assert page.locator(".chart .name").nth(1).inner_text() == MARKUP


def test_the_keyboard_reaches_each_section(browser, report):
    page = browser.new_page()
    page.goto(report)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**#requirements")
    links = page.eval_on_selector_all("nav a", "links => links.map(link => link.hash)")
    assert all(page.locator(link).count() == 1 for link in links)


def test_print_opens_what_the_screen_folds_away(browser, report):
    page = browser.new_page(viewport={"width": 690, "height": 1000})
    page.goto(report)
    folded = "document.querySelector('details:not([open]) table').checkVisibility()"
    assert not page.evaluate(folded)
    page.emulate_media(media="print")
    assert page.evaluate(folded)
    assert page.evaluate("document.documentElement.scrollWidth") <= 690
