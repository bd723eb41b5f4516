"""Rough English sounds from spelling, and how easily a line turns one into another.

A sound is one character. Consonants are as written, with C for "ch", J for "j", S for "sh" and T
for "th". The vowels are i (bit, beat), e (bet, bait), a (bat, but), o, u and I (bite).
"""

import re
from functools import lru_cache
from string import ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

_NAMES = """
    e bi si di i ef Ji eC I Je ke el em en o pi kyu ar es ti yu vi dabalyu eks wI zi
"""
LETTER_SOUNDS = dict(zip(ascii_uppercase, _NAMES.split(), strict=True))

_C = "[b-df-hj-np-tv-z]"
# At each place in a word, the first pattern that matches gives the sound.
_SPELLINGS = (
    (r"^(?:kn|gn)", "n"),
    (r"^wr", "r"),
    (r"^x(?=r)", "eks"),
    (r"^x", "z"),
    (r"^u(?=ni|se)|^eu|^you", "yu"),
    (r"eigh|ay|ai|ey(?!$)", "e"),
    (rf"igh|^eye|uy|(?<=^{_C})(?:y|ie)$|(?<=^{_C}{_C})y$|[iy](?={_C}e[sd]?$)", "I"),
    (rf"a(?={_C}e[sd]?$)", "e"),
    (rf"(?:(?<=^{_C})|(?<=^{_C}{_C}))e$|ee|ea|ie$|ey$", "i"),
    (rf"(?<=..{_C})e(?=s?$)|(?<=[aeiou]{_C})e(?=s?$)|gh(?!o)|(?<=[aeiou])h$", ""),
    (rf"oo|ew|ue$|ui|u(?={_C}[aeiouy]|$)", "u"),
    (r"ow|ou|oa|au|aw|oe$", "o"),
    (r"[eo]r$|re$", "ar"),
    (r"t?ch", "C"),
    (r"sh|ti(?=on)|[sc]i(?=on|a)", "S"),
    (r"th", "T"),
    (r"ph", "f"),
    (r"wh", "w"),
    (r"qu", "kw"),
    (r"ng$", "n"),
    (r"c(?=[eiy])", "s"),
    (r"ck|c|q", "k"),
    (r"j|d?g(?=e)", "J"),
    (r"x", "ks"),
    (r"y(?![aeiou])", "i"),
    (r"u", "a"),
)
_SPELLING = re.compile("|".join(f"({pattern})" for pattern, _ in _SPELLINGS))

VOWELS, CONSONANTS = "ieaouI", "pbtdkgfvszSCJThmnlrwy"
ANY = "?"  # in a pattern, where any sound will do
SOUNDS = VOWELS + CONSONANTS + digits + ANY
# Noise and a narrow band spare voicing and nasality, and take the place of articulation. After
# those groups come pairs that differ in voicing alone, and neighbouring vowels and glides.
_ALIKE = """
    ptk fTsSh pf tT tC CS bdg vz bv dJ gJ zJ mn lrw ly kh
    pb td kg fv sz CJ
    ie ea ao ou aI iI ol uw iy
"""
# Points for hearing one sound where another was meant, set by trial on seeds 1 to 3.
SAME, ALIKE, OTHER_VOWEL, OTHER_CONSONANT, UNLIKE = 2.0, 0.6, -0.1, -0.6, -1.6
DROPPED, ADDED = -1.4, -1.0


@lru_cache(maxsize=1 << 14)
def sounds_of(word: str) -> str:
    """Of a word in lower case."""
    spelled = _SPELLING.sub(lambda found: _SPELLINGS[(found.lastindex or 1) - 1][1], word)
    return re.sub(r"(.)\1+", r"\1", "".join(c for c in spelled if c in VOWELS + CONSONANTS))


def likeness() -> NDArray[np.float32]:
    """Points for each sound meant, by each sound heard, in the order of `SOUNDS`."""

    def points(meant: str, heard: str) -> float:
        if heard in digits:  # "3 as in echo"
            return OTHER_CONSONANT
        if meant == ANY:
            return 0
        if meant == heard:
            return SAME
        if any(meant in group and heard in group for group in _ALIKE.split()):
            return ALIKE
        if (meant in VOWELS) != (heard in VOWELS):
            return UNLIKE
        return OTHER_VOWEL if meant in VOWELS else OTHER_CONSONANT

    return np.array([[points(meant, heard) for heard in SOUNDS] for meant in SOUNDS], np.float32)
