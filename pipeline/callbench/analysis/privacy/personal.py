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
    withdrew can't don't won't let's
    ah departed ha hmm mm uh um
""")
_LANGUAGES = word_set("""
    arabic chinese dutch english french german hindi italian japanese mandarin polish portuguese
    spanish welsh
""")
# What call centres call their queues and outcomes.
_CENTRE_WORDS = word_set("""
    abandoned appointments auto callback collections dispute disputes enquiries enquiry escalated
    escalation escalations fraud inbound inquiries inquiry landline mobile mono mortgage mortgages
    outbound queries query renewals reservations retail retention retentions stereo tech technical
    stolen teams tier voicemail voip
""")
ORDINARY = (
    (
        COMMON_WORDS
        | FUNCTION_WORDS
        | NEGATIONS
        | YES_ANSWERS
        | _TRADE_WORDS
        | _CENTRE_WORDS
        | _LANGUAGES
    )
    - NUMBER_WORDS
    - ZEROS
    - set(REPEATS)
    - set(MONTHS)
    - {"will"}
)
# Model-written. With `ORDINARY` and their regular forms, what a reason may say.
_REASON_WORDS = word_set("""
    abuse accident accidental acronym adjudicate align amend annotate anonymise anonymize
    apostrophe appropriate archive article assign attempt audible audit auditor author automate
    automatic background batch beep belong bias bigger blank blind bogus bug busier campaign
    capitalise capitalize capture chat checker choppy classify clean clearer clip codec colleague
    column comma compliance compress confuse confusion contain content contest context convention
    conversation convert coverage crosstalk cutoff decode defect delete dial dialect dialer dialler
    differ digit disagree disagreement discard disclose distort double draw drawn drift dummy
    easier echo edit eligible encode encrypt entry erase evidence exclude export extend extension
    faint false faulty feedback fewer field filler filter flag folder foreign forgotten format
    frozen gap garble genuine grammar greeting guideline harder hesitation hidden hum hung hyphen
    id ignore import inadvertent incident incorrect intend interval introduce invalid invent
    involve irrelevant ivr judge junk keyword label lack larger launch lawyer leak legal length
    longer loud louder mask match menu merge microphone migrate mistaken mostly muffle mute narrow
    narrower newer noisy normalise normalize object obsolete occur older omit opt outage overlap
    overwrite overwritten pack partial pause pci permission phrase pii pilot practice prank
    precision prevent private procurement prompt proofread protection provider punctuate
    punctuation purge qa queue quiet quieter realise realize recorder redact redo refresh refuse
    regional regulator reject relevant reliable representative rerun retain retire reviewer revise
    revoke robocall routing rule scope score script seasonal section sensitive sentence shorter
    shortlist signal skew skip smaller source spam speaker speech spelt split spoken spot static
    strata stratum subject supervisor supplier suspect swap tag telephony tidy tie tighter
    timestamp tone traffic train transcribe transcription translate trim truncate tune tuning twice
    twin typist unintelligible unique upload usable valid vendor verbatim violate wider withdraw
    withdrawal
""")
# As in "mistyped" and "re-recorded". Not "-er" or "-son", which make surnames.
_PREFIX = re.compile(r"^(?:mis|re|un|non|pre|over|under|in|de)(?=\w{3})")
_ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("ly", ""), ("ally", "")),
    *((ending, stem) for ending in ("ed", "ing", "able") for stem in ("", "e")),
)
_DOUBLED = re.compile(r"(\w)\1(?=(?:ed|ing)$)")
_NAMES_WITH_ENDINGS = word_set("""
    banks brands channing downing fielding fields golding harding hastings keys manning marks
    reading redding reed rolling waters weeks wells
""")
# Long words that end so are English, and hardly ever a name.
_NO_NAME = re.compile(r"[a-z]{4,}(?:[ts]ions?|ments?|ness|[ai]ble|i[sz]ed|ated|ified|ously|ically)")
# A number that counts the holdout's own things, as in "the second pass".
_COUNT = re.compile(
    r"(?:one|two|three|first|second|third|[1-9]\d?) "
    r"(?:more|half|pass(?:es)?|calls?|channels?|engines?|references?|transcribers?|words?)",
    re.I,
)
_MARKUP = re.compile(r"</?(?:b|i|u|em|strong|code|br)>|`")
# All that follows one of these in its sentence may be personal, however ordinary its words.
_CUES = TITLES | word_set("""
    name named surname called address lives live born birth birthday dob email password
""")
# Unless it goes on as in "the name was misspelled".
_NO_VALUE = re.compile(
    r"(?:(?:was|were|is) )?(?:mis(?:spel|heard|typed|sing)|wrong|corrected|removed|redacted)"
    r"|in the (?:reference|transcript|recording)|(?:last|this) (?:week|month|quarter)|traffic"
)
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


def _is_cue(word: str, after: str) -> bool:
    return word in TITLES or (word in _CUES and not _NO_VALUE.match(after))


def _is_everyday(word: str) -> bool:
    """A lower-case word, or several joined by hyphens or slashes."""

    def listed(one: str) -> bool:
        return one in ORDINARY or one in _REASON_WORDS

    def known(part: str) -> bool:
        if listed(part) or listed(part := _CONTRACTION.sub("", part)) or part in ("re", "non"):
            return True
        if any(
            part in words for words in (GIVEN_NAMES, SURNAMES, _NAMES_WITH_ENDINGS, NUMBER_WORDS)
        ):
            return False
        forms = {
            form
            for one in (part, _PREFIX.sub("", part))
            for form in (one, _DOUBLED.sub(r"\1", one))
        }
        stems = {
            form.removesuffix(e) + stem
            for form in forms
            for e, stem in _ENDINGS
            if form.endswith(e)
        }
        return any(map(listed, forms | stems)) or bool(_NO_NAME.fullmatch(part))

    return all(map(known, filter(None, re.split(r"[-/–—]", word))))


def scrubbed(text: str, allowed: Collection[str] = ()) -> str:
    """Free text with only its everyday words, and the `allowed` ones, left in it."""
    pieces = text.split()
    words = [_MARKUP.sub("", piece).strip(_EDGES).replace("’", "'") for piece in pieces]
    hidden, opens, cued = [], True, False
    for at, (piece, word) in enumerate(zip(pieces, words, strict=True)):
        lower = word.lower()
        named = word.istitle() and not (opens or lower in FUNCTION_WORDS or lower in _LANGUAGES)
        hidden.append(lower not in allowed and (cued or named or not _is_everyday(lower)))
        opens = piece.endswith((".", "!", "?")) and lower not in TITLES
        cued = not opens and (cued or _is_cue(lower, " ".join(words[at + 1 : at + 4]).lower()))
    # As in "Two calls were the same", where it counts something and begins no longer number.
    if words[1:] and words[0].lower() in ("one", "two"):
        hidden[0] = hidden[1]
    for at, pair in enumerate(pairwise(words)):
        if _COUNT.fullmatch(" ".join(pair)) and not (at and hidden[at - 1]):
            hidden[at] = hidden[at + 1]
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
