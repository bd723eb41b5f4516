import pytest
from hypothesis import given
from hypothesis import strategies as st

from callbench.agents.capture.cases import Expected
from callbench.agents.capture.ids import CHECKSUMS, fits, parse_formats
from callbench.agents.capture.policies import POLICIES, READABLE, THRESHOLD, Attempts, Decision
from callbench.agents.capture.reading import read
from callbench.agents.capture.recipes import recipes
from callbench.errors import InputError
from callbench.records import Transcript, Turn
from tests.agents.capture.rig import CLEAR, heard

FORMATS = ("AA9999",)


def value_of(text, formats=FORMATS):
    guess = read(heard(text), formats).guess
    return guess.value if guess.lead >= READABLE else None


def decide(policy, first, second=("", 0.8), **known):
    readings = (read(heard(*attempt), FORMATS) for attempt in (first, second))
    return POLICIES[policy](Attempts(*readings, Expected(FORMATS, **known)), THRESHOLD)


@pytest.mark.parametrize("spelling", ["code-words", "letters"])
def test_a_perfect_transcript_is_always_read_right(spelling):
    cases = recipes(7, spelling)
    assert [value_of(case.takes[0].text) for case in cases] == [case.value for case in cases]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("SX1185", "SX1185"),
        ("sx-1185.", "SX1185"),
        ("G AS IN GOLF X RAY ONE ONE EIGHT FIVE", "GX1185"),
        ("KILO, LIMA, 1185", "KL1185"),
        ("Yes, my reference is S for sugar, X for xylophone, double one, eighty five.", "SX1185"),
        ("B as in boy, D as in dog, eleven eighty-five, and I have 2 questions.", "BD1185"),
        ("Fox trot, and as in November, 8-0-09.", "FN8009"),
        ("Key low, Romero, won, to, for, ate.", "KR1248"),
        ("C as in Tango, 3 as in echo, 4, 3, oh, 5", "TE4305"),
        ("Tango Diaz in Delta, 7874.", "TD7874"),
        ("double B one two three four", "BB1234"),
        ("O, O, 0, 0, 1, 2", "OO0012"),
    ],
)
def test_near_misses_and_other_ways_of_saying_it_are_read(text, value):
    assert value_of(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Thank you for watching.",
        "1, 2, 3, 4, 5, 6, 7, 8",
        "Sierra, X-ray, 1, 8, 5.",
        "Sierra, X-ray, 1, 1, 8, 5, 2.",
        "E as in echo, 1, 1, 8, 5.",
        "Delta, echo, golf, 1, 1, 8, 5.",
        "SX1185 or maybe TD7874",
    ],
)
def test_a_character_too_few_or_too_many_is_no_reading(text):
    assert value_of(text) is None


def test_the_format_that_explains_the_most_is_chosen():
    formats = ("9999", "A9999", "AA9999", "**99999")
    assert [value_of(text, formats) for text in ("1185", "X-ray 1185", CLEAR)] == [
        *("1185", "X1185", "SX1185")
    ]


def test_a_word_before_the_id_is_no_further_letter():
    assert value_of("My order number is 4747, thanks.", ("9999", "A9999")) == "4747"
    assert value_of("My order number is 4747, thanks.", ("A9999",)) is None
    assert value_of("Let me look at the letter here, X 4747", ("A9999",)) == "X4747"
    assert value_of("Gravel, Novemba 6999", ("9999", "AA9999")) != "6999"
    assert value_of("ZCBEG 79.", ("AAAA99", "AAAAA99")) == "ZCBEG79"


@given(st.text(max_size=40), st.sampled_from(["A", "9*9", "AA9999"]))
def test_any_text_gives_a_guess_of_the_format(text, id_format):
    guess = read(heard(text), [id_format]).guess
    assert fits(guess.value, [id_format])
    assert guess.lead >= 0


def test_confidence_is_the_turns_or_else_the_words():
    by_word = Transcript((Turn(["a", "b"], word_confidences=[0.2, 0.6]),))
    assert read(by_word, FORMATS).confidence == pytest.approx(0.4)
    assert read(heard("a b", 0.7), FORMATS).confidence == pytest.approx(0.7)
    assert read(heard("a b", None), FORMATS).confidence is None


def test_confidence_alone_commits_what_the_format_refuses():
    short = ("Sierra, X-ray, 1, 8, 5.", 0.9)
    assert decide("confidence", short) == Decision("SX185", False)
    assert decide("format", short) == Decision(None, True)
    assert decide("format", (CLEAR, 0.4), (CLEAR, 0.5)) == Decision("SX1185", True)
    assert decide("format", (CLEAR, None)) == Decision("SX1185", False)


def test_a_check_digit_or_a_list_sends_a_wrong_id_back():
    attempts = (CLEAR, 0.9), (CLEAR.replace("5", "9"), 0.9)
    assert decide("checksum", *attempts, checksum="luhn") == Decision("SX1189", True)
    assert decide("list", *attempts, valid_ids=frozenset(["SX1189"])) == Decision("SX1189", True)
    assert decide("agreement", *attempts) == Decision(None, True)
    assert decide("agreement", attempts[0], attempts[0]) == Decision("SX1185", True)


def test_pooled_attempts_fill_gaps_cancel_and_need_backing():
    assert decide("pooled", (CLEAR, 0.9)) == Decision("SX1185", False)
    halves = ("Sierra, X-ray.", 0.6), ("1, 1, 8, 5", 0.6)
    assert decide("pooled", *halves) == Decision("SX1185", True)
    assert decide("pooled", (CLEAR, 0.4), (CLEAR, 0.4)) == Decision("SX1185", True)
    assert decide("pooled", (CLEAR, 0.4), halves[0]) == Decision(None, True)
    assert decide("pooled", (CLEAR, 0.4), (CLEAR.replace("8", "2"), 0.9)) == Decision(None, True)
    assert decide("pooled", ("SX1185", 0.9), ("FX1185", 0.9)) == Decision(None, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [("luhn", "79927398713"), ("luhn", "US0378331005"), ("iban", "GB82WEST12345698765432")],
)
def test_checksums_pass_published_examples_and_catch_a_changed_digit(name, value):
    assert CHECKSUMS[name](value)
    assert not CHECKSUMS[name](value[:-3] + "9" + value[-2:])


def test_formats_are_tidied_or_refused():
    assert parse_formats(["aa-99 99", "AA9999"]) == FORMATS
    with pytest.raises(InputError, match="Write A for each letter"):
        parse_formats(["LLDDDD"])
