"""An engine's measured confusions, by the word and by the kind of word."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping

from callbench.text.lexicon import MONTHS, WEEKDAYS
from callbench.text.numbers import ORDINALS, SCALES, SMALL, TENS

# Spoken tokens, what the engine wrote for them, and how often.
Confusions = Mapping[str, Counter[str]]
# For each kind of word, the confusions of its single words: (said, heard), and how often.
Kinds = Mapping[str, Counter[tuple[str, str]]]

NAME = "name"
# Words that can take each other's place in a value and leave it of much the same size.
KIND_OF = {
    word: kind
    for kind, words in {
        "digit": [word for word, value in SMALL.items() if value < 10],
        "two digits": [*(word for word, value in SMALL.items() if value >= 10), *TENS],
        "scale": ["hundred", *SCALES],
        "ordinal": list(ORDINALS),
        "weekday": list(WEEKDAYS),
        "month": [month for month in MONTHS if month not in ("may", "march")],
    }.items()
    for word in words
}


def by_kind(confusions: Confusions, names: Container[str]) -> Kinds:
    kinds: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for said, written in confusions.items():
        if kind := KIND_OF.get(said):
            # "Too" for "two" owes everything to that word's sound, and does less harm there.
            usable = [heard for heard in written if heard in KIND_OF or not heard]
        else:
            kind, usable = NAME, [heard for heard in written if heard and said in names]
        for heard in usable:
            kinds[kind][said, heard] = written[heard]
    return dict(kinds)
