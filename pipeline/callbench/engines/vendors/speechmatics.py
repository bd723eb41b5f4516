"""Speechmatics' batch jobs. Options are those of `transcription_config`."""

from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.engines.faults import JobLost, job_failure
from callbench.store.journal import Job


class Speechmatics(Vendor):
    TERMS = Terms(
        "Speechmatics",
        model="enhanced",
        privacy="Speechmatics trains on your audio only if the workspace has opted in. It keeps "
        "jobs for seven days unless they are deleted, which callbench does.",
        endpoint="https://eu1.asr.api.speechmatics.com/v2",
        endpoint_env="SPEECHMATICS_BATCH_URL",
        key_env="SPEECHMATICS_API_KEY",
        domains=("speechmatics.com",),
        usd_per_minute={"standard": 0.005},
        max_mb=1000,
    )

    def submit(self, job: Job, piece: Piece) -> None:
        settings = {
            "language": self.language,
            "model": self.model,
            "additional_vocab": [{"content": term} for term in self.entry.vocabulary],
        }
        config = {"type": "transcription", "transcription_config": self.with_options(settings)}
        form = piece.form("data_file", job.name, {"config": config})
        job.id = self.http.post("jobs", **form)["id"]

    def find(self, job: Job) -> str | None:
        recent = self.http.get("jobs", params={"limit": 100})["jobs"]
        return next((one["id"] for one in recent if job.name in one["data_name"]), None)

    def collect(self, job: Job) -> object | None:
        found = self.http.get(f"jobs/{job.id}")["job"]
        if found["status"] == "rejected":
            raise job_failure(*(error.get("message") for error in found.get("errors") or ()))
        if found["status"] in ("deleted", "expired"):
            raise JobLost(f"the job was {found['status']}")
        if found["status"] != "done":
            return None
        result: object = self.http.get(f"jobs/{job.id}/transcript", params={"format": "json-v2"})
        return result

    def delete(self, job: Job) -> None:
        if job.id:
            self.http.delete(f"jobs/{job.id}", params={"force": True})


ADAPTER = Speechmatics
