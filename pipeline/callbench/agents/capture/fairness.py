"""Engine settings under which the benchmark would measure something else."""

import re

from callbench.config.engines import EngineSettings, FilesEngine
from callbench.errors import InputError
from callbench.stress.plan import HEARS_ENGLISH

# Three digits running, however they are written. "MP3" and "B12" are ordinary terms.
_DIGIT = r"(\d|\b(zero|one|two|three|four|five|six|seven|eight|nine)\b)"
_EXAMPLE = re.compile(rf"({_DIGIT}[\s,.-]*){{3}}", re.I)
_PROMPTS = re.compile("prompt|prefix", re.I)


def check_fair(name: str, entry: EngineSettings, remedy: str = "") -> None:
    if isinstance(entry, FilesEngine):
        raise InputError("A `files` engine cannot hear clips. Choose one that callbench can call.")
    if not HEARS_ENGLISH.fullmatch(entry.language):
        raise InputError(
            f"{name}: IDs are read in English only. Set its language. {remedy}".strip()
        )
    for key, value in entry.options.items():
        if _PROMPTS.search(key) and _EXAMPLE.search(str(value)):
            fault = "seems to hold an example ID, whose digits would leak into transcripts"
        elif key == "temperature" and str(value).strip("[]0. "):
            fault = "is above 0, so the same clip would give different IDs from run to run"
        else:
            continue
        raise InputError(f"{name}: `options.{key}` {fault}. Remove it. {remedy}".strip())
