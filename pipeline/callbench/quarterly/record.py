"""What has been done for a quarter, and with which inputs."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from callbench.store.versioned import Kept, read_versioned, write_versioned

# Keys into the transcript store, by call ID.
Keys = dict[str, str]


class Heard(Kept):
    """One engine's transcripts. A set of calls that it was not measured on has no keys."""

    on: date
    settings: dict[str, JsonValue]
    again: Keys
    fresh: Keys
    files: str | None = None  # a hash of those that were supplied, for a `files` engine


class Reported(Kept):
    inputs: str  # a hash of all that a later check could find changed
    state: str
    headline: str
    sentences: dict[str, str]  # by engine
    alarms: dict[str, list[str]]  # the causes, by engine
    to_do: list[str]


class Record(Kept):
    version: Literal[1] = 1
    quarter: str
    holdout_revision: int
    engines: tuple[str, ...]
    # About the draw, for the report.
    notes: tuple[str, ...] = ()
    # Calls that were dropped or excluded after the quarter began.
    left_out: tuple[str, ...] = ()
    # The bake-off's transcripts, by engine.
    baseline: dict[str, Keys] = Field(default_factory=dict)
    heard: dict[str, Heard] = Field(default_factory=dict)
    # The day on which each engine first stopped short.
    stopped_on: dict[str, date] = Field(default_factory=dict)
    # The expected price of each transcript, by its key. It is noted before anything is sent.
    ordered_usd: dict[str, float] = Field(default_factory=dict)
    reported: Reported | None = None
    notified: tuple[str, ...] = ()


def read_record(path: Path) -> Record:
    remedy = "Delete it to have it restored from the quarter's archive."
    return read_versioned(path, Record, remedy)


def write_record(record: Record, path: Path) -> None:
    write_versioned(path, record)
