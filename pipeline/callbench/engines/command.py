"""The user's own program, as an engine."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import JsonValue

from callbench.config.engines import CommandEngine
from callbench.engines.adapter import Adapter, Piece, Terms
from callbench.engines.base import CallFailedError
from callbench.engines.faults import excerpt, without_secrets
from callbench.errors import InputError
from callbench.files import decode, file_sha256, read_text
from callbench.machine import kill_group
from callbench.store.journal import Job

# Other files that the command names may be its logs, which change with every run.
SCRIPTS = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".r", ".jl")
# Ten times real time is far slower than any engine worth buying.
_START_UP_S, _S_PER_AUDIO_S = 600, 10


class Command(Adapter):
    TERMS = Terms("the command", model="", concurrency=1)
    entry: CommandEngine

    def __init__(self, entry: CommandEngine, root: Path) -> None:
        super().__init__(entry, root)
        self.suffix = f".{entry.format}"

    @property
    def terms(self) -> Terms:
        return replace(self.TERMS, title=f"`{Path(self.entry.command[0]).name}`")

    def settings(self) -> dict[str, JsonValue]:
        """Scripts count by their content, so that an edited one runs again."""
        scripts: dict[str, JsonValue] = {
            word: file_sha256(self.root / word)[:16]
            for place, word in enumerate(self.entry.command)
            if (word.lower().endswith(SCRIPTS) or (not place and word.startswith("./")))
            and os.path.isfile(self.root / word)  # noqa: PTH113 - Path raises at a long word
        }
        return self.entry.effective() | ({"scripts": scripts} if scripts else {})

    def check(self) -> None:
        program = self.entry.command[0]
        if not shutil.which(self.root.resolve() / program if "/" in program else program):
            raise InputError(f"cannot find or run '{program}'. Check its path and its rights.")

    def submit(self, job: Job, piece: Piece) -> str:
        with TemporaryDirectory(prefix="callbench-") as folder:
            audio, output = Path(folder, f"call.{piece.format}"), Path(folder, f"call{self.suffix}")
            audio.write_bytes(piece.data)
            words = [
                word.replace("{audio}", str(audio)).replace("{output}", str(output))
                for word in self.entry.command
            ]
            limit_s = self.entry.timeout_s or _START_UP_S + _S_PER_AUDIO_S * piece.duration_s
            printed = self._run(words, limit_s)
            if not any("{output}" in word for word in self.entry.command):
                return printed
            if not output.exists():
                raise CallFailedError("it wrote nothing to {output}")
            return read_text(output)

    def _run(self, words: list[str], limit_s: float) -> str:
        settings = {
            "CALLBENCH_MODEL": self.model,
            "CALLBENCH_LANGUAGE": self.entry.language,
            "CALLBENCH_VOCABULARY": json.dumps(self.entry.vocabulary),
            "CALLBENCH_OPTIONS": json.dumps(self.entry.options),
        }
        try:
            process = subprocess.Popen(
                words,
                cwd=self.root,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # Its own group, so that a time-out ends its children and Ctrl-C is not its failure.
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot run '{words[0]}': {error.strerror}.") from None
        with process:
            try:
                out, err = process.communicate(timeout=limit_s)
            except subprocess.TimeoutExpired:
                kill_group(process)
                raise CallFailedError(f"no result after {limit_s:,g} s") from None
        if process.returncode:
            last = " ".join(without_secrets(decode(err)).strip().splitlines()[-2:])
            raise CallFailedError(f"exit status {process.returncode}: {excerpt(last)}".strip(": "))
        return decode(out)
