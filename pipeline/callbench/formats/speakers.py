"""Speaker labels as people type them, judged on the evidence of the whole file.

A label that stays in counts as a word, and speech that is taken for a label is lost. So a role such
as "Agent:" is a label anywhere, a name only where the file has labels, and other words hardly ever.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from callbench.formats.clocks import STAMP, timestamps
from callbench.formats.names import Likeness, likeness
from callbench.text.common_words import COMMON_WORDS

_WORD = r"[\w#+][\w\u0300-\u036f.'’#&/@-]{0,29}"
_NAME = rf"(?P<name>{_WORD}(?:(?:,| -)? {_WORD}){{0,4}}?)"
# A line number, or a date and time in any form.
_FIGURES = r"[\[(]?\d[\d\s:.,/T\])>–-]{0,40}(?<=\s)(?:[AaPp][Mm][\])]?,?(?: -)? )?(?=[^\W\d]|[*\[])"
# Bullets, captioners' arrows, Markdown and brackets may surround a name.
_OPEN = rf"(?:(?:>>|[-–•>]) ?|{_FIGURES})?[*_]{{0,2}}[\[(<]?"
_CLOSE = r"[\])>]?[*_]{0,2}(?: ?[(\[][^\W\d][^()\[\]:]{0,30}[)\]])?"
_COLON = r"(?:(?<!\d)[:：]|[:：](?!\d)){1,2}(?!//)[*_]{0,2}"
# The forms that a label takes.
_FORMS = {
    "timed": rf"{_OPEN}{_NAME}{_CLOSE}(?P<gap> [-–|@] | at |,?\s{{1,2}}|(?=[\[(]))"
    rf"(?P<stamp>{STAMP.pattern})[*_]{{0,2}}(?P<colon> ?:)?",
    "colon": rf"{_OPEN}(?:SPEAKER: (?=(?:S\d+|UU)$))?{_NAME}{_CLOSE}"
    rf"(?: ?{_COLON}|(?<=SPEAKER: ..)$|(?<=SPEAKER: ...)$)",
    "bracketed": rf"(?:\[|\(|<|\*\*){_NAME}(?:\]|\)|>|\*\*)(?!\S)",
    "loose": rf"{_NAME}(?P<gap> ?;| ?[-–—>|=]{{1,2}}(?= )| ?\t|  |[.)](?= ))"
    r"(?! ?[A-Z](?:\.|\s?[-–]|$))",  # not a word being spelled out
    "alone": rf"{_NAME}(?<![.-])$",
    # A code such as D or S1 with its colon forgotten, before a sentence.
    "bare": r"(?P<name>[B-HJ-NP-Z]|[A-Z]{1,3}\d) (?=[A-Z][A-Za-z'’]|I )",
}
_PATTERNS = {form: re.compile(pattern) for form, pattern in _FORMS.items()}
_INLINE_COLON = re.compile(_COLON)
_SENTENCE_END = tuple('.?!…])"”')
_DETERMINERS = {"a", "an", "the", "my", "your", "our", "their", "this", "that", "another", "dear"}
_MAX_NAME_CHARACTERS = 60
_WIDE_GAPS = ("  ", "\t")

# Hard-wrapped turns leave most lines without a label, but seldom more than three in four.
_LABELLED_SHARE = 0.25
# Weaker forms of label must open this share of the lines.
_DENSE_SHARE = 0.5


class Label(NamedTuple):
    name: str
    end: int  # where the speech starts
    form: str
    likeness: Likeness
    gap: str = ""  # what follows the name
    stamp: str = ""

    @property
    def key(self) -> str:
        return self.name.casefold()


def candidates(line: str) -> Iterator[Label]:
    """What could be the line's label, if the rest of the file agrees."""
    for form, pattern in _PATTERNS.items():
        if (match := pattern.match(line)) and (like := likeness(match["name"])):
            parts = match.groupdict()
            name, gap, stamp = match["name"].strip("_"), parts.get("gap"), parts.get("stamp")
            kind = "colon" if parts.get("colon") else form
            yield Label(name, match.end(), kind, like, gap or "", stamp or "")


def find_labels(lines: Sequence[str]) -> dict[int, Label]:
    """The labels that open lines, by line."""
    forms: dict[str, dict[int, Label]] = {form: {} for form in _FORMS}
    for i, line in enumerate(lines):
        for label in candidates(line):
            forms[label.form].setdefault(i, label)
    if not any(forms.values()):
        return {}
    found = _with_time(forms["timed"], lines) | _with_colon(forms["colon"], lines)
    if not found:
        found = _headings(forms["alone"], lines)
    found = {i: x for i, x in forms["bracketed"].items() if x.likeness is Likeness.ROLE} | found
    if not found:
        found = _habitual(forms["bracketed"], lines) or _habitual(forms["loose"], lines)
    # Slips, such as "D;" in a file of "D:".
    known = {label.name for label in found.values()}
    dense = len(found) >= _DENSE_SHARE * len(lines)
    for form in ("bracketed", "loose", "bare"):
        for i, label in forms[form].items():
            # "A. Smith" and "I - I think" are speech, unless nearly every line has a label.
            if label.name in known and (dense or form == "bracketed" or ";" in label.gap):
                found.setdefault(i, label)
    return found


