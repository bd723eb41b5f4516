"""Gathering a quarter's inputs: the fresh sample, the frozen holdout and the references."""

from contextlib import suppress
from dataclasses import replace

from callbench.config.engines import FilesEngine
from callbench.config.quarterly import Quarter
from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.exclusions import excluded_since
from callbench.corpus.holdout import open_holdout, require_unchanged
from callbench.corpus.manifest import save_manifest
from callbench.corpus.references import sampled_files
from callbench.engines.registry import effective_settings
from callbench.errors import InputError, counted
from callbench.files import copy_file, file_sha256
from callbench.formats.call_log import EmptyLogError
from callbench.hashes import Hashes
from callbench.quarterly import calendar
from callbench.quarterly.checkup import RECORD, Checkup
from callbench.quarterly.keeping import restore
from callbench.quarterly.record import Keys, Record, write_record
from callbench.stages.tables import index_path, read_rows
from callbench.store.transcripts import Request, Store


class _LogShortError(Exception):
    """The log was exported before the quarter ended, and a later one may yet come."""


def draw(checkup: Checkup, *, by_hand: bool) -> str | None:
    """Begins the quarter and draws its sample, or says why that must wait.

    A quarter with no calls is begun without a sample, and the log is read again next time.
    """
    from callbench.corpus.drawing import draw_fresh
    from callbench.corpus.periods import NoCallsError
    from callbench.corpus.population import Population

    frozen = checkup.frozen if checkup.begun else open_holdout(checkup.bakeoff)
    if not frozen.references or not checkup.workspace.settings.engines:
        raise InputError(
            "No engine has been scored on the holdout, so there is nothing to compare with. "
            "Finish the bake-off first, with `dvc repro`."
        )
    notes = []

    def check(population: Population) -> None:
        if undated := population.left_out["undated"]:
            notes.append(f"The log has {counted(undated, 'call')} with no date, in no quarter.")
        if day := population.stops_on:
            if not (by_hand or calendar.overdue(checkup, checkup.quarter.end)):
                raise _LogShortError(
                    f"{population.path} stops on {day}, before the end of {checkup.quarter}. "
                    f"Waiting for a later export. `callbench quarter {checkup.quarter}` samples "
                    "it as it is."
                )
            notes.append(f"The log stopped on {day}, so no later call could be sampled.")

    size = checkup.settings.size or len(frozen.part("holdout"))
    try:
        sample = checkup.sample or draw_fresh(checkup.workspace, frozen, size, check)
    except _LogShortError as error:
        return str(error)
    except NoCallsError as error:
        sample, notes = None, [str(error)]
    except EmptyLogError:
        sample, notes = None, ["The log lists no calls."]
    if not checkup.begun:
        _copy_holdout_references(checkup)
        record = Record(
            quarter=str(checkup.quarter),
            holdout_revision=frozen.revision,
            engines=tuple(checkup.workspace.settings.engines),
        )
        write_record(record, checkup.folder / RECORD)
    checkup.note(notes=tuple(notes))
    if sample and not checkup.sample:
        checkup.workspace.references.mkdir(exist_ok=True)  # for transcribers to fill
        save_manifest(checkup.workspace.holdout, sample)
    return None


def _copy_holdout_references(checkup: Checkup) -> None:
    bakeoff = checkup.bakeoff
    manifest = open_holdout(bakeoff)
    found = sampled_files(bakeoff.references, manifest)
    require_unchanged(bakeoff, manifest, found, Hashes())
    if lost := manifest.references.keys() - found.keys():
        raise InputError(
            f"{bakeoff.references} has lost {counted(len(lost), 'reference')} of the holdout. "
            "Run `dvc pull`."
        )
    for call_id in manifest.references:
        copy_file(found[call_id], checkup.holdout_references / found[call_id].name)


def collect_references(checkup: Checkup) -> None:
    """Takes in any of the fresh sample's that were put beside the bake-off's."""
    if not (sample := checkup.sample):
        return
    own = checkup.references()
    for call_id, path in sampled_files(checkup.bakeoff.references, sample).items():
        if call_id not in own:
            copy_file(path, checkup.workspace.references / path.name)
        elif file_sha256(path) != file_sha256(own[call_id]):
            say(
                f"{path} differs from {own[call_id]}, which is the one that {checkup.quarter} uses."
            )


def refresh(checkup: Checkup) -> None:
    """Leaves out calls that were withdrawn since, and finds each engine's baseline."""
    frozen, today = checkup.frozen, open_holdout(checkup.bakeoff)
    recordings = {call.call_id: call.audio_sha256 for call in today.calls}
    gone = {*checkup.record.left_out, *today.dropped}
    with suppress(EmptyLogError):
        gone.update(excluded_since(checkup.bakeoff, frozen))
    gone |= {
        c.call_id for c in frozen.calls if recordings.get(c.call_id) not in (None, c.audio_sha256)
    }
    sampled = set(frozen.references)
    if sample := checkup.sample:
        with suppress(EmptyLogError):
            gone.update(excluded_since(checkup.workspace, sample))
        sampled.update(call.call_id for call in sample.calls)
    checkup.note(left_out=tuple(sorted(gone & sampled)))
    record = checkup.record
    found = {n: _baseline(checkup, n) for n in record.engines if n not in record.baseline}
    checkup.note(baseline=record.baseline | {name: keys for name, keys in found.items() if keys})


def _baseline(checkup: Checkup, name: str) -> Keys | None:
    """What the bake-off last scored, though the engine's entry may have been edited since."""
    bakeoff, calls = checkup.bakeoff, checkup.holdout_calls()
    store, entry = Store(bakeoff.store), bakeoff.settings.engines.get(name)
    index = index_path(bakeoff, name)
    keys = {row["call_id"]: row["key"] for row in read_rows(index)} if index.exists() else {}
    if entry and not isinstance(entry, FilesEngine) and any(c.call_id not in keys for c in calls):
        settings = effective_settings(entry, bakeoff.root, Hashes())
        label = bakeoff.settings.run_label
        keys = {c.call_id: store.key(Request(c.audio_sha256, settings, label)) for c in calls}
    if all(c.call_id in keys and store.path(keys[c.call_id]).exists() for c in calls):
        return {call.call_id: keys[call.call_id] for call in calls}
    return None


def for_transcribers(bakeoff: Workspace, name: str) -> Workspace:
    """A quarter's sample, with only the engines whose drafts are already stored."""
    bakeoff = replace(bakeoff, root=bakeoff.root.resolve())
    checkup = Checkup(bakeoff, Quarter.parse(name))
    restore(checkup)
    if not (checkup.begun and checkup.sample):
        raise InputError(
            f"{checkup.quarter} has no sample. `callbench quarter {checkup.quarter}` draws it."
        )
    workspace, heard = checkup.workspace, checkup.record.heard
    engines = {
        engine: entry
        for engine, entry in workspace.settings.engines.items()
        if engine in heard and heard[engine].fresh
        if heard[engine].settings == effective_settings(entry, workspace.root, Hashes())
    }
    # A call that is set aside has its replacement transcribed at once.
    left_usd = max(workspace.settings.budget_usd - sum(checkup.record.ordered_usd.values()), 0)
    own = {"engines": engines, "budget_usd": left_usd}
    return replace(workspace, settings=workspace.settings.model_copy(update=own))
