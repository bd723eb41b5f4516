"""Runs the user's agent. Whatever it does, each run ends in a `Reply`."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import IO

from callbench.agents.inject.dialogue import Turns, as_json
from callbench.agents.inject.source import function_of
from callbench.agents.inject.tool_calls import Reply
from callbench.agents.inject.tool_json import read_tool_calls
from callbench.config.inject import Injection
from callbench.engines.faults import excerpt, without_secrets
from callbench.errors import InputError
from callbench.files import decode
from callbench.machine import kill_group

# Far more than any tool calls. It stops an agent that writes without end.
MAX_REPLY_BYTES = 1_000_000
# Importing an agent may load a model.
_LOAD_S = 300
_LAST_BYTES = 4000


class _Process:
    """A child in a group of its own, so that ending it ends its children too."""

    def __init__(self, words: Sequence[str], root: Path, stdin: IO[bytes] | int) -> None:
        self.timed_out = False
        self._errors = TemporaryFile()  # noqa: SIM115 - closed by `close`
        try:
            self.child = subprocess.Popen(
                words,
                cwd=root,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        except OSError as error:
            self._errors.close()
            raise InputError(
                f"Cannot run the agent's command '{words[0]}': {error.strerror}. Check its path "
                "and its rights. It is run without a shell."
            ) from None
        assert self.child.stdout
        self.output = self.child.stdout

    @contextmanager
    def within(self, limit_s: float) -> Iterator[None]:
        def expire() -> None:
            self.timed_out = True
            self.kill()

        timer = threading.Timer(limit_s, expire)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def kill(self) -> None:
        kill_group(self.child)

    def close(self) -> Reply:
        """Ends it, and gives the reason in case it had not replied."""
        self.kill()
        with self._errors, suppress(BrokenPipeError), self.child:
            self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LAST_BYTES, 0))
            last = decode(self._errors.read()).strip().rpartition("\n")[2]
        if self.timed_out:
            return Reply(failure="timed out")
        return Reply(failure="crashed", detail=last or f"exit status {self.child.returncode}")


class _Seat:
    """Runs the agent on one input at a time. A Python agent stays loaded between runs."""

    def __init__(self, settings: Injection, root: Path) -> None:
        self._settings, self._root = settings, root
        self._process: _Process | None = None

    def run(self, turns: Turns) -> Reply:
        request = f"{as_json(turns)}\n".encode()
        try:
            reply = self._command(request) if self._settings.command else self._callable(request)
        except InputError:
            raise
        except (ValueError, RecursionError) as error:
            reply = Reply(failure="bad output", detail=str(error))
        return reply._replace(detail=reply.detail and excerpt(without_secrets(reply.detail)))

    def interrupt(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> Reply:
        process, self._process = self._process, None
        return process.close() if process else Reply()

    def _command(self, request: bytes) -> Reply:
        with TemporaryFile() as stdin:
            stdin.write(request)
            stdin.seek(0)
            self._process = process = _Process(self._settings.command, self._root, stdin)
        with process.within(self._settings.timeout_s):
            printed = self._read(process.output.read)
            status = process.child.wait()
        ended = self.close()
        if status or process.timed_out:
            return ended
        try:
            value = json.loads(printed)
        except json.JSONDecodeError as error:
            raise ValueError(f"standard output is not JSON alone ({error.msg})") from None
        return Reply(read_tool_calls(value))

    def _callable(self, request: bytes) -> Reply:
        process = self._process or self._loaded()
        assert process.child.stdin
        line = b""
        with process.within(self._settings.timeout_s), suppress(BrokenPipeError):
            process.child.stdin.write(request)
            process.child.stdin.flush()
            if not (line := self._read(process.output.readline)):
                process.child.wait()
        if process.timed_out or not line:
            return self.close()
        answer = json.loads(line)
        return Reply(read_tool_calls(answer["value"])) if "value" in answer else Reply(**answer)

    def _loaded(self) -> _Process:
        words = [sys.executable, "-m", f"{__package__}.worker", function_of(self._settings)]
        self._process = process = _Process(words, self._root, subprocess.PIPE)
        with process.within(_LOAD_S):
            if process.output.readline():
                return process
            process.child.wait()
        reason = without_secrets(self.close().detail) or f"it took over {_LOAD_S} s"
        raise InputError(
            f"Cannot load the agent '{self._settings.agent}': {excerpt(reason)}. Give "
            "module:function or file.py:function. An agent with a Python environment of its own "
            "can run as a command."
        )

    def _read(self, read: Callable[[int], bytes]) -> bytes:
        if len(data := read(MAX_REPLY_BYTES + 1)) > MAX_REPLY_BYTES:
            self.close()
            raise ValueError(f"it is over the limit of {MAX_REPLY_BYTES // 10**6} MB")
        return data


@contextmanager
def running(settings: Injection, root: Path, inputs: Sequence[Turns]) -> Iterator[Iterator[Reply]]:
    """The agent's reply to each input, in order. No process outlives the block."""
    seats = [_Seat(settings, root) for _ in range(settings.concurrency)]
    free: SimpleQueue[_Seat] = SimpleQueue()

    def run(turns: Turns) -> Reply:
        seat = free.get()
        try:
            return seat.run(turns)
        finally:
            free.put(seat)

    with ExitStack() as stack:
        for seat in seats:
            free.put(seat)
            stack.callback(seat.close)
        pool = stack.enter_context(ThreadPoolExecutor(len(seats)))
        try:
            yield pool.map(run, inputs)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for seat in seats:
                seat.interrupt()
