"""What the `confidence` stage found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ConfidenceFindings:
    pass
