"""Deepgram. Audio is the body, options go in the query, and nothing is left to delete."""

from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.store.journal import Job


class Deepgram(Vendor):
    TERMS = Terms(
        "Deepgram",
        model="nova-3",
        privacy="callbench opts each request out of Deepgram's training, and such audio is "
        "reported to be kept only while it is processed.",
        endpoint="https://api.deepgram.com",
        key_env="DEEPGRAM_API_KEY",
        domains=("deepgram.com",),
        usd_per_minute={"nova-3": 0.0043},
        max_mb=2000,
        concurrency=10,
    )

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Token {key}"}

    def submit(self, job: Job, piece: Piece) -> object:
        hints = "keyterm" if self.model.startswith("nova-3") else "keywords"
        has_region = self.entry.language.lower() != self.language
        query = {
            "model": self.model,
            "language": self.locale if has_region else self.language,
            "smart_format": True,
            "filler_words": True,
            "profanity_filter": False,
            "mip_opt_out": True,
            hints: list(self.entry.vocabulary),
        }
        return self.http.post(
            "v1/listen",
            params=self.with_options(query),
            content=piece.data,
            headers={"Content-Type": piece.media_type},
        )


ADAPTER = Deepgram
