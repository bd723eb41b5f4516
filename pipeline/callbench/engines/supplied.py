"""Transcripts that a vendor sent, as an engine: the kind `files`."""

from collections.abc import Mapping
from pathlib import Path

from callbench.engines.base import CallFailedError, Recording
from callbench.files import file_sha256
from callbench.formats.stored import Outcome, Response
from callbench.formats.transcripts import parse_transcript, read_source


class Supplied:
    workers = 1

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = files  # by call ID

    def identity(self, recording: Recording) -> Mapping[str, object]:
        path = self._files.get(recording.call_id)
        return {"kind": "files", "file": path and [path.suffix.lower(), file_sha256(path)]}

    def start(self) -> None:
        pass

    def transcribe(self, recording: Recording) -> Outcome:
        if (path := self._files.get(recording.call_id)) is None:
            raise CallFailedError("no transcript was supplied")
        text, suffix = read_source(path)
        parse_transcript(text, suffix, str(path))  # so that a fault names the user's file
        return Outcome([Response(text, suffix)])
