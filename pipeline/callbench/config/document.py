"""`params.yaml` as a document whose values remember how they were typed."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, RoundTripConstructor
from ruamel.yaml.error import YAMLError

from callbench.errors import InputError
from callbench.files import read_text


class _Spelt:
    """A number that is 007 or 2026.10 again, not 7 or 2026.1, where a setting takes text."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class _Whole(_Spelt, int):
    pass


class _Decimal(_Spelt, float):
    pass


class _Constructor(RoundTripConstructor):
    def number(self, node: Any) -> _Spelt:
        number: _Spelt
        if node.tag.endswith("int"):
            number = _Whole(self.construct_yaml_int(node))
        else:
            number = _Decimal(self.construct_yaml_float(node))
        number.spelling = node.value
        return number


_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.number)
_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.number)
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.construct_scalar)


def read_document(path: Path) -> object:
    # The parser that DVC uses, so that both read the same values.
    parser = YAML(typ="rt")
    parser.Constructor = _Constructor
    try:
        document = parser.load(read_text(path))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = str(getattr(error, "problem", error))
        raise InputError(f"{path}{place}: {problem}. {_remedy(error, problem)}") from error
    return {} if document is None else document


def _remedy(error: YAMLError, problem: str) -> str:
    if isinstance(error, DuplicateKeyError):
        return "Keep one of them, or join the two sections."
    if "escape" in problem:
        return "Write a Windows path in 'single quotes', or with forward slashes."
    return (
        "Check the indentation (plain spaces, not tabs or no-break spaces) and put quotes round "
        "any value that holds ':' or '#'."
    )
