"""What stands in, in a report that gets emailed, for things that must stay at home."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import pyarrow as pa

from callbench.analysis.privacy.personal import scrubbed
from callbench.arrays import texts
from callbench.errors import counted
from callbench.records import Change
from callbench.text.word_classes import FUNCTION_WORDS

# Settings that say where things are kept, or that quote the user's own words and names.
_PLACE = re.compile(r"path|folder|dir|bucket|command|key|token|secret|password", re.I)
_WORDING = re.compile(r"prompt|prefix|vocab|hotword|hint|phrase|term|boost|context", re.I)
_OWNER = re.compile(
    r"replace|search|spell|dictionar|glossar|instruct|speaker|user|mail|account|tag|meta|extra",
    re.I,
)
# An address, or more digits than the date in a model's name has.
_CONTACT = re.compile(r"@[\w-]+\.|(?<![\da-f@])\d{9}|\d{3}\D{1,2}\d{3}\D\d{4}")
# A model hub's "owner/name" is no place on anybody's disk.
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_URL = re.compile(r"(\w+://)(?:[^/]*@)?([^/?#]*)")
# One letter in four may differ.
_NEAR_SPELLING = 0.75
WITHHELD = "(not shown)"


def pseudonyms(reference_hashes: Mapping[str, str]) -> dict[str, str]:
    """By call ID, in the same order.

    The numbering follows the references' hashes, so that the list of IDs does not give it away.
    """
    order = sorted(sorted(reference_hashes), key=reference_hashes.__getitem__)
    aliases = dict(reference_hashes)
    aliases.update((call_id, f"Call {number}") for number, call_id in enumerate(order, 1))
    return aliases


def without_place(value: str) -> str:
    """A path cut down to its last part, and an address to its host. Other text is unchanged."""
    if (url := _URL.match(value)) and url[2]:
        return url[1] + url[2]
    if not _HUB_NAME.fullmatch(value):
        value = re.split(r"[/\\]", value.rstrip("/\\"))[-1]
    return WITHHELD if _CONTACT.search(value) else value


def shown_settings(settings: Mapping[str, object], within: str = "") -> dict[str, str]:
    """An engine's settings as flat text, less paths, secrets and the user's own words."""
    shown = {}
    for key, value in sorted(settings.items()):
        name = within + key
        if _OWNER.search(key) and not isinstance(value, bool | None):
            shown[name] = WITHHELD
        elif isinstance(value, bool | int | float | None):
            shown[name] = json.dumps(value)
        elif isinstance(value, list | tuple):
            numeric = all(isinstance(item, int | float) for item in value)
            shown[name] = json.dumps(value) if numeric else counted(len(value), "item")
        elif _PLACE.search(key) or _WORDING.search(key):
            shown[name] = WITHHELD
        elif isinstance(value, Mapping):
            shown |= shown_settings(value, f"{name}.")
        else:
            shown[name] = without_place(str(value))
    return shown


def shown_changes(changes: Sequence[Change]) -> list[Change]:
    """A reason is typed freely, and often says whose call it was."""
    return [replace(change, reason=scrubbed(change.reason)) for change in changes]


def withheld_tables(
    labels: Mapping[str, Mapping[str, str]], changes: Sequence[Change], letters: Mapping[str, str]
) -> dict[str, pa.Table]:
    """For the review folder: what each stand-in on the page stands for."""
    rows: dict[tuple[str, ...], Sequence[tuple[str, ...]]] = {
        ("groups", "column", "shown_as", "value"): sorted(
            (column, label, value)
            for column, shown in labels.items()
            for value, label in shown.items()
            if label != value
        ),
        ("changes", "date", "change", "reason"): [(c.date, c.summary, c.reason) for c in changes],
        ("key", "shown_as", "engine"): sorted((v, k) for k, v in letters.items()),
    }
    return {
        name: pa.table(list(map(texts, zip(*found, strict=True))), names=headings)
        for (name, *headings), found in rows.items()
        if found
    }


def own_words(settings: Mapping[str, object]) -> frozenset[str]:
    """Those of an engine's vocabulary and prompts, which it may write back on hearing nothing."""
    found: set[str] = set()
    for key, value in settings.items():
        if _WORDING.search(key) and not isinstance(value, bool | int | float | None):
            found |= _words(json.dumps(value, ensure_ascii=False).replace("\\n", " "))
        elif isinstance(value, Mapping):
            found |= own_words(value)
    return frozenset(found)


def echoes(text: str, private: frozenset[str]) -> bool:
    """Whether the text holds one of these words, or a near spelling of it."""
    return any(get_close_matches(word, private, 1, _NEAR_SPELLING) for word in _words(text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w\w+", text.casefold())) - FUNCTION_WORDS
