"""Unpacks the worked example into files such as a user would bring."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from callbench.files import read_text, write_text

_ENGINES = ("north", "south")
_CHOICE = re.compile(r"\{(.*?)\|(.*?)\|(.*?)\}")
_LABEL = re.compile(r"^\w+: ", re.M)


class Example(NamedTuple):
    references: Path
    engines: dict[str, Path]
    outcomes: Path


def unpack_example(folder: Path) -> Example:
    engines = {name: folder / name for name in _ENGINES}
    example = Example(folder / "references", engines, folder / "outcomes.csv")
    rows = ["call_id,tool,name,date,time,party,amount,reference"]
    calls = tomllib.loads(read_text(Path(__file__).with_suffix(".toml")))["call"]
    for number, call in enumerate(calls, 1):
        call_id = f"made-up-{number:02}"
        rows.append(f"{call_id},{call['truth']}")
        write_text(example.references / f"{call_id}.txt", _CHOICE.sub(r"\1", call["talk"]))
        for part, own in enumerate(engines.values(), 2):
            # As engines often deliver it: one paragraph, with no speakers.
            heard = _LABEL.sub("", _CHOICE.sub(rf"\{part}", call["talk"]))
            write_text(own / f"{call_id}.txt", " ".join(heard.split()) + "\n")
    write_text(example.outcomes, "\n".join(rows) + "\n")
    return example
