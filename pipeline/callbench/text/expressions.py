"""Which spoken tokens can be part of a number, an amount, a date or a time.

`callbench.text.readings` finds other readings only among these, so an error elsewhere is final.
"""

from string import ascii_lowercase

from callbench.text import lexicon
from callbench.text.numbers import CARDINAL_WORDS, ORDINALS, REPEATS, SCALES, SMALL, TENS, ZEROS

SIGN_OF = {name: sign for sign, names in lexicon.CURRENCIES.items() for name in names[:2]}
PLURAL_OF = {names[0]: names[1] for names in lexicon.CURRENCIES.values()}
HUNDREDTHS = frozenset({"cent", "cents", "pence", "penny", "p", "paise"})
MONTHS = frozenset(lexicon.MONTHS) | {"jan", "mar", "apr"}
CLOCK_LINKS = {"past": 1, "after": 1, "to": -1, "until": -1, "before": -1, "of": -1}
# Words on one side that the other side may have written as fillers.
FILLER_LOOKALIKES = frozenset({*map(str.lower, lexicon.CAPITAL_WORDS), *lexicon.DOUBLED.values()})
ROUND_ORDINALS = {"hundredth", "thousandth", "millionth"}
_WORDY = {*FILLER_LOOKALIKES, "no", "sat", "sun", "quarter"}
LETTERS = frozenset(ascii_lowercase) - {"a", "i"}
NUMERIC = CARDINAL_WORDS | ZEROS | {*ORDINALS, *REPEATS, "point", "half", "quarter"}

# An error run can be a matter of numbers only if each side has an anchor in or beside it, and
# either both sides hold a flexible token or one holds a droppable one.
ANCHORS = frozenset(
    {*NUMERIC, *SIGN_OF, *MONTHS, "noon", "midday", "midnight", "degrees", "percent"}
) - {"quarter"}
FLEXIBLE = ANCHORS | HUNDREDTHS | LETTERS | {*lexicon.UNITS, *_WORDY}
DROPPABLE = frozenset(
    {"hundred", *SCALES, *SIGN_OF, *HUNDREDTHS, *MONTHS, *ZEROS, *REPEATS, *lexicon.UNITS}
    | {"point", "percent", "half", "quarter", "past", "twelve", "noon", "midnight", *_WORDY}
)
# Small words that can lie inside an expression, and the phrases in which they may go unsaid.
LINKS = frozenset(
    {
        "a",
        "and",
        "the",
        "of",
        "one",
        "minutes",
        "o'clock",
        "by",
        "or",
        "through",
        *CLOCK_LINKS,
        *REPEATS,
    }
)
_DAYS = {*ORDINALS, *SMALL, *TENS}
LINKED = (
    ({"hundred", *SCALES, *SIGN_OF}, {"and"}, _DAYS),
    ({"a", "one"}, {"hundred", *SCALES, *ROUND_ORDINALS, *PLURAL_OF, "half"}),
    ({"a"}, {"quarter"}, set(CLOCK_LINKS)),
    ({"by"}, {"seven"}),
    (set(REPEATS), set(ascii_lowercase)),
    (MONTHS, {"the"}),
    (_DAYS, {"o'clock"}, {"a", "p"}),
    (lexicon.WEEKDAY_FORMS, {"the"}, _DAYS),
    (_DAYS, {"of"}, MONTHS),
    ({"the"}, _DAYS, {"of", *MONTHS}),
    ({"the"}, set(TENS), _DAYS, {"of", *MONTHS}),
    ({*_DAYS, "minutes"}, set(CLOCK_LINKS) - {"to", "of"}, _DAYS),
)
