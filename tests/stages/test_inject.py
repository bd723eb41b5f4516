import json

AGENT = """
def agent(turns):
    open("runs.log", "a").write("run\\n")
    return [{"name": "send", "arguments": {"days": turns[0]["text"].split()[-2], "to": "Quimby"}}]
"""


def test_the_stage_reports_on_the_holdout_and_pays_only_for_what_changed(bench, repro, cli):
    root = bench.root
    for call in bench.manifest.calls:
        said = f"call {call.call_id} please send it in fifteen days"
        # Only the development set shows the confusion.
        heard = said.replace("fifteen", "fifty") if call.part == "development" else said
        for folder, text in (("references", said), ("good", said), ("poor", heard)):
            (root / "data" / folder / f"{call.call_id}.txt").write_text(text)
    (root / "bot.py").write_text(AGENT)
    bench.set("inject", bot={"agent": "bot.py", "operators": "number"})

    result = repro()
    assert result.code == 0, result.err
    found = bench.report()["inject"]["bot"]
    assert found["calls"] == 8
    assert found["engines"]["poor"]["injected"][0]["results"]["wrong"]["rate"] == 1
    assert found["engines"]["good"]["injected"][0]["lack"] == "no confusions"
    page = (root / "reports/bakeoff.html").read_text("utf-8")
    assert "Silent wrong action" in page
    assert "Quimby" not in page + json.dumps(bench.report())
    assert "Quimby" in (root / "work/inject/bot/runs.csv").read_text("utf-8")

    def rerun():
        (root / "runs.log").write_text("")
        assert cli("stage", "watch").code == cli("stage", "inject", "bot").code == 0
        return (root / "runs.log").read_text().count("run")

    watched = (root / "work/watch/inject/bot.json").read_text()
    assert rerun() == 0
    (root / "bot.py").write_text(AGENT + "# edited")
    assert rerun() == 32
    assert (root / "work/watch/inject/bot.json").read_text() != watched
