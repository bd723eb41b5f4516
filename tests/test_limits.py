"""docs/limits.md agrees with the code."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import callbench

PAGE = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
ROWS = re.findall(r"^\|[^|]+\| ([\d,]+) (\w+) \| `([\w.]+)\.(\w+)` \|$", PAGE, re.M)
UNITS = {"MB": 10**6, "MiB": 2**20, "GB": 10**9, "kHz": 1000, "hours": 3600}


@pytest.mark.parametrize(("figure", "unit", "module", "name"), ROWS)
def test_a_stated_limit_is_the_one_in_force(figure, unit, module, name):
    stated = int(figure.replace(",", "")) * UNITS.get(unit, 1)
    assert getattr(import_module(f"callbench.{module}"), name) == stated


def test_every_row_is_checked_and_every_limit_that_a_message_names_has_a_row():
    assert len(ROWS) == PAGE.count("\n| ") - 1
    named = {
        name
        for path in Path(callbench.__file__).parent.rglob("*.py")
        for name in re.findall(r"limit (?:of|is) \{([A-Z_]{2,})", path.read_text("utf-8"))
    }
    assert named - {row[-1] for row in ROWS} == set()
