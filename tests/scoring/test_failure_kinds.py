import random

import pytest

from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from callbench.records import Transcript, Turn
from callbench.scoring.alignment import align, prepare
from callbench.scoring.failure_kinds import failure_kinds
from callbench.scoring.stack import Stack
from callbench.text.common_words import COMMON_WORDS
from callbench.text.rules import Rules

SHORT = "I would like to move some money from my savings to my other account please"
SPANISH = "quisiera mover algo de dinero desde mis ahorros hacia otra cuenta por favor"


def talk(words, seed=0):
    return " ".join(random.Random(seed).choices(sorted(COMMON_WORDS), k=words))


BEFORE, MIDDLE, AFTER = talk(200, 1), talk(60, 2), talk(200, 3)
LONG = f"{BEFORE} {MIDDLE} {AFTER}"


def aligned(reference, hypothesis, locale="en-US"):
    sides = (Transcript.from_text(s) if isinstance(s, str) else s for s in (reference, hypothesis))
    return align(*(prepare(side, Rules(locale=locale)) for side in sides))


def kinds(reference, hypothesis, locale="en-US"):
    [found] = failure_kinds(Stack([aligned(reference, hypothesis, locale)]))
    return {kind: words for kind, (words,) in found.items()}


FAULTS = [
    ("", "you", {"invented": 1}),
    ("[music]", "Thanks for watching!", {"invented": 3}),
    ("q e e a six", "Thank you very much.", {"invented": 4}),
    ("yes please", "yes please and do not forget to subscribe", {"invented": 6}),
    (LONG, f"{BEFORE} {talk(40, 4)} {MIDDLE} {AFTER}", {"invented": 40}),
    (SHORT, SHORT + " thank you so much" * 5, {"looping": 20}),
    (LONG, f"{BEFORE} {'that is ' * 30} {AFTER}", {"looping": 60}),
    ("", "bye " * 20, {"looping": 20, "invented": 20}),
    (LONG, BEFORE, {"truncated": 260}),
    (LONG, f"{BEFORE} {AFTER}", {"truncated": 60}),
    (SHORT, "I would like", {"truncated": 12}),
    ("help", "", {"truncated": 1}),
    (SHORT, SPANISH, {"wrong_language": 13}),
    (SHORT, "Gracias por ver el vídeo", {"wrong_language": 5}),
    (SHORT, "Спасибо за просмотр", {"wrong_language": 3}),
    (LONG, f"{BEFORE} {SPANISH} nunca {SPANISH} {AFTER}", {"wrong_language": 27}),
]


@pytest.mark.parametrize(("reference", "hypothesis", "expected"), FAULTS, ids=range(len(FAULTS)))
def test_each_kind_is_found_with_the_words_that_it_affects(reference, hypothesis, expected):
    assert kinds(reference, hypothesis) == expected


def test_a_stack_keeps_its_transcripts_apart():
    found = failure_kinds(Stack([aligned(said, heard) for said, heard, _ in FAULTS]))
    assert [set(own) for own in found] == [set(expected) for *_, expected in FAULTS]


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("", ""),
        ("", "um"),
        ("enter fifteen", "and a 15"),
        ("yes", "yeah"),
        ("half of the year great thank you derek", "zac unhappier great beggar dear"),
        ("a v m u four forty two", "AVMU 442"),
        (SHORT, "I'd light a movie sum honey for my shavings to mother a count peas"),
        (SHORT, "I I I I would like to like to " + SHORT),
        (SHORT, SHORT + " okay bye now"),
        (SHORT, SHORT.removesuffix("account please")),
        ("no no no " * 6, "no no no " * 6),
        ("zero " * 14, "0" * 15),
        ("he takes metformin lisinopril and warfarin", "he takes metforming lysinopril warfaring"),
        ("[inaudible]", "could you hold on"),
        (f"{BEFORE} [foreign] {AFTER}", f"{BEFORE} {SPANISH} nunca {SPANISH} {AFTER}"),
        (f"{BEFORE} [inaudible] {AFTER}", LONG),
    ],
    ids=lambda text: text[:20],
)
def test_mishearing_and_what_the_reference_leaves_open_are_no_failure(reference, hypothesis):
    assert kinds(reference, hypothesis) == {}


def test_scattered_errors_are_no_failure_however_many():
    rng = random.Random(5)
    words = talk(3000).split()
    others = zip(words, talk(3000, 6).split(), talk(3000, 7).split(), strict=True)
    heard = [rng.choice([word, word, "", one, f"{one} {two}"]) for word, one, two in others]
    assert kinds(" ".join(words), " ".join(heard)) == {}


def test_a_call_with_no_transcript_is_a_failure_of_no_kind():
    assert kinds(LONG, Transcript(failure="timed out")) == {}


def test_a_lost_channel_is_a_truncation():
    agent, caller = Turn(BEFORE.split(), channel=0), Turn(MIDDLE.split(), channel=1)
    assert kinds(Transcript([agent, caller]), Transcript([agent])) == {"truncated": 60}


def test_the_right_language_is_the_references():
    russian = "я хочу перевести деньги на другой счёт"
    assert kinds(russian, "я хотел привести день и надо другой счет", "ru-RU") == {}
    assert set(kinds(russian, "I want to move some money", "ru-RU")) == {"wrong_language"}
    assert kinds(SPANISH, "quisiera volver algún minero de mis zorros a otra venta", "es-ES") == {}


def test_the_real_truncation_in_earnings21_is_found(shared):
    corpus = shared / "corpora" / "earnings21"
    reference, kaldi, microsoft = (
        read_transcript(find_transcripts(corpus / folder)["4346923"])
        for folder in ("references", "engines/rev-kaldi", "engines/microsoft")
    )
    assert kinds(reference, kaldi)["truncated"] > 2000
    assert kinds(reference, microsoft) == {}
