"""One quarter's check-up of a bake-off: where it keeps each thing, and which calls it covers."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from callbench.config.annotation import Annotation, DoublePass
from callbench.config.engines import EngineSettings, FilesEngine
from callbench.config.probes import Probes
from callbench.config.quarterly import Quarter, Quarterly
from callbench.config.workspace import Workspace
from callbench.corpus.manifest import Manifest, SampledCall, load_manifest, revisions
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, listing
from callbench.quarterly.record import Record, read_record, write_record

RECORD = "quarter.json"
_LOG_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".parquet")


@dataclass(frozen=True)
class Checkup:
    bakeoff: Workspace
    quarter: Quarter

    @property
    def settings(self) -> Quarterly:
        return self.bakeoff.settings.quarterly

    @property
    def folder(self) -> Path:
        return self.bakeoff.quarters / str(self.quarter)

    @property
    def holdout_references(self) -> Path:
        """A copy, so that a later change to the holdout leaves this quarter's figures alone."""
        return self.folder / "holdout-references"

    @property
    def history(self) -> Path:
        return self.folder / "history.json"

    @property
    def report(self) -> Path:
        return self.bakeoff.reports / f"drift-{self.quarter}.html"

    def supplied(self, engine: str) -> Path:
        """Where a `files` engine's transcripts for this quarter go."""
        return self.folder / "engines" / engine

    @property
    def begun(self) -> bool:
        return (self.folder / RECORD).exists()

    @property
    def record(self) -> Record:
        return read_record(self.folder / RECORD)

    def note(self, **fields: object) -> None:
        before = self.record
        if (after := before.model_copy(update=fields)) != before:
            write_record(after, self.folder / RECORD)

    @cached_property
    def workspace(self) -> Workspace:
        """The fresh sample as a workspace, with the bake-off's store, models and style guide."""
        settings = self.bakeoff.settings
        engines: dict[str, EngineSettings] = {
            name: FilesEngine(path=str(self.supplied(name)))
            if isinstance(entry, FilesEngine)
            else entry
            for name, entry in settings.engines.items()
            if not entry.trial
        }
        no_second = DoublePass(share=0, minimum=0, folder=str(self.folder / "second-pass"))
        budget_usd = self.settings.budget_usd
        own = {
            "calls": str(self._log()),
            "references": str(self.folder / "references"),
            "engines": engines,
            "annotation": Annotation(double_pass=no_second),
            "probes": Probes(enabled=False),
            "capture": {},
            "inject": {},
            "run_label": f"drift/{self.quarter}",
            "budget_usd": settings.budget_usd if budget_usd is None else budget_usd,
        }
        return replace(
            self.bakeoff,
            settings=settings.model_copy(update=own),
            own=self.folder,
            quarter=self.quarter,
        )

    def _log(self) -> Path:
        own = [p for p in self.folder.glob("calls.*") if p.suffix.lower() in _LOG_SUFFIXES]
        if own[1:]:
            raise InputError(f"{self.quarter} has several logs: {listing(own)}. Keep one.")
        return own[0] if own else self.bakeoff.call_log

    @property
    def frozen(self) -> Manifest:
        """The bake-off's manifest as it was when the quarter began."""
        wanted = self.record.holdout_revision
        for manifest in revisions(self.bakeoff.holdout):
            if manifest.revision == wanted:
                return manifest
        raise InputError(
            f"{self.bakeoff.holdout} has lost manifest-{wanted:04}.json. Run `dvc pull`."
        )

    @property
    def sample(self) -> Manifest | None:
        return load_manifest(self.workspace.holdout)

    def holdout_calls(self) -> list[SampledCall]:
        frozen = self.frozen
        scored = frozen.references.keys() - self.record.left_out
        return [call for call in frozen.part("holdout") if call.call_id in scored]

    def fresh_calls(self) -> list[SampledCall]:
        sample, left_out = self.sample, self.record.left_out
        return [call for call in sample.calls if call.call_id not in left_out] if sample else []

    def references(self) -> dict[str, Path]:
        """Those of the fresh sample that are in."""
        sample = self.sample
        return sampled_files(self.workspace.references, sample) if sample else {}

    def awaited(self) -> list[SampledCall]:
        done = self.references()
        return [call for call in self.fresh_calls() if call.call_id not in done]


def begun(bakeoff: Workspace) -> list[Checkup]:
    """Oldest first."""
    names = (path.parent.name for path in bakeoff.quarters.glob(f"[12]???Q[1-4]/{RECORD}"))
    return [Checkup(bakeoff, Quarter.parse(name)) for name in sorted(names)]
