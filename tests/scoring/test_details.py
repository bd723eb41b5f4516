import csv
from collections import namedtuple
from itertools import chain
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callbench.records import Transcript, Turn
from callbench.scoring.alignment import align, prepare
from callbench.scoring.columns import word_rows
from callbench.scoring.counts import ErrorCounts
from callbench.scoring.details import KeywordCounts, Polarity, SlotCounts, word_details
from callbench.scoring.stack import Stack
from callbench.text.rules import Rules


def compare(reference, hypothesis, **settings):
    sides = (
        prepare(Transcript.from_text(side) if isinstance(side, str) else side, Rules(**settings))
        for side in (reference, hypothesis)
    )
    alignment = align(*sides)
    return alignment, by_call([alignment])[0]


Confusion = namedtuple("Confusion", "reference hypothesis word_class safe")


def by_call(alignments):
    """The details of each alignment, worked out in one stack."""
    found = word_details(Stack(alignments))

    def own(rows, owner):
        columns = [column.to_pylist() for column in rows.columns.values()]
        return [row for at, *row in zip(rows.owner, *columns, strict=True) if at == owner]

    return [
        SimpleNamespace(
            slots=found.slots and found.slots[at],
            keywords=found.keywords[at],
            polarity=found.polarity and Polarity(*chain(*own(found.polarity, at))),
            classes=found.classes and {k: ErrorCounts(*n) for k, *n in own(found.classes, at)},
            confusions={Confusion(*pair): count for *pair, count in own(found.confusions, at)},
        )
        for at in range(len(alignments))
    ]


def details(reference, hypothesis, **settings):
    return compare(reference, hypothesis, **settings)[1]


RIGHT = SlotCounts(1)
LOST = SlotCounts(1, deleted=1)
BROKEN = SlotCounts(1, substituted=1)
VALID = SlotCounts(1, substituted=1, other_valid=1)


@pytest.mark.parametrize("normaliser", ["fair", "plain"])
@pytest.mark.parametrize(
    ("reference", "hypothesis", "wanted"),
    [
        ("it is forty two dollars and fifty cents", "It is $42.50.", {"amount": RIGHT}),
        ("I can pay fifteen dollars", "I can pay $50.", {"amount": VALID}),
        ("it is forty pounds", "It is $40.", {"amount": VALID}),
        ("it is twenty dollars", "it is minus twenty dollars", {"amount": VALID}),
        ("it is twenty dollars", "it is twenty dollars and five cents", {"amount": VALID}),
        ("it is minus twenty dollars", "It is $20.", {"amount": VALID}),
        ("you get 10% back", "you get $10 back", {"percent": BROKEN}),
        ("I sent forty dollars today", "I sent today", {"amount": LOST}),
        ("I sent it today", "I sent $40 today", {"amount": SlotCounts(inserted=1)}),
        ("book the fourteenth", "Book the 4th.", {"date": VALID}),
        ("on February thirteenth", "on February 30th", {"date": BROKEN}),
        ("on June ninth", "on July 9th", {"date": VALID}),
        ("come at seven a m", "Come at 7 PM.", {"time": VALID}),
        ("come at seven", "Come at 7 PM.", {"time": VALID}),
        ("the code is four eight one six", "The code is 4186.", {"digits": VALID}),
        ("the code is oh oh four four one", "The code is 441.", {"digits": BROKEN}),
        ("the code is four eight one six", "The code is 48166.", {"digits": BROKEN}),
        ("the reference is S X one one eight five", "The reference is FX1185.", {"id": VALID}),
        # An error nearby that leaves the value as it was.
        ("the code is 412", "the cold is 412", {"digits": RIGHT}),
        ("the cold is 412", "the code is 412", {}),
        ("the code is 412", "the cold is 413", {"digits": VALID}),
        ("it is M for Mike four four one", "it is M for Mark four four one", {"id": RIGHT}),
        ("on the third of May", "on a third off May 3rd", {"date": RIGHT}),
        ("pay $5 or pay $6", "pay $6 or pay $5", {"amount": SlotCounts(2, 2, other_valid=2)}),
        ("it was $10 million in all", "it was ten million in all", {"amount": RIGHT}),
        ("it was ten million in all", "it was $10 million in all", {}),
        ("it was $10 million in all", "it was two million in all", {"amount": VALID}),
        ("I sent forty dollars today", "I sent forty today", {"amount": BROKEN}),
        ("I sent $40 today", "I sent forty collars today", {"amount": BROKEN}),
        ("I sent $40 today", "I sent forty pounds today", {"amount": VALID}),
        ("pay $5 then $5 then $7", "pay $5 then then $7", {"amount": SlotCounts(3, deleted=1)}),
        ("the fee is one fifty", "The fee is $150.", {"amount": SlotCounts(ambiguous=1)}),
        ("the fee is one fifty", "The fee is $9.", {"amount": SlotCounts(ambiguous=1)}),
        ("the fee is $1.50", "the fee is one fifty", {"amount": RIGHT}),
        ("the card is [redacted] thanks", "the card is 4111 1111 thanks", {}),
        ("pay $5 on May 2nd", "", {"amount": LOST, "date": LOST}),
    ],
)
def test_what_became_of_each_slot(reference, hypothesis, wanted, normaliser):
    assert details(reference, hypothesis, normaliser=normaliser).slots == wanted


