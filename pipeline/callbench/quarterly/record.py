"""What has been done for a quarter, and with which inputs."""

import json
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from callbench.errors import InputError
from callbench.files import read_text, write_json

FORMAT_VERSION = 1

# Keys into the transcript store, by call ID.
Keys = dict[str, str]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Heard(_Record):
    """One engine's transcripts. A set of calls that it was not measured on has no keys."""

    on: date
    settings: dict[str, JsonValue]
    again: Keys
    fresh: Keys
    files: str | None = None  # a hash of those that were supplied, for a `files` engine


class Reported(_Record):
    inputs: str  # a hash of all that a later check could find changed
    state: str
    headline: str
    sentences: dict[str, str]  # by engine
    alarms: dict[str, list[str]]  # the causes, by engine
    to_do: list[str]


class Record(_Record):
    version: Literal[1] = 1
    quarter: str
    holdout_revision: int
    engines: tuple[str, ...]
    # About the draw, for the report.
    notes: tuple[str, ...] = ()
    # Calls that were dropped or excluded after the quarter began.
    left_out: tuple[str, ...] = ()
    # The bake-off's transcripts, by engine.
    baseline: dict[str, Keys] = {}
    heard: dict[str, Heard] = {}
    # The day on which each engine first stopped short.
    stopped_on: dict[str, date] = {}
    # The expected price of each transcript, by its key. It is noted before anything is sent.
    ordered_usd: dict[str, float] = {}
    reported: Reported | None = None
    notified: tuple[str, ...] = ()


def read_record(path: Path) -> Record:
    try:
        document = json.loads(read_text(path))
        if document["version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a later callbench. Upgrade to open it.")
        return Record.model_validate(document)
    except (json.JSONDecodeError, KeyError, TypeError, ValidationError) as error:
        raise InputError(
            f"{path} is damaged. Delete it to have it restored from the quarter's archive."
        ) from error


def write_record(record: Record, path: Path) -> None:
    write_json(path, record.model_dump(mode="json"))
