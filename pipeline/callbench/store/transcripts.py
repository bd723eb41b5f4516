"""Transcripts, kept by what was heard, by which engine, in which run.

    <audio>/<engine>.json       the first answer
    <audio>/<engine>.1.retry    the user's wish to ask again, after a failure
    <audio>/<engine>.1.json     the answer to that

A store on S3 has a copy in a local folder of all that this workspace uses. Stages read the copy.
"""

import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from callbench.config.workspace import Workspace
from callbench.errors import InputError
from callbench.files import json_sha256, write_text
from callbench.formats.stored import Outcome, stored_document, stored_outcome
from callbench.store.s3 import CONNECTIONS, Bucket

# In a bucket, an empty object here for each erased recording, named by its `erasure_key`.
ERASED = ".erased/"


def folder_name(audio_sha256: str) -> str:
    return audio_sha256[:32]


def erasure_key(audio_sha256: str) -> str:
    return json_sha256(["erased recording", folder_name(audio_sha256)])


@dataclass(frozen=True)
class Request:
    audio_sha256: str
    engine: Mapping[str, object]  # the settings that affect the result
    run_label: str

    @cached_property
    def stem(self) -> str:
        return f"{folder_name(self.audio_sha256)}/{json_sha256([self.engine, self.run_label])[:32]}"


@dataclass(frozen=True)
class Store:
    folder: Path
    bucket: Bucket | None = None

    def path(self, key: str) -> Path:
        return self.folder / key

    def history(self, request: Request) -> list[str]:
        """The key of each time of asking. The last one counts, and may still lack its answer."""
        keys = [f"{request.stem}.json"]
        while self.path(f"{request.stem}.{len(keys)}.retry").exists():
            keys.append(f"{request.stem}.{len(keys)}.json")
        return keys

    def key(self, request: Request) -> str:
        return self.history(request)[-1]

    def has(self, request: Request) -> bool:
        return self.path(self.key(request)).exists()

    def holds(self, key: str) -> bool:
        """Here or in the bucket."""
        return self.path(key).exists() or bool(self.bucket and self.bucket.names(key))

    def outcome(self, key: str) -> Outcome:
        try:
            document = json.loads(self.path(key).read_bytes())
        except ValueError:
            document = None
        return stored_outcome(document, str(self.path(key)))

    def add(self, request: Request, outcome: Outcome) -> None:
        """Whole or not at all. The first answer to a request stands."""
        provenance = {
            "audio_sha256": request.audio_sha256,
            "engine": request.engine,
            "run_label": request.run_label,
            "stored_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        self._create(self.key(request), json.dumps(stored_document(outcome, provenance)))

    def reopen(self, request: Request) -> None:
        """Has the next run ask again. The earlier answer stays."""
        if self.has(request):
            self._create(f"{request.stem}.{len(self.history(request))}.retry", "retry\n")

    def sync(self, requests: Iterable[Request]) -> None:
        """Gives the folder and the bucket what the other holds for these requests."""
        if self.bucket and (stems := {r.stem: r.audio_sha256 for r in requests}):
            erased = self.bucket.names(ERASED)
            if any(ERASED + erasure_key(audio) in erased for audio in stems.values()):
                raise InputError(
                    f"A sampled recording has been erased from {self.bucket.address}, in another "
                    "clone or workspace. Run `git pull` and then `callbench forget`, with no ID. "
                    "If that finds nothing, ask which call it was, and forget it here."
                )
            with ThreadPoolExecutor(CONNECTIONS) as pool:
                list(pool.map(self._sync, stems))

    def _sync(self, stem: str) -> None:
        assert self.bucket
        here = {path.relative_to(self.folder).as_posix() for path in self.folder.glob(f"{stem}.*")}
        there = self.bucket.names(f"{stem}.")
        for key in sorted(there - here):
            self._download(key)
        for key in sorted(here - there):
            self.bucket.write(key, self.path(key).read_bytes(), IfNoneMatch="*")

    def _create(self, key: str, text: str) -> None:
        if self.path(key).exists():
            return
        beaten = self.bucket and not self.bucket.write(key, text.encode(), IfNoneMatch="*")
        if not (beaten and self._download(key)):
            write_text(self.path(key), text)

    def _download(self, key: str) -> bool:
        if found := self.bucket and self.bucket.read(key):
            write_text(self.path(key), found[0].decode())
        return bool(found)


def open_store(workspace: Workspace) -> Store:
    settings = workspace.settings
    return Store(workspace.store, Bucket(settings.store) if settings.store_on_s3 else None)
