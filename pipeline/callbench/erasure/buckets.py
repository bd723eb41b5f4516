"""Deleting from S3 for good, and erasing from a transcript store there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from callbench.erasure.faults import error_code, reaching
from callbench.erasure.rules import edits
from callbench.erasure.subject import Subject
from callbench.store.s3 import Bucket, s3_client
from callbench.store.transcripts import ERASED

# Makes one request, given the name of boto3's method and its arguments.
Request = Callable[..., Any]


@dataclass(frozen=True)
class Versions:
    """Where a bucket keeps versions, an ordinary delete only hides an object."""

    request: Request
    bucket: str

    def under(self, prefix: str) -> Iterator[tuple[str, str | None]]:
        """Each key and version. A bucket that never kept versions lists its objects just so."""
        try:
            yield from self._versions(prefix)
        except Exception as error:
            if error_code(error) != "NotImplemented":  # a server that cannot keep versions at all
                raise
            after = ""
            while keys := self._keys(prefix, after):
                yield from ((key, None) for key in keys)
                after = keys[-1]

    def _keys(self, prefix: str, after: str) -> list[str]:
        page = self.request("list_objects_v2", Bucket=self.bucket, Prefix=prefix, StartAfter=after)
        return [item["Key"] for item in page.get("Contents", ())]

    def _versions(self, prefix: str) -> Iterator[tuple[str, str | None]]:
        after: dict[str, str] = {}
        while True:
            page = self.request("list_object_versions", Bucket=self.bucket, Prefix=prefix, **after)
            for item in (*page.get("Versions", ()), *page.get("DeleteMarkers", ())):
                yield item["Key"], item.get("VersionId")
            if not page.get("IsTruncated"):
                return
            markers = ("KeyMarker", "VersionIdMarker")
            after = {name: page[f"Next{name}"] for name in markers if page.get(f"Next{name}")}

    def delete(self, key: str, version: str | None) -> None:
        which = {"VersionId": version} if version else {}
        self.request("delete_object", Bucket=self.bucket, Key=key, **which)


@dataclass(frozen=True)
class StoreErasure:
    bucket: Bucket
    marks: set[str]
    versions: Versions
    doomed: list[tuple[str, str | None]]

    def carry_out(self) -> None:
        with reaching(_name(self.bucket)):
            # First, so that no clone that still has the transcripts uploads them again.
            for name in self.marks:
                self.bucket.write(name, b"")
            for key, version in self.doomed:
                self.versions.delete(key, version)


def _name(bucket: Bucket) -> str:
    return f"The transcript store {bucket.address}"


def plan_store(bucket: Bucket, subject: Subject) -> StoreErasure:
    place = bucket.place("")
    prefix = place["Key"]
    versions = Versions(
        lambda method, **given: getattr(s3_client(), method)(**given), place["Bucket"]
    )

    def read(name: str) -> bytes | None:
        found = bucket.read(name.removeprefix("store/"))
        return found[0] if found else None

    with reaching(_name(bucket)):
        held = list(versions.under(prefix))
        names = {key: f"store/{key.removeprefix(prefix)}" for key, _ in held}
        gone = edits(subject, set(names.values()), read)
    keys = {ERASED + key for mark in subject.erased.marks.values() for key in mark.recordings}
    return StoreErasure(bucket, keys, versions, [one for one in held if names[one[0]] in gone])
