"""Which clips an engine is asked for, with which settings, and how often."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from callbench.config.engines import EngineSettings, FilesEngine, WhisperEngine, WhisperXEngine
from callbench.config.probes import Probes
from callbench.config.workspace import Workspace
from callbench.engines.registry import effective_settings
from callbench.hashes import Hashes
from callbench.store.transcripts import Request
from callbench.stress.clips import Clip, shipped_clips
from callbench.stress.own_clips import own_clips
from callbench.stress.results import Switch

# The shipped speech is English. An engine set to another language would fail it through no fault.
HEARS_ENGLISH = re.compile(r"(en|eng|english|auto|multi)([-_].*)?", re.I)


@dataclass(frozen=True)
class Round:
    """One hearing of the clips."""

    entry: EngineSettings
    run: int  # from 1
    switched: Switch | None  # where the entry's voice detector was turned the other way
    run_label: str
    requests: Mapping[Clip, Request]


def rounds(workspace: Workspace, name: str, hashes: Hashes) -> list[Round]:
    """None for an engine that cannot be called, or with probes off."""
    settings = workspace.settings
    probes, entry = settings.probes, settings.engines[name]
    if not probes.enabled or isinstance(entry, FilesEngine):
        return []
    clips = shipped_clips(probes.seed, probes.clips_per_class)
    if not HEARS_ENGLISH.fullmatch(entry.language):
        clips = [clip for clip in clips if not clip.said]
    if probes.folder:
        clips += own_clips(workspace.resolve(probes.folder), hashes)

    def one(entry: EngineSettings, run: int, switched: Switch | None = None) -> Round:
        label = settings.run_label if run == 1 else f"{settings.run_label}/probe-run-{run}"
        identity = effective_settings(entry, workspace.root, hashes)
        # Half of the shipped clips show a detector's effect, and Whisper is slow without one.
        heard = [clip for clip in clips if not (switched and clip.number % 2)]
        requests = {clip: Request(clip.sha256, identity, label) for clip in heard}
        return Round(entry, run, switched, label, requests)

    found = [one(entry, run) for run in range(1, probes.runs + 1)]
    if other := _switched(entry, probes):
        found.append(one(other[0], 1, other[1]))
    return found if clips else []


def _switched(entry: EngineSettings, probes: Probes) -> tuple[EngineSettings, Switch] | None:
    """The entry without its voice detector, or with one. WhisperX's cannot be turned off."""
    if isinstance(entry, FilesEngine | WhisperXEngine) or entry.treatment:
        return None
    if probes.detector not in ("all", entry.kind):
        return None
    # Some options need whole recordings, and so rule `vad` out.
    if isinstance(entry, WhisperEngine) and (entry.vad or not entry.options):
        return entry.model_copy(update={"vad": not entry.vad}), "vad"
    return entry.model_copy(update={"treatment": "remove_silence"}), "remove_silence"
