"""Azure's fast transcription: one request, and nothing kept."""

from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.store.journal import Job

API_VERSION = "2025-10-15"


class Azure(Vendor):
    TERMS = Terms(
        "Azure",
        model="fast",
        privacy="Microsoft says that fast transcription keeps neither audio nor transcripts.",
        endpoint_env="AZURE_SPEECH_ENDPOINT",
        key_env="AZURE_SPEECH_API_KEY",
        domains=("cognitiveservices.azure.com", "api.cognitive.microsoft.com"),
        usd_per_minute={"fast": 0.006},
        max_mb=250,
        max_minutes=119,
    )

    def headers(self, key: str) -> dict[str, str]:
        return {"Ocp-Apim-Subscription-Key": key}

    def submit(self, job: Job, piece: Piece) -> object:
        hints = list(self.entry.vocabulary)
        definition = {
            "locales": [self.locale],
            "profanityFilterMode": "None",  # it masks by default
            "phraseList": {"phrases": hints} if hints else None,
            "enhancedMode": None
            if self.model == "fast"
            else {"enabled": True, "model": self.model},
        }
        return self.http.post(
            "speechtotext/transcriptions:transcribe",
            params={"api-version": API_VERSION},
            **piece.form("audio", job.name, {"definition": self.with_options(definition)}),
        )


ADAPTER = Azure
