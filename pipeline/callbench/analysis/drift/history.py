"""The record that each quarter leaves, from which trends are drawn."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from callbench.analysis.drift.findings import Drift, EngineEntry, Entry, Point
from callbench.errors import InputError
from callbench.files import read_text, write_json

# Raise it with any change to `Entry`, and go on reading the older formats.
FORMAT = 1


def entry_of(found: Drift) -> Entry:
    engines = {
        name: EngineEntry(
            engine.verdict,
            tuple(engine.causes),
            {
                kind: {
                    metric: Point(m.before.rate, m.after.rate, m.change, m.low, m.high)
                    for metric, m in part.measures.items()
                }
                for kind, part in engine.parts.items()
            },
        )
        for name, engine in found.engines.items()
    }
    return Entry(found.quarter or "", found.state, found.scorer, found.baseline, engines)


def write_entry(entry: Entry, path: Path) -> None:
    write_json(path, {"format": FORMAT, **asdict(entry)})


def read_entry(path: Path) -> Entry:
    text = read_text(path)
    try:
        stored = json.loads(text)
        if stored["format"] <= FORMAT:
            return TypeAdapter(Entry).validate_python(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is not a quarter's drift record, or is damaged. Restore it from version "
            "control, or run that quarter again."
        ) from error
    raise InputError(f"{path} was written by a later callbench. Upgrade to open it.")
