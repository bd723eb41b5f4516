"""Finding a Whisper model: in a folder, in Hugging Face's cache, or by downloading it."""

from dataclasses import dataclass
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

from callbench.console import say
from callbench.engines.whisper_conversion import (
    SHARD_INDEX,
    TRANSFORMERS_WEIGHTS,
    converted,
    shards,
)
from callbench.errors import InputError
from callbench.files import file_sha256, json_sha256

CTRANSLATE2_WEIGHTS = "model.bin"
# All that a model is made of. Repositories also hold the same weights in other formats.
MODEL_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "vocab.json",
    "merges.txt",
    "added_tokens.json",
    "vocabulary.*",
    CTRANSLATE2_WEIGHTS,
    TRANSFORMERS_WEIGHTS,
    SHARD_INDEX,
    "model-*-of-*.safetensors",
)
# Other Whisper tools take these bare names, so people type them.
SIZES = ("tiny", "base", "small", "medium")
SHORT_NAMES = {
    name: f"openai/whisper-{name}"
    for name in (
        *SIZES,
        *(f"{size}.en" for size in SIZES),
        "large-v2",
        "large-v3",
        "large-v3-turbo",
    )
} | {"turbo": "openai/whisper-large-v3-turbo"}
_REMEDY = "Set `model` to a folder, or to a name such as openai/whisper-base."


@dataclass(frozen=True)
class Model:
    folder: Path  # in CTranslate2 format
    identity: str  # its name, then its revision on the hub or a hash of its files


def find_model(name: str, root: Path) -> Model:
    """The model in a folder, which may be relative to `root`, or else on Hugging Face."""
    folder = root / Path(name).expanduser()
    if folder.is_dir():
        version = _folder_sha256(folder)
    else:
        name = SHORT_NAMES.get(name, name)
        folder = _snapshot(name, folder)
        version = folder.name
    _require_whole(name, folder)
    if not (folder / CTRANSLATE2_WEIGHTS).exists():
        folder = converted(name, folder, version)
    return Model(folder, f"{name}@{version[:12]}")


def is_at_hand(name: str, root: Path) -> bool:
    """Whether `find_model` needs no download. Raises for a folder or name that cannot be one."""
    folder = root / Path(name).expanduser()
    if not folder.is_dir():
        return _cached(SHORT_NAMES.get(name, name), folder) is not None
    _require_whole(name, folder)
    return True


def _require_whole(name: str, folder: Path) -> None:
    if lack := _lack(folder):
        raise InputError(f"The model '{name}' in {folder} has no {lack}")


def _folder_sha256(folder: Path) -> str:
    """A hash of the files in a folder that make up its model."""
    paths = (path for pattern in MODEL_FILES for path in folder.glob(pattern))
    return json_sha256({path.name: file_sha256(path) for path in paths})


def _snapshot(name: str, tried: Path) -> Path:
    """A model that is already here stays at its revision, and needs no network."""
    if cached := _cached(name, tried):
        return cached
    say(f"Downloading {name} from Hugging Face.")
    try:
        return _fetch(name, offline=False)
    # The hub's client lets its HTTP library's errors through, and they share no other base.
    except Exception as error:
        reason = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"There is no model folder {tried}, and '{name}' could not be downloaded from Hugging "
            f"Face: {reason}. Check the network, and HF_TOKEN for a private model. {_REMEDY}"
        ) from error


def _cached(name: str, tried: Path) -> Path | None:
    try:
        folder = _fetch(name, offline=True)
    except LocalEntryNotFoundError:
        return None
    except HFValidationError as error:
        raise InputError(
            f"There is no model folder {tried}, and '{name}' is not a Hugging Face name. {_REMEDY}"
        ) from error
    return None if _lack(folder) else folder


def _fetch(name: str, *, offline: bool) -> Path:
    patterns = list(MODEL_FILES)
    return Path(
        huggingface_hub.snapshot_download(name, allow_patterns=patterns, local_files_only=offline)
    )


def _lack(folder: Path) -> str | None:
    """What a folder needs before it is a model, with the remedy."""
    present = {path.name for path in folder.iterdir() if path.is_file()}
    ready = CTRANSLATE2_WEIGHTS in present
    if not ready and not present & {TRANSFORMERS_WEIGHTS, SHARD_INDEX}:
        return (
            f"{CTRANSLATE2_WEIGHTS} (CTranslate2) or {TRANSFORMERS_WEIGHTS} (Transformers). "
            "Choose the folder that holds one. Transformers' save_pretrained() rewrites PyTorch "
            "weights as safetensors."
        )
    needed = ["config.json", *([] if ready else shards(folder))]
    # A tokenizer saved by Transformers' Python class comes in parts.
    if ready or not present >= {"vocab.json", "merges.txt", "added_tokens.json"}:
        needed.append("tokenizer.json")
    missing = [name for name in needed if name not in present]
    return f"{' or '.join(missing)}. Copy that from the original model." if missing else None
