"""The `audio` stage, and reading back what it found."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from callbench.audio.facts import AudioFacts, ChannelFacts
from callbench.config.workspace import Workspace
from callbench.console import progress
from callbench.files import write_text
from callbench.machine import usable_cores
from callbench.stages.context import Context
from callbench.stages.tables import read_rows, write_checked

if TYPE_CHECKING:
    from callbench.audio.speech import Speech


def run(now: Context) -> None:
    from callbench.audio.check import check_and_find_speech

    workspace, calls = now.workspace, now.manifest.calls
    rows, speech = [], {}
    with ThreadPoolExecutor(usable_cores()) as pool:
        results = pool.map(check_and_find_speech, (workspace.holdout / c.audio for c in calls))
        for call, (facts, found) in zip(calls, progress(results, len(calls), "Audio"), strict=True):
            speech[call.call_id] = asdict(found)
            rows += [
                {"call_id": call.call_id, **asdict(facts), **asdict(channel)}
                for channel in facts.channels
            ]
    write_checked(workspace, "audio", rows, workspace.work / "audio.parquet", "The sampled audio")
    write_text(workspace.work / "speech.json", json.dumps(speech))


def read_speech(workspace: Workspace) -> "dict[str, Speech]":
    from callbench.audio.speech import Speech

    found = json.loads((workspace.work / "speech.json").read_bytes())
    return {call_id: Speech(**stretches) for call_id, stretches in found.items()}


def read_facts(workspace: Workspace) -> dict[str, AudioFacts]:
    def own(record: type, row: dict[str, Any]) -> dict[str, Any]:
        return {field.name: row[field.name] for field in fields(record)}

    facts = {}
    for call_id, group in groupby(
        read_rows(workspace.work / "audio.parquet"), itemgetter("call_id")
    ):
        rows = list(group)
        channels = tuple(ChannelFacts(**own(ChannelFacts, row)) for row in rows)
        facts[call_id] = AudioFacts(**own(AudioFacts, rows[0] | {"channels": channels}))
    return facts
