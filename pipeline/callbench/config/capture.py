"""The entries under `capture`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from callbench.config.base import LISTED, Section
from callbench.config.confidence import Costs

Spelling = Literal["code-words", "letters"]
Checksum = Literal["luhn", "mod97", "iban"]
Policy = Literal["confidence", "format", "checksum", "list", "agreement", "pooled"]

# For the sweep, until the user gives their own: a wrong ID is as bad as five calls for a person.
EXAMPLE_COSTS = Costs(wrong=25, repeat=0.5, human=5)

_SYNTHETIC_ONLY = {"seeds", "tune_seed", "spelling"}
_OWN_ONLY = {"format", "checksum", "valid_ids", "tune_clips"}


class CaptureSet(Section):
    # Synthetic cases: 100 for each seed. The default policy was developed on seeds 1 to 3.
    seeds: Annotated[tuple[Annotated[int, Field(ge=0)], ...], LISTED] = Field(
        (101,), min_length=1, max_length=20
    )
    # Thresholds are fitted on this seed. With none, they are fitted on half of the cases.
    tune_seed: int | None = Field(1, ge=0)
    spelling: Spelling = "code-words"

    # Or the user's own: a table of clips and verified IDs.
    clips: str | None = Field(None, min_length=1)
    tune_clips: str | None = Field(None, min_length=1)
    format: Annotated[tuple[str, ...], LISTED] = ()
    checksum: Checksum | None = None
    valid_ids: str | None = Field(None, min_length=1)

    # Empty for every engine that can be called, trials aside.
    engines: Annotated[tuple[str, ...], LISTED] = ()

    costs: Costs | None = None  # by default those under `confidence`

    @model_validator(mode="before")
    @classmethod
    def _left_empty(cls, value: object) -> object:
        return {} if value is None else value

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if stray := sorted(self.model_fields_set & (_SYNTHETIC_ONLY if self.clips else _OWN_ONLY)):
            kind = "synthetic cases, not `clips`" if self.clips else "your own `clips`"
            raise ValueError(f"`{stray[0]}` is for {kind}")
        if len({*self.seeds, self.tune_seed}) <= len(self.seeds):
            raise ValueError(
                f"a seed comes twice among `seeds` and `tune_seed`, which is {self.tune_seed}; "
                "thresholds are judged on other seeds than they are fitted on"
            )
        return self
