"""Rev AI's asynchronous jobs. `model` is what it calls the transcriber."""

from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.engines.faults import job_failure
from callbench.errors import InputError
from callbench.store.journal import Job

_TRANSCRIPT = {"Accept": "application/vnd.rev.transcript.v1.0+json"}


class RevAI(Vendor):
    TERMS = Terms(
        "Rev AI",
        model="machine",
        privacy="Rev AI keeps jobs for up to 30 days unless they are deleted, which callbench "
        "does. Its training policy is not confirmed: ask before you send.",
        endpoint="https://api.rev.ai/speechtotext/v1",
        key_env="REVAI_ACCESS_TOKEN",
        domains=("rev.ai",),
        usd_per_minute={"machine": 0.0033},
        minimum_s=15,
        max_mb=2000,
        max_minutes=17 * 60,
    )

    def check(self) -> None:
        transcriber = str(self.entry.options.get("transcriber", self.model))
        if transcriber.lower() == "human" and self.entry.usd_per_minute is None:
            raise InputError("this orders human work, at a far higher price. Set `usd_per_minute`.")
        super().check()

    def submit(self, job: Job, piece: Piece) -> None:
        hints = list(self.entry.vocabulary)
        options = {
            "transcriber": self.model,
            "language": self.language,
            "filter_profanity": False,
            "remove_atmospherics": self.language == "en" or None,  # tags such as <laugh>
            "custom_vocabularies": [{"phrases": hints}] if hints else None,
        }
        form = piece.form("media", job.name, {"options": self.with_options(options)})
        job.id = self.http.post("jobs", **form)["id"]

    def find(self, job: Job) -> str | None:
        recent = self.http.get("jobs", params={"limit": 200})
        return next((one["id"] for one in recent if job.name in (one.get("name") or "")), None)

    def collect(self, job: Job) -> object | None:
        found = self.http.get(f"jobs/{job.id}")
        if found["status"] == "failed":
            raise job_failure(found.get("failure"), found.get("failure_detail"))
        if found["status"] != "transcribed":
            return None
        result: object = self.http.get(f"jobs/{job.id}/transcript", headers=_TRANSCRIPT)
        return result

    def delete(self, job: Job) -> None:
        if job.id:
            self.http.delete(f"jobs/{job.id}")


ADAPTER = RevAI
