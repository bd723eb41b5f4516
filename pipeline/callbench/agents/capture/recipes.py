"""The synthetic cases, as recipes. `watch` reads this, so it makes no audio."""

from dataclasses import asdict, dataclass
from functools import cached_property
from random import Random
from string import ascii_uppercase, digits
from typing import NamedTuple

from callbench.agents.capture.ids import CLASSES, luhn
from callbench.config.capture import Checksum, Spelling
from callbench.files import json_sha256

# Part of every clip's store key. Raising it makes users pay again, so it changes only when a
# recipe comes to mean another sound.
RECIPE_VERSION = 1

# The files of a built set, beside its audio.
MANIFEST, ABOUT, VALID_IDS = "cases.csv", "set.json", "valid_ids.txt"

FORMAT = "AA9999"  # the last digit is a Luhn check digit
CHECKSUM: Checksum = "luhn"
# A customer base, for the policy that looks IDs up. It fills 1.5% of the IDs that pass the check.
LISTED_IDS = 10_000

# The ICAO spelling alphabet.
_CODE_WORDS = """
    alpha bravo Charlie delta echo foxtrot golf hotel India Juliet kilo Lima Mike November Oscar
    papa Quebec Romeo sierra tango uniform Victor whiskey X-ray Yankee Zulu
"""
CODE_WORDS = dict(zip(ascii_uppercase, _CODE_WORDS.split(), strict=True))
_DIGIT_WORDS = "zero one two three four five six seven eight nine"
DIGIT_WORDS = dict(zip(digits, _DIGIT_WORDS.split(), strict=True))

# Every bucket gets whole rounds of these. cori takes five times as long to make as the others.
VOICE_ROUND = ("ljspeech", "john", "cori", "ljspeech", "john")
# A caller who is asked again speaks more slowly.
PACES = ((0.95, 1.1), (0.8, 0.92))


class Line(NamedTuple):
    """The arguments of a `PhoneChannel`."""

    band: bool
    snr_db: float | None = None
    mu_law: bool = False
    dropout_share: float = 0.0
    dropout_s: float = 0.06


class Bucket(NamedTuple):
    cases: int
    lines: tuple[Line, ...]  # by turns


SEVERE = "severe"
BUCKETS = {
    "clean": Bucket(15, (Line(False),)),
    "light": Bucket(15, (Line(False, 20), Line(True))),
    "moderate": Bucket(20, (Line(True, 10),)),
    "heavy": Bucket(25, (Line(True, 5, False, 0.05),)),
    SEVERE: Bucket(25, (Line(True, -12, True, 0.55, 0.25),)),
}


@dataclass(frozen=True)
class Take:
    """One attempt at saying an ID."""

    text: str
    voice: str
    pace: float
    line: Line
    noise_seed: int

    @property
    def sha256(self) -> str:
        """What the store knows it by. Samples may round differently on another machine."""
        return json_sha256(["capture", RECIPE_VERSION, asdict(self)])


class Recipe(NamedTuple):
    value: str
    bucket: str
    takes: tuple[Take, ...]


def recipes(seed: int, spelling: Spelling) -> list[Recipe]:
    """In an order that says nothing of the buckets. Both spellings of a seed have the same IDs."""
    # Only `random()` is promised to stay the same from one Python to the next.
    draw = Random(f"capture {seed}")
    values = iter(_ids(draw, sum(bucket.cases for bucket in BUCKETS.values())))
    found = []
    for name, bucket in BUCKETS.items():
        for number in range(bucket.cases):
            value, line = next(values), bucket.lines[(number + seed) % len(bucket.lines)]
            text, voice = _said(value, spelling, draw), VOICE_ROUND[number % len(VOICE_ROUND)]
            takes = tuple(
                Take(text, voice, round(draw.uniform(*pace), 3), line, int(draw.random() * 2**32))
                for pace in PACES
            )
            found.append(Recipe(value, name, takes))
    return sorted(found, key=lambda _: draw.random())


@dataclass(frozen=True)
class ListedIds:
    """The seed's own IDs, among others like them. They are drawn only when first needed."""

    seed: int

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(_ids(Random(f"capture {self.seed}"), LISTED_IDS))

    def __contains__(self, value: object) -> bool:
        return value in self.ids


def _ids(draw: Random, count: int) -> list[str]:
    found: dict[str, None] = {}
    while len(found) < count:
        body = "".join(CLASSES[k][int(draw.random() * len(CLASSES[k]))] for k in FORMAT[:-1])
        found[next(body + check for check in digits if luhn(body + check))] = None
    return list(found)


def _said(value: str, spelling: Spelling, draw: Random) -> str:
    def letter(character: str) -> str:
        in_full = draw.random() < 0.5
        if spelling == "letters":
            return character
        # Without its comma, "A" is spoken as the article.
        name = "A," if character == "A" else character
        return f"{name} as in {CODE_WORDS[character]}" if in_full else CODE_WORDS[character]

    return ", ".join(DIGIT_WORDS.get(c) or letter(c) for c in value) + "."
