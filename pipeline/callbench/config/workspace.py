"""A workspace: its settings, and where it keeps each thing."""

import re
from dataclasses import dataclass
from pathlib import Path

from callbench.config.quarterly import Quarter
from callbench.config.settings import Settings, load_settings
from callbench.errors import InputError
from callbench.files import read_text

# Marks the folder in which a quarter runs the stages, and holds the way back to its workspace.
WAY_BACK = "workspace.txt"
_LISTS_ENGINES = re.compile(r"\bengines\W?\s*:", re.I)


@dataclass(frozen=True)
class Workspace:
    root: Path  # where the paths in the settings start
    settings: Settings
    # For a quarter: the folder that holds its sample and outputs, apart from the bake-off's.
    own: Path | None = None
    # The only calls of the log that may be sampled.
    quarter: Quarter | None = None

    @property
    def folder(self) -> Path:
        return self.own or self.root

    @property
    def bakeoff(self) -> "Workspace":
        """The workspace that a quarter belongs to, or else this one."""
        return Workspace(self.root, self.settings)

    @property
    def option(self) -> str:
        """What a command needs in order to work on this sample."""
        return f" --quarter {self.quarter}" if self.quarter else ""

    def resolve(self, path: str) -> Path:
        """A path from the settings."""
        return self.root / Path(path).expanduser()

    @property
    def call_log(self) -> Path:
        return self.resolve(self.settings.calls)

    @property
    def references(self) -> Path:
        return self.resolve(self.settings.references)

    @property
    def second_pass(self) -> Path:
        return self.resolve(self.settings.annotation.double_pass.folder)

    @property
    def annotations(self) -> Path:
        """Drafts, and every version of people's work on them."""
        return (self.own or self.root / "data") / "annotations"

    @property
    def holdout(self) -> Path:
        """The manifest's revisions, the ledger and the sampled audio."""
        return self.own / "sample" if self.own else self.root / "data" / "holdout"

    @property
    def quarters(self) -> Path:
        """A folder for each quarter, named for it."""
        return self.root / "data" / "quarters"

    @property
    def quarters_archive(self) -> Path:
        """A copy of each quarter, for DVC to version."""
        return self.root / "archive-quarters"

    @property
    def store(self) -> Path:
        """The transcripts, or this workspace's copy of those on S3."""
        return self.resolve("data/store" if self.settings.store_on_s3 else self.settings.store)

    @property
    def archive(self) -> Path:
        return self.folder / "archive"

    @property
    def work(self) -> Path:
        """Stage outputs, all of which can be made again."""
        return self.folder / "work"

    @property
    def reports(self) -> Path:
        return self.folder / "reports"

    def suite(self, name: str) -> Path:
        return self.root / "expectations" / f"{name}.json"


def find_workspace(start: Path = Path(), *, optional: bool = False) -> Workspace | None:
    """The workspace that holds `start`, if any does.

    Any DVC project has a params.yaml. Where a workspace is `optional`, one that lists no engines
    is taken for another project's.
    """
    for root in (start, *start.resolve().parents):
        if (root / "params.yaml").is_file():
            if optional and not _LISTS_ENGINES.search(read_text(root / "params.yaml")):
                continue
            settings = load_settings(root / "params.yaml")
            if (root / WAY_BACK).is_file():
                return Workspace(Path(read_text(root / WAY_BACK)), settings, own=root)
            return Workspace(root, settings)
    return None


def open_workspace(start: Path = Path()) -> Workspace:
    if workspace := find_workspace(start):
        return workspace
    raise InputError(
        "There is no params.yaml here or above. Change to a workspace, or make one with "
        "`callbench init DIR`."
    )
