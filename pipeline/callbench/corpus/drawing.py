"""Drawing calls from the log: a whole new sample, or more for one that is frozen."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from callbench.config.sample import Diagnostic, Sample
from callbench.config.workspace import Workspace
from callbench.console import progress, say
from callbench.corpus.erased import Erased, read_erased
from callbench.corpus.manifest import Manifest, SampledCall, today
from callbench.corpus.periods import NoCallsError, sampled_elsewhere
from callbench.corpus.population import Candidate, Population, read_population
from callbench.corpus.recordings import UnreadableError, copy_in, locate
from callbench.corpus.sampling import CellKey, allocate, split
from callbench.errors import InputError, counted
from callbench.files import json_sha256
from callbench.records import Cell, Part

# This many unreadable files running is a wrong path or a missing mount, not expiry: with nine in
# ten expired it would happen once in 10^9 tries.
MAX_UNREADABLE_RUN = 200


@dataclass
class _Intake:
    """Copies candidates in, passing over those that cannot be used."""

    population: Population
    folder: Path
    taken: set[str]
    erased: Erased
    # Callers and recordings that belong to another part of the sample.
    barred: set[str] = field(default_factory=set)
    # Recordings in other samples.
    heard: frozenset[str] = frozenset()
    unreadable: list[str] = field(default_factory=list)

    def admit(self, candidates: Iterable[Candidate], part: Part) -> Iterator[SampledCall]:
        run = 0
        for call in candidates:
            if call.call_id in self.taken or call.caller in self.barred:
                continue
            if self.erased.has_call(call.call_id):
                continue
            source = locate(call.audio, self.population.path)
            try:
                audio, sha256, duration_s = copy_in(source, call.call_id, self.folder)
            except UnreadableError as error:
                self.unreadable.append(f"{call.call_id}: {error}")
                if (run := run + 1) == MAX_UNREADABLE_RUN:
                    return
                continue
            run = 0
            if sha256 in self.barred or sha256 in self.heard or self.erased.has_recording(sha256):
                (self.folder / audio).unlink()
                continue
            self.taken.add(call.call_id)
            yield SampledCall(
                call_id=call.call_id,
                part=part,
                cell=call.cell,
                day=call.day,
                caller=call.caller,
                source=source,
                audio=audio,
                audio_sha256=sha256,
                duration_s=duration_s,
                synthetic=call.synthetic,
            )

    def fill(
        self, quotas: Counter[CellKey], part: Part, last_resort: Sequence[str] = ()
    ) -> list[SampledCall]:
        population = self.population
        offers = (
            (population.offer(population.rows[cell], count, last_resort), count)
            for cell, count in sorted(quotas.items())
            if cell in population.rows
        )
        calls = chain.from_iterable(islice(self.admit(o, part), count) for o, count in offers)
        return list(progress(calls, quotas.total(), "Copying audio"))

    def diagnostic(self, settings: Diagnostic | None) -> list[SampledCall]:
        size = settings.size if settings else 0
        offer = self.population.offer(self.population.diagnostic_rows, size)
        return list(islice(self.admit(offer, "diagnostic"), size))

    def lookalikes(self, call_ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(c for c in self.population.lookalikes(call_ids) if not self.erased.has_call(c))

    def report(self) -> None:
        if self.unreadable:
            say(f"Passed over {counted(len(self.unreadable), 'unreadable call')}:")
            say("\n".join(f"  {line}" for line in self.unreadable[:10]))


def _shares(sample: Sample, traffic: dict[CellKey, int]) -> dict[CellKey, int]:
    return dict.fromkeys(traffic, 1) if sample.allocation == "equal" else traffic


def draw(workspace: Workspace, dropped: Sequence[str] = (), seen: Sequence[str] = ()) -> Manifest:
    """A new sample by the current settings, with its audio copied in. It is not yet saved."""
    sample = workspace.settings.sample
    population = read_population(workspace, sample)
    traffic = population.traffic
    if not traffic:
        raise InputError(
            f"Every call in {population.path} is excluded or diagnostic, which leaves none to "
            "sample. Check `sample.exclude` and `sample.diagnostic` in params.yaml."
        )
    shares, size = _shares(sample, traffic), min(sample.size, sum(traffic.values()))
    intake = _Intake(population, workspace.holdout, set(dropped), read_erased(workspace))
    calls = intake.fill(allocate(size, shares, sample.min_per_cell, traffic), "holdout", seen)
    if not calls:
        raise _unreadable(intake)
    calls = split(calls, sample.holdout, sample.seed) + intake.diagnostic(sample.diagnostic)
    manifest = _manifest(intake, sample, calls)
    return manifest.model_copy(update={"dropped": tuple(dropped), "seen": tuple(seen)})


def draw_fresh(
    workspace: Workspace, frozen: Manifest, size: int, check: Callable[[Population], None]
) -> Manifest:
    """A quarter's sample, in the strata of the bake-off's. `check` may refuse the log first."""
    sample = frozen.sample.model_copy(update={"size": size, "holdout": 1.0, "diagnostic": None})
    intake = _reopen(workspace, frozen)
    check(intake.population)
    traffic = intake.population.traffic
    calls = _add_up_to(size, intake, frozen.model_copy(update={"calls": ()}), traffic)
    if not calls and intake.unreadable:
        raise _unreadable(intake)
    if not calls:
        raise NoCallsError("Every call of this quarter is excluded, or is in an earlier sample.")
    return _manifest(intake, sample, calls)


def _unreadable(intake: _Intake) -> InputError:
    return InputError(
        f"{intake.population.path}: none of the sampled calls has readable audio. Paths in the log "
        "are relative to the log's own folder.\n" + "\n".join(intake.unreadable[:3])
    )


def _manifest(intake: _Intake, sample: Sample, calls: list[SampledCall]) -> Manifest:
    population = intake.population
    traffic = population.traffic
    size = min(sample.size, sum(traffic.values()))
    wanted = allocate(size, _shares(sample, traffic), sample.min_per_cell)
    sampled = Counter(call.cell for call in calls if call.part != "diagnostic")
    names = [stratum.label for stratum in sample.strata]
    intake.report()
    calls.sort(key=lambda call: call.call_id)
    return Manifest(
        holdout_id=json_sha256([(c.call_id, c.part, c.audio_sha256) for c in calls])[:16],
        drawn_on=today(),
        sample=sample,
        top_values=population.top_values,
        cells=tuple(
            Cell(dict(zip(names, cell, strict=True)), count, wanted[cell], sampled[cell])
            for cell, count in traffic.items()
        ),
        calls=tuple(calls),
        left_out=population.left_out | {"unreadable": len(intake.unreadable)},
        lookalikes=intake.lookalikes([call.call_id for call in calls]),
    )


def _reopen(workspace: Workspace, manifest: Manifest) -> _Intake:
    """Today's log, in the frozen strata. Exclusions are today's too: consent can be withdrawn."""
    now = workspace.settings.sample
    current = {name: getattr(now, name) for name in ("exclude", "diagnostic", "shared_callers")}
    sample = manifest.sample.model_copy(update=current)
    population = read_population(workspace, sample, manifest.top_values)
    # A cell is named by its commonest spelling, which can change as the log does.
    frozen = {_folded(cell.key): cell.key for cell in manifest.cells}
    population = replace(
        population,
        cells=[frozen.get(_folded(cell), cell) for cell in population.cells],
        rows={frozen.get(_folded(cell), cell): rows for cell, rows in population.rows.items()},
    )
    taken = {call.call_id for call in manifest.calls}.union(manifest.dropped)
    others = sampled_elsewhere(workspace) if workspace.quarter else []
    taken.update(call.call_id for call in others)
    heard = frozenset(call.audio_sha256 for call in others)
    return _Intake(population, workspace.holdout, taken, read_erased(workspace), heard=heard)


def _folded(cell: CellKey) -> CellKey:
    return tuple(label.lower() for label in cell)


def _add(
    intake: _Intake,
    manifest: Manifest,
    quotas: Counter[CellKey],
    part: Part,
    gone: Sequence[SampledCall] = (),
) -> list[SampledCall]:
    """None shares a caller or recording with the other part, or a recording with one `gone`."""
    other = manifest.part("development" if part == "holdout" else "holdout")
    intake.barred = {key for call in other for key in (call.caller, call.audio_sha256) if key}
    intake.barred.update(call.audio_sha256 for call in gone)
    return intake.fill(quotas, part, [*intake.taken, *manifest.seen])


def _holding(manifest: Manifest, calls: Iterable[SampledCall]) -> Manifest:
    calls = sorted(calls, key=lambda call: call.call_id)
    sampled = Counter(call.cell for call in calls if call.part != "diagnostic")
    cells = tuple(replace(cell, sampled=sampled[cell.key]) for cell in manifest.cells)
    return manifest.model_copy(update={"calls": tuple(calls), "cells": cells})


def _with(manifest: Manifest, intake: _Intake, added: Sequence[SampledCall]) -> Manifest:
    intake.report()
    manifest = _holding(manifest, (*manifest.calls, *added))
    ids = [call.call_id for call in manifest.calls]
    lookalikes = {*manifest.lookalikes, *intake.lookalikes(ids)}.difference(ids)
    return manifest.model_copy(update={"lookalikes": tuple(sorted(lookalikes))})


def extended(workspace: Workspace, manifest: Manifest, count: int) -> Manifest:
    """Up to `count` more holdout calls, keeping to the frozen shares of traffic."""
    intake = _reopen(workspace, manifest)
    traffic = {cell.key: cell.traffic for cell in manifest.cells}
    return _with(manifest, intake, _add_up_to(count, intake, manifest, traffic))


def _add_up_to(
    count: int, intake: _Intake, manifest: Manifest, traffic: dict[CellKey, int]
) -> list[SampledCall]:
    sample = manifest.sample
    shares = _shares(sample, traffic)
    held = Counter(call.cell for call in manifest.part("holdout"))
    room = intake.population.traffic
    added: list[SampledCall] = []
    # Only trying shows how many of a cell's rows are still usable. What one lacks goes to others.
    while quotas := allocate(count - len(added), shares, sample.min_per_cell, room, held):
        calls = _add(intake, manifest, quotas, "holdout")
        got = Counter(call.cell for call in calls)
        room |= {cell: room[cell] - got[cell] for cell in got} | dict.fromkeys(quotas - got, 0)
        held += got
        added += calls
    return added


def replaced(workspace: Workspace, manifest: Manifest, call_ids: Sequence[str]) -> Manifest:
    """Without these calls, each replaced from its own cell where the log has another."""
    gone = [call for call in manifest.calls if call.call_id in call_ids]
    manifest = _holding(manifest, (c for c in manifest.calls if c.call_id not in call_ids))
    manifest = manifest.model_copy(
        update={
            "dropped": (*manifest.dropped, *call_ids),
            "references": {k: v for k, v in manifest.references.items() if k not in call_ids},
        }
    )
    if not workspace.call_log.exists():
        say(
            f"{workspace.call_log} is not there, so no call is drawn instead. With the log back, "
            "`callbench holdout extend` adds calls."
        )
        return manifest
    intake = _reopen(workspace, manifest)
    for part in ("holdout", "development"):
        if quotas := Counter(call.cell for call in gone if call.part == part):
            added = _add(intake, manifest, quotas, part, gone)
            manifest = _holding(manifest, (*manifest.calls, *added))
    return _with(manifest, intake, [])


def with_diagnostic(workspace: Workspace, manifest: Manifest) -> Manifest:
    """The diagnostic set drawn afresh by the current settings. It is no part of what is frozen."""
    settings = workspace.settings.sample.diagnostic
    manifest = manifest.model_copy(
        update={
            "calls": tuple(call for call in manifest.calls if call.part != "diagnostic"),
            "sample": manifest.sample.model_copy(update={"diagnostic": settings}),
        }
    )
    if settings is None:
        return manifest
    intake = _reopen(workspace, manifest)
    return _with(manifest, intake, intake.diagnostic(settings))
