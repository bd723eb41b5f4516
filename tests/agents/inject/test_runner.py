import sys

import psutil
import pytest

from callbench.agents.inject.dialogue import Line
from callbench.agents.inject.runner import running
from callbench.agents.inject.source import agent_sha256
from callbench.agents.inject.tool_calls import ToolCall
from callbench.config.inject import Injection
from callbench.errors import InputError
from callbench.hashes import Hashes

MOODY = """
import json, os, sys, time

def agent(turns):
    text = turns[0]["text"]
    if text == "raise":
        raise KeyError(os.environ["MY_API_KEY"])
    if text == "exit":
        sys.exit()
    if text == "hang":
        open("pid", "w").write(str(os.getpid()))
        time.sleep(600)
    if text == "flood":
        return ["x" * 2_000_000]
    return None if text == "nothing" else [{"name": "say", "arguments": {"text": text}}]

async def chatty(turns):
    print("thinking")
    return agent(turns)

if __name__ == "__main__":
    print(json.dumps(agent(json.load(sys.stdin))))
"""


def replies(root, *texts, **settings):
    (root / "moody.py").write_text(MOODY)
    with running(Injection(**settings), root, [(Line("caller", t),) for t in texts]) as given:
        return list(given)


@pytest.mark.parametrize(
    ("how", "on_exit"),
    [
        ({"agent": "moody:chatty"}, "crashed"),
        ({"command": [sys.executable, "moody.py"]}, "bad output"),
    ],
)
def test_every_kind_of_failure_is_a_reply_and_the_next_run_goes_on(
    tmp_path, monkeypatch, how, on_exit
):
    monkeypatch.setenv("MY_API_KEY", "sk-dummy-123456")
    texts = "raise", "exit", "nothing", "flood", "Zoë; $(rm x)"
    got = replies(tmp_path, *texts, **how)
    assert [r.failure for r in got] == ["crashed", on_exit, "bad output", "bad output", None]
    assert got[0].detail == "KeyError: '[key]'"
    assert got[-1].calls == [ToolCall("say", {"text": texts[-1]})]


def test_a_hang_is_ended_and_the_agent_is_loaded_again(tmp_path):
    got = replies(tmp_path, "hang", "fine", agent="moody.py", timeout_s=0.5)
    assert [reply.failure for reply in got] == ["timed out", None]
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_command_that_hangs_is_ended(tmp_path):
    command = [sys.executable, "moody.py"]
    assert replies(tmp_path, "hang", command=command, timeout_s=0.2)[0].failure == "timed out"


def test_runs_side_by_side_come_back_in_order(tmp_path):
    got = replies(tmp_path, *"abcdefgh", agent="moody.py:agent", concurrency=2)
    assert [reply.calls[0].arguments["text"] for reply in got] == list("abcdefgh")


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"agent": "absent:agent"}, "No module named 'absent'"),
        ({"agent": "moody.py:respond"}, "no attribute 'respond'"),
        ({"command": "./absent --flag"}, "Cannot run the agent's command './absent'"),
    ],
)
def test_an_agent_that_cannot_start_is_a_fault_of_the_input(tmp_path, how, message):
    with pytest.raises(InputError, match=message):
        replies(tmp_path, "a", "b", **how)


@pytest.mark.parametrize(
    "how",
    [{"agent": "bot.main:agent"}, {"agent": "bot/main.py"}, {"command": "python -m bot.main"}],
)
def test_the_fingerprint_follows_the_agents_own_imports_and_files(tmp_path, how):
    (tmp_path / "bot").mkdir()
    files = {"bot/main.py": "from . import rules", "bot/rules.py": "import prices, os"}
    for name, text in (files | {"prices.py": "", "prompt.txt": "", "other.py": ""}).items():
        (tmp_path / name).write_text(text)

    def changes(name):
        settings = Injection(files="prompt.txt", **how)
        before = agent_sha256(settings, tmp_path, Hashes())
        (tmp_path / name).write_text((tmp_path / name).read_text() + "\n# edited")
        return agent_sha256(settings, tmp_path, Hashes()) != before

    assert all(map(changes, [*files, "prices.py", "prompt.txt"]))
    assert not changes("other.py")


@pytest.mark.parametrize(
    ("how", "code", "read"),
    [
        ({"agent": "bot/a.py"}, 'open("prompt.md").read()', "prompt.md"),
        ({"agent": "bot.a:agent"}, 'Path(__file__).parent / "tools.json"', "bot/tools.json"),
        ({"agent": "bot/a.py"}, 'f"{HERE}/prompt.md"', "bot/prompt.md"),
        ({"agent": "bot/a.py"}, 'f"prompts/{name}.md"', "prompts/en.md"),
        ({"agent": "bot/a.py"}, 'join("prompts", name)', "prompts/en.md"),
        ({"command": "node bot/a.js"}, "require('./rules')", "bot/rules.js"),
        ({"command": "node bot/a.js --prompt=p.txt"}, "", "p.txt"),
        ({"command": "sh bot/a.sh"}, "exec python $DIR/main.py", "bot/main.py"),
    ],
)
def test_a_file_that_the_agent_names_is_part_of_it_unless_it_writes_there(
    tmp_path, how, code, read
):
    written = ["seen.txt", "agent.log", "logs/1.json"]
    code += '\nopen("seen.txt", "a")\nkept = "agent.log", "logs", "/", "..", "."'
    for name in ("bot/a.py", "bot/a.js", "bot/a.sh", read, *written):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code if "/a." in name else "")

    def edited(*names):
        for name in names:
            (tmp_path / name).write_text("edited")
        return agent_sha256(Injection(**how), tmp_path, Hashes())

    assert edited() == edited(*written) != edited(read)
