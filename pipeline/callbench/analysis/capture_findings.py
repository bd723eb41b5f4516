"""What the `capture` stage found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CaptureFindings:
    pass
