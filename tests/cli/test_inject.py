import csv
import json
import os
import subprocess
import sys

import pytest

# What the caller says in each call, and so what an error in it does. 20 calls.
MOODS = ["careless"] * 8 + ["careful"] * 6 + ["deaf"] * 4 + ["brittle"] * 2
KNOWN = """
import json

def agent(turns):
    with open("runs.log", "a") as log:
        print(json.dumps(turns), file=log)
    text = " ".join(turn["text"] for turn in turns if turn["speaker"] == "caller")
    amount = 50 if "fifty" in text and "deaf" not in text else 15
    if amount == 50 and "brittle" in text:
        raise ValueError(text)
    if amount == 50 and "careful" in text:
        return [{"name": "ask", "arguments": {"about": "amount"}}]
    return [{"name": "pay", "arguments": {"amount": amount, "to": "Quimby"}}]
"""


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """`poor` mishears calls 0 to 4 and fails on 19. `exact` has every word, with no speakers."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "known.py").write_text(KNOWN)
    for folder in ("ref", "poor", "exact"):
        (tmp_path / folder).mkdir()
    for at, mood in enumerate(MOODS):
        hello, said = f"Hello desk {chr(97 + at) * 3}.", f"I am {mood}. Pay fifteen dollars."
        (tmp_path / f"ref/{at}.txt").write_text(f"Agent: {hello}\nCaller: {said}\n")
        (tmp_path / f"exact/{at}.txt").write_text(f"{hello} {said}")
        heard = said.replace("fifteen", "fifty") if at < 5 else said
        if at < 19:
            (tmp_path / f"poor/{at}.txt").write_text(f"{hello} {heard}")
    return ["inject", "--ref", "ref", "--hyp", "poor=poor", "exact=exact", "--agent", "known.py"]


def found(cli, *args):
    result = cli(*args, "--json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def rates(record, *names):
    return [pytest.approx(record[name]["rate"]) for name in names]


def test_an_agent_with_known_rates_gets_them(cli, calls):
    report = found(cli, *calls, "--operator", "number", "--operator", "name")
    number, name = report["engines"]["poor"]["injected"]
    assert rates(number["results"], "wrong", "caught", "absorbed", "failed") == [0.4, 0.3, 0.2, 0.1]
    # Three alike trials a call are worth 20 observations, not 60.
    assert number["results"]["wrong"]["low"] < 0.22
    assert (number["seen"], name["lack"]) == (5, "no places")
    assert report["failures"] == {"crashed": 2}
    assert report["variation"]["absorbed"]["rate"] == 1

    borrowed = report["engines"]["exact"]["injected"][0]
    assert borrowed["lack"] == "no confusions"
    assert borrowed["results"]["absorbed"]["rate"] is None


def test_failures_are_split_between_the_agent_and_the_recogniser(cli, calls, tmp_path):
    # The agent is wrong about calls 10 and 11 whatever it hears.
    rows = [f"{at},pay,{99 if at in (10, 11) else 15}" for at in range(20)]
    (tmp_path / "truth.csv").write_text("\n".join(["call_id,tool,amount", *rows]))
    report = found(cli, *calls, "--outcomes", "truth.csv")
    assert report["ceiling"]["rate"] == pytest.approx(0.9)
    poor, exact = (report["engines"][name]["against_outcomes"] for name in ("poor", "exact"))
    assert rates(poor, "failed", "agent", "recogniser", "no_transcript") == [0.4, 0.1, 0.3, 0.05]
    assert rates(exact, "failed", "agent", "recogniser") == [0.1, 0.1, 0]
    assert rates(report["engines"]["poor"]["against_golden"], "agent", "recogniser") == [0, 0.3]


def test_true_outcomes_may_hold_their_arguments_as_json_in_one_column(cli, calls, tmp_path):
    rows = [f'{at},pay,"{{""amount"": {15 + at // 3}, ""to"": ""Quimby""}}"' for at in range(4)]
    (tmp_path / "truth.csv").write_text("\n".join(["call_id,tool,arguments", *rows]))
    report = found(cli, *calls, "--outcomes", "truth.csv", "--operator", "name")
    assert report["ceiling"]["rate"] == 0.75


def test_a_column_that_is_no_argument_stops_the_test_before_it_costs_much(cli, calls, tmp_path):
    (tmp_path / "truth.csv").write_text("call_id,tool,amount,checked by\n1,pay,15,AB\n")
    calls += ["--outcomes", "truth.csv", "--operator", "name"]
    result = cli(*calls)
    assert result.code == 2
    assert "'checked by', which the agent never gave" in result.err
    assert len((tmp_path / "runs.log").read_text().splitlines()) == 20
    assert found(cli, *calls, "--ignore", "checked by")["ceiling"]["rate"] == 1


def test_runs_are_announced_capped_and_never_repeated_needlessly(cli, calls, tmp_path):
    log, calls = tmp_path / "runs.log", [*calls, "--operator", "number", "--out", "out"]
    # Each reference three times, and once with "fifty", which is also what `poor` wrote.
    assert found(cli, *calls, "--dry-run")["runs"] == 80
    refused = cli(*calls, "--max-runs", 79)
    assert (refused.code, log.exists()) == (2, False)
    assert "80 times, over the cap of 79" in refused.err

    first = cli(*calls)
    assert "80 runs of the agent" in first.err
    assert len(log.read_text().splitlines()) == 80
    assert cli(*calls, "--resume").out == first.out
    assert len(log.read_text().splitlines()) == 80
    assert found(cli, *calls, "--dry-run")["runs"] == 80
    (tmp_path / "known.py").write_text(KNOWN + "# edited")
    assert found(cli, *calls, "--resume", "--dry-run")["runs"] == 80


def test_an_agent_that_never_works_is_stopped_early(cli, calls, tmp_path):
    (tmp_path / "known.py").write_text("def agent(turns): return 'Booked!'")
    result = cli(*calls)
    assert result.code == 2
    assert "failed on its first 5 runs" in result.err


def test_an_agent_that_does_nothing_is_not_praised_for_it(cli, calls, tmp_path):
    (tmp_path / "known.py").write_text("def agent(turns): return []")
    assert "shows nothing about errors" in " ".join(cli(*calls).out.split())


def test_quotations_and_arguments_stay_in_the_private_list(cli, calls, tmp_path):
    assert cli(*calls, "--hyp", "<b>=poor", "--out", "out").code == 0
    page, document = ((tmp_path / "out" / f"inject.{end}").read_text() for end in ("html", "json"))
    for private in ("Quimby", "fifty", "brittle", "known.py"):
        assert private not in page + document
    assert "&lt;b&gt;" in page
    with (tmp_path / "out/review/runs.csv").open(encoding="utf-8-sig") as file:
        row = next(row for row in csv.DictReader(file) if row["test"] == "number at 0.1")
    assert "Pay fifty dollars" in row["errors"]
    assert row["difference"].endswith("to pay(amount=50, to='Quimby')")


def test_the_example_is_labelled_and_the_same_under_any_hash_seed(tmp_path):
    outputs = []
    for seed in "12":
        code = "from callbench.cli import main; main()"
        command = [sys.executable, "-c", code, "inject", "--example", "--out", tmp_path / seed]
        env = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run(command, env=env, check=True, capture_output=True)
        names = "inject.html", "inject.json", "review/runs.csv"
        outputs.append([(tmp_path / seed / name).read_text("utf-8") for name in names])
    assert outputs[0] == outputs[1]
    assert "Made-up calls" in outputs[0][0]
    assert json.loads(outputs[0][1])["ceiling"]["count"] == 12


def test_one_engines_errors_do_not_depend_on_the_others_or_their_order(cli, calls):
    alone = found(cli, "inject", "--ref", "ref", "--hyp", "poor=poor", "--agent", "known.py")
    among = found(cli, *calls[:3], "--hyp", "exact=exact", "poor=poor", "--agent", "known.py")
    assert alone["engines"]["poor"] == among["engines"]["poor"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--rate", 10], "--rate: Input should be less than or equal to 1"),
        (["--operator", "typo"], "'number', 'negation', 'name' or 'merge'"),
        (["--command", "x"], "either --agent"),
        (["--caller", "Calller"], "Did you mean 'Caller'?"),
        (["--outcomes", "absent.csv"], "absent.csv does not exist"),
        (["--out", "ref"], "holds transcripts"),
    ],
)
def test_bad_options_are_explained(cli, calls, args, message):
    result = cli(*calls, *args)
    assert result.code == 2
    assert message in result.err


def test_a_call_whose_own_numbers_were_never_misheard_is_tried_and_counted_apart(
    cli, calls, tmp_path
):
    (tmp_path / "ref/7.txt").write_text("Agent: Hello.\nCaller: Pay sixty dollars.\n")
    (tmp_path / "poor/7.txt").write_text("Hello. Pay sixty dollars.")
    number = found(cli, *calls, "--operator", "number")["engines"]["poor"]["injected"][0]
    assert (number["results"]["calls"], number["carried"], number["seen"]) == (20, 1, 5)


def test_an_agents_own_variation_is_not_named_as_a_risk(cli, calls, tmp_path):
    (tmp_path / "ref/0.txt").write_text("Agent: Hello.\nCaller: I will not pay.\n")
    (tmp_path / "known.py").write_text(
        "import uuid\nagent = lambda turns: [{'name': 'pay', 'args': {'id': uuid.uuid4().hex}}]"
    )
    said = " ".join(cli(*calls, "--out", "out").out.split())
    assert "no injected error is shown to do worse" in said
    assert '"ignore"' in said
    assert "Without the error" in (tmp_path / "out/inject.html").read_text("utf-8")
    negation = json.loads((tmp_path / "out/inject.json").read_text())["engines"]["poor"]
    assert negation["injected"][1]["unchanged"]["total"] == 2  # of its one call
