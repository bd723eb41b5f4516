"""The entries under `engines`."""

import re
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from callbench.config.base import COMMAND_LINE, Section

Treatment = Literal["mono", "upsample", "denoise", "remove_silence", "phone"]


class EngineEntry(Section):
    kind: str
    # A trial runs on the development set only, and never sees the holdout.
    trial: bool = False

    # Settings that cannot change a transcript, so that changing them transcribes nothing.
    INCIDENTAL: ClassVar[frozenset[str]] = frozenset({"trial"})

    def effective(self) -> dict[str, JsonValue]:
        """The settings that affect the result, defaults included.

        One that is off or empty is left out, so that a setting added by a later release leaves
        stored transcripts valid.
        """
        values = self.model_dump(mode="json", exclude=set(self.INCIDENTAL))
        return {key: value for key, value in values.items() if value}


class ListeningEngine(EngineEntry):
    """An engine that callbench gives audio to."""

    language: str = "en"
    treatment: Treatment | None = None
    vocabulary: tuple[str, ...] = ()
    options: dict[str, JsonValue] = Field(default_factory=dict)


class LocalEngine(ListeningEngine):
    """A Whisper model that runs in this process."""

    model: str = Field(min_length=1)
    device: Literal["auto", "cpu", "cuda"] = "auto"

    INCIDENTAL = EngineEntry.INCIDENTAL | {"device"}


class WhisperEngine(LocalEngine):
    kind: Literal["whisper"] = "whisper"
    beam_size: int = Field(2, ge=1)
    compute_type: str = "int8"
    vad: bool = True


class WhisperXEngine(LocalEngine):
    kind: Literal["whisperx"] = "whisperx"
    compute_type: str | None = None
    align: bool = False
    align_model: str | None = None


class FilesEngine(EngineEntry):
    kind: Literal["files"] = "files"
    path: str = Field(min_length=1)

    INCIDENTAL = EngineEntry.INCIDENTAL | {"path"}


def checked_endpoint(url: str) -> str:
    """The message never quotes it, since it may hold a key."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a whole address, as in https://api.example.com/v1")
    if parts.username or parts.query or parts.fragment:
        raise ValueError("remove the login or query from the address; keys go in the environment")
    return url.rstrip("/")


def _checked_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
        raise ValueError("give the name of an environment variable, in capitals, never the key")
    return name


def _checked_approval(value: object) -> object:
    """YAML reads `yes` and `no` as text."""
    words = {"yes": True, "true": True, "no": False, "false": False}
    if isinstance(value, str):
        return words.get(value.lower(), [value])
    return value


def _checked_command(words: tuple[str, ...]) -> tuple[str, ...]:
    if not any("{audio}" in word for word in words):
        raise ValueError("put {audio} where the program takes the recording's path")
    return words


Endpoint = Annotated[str, AfterValidator(checked_endpoint)]
BucketName = Annotated[
    str,
    BeforeValidator(lambda name: re.sub(r"^(s3|gs)://|/$", "", str(name))),
    Field(pattern=r"^[a-z0-9][a-z0-9._-]{2,221}$"),
]


class RemoteEngine(ListeningEngine):
    """An engine outside this process, whose answers may cost money."""

    model: str | None = None
    usd_per_minute: float | None = Field(None, ge=0)
    minimum_s: float | None = Field(None, ge=0)
    concurrency: int | None = Field(None, ge=1, le=256)
    timeout_s: float | None = Field(None, gt=0)
    retry_wait_s: float = Field(2, gt=0)
    max_mb: float | None = Field(None, ge=0.01)
    max_minutes: float | None = Field(None, ge=0.01)

    INCIDENTAL = EngineEntry.INCIDENTAL | {
        *("usd_per_minute", "minimum_s", "concurrency", "timeout_s", "retry_wait_s"),
        *("approved", "key_env", "bucket", "project", "storage_endpoint"),
        # A server's refusal of one call makes users set this, and the rest are paid for by then.
        "max_mb",
    }


class VendorEngine(RemoteEngine):
    # True, or the hosts that the calls may go to.
    approved: Annotated[bool | tuple[str, ...], BeforeValidator(_checked_approval)] = False
    endpoint: Endpoint | None = None


class KeyedEngine(VendorEngine):
    key_env: Annotated[str, AfterValidator(_checked_variable)] | None = None


class HttpEngine(KeyedEngine):
    # Each is the name of a file in engines/vendors.
    kind: Literal[
        "assemblyai",
        "azure",
        "deepgram",
        "elevenlabs",
        "openai",
        "revai",
        "speechmatics",
    ]


class AmazonEngine(VendorEngine):
    kind: Literal["amazon"] = "amazon"
    bucket: BucketName
    region: str | None = Field(None, pattern=r"^[a-z0-9-]+$")
    storage_endpoint: Endpoint | None = None


class GoogleEngine(KeyedEngine):
    kind: Literal["google"] = "google"
    bucket: BucketName
    project: str | None = None
    location: str | None = Field(None, pattern=r"^[a-z0-9-]+$")
    storage_endpoint: Endpoint | None = None


class CommandEngine(RemoteEngine):
    kind: Literal["command"] = "command"
    command: Annotated[tuple[str, ...], COMMAND_LINE, AfterValidator(_checked_command)]
    format: Literal["txt", "json", "srt", "vtt", "stm", "ctm", "nlp"] = "txt"


EngineSettings = Annotated[
    WhisperEngine
    | WhisperXEngine
    | FilesEngine
    | HttpEngine
    | AmazonEngine
    | GoogleEngine
    | CommandEngine,
    Field(discriminator="kind"),
]
