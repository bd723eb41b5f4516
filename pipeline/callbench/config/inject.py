"""The entries under `inject`: an agent, and the errors to give it."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from callbench.config.base import COMMAND_LINE, LISTED, Section

Operator = Literal["number", "negation", "name", "merge"]
OPERATORS: tuple[Operator, ...] = get_args(Operator)
# As the value of `agent`, the booking agent that comes with callbench.
EXAMPLE = "example"
# Covers 100 calls and four engines at the other defaults, with an error of each kind in every call.
DEFAULT_MAX_RUNS = 4000


class Injection(Section):
    # `module:function`, `file.py:function`, or `file.py` for its function `agent`.
    agent: str = ""
    # Or a program and its arguments. No shell is involved.
    command: Annotated[tuple[str, ...], COMMAND_LINE] = ()
    # Other files and folders that decide what the agent does, beyond those that its code names.
    files: Annotated[tuple[str, ...], LISTED] = ()
    # A new label runs the agent afresh, as after a change to a model that it calls.
    label: str = ""
    outcomes: str | None = None

    # The caller's speaker labels, or channel: left or right.
    caller: Annotated[tuple[str, ...], LISTED] = ()
    # True for an agent that reads a transcript of the whole call, its own side included.
    both_sides: bool = False

    # The tools that ask the caller something, and so do nothing. With none, their names tell.
    questions: Annotated[tuple[str, ...], LISTED] = ()
    # Arguments that may differ freely, such as a note.
    ignore: Annotated[tuple[str, ...], LISTED] = ()
    ordered: bool = False

    operators: Annotated[tuple[Operator, ...], LISTED] = Field(OPERATORS, min_length=1)
    # Each is the share of a call's places that one trial changes.
    rates: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], LISTED] = Field(
        (0.1,), min_length=1, max_length=10
    )
    trials: int = Field(3, ge=1, le=200)  # for each call, operator and rate
    repeats: int = Field(2, ge=1, le=200)  # further runs on each unchanged reference
    seed: int = 1

    max_runs: int = Field(DEFAULT_MAX_RUNS, ge=1)
    timeout_s: float = Field(60, gt=0, le=86_400)
    concurrency: int = Field(1, ge=1, le=64)

    @field_validator("rates")
    @classmethod
    def _rising(cls, rates: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(rates)))

    @model_validator(mode="after")
    def _one_agent(self) -> Self:
        if bool(self.agent) == bool(self.command):
            raise ValueError(
                "give either `agent`, as in my_agent.py:respond, or `command`, as in "
                "[node, agent.js]"
            )
        return self
