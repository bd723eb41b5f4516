"""Which clips a workspace's engines are asked for. `watch` reads this, so it makes no audio."""

from typing import NamedTuple

from callbench.agents.capture.cases import CaseSet, Clip, check_apart, combined, planned_set
from callbench.agents.capture.fairness import check_fair
from callbench.config.engines import FilesEngine
from callbench.config.workspace import Workspace
from callbench.engines.guards import Length
from callbench.engines.registry import effective_settings
from callbench.errors import InputError, suggestion
from callbench.hashes import Hashes
from callbench.store.transcripts import Request

# For the estimate of cost, before the audio exists. The clips of code words average 4.7 s.
SYNTHETIC_CLIP_S = 5


class Plan(NamedTuple):
    judged: CaseSet
    tuning: CaseSet | None

    @property
    def clips(self) -> list[Clip]:
        return [clip for cases in self if cases for clip in cases.clips]


def plan(workspace: Workspace, name: str, hashes: Hashes) -> Plan:
    entry = workspace.settings.capture[name]

    def made(seed: int) -> CaseSet:
        return planned_set(seed, entry.spelling, workspace.work / "capture-clips")

    def own(source: str) -> CaseSet:
        from callbench.agents.capture.manifest import read_set

        listed = workspace.resolve(entry.valid_ids) if entry.valid_ids else None
        return read_set(workspace.resolve(source), hashes, entry.format, entry.checksum, listed)

    if entry.clips:
        found = Plan(own(entry.clips), own(entry.tune_clips) if entry.tune_clips else None)
    else:
        tuning = None if entry.tune_seed is None else made(entry.tune_seed)
        found = Plan(combined(list(map(made, entry.seeds))), tuning)
    check_apart([cases for cases in found if cases])
    return found


def engines_of(workspace: Workspace, name: str) -> list[str]:
    listed, chosen = workspace.settings.engines, workspace.settings.capture[name].engines
    able = [e for e, entry in listed.items() if not (entry.trial or isinstance(entry, FilesEngine))]
    for engine in chosen:
        if engine not in able:
            raise InputError(
                f"params.yaml: capture.{name}.engines: '{engine}' is no engine that callbench can "
                f"call, or is a trial. {suggestion(engine, able)}"
            )
    for engine in chosen or able:
        remedy = f"Or leave it out of capture.{name}.engines in params.yaml."
        check_fair(engine, listed[engine], remedy)
    return list(dict.fromkeys(chosen or able))


def requests_for(
    workspace: Workspace, engine: str, hashes: Hashes, clips: list[Clip]
) -> list[Request]:
    settings = workspace.settings
    identity = effective_settings(settings.engines[engine], workspace.root, hashes)
    return [Request(clip.sha256, identity, settings.run_label) for clip in clips]


def capture_requests(
    workspace: Workspace, engine: str, hashes: Hashes
) -> list[tuple[Clip, Request]]:
    """Of one engine, over all the entries under `capture`."""
    clips = [
        clip
        for name in workspace.settings.capture
        if engine in engines_of(workspace, name)
        for clip in plan(workspace, name, hashes).clips
    ]
    return (
        list(zip(clips, requests_for(workspace, engine, hashes, clips), strict=True))
        if clips
        else []
    )


def clip_length(clip: Clip) -> Length:
    if clip.take:
        return Length(SYNTHETIC_CLIP_S, 1, spoken_id=True)
    from callbench.engines.streams import streams

    heard = streams(clip.path, None)
    return Length(len(heard[0].samples) / heard[0].rate_hz, len(heard), spoken_id=True)
