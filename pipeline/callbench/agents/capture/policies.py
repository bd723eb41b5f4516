"""When the built-in agent commits, asks again or escalates. No rule sees the case itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from callbench.agents.capture.cases import CaseSet, Expected
from callbench.agents.capture.ids import CHECKSUMS
from callbench.agents.capture.reading import Guess, Reading, best_guess
from callbench.config.capture import Policy

DEFAULT_POLICY: Policy = "pooled"
# All set by trial with Whisper base and tiny on seeds 1 to 3.
THRESHOLD = 0.5  # of the engine's confidence
# The least lead, in points: to count as a reading at all, and for the pooled policy to commit
# without asking again, which bare letters do not reach.
READABLE, SURE = 2.0, 6.5


class Decision(NamedTuple):
    value: str | None  # None: escalated to a person
    repeated: bool


@dataclass(frozen=True)
class Attempts:
    """A caller who has no second attempt says nothing when asked again."""

    first: Reading
    second: Reading
    expected: Expected

    @cached_property
    def together(self) -> Guess:
        return best_guess([self.first, self.second])

    @cached_property
    def backing(self) -> set[tuple[bool, bool]]:
        """For the characters of `together`: whether the first attempt backs it, and the second."""
        return set(
            zip(*(one.backs(self.together) for one in (self.first, self.second)), strict=True)
        )


Rule = Callable[[Attempts, float], Decision]


def _confident(reading: Reading, threshold: float) -> bool:
    """An engine that gives no confidence is taken at its word."""
    return reading.confidence is None or reading.confidence >= threshold


def _in_turn(value_of: Callable[[Reading, Expected], str | None]) -> Rule:
    def rule(heard: Attempts, threshold: float) -> Decision:
        for repeated, reading in ((False, heard.first), (True, heard.second)):
            if _confident(reading, threshold) and (value := value_of(reading, heard.expected)):
                return Decision(value, repeated)
        return Decision(None, True)

    return rule


def _formatted(reading: Reading, expected: Expected) -> str | None:
    return reading.guess.value if reading.guess.lead >= READABLE else None


def _checked(reading: Reading, expected: Expected) -> str | None:
    value = _formatted(reading, expected)
    return value if value and CHECKSUMS[expected.checksum or ""](value) else None


def _listed(reading: Reading, expected: Expected) -> str | None:
    value = _formatted(reading, expected)
    return value if value in (expected.valid_ids or ()) else None


def _agreement(heard: Attempts, threshold: float) -> Decision:
    first, second = (
        _formatted(reading, heard.expected) if _confident(reading, threshold) else None
        for reading in (heard.first, heard.second)
    )
    return Decision(first if first == second else None, True)


def _pooled(heard: Attempts, threshold: float) -> Decision:
    """After a repeat, each character needs both attempts behind it, or one that is confident."""
    first, second = (_confident(reading, threshold) for reading in (heard.first, heard.second))
    if first and heard.first.guess.lead >= SURE:
        return Decision(heard.first.guess.value, False)
    backed = all((a and b) or (a and first) or (b and second) for a, b in heard.backing)
    value, _, lead = heard.together
    return Decision(value if backed and lead >= READABLE else None, True)


POLICIES: Mapping[Policy, Rule] = {
    "confidence": _in_turn(lambda reading, _: reading.extracted),
    "format": _in_turn(_formatted),
    "checksum": _in_turn(_checked),
    "list": _in_turn(_listed),
    "agreement": _agreement,
    "pooled": _pooled,
}


def possible(policy: Policy, given: CaseSet) -> bool:
    """Without what it checks against, a policy would seem to capture nothing."""
    match policy:
        case "checksum":
            return all(case.expected.checksum for case in given.cases)
        case "list":
            return all(case.expected.valid_ids is not None for case in given.cases)
        case "agreement":
            return given.without_repeat < len(given.cases)
    return True
