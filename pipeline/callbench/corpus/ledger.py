"""Which settings of which engines have been scored on the holdout.

Trying many and keeping the best flatters an engine, so the report says how many there were.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from callbench.files import json_sha256
from callbench.store.versioned import Kept, read_versioned, write_versioned


class Look(Kept):
    """One engine's sight of one size of one holdout."""

    version: Literal[1] = 1
    holdout_id: str
    extensions: int
    engine: str
    settings: dict[str, JsonValue]
    # For transcripts that a vendor sent, each one's hash: sending better ones is a new try.
    files: dict[str, str] = Field(default_factory=dict)

    def repeats(self, other: "Look") -> bool:
        shared = self.files.keys() & other.files.keys()
        return self.settings == other.settings and all(
            self.files[call_id] == other.files[call_id] for call_id in shared
        )


@dataclass(frozen=True)
class Exposure:
    settings_tried: Mapping[str, int]  # by engine
    withdrawn_engines: Sequence[str]
    looks: int  # how many sizes of the holdout have had a verdict


def record(holdout: Path, look: Look) -> None:
    """A file an entry, so that two runs or two clones never write the same one differently."""
    path = holdout / "ledger" / f"{json_sha256(look.model_dump(mode='json'))[:16]}.json"
    if not path.exists():
        write_versioned(path, look)


def read_ledger(holdout: Path, holdout_id: str) -> list[Look]:
    remedy = "Delete it to have it restored from the archive."
    looks = (read_versioned(p, Look, remedy) for p in sorted(holdout.glob("ledger/[!.]*.json")))
    return [look for look in looks if look.holdout_id == holdout_id]


def exposure(earlier: Sequence[Look], current: Sequence[Look]) -> Exposure:
    """What the holdout has been shown, counting `current` whether or not it is recorded yet."""
    tried: dict[str, list[Look]] = {look.engine: [look] for look in current}
    # An entry that was only renamed keeps its history.
    names = {old.engine: now.engine for old in earlier for now in current if old.repeats(now)}
    names |= {name: name for name in tried}
    withdrawn = set()
    for look in earlier:
        if look.engine not in names:
            withdrawn.add(look.engine)
        elif not any(look.repeats(other) for other in tried[names[look.engine]]):
            tried[names[look.engine]].append(look)
    return Exposure(
        {name: len(looks) for name, looks in tried.items()},
        sorted(withdrawn),
        max(1, len({look.extensions for look in (*earlier, *current)})),
    )
