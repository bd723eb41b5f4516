"""Engine settings under which the benchmark would measure something else."""

import re
from collections.abc import Iterator

from callbench.config.engines import EngineSettings, FilesEngine
from callbench.errors import InputError
from callbench.stress.plan import HEARS_ENGLISH

# Three digits running, however they are written. "MP3" and "B12" are ordinary terms.
_DIGIT = r"(\d|\b(zero|one|two|three|four|five|six|seven|eight|nine)\b)"
_EXAMPLE = re.compile(rf"({_DIGIT}[\s,.-]*){{3}}", re.I)
# What Whisper and the vendors call the text that steers them.
_HINTS = re.compile("prompt|prefix|hotword|keyterm|keyword|phrase|vocab|hint", re.I)


def check_fair(name: str, entry: EngineSettings, remedy: str = "") -> None:
    if isinstance(entry, FilesEngine):
        raise InputError("A `files` engine cannot hear clips. Choose one that callbench can call.")
    if not HEARS_ENGLISH.fullmatch(entry.language):
        raise InputError(
            f"{name}: IDs are read in English only. Set its language. {remedy}".strip()
        )
    options = ((f"options.{key}", value) for key, value in entry.options.items())
    for key, value in (*options, ("vocabulary", entry.vocabulary)):
        if any(_HINTS.search(path) and _EXAMPLE.search(text) for path, text in _texts(key, value)):
            fault = "seems to hold an example ID, whose digits would leak into transcripts"
        elif key == "options.temperature" and re.search("[1-9]", str(value)):
            fault = "is above 0, so the same clip would give different IDs from run to run"
        else:
            continue
        raise InputError(f"{name}: `{key}` {fault}. Remove it. {remedy}".strip())


def _texts(path: str, value: object) -> Iterator[tuple[str, str]]:
    """Each text in a setting, with the keys that lead to it."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(path, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(f"{path}.{key}", item)
