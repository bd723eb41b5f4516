"""Amazon Transcribe, by way of a bucket. Options are those of StartTranscriptionJob.

The result is read from the user's bucket, so the address that Amazon returns is never followed.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from callbench.config.engines import AmazonEngine
from callbench.engines.adapter import Piece, Terms, Vendor
from callbench.engines.faults import Missing, Passing, Unreachable, excerpt, job_failure, refusal
from callbench.errors import InputError
from callbench.files import json_sha256
from callbench.store.journal import Job

# Transcribe answers 400 to nearly everything. These are the statuses that the codes stand for.
_STATUSES = {
    401: r"UnrecognizedClient|InvalidSignature|ExpiredToken|InvalidAccessKeyId|SignatureDoesNot"
    r"|InvalidToken|InvalidClientToken",
    403: r"AccessDenied|SubscriptionRequired|OptInRequired|NoSuchBucket",
    429: r"LimitExceeded|Throttling|SlowDown",
    404: r"NotFound|couldn't be found",
    408: r"RequestTimeout",
}
_ACCESS_KEY = re.compile(r"\bA[KS]IA[A-Z0-9]{16}\b")
_VOCABULARY_TIMEOUT_S = 1800


class Amazon(Vendor):
    TERMS = Terms(
        "Amazon Transcribe",
        model="standard",
        privacy="Amazon may store your audio and train on it unless the account opts out through "
        "an AWS Organizations policy. It keeps jobs for 90 days unless they are deleted, which "
        "callbench does, along with the files in your bucket.",
        domains=("amazonaws.com", "amazonaws.com.cn", "api.aws"),
        usd_per_minute={"standard": 0.006},
        minimum_s=15,
        max_mb=2000,
        max_minutes=239,  # older guides give four hours, and the quota table eight
        concurrency=8,
        stereo=True,
    )
    entry: AmazonEngine

    def endpoints(self) -> list[str]:
        return [client.meta.endpoint_url for client in self._clients]

    def check(self) -> None:
        with _translated():
            if self._session.get_credentials() is None:
                raise InputError(
                    "there are no AWS keys. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
                    "AWS_SECRET_ACCESS_KEY."
                )

    def prepare(self) -> None:
        """Amazon takes hints only as a vocabulary that was made beforehand."""
        if not (name := self._vocabulary):
            return
        transcribe, deadline = self._clients[0], time.monotonic() + _VOCABULARY_TIMEOUT_S
        try:
            with _translated():
                state = transcribe.get_vocabulary(VocabularyName=name)
        except Missing:
            phrases = ["-".join(term.split()) for term in self.entry.vocabulary]
            with _translated():
                state = transcribe.create_vocabulary(
                    VocabularyName=name, LanguageCode=self.locale, Phrases=phrases
                )
        while state["VocabularyState"] == "PENDING" and time.monotonic() < deadline:
            time.sleep(self.entry.retry_wait_s)
            with _translated():
                state = transcribe.get_vocabulary(VocabularyName=name)
        if state["VocabularyState"] != "READY":
            self.tidy()
            reason = excerpt(state.get("FailureReason", "it took too long"))
            raise InputError(f"the vocabulary was refused ({reason}). Spell out any digits.")

    def tidy(self) -> None:
        if self._vocabulary:
            with _translated():
                self._clients[0].delete_vocabulary(VocabularyName=self._vocabulary)

    def upload(self, job: Job, piece: Piece) -> None:
        with _translated():
            self._clients[1].put_object(**self._object(job, "audio"), Body=piece.data)

    def submit(self, job: Job, piece: Piece) -> None:
        settings = {
            "ChannelIdentification": piece.channels == 2,
            "VocabularyName": self._vocabulary,
        }
        request: dict[str, Any] = {
            "LanguageCode": self.locale,
            "Settings": settings,
            "ModelSettings": None
            if self.model == "standard"
            else {"LanguageModelName": self.model},
        }
        request = self.with_options(request) | {
            "TranscriptionJobName": f"callbench-{job.name}",
            "Media": {"MediaFileUri": "s3://{Bucket}/{Key}".format(**self._object(job, "audio"))},
            "MediaFormat": piece.format,
            "OutputBucketName": self.entry.bucket,
            "OutputKey": self._object(job, "json")["Key"],
        }
        with _translated():
            self._clients[0].start_transcription_job(**request)
        job.id = request["TranscriptionJobName"]

    def find(self, job: Job) -> str | None:
        with suppress(Missing), _translated():
            self._clients[0].get_transcription_job(TranscriptionJobName=f"callbench-{job.name}")
            return f"callbench-{job.name}"
        return None

    def collect(self, job: Job) -> object | None:
        transcribe, s3 = self._clients
        with _translated():
            reply = transcribe.get_transcription_job(TranscriptionJobName=job.id)
            found = reply["TranscriptionJob"]
            if found["TranscriptionJobStatus"] == "FAILED":
                raise job_failure(found.get("FailureReason"))
            if found["TranscriptionJobStatus"] != "COMPLETED":
                return None
            result: object = json.load(s3.get_object(**self._object(job, "json"))["Body"])
            return result

    def delete(self, job: Job) -> None:
        transcribe, s3 = self._clients
        try:
            if job.id:
                with suppress(Missing), _translated():
                    transcribe.delete_transcription_job(TranscriptionJobName=job.id)
        finally:  # the audio goes even where the account may not delete jobs
            with _translated():
                for suffix in ("audio", "json"):
                    s3.delete_object(**self._object(job, suffix))

    def _object(self, job: Job, suffix: str) -> dict[str, str]:
        return {"Bucket": self.entry.bucket, "Key": f"callbench/{job.name}.{suffix}"}

    @property
    def _vocabulary(self) -> str | None:
        terms = self.entry.vocabulary
        return f"callbench-{json_sha256([self.locale, terms])[:16]}" if terms else None

    @cached_property
    def _session(self) -> Any:
        import boto3

        return boto3.Session(region_name=self.entry.region)

    @cached_property
    def _clients(self) -> tuple[Any, Any]:
        from botocore.config import Config

        config = Config(
            retries={"total_max_attempts": 1},
            read_timeout=self.entry.timeout_s or 120,
            max_pool_connections=self.entry.concurrency or self.terms.concurrency,
        )
        with _translated():
            client = self._session.client
            return (
                client("transcribe", endpoint_url=self.entry.endpoint, config=config),
                client("s3", endpoint_url=self.entry.storage_endpoint, config=config),
            )


@contextmanager
def _translated() -> Iterator[None]:
    from botocore import exceptions as aws
    from botocore.parsers import ResponseParserError

    try:
        yield
    except aws.ClientError as error:
        fault, reply = error.response["Error"], error.response["ResponseMetadata"]
        said = _ACCESS_KEY.sub("[key]", f"{fault.get('Code')}: {fault.get('Message')}")
        known = (status for status, pattern in _STATUSES.items() if re.search(pattern, said))
        retry_after = reply.get("HTTPHeaders", {}).get("retry-after")
        raise refusal(next(known, reply["HTTPStatusCode"]), said, retry_after) from None
    except aws.ConnectionError as error:
        raise Unreachable(type(error).__name__) from None
    except (aws.HTTPClientError, aws.IncompleteReadError, aws.ChecksumError, ResponseParserError):
        raise Passing("the reply was cut off, or did not come in time") from None
    except aws.NoRegionError:
        raise InputError("there is no region. Set `region`, or AWS_DEFAULT_REGION.") from None
    except aws.BotoCoreError as error:
        raise InputError(f"{excerpt(str(error))}. Check the entry and the AWS set-up.") from None


ADAPTER = Amazon
