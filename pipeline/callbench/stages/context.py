"""What the stages look up in a workspace whose sample is drawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from callbench.config.engines import FilesEngine
from callbench.config.workspace import Workspace
from callbench.corpus.holdout import open_holdout
from callbench.corpus.ledger import Exposure, Look, exposure, read_ledger
from callbench.corpus.manifest import Manifest, SampledCall
from callbench.corpus.references import sampled_files
from callbench.engines.registry import effective_settings
from callbench.errors import InputError
from callbench.hashes import Hashes, remembered_hashes

if TYPE_CHECKING:
    from callbench.text.rules import Rules


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    manifest: Manifest
    hashes: Hashes

    @cached_property
    def references(self) -> dict[str, Path]:
        return sampled_files(self.workspace.references, self.manifest)

    @cached_property
    def rules(self) -> "Rules":
        from callbench.analysis.lists import load_rules  # `watch` needs no word lists

        return load_rules(self.workspace.settings.scoring, self.workspace.root)

    @property
    def contenders(self) -> list[str]:
        """The engines that run on the holdout."""
        return [name for name, e in self.workspace.settings.engines.items() if not e.trial]

    def calls_of(self, engine: str) -> list[SampledCall]:
        if engine in self.contenders:
            return list(self.manifest.calls)
        return self.manifest.part("development")

    def settings_of(self, engine: str) -> dict[str, JsonValue]:
        entry = self.workspace.settings.engines[engine]
        return effective_settings(entry, self.workspace.root, self.hashes)

    def folder_of(self, engine: str) -> Path | None:
        entry = self.workspace.settings.engines[engine]
        return self.workspace.resolve(entry.path) if isinstance(entry, FilesEngine) else None

    def files_of(self, engine: str) -> dict[str, Path]:
        """The transcripts that a `files` engine supplied for its calls."""
        if (folder := self.folder_of(engine)) is None:
            return {}
        if not folder.is_dir():
            raise InputError(f"params.yaml: engines.{engine}.path: {folder} is not a folder.")
        files = sampled_files(folder, self.manifest)
        return {c.call_id: files[c.call_id] for c in self.calls_of(engine) if c.call_id in files}

    def look(self, engine: str) -> Look:
        holdout = {call.call_id for call in self.manifest.part("holdout")}
        files = self.files_of(engine)
        # A new label asks the engine again, which is another chance to be lucky.
        label = {} if self.folder_of(engine) else {"run_label": self.workspace.settings.run_label}
        return Look(
            holdout_id=self.manifest.holdout_id,
            extensions=self.manifest.extensions,
            engine=engine,
            settings=self.settings_of(engine) | label,
            files={c: self.hashes.file(path) for c, path in files.items() if c in holdout},
        )

    def exposure(self) -> Exposure:
        earlier = read_ledger(self.workspace.holdout, self.manifest.holdout_id)
        return exposure(earlier, [self.look(engine) for engine in self.contenders])


@contextmanager
def context(workspace: Workspace) -> Iterator[Context]:
    manifest = open_holdout(workspace)
    with remembered_hashes(workspace.work / "hashes.json") as hashes:
        yield Context(workspace, manifest, hashes)
