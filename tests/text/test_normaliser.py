import random
from pathlib import Path

import pytest

from benchmarks.normaliser import read_pairs
from callbench import score
from callbench.text.numbers import say_cardinal, say_digits
from callbench.text.rules import Rules, language_note
from callbench.text.spoken import FREE_OVER_REDACTION, FREE_OVER_UNHEARD

BATCHES = sorted((Path(__file__).parent / "pairs").glob("*.tsv"))


def misjudged(path):
    return [p for p in read_pairs(path) if (score(p.reference, p.hypothesis).errors == 0) != p.same]


@pytest.mark.parametrize("path", BATCHES, ids=lambda path: path.stem)
def test_formatting_is_free_and_changes_are_not(path):
    assert misjudged(path) == []


def test_the_shared_pairs(shared):
    assert misjudged(shared / "cases" / "pairs.tsv") == []


@pytest.mark.parametrize("path", BATCHES, ids=lambda path: path.stem)
def test_either_side_may_be_the_written_one(path):
    pairs = [pair for pair in read_pairs(path) if pair.kind != "tag"]
    assert [p for p in pairs if (score(p.hypothesis, p.reference).errors == 0) != p.same] == []


@pytest.mark.parametrize("path", BATCHES, ids=lambda path: path.stem)
def test_a_real_error_beside_forgiven_formatting_costs_only_itself(path):
    pairs = [pair for pair in read_pairs(path) if pair.same and pair.kind != "tag"]
    costs = {
        (p.reference, score(f"cat {p.reference} dog", f"cap {p.hypothesis} dig").errors)
        for p in pairs
    }
    assert {cost for cost in costs if cost[1] != 2} == set()


def in_pairs(digits):
    pairs = (digits[k : k + 2] for k in range(0, len(digits), 2))
    return [w for p in pairs for w in (say_digits(p) if p[0] == "0" else say_cardinal(int(p)))]


PHONE_FORMS = [
    lambda d: d,
    lambda d: f"{d[:3]}-{d[3:6]}-{d[6:]}",
    lambda d: f"({d[:3]}) {d[3:6]} {d[6:]}",
    lambda d: f"{d[:3]}, {d[3:6]}, {d[6:]}",
    " ".join,
    lambda d: " ".join(say_digits(d)),
    lambda d: " ".join(say_digits(d)).replace("zero", "oh").replace("five five", "double five"),
    lambda d: " ".join(say_digits(d[:6]) + in_pairs(d[6:])),
]


@pytest.mark.parametrize("seed", range(15))
def test_one_wrong_digit_costs_one_in_any_form(seed):
    chance = random.Random(seed)
    said = "".join(chance.choices("0123455556789", k=7) + chance.choices("123456789", k=3))
    place = chance.randrange(10)
    heard = said[:place] + chance.choice("123456789".replace(said[place], "")) + said[place + 1 :]
    for reference in PHONE_FORMS:
        for hypothesis in PHONE_FORMS:
            pair = f"call {reference(said)} now", f"call {hypothesis(heard)} now"
            assert score(*pair).errors == 1, pair
            assert score(pair[0], f"call {hypothesis(said)} now").errors == 0, pair


@pytest.mark.parametrize(
    ("reference", "written", "spoken"),
    [
        ("nineteen ninety nine", "$19.98", "nineteen ninety eight"),
        ("ten dollars and five cents", "$10.50", "ten dollars and fifty cents"),
        ("one hundred and five", "106", "a hundred and six"),
        ("sixty two eighteen", "6219", "sixty two nineteen"),
        ("the fourteenth of May", "4 May", "the fourth of May"),
        ("nine forty", "9:14", "nine fourteen"),
        ("seven three nine one five", "7395", "seven three nine five"),
        ("A T M", "ATN", "A T N"),
        ("a twenty five dollar fee", "a $26 fee", "a twenty six dollar fee"),
    ],
)
def test_one_mistake_costs_one_in_figures_or_words(reference, written, spoken):
    assert score(reference, written).errors == score(reference, spoken).errors == 1


def test_one_utterance_can_equal_two_things_that_differ():
    assert score("nineteen ninety nine", "1999").errors == 0
    assert score("nineteen ninety nine", "$19.99").errors == 0
    assert score("1999", "$19.99").errors > 0


@pytest.mark.parametrize(
    ("tag", "free"),
    [("<inaudible>", FREE_OVER_UNHEARD), ("[card redacted]", FREE_OVER_REDACTION), ("[noise]", 0)],
)
def test_words_over_a_tag_are_free_up_to_a_bound(tag, free):
    assert score(f"it is {tag} thanks", f"it is {'word ' * 30} thanks").errors == 30 - free
    assert score(f"it is {tag} thanks", "oh it is thanks").errors == 1
    assert score(tag, "word " * 30).errors == 30 - free


def test_an_engines_own_tag_frees_nothing():
    assert score("my name is Petra", "my name is [inaudible]").errors == 1


