"""`callbench.score`: the errors between two running texts, for use from Python."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from callbench.errors import InputError, suggestion
from callbench.records import Transcript
from callbench.scoring.alignment import Alignment, align, prepare
from callbench.text.rules import Rules


@dataclass(frozen=True, slots=True, repr=False)
class Score:
    """The result of `callbench.score`. Rates are None for an empty reference."""

    alignment: Alignment

    @property
    def errors(self) -> int:
        return self.alignment.counts.errors

    @property
    def ref_words(self) -> int:
        return self.alignment.counts.ref_words

    @property
    def substitutions(self) -> int:
        return self.alignment.counts.substitutions

    @property
    def deletions(self) -> int:
        return self.alignment.counts.deletions

    @property
    def insertions(self) -> int:
        return self.alignment.counts.insertions

    @property
    def wer(self) -> float | None:
        return self.alignment.counts.wer

    @property
    def cer(self) -> float | None:
        chars = self.alignment.reference.chars
        return self.alignment.char_errors / chars if chars else None

    def __repr__(self) -> str:
        return f"Score(errors={self.errors}, ref_words={self.ref_words}, wer={self.wer})"


def score(
    reference: str,
    hypothesis: str,
    *,
    normaliser: Literal["fair", "plain"] = "fair",
    locale: str = "en-US",
    equivalents: Iterable[Iterable[str]] = (),
) -> Score:
    """Score two running texts. `equivalents` are groups of phrases that count as the same."""
    if normaliser not in ("fair", "plain"):
        raise InputError(
            f"No normaliser '{normaliser}'. {suggestion(normaliser, ['fair', 'plain'])}"
        )
    groups = list(equivalents)
    if any(isinstance(group, str) for group in groups):
        raise InputError("Give equivalents as groups, such as [['Acme', 'Ack me']].")
    rules = Rules(normaliser, locale, tuple(map(tuple, groups)))
    sides = (prepare(Transcript.from_text(text), rules) for text in (reference, hypothesis))
    return Score(align(*sides))
