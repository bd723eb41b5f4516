"""What the `inject` stage found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InjectionFindings:
    pass