def test_users_equivalents_are_free_in_both_directions():
    groups = [["GAAP", "gap"], ["Acme Co", "ack me company"]]
    assert score("gap at ack me company", "GAAP at Acme Co.", equivalents=groups).errors == 0
    assert score("Acme Co", "ack me company", equivalents=groups).errors == 0
    assert score("Acme Co", "gap", equivalents=groups).errors == 2


def test_the_locale_orders_day_and_month():
    assert score("the third of April 2024", "03/04/2024", locale="en-GB").errors == 0
    assert score("the third of April 2024", "03/04/2024", locale="en-US").errors > 0


@pytest.mark.parametrize(
    ("locale", "reference", "hypothesis", "errors", "words"),
    [
        ("de", "er kommt um acht", "Er kommt [Husten] acht.", 1, 4),
        ("de", "die STRASSE", "Die Straße!", 0, 2),
        ("es", "sí el año", "¿Si, el ano?", 2, 3),
        ("fr", "l'été", "L’e\u0301te\u0301", 0, 1),
        ("es", "si no", "sino", 2, 2),
        ("fr", "deux", "2", 1, 1),
        ("hi", "मुझे किताब दो", "मुझे कताब दो।", 1, 3),
        ("ru", "да конечно", "Да, конечно.", 0, 2),
        ("zh", "我 要 退款", "我要退货。", 1, 4),
        ("ar", "نعم 123", "نعم، ١٢٣", 0, 2),
        ("tr", "iyi", "İyi", 0, 1),
    ],
)
def test_other_languages_get_only_neutral_steps(locale, reference, hypothesis, errors, words):
    result = score(reference, hypothesis, locale=locale)
    assert (result.errors, result.ref_words) == (errors, words)
    assert locale in language_note(Rules(locale=locale))


def test_a_country_before_a_dollar_sign_is_said_after_the_amount():
    assert score("five US dollars", "US$5").errors == 0


def test_english_needs_no_note():
    assert language_note(Rules(locale="en_GB")) is None


def test_a_very_long_digit_run_is_still_read():
    digits = "".join(random.Random(0).choices("123456789", k=6000))
    assert score(digits, " ".join(in_pairs(digits))).errors == 0


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("I want to- can you", "i want to can you"),
        ("no- yes", "no yes"),
        ("non- refundable", "non refundable"),
        ("I was wondering- hello", "i was wondering hello"),
        ("it's- well", "it is well"),
        ("yes-- no", "yes no"),
        ("the- um the bill", "the bill"),
        ("to can- to cancel", "to to cancel"),
        ("thir- fourteen", "fourteen"),
        ("fif… fifteen", "fifteen"),
        ("I... I think", "i i think"),
    ],
)
def test_a_whole_word_before_a_dash_counts_and_a_false_start_does_not(text, counted):
    assert score(text, "").alignment.reference.tokens == counted.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("our SG&A", "our sgna"),
        ("O N E I L", "O'Neil"),
        ("mm-hmm (affirmative)", "Mm-hmm."),
        ("I ca n't", "I can't"),
        ("'cause it broke", "cause it broke"),
        ("A$5 million", "five million Australian dollars"),
        ("two thirds", "2/3rds"),
        ("one sixteenth", "1/16"),
        ("hundreds", "100s"),
        ("two to one", "2:1"),
        ("five hundred square feet", "500 sq ft"),
        ("section four", "§4"),
        ("hello", "++noise++ hello (dial tone)"),
    ],
)
def test_rarer_written_forms_are_free(one, other):
    assert score(one, other).errors == score(other, one).errors == 0


def said(digits):
    return " ".join(say_cardinal(int(digits)))


QUANTITY_FORMS = {
    "cardinal": [
        lambda d: d,
        lambda d: f"{int(d):,}",
        said,
        lambda d: said(d).replace("hundred", "hundred and"),
    ],
    "amount": [
        lambda d: f"${d[:2]}.{d[2:]}",
        lambda d: f"{d[:2]} dollars and {d[2:]} cents",
        lambda d: f"{said(d[:2])} dollars {said(d[2:])}",
    ],
    "code first": [lambda d: f"CHF {int(d):,}", lambda d: f"{said(d)} Swiss francs"],
    "identifier": [lambda d: f"SX-{d}", lambda d: "S X " + " ".join(say_digits(d))],
}


@pytest.mark.parametrize("kind", QUANTITY_FORMS)
@pytest.mark.parametrize("seed", range(10))
def test_one_wrong_digit_of_a_quantity_costs_one_whichever_side_has_figures(kind, seed):
    chance = random.Random(seed)
    right, place = "".join(chance.choices("23456789", k=4)), chance.randrange(4)
    wrong = right[:place] + chance.choice("23456789".replace(right[place], "")) + right[place + 1 :]
    for reference in QUANTITY_FORMS[kind]:
        for hypothesis in QUANTITY_FORMS[kind]:
            text = f"it is {reference(right)} now"
            assert score(text, f"it is {hypothesis(wrong)} now").errors == 1, text
            assert score(text, f"it was {hypothesis(right)} how").errors == 2, text
