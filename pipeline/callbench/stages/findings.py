"""The records that a stage leaves for the report, as JSON."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from callbench.files import write_json

T = TypeVar("T")


def save_findings(path: Path, found: object) -> None:
    """None stands for nothing measured, since DVC needs the file either way."""
    write_json(path, to_jsonable_python(found))


def load_findings(path: Path, kind: type[T]) -> T:
    return TypeAdapter(kind).validate_json(path.read_bytes())