@pytest.mark.parametrize(
    ("reference", "figures", "words"),
    [
        ("up 30 to $40 million", "up 35 to $40 million", "up thirty five to forty million dollars"),
        ("it is $3.60 now", "it is $3 68 cents now", "it is three dollars sixty eight cents now"),
        ("we grew in 2020 too", "we grew in 20 21 too", "we grew in twenty twenty one too"),
        ("in June 2018", "in June 2000 and 19", "in June two thousand and nineteen"),
        ("a 5% rise", "a 5 point 5% rise", "a five point five percent rise"),
    ],
)
def test_an_engine_fares_the_same_in_figures_and_in_words(reference, figures, words):
    assert details(reference, figures).slots == details(reference, words).slots


def test_names_are_slots():
    names = ("Ann Lee", "Dan Lee")
    assert details("ask Ann Lee now", "ask Dan Lee now", names=names).slots == {"name": VALID}
    assert details("ask Ann Lee now", "ask Anneli now", names=names).slots == {"name": BROKEN}
    assert details("ask Ann Lee now", "ask now", names=names).slots == {"name": LOST}


def test_a_read_back_by_the_other_speaker_is_a_slot_of_its_own():
    turns = [Turn(["four", "one", "two", "six"], speaker=speaker) for speaker in "AB"]
    assert details(Transcript(turns), "4126 4127").slots["digits"][:2] == (2, 1)


