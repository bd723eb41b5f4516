"""Plain text, with any speaker labels and timestamps that people type."""

import re
from collections.abc import Mapping, Sequence

from callbench.formats.clocks import BRACKETED, STAMP, UNSPOKEN, span_s, timestamps
from callbench.formats.names import FIELDS, Likeness
from callbench.formats.speakers import Label, candidates, find_labels, split_inline
from callbench.formats.text_tables import without_columns
from callbench.records import Transcript, Turn

# A single line with none of these has neither a label nor a timestamp.
_MARKS = re.compile(r"[:：\n\[(<*\t>]")
_WIDE_GAP = re.compile(r"\s{2,}")
_LEADING_STAMP = re.compile(
    rf"[*_]{{0,2}}((?>{STAMP.pattern}))(?! ?[AaPp]\.?[Mm]\b)[*_]{{0,2}}(?: ?[-–—|:](?!\S))?\s*"
)
# What follows a time that was spoken.
_PREDICATE = re.compile(r"(?:is|was|will|would|works|suits|sounds|or|to|until|in|on|at|then)\b")
_SPOKEN_ASIDE = re.compile(r"\([1-9]\d?:\d\d(?: ?[AaPp][Mm])?\)")
_FIELD = "|".join(sorted(FIELDS))
# Above the first label: a field such as "Call date: ...", a title, or the audio file's name.
_HEADER = re.compile(
    rf"[*_]*+(?:\w+ )?(?:{_FIELD})(?: \w++)?[*_]*+ ?:.*|#+ .*"
    r"|\S+\.(?:wav|mp3|m4a|flac|mp4)|audio file"
    r"|(?:\S+ ){0,3}transcript(?:ion)?\b.{0,60}(?<![.?!])"
    r"|(?:call|recording|interview) (?:no\.? |#)?\S*\d.{0,40}|[-=_*]{3,}",
    re.I,
)
_DETAIL = re.compile(r"[\w #/]{1,30}:(?:\s+\S+){1,4}(?<![.?!])")
_BLOCK_END = re.compile(r"\n[-=_* \t]*\n")
_MAX_COVER_CHARACTERS = 2000
_FOOTER = re.compile(
    r"\W*+(?:transcribed (?:by|with):? \S++(?: (?-i:[A-Z&])\S*+){0,4}"
    r"|end of (?:transcript|recording|audio|file))\W*",
    re.I,
)


def parse(text: str, source: str) -> Transcript:
    text = text.strip()
    if not _MARKS.search(text):
        return Transcript.from_text(text)
    text = text.replace("\xa0", " ")
    if "\n" in text:
        text = without_columns(text, source)
    rows = _without_cover(text).splitlines()
    lines = [_WIDE_GAP.sub("  ", line) for line in map(str.strip, rows) if line]
    stamps = _take_stamps(lines, range(len(lines)))
    # A timestamp on a line of its own belongs to the next line.
    stamps = {i + (not lines[i]): stamp for i, stamp in reversed(stamps.items())}
    kept = [i for i, line in enumerate(lines) if line]
    stamps = {place: stamps[i] for place, i in enumerate(kept) if i in stamps}
    lines = [lines[i] for i in kept]

    labels = find_labels(lines)
    for i, label in labels.items():
        lines[i] = lines[i][label.end :].lstrip()
    stamps |= {i: label.stamp for i, label in labels.items() if label.stamp}
    stamps = _take_stamps(lines, sorted(labels), after_labels=True) | stamps
    if labels:
        for i in range(min(labels)):
            lines[i] = "" if _HEADER.fullmatch(lines[i]) else lines[i]
        while len(lines) - 1 not in labels and _FOOTER.fullmatch(lines[-1]):
            lines.pop()
    return Transcript(_turns(lines, labels, stamps))


def _without_cover(text: str) -> str:
    """Without an opening block of details, where even "Agent: Jane Doe" is not speech."""
    end = _BLOCK_END.search(text, 0, _MAX_COVER_CHARACTERS)
    if not end:
        return text
    rows = [row.strip() for row in text[: end.start()].split("\n")]
    others = [row for row in rows if not _HEADER.fullmatch(row)]
    is_cover = len(rows) - len(others) > 1 and all(map(_DETAIL.fullmatch, others))
    # A cover gives each detail once, while speakers take several turns.
    once_each = len({row.partition(":")[0] for row in rows}) == len(rows)
    return text[end.end() :] if is_cover and once_each else text


def _take_stamps(
    lines: list[str], among: Sequence[int], after_labels: bool = False
) -> dict[int, str]:
    """Remove the timestamps that open some lines, and return them by line."""
    matches = {i: match for i in among if (match := _LEADING_STAMP.match(lines[i]))}
    if not matches:
        return {}
    stamped = timestamps({i: match[1] for i, match in matches.items()}, len(among))
    spoken = sum(bool(_PREDICATE.match(lines[i], matches[i].end())) for i in stamped)
    only_a_time = len(lines) == 1 and matches[0].end() == len(lines[0])
    # Answers often start with a time, so after labels only a habit marks timestamps.
    occasional = after_labels and len(stamped) - spoken <= len(among) / 2
    if spoken >= len(stamped) / 2 or only_a_time or occasional:
        stamped = {i for i in stamped if UNSPOKEN.match(matches[i][1])}
    stamps = {}
    for i, match in matches.items():
        rest = lines[i][match.end() :]
        if i in stamped or _is_labelled(rest):
            stamps[i], lines[i] = match[1], rest
    return stamps


def _unless_spoken(stamp: re.Match[str]) -> str:
    return stamp[0] if _SPOKEN_ASIDE.fullmatch(stamp[0]) else " "


def _is_labelled(line: str) -> bool:
    return any(x.form == "colon" and x.likeness >= Likeness.NAME for x in candidates(line))


def _turns(
    lines: Sequence[str], labels: Mapping[int, Label], stamps: Mapping[int, str]
) -> list[Turn]:
    """A turn for each label or timestamp, or else for each line."""
    known = {label.name for label in labels.values()}
    round_stamps = any(stamp.startswith("(") for stamp in stamps.values())
    turns: list[Turn] = []
    words: list[str] = []
    speaker = None
    for i, line in enumerate(lines):
        if i in labels or i in stamps or speaker is None:
            speaker = labels[i].name if i in labels else speaker
            start_s, end_s = span_s(stamps.get(i, ""))
            if turns and not words and start_s is None:  # a heading, with its time
                start_s, end_s = turns[-1].start_s, turns[-1].end_s
            turns.append(Turn(words := [], None, speaker, start_s, end_s))
        speech = BRACKETED.sub(" " if round_stamps else _unless_spoken, line)
        for name, part in split_inline(speech, known) if known else [(None, speech)]:
            if name:
                turns.append(Turn(words := [], None, speaker := name))
            words += part.split()
    return [turn for turn in turns if turn.words]
