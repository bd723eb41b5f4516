"""Transcribing loose files, with no workspace."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from callbench.config.engines import EngineSettings, RemoteEngine, VendorEngine
from callbench.console import say
from callbench.engines.base import Engine, Recording
from callbench.engines.guards import Length, check_access, check_budget
from callbench.engines.registry import make_adapter, make_engine
from callbench.engines.runner import Run, has_failed, reopen_failures, run_engine
from callbench.engines.streams import streams
from callbench.errors import InputError, listing
from callbench.files import copy_file, file_sha256
from callbench.hashes import Hashes
from callbench.store.transcripts import Request, Store


def transcribe_files(
    entry: EngineSettings,
    files: Sequence[Path] | Mapping[str, Path],
    out: Path,
    *,
    budget_usd: float,
    approve: bool,
    retry: bool,
    cluster: str | None,
) -> None:
    """Writes `<name>.json` in `out` for each file, named by its stem or by its key.

    A bad file does not stop the others.
    """
    recordings: dict[str, Recording] = {}
    unreadable = []
    named = files.items() if isinstance(files, Mapping) else [(p.stem, p) for p in files]
    for name, path in dict.fromkeys(named):
        if name in recordings:
            raise InputError(
                f"{recordings[name].path} and {path} would both be written to "
                f"{out / name}.json. Rename one, or transcribe them into separate folders."
            )
        try:
            recordings[name] = Recording(name, path, file_sha256(path))
        except OSError as error:
            unreadable.append(f"Cannot read {path}: {error.strerror}. Give paths of audio files.")
    store, wanted = Store(out / ".store"), list(recordings.values())
    engine = ready_engine(
        entry,
        [(wanted, store)],
        budget_usd=budget_usd,
        approve=approve,
        retry=retry,
        cluster=cluster,
    )
    done = run_engine(entry.kind, engine, wanted, store, run_label="")
    for call_id, key in done.keys.items():
        copy_file(store.path(key), out / f"{call_id}.json")
    if failed := [call_id for call_id, key in done.keys.items() if has_failed(store.path(key))]:
        say(f"{entry.kind} failed on {listing(failed)}. Add --retry to ask again.")
    Run(done.keys, [*unreadable, *done.refusals]).check()


def ready_engine(
    entry: EngineSettings,
    orders: Iterable[tuple[Sequence[Recording], Store]],
    *,
    budget_usd: float,
    approve: bool,
    retry: bool,
    cluster: str | None = None,
) -> Engine:
    """An engine that may be given what these stores lack. The budget covers them all together."""
    entry = _approved(entry) if approve else entry
    engine = make_engine(entry, Path(), Hashes(), {}, cluster)
    unsent: dict[str, Path] = {}
    for recordings, store in orders:
        requests = {r: Request(r.sha256, engine.identity(r), "") for r in recordings}
        if retry:
            reopen_failures(requests.values(), store)
        unsent |= {r.sha256: r.path for r, request in requests.items() if not store.has(request)}
    if unsent and isinstance(entry, RemoteEngine):
        check_allowed(entry)
        _check_cost(entry, list(unsent.values()), budget_usd)
    return engine


def check_allowed(entry: EngineSettings, approve: bool = False) -> None:
    """Stops if the engine lacks approval or a key."""
    entry = _approved(entry) if approve else entry
    if isinstance(entry, RemoteEngine):
        check_access({entry.kind: make_adapter(entry, Path())}, "To allow that, add --approve.")


def _approved(entry: EngineSettings) -> EngineSettings:
    if not isinstance(entry, VendorEngine):
        return entry
    return entry.model_copy(update={"approved": tuple(make_adapter(entry, Path()).hosts())})


def _check_cost(entry: RemoteEngine, unsent: Sequence[Path], budget_usd: float) -> None:
    adapter, lengths = make_adapter(entry, Path()), []
    for path in unsent:
        with suppress(InputError):  # the run itself reports a bad file
            heard = streams(path, None)
            lengths.append(Length(len(heard[0].samples) / heard[0].rate_hz, len(heard)))
    check_budget({entry.kind: (adapter, lengths)}, budget_usd, "--budget-usd")
