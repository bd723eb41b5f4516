"""Has an engine transcribe the clips, through the same runner and store as calls."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from callbench.agents.capture.cases import CaseSet
from callbench.config.engines import EngineSettings
from callbench.engines.base import Engine, Recording
from callbench.engines.folder import ready_engine
from callbench.engines.runner import run_engine
from callbench.errors import InputError
from callbench.formats.transcripts import read_transcript
from callbench.records import Transcript
from callbench.store.transcripts import Store

# By each clip's hash.
Transcripts = Mapping[str, Transcript]


def transcribe(
    name: str, engine: Engine, cases: CaseSet, store: Store, run_label: str
) -> Transcripts:
    recordings = _recordings(cases)
    done = run_engine(name, engine, recordings, store, run_label)
    done.check()
    found = {r.sha256: _read(store.path(done.keys[r.call_id])) for r in recordings}
    failures = [one.failure for one in found.values() if one.failure is not None]
    if len(failures) == len(found):
        raise InputError(
            f"{name} failed on every clip ({failures[0]}). Mend its settings, or ask again with "
            "`callbench retry` in a workspace and --retry elsewhere."
        )
    return found


def transcribe_sets(
    entry: EngineSettings,
    sets: Sequence[tuple[CaseSet, Store]],
    *,
    budget_usd: float,
    approve: bool,
    retry: bool,
) -> Transcripts:
    """With no workspace. The budget covers all the sets together."""
    orders = [(_recordings(cases), store) for cases, store in sets]
    engine = ready_engine(entry, orders, budget_usd=budget_usd, approve=approve, retry=retry)
    found: dict[str, Transcript] = {}
    for cases, store in sets:
        found |= transcribe(entry.kind, engine, cases, store, "")
    return found


def _recordings(cases: CaseSet) -> list[Recording]:
    """Named by hash, since a vendor may see the name, and a file's own may be the ID."""
    found = {
        clip.sha256: Recording(clip.sha256[:16], clip.path, clip.sha256, probe=case.severe)
        for case in cases.cases
        for clip in case.clips
    }
    return list(found.values())


def _read(path: Path) -> Transcript:
    try:
        return read_transcript(path)
    except InputError as error:
        return Transcript(failure=str(error))
