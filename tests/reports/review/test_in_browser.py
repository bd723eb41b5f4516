import json

import pytest

from callbench.cli import main
from tests.reports.review.folders import page_of, score_command, write_calls
from tests.reports.test_browser import browser  # noqa: F401

MARKUP = '"><img src=x onerror=alert(1)>&amp;'
ODD_ID = "<b>a & #b?"
SAID = "I did not agree to pay $15 for the card"
NEEDS_NO_COPY = {"alaw-stereo.wav", "mulaw-stereo.wav", "stereo.mp3", "stereo.opus"}


def run(*args):
    with pytest.raises(SystemExit) as stop:
        main([str(arg) for arg in args])
    assert stop.value.code == 0


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("review #1")
    long = [f"word{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for n in range(4000)]
    wrong = "I did agree to pay fifty dollars for the new card"
    write_calls(
        root,
        {
            "money.txt": {
                "ref": SAID,
                "good": SAID.replace("$15", "fifteen dollars"),
                "bad": wrong,
            },
            f"{ODD_ID}.txt": dict.fromkeys(["ref", "good", "bad"], f"say </script> {MARKUP}"),
            "long.txt": dict.fromkeys(["ref", "good"], " ".join(long))
            | {"bad": " ".join([*long[:-1], "finis"])},
            "lost.txt": {"ref": "hello there", "good": "hello there"},
        },
    )
    write_calls(
        root, {f"z{n}.txt": dict.fromkeys(["ref", "good", "bad"], "yes") for n in range(200)}
    )
    run(*score_command(root, "good"), f"--hyp={MARKUP.replace('=', ' ')}={root / 'bad'}")
    run("review", root / "out")
    return root / "out"


@pytest.fixture
def page(browser):  # noqa: F811
    page, complaints = browser.new_page(), []
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: "Security" in message.text and complaints.append(message))
    page.on("request", lambda sent: sent.url[:5] in ("file:", "data:") or complaints.append(sent))
    yield page
    page.close()
    assert complaints == []


def ids(page):
    return page.locator("tbody a").all_inner_texts()


def test_the_list_searches_filters_sorts_and_remembers(page, out):
    page.goto((out / "review/index.html").as_uri())
    assert "Confidential" in page.inner_text(".notice")
    report = json.loads((out / "bakeoff.json").read_text())["engines"]
    together = page.locator(".together td small").all_inner_texts()
    assert together == [f"{engine['errors']} errors" for engine in report.values()]
    assert len(ids(page)) == 200
    page.click("#more")
    assert len(ids(page)) == 204
    page.locator("thead button").nth(2).click()
    assert ids(page)[:3] == ["lost", "money", "long"]
    page.select_option("[name=class]", "failed")
    assert ids(page) == ["lost"]
    page.select_option("[name=class]", "")
    page.fill("[name=search]", "call 1")
    assert page.locator("tbody th small").all_inner_texts() == ["Call 1"]
    page.fill("[name=search]", "")
    page.select_option("[name=class]", "slots")
    page.click("tbody a")
    page.wait_for_selector(".line")
    assert (page.inner_text("h1"), page.inner_text("#count")) == ("money", "1 word error")
    page.go_back()
    assert ids(page) == ["money"]
    page.select_option("[name=engine]", label="good")
    assert ids(page) == []


def test_the_keyboard_steps_through_the_errors_that_the_filters_leave(page, out):
    page.goto(page_of(out, "money").as_uri())
    assert "No audio" in page.inner_text("#silence")
    assert page.locator(".line tr:nth-child(2) span").count() == 0  # "fifteen dollars"
    seen = []
    for key in "nnnpp":
        page.keyboard.press(key)
        seen.append(page.inner_text(".current"))
    assert seen == ["not", "fifty dollars", "new", "fifty dollars", "not"]
    assert "deleted “not” (polarity flips, negations)" in page.inner_text("#detail")
    signs = "marks => marks.map(mark => getComputedStyle(mark, '::before').content)"
    assert page.eval_on_selector_all(".line td span", signs) == ['"−"', '"≠"', '"+"']
    page.select_option("[name=class]", "numbers")
    page.keyboard.press("n")
    assert page.inner_text("#count") == "1 of 1 word error"
    assert "“fifteen” became “fifty”" in page.inner_text("#detail")
    page.locator("#engines input").nth(1).uncheck()
    assert (page.inner_text("#count"), page.locator(".line tr").count()) == ("0 word errors", 2)


