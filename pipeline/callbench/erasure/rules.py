"""What erasing does to each kind of file that callbench keeps.

The same rules clean a live folder, the archive and each earlier version of it in DVC, so that all
of them, in every clone, end up with the same bytes.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath
from typing import Any

from callbench.corpus import annotations
from callbench.corpus.manifest import REVISIONS
from callbench.corpus.recordings import copy_stem
from callbench.erasure.subject import Subject, as_written
from callbench.files import json_sha256
from callbench.quarterly.checkup import RECORD
from callbench.store.transcripts import folder_name

# A file's new content by its name, or None to delete it.
Edits = dict[str, bytes | None]
Read = Callable[[str], bytes | None]

MANIFEST_FOLDERS = ("holdout", "sample")
_TRANSCRIPT_FOLDERS = ("transcripts", "references", "holdout-references", "second-pass", "engines")


def edits(subject: Subject, names: Collection[str], read: Read) -> Edits:
    """For files named as in an archive. Manifests come last: they say what the rest is."""
    found: Edits = dict.fromkeys(_transcripts(subject, names))
    found |= dict.fromkeys(filter(_owner(subject, read), names))
    paths = sorted(map(PurePosixPath, names), key=lambda path: path.match(REVISIONS))
    for path in paths:
        if not (clean := _cleaner(path)) or (data := read(name := str(path))) is None:
            continue
        try:
            document = json.loads(data)
            cleaned = clean(document, subject)
        except (ValueError, KeyError, TypeError, AttributeError):
            # Damaged, so of no use to anyone.
            if mentions(data, [json.dumps(one, ensure_ascii=False) for one in subject.ids]):
                found[name] = None
            continue
        if cleaned == document:
            continue
        if clean is _look:  # it is named for its content
            found[str(path.with_stem(json_sha256(cleaned)[:16]))] = as_written(cleaned)
            found[name] = None
        else:
            found[name] = as_written(cleaned)
    return found


def mentions(data: bytes, words: Collection[str]) -> bool:
    spellings = (one for word in words for one in (word, json.dumps(word)[1:-1]))
    return any(spelling.encode() in data for spelling in spellings)


def _transcripts(subject: Subject, names: Collection[str]) -> Iterator[str]:
    folders = defaultdict(list)
    for folder, _, name in (name.rpartition("/") for name in names):
        if folder.partition("/")[0] in _TRANSCRIPT_FOLDERS:
            folders[folder].append(name)
    for folder, files in folders.items():
        yield from (f"{folder}/{name}" for name in subject.transcripts(files))


def _owner(subject: Subject, read: Read) -> Callable[[str], bool]:
    """Tells the files that hold nothing but an erased call."""
    work = set(map(annotations.folder_name, subject.ids))
    # By name, since a draw that was cut short leaves copies that no manifest lists.
    stems = "|".join(re.escape(copy_stem(call_id)) for call_id in subject.ids)
    copy = re.compile(rf"(?:{stems})\.[0-9a-f]{{8}}(?:\.[^.]*)?")
    in_use = {call.audio for call in subject.others}
    shared = {folder_name(call.audio_sha256) for call in subject.calls} if subject.supplied else ()

    def owned(name: str) -> bool:
        top, _, rest = name.partition("/")
        first = rest.partition("/")[0]
        if top in MANIFEST_FOLDERS:
            return bool(copy.fullmatch(rest)) and rest not in in_use
        if top == "store" and first in shared and mentions(read(name) or b"", subject.supplied):
            return True
        if top == "store":
            return subject.has_recording(recording_of(rest))
        return top == "annotations" and first in work

    return owned


def recording_of(key: str) -> str:
    """Of a transcript or a journal in the store."""
    if key.startswith(".jobs/"):
        return key.rpartition("/")[2].partition("_")[0]
    return key.partition("/")[0]


def _cleaner(path: PurePosixPath) -> Callable[[Any, Subject], Any] | None:
    """For the records that list many calls."""
    if path.parts[0] in MANIFEST_FOLDERS:
        if path.match("manifest-*.json"):  # a stray copy too
            return without_calls
        return _look if path.match("ledger/*.json") else None
    if path.match("annotations/packs/*.json"):
        return _pack
    return _quarter if str(path) == RECORD else None


def _others(by_call: dict[str, Any], subject: Subject) -> dict[str, Any]:
    return {call_id: value for call_id, value in by_call.items() if call_id not in subject.ids}


def without_calls(manifest: dict[str, Any], subject: Subject) -> dict[str, Any]:
    """Each cell's traffic stays, so its other calls come to stand for all of it."""
    signed = dict(manifest)
    intact = signed.pop("sha256", None) == json_sha256(signed)
    gone = [call for call in signed["calls"] if call["call_id"] in subject.ids]
    lost = Counter(tuple(call["cell"]) for call in gone if call["part"] != "diagnostic")
    ids = "|".join(map(re.escape, sorted(subject.ids)))
    named = re.compile(rf"(?<![\w-])(?:{ids})(?![\w-])" if ids else "(?!)")
    fields = {
        "calls": [call for call in signed["calls"] if call["call_id"] not in subject.ids],
        "cells": [
            cell | {"sampled": cell["sampled"] - lost[tuple(cell["strata"].values())]}
            for cell in signed["cells"]
        ],
        "references": _others(signed.get("references", {}), subject),
        "changes": [
            change | {"reason": named.sub("[erased]", change["reason"])}
            for change in signed.get("changes", ())
        ],
    }
    for key in ("lookalikes", "dropped", "seen"):
        fields[key] = [call_id for call_id in signed.get(key, ()) if call_id not in subject.ids]
    cleaned = {key: fields.get(key, value) for key, value in signed.items()}
    # An erasure must not lend its checksum to a manifest that was edited by hand.
    return {"sha256": json_sha256(cleaned) if intact else manifest.get("sha256"), **cleaned}


def _look(look: dict[str, Any], subject: Subject) -> dict[str, Any]:
    return look | {"files": _others(look["files"], subject)}


def _pack(pack: dict[str, Any], subject: Subject) -> dict[str, Any]:
    blank = {"call_id": "", "draft": {}, "text": ""}
    return pack | {"calls": [blank if s["call_id"] in subject.ids else s for s in pack["calls"]]}


def _quarter(record: dict[str, Any], subject: Subject) -> dict[str, Any]:
    ordered = record["ordered_usd"].items()
    return record | {
        "left_out": [call_id for call_id in record["left_out"] if call_id not in subject.ids],
        "baseline": {name: _others(keys, subject) for name, keys in record["baseline"].items()},
        "heard": {
            name: heard | {side: _others(heard[side], subject) for side in ("again", "fresh")}
            for name, heard in record["heard"].items()
        },
        "ordered_usd": {k: usd for k, usd in ordered if not subject.has_recording(recording_of(k))},
    }
