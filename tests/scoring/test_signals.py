import random

import pytest

from callbench.audio.speech import Speech
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from callbench.records import Transcript, Turn
from callbench.scoring.signals import Thresholds, judge, measure
from callbench.text.common_words import COMMON_WORDS

VOCABULARY = sorted(COMMON_WORDS)
SPANISH = "buenos días quisiera cambiar la fecha de mi cita para el martes que viene por la tarde"
RUSSIAN = "здравствуйте я хотел бы узнать почему деньги не пришли на мой счёт"


def prose(count, seed=0):
    return " ".join(random.Random(seed).choices(VOCABULARY, k=count))


def speech(duration_s, *channels, buried=()):
    return Speech(duration_s, channels, channels, buried)


def turn(text, start_s, end_s, channel=None):
    return Turn(text.split(), channel, start_s=start_s, end_s=end_s)


def flags(transcript, heard, **options):
    if isinstance(transcript, str):
        transcript = Transcript.from_text(transcript)
    return judge(measure(transcript, heard, **options), Thresholds())


def kinds(*arguments, **options):
    return {flag.kind for flag in flags(*arguments, **options)}


@pytest.mark.parametrize(
    ("text", "speech_s", "expected"),
    [
        ("", 0, set()),
        ("[background music] ♪", 0, set()),
        ("okay", 0, {"invented"}),
        ("", 1, {"truncated"}),
        ("Thank you.", 0.8, set()),
        ("Thank you.", 0, {"invented"}),
        ("you", 0.5, {"invented"}),
        ("Thanks for watching!", 1, {"invented"}),
        ("thanks for watching the kids", 2, set()),
        ("4155550192", 5, set()),
        ("KLMU 5274", 4, set()),
        ("four one five five five five zero one nine two " * 8, 32, set()),
        ("zero " * 16, 7, set()),
        ("I would like to cancel my order " * 6, 15, set()),
        ("I would like to cancel my order " * 12, 30, {"looping"}),
        ("I would like to cancel my order " * 3, 3, {"looping"}),
        (prose(100), 10, {"invented"}),
        (prose(400), 370, {"truncated"}),
        (SPANISH, 6, {"wrong_language"}),
        (RUSSIAN, 5, {"wrong_language"}),
        ("amoxicillin ibuprofen 500 mg 20 µg EBITDA Q3", 5, set()),
    ],
)
def test_text_is_judged_against_the_speech(text, speech_s, expected):
    assert kinds(text, speech(speech_s + 5, [(1, 1 + speech_s)] if speech_s else [])) == expected


def test_a_failed_transcript_is_flagged_with_its_cause():
    [flag] = flags(Transcript(failure="timed out"), speech(9, [(1, 5)]))
    assert flag.kind == "truncated" and "timed out" in flag.reason


def test_the_calls_own_language_and_the_users_phrases_count():
    heard = speech(7, [(0, 5)])
    assert not flags(SPANISH, heard, locale="es-MX") + flags(RUSSIAN, heard, locale="ru")
    english = "I would like to move my appointment to next Tuesday afternoon if that is possible"
    assert kinds(english, heard, locale="es-MX") == {"wrong_language"}
    assert kinds(english, heard, phrases=["", "Next TUESDAY!"]) == {"invented"}


def test_noise_makes_a_repeated_sentence_suspect_but_not_a_repeated_number():
    noisy = speech(10, [(0, 8)], buried=[[(0, 10)]])
    assert kinds("I am going to do it again " * 3, noisy) == {"looping"}
    assert not flags("four one seven two nine three " * 3, noisy)


@pytest.mark.parametrize(
    ("text", "silent", "kind"),
    [
        ("", False, "truncated"),
        ("and then we go to the " * 25, False, "looping"),
        (SPANISH + " " + prose(130), False, "wrong_language"),
        (prose(30), True, "invented"),
    ],
)
def test_one_bad_minute_in_an_hour_is_located(text, silent, kind):
    minutes = [(60 * n, 60 * n + 55, n % 2) for n in range(60)]
    turns = [turn(text if at[0] == 2460 else prose(150, at[0]), *at) for at in minutes]
    spoken = [at for at in minutes if not (silent and at[0] == 2460)]
    heard = speech(3600, *([at[:2] for at in spoken if at[2] == side] for side in (0, 1)))
    found = flags(Transcript(turns), heard)
    assert {(flag.kind, flag.channel) for flag in found} == {(kind, 1)}
    assert all(2340 <= flag.start_s < 2515 and 2460 < flag.end_s <= 2640 for flag in found)


def test_a_loop_in_plain_text_gets_an_estimated_place():
    text = f"{prose(6000)} {'and then we go to the ' * 25} {prose(3570, 1)}"
    [flag] = flags(text, speech(3600, [(0, 3600)]))
    assert flag.start_s == pytest.approx(2222, abs=30) and "estimate" in flag.reason


def test_channels_may_be_swapped_or_mixed_but_not_lost():
    heard = speech(60, [(0, 25)], [(30, 55)])
    for first, second in ((0, 1), (1, 0), (0, 0), (None, None)):
        both = [turn(prose(70), 0, 25, first), turn(prose(70, 1), 30, 55, second)]
        assert not flags(Transcript(both), heard)
    assert kinds(Transcript(both[:1]), heard) == {"truncated"}


@pytest.mark.parametrize("label", [0, None])
def test_a_lost_side_is_found_though_its_party_says_little(label):
    asked, answered = ([(20 * n + a, 20 * n + b) for n in range(9)] for a, b in ((0, 16), (17, 19)))
    heard = speech(180, asked, answered)
    agent = [turn(prose(45, at[0]), *at, label) for at in asked]
    [flag] = flags(Transcript(agent), heard)
    assert (flag.kind, flag.channel, flag.start_s, flag.end_s) == ("truncated", 1, 17, 179)
    mix = [*agent, *(turn(prose(4, at[0]), *at, label) for at in answered)]
    assert not flags(Transcript(sorted(mix, key=lambda each: each.start_s)), heard)


def test_a_cut_off_call_is_found_though_each_side_lacks_little():
    spans = [(0, 15, 0), (16, 31, 1), (32, 38, 0), (39, 44, 1)]
    heard = speech(45, *([at[:2] for at in spans if at[2] == side] for side in (0, 1)))
    turns = [turn(prose(3 * (at[1] - at[0]), at[0]), *at) for at in spans]
    assert not flags(Transcript(turns), heard)
    [flag] = flags(Transcript(turns[:2]), heard)
    assert (flag.kind, flag.channel, flag.start_s, flag.end_s) == ("truncated", None, 32, 44)


def test_long_correct_texts_raise_nothing(shared):
    for path in find_transcripts(shared / "corpora/earnings21/references").values():
        text = read_transcript(path).text
        length_s = len(text.split()) / 2.7
        assert flags(text, speech(length_s, [(0, length_s)])) == []
