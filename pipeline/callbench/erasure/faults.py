"""A place that cannot be cleaned, which must hold up no other."""

from collections.abc import Iterator
from contextlib import contextmanager

from callbench.errors import InputError

_RIGHTS = " Erasing also needs s3:ListBucketVersions and s3:DeleteObjectVersion."


class UnfinishedError(InputError):
    """One place could not be cleaned. The others can."""


@contextmanager
def reaching(name: str) -> Iterator[None]:
    try:
        yield
    except UnfinishedError:
        raise
    except Exception as error:  # each kind of storage has errors of its own
        # S3's own message can quote the access key.
        cause = error_code(error) or str(error).rstrip(".") or type(error).__name__
        hint = _RIGHTS if cause == "AccessDenied" else ""
        raise UnfinishedError(f"{name}: {cause}.{hint}") from error


def error_code(error: Exception) -> str | None:
    """S3's, whether from boto3 or wrapped by DVC's client."""
    responses = (getattr(one, "response", None) for one in (error, error.__cause__))
    return next((one["Error"]["Code"] for one in responses if isinstance(one, dict)), None)


@contextmanager
def noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except UnfinishedError as error:
        faults.append(str(error))
