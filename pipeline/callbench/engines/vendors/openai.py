"""OpenAI, and servers that copy its transcription endpoint."""

from dataclasses import replace
from functools import cached_property

from pydantic import JsonValue

from callbench.engines.adapter import Piece, Terms, Vendor, host
from callbench.errors import InputError
from callbench.store.journal import Job

_OTHER = Terms(
    "the OpenAI-compatible server",
    model="",
    privacy="callbench knows nothing of what that server keeps or trains on.",
    max_mb=25,
)
_GROQ = replace(
    _OTHER,
    title="Groq",
    model="whisper-large-v3",
    key_env="GROQ_API_KEY",
    usd_per_minute={"whisper-large-v3": 0.00185, "whisper-large-v3-turbo": 0.00067},
    minimum_s=10,
)
# The gpt-4o models refuse more than 1,400 s. Their successor's limit is not published.
_GPT_MAX_MINUTES = 23


class OpenAI(Vendor):
    TERMS = Terms(
        "OpenAI",
        model="gpt-transcribe",
        privacy="OpenAI does not train on API data by default, and may keep it for up to 30 days "
        "to watch for abuse.",
        endpoint="https://api.openai.com/v1",
        endpoint_env="OPENAI_BASE_URL",
        key_env="OPENAI_API_KEY",
        domains=("openai.com",),
        usd_per_minute={"gpt-transcribe": 0.0045, "whisper-1": 0.006, "gpt-4o-transcribe": 0.006},
        max_mb=25,
    )

    @cached_property
    def terms(self) -> Terms:
        terms, server = self.TERMS, host(self.endpoint)
        if not server.endswith(".openai.com"):
            other = _GROQ if server == "api.groq.com" else replace(_OTHER, model=terms.model)
            # OpenAI's key goes to another server only where OpenAI's own variable names it.
            terms = other if self.entry.endpoint else replace(other, key_env=terms.key_env)
        if (self.entry.model or terms.model).startswith("gpt-"):
            return replace(terms, max_minutes=_GPT_MAX_MINUTES)
        return terms

    def settings(self) -> dict[str, JsonValue]:
        """Another server is another engine, even where the environment names it."""
        own = self.endpoint == self.TERMS.endpoint
        return super().settings() | ({} if own else {"endpoint": self.endpoint})

    def check(self) -> None:
        fields = self._fields()
        if "json" not in str(fields.get("response_format", "json")) or fields.get("stream"):
            raise InputError("the reply must be whole JSON. Remove stream or response_format.")
        super().check()

    def submit(self, job: Job, piece: Piece) -> object:
        # The form's way of writing a list.
        fields = {
            f"{name.removesuffix('[]')}[]" if isinstance(value, list) else name: value
            for name, value in self._fields().items()
        }
        return self.http.post("audio/transcriptions", **piece.form("file", job.name, fields))

    def _fields(self) -> dict[str, object]:
        fields: dict[str, object] = {"model": self.model, "response_format": "json"}
        if self.model.startswith("gpt-transcribe"):
            fields |= {"languages": [self.language], "keywords": list(self.entry.vocabulary)}
        else:
            fields |= {
                "language": self.language,
                "prompt": ", ".join(self.entry.vocabulary) or None,
            }
        if "diarize" in self.model:
            fields |= {"response_format": "diarized_json", "chunking_strategy": "auto"}
        elif "whisper" in self.model.lower() and "response_format" not in self.entry.options:
            fields["response_format"] = "verbose_json"
            fields["timestamp_granularities"] = ["word", "segment"]
        return self.with_options(fields)


ADAPTER = OpenAI
