"""Records that every later release must open: a JSON file each, which states its `version`."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from callbench.errors import InputError
from callbench.files import json_sha256, read_text, write_json


class Kept(BaseModel):
    """A record that is kept in such a file, or a part of one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


K = TypeVar("K", bound=Kept)


def write_versioned(path: Path, record: Kept, *, sealed: bool = False) -> None:
    """A `sealed` file holds its own hash, so that an edit shows."""
    document = record.model_dump(mode="json")
    write_json(path, {"sha256": json_sha256(document), **document} if sealed else document)


def read_versioned(path: Path, kind: type[K], remedy: str, *, sealed: bool = False) -> K:
    """`remedy` is for a damaged file. The newest version known is the default of `kind.version`."""
    text, damaged = read_text(path), InputError(f"{path} is damaged, or has been edited. {remedy}")
    try:
        document = json.loads(text)
        later = document["version"] > kind.model_fields["version"].default
        if not later and (not sealed or document.pop("sha256") == json_sha256(document)):
            return kind.model_validate(document)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged from error
    if later:
        raise InputError(f"{path} was written by a later callbench. Upgrade to open it.")
    raise damaged
