"""S3, or any server that speaks it, as boto3's own settings find it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from callbench.errors import InputError

CONNECTIONS = 16
# What S3 answers when a conditional write loses.
_BEATEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


@cache
def s3_client() -> Any:
    import boto3
    from botocore.config import Config

    return boto3.Session().client("s3", config=Config(max_pool_connections=CONNECTIONS))


def bucket_and_key(address: str) -> tuple[str, str]:
    bucket, _, key = address[len("s3://") :].partition("/")
    return bucket, key


@dataclass(frozen=True)
class Bucket:
    """The objects under one `s3://bucket/prefix`."""

    address: str

    def names(self, start: str) -> set[str]:
        place = self.place(start)
        with self._reaching():
            listing = s3_client().get_paginator("list_objects_v2")
            pages = listing.paginate(Bucket=place["Bucket"], Prefix=place["Key"])
            keys = [item["Key"] for page in pages for item in page.get("Contents", ())]
        return {start + key.removeprefix(place["Key"]) for key in keys}

    def read(self, name: str) -> tuple[bytes, str] | None:
        """An object and its ETag."""
        with self._reaching("NoSuchKey"):
            found = s3_client().get_object(**self.place(name))
            return found["Body"].read(), found["ETag"]
        return None

    def write(self, name: str, data: bytes, **condition: str) -> str | None:
        """Gives the new ETag, or None if `IfMatch` or `IfNoneMatch` did not hold."""
        with self._reaching(*_BEATEN):
            return str(s3_client().put_object(**self.place(name), Body=data, **condition)["ETag"])
        return None

    def delete(self, name: str) -> None:
        with self._reaching():
            s3_client().delete_object(**self.place(name))

    def place(self, name: str) -> dict[str, str]:
        bucket, prefix = bucket_and_key(self.address)
        return {"Bucket": bucket, "Key": f"{prefix.strip('/')}/{name}".lstrip("/")}

    @contextmanager
    def _reaching(self, *expected: str) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError) as error:
            # S3's own message can quote the access key.
            cause = error.response["Error"]["Code"] if isinstance(error, ClientError) else error
            if cause not in expected:
                raise InputError(
                    f"Cannot use the transcript store {self.address}: {cause}. "
                    "Check the bucket, the AWS keys and the network."
                ) from None
