"""Users' own text and labels, less whatever may point to a person, for a report that is emailed."""

import re
from collections.abc import Collection
from itertools import pairwise

from callbench.text.common_words import COMMON_WORDS
from callbench.text.lexicon import MONTHS, word_set
from callbench.text.numbers import REPEATS, ZEROS
from callbench.text.person_names import (
    DOUBTFUL_GIVEN_NAMES,
    GIVEN_NAMES,
    SURNAMES,
    TITLES,
    WORDS_THAT_ARE_NAMES,
)
from callbench.text.word_classes import (
    FUNCTION_WORDS,
    NEGATIONS,
    NUMBER_WORDS,
    STREET_WORDS,
    YES_ANSWERS,
)

GAP = "[…]"
# What reasons for changing a holdout say, and what engines write on hearing nothing.
_TRADE_WORDS = word_set("""
    accent adjudicated adjudication annotator audio caller callers consent corrupt corrupted draft
    duplicate empty engine engines erased erasure gdpr guide holdout language leaked misheard music
    noise outdated privacy recording recordings sample silence silent spelling stale style
    subscribe subtitles transcriber transcribers transcript transcripts typo typos video withdrawn
    withdrew can't don't won't let's arabic chinese english french german hindi spanish welsh
    ah departed ha hmm mm uh um
""")
# What call centres call their queues and outcomes.
_CENTRE_WORDS = word_set("""
    abandoned appointments auto callback collections dispute disputes enquiries enquiry escalated
    escalation escalations fraud inbound inquiries inquiry landline mobile mono mortgage mortgages
    outbound queries query renewals reservations retail retention retentions stereo tech technical
    stolen teams tier voicemail voip
""")
ORDINARY = (
    (COMMON_WORDS | FUNCTION_WORDS | NEGATIONS | YES_ANSWERS | _TRADE_WORDS | _CENTRE_WORDS)
    - NUMBER_WORDS
    - ZEROS
    - set(REPEATS)
    - set(MONTHS)
    - {"will"}
)
# All that follows one of these in its sentence may be personal, however ordinary its words.
_CUES = TITLES | word_set("""
    name named surname called address lives live born birth birthday dob email password
""")
# So may the words before one of these.
_MAYBE_STREETS = word_set("drive place square gardens")
_ADDRESS_WORDS = STREET_WORDS | _MAYBE_STREETS | word_set("dot underscore")
_ADDRESS_REACH = 3
_CONTRACTION = re.compile(r"(n't|'(s|m|re|ve|ll|d))$")
_EDGES = "\"'“”‘’()[]*&♪.,;:!?…-–—"
_IDENTIFIER = re.compile(
    r"@(?!\d+k)|\bdot\b|\(at\)"
    r"|\d{6}|\d\D{1,3}\d+\D{1,3}\d|\d{3}\D{1,2}\d{3}"  # long numbers, and dates
    r"|\d\W?(st|nd|rd|th)\b(?!\W+(line|level|tier|party|quarter|shift|attempt|call)\b)"
    r"|[*x•#]{2}\W?\d|ending\W+(in\W+)?\d"  # the end of a card number
    r"|\b(card|visa|mastercard|amex|acct|account|policy|member|pin|ref|ext|x)[\W_]*\d{4}"
    r"|\b[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b",  # a British postcode
    re.I,
)
# Each is personal unless its group is an ordinary word.
_NAME_SHAPE = re.compile(
    r"^[A-Z]\.? ([A-Z][a-z]+)$|^(\w{3,}), ?[A-Z]\.?$"  # an initial and a surname
    r"|\b(?:O['’]|Mc)([A-Z]\w+)"
    r"|^\d+[A-Z]? ([A-Z][a-z]{2,})"  # a house
)
# "San Jose" is nobody, and neither "St. Louis" nor "1st" is a street.
_INNOCENT = re.compile(r"^(san|santa|s[aã]o|st|saint|port|fort)\b\W+\w+|(?<=\d)(st|rd)\b", re.I)
_SHORT_MONTHS = {month[:3] for month in MONTHS} | {"sept", *MONTHS}


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def is_personal(label: str, listed: Collection[str] = ()) -> bool:
    """Whether a short label shows a sign of a name, an address, a date or a long number."""
    words = words_of(_INNOCENT.sub("", label))
    figures = sum(word.isdecimal() or word in NUMBER_WORDS for word in words)
    shaped = _NAME_SHAPE.search(label)
    # "Test Drive" is a queue, and "9 Test Drive" an address.
    plain = not figures and ORDINARY.issuperset(words)
    return bool(
        has_identifier(label)
        or figures > 2
        or any(word in GIVEN_NAMES or word in SURNAMES or word in listed for word in words)
        or (shaped and shaped[shaped.lastindex or 0].lower() not in ORDINARY)
        or any(word in TITLES and after not in _CENTRE_WORDS for word, after in pairwise(words))
        or any(
            word in DOUBTFUL_GIVEN_NAMES and after.isalpha() and after not in ORDINARY
            for word, after in pairwise(words)
        )
        or (_ADDRESS_WORDS - _MAYBE_STREETS if plain else _ADDRESS_WORDS).intersection(words[1:])
        or (_SHORT_MONTHS.intersection(words) and re.search(r"\b\d\d?\b", label))
    )


def has_identifier(text: str) -> bool:
    return bool(_IDENTIFIER.search(text))


def scrubbed(text: str, allowed: Collection[str] = ()) -> str:
    """Free text with only its everyday words, and the `allowed` ones, left in it."""
    pieces = text.split()
    words = [piece.strip(_EDGES).replace("’", "'") for piece in pieces]
    hidden, opens, cued = [], True, False
    for piece, word in zip(pieces, words, strict=True):
        lower = word.lower()
        known = not word or lower in ORDINARY or _CONTRACTION.sub("", lower) in ORDINARY
        named = word.istitle() and not opens and lower not in FUNCTION_WORDS
        hidden.append(lower not in allowed and (cued or named or not known))
        opens = piece.endswith((".", "!", "?")) and lower not in TITLES
        cued = not opens and (cued or lower in _CUES)
    # As in "Two calls were the same", where it counts something and begins no longer number.
    if words[1:] and words[0].lower() in ("one", "two"):
        hidden[0] = hidden[1]
    for at, word in enumerate(map(str.lower, words)):
        if word in _ADDRESS_WORDS:
            first = max(at - _ADDRESS_REACH, 0)
            hidden[first : at + 1] = [True] * (at + 1 - first)
        # Half of a name, as in "Hope Price".
        elif word in WORDS_THAT_ARE_NAMES:
            beside = [other for other in (at - 1, at + 1) if 0 <= other < len(words)]
            hidden[at] |= any(hidden[o] or words[o].lower() in WORDS_THAT_ARE_NAMES for o in beside)
    kept = " ".join(GAP if hide else piece for piece, hide in zip(pieces, hidden, strict=True))
    return re.sub(rf"({re.escape(GAP)})( \1)+", r"\1", kept)
