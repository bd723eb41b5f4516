"""The whole of `params.yaml`, and reading it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator
from ruamel.yaml.comments import CommentedMap

from callbench.config.annotation import Annotation
from callbench.config.base import Section
from callbench.config.call_log import CallLog
from callbench.config.capture import CaptureSet
from callbench.config.confidence import Confidence
from callbench.config.document import read_document
from callbench.config.drift import DriftLimits
from callbench.config.engines import EngineSettings
from callbench.config.inject import Injection
from callbench.config.probes import Probes
from callbench.config.quantities import DEFAULT_BUDGET_USD
from callbench.config.quarterly import Quarterly
from callbench.config.report import Report
from callbench.config.sample import Sample
from callbench.config.scoring import Scoring
from callbench.config.screen import Screen
from callbench.errors import InputError, suggestion
from callbench.files import is_on_s3

# An entry's name becomes a stage name, a folder name and a word in a command.
_ENTRY_NAME = re.compile(r"\w[\w.-]{0,63}")


class Settings(Section):
    calls: str = "data/calls.csv"
    references: str = "data/references"
    call_log: CallLog = CallLog()
    sample: Sample = Sample()
    engines: dict[str, EngineSettings] = Field(min_length=1)
    scoring: Scoring = Scoring()
    screen: Screen = Screen()
    annotation: Annotation = Annotation()
    probes: Probes = Probes()
    confidence: Confidence = Confidence()
    # By name. Each entry is a stage.
    capture: dict[str, CaptureSet] = Field(default_factory=dict)
    inject: dict[str, Injection] = Field(default_factory=dict)
    report: Report = Report()
    drift: DriftLimits = DriftLimits()
    quarterly: Quarterly = Quarterly()
    # Part of every stored transcript's key: a new label asks every engine again.
    run_label: str = "bakeoff"
    # The most that one run may spend on all its engines together.
    budget_usd: float = Field(DEFAULT_BUDGET_USD, ge=0)
    # Where transcripts are kept: a folder, or s3://bucket/prefix.
    store: str = Field("data/store", min_length=1)
    # A Dask scheduler, such as tcp://scheduler:8786, whose workers run the local models.
    cluster: str | None = None

    @property
    def store_on_s3(self) -> bool:
        return is_on_s3(self.store)

    @field_validator("store")
    @classmethod
    def _lasting_place(cls, store: str) -> str:
        if "://" in store and not re.match(r"s3://[^/]", store, re.I):
            raise ValueError("give a folder, or an address such as s3://bucket/prefix")
        if Path(store).parts[:1] in ((), ("work",), ("reports",), ("archive",)):
            raise ValueError("DVC deletes files there; choose another folder, such as data/store")
        return store

    @model_validator(mode="before")
    @classmethod
    def _without_empty_sections(cls, value: object) -> object:
        if isinstance(value, dict):
            return {key: section for key, section in value.items() if section is not None}
        return value

    @field_validator("engines", "capture", "inject", mode="before")
    @classmethod
    def _names_as_text(cls, entries: object) -> object:
        """DVC silently makes no stage for any other key."""
        for name in entries if isinstance(entries, dict) else ():
            if not isinstance(name, str):
                raise ValueError(f"YAML does not read the name {name} as text; put it in quotes")
        return entries

    @field_validator("engines", mode="before")
    @classmethod
    def _kinds_in_any_case(cls, engines: object) -> object:
        def lowered(entry: object) -> object:
            if isinstance(entry, dict) and isinstance(kind := entry.get("kind"), str):
                return {**entry, "kind": kind.lower()}
            return entry

        return {n: lowered(e) for n, e in engines.items()} if isinstance(engines, dict) else engines

    @field_validator("engines", "capture", "inject")
    @classmethod
    def _usable_names(cls, entries: dict[str, Section]) -> dict[str, Section]:
        for name in entries:
            if not _ENTRY_NAME.fullmatch(name):
                raise ValueError(f"rename '{name}' using only letters, digits, '_', '.' and '-'")
        if len({name.casefold() for name in entries}) < len(entries):
            raise ValueError("two names differ only in letter case; rename one")
        return entries


def load_settings(path: Path) -> Settings:
    return _validate(read_document(path), str(path))


def parse_engine(options: Mapping[str, object]) -> EngineSettings:
    """An engine given on the command line."""
    try:
        return _validate({"engines": {"_": options}}, "").engines["_"]
    except InputError as error:
        raise InputError(
            re.sub(r"engines\._\.?", "--", str(error)).replace("--:", "--engine:")
        ) from error


def _validate(document: object, source: str) -> Settings:
    try:
        return Settings.model_validate(document)
    except ValidationError as error:
        faults = (_describe(fault, document, source) for fault in error.errors())
        raise InputError("\n".join(dict.fromkeys(faults))) from error


def _describe(fault: Mapping[str, Any], document: object, source: str) -> str:
    keys, line = _locate(fault["loc"], document)
    match fault["type"]:
        case "extra_forbidden":
            problem = f"unknown key. {suggestion(keys[-1], _known_keys(fault['loc'][:-1]))}"
        case "union_tag_invalid":
            kinds = re.findall(r"'(.*?)'", fault["ctx"]["expected_tags"])
            kind = fault["ctx"]["tag"]
            problem = f"unknown kind '{kind}'. {suggestion(kind, kinds)}"
        case "invalid_key":
            problem = "inside braces a comma starts a new key. Write numbers as 1000 and 0.8."
        case "float_parsing" | "int_parsing":
            problem = f"write a plain number, as in 1000 or 0.8, not {fault['input']!r}."
        case "union_tag_not_found":
            problem = "add a kind, as in {kind: whisper, model: openai/whisper-base}."
        case "missing":
            problem = "this is required. Add it."
        case "value_error":
            problem = f"{fault['ctx']['error']}."
        case "model_type" | "model_attributes_type" | "dict_type":
            problem = "write this as keys and values, as in {key: value}."
        case "tuple_type":
            problem = "write this as a list, as in [one, two]."
        case _:
            problem = f"{fault['msg']}, not {fault['input']!r}."
    place = f"{source}, line {line}" if line else source
    return ": ".join(filter(None, (place, ".".join(keys), problem)))


def _locate(location: tuple[str | int, ...], node: Any) -> tuple[list[str], int | None]:
    """The keys as the user wrote them, and their line. Pydantic adds union tags between them."""
    keys, line = [], None
    for depth, key in enumerate(location, 1):
        if isinstance(node, dict) and key in node:
            if isinstance(node, CommentedMap) and key in (node.lc.data or ()):
                line = node.lc.key(key)[0] + 1
            node = node[key]
        elif isinstance(node, list) and isinstance(key, int):
            node = node[key]
        elif depth < len(location):
            continue
        keys.append(str(key))
    return keys, line


def _known_keys(location: tuple[str | int, ...]) -> list[str]:
    sections: list[type[BaseModel]] = [Settings]
    for key in location:
        fields = [section.model_fields for section in sections]
        inner = [s for f in fields if key in f for s in _sections(f[str(key)].annotation)]
        kinds = {s: getattr(s.model_fields.get("kind"), "annotation", None) for s in sections}
        of_kind = [s for s in sections if key in get_args(kinds[s])]
        sections = inner or of_kind or sections
    return [name for section in sections for name in section.model_fields]


def _sections(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections(argument)
