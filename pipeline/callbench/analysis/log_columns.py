"""Which columns of a call log may be shown, in a report that gets emailed."""

import re
from collections.abc import Collection, Iterable
from zlib import crc32

from callbench.analysis.personal import has_identifier, is_personal, words_of
from callbench.text.common_words import COMMON_WORDS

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
    accent band bandwidth bucket business campaign carrier category channel class codec cohort
    condition country department device dialect difficulty direction disposition domain env
    environment format gender group hz industry intent khz kind lang language level line locale
    market mic microphone mode month network noise office outcome partition platform priority
    product quality quarter queue rate reason region result scenario sector segment sentiment
    service set sex shift site skill snr source split state status stratum subset task team tier
    topic type week weekday year
    """.split()  # noqa: SIM905
)
# A few words, and no file's name.
_LABEL = re.compile(r"(?!.*\.[a-z]\w{1,3}$)[\w&+<>=%'.()/ -]{1,40}", re.I)
_MOST_WORDS = 4
_BIRTH = frozenset({"birth", "birthday", "born", "dob"})
# Labels that say nothing of anybody, such as those that sampling gives its bands.
_OURS = re.compile(
    r"|\(blank\)|other|yes|no|true|false|n/a|under {0}|{0} to {0}|{0} and over".format(r"-?[\d.]+"),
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
    labels = [value for value in values if not _OURS.fullmatch(value)]
    if not all(
        _LABEL.fullmatch(value)
        and len(value.split()) <= _MOST_WORDS
        and not is_personal(value, listed)
        for value in labels
    ):
        return False
    words = words_of(heading)
    if not labels or not _BIRTH.isdisjoint(words):
        return not labels
    if words[-1:] == ["name"]:  # as in "queue name"
        words = words[:-1] or words
    if words and words[-1] in _CATEGORIES:
        return True
    if any(word in _PRIVATE or word.removesuffix("s") in _PRIVATE for word in words_of(heading)):
        return False
    return all(_is_plain(word) for value in labels for word in words_of(value))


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
    return short or word in COMMON_WORDS
