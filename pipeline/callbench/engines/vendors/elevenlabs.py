"""ElevenLabs Scribe. It answers at once, and keeps the transcript until it is deleted."""

from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.store.journal import Job

_KEYTERMS_SURCHARGE = 1.2


class ElevenLabs(Vendor):
    TERMS = Terms(
        "ElevenLabs",
        model="scribe_v3",
        privacy="ElevenLabs stores requests by default, and opting out of training is a setting "
        "of the account. callbench deletes each transcript; whether the audio goes with it is "
        "not documented.",
        endpoint="https://api.elevenlabs.io",
        key_env="ELEVENLABS_API_KEY",
        domains=("elevenlabs.io",),
        usd_per_minute={"scribe_v3": 0.00333, "scribe_v2": 0.00367},
        max_mb=3000,
        max_minutes=600,
        concurrency=4,
    )

    @property
    def usd_per_minute(self) -> float | None:
        price = super().usd_per_minute
        hinted = self.entry.vocabulary or self.entry.options.get("keyterms")
        listed = self.entry.usd_per_minute is None
        return price * _KEYTERMS_SURCHARGE if price and hinted and listed else price

    def headers(self, key: str) -> dict[str, str]:
        return {"xi-api-key": key}

    def submit(self, job: Job, piece: Piece) -> object:
        fields = self.with_options(
            {
                "model_id": self.model,
                "language_code": self.language,
                "tag_audio_events": False,
                "keyterms": list(self.entry.vocabulary),
            }
        )
        query = {name: fields.pop(name) for name in ("enable_logging",) if name in fields}
        found = self.http.post(
            "v1/speech-to-text", params=query, **piece.form("file", job.name, fields)
        )
        job.id = found.get("transcription_id")
        return found

    def delete(self, job: Job) -> None:
        if job.id:
            self.http.delete(f"v1/speech-to-text/transcripts/{job.id}")


ADAPTER = ElevenLabs
