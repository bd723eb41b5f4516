"""Google Cloud Speech-to-Text v2, by way of a bucket. Options are those of `config`."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from callbench.config.engines import GoogleEngine
from callbench.engines.adapter import Piece, Terms, Vendor, endpoint_from
from callbench.engines.faults import Unreachable, job_failure
from callbench.errors import InputError
from callbench.store.journal import Job

if TYPE_CHECKING:
    from callbench.engines.http import Http

_CREDENTIALS = "GOOGLE_APPLICATION_CREDENTIALS"
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_BOOST = 10  # the middle of the allowed range; with none, hints have little effect
_MAX_PAGES = 20  # past this, searching for a lost job costs more time than repeating it


class Google(Vendor):
    TERMS = Terms(
        "Google",
        model="telephony",
        privacy="Google trains on your audio only if the project has opted in. It keeps "
        "transcripts for about five days. callbench deletes the audio from your bucket.",
        domains=("googleapis.com",),
        usd_per_minute=dict.fromkeys(("telephony", "chirp_3", "chirp_2", "long"), 0.016),
        max_minutes=479,
    )
    entry: GoogleEngine

    @cached_property
    def endpoint(self) -> str:
        region = "" if self._location == "global" else f"{self._location}-"
        return self.entry.endpoint or f"https://{region}speech.googleapis.com"

    def endpoints(self) -> list[str]:
        storage = self.entry.storage_endpoint or endpoint_from("STORAGE_EMULATOR_HOST")
        return [self.endpoint, storage or "https://storage.googleapis.com"]

    def check(self) -> None:
        if self.key_env:
            super().key()
        else:
            self._account  # noqa: B018 - reads the file
        self._project  # noqa: B018

    def key(self) -> str:
        if self.key_env:
            return super().key()
        from google.auth.exceptions import RefreshError, TransportError
        from google.auth.transport.requests import Request

        credentials = self._account[0]
        try:
            if not credentials.valid:
                credentials.refresh(Request())
        except (RefreshError, TransportError) as error:
            if error.retryable or isinstance(error, TransportError):
                raise Unreachable("no access token came") from None
            raise InputError(f"the account in {_CREDENTIALS} was refused. Renew its key.") from None
        return str(credentials.token)

    def headers(self, key: str) -> dict[str, str]:
        payer = None if self.key_env else self._account[0].quota_project_id
        return super().headers(key) | ({"x-goog-user-project": payer} if payer else {})

    def upload(self, job: Job, piece: Piece) -> None:
        self._storage.post(
            f"upload/storage/v1/b/{self.entry.bucket}/o",
            params={"uploadType": "media", "name": f"callbench/{job.name}"},
            content=piece.data,
            headers={"Content-Type": piece.media_type},
        )

    def submit(self, job: Job, piece: Piece) -> None:
        # Chirp gives no word confidence, and gives word times only for short recordings.
        by_word = not self.model.startswith("chirp") or None
        phrases = [{"value": term, "boost": _BOOST} for term in self.entry.vocabulary]
        hints = {"phraseSets": [{"inlinePhraseSet": {"phrases": phrases}}]}
        config = {
            "model": self.model,
            "languageCodes": [self.locale],
            "autoDecodingConfig": {},
            "features": {
                "enableWordTimeOffsets": by_word,
                "enableWordConfidence": by_word,
                "enableAutomaticPunctuation": True,
                "profanityFilter": False,
            },
            "adaptation": hints if phrases else None,
        }
        request = {
            "config": self.with_options(config),
            "files": [{"uri": f"gs://{self.entry.bucket}/callbench/{job.name}"}],
            "recognitionOutputConfig": {"inlineResponseConfig": {}},
        }
        operation = self.http.post(f"{self._parent}/recognizers/_:batchRecognize", json=request)
        job.id = operation["name"]

    def find(self, job: Job) -> str | None:
        query: dict[str, object] = {"pageSize": 100}
        for _ in range(_MAX_PAGES):
            page = self.http.get(f"{self._parent}/operations", params=query)
            for operation in page.get("operations", ()):
                if job.name in str(operation.get("metadata")):  # it repeats the request
                    return str(operation["name"])
            if not (token := page.get("nextPageToken")):
                break
            query["pageToken"] = token
        return None

    def collect(self, job: Job) -> object | None:
        operation = self.http.get(f"v2/{job.id}")
        if not operation.get("done"):
            return None
        files = operation.get("response", {}).get("results", {}).values()
        for error in (part.get("error") or {} for part in (operation, *files)):
            if error.get("code") or error.get("message"):
                raise job_failure(error.get("message"))
        result: object = operation
        return result

    def delete(self, job: Job) -> None:
        self._storage.delete(f"storage/v1/b/{self.entry.bucket}/o/callbench%2F{job.name}")

    @property
    def _parent(self) -> str:
        return f"v2/projects/{self._project}/locations/{self._location}"

    @property
    def _location(self) -> str:
        return self.entry.location or ("us" if self.model == "chirp_3" else "global")

    @cached_property
    def _storage(self) -> "Http":
        return self.connect(self.endpoints()[1])

    @cached_property
    def _account(self) -> tuple[Any, str | None]:
        if not os.environ.get(_CREDENTIALS):
            raise InputError(f"there is no key. Set {_CREDENTIALS} to a credentials file.")
        import google.auth
        from google.auth.exceptions import GoogleAuthError

        try:
            return google.auth.default(scopes=[_SCOPE])
        except (GoogleAuthError, OSError):
            raise InputError(f"{_CREDENTIALS} names no usable credentials file.") from None

    @cached_property
    def _project(self) -> str:
        project = self.entry.project or os.environ.get("GOOGLE_CLOUD_PROJECT")
        if not (project := project or (None if self.key_env else self._account[1])):
            raise InputError("there is no project. Set `project`, or GOOGLE_CLOUD_PROJECT.")
        return project


ADAPTER = Google
