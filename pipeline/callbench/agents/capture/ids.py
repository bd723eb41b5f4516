"""What an ID looks like, and check digits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from string import ascii_uppercase, digits

from callbench.errors import InputError

# A format has one of these for each character, as in "AA9999".
CLASSES = {"A": ascii_uppercase, "9": digits, "*": ascii_uppercase + digits}
MAX_LENGTH = 34  # an IBAN
# Real sets have one or two. Each is tried against every transcript.
MAX_FORMATS = 40


def canonical(value: str) -> str:
    """'sx-1185' and 'SX 1185' are one ID."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", value)).upper()


def formats_of(values: Iterable[str]) -> list[str]:
    """The shapes of some IDs, without those that would tell an agent about single answers.

    Where several shapes of one length come only once, letters and digits mix freely there.
    """
    shapes = Counter("".join("9" if c in digits else "A" for c in value) for value in values)
    for length in set(map(len, shapes)):
        alike = [one for one in shapes if len(one) == length]
        if len(rare := [one for one in alike if shapes[one] == 1]) > 1:
            places = map(set, zip(*rare, strict=True))
            merged = "".join(kinds.pop() if len(kinds) == 1 else "*" for kinds in places)
            for one in alike:
                if fits(one, [merged]):  # "A" is a letter, and "9" a digit
                    shapes[merged] += shapes.pop(one)
    return sorted(shapes)


def parse_formats(given: Iterable[str]) -> tuple[str, ...]:
    formats = tuple(dict.fromkeys(re.sub(r"[\s/.-]", "", one).upper() for one in given))
    for one in formats:
        if not (0 < len(one) <= MAX_LENGTH and set(one) <= CLASSES.keys()):
            raise InputError(
                f"'{one[:40]}' is no ID format. Write A for each letter, 9 for each digit and * "
                f"for either, as in AA9999, up to {MAX_LENGTH} in all."
            )
    if len(formats) > MAX_FORMATS:
        raise InputError(
            f"The IDs have {len(formats)} formats, and the limit is {MAX_FORMATS}. Give a format "
            "with * where a character may be a letter or a digit."
        )
    return formats


def fits(value: str, formats: Iterable[str]) -> bool:
    return any(
        len(value) == len(one) and all(c in CLASSES[k] for c, k in zip(value, one, strict=True))
        for one in formats
    )


def _as_digits(value: str) -> str:
    """A is 10 and Z is 35, as in ISINs and IBANs."""
    return "".join(str(int(character, 36)) for character in value)


def luhn(value: str) -> bool:
    weighted = (int(d) * (1 + at % 2) for at, d in enumerate(reversed(_as_digits(value))))
    return sum(sum(divmod(product, 10)) for product in weighted) % 10 == 0


def mod97(value: str) -> bool:
    """ISO 7064 MOD 97-10, with the two check digits last."""
    return int(_as_digits(value)) % 97 == 1


def iban(value: str) -> bool:
    return mod97(value[4:] + value[:4])


CHECKSUMS: Mapping[str, Callable[[str], bool]] = {"luhn": luhn, "mod97": mod97, "iban": iban}
