"""Every check in the order that a run would meet it, and the next thing to do."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from callbench.config.workspace import Workspace, open_workspace
from callbench.corpus.holdout import find_holdout
from callbench.doctor import engines, inputs, machine
from callbench.doctor.notes import Note, Remarks, examine
from callbench.errors import InputError, counted
from callbench.hashes import remembered_hashes
from callbench.stages.context import Context


def check_up(start: Path) -> Iterator[Note]:
    try:
        workspace = open_workspace(start)
    except InputError as error:
        yield Note("settings", "mend", str(error))
        return
    listed = counted(len(workspace.settings.engines), "engine")
    yield Note("settings", "ok", f"params.yaml lists {listed}.")
    yield from examine("pipeline", partial(machine.pipeline, workspace))
    with remembered_hashes(workspace.work / "hashes.json") as hashes:
        # Stays empty until a sample is drawn.
        drawn: list[Context] = []

        def holdout() -> Remarks:
            if manifest := find_holdout(workspace):
                drawn.append(Context(workspace, manifest, hashes))
                yield from inputs.holdout(drawn[0])

        yield from examine("holdout", holdout)
        yield from _with_sample(workspace, drawn[0] if drawn else None)


def _with_sample(workspace: Workspace, now: Context | None) -> Iterator[Note]:
    yield from examine("call log", partial(inputs.call_log, workspace, now))
    yield from examine("word lists", partial(inputs.word_lists, workspace))
    yield from examine("report", partial(inputs.report, workspace))
    if now:
        yield from examine("references", partial(inputs.references, now))
    for name in workspace.settings.engines:
        yield from examine(f"engine {name}", partial(engines.engine, workspace, now, name))
    if now:
        yield from examine("budget", partial(engines.budget, now))
        yield from examine("agents", partial(inputs.agents, now))
    yield from examine("disk", partial(machine.disk, workspace, now))
    yield from examine("backup", partial(machine.backup, workspace))


def next_step(notes: Sequence[Note]) -> str:
    if faults := list(dict.fromkeys(note.topic for note in notes if note.status == "mend")):
        return f"Mend what is marked ({', '.join(faults)}), and run `callbench doctor` again."
    if any(note.status == "to do" for note in notes):
        return "Run `callbench annotate`, or `callbench references export`, to make the references."
    return "Run `dvc repro`, or `callbench run`."
