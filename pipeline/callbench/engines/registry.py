"""From an entry in the settings to an engine."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from callbench.config.engines import (
    CommandEngine,
    EngineSettings,
    FilesEngine,
    LocalEngine,
    RemoteEngine,
)
from callbench.hashes import Hashes

if TYPE_CHECKING:
    from callbench.engines.adapter import Adapter
    from callbench.engines.base import Engine


def make_adapter(entry: RemoteEngine, root: Path) -> "Adapter":
    if isinstance(entry, CommandEngine):
        from callbench.engines.command import Command

        return Command(entry, root)
    adapter: Adapter = import_module(f"callbench.engines.vendors.{entry.kind}").ADAPTER(entry, root)
    return adapter


def effective_settings(entry: EngineSettings, root: Path, hashes: Hashes) -> dict[str, JsonValue]:
    """All in an entry that affects its transcripts. A model folder counts by its content."""
    if isinstance(entry, RemoteEngine):
        return make_adapter(entry, root).settings()
    settings = entry.effective()
    if isinstance(entry, LocalEngine):
        folder = root / Path(entry.model).expanduser()
        if folder.is_dir():
            settings["model"] = f"{folder.resolve().name}@{hashes.tree(folder)[:16]}"
    return settings


def make_engine(
    entry: EngineSettings,
    root: Path,
    hashes: Hashes,
    files: Mapping[str, Path],
    cluster: str | None = None,
) -> "Engine":
    """`files` holds a `files` engine's transcripts, by call ID. Only local models use `cluster`."""
    if isinstance(entry, FilesEngine):
        from callbench.engines.supplied import Supplied

        return Supplied(files)
    if isinstance(entry, RemoteEngine):
        from callbench.engines.remote import Remote

        return Remote(make_adapter(entry, root))
    if cluster:
        from callbench.engines.on_cluster import OnCluster

        return OnCluster(cluster, entry, root, effective_settings(entry, root, hashes))
    from callbench.engines.local import Local

    return Local(entry, root, effective_settings(entry, root, hashes))