def test_equivalent_pairs_never_yield_a_slot_error_or_a_flip(shared):
    with (shared / "cases" / "pairs.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in (row for row in rows if row["verdict"] == "same"):
        sides = [row["reference"], row["hypothesis"]]
        # With an error further on, so that the slots are really compared.
        for said, heard in (sides, sides[::-1]):
            found = details(f"{said} thanks for calling", f"{heard} thanks for falling")
            assert not any(counts.errors for counts in found.slots.values()), row
            assert not any(counts.inserted for counts in found.slots.values()), row
            assert found.polarity.to_positive == found.polarity.to_negative == 0, row


FORMS = [
    ("nineteen ninety nine", "$19.99", "1999"),
    ("nine forty", "9:40", "940"),
    ("double five eight two", "5582", "55 82"),
    ("March third", "March 3rd"),
    ("ten percent", "10%"),
    ("I can't", "I cannot"),
    *[(word,) for word in ("the code is", "at", "it costs", "and", "Ann", "no", "yes", "thanks")],
]
PHRASES = st.sampled_from([phrase for forms in FORMS for phrase in forms])
TEXTS = st.lists(PHRASES, max_size=8).map(" ".join)
RESPELLED = st.sampled_from(FORMS).flatmap(lambda f: st.tuples(st.just(f[0]), st.sampled_from(f)))


@given(st.lists(RESPELLED, min_size=1, max_size=6))
def test_sides_that_the_normaliser_calls_equal_have_no_slot_error(pairs):
    alignment, found = compare(*(" then ".join(side) for side in zip(*pairs, strict=True)))
    assert alignment.counts.errors or not any(counts.errors for counts in found.slots.values())


@given(TEXTS, TEXTS, st.sampled_from(["fair", "plain"]))
def test_counts_add_up(reference, hypothesis, normaliser):
    settings = {"normaliser": normaliser, "names": ("Ann",), "keywords": ("the code", "thanks")}
    alignment, found = compare(reference, hypothesis, **settings)
    assert sum(found.classes.values(), ErrorCounts()) == alignment.counts
    perfect = details(reference, reference, **settings).slots
    for kind, counts in found.slots.items():
        assert counts.other_valid <= counts.substituted <= counts.judged - counts.deleted
        assert counts.judged == perfect.get(kind, SlotCounts()).judged
    assert all(k.matched <= min(k.reference, k.hypothesis) for k in found.keywords.values())


def test_keywords_match_only_where_they_were_said():
    found = details(
        "cancel my direct debit and send me a voice mail about the refund today please",
        "Council my Direct Debit's and send me a voicemail about the cancel today please",
        keywords=("cancel", "Direct Debit", "voice mail", "refund", "unsaid"),
    )
    assert found.keywords == {
        "cancel": KeywordCounts(1, 1, 0),
        "Direct Debit": KeywordCounts(1, 1, 1),
        "voice mail": KeywordCounts(1, 1, 1),
        "refund": KeywordCounts(1, 0, 0),
    }


def test_an_acronym_is_not_the_small_word_that_it_spells():
    found = details("ask IT if it is at A&T", "ask it if he is it A&T", keywords=("IT", "A&T"))
    assert found.keywords == {"IT": KeywordCounts(1, 1, 1), "A&T": KeywordCounts(1, 1, 1)}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "flips"),
    [
        ("I can't pay that today", "I can pay that today", 1),
        ("I did not order this", "I did order this", 1),
        ("I don't want it", "I want it", 1),
        ("I won't", "I would", 1),
        ("I can't.", "I can.", 1),
        ("we have no record of it", "we have a record of it", 1),
        ("no", "yes", 1),
        ("do you agree uh-uh thank you", "do you agree uh-huh thank you", 1),
        ("that was unauthorised", "that was authorized", 1),
        ("I can't pay", "I cannot pay", 0),
        ("I did not go", "I did never go", 0),
        ("I am not able to", "I am unable to", 0),
        ("we have no record", "we have know record", 0),
        ("no", "nope", 0),
        ("No, I paid it.", "I paid it.", 0),
        ("I don't I don't think so", "I don't think so", 0),
        ("Hello. I can't. Goodbye.", "Hello. Goodbye.", 0),
        ("well I did not want the thing at all thanks", "well thanks", 0),
        ("I can't pay", "", 0),
        ("thank you no problem at all", "thank you welcome at all", 0),
        ("I can't pay today", "I can play today", 1),
        ("not today", "today", 1),
    ],
)
def test_only_a_real_flip_counts_in_either_direction(reference, hypothesis, flips):
    forward, back = details(reference, hypothesis).polarity, details(hypothesis, reference).polarity
    assert (forward.to_positive, forward.to_negative) == (flips, 0)
    assert (back.to_positive, back.to_negative) == (0, flips)
    assert forward.negatives >= flips <= back.positives


SHORT_TALK = st.lists(st.sampled_from(["no", "not", "yes", "today", "can", "unpaid", "paid"]))


@given(SHORT_TALK, SHORT_TALK)
def test_flips_never_outnumber_their_chances(reference, hypothesis):
    said = " ".join(reference)
    found, perfect = details(said, " ".join(hypothesis)).polarity, details(said, said).polarity
    assert found.to_positive <= found.negatives == perfect.negatives
    assert found.to_negative <= found.positives == perfect.positives


SHORT = st.lists(
    st.sampled_from(
        ["um", "not", "can", "for", "four", "$5", "name", "Long", "wrong", "Zoë.", "x"]
    ),
    max_size=5,
).map(" ".join)


@given(st.lists(st.tuples(SHORT, SHORT, SHORT), min_size=1, max_size=4))
def test_a_call_is_scored_alike_whatever_is_stacked_beside_it(calls):
    alignments = []
    for texts in calls:
        reference, *heard = (prepare(Transcript.from_text(text), Rules()) for text in texts)
        alignments += [align(reference, hypothesis) for hypothesis in heard]
    assert by_call(alignments) == [by_call([alignment])[0] for alignment in alignments]
    for name, column in word_rows(Stack(alignments)).columns.items():
        assert column.to_pylist() == [cell for a in alignments for cell in a.columns()[name]]


