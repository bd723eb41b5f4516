"""Which columns of a call log may be shown, in a report that gets emailed."""

import re
from collections.abc import Collection, Iterable
from zlib import crc32

from callbench.analysis.privacy.personal import ORDINARY, has_identifier, is_personal, words_of

# More groups than this, or groups of mostly one call, tell a reader nothing.
MOST_VALUES = 12
MOST_VALUES_PER_CALL = 0.8
# Headings of columns that point to a person, an account or a file, or that hold prose.
_PRIVATE = frozenset(
    """
    account address agent amount ani assignee author balance birth birthday by caller card cli
    client code comment contact customer date description dnis dob email employee ext extension
    file filename firstname folder from guid handler iban id key lastname link mail manager member
    mobile name no note number operator owner path patient person phone pin postcode recording
    ref reference rep representative speaker ssn staff summary supervisor surname tel text ticket
    time to transcript uri url user username uuid who zip
    """.split()  # noqa: SIM905
)
# Last words of headings whose values are categories, however they are spelled.
_CATEGORIES = frozenset(
    """
    accent band bandwidth bitrate brand bucket business campaign carrier category center centre
    channel city class codec cohort condition corpus country dataset department device dialect
    difficulty direction disposition division domain duration encoding env environment format
    gender group hz industry intent khz kind lang language length level line lob locale location
    market mic microphone mode month network noise office outcome partition platform priority
    product quality quarter queue rate reason region result scenario sector segment sentiment
    service set sex shift site skill snr source specialty speciality split state status stratum
    subset task team tier topic trunk type vertical week weekday year
    """.split()  # noqa: SIM905
)
# As in "queue name", whose values are those of "queue".
_NAMINGS = ("name", "code", "id")
_ALSO_CATEGORIES = re.compile(r"time of day$|wrap ?up$|^(is|has|was) ")
# A few words, and no file's name or path.
_LABEL = re.compile(r"(?![/~]|.*://|.*\.[a-z]\w{1,3}$)[^\\\n]{1,40}", re.I)
_MOST_WORDS = 4
_MOST_EVERYDAY_WORDS = 6
# Values whose shape would pass for a title, a file or a long number, by the end of their heading.
_TECHNICAL = {
    heading: re.compile(pattern, re.I)
    for headings, pattern in {
        "lang language locale": r"[a-z]{2,3}([-_]([a-z]{2,4}|\d{3})){0,2}",
        "codec encoding format": r"(g\W?7\d\d|pcm|opus|amr|gsm|mp3|aac|l16)(\D{1,9}\d{0,5}){0,3}",
        "bitrate hz rate": r"\d{3}000",
    }.items()
    for heading in headings.split()
}
# Nothing under these is shown, whatever follows in the heading.
_SECRETS = frozenset({"birth", "birthday", "born", "dob", "pin", "ssn", "cvv", "password"})
# Labels that say nothing of anybody, such as those that sampling gives its bands.
_OURS = re.compile(
    r"|\(blank\)|other|y|n|yes|no|true|false|n/a|under {0}|{0} to {0}|{0} and over".format(
        r"-?[\d.]+"
    ),
    re.I,
)


def is_breakdown(heading: str, values: Collection[str]) -> bool:
    """Whether a column sorts calls into a few groups, none of which names anybody."""
    distinct = set(values)
    if not 2 <= len(distinct) <= min(MOST_VALUES, MOST_VALUES_PER_CALL * len(values)):
        return False
    return names_nobody(heading, distinct)


def names_nobody(heading: str, values: Iterable[str], listed: Collection[str] = ()) -> bool:
    """One personal value damns the column, since the rest are likely of its kind."""
    words = words_of(heading)
    if words[1:] and words[-1] in _NAMINGS:
        words.pop()
    last = re.sub("ies$", "y", words[-1]) if words else ""
    category = next((word for word in (last, last.removesuffix("s")) if word in _CATEGORIES), "")
    technical = _TECHNICAL.get(category, _OURS)
    labels = [v for v in values if not (_OURS.fullmatch(v) or technical.fullmatch(v))]
    if not labels or not _SECRETS.isdisjoint(words):
        return not labels
    if not all(_is_label(value) and not is_personal(value, listed) for value in labels):
        return False
    if category == "team":  # which often goes by its leader's name
        return all(_is_team(words_of(value)) for value in labels)
    if category:
        return True
    pointed = {word.removesuffix("s") for word in words_of(heading)} | set(words_of(heading))
    if pointed & _PRIVATE and not _ALSO_CATEGORIES.search(" ".join(words)):
        return False
    return all(_is_plain(word) for value in labels for word in words_of(value))


def _is_label(value: str) -> bool:
    most = _MOST_EVERYDAY_WORDS if all(map(_is_plain, words_of(value))) else _MOST_WORDS
    return bool(_LABEL.fullmatch(value)) and len(value.split()) <= most


def _is_team(words: Collection[str]) -> bool:
    """Two rare words are more likely a person than one is."""
    return sum(len(word) > 3 and word.isalpha() and not _is_plain(word) for word in words) < 2


def shown_labels(
    heading: str, values: Iterable[str], vouched: Collection[str] = (), listed: Collection[str] = ()
) -> dict[str, str]:
    """Each value of a column as an emailed page may show it: itself, or as in "agent 3".

    `vouched` are the columns that the user says name nobody, and `listed` the words of their names.
    """
    distinct = set(values)
    if words_of(heading) in map(words_of, vouched):
        hidden = set(filter(has_identifier, distinct))
    else:
        hidden = set() if names_nobody(heading, distinct, listed) else distinct
    # Not by the alphabet, which would tell Abbott from Young.
    order = sorted((v for v in hidden if not _OURS.fullmatch(v)), key=lambda v: crc32(v.encode()))
    stand_ins = {value: f"{heading} #{number}" for number, value in enumerate(order, 1)}
    return {value: stand_ins.get(value, value) for value in distinct}


def _is_plain(word: str) -> bool:
    short = len(word) <= (2 if word.isdecimal() else 1)
    return short or word in ORDINARY
