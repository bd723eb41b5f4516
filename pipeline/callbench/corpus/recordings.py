"""Copying sampled audio into the workspace, since recorders expire their files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import quote

from callbench.audio.decode import open_audio
from callbench.errors import InputError
from callbench.files import copy_file, file_sha256, find_file, is_on_s3
from callbench.store.s3 import bucket_and_key, s3_client

# Leaves room for a hash and a suffix within the 255 bytes that file systems allow.
_MAX_STEM = 120


class UnreadableError(InputError):
    """This recording is missing or broken. Others may be fine."""


def locate(audio: str, log: Path) -> str:
    """An `audio` value of the log, as an S3 address or a path."""
    if is_on_s3(audio):
        return audio
    return str(find_file(log.parent, audio))


def copy_stem(call_id: str) -> str:
    return f"audio/{quote(call_id, safe='')[:_MAX_STEM]}"


def copy_in(source: str, call_id: str, folder: Path) -> tuple[str, str, float]:
    """Copies a recording under `folder`. Gives its relative path, its hash and its seconds."""
    suffix = PurePosixPath(source).suffix.lower()[:10]
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".") as scratch:
        copy = Path(scratch, f"call{suffix}")
        _fetch(source, copy)
        try:
            with open_audio(copy) as audio:
                duration_s = sum(block.shape[1] for block in audio.blocks) / audio.rate_hz
        except InputError as error:
            raise UnreadableError(str(error).replace(str(copy), source)) from error
        sha256 = file_sha256(copy)
        name = f"{copy_stem(call_id)}.{sha256[:8]}{suffix}"
        copy_file(copy, folder / name)
    return name, sha256, duration_s


@contextmanager
def on_disk(source: str) -> Iterator[Path]:
    """A recording's own path, or that of a temporary copy of one on S3."""
    if not source:
        raise UnreadableError("The log's `audio` column is blank. Fill it in.")
    if not is_on_s3(source):
        yield Path(source)
        return
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, f"call{PurePosixPath(source).suffix.lower()[:10]}")
        _download(source, copy)
        try:
            yield copy
        except InputError as error:
            raise type(error)(str(error).replace(str(copy), source)) from error


def _fetch(source: str, target: Path) -> None:
    if is_on_s3(source):
        _download(source, target)
        return
    try:
        if not Path(source).is_file():
            raise UnreadableError(f"{source} is not there. Check the log's `audio` column.")
        original = Path(source).open("rb")  # noqa: SIM115 - a fault in writing is not the call's
    except OSError as error:
        raise UnreadableError(f"Cannot read {source}: {error.strerror}.") from error
    with original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy)


def _download(source: str, target: Path) -> None:
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, key = bucket_and_key(source)
    try:
        with target.open("wb") as copy:
            shutil.copyfileobj(s3_client().get_object(Bucket=bucket, Key=key)["Body"], copy)
    except (BotoCoreError, ClientError) as error:
        # Only an expired or archived object is the call's own fault. Replacing calls over bad
        # keys or a lost network would skew the sample.
        if isinstance(error, ClientError) and error.response["Error"]["Code"] in (
            "NoSuchKey",
            "InvalidObjectState",
        ):
            raise UnreadableError(f"{source} has expired or is in cold storage.") from error
        raise InputError(
            f"Cannot fetch {source}: {error}. Check the bucket, the AWS keys and the network."
        ) from error