@pytest.mark.parametrize("width", [1280, 360])
def test_a_long_call_is_drawn_as_it_is_read_and_fits_the_screen(page, out, width):
    page.set_viewport_size({"width": width, "height": 780})
    page.goto(page_of(out, "long").as_uri())
    assert page.locator(".line table").count() < 40 < page.locator(".line").count()
    page.keyboard.press("n")
    box = page.locator(".current").bounding_box()
    assert page.inner_text(".current") == "finis"
    assert 0 < box["y"] < page.locator("footer").bounding_box()["y"] - box["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    clipped = "lines => lines.filter(line => line.scrollWidth > line.clientWidth).length"
    assert page.eval_on_selector_all(".line:has(table)", clipped) == 0
    page.fill("[name=find]", "FINIS")
    assert page.locator(".line").count() == 1


def test_ids_names_and_words_stay_text(page, out):
    page.goto((out / "review/index.html").as_uri())
    assert page.locator("img, tbody b").count() == 0
    page.get_by_text(ODD_ID).click()
    page.wait_for_selector(".line")
    assert page.inner_text("h1") == ODD_ID
    said = " ".join(page.locator(".line tr:first-child td").all_inner_texts())
    assert said.endswith(MARKUP) and page.locator("img").count() == 0


def test_a_click_plays_the_moment_in_every_telephony_encoding(page, shared, tmp_path):
    files = sorted((shared / "corpora/audio-formats").iterdir())
    words = "c 1 9.0 0.3 hello\nc 1 12.0 0.3 {}\n"
    texts = {"ref": words.format("there"), "a": words.format("bear")}
    write_calls(tmp_path, {f"c{n}.ctm": texts for n in range(len(files))})
    rows = "".join(f"c{n},{file}\n" for n, file in enumerate(files))
    (tmp_path / "log.csv").write_text(f"call_id,audio\n{rows}")
    run(*score_command(tmp_path, "a"))
    run("review", tmp_path / "out", "--calls", tmp_path / "log.csv")
    audio = page.locator("audio")
    expect = pytest.importorskip("playwright.sync_api").expect
    for n, file in enumerate(files):
        page.goto(page_of(tmp_path / "out", f"c{n}").as_uri())
        page.click(".line .s")
        played = audio.evaluate(
            """audio => new Promise(done => audio.ontimeupdate = () => audio.played.length &&
               done([audio.played.start(0), audio.duration, audio.webkitAudioDecodedByteCount]))"""
        )
        assert played[:2] == pytest.approx([11, 20], abs=0.3) and played[2], file.name
        assert audio.get_attribute("src").endswith(file.name) == (file.name in NEEDS_NO_COPY)
    assert "At 0:12, by the reference's word times" in page.inner_text("#detail")
    audio.evaluate("audio => audio.playbackRate = 4")
    expect(audio).to_have_js_property("paused", True)
    assert 14.5 <= audio.evaluate("audio => audio.currentTime") < 20
    page.keyboard.press("Enter")
    assert audio.evaluate("audio => !audio.paused && audio.currentTime < 14.5")


def test_an_estimate_is_said_to_be_one_and_lost_audio_is_said_to_be_lost(page, tmp_path):
    write_calls(tmp_path, {"a.txt": {"ref": "hello there", "a": "hello bear"}})
    (tmp_path / "a.ulaw").write_bytes(bytes(range(256)) * 400)
    (tmp_path / "log.csv").write_text("call_id,audio\na,a.ulaw\n")
    run(*score_command(tmp_path, "a"))
    run("review", tmp_path / "out", "--calls", tmp_path / "log.csv")
    next((tmp_path / "out/review/audio").iterdir()).unlink()
    page.goto(page_of(tmp_path / "out", "a").as_uri())
    assert "cannot open" in page.inner_text("#silence")
    page.click(".line .s")
    assert "About 0:07, estimated" in page.inner_text("#detail")
