"""The queue: every pass that the sample needs, how it stands, and whether a person may take it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from callbench.config.workspace import Workspace
from callbench.corpus.annotations import TYPED_PASSES, Pass, Version, kept_file, latest, same_person
from callbench.corpus.finishing import authors, holds
from callbench.corpus.manifest import Manifest, SampledCall
from callbench.corpus.passes import double_pass_calls
from callbench.corpus.references import sampled_files
from callbench.records import Part

# An open call is its person's own until they have left it alone for this long: a coffee break.
CLAIM = timedelta(minutes=15)

Status = Literal["to do", "started", "done", "reopened"]


@dataclass(frozen=True)
class Task:
    call_id: str
    stage: Pass
    part: Part
    duration_s: float
    status: Status
    by: str | None
    barred: str | None  # why this person cannot open it now


@dataclass(frozen=True)
class Board:
    """The finished passes, as they stand at one moment."""

    workspace: Workspace
    manifest: Manifest
    firsts: Mapping[str, Path]
    seconds: Mapping[str, Path]

    @classmethod
    def read(cls, workspace: Workspace, manifest: Manifest) -> "Board":
        folders = workspace.references, workspace.second_pass
        return cls(workspace, manifest, *(sampled_files(folder, manifest) for folder in folders))

    def file(self, call_id: str, stage: Pass) -> Path | None:
        """The finished transcript that this pass writes to, if there is one."""
        return (self.seconds if stage == "second" else self.firsts).get(call_id)

    def queue(self, person: str) -> list[Task]:
        """In the order in which the report needs them: the holdout, its double pass, the rest."""
        return [self.task(call, stage, person) for call, stage in self.passes()]

    def passes(self) -> Iterator[tuple[SampledCall, Pass]]:
        doubled = {*double_pass_calls(self.workspace, self.manifest), *self.seconds}
        twice = [call for call in self.manifest.calls if call.call_id in doubled]
        yield from ((call, "first") for call in self.manifest.part("holdout"))
        yield from ((call, "second") for call in twice)
        yield from ((call, "adjudication") for call in twice)
        for part in ("development", "diagnostic"):
            yield from ((call, "first") for call in self.manifest.part(part))

    def task(self, call: SampledCall, stage: Pass, person: str) -> Task:
        call_id = call.call_id
        last = latest(self.workspace, call_id, stage)
        finished = latest(self.workspace, call_id, stage, "finished")
        file = self.file(call_id, stage)
        status: Status = "started" if last and last.state == "editing" else "to do"
        if file and (finished or stage != "adjudication"):
            status = "reopened" if last and self._departs(last, file) else "done"
        worker = finished if status == "done" else last
        barred = self.rule_against(call_id, stage, person)
        if not barred and last and status != "done" and _claimed(last, person):
            barred = f"{last.by} is working on it."
        by = worker.by if worker else None
        return Task(call_id, stage, call.part, call.duration_s, status, by, barred)

    def continues(self, version: Version, file: Path | None) -> bool:
        """Whether this is unfinished work on the finished transcript as it now is, or on none."""
        if version.state != "editing" or not file:
            return version.state == "editing"
        kept = version.file and kept_file(self.workspace, version.call_id, version.file)
        return isinstance(kept, Path) and kept.exists() and kept.read_bytes() == file.read_bytes()

    def _departs(self, version: Version, file: Path) -> bool:
        return self.continues(version, file) and not holds(file, version.segments)

    def _reopened(self, call_id: str) -> str | None:
        """Adjudication closes both passes, and would strand any unfinished change to one."""
        for stage in TYPED_PASSES:
            last, file = latest(self.workspace, call_id, stage), self.file(call_id, stage)
            if last and file and self._departs(last, file):
                return f"It is waiting for {last.by}'s changes to the {stage} pass."
        return None

    def rule_against(self, call_id: str, stage: Pass, person: str) -> str | None:
        """Why this person may neither see nor change this pass."""
        settling = latest(self.workspace, call_id, "adjudication")
        if stage == "adjudication":
            if call_id not in self.firsts or call_id not in self.seconds:
                return "It is waiting for both passes."
            return None if settling else self._reopened(call_id)
        if settling:
            return "Make any change under “Settle differences”."
        other: Pass = "first" if stage == "second" else "second"
        if any(same_person(person, name) for name in authors(self.workspace, call_id, other)):
            return f"You have seen its {other} pass, so it goes to someone else."
        if stage == "second" and call_id not in self.firsts:
            return "It is waiting for its first pass."
        return None


def _claimed(last: Version, person: str) -> bool:
    recent = last.at is not None and datetime.now(UTC) - last.at < CLAIM
    return last.state == "editing" and recent and not same_person(last.by, person)
