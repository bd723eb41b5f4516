"""Telling what callbench put in a folder from what the user did."""

import json
from pathlib import Path

from ruamel.yaml import YAML

from callbench.corpus.annotations import Segment, Version
from callbench.corpus.finishing import finish
from callbench.erasure.folders import FROM_CALLS, WITHOUT_CALLS
from callbench.files import write_text
from tests.workspaces import calls

AGENT = """
def agent(turns):
    open("runs.log", "a").write("run\\n")
    return [{"name": "note", "arguments": {"said": turns[0]["text"]}}]
"""


def test_outside_the_workspace_only_what_callbench_wrote_goes(bench, cli, tmp_path):
    made = bench(calls(3))
    params = made.root / "params.yaml"
    params.write_text(json.dumps(json.loads(params.read_text()) | {"references": "../typed"}))
    made.draw()
    write_text(tmp_path / "typed/000.txt", "hello")
    write_text(tmp_path / "sent/000.txt", "hello")
    (made.root / "data/good").symlink_to(tmp_path / "sent")
    words = (Segment(text="hello"),)
    typed = Version(call_id="001", stage="first", state="editing", source="page", segments=words)
    finish(made.workspace, [typed])
    done = cli("forget", "000", "001")
    assert done.code == 0, done.err
    for folder in (tmp_path / "typed", tmp_path / "sent"):
        assert [path.name for path in folder.iterdir()] == ["000.txt"]
        assert f"Your transcript: {folder / '000.txt'}" in done.out


def test_the_users_own_files_stay_and_those_that_may_hold_the_call_are_named(bench, cli, tmp_path):
    made = bench(calls(2))
    made.transcripts()
    mentioned = ["work/notes.md", "data/engines/withdrawn/001.srt", "../original.txt"]
    others = ["data/holdout/.snapshot/hourly/x", "data/annotations/packs/a.json", "reports/mine.md"]
    for name in (*mentioned, *others):
        write_text(made.root / name, '{"calls": 10010')
    (made.root / "data/poor/001.txt").unlink()
    (made.root / "data/poor/001.txt").symlink_to(tmp_path / "original.txt")
    write_text(made.root / "data/holdout/.k2_x81ab/call.wav", "left by a killed draw")
    done = cli("forget", "001")
    assert done.code == 0, done.err
    assert all((made.root / name).exists() for name in (*mentioned, *others))
    assert all(Path(name).name in done.out for name in mentioned)
    assert not any(made.root.glob("data/holdout/.k2_x81ab/*"))
    for folder in ("references", "good", "poor"):
        assert [path.name for path in made.root.glob(f"data/{folder}/*")] == ["000.txt"]


def test_every_stages_output_is_known_to_hold_calls_or_not():
    stages = YAML(typ="safe").load(Path(__file__).parents[2] / "dvc.yaml")["stages"].values()
    outs = [out for stage in stages for out in stage.get("do", stage)["outs"]]
    paths = [Path(out if isinstance(out, str) else next(iter(out))) for out in outs]
    names = {path.parts[1] for path in paths if path.parts[0] == "work"}
    assert {"scores"} < names <= {*FROM_CALLS, *WITHOUT_CALLS}


def test_the_agent_is_not_paid_again_for_other_calls(bench, cli):
    made = bench(calls(3))
    for call_id, word in zip(("000", "001", "002"), ("red", "xylophonia", "blue"), strict=True):
        for folder in ("references", "good", "poor"):
            write_text(made.root / f"data/{folder}/{call_id}.txt", f"please send the {word} card")
    made.draw()
    (made.root / "bot.py").write_text(AGENT)
    made.set("inject", bot={"agent": "bot.py"})

    def runs():
        (made.root / "runs.log").write_text("")
        for stage in (("transcribe", "good"), ("transcribe", "poor"), ("inject", "bot")):
            assert cli("stage", *stage).code == 0
        return (made.root / "runs.log").read_text().count("run")

    replies = made.root / "work/agent-replies/bot.jsonl"
    assert runs()
    assert "xylophonia" in replies.read_text()
    assert cli("forget", "001").code == 0
    assert "xylophonia" not in replies.read_text()
    assert runs() == 0
