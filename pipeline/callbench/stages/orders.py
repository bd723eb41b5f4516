"""What a workspace's engines have still to send, and whether they may."""

from collections.abc import Iterable, Mapping, Sequence

from callbench.agents.capture.cases import Clip as IdClip
from callbench.agents.capture.plan import capture_requests, clip_length
from callbench.config.engines import FilesEngine, RemoteEngine
from callbench.corpus.manifest import SampledCall
from callbench.engines.adapter import Adapter
from callbench.engines.guards import Length, check_access, check_budget
from callbench.engines.registry import make_adapter
from callbench.files import json_sha256
from callbench.stages.context import Context
from callbench.store.journal import Journals
from callbench.store.transcripts import Request, open_store
from callbench.stress.clips import CLASSES, Clip
from callbench.stress.plan import rounds

Audio = SampledCall | Clip | IdClip
Unsent = Mapping[str, tuple[Adapter, Sequence[Audio]]]

_APPROVE = "To allow that, add `approved: {value}` to engines.{name} in params.yaml."


def requests(now: Context, name: str) -> dict[SampledCall, Request]:
    """Of an engine that listens. A `files` engine's depend on its files."""
    settings, label = now.settings_of(name), now.workspace.settings.run_label
    return {call: Request(call.audio_sha256, settings, label) for call in now.calls_of(name)}


def probe_requests(now: Context, name: str) -> list[tuple[Clip, Request]]:
    """A clip comes once for each time that it is heard."""
    planned = rounds(now.workspace, name, now.hashes)
    return [asked for one in planned for asked in one.requests.items()]


def fingerprint(now: Context, name: str) -> dict[str, object]:
    """What makes an engine's stage stale, besides its settings and the calls."""
    entry, store = now.workspace.settings.engines[name], open_store(now.workspace)
    if isinstance(entry, FilesEngine):
        return {}
    keys = {call.call_id: store.history(request) for call, request in requests(now, name).items()}
    found: dict[str, object] = {
        "store": now.workspace.settings.store,
        "retries": {call_id: len(asked) - 1 for call_id, asked in keys.items() if asked[1:]},
    }
    if isinstance(entry, RemoteEngine):
        found["price"] = [make_adapter(entry, now.workspace.root).usd_per_minute, entry.minimum_s]
        found["undeleted"] = undeleted(now, entry.kind, keys.values())
    return found


def probe_fingerprint(now: Context, name: str) -> object:
    """The keys cover the clips, the engine's settings, the runs and any retries."""
    settings, store = now.workspace.settings, open_store(now.workspace)
    if not (asked := probe_requests(now, name)):
        return None
    keys = [store.history(request) for _, request in asked]
    return {
        "keys": json_sha256(keys),
        "clips": json_sha256([[clip.name, clip.said] for clip, _ in asked]),
        "rules": [settings.probes.distant_voices, settings.scoring.locale],
        "store": settings.store,
        "undeleted": undeleted(now, settings.engines[name].kind, keys),
    }


def undeleted(now: Context, kind: str, histories: Iterable[Sequence[str]]) -> list[str]:
    """Each failed try at deleting changes the journal, so that the next run tries again."""
    store = open_store(now.workspace)
    journals = Journals(store, kind)
    return [
        now.hashes.file(journals.path(key))
        for asked in histories
        for key in asked
        if journals.path(key).exists() and store.path(key).exists()
    ]


def unsent(now: Context) -> Unsent:
    """Only engines with something to send. Two entries that are alike send once."""
    store, found = open_store(now.workspace), {}
    seen: set[str] = set()
    for name, entry in now.workspace.settings.engines.items():
        if isinstance(entry, RemoteEngine):
            wanted: list[tuple[Audio, Request]] = [*requests(now, name).items()]
            wanted += probe_requests(now, name)
            wanted += capture_requests(now.workspace, name, now.hashes)
            store.sync(request for _, request in wanted if not store.has(request))
            calls = {r.stem: c for c, r in wanted if not (store.has(r) or r.stem in seen)}
            seen |= calls.keys()
            if calls:
                found[name] = make_adapter(entry, now.workspace.root), list(calls.values())
    return found


def check_unsent(now: Context) -> Unsent:
    """Approval and keys, which need no audio and so are checked first of all."""
    found = unsent(now)
    check_access({name: adapter for name, (adapter, _) in found.items()}, _APPROVE)
    return found


def guard(now: Context) -> None:
    """Each engine's stage does this for all engines, so the first one sees the whole bill."""
    if found := check_unsent(now):
        check_cost(now, found)


def check_cost(now: Context, found: Unsent) -> None:
    setting = "`budget_usd` in params.yaml"
    check_budget(with_lengths(now, found), now.workspace.settings.budget_usd, setting)


def with_lengths(now: Context, found: Unsent) -> dict[str, tuple[Adapter, list[Length]]]:
    from callbench.stages.audio import read_facts

    measured = (now.workspace.work / "audio.parquet").exists()
    channels = {
        call_id: len(facts.distinct_channels)
        for call_id, facts in (read_facts(now.workspace) if measured else {}).items()
    }

    def length(call: Audio) -> Length:
        if isinstance(call, IdClip):
            return clip_length(call)
        if isinstance(call, Clip):
            return _clip_length(call)
        if call.call_id not in channels:
            from callbench.engines.streams import streams

            channels[call.call_id] = len(streams(now.workspace.holdout / call.audio, None))
        return Length(call.duration_s, channels[call.call_id])

    return {name: (adapter, list(map(length, calls))) for name, (adapter, calls) in found.items()}


def _clip_length(clip: Clip) -> Length:
    if not clip.path:
        return Length(CLASSES[clip.probe_class].duration_s, 1, probe=True)
    from callbench.engines.streams import streams

    heard = streams(clip.path, None)
    return Length(len(heard[0].samples) / heard[0].rate_hz, len(heard), probe=True)
