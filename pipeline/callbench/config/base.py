"""What all sections of the settings share."""

import shlex
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


def _listed(value: object) -> object:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


# For a list, whose one value may be written without brackets.
LISTED = BeforeValidator(_listed)
# For a program and its arguments, which may be written as one line.
COMMAND_LINE = BeforeValidator(lambda line: shlex.split(line) if isinstance(line, str) else line)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _choices_in_any_case(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        respelt = {
            key: choice
            for key, value in given.items()
            if isinstance(value, str) and key in cls.model_fields
            for choice in _choices(cls.model_fields[key].annotation)
            if choice.casefold() == value.casefold()
        }
        return {**given, **respelt}


class Switchable(Section):
    enabled: bool = True

    @model_validator(mode="before")
    @classmethod
    def _as_a_switch(cls, value: object) -> object:
        """`false` for the whole section, or `off`, which YAML reads as text."""
        if isinstance(value, bool) or str(value).lower() in ("on", "off", "yes", "no"):
            return {"enabled": value}
        return value


def _choices(annotation: object) -> Iterator[str]:
    for argument in get_args(annotation):
        if get_origin(annotation) is Literal and isinstance(argument, str):
            yield argument
        else:
            yield from _choices(argument)