def _with_colon(labels: Mapping[int, Label], lines: Sequence[str]) -> dict[int, Label]:
    counts = Counter(label.key for label in labels.values())
    named = {i: label for i, label in labels.items() if label.likeness >= Likeness.NAME}
    speakers = {label.key for label in named.values()}
    regulars = {key for key in speakers if counts[key] > 1}
    has_labels = len(named) > 1 and (
        0 in named or len(regulars) > 1 or len(named) >= _LABELLED_SHARE * len(lines)
    )
    dense = len(counts) > 1 and len(labels) >= _DENSE_SHARE * len(lines)
    lower_case = sum(label.name[:1].islower() for label in labels.values()) > len(labels) / 2

    capitals = sum(_first_letter(x, lines[i]).isupper() for i, x in named.items()) > len(named) / 2

    def is_label(i: int, label: Label) -> bool:
        recurs = counts[label.key] > 1
        if label.likeness is Likeness.ROLE:
            # One "B:" among named speakers is an item in a list.
            spelled_out = len(regulars) > 1 and all(len(key) > 1 for key in regulars)
            return recurs or len(label.name) > 1 or not spelled_out
        if label.likeness is Likeness.NAME:
            if recurs or label.stamp:
                return has_labels or bool(label.stamp)
            # Where turns start with a capital, "Shipping: five pounds" is within one.
            extra = len(speakers) > 2 and " " not in label.name and i > 0
            mid_sentence = capitals and extra and _first_letter(label, lines[i]).islower()
            opens = i == 0 and label.key not in COMMON_WORDS
            return (has_labels or opens) and not mid_sentence
        if label.likeness is Likeness.LOWER_CASE:
            short = " " not in label.name or len(speakers) < 2
            return label.key in speakers or (dense and short and (recurs or lower_case))
        # "Bank:" or "Question:", in a file that would otherwise lack a second party.
        main = recurs and counts[label.key] >= _LABELLED_SHARE * len(labels)
        return dense and main and len(speakers) < 2

    return {i: label for i, label in labels.items() if is_label(i, label)}


def _first_letter(label: Label, line: str) -> str:
    return line[label.end :].lstrip()[:1]


def _with_time(labels: Mapping[int, Label], lines: Sequence[str]) -> dict[int, Label]:
    """Labels such as "Jane Doe  0:03", with no colon."""
    counts = Counter(label.key for label in labels.values())
    stamped = timestamps({i: label.stamp for i, label in labels.items()}, len(lines))

    def is_label(i: int, label: Label) -> bool:
        heading = label.end == len(lines[i]) and i + 1 < len(lines) and i + 1 not in labels
        set_apart = label.gap in _WIDE_GAPS and (
            heading or lines[i].startswith(_WIDE_GAPS, label.end)
        )
        if label.likeness is Likeness.ROLE:
            return i in stamped or heading or set_apart
        if label.likeness is Likeness.NAME and (set_apart or (heading and i in stamped)):
            return i in stamped or heading
        return i in stamped and counts[label.key] > 1 and (heading or len(labels) == len(lines))

    return {i: label for i, label in labels.items() if is_label(i, label)}


def _headings(labels: Mapping[int, Label], lines: Sequence[str]) -> dict[int, Label]:
    """Names on lines of their own. A caller may also just say "agent", or a name."""
    counts = Counter(label.key for label in labels.values())
    found = {
        i: label
        for i, label in labels.items()
        if i + 1 < len(lines)
        and (
            (label.likeness is Likeness.ROLE and len(label.name) > 1 and not label.name.islower())
            or (label.likeness >= Likeness.NAME and counts[label.key] > 1)
        )
    }
    numbered = all(label.name[-1].isdigit() for label in found.values())
    several = len({label.key for label in found.values()}) > 1
    spaced = sum(i + 1 in found for i in found) <= _LABELLED_SHARE * len(found)
    regular = 0 in found or len(found) >= _LABELLED_SHARE * len(lines)
    return found if spaced and regular and (several or numbered) else {}


def _habitual(labels: Mapping[int, Label], lines: Sequence[str]) -> dict[int, Label]:
    """Labels in a form that speech has too, such as "Agent - hello", where it is the file's way."""
    counts = Counter((label.key, label.gap) for label in labels.values())
    found = {
        i: label
        for i, label in labels.items()
        if (label.likeness is Likeness.ROLE and len(label.name) > 1)
        or (label.likeness >= Likeness.NAME and counts[label.key, label.gap] > 1)
        or (label.name == "A" and counts["q", label.gap] > 0)
        if label.gap != "." or label.name in ("Q", "A")  # as court reporters write
    }
    several = len({label.key for label in found.values()}) > 1
    return found if several and len(found) >= _DENSE_SHARE * len(lines) else {}


def split_inline(speech: str, known: set[str]) -> Iterator[tuple[str | None, str]]:
    """Speech cut at labels in mid-line, each part with its speaker. The first part has none.

    `known` holds the names that open lines. New names count only after the end of a sentence.
    """
    speaker, start = None, 0
    for colon in _INLINE_COLON.finditer(speech):
        window = speech[max(start, colon.start() - _MAX_NAME_CHARACTERS) : colon.start()]
        if name := _inline_name(window, known):
            yield speaker, speech[start : colon.start() - len(name)]
            speaker, start = name, colon.end()
    yield speaker, speech[start:]


def _inline_name(window: str, known: set[str]) -> str | None:
    """The name that the text before a colon ends with."""
    for word in re.finditer(r"(?<![\w'’-])\w", window):
        before, name = window[: word.start()], window[word.start() :]
        after_sentence = not before.strip() or before.rstrip().endswith(_SENTENCE_END)
        # "vitamin D: low" and "I told the Agent: no" are speech.
        after_word = len(name) > 1 and "".join(before.split()[-1:]).lower() not in _DETERMINERS
        if name in known and (after_sentence or after_word):
            return name
        # Only a conversation typed on one line has a party who never opens a line.
        if len(known) > 1 or name.islower() != min(known).islower():
            continue
        like = likeness(name) if _PATTERNS["alone"].match(name) else Likeness.SPEECH
        if like is Likeness.ROLE and (after_sentence or after_word):
            return name
        if like is Likeness.NAME and after_sentence and before.strip():
            return name
    return None
