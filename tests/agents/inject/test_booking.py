from pathlib import Path

import pytest

from callbench.agents.inject.booking import agent
from callbench.agents.inject.dialogue import Dialogue
from callbench.config.inject import Injection
from callbench.formats.transcripts import read_transcript

DEMO = Path(__file__).parents[3] / "data" / "references"


@pytest.mark.parametrize(
    ("call_id", "done"),
    [
        ("demo-02", [("book", {"name": "Tamsin Okoro", "date": "--08-16"})]),
        ("demo-03", []),  # "I won't pay that"
        ("demo-04", [("look_up", {"reference": "BT5914"})]),
        ("demo-08", [("refund", {"amount": 19.9})]),
        ("demo-10", [("book", {"date": "--10-02", "party": 2})]),
        ("demo-13", [("pay", {"amount": 70, "reference": "558612"})]),
    ],
)
def test_the_example_agent_handles_the_demos_calls(call_id, done):
    dialogue = Dialogue.of(read_transcript(DEMO / f"{call_id}.stm"), Injection(agent="example"))
    calls = agent([line._asdict() for line in dialogue.lines()])
    assert [(call["name"], call["arguments"]) for call in calls] == done
