"""Error counts, which add up across channels and calls."""

from collections.abc import Iterable
from dataclasses import dataclass

# (op, ref_start, ref_end, hyp_start, hyp_end), where op is one of:
#   "equal"     the same tokens, one against one
#   "forgiven"  one utterance written two ways; the sides may differ in length, or one be empty
#   "replace"   a substitution for each reference token; one against one, except that a wrong
#               digit may face more or fewer tokens ("eighteen" against "one nine")
#   "delete"    a deletion for each reference token
#   "insert"    an insertion for each hypothesis token
Step = tuple[str, int, int, int, int]


@dataclass(frozen=True, slots=True)
class ErrorCounts:
    ref_words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float | None:
        """None for an empty reference, which leaves nothing to divide by."""
        return self.errors / self.ref_words if self.ref_words else None

    def __add__(self, other: "ErrorCounts") -> "ErrorCounts":
        return ErrorCounts(
            self.ref_words + other.ref_words,
            self.substitutions + other.substitutions,
            self.deletions + other.deletions,
            self.insertions + other.insertions,
        )


def count_errors(ref_words: int, steps: Iterable[Step]) -> ErrorCounts:
    substitutions = deletions = insertions = 0
    for op, ref_start, ref_end, hyp_start, hyp_end in steps:
        if op == "equal":
            continue
        if op == "replace":
            substitutions += ref_end - ref_start
        elif op == "delete":
            deletions += ref_end - ref_start
        elif op == "insert":
            insertions += hyp_end - hyp_start
    return ErrorCounts(ref_words, substitutions, deletions, insertions)
