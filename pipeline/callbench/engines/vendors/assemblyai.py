"""AssemblyAI: upload, start a job, poll. Deleting the job also deletes its upload."""

from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.engines.faults import JobLost, job_failure
from callbench.store.journal import Job

_ENGLISH = {"en-US": "en_us", "en-GB": "en_uk", "en-AU": "en_au"}


class AssemblyAI(Vendor):
    TERMS = Terms(
        "AssemblyAI",
        model="assemblyai-stt-3-7",
        privacy="AssemblyAI may train on your audio unless the account has opted out or uses its "
        "EU servers. It keeps transcripts until they are deleted, which callbench does.",
        endpoint="https://api.assemblyai.com",
        endpoint_env="ASSEMBLYAI_BASE_URL",
        key_env="ASSEMBLYAI_API_KEY",
        domains=("assemblyai.com",),
        usd_per_minute={"assemblyai-stt-3-7": 0.0035, "universal-2": 0.0025},
        max_mb=2200,
        max_minutes=600,
    )

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": key}

    def upload(self, job: Job, piece: Piece) -> None:
        kind = {"Content-Type": "application/octet-stream"}
        job.upload = self.http.post("v2/upload", content=piece.data, headers=kind)["upload_url"]

    def submit(self, job: Job, piece: Piece) -> None:
        language = _ENGLISH.get(self.locale, "en") if self.language == "en" else self.language
        request = {
            "speech_models": [self.model],
            "language_code": language,
            "filter_profanity": False,
            "disfluencies": self.model == "universal-2" or None,  # documented for no other
            "keyterms_prompt": list(self.entry.vocabulary),
        }
        request = self.with_options(request) | {"audio_url": job.upload}
        job.id = self.http.post("v2/transcript", json=request)["id"]

    def find(self, job: Job) -> str | None:
        recent = self.http.get("v2/transcript", params={"limit": 200})["transcripts"]
        return next((one["id"] for one in recent if one["audio_url"] == job.upload), None)

    def collect(self, job: Job) -> object | None:
        found = self.http.get(f"v2/transcript/{job.id}")
        if found["status"] == "error":
            raise job_failure(found.get("error"))
        # A deleted job still reads "completed", with a notice for its text.
        if found.get("is_deleted") or found.get("audio_url") == "http://deleted_by_user":
            raise JobLost("the job was deleted")
        return found if found["status"] == "completed" else None

    def delete(self, job: Job) -> None:
        if job.id:
            self.http.delete(f"v2/transcript/{job.id}")


ADAPTER = AssemblyAI
