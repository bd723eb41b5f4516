import json
from pathlib import Path

import pytest

from callbench.analysis.drift.findings import Point
from callbench.analysis.drift.history import read_entry, write_entry
from callbench.errors import InputError

# Users hold files like this one. Never edit it: add another for a new format.
FORMAT_1 = Path(__file__).with_name("history-format-1.json")


def test_the_first_format_is_still_read_and_written(tmp_path):
    entry = read_entry(FORMAT_1)
    assert entry.engines["a"].points["model"]["wer"] == Point(0.12, 0.15, 0.03, 0.02, 0.04)
    write_entry(entry, tmp_path / "entry.json")
    assert json.loads((tmp_path / "entry.json").read_text()) == json.loads(FORMAT_1.read_text())


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('{"format": 2}', "Upgrade"),
        *((text, "damaged") for text in ("", "[]", "{}", '{"format": "x"}', '{"format": 1}')),
    ],
)
def test_a_record_that_cannot_be_read_names_the_remedy(tmp_path, text, remedy):
    (tmp_path / "entry.json").write_text(text)
    with pytest.raises(InputError, match=f"entry.json.*{remedy}"):
        read_entry(tmp_path / "entry.json")
