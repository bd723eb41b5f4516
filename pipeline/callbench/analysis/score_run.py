"""Reads scores/run.json, which `folders.write_run` leaves for `drift` and `review`."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from callbench.errors import InputError
from callbench.files import read_text
from callbench.text.rules import Rules


class DescribedCall(BaseModel):
    strata: dict[str, str]
    cluster: str | None


class Sources(BaseModel):
    references: Path
    engines: dict[str, Path]
    calls: Path | None


class ScoreRun(BaseModel):
    version: str
    normaliser_version: str
    scorer_code: str
    rules: Rules
    synthetic: bool
    shown_as: dict[str, str]
    calls: dict[str, DescribedCall]  # only those with strata or a caller
    breakdowns: dict[str, dict[str, str]]
    sources: Sources


def read_run(path: Path) -> ScoreRun:
    try:
        return ScoreRun.model_validate_json(read_text(path))
    except ValidationError as error:
        raise stale_run(path) from error


def stale_run(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, or from another version of callbench. Score the transcripts again."
    )
