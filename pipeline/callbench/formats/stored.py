"""callbench's own transcript file: an engine's raw responses, and what produced them.

Responses are parsed each time they are read, so that a better parser costs no transcription.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from callbench.errors import InputError

FORMAT_VERSION = 1

# What was done to audio that was over a vendor's limit.
Adapted = Literal["compressed", "split"]


@dataclass(frozen=True)
class Response:
    """What an engine gave for a whole call, for one channel of it, or for a piece of that."""

    # Parsed JSON, or the text of a file in the format that `suffix` names.
    body: object
    suffix: str = ".json"
    channel: int | None = None
    offset_s: float = 0.0  # where the piece starts in the call
    # Known for audio that was sent to a vendor or a command:
    duration_s: float | None = None
    turnaround_s: float | None = None


@dataclass(frozen=True)
class Outcome:
    # A failed call keeps those that it got, so that a retry does not pay for them again.
    responses: Sequence[Response] = ()
    model: str | None = None
    failure: str | None = None
    turnaround_s: float | None = None
    attempts: int = 1
    adapted: Adapted | None = None
    # Where silence was removed: the stretches of the call that the engine heard, end to end.
    kept_s: Sequence[tuple[float, float]] = ()


_NUMBER, _NONE = int | float, type(None)
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("model", "failure", "adapted"), str | _NONE),
    **dict.fromkeys(("duration_s", "turnaround_s"), _NUMBER | _NONE),
    "body": str | dict | list,
    "responses": list,
    "kept_s": list,
    "suffix": str,
    "channel": int | _NONE,
    "offset_s": _NUMBER,
    "attempts": int,
}


def stored_document(outcome: Outcome, provenance: Mapping[str, object]) -> dict[str, object]:
    responses = [vars(response) for response in outcome.responses]
    return {"callbench": FORMAT_VERSION, **provenance, **vars(outcome), "responses": responses}


def stored_outcome(document: Any, source: str) -> Outcome:
    """Keys that a later release adds are passed over."""

    def known(record: type, given: Any, required: str) -> dict[str, Any]:
        if not isinstance(given, dict) or required not in given:
            raise _damaged(source, f"'{required}' is missing")
        values = {field.name: given[field.name] for field in fields(record) if field.name in given}
        for name, value in values.items():
            if not isinstance(value, _TYPES[name]):
                raise _damaged(source, f"'{name}' holds the wrong kind of value")
        return values

    if isinstance(document, dict) and document.get("callbench") != FORMAT_VERSION:
        raise InputError(
            f"{source} is in transcript format {str(document.get('callbench'))[:20]}, and this "
            f"callbench reads format {FORMAT_VERSION}. Upgrade callbench."
        )
    values = known(Outcome, document, "responses")
    values["responses"] = [Response(**known(Response, r, "body")) for r in values["responses"]]
    for span in values.get("kept_s", ()):
        if not (isinstance(span, list) and [isinstance(s, _NUMBER) for s in span] == [True, True]):
            raise _damaged(source, "'kept_s' holds the wrong kind of value")
    return Outcome(**values)


def _damaged(source: str, fault: str) -> InputError:
    return InputError(
        f"{source} is a damaged callbench transcript: {fault}. Restore it, or transcribe the "
        "call again."
    )