def test_errors_fall_in_the_class_of_their_word():
    found = details(
        "Ann did not pay the $5 on May third", "Dan did pay the big $9 on May third", names=("Ann",)
    )
    assert found.classes == {
        "names": ErrorCounts(1, 1),
        "negations": ErrorCounts(1, deletions=1),
        "numbers": ErrorCounts(2, 1),
        "dates and times": ErrorCounts(2),
        "function words": ErrorCounts(3),
        "other": ErrorCounts(1, insertions=1),
    }


def test_entity_tags_give_classes():
    turn = Turn(["Acme", "grew", "2020"], word_entities=["ORG", None, "YEAR"])
    found = details(Transcript([turn]), "acne grew 2020").classes
    assert (found["names"], found["dates and times"]) == (ErrorCounts(1, 1), ErrorCounts(2))


def test_confusions_are_phrases_where_one_word_became_several():
    found = details(
        "the Tarrow account and the Tarrow card", "the tar oak account and the tar oak card"
    )
    assert {pair[:2]: count for pair, count in found.confusions.items()} == {
        ("tarrow", "tar oak"): 2
    }


@pytest.mark.parametrize("normaliser", ["fair", "plain"])
@pytest.mark.parametrize(
    ("reference", "hypothesis", "safe"),
    [
        ("it takes thirteen days", "it takes thirty days", True),
        ("I can pay fifteen dollars", "I can pay fifty dollars", True),
        ("the card fee is fifteen dollars", "the card fee is fifty dollars", True),
        ("it was in the shop", "it was and the shop", True),
        ("I want to change it", "I want to charge it", True),
        ("the card is four one one one", "the card is for one one one", False),
        ("it is sixty two eighteen", "it is sixty two eighty", False),
        ("it is four one two six", "it is four one to two six", False),
        ("the card ends in fifteen", "the card ends in fifty", False),
        ("fifteen okay sixteen okay", "fifty okay sixteen okay", False),
        ("it is S X one one eight", "it is S X one one hate", False),
        ("it was June fifteen", "it was June fifty", False),
        ("we are at fifteen long lane", "we are at fifty wrong lane", False),
        ("we are at fifteen elm", "we are at fifty elm", False),
        ("my name is hope price", "my name is hope prize", False),
        ("ask for john price", "ask for john place", False),
        ("ask for mike long", "ask for mike wrong", False),
        ("I am hope fair from billing", "I am hope fine from billing", False),
        ("we are at six water walk now", "we are at six water work now", False),
        ("it is four hang on a moment one", "it is five hang on a moment one", False),
        ("my memorable word is water", "my memorable word is what", False),
        ("ask for Price", "ask for place", False),
        ("ask for the price", "ask for the Pryce", False),
        ("send it to sales@example.com", "send it to sale@example.com", False),
        ("it is sales at example dot com", "it is sale at example dot com", False),
        ("it is good", "it is good four", False),
    ],
)
def test_only_harmless_confusions_are_safe_to_email(reference, hypothesis, safe, normaliser):
    confusions = details(reference, hypothesis, normaliser=normaliser).confusions
    assert {pair.safe for pair in confusions} == {safe}


def test_another_language_is_not_measured_but_for_keywords():
    found = details(
        "no quiero once euros", "quiero doce euros", locale="es-ES", keywords=("euros",)
    )
    assert found.slots is found.polarity is found.classes is None
    assert found.keywords == {"euros": KeywordCounts(1, 1, 1)}
    assert {pair.safe for pair in found.confusions} == {False}


@pytest.mark.parametrize("answer", ["{}", "let me look and I think it is {} if that helps"])
def test_a_bare_answer_to_the_other_channel_is_private(answer):
    def call(number):
        said = ["which card is it", "well I was in the shop and it did not go through"]
        said.append(answer.format(number))
        return Transcript([Turn(text.split(), min(at, 1)) for at, text in enumerate(said)])

    assert {pair.safe for pair in details(call("fifteen"), call("fifty")).confusions} == {False}
