"""Recall and precision on the user's keywords, and where the user's names stand."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from callbench.records import Transcript
from callbench.scoring.alignment import Alignment
from callbench.scoring.prepared import Prepared, prepare
from callbench.scoring.vocabulary import TOKEN_OF
from callbench.text.phrases import Occurrence, Phrases
from callbench.text.rules import Rules
from callbench.text.word_classes import FUNCTION_WORDS

_MAX_ACRONYM = 3  # letters, as in "IT", "US" and "WHO"


class KeywordCounts(NamedTuple):
    """Recall is `matched / reference`, and precision is `matched / hypothesis`."""

    reference: int = 0
    hypothesis: int = 0
    matched: int = 0


class Finder:
    """Finds a list of phrases in a transcript."""

    def __init__(self, phrases: Sequence[str], rules: Rules) -> None:
        self._phrases = Phrases(
            phrases, lambda text: prepare(Transcript.from_text(text), rules).codes
        )
        forms = self._phrases.forms
        # Only its capitals tell "I.T." from "it", or "A&T" from "at".
        self._acronyms = {
            form
            for form, phrase in forms.items()
            if phrase.isupper()
            and sum(map(str.isalpha, phrase)) <= _MAX_ACRONYM
            and FUNCTION_WORDS.issuperset(TOKEN_OF[code] for code in form)
        }
        alone, firsts, seconds = (
            re.escape("".join(sorted(codes)))
            for codes in (
                {form for form in forms if len(form) == 1},
                {form[0] for form in forms},
                {form[1] for form in forms if len(form) > 1},
            )
        )
        # The first two tokens rule out nearly every position without leaving C.
        either = [f"(?<=[{alone}])"] * bool(alone) + [f"(?=[{seconds}])"] * bool(seconds)
        self._start = re.compile(f"[{firsts}](?:{'|'.join(either)})" if forms else "(?!)")

    def find(self, side: Prepared) -> list[Occurrence]:
        codes = side.codes
        found = self._phrases.find(codes, map(re.Match.start, self._start.finditer(codes)))
        return [
            occurrence
            for occurrence in found
            if codes[occurrence.start : occurrence.end] not in self._acronyms
            or side.words[side.word_index(occurrence.start)][:2].isupper()
        ]


class Finders(NamedTuple):
    names: Finder | None
    keywords: Finder | None


@lru_cache(maxsize=8)
def finders(rules: Rules) -> Finders:
    return Finders(
        *(
            Finder(listed, rules.fair) if listed else None
            for listed in (rules.names, rules.keywords)
        )
    )


def count_keywords(
    alignment: Alignment, said: Sequence[Occurrence], finder: Finder
) -> Mapping[str, KeywordCounts]:
    """A keyword is matched where it was said, not anywhere in the call."""
    matched: Counter[str] = Counter()
    missed = []
    for occurrence in said:
        if alignment.ref_correct(occurrence.start, occurrence.end):
            matched[occurrence.phrase] += 1
        else:
            missed.append(occurrence)
    # What was heard with no error is what was said, however it was written, and is counted above.
    doubtful: dict[str, list[Occurrence]] = {}
    for occurrence in finder.find(alignment.hypothesis):
        if not alignment.hyp_correct(occurrence.start, occurrence.end):
            doubtful.setdefault(occurrence.phrase, []).append(occurrence)
    for occurrence in missed:
        if others := doubtful.get(occurrence.phrase):
            start, end = alignment.hyp_span(occurrence.start, occurrence.end)
            # The same keyword in another form, such as the possessive.
            if twin := next((o for o in others if o.start <= end and o.end >= start), None):
                others.remove(twin)
                matched[occurrence.phrase] += 1
    reference = Counter(occurrence.phrase for occurrence in said)
    return {
        phrase: KeywordCounts(
            reference[phrase], matched[phrase] + len(doubtful.get(phrase, ())), matched[phrase]
        )
        for phrase in {**reference, **doubtful}
    }
