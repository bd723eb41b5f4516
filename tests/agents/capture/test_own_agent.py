import json
import sys
import time
from subprocess import PIPE, Popen

import httpx
import pytest
from fastapi.testclient import TestClient

from callbench.agents.capture.exam import Exam
from callbench.agents.capture.manifest import read_set
from callbench.agents.capture.policies import Decision
from callbench.agents.capture.server import make_app
from callbench.hashes import Hashes
from tests.agents.capture.rig import MIXED, write_set


@pytest.fixture
def folder(tmp_path):
    write_set(tmp_path / "set", MIXED)
    return tmp_path / "set"


@pytest.fixture
def served(folder):
    exam, finished = Exam(read_set(folder, Hashes())), []
    app = make_app(exam, lambda: finished.append(True))
    with TestClient(app, base_url="http://127.0.0.1") as client:
        yield client, exam, finished


def run(cli, folder, code):
    (folder / "my_agent.py").write_text(code)
    return cli("capture", "run", folder, "--agent", f"{folder}/my_agent.py:agent", "--json")


@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_a_function_is_marked_by_bucket_and_its_prints_stay_out_of_the_json(cli, folder, keyword):
    code = """ agent(call):
    print("hello")
    assert sorted(vars(call)) == ["audio", "formats", "repeat"]
    assert len(call.repeat()) == len(call.audio)
    return "sx-1185"
    """
    buckets = json.loads(run(cli, folder, keyword + code).out)["buckets"]
    found = {name: (b["capture"], b["wrong_commit"], b["repeat"]) for name, b in buckets.items()}
    assert found == {"clean": (1, 0, 1), "noisy": (0.5, 0.5, 1), "severe": (0, 1, 1)}


def test_nothing_that_a_function_does_to_its_process_reaches_ours(cli, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    (folder / "csv.py").write_text(
        "import os\n"
        "def agent(call):\n"
        "    os.chdir('/'); os.write(1, b'from a library')\n"
        "    assert not hasattr(call.repeat, '__self__')\n"
    )
    result = cli("capture", "run", "set", "--agent", "set/csv.py", "--json", "--out", "out")
    assert json.loads(result.out)["recoverable"]["escalation"] == 1
    assert (folder.parent / "out/outcomes.csv").exists()
    assert hasattr(sys.modules["csv"], "writer")


@pytest.mark.parametrize("blank", ["''", "' - '"])
def test_a_blank_answer_is_an_escalation_and_no_wrong_commit(cli, folder, blank):
    buckets = json.loads(run(cli, folder, f"def agent(call): return {blank}").out)["buckets"]
    assert {(b["wrong_commit"], b["escalation"]) for b in buckets.values()} == {(0, 1)}


def test_an_earlier_runs_page_does_not_stay_beside_the_new_figures(cli, folder):
    (folder / "my_agent.py").write_text("def agent(call): ...")
    (out := folder / "out").mkdir()
    (out / "capture.html").touch()
    cli("capture", "run", folder, "--agent", f"{folder}/my_agent.py:agent", "--out", out)
    assert sorted(path.name for path in out.iterdir()) == ["capture.json", "outcomes.csv"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def agent(call):\n    call.repeat(); call.repeat()", "repeats only once"),
        ("def agent(call):\n    1 / 0", "my_agent.py, line 2: ZeroDivisionError"),
        ("def agent(call):\n    return 1185", "type int"),
        ("def agent(call): return 'Escalate'", "gave 'escalate' as the ID"),
        ("def agent(call): raise BaseException('gone')", "line 1: BaseException: gone"),
        ("import os\ndef agent(call): os._exit(3)", "ended with status 3"),
        ("def other(call): ...", "Cannot load the agent"),
    ],
)
def test_a_faulty_function_gives_a_message_and_no_result(cli, folder, code, message):
    result = run(cli, folder, code)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_every_call_looks_the_same_but_for_its_sound(served):
    client, exam, finished = served
    looks = set()
    while (taken := client.post("/calls")).status_code == 200:
        token = taken.json()["call"]
        replies = [
            taken,
            client.get(f"/calls/{token}/audio"),
            client.post(f"/calls/{token}/repeat"),
            client.post(f"/calls/{token}/repeat"),
            client.post(f"/calls/{token}/commit", json={"id": "SX1185"}),
            client.post(f"/calls/{token}/escalate"),
        ]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 409, 200, 409]
        assert replies[1].content != replies[2].content
        if not finished:  # the last commit says so
            bodies = (reply.content.replace(token.encode(), b"")[:44] for reply in replies)
            looks.add((*(str(reply.headers) for reply in replies), *bodies))
    assert len(looks) == 1
    assert finished == [True]
    assert exam.decisions == [Decision("SX1185", True)] * len(MIXED)


def test_an_agent_that_takes_calls_until_none_is_left_is_told_so(folder):
    code = "from callbench.cli import main; main()"
    words = [sys.executable, "-c", code, "capture", "run", folder, "--serve", "--port=0", "--json"]
    with Popen(words, stdout=PIPE, stderr=PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "POST" in line).split()[-1]
            with httpx.Client(trust_env=False) as client:
                while (taken := client.post(address)).status_code != 204:
                    client.post(f"{address}/{taken.json()['call']}/commit", json={"id": "SX1185"})
                time.sleep(0.5)
                assert client.post(address).status_code == 204
            assert json.load(server.stdout)["buckets"]["clean"]["capture"] == 1
        finally:
            server.kill()


def test_the_order_changes_each_time(served):
    _, exam, _ = served
    assert len({tuple(map(id, exam)) for _ in range(10)}) > 1


def test_mistakes_and_browsers_are_refused_and_end_no_call(served):
    client, exam, _ = served
    commit = f"/calls/{client.post('/calls').json()['call']}/commit"
    replies = [
        client.get("/calls/0/audio"),
        client.post(commit, json={"value": "SX1185"}),
        client.post(commit, json={"id": "9" * 20_000}),
        client.post(commit, json={"id": "1"}, headers={"origin": "http://localhost:3000"}),
        client.post(commit, json={"id": "1"}, headers={"host": "example.test"}),
    ]
    assert [reply.status_code for reply in replies] == [404, 422, 413, 403, 403]
    assert exam.decisions == []
