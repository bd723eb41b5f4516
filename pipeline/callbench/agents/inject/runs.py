"""Gets a reply to each distinct input once, and keeps it, since each may have been paid for."""

import json
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from callbench.agents.inject.dialogue import Turns
from callbench.agents.inject.runner import running
from callbench.agents.inject.tool_calls import Reply, ToolCall
from callbench.config.inject import Injection
from callbench.console import progress
from callbench.errors import InputError, counted
from callbench.files import json_sha256

# An agent that fails this often before it first succeeds is not set up.
_FIRST_FAILURES = 5


class Run(NamedTuple):
    turns: Turns
    # Above 0 only where the same text is given again, to measure the agent's own variation.
    repeat: int = 0


@dataclass(frozen=True)
class Kept:
    """A file of one agent's earlier replies, a JSON line each. It is as private as the calls."""

    path: Path
    agent_sha256: str
    reuse: bool = True
    # By key, the one call whose words a run has, so that erasing a call spares the others' replies.
    owners: Mapping[str, str] = field(default_factory=dict)

    def key(self, run: Run, settings: Injection) -> str:
        return json_sha256([self.agent_sha256, settings.timeout_s, run])

    def read(self) -> dict[str, Reply]:
        replies = {}
        for line in (
            self.path.read_bytes().splitlines() if self.reuse and self.path.exists() else ()
        ):
            with suppress(ValueError, TypeError):  # the line that an interruption cut short
                key, (calls, failure, detail), *_ = json.loads(line)
                replies[key] = Reply([ToolCall(*call) for call in calls], failure, detail)
        return replies

    def add(self, replies: Mapping[str, Reply]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="ascii") as file:
            for key, reply in replies.items():
                file.write(f"\n{json.dumps([key, reply, self.owners.get(key)])}")


def replies_without(data: bytes, call_ids: Collection[str]) -> bytes:
    """A `Kept` file, with only the replies that are known to be to other calls' words."""
    lines = []
    for line in data.splitlines():
        with suppress(ValueError, TypeError):
            _, _, owner = json.loads(line)
            if owner and owner not in call_ids:
                lines.append(b"\n" + line)
    return b"".join(lines)


def run_agent(
    runs: Mapping[str, Run], settings: Injection, root: Path, kept: Kept, proven: bool
) -> dict[str, Reply]:
    """A reply for each key. `proven` is whether this agent has ever replied without failing."""
    replies: dict[str, Reply] = {}
    unsaved: dict[str, Reply] = {}
    with (
        running(settings, root, [run.turns for run in runs.values()]) as given,
        closing(progress(given, len(runs), "Running the agent")) as shown,
    ):
        for reply, key in zip(shown, runs, strict=True):
            replies[key] = unsaved[key] = reply
            # Failures are kept too: trying only those again would hide them.
            if proven := proven or not reply.failure:
                kept.add(unsaved)
                unsaved.clear()
            elif len(replies) == min(_FIRST_FAILURES, len(runs)):
                why = reply.detail or f"no reply in {settings.timeout_s:g} s"
                raise InputError(
                    f"The agent failed on its first {counted(len(replies), 'run')}, so no more "
                    f"were made. The last one: {reply.failure} ({why}). It must take a list of "
                    'turns and give a list such as [{"name": "book", "arguments": {"party": 2}}].'
                )
    return replies
