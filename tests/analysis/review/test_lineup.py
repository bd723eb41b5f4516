from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callbench.analysis.review.lineup import line_up
from callbench.analysis.review.marks import ERROR_CLASSES
from callbench.records import Transcript, Turn
from callbench.scoring.alignment import align, prepare
from callbench.text.rules import Rules

FAIR = Rules()


def aligned(said, *heard, rules=FAIR):
    def side(given):
        made = Transcript.from_text(given) if isinstance(given, str) else Transcript(given)
        return prepare(made, rules)

    reference = side(said)
    return [align(reference, side(one)) for one in heard]


def lineup(said, *heard, rules=FAIR, duration_s=None):
    return line_up(aligned(said, *heard, rules=rules), duration_s)


def turn(text, channel=None, start_s=None, end_s=None, starts=None):
    return Turn(text.split(), channel, None, start_s, end_s, word_starts_s=starts)


def classes(error):
    return {name for bit, name in enumerate(ERROR_CLASSES) if error.classes >> bit & 1}


def test_each_engines_words_stand_under_the_references():
    found = lineup("Send the card today.", "send a card", "send the new card today")
    assert found.reference == ["Send", "the", "", "card", "today."]
    assert found.heard == [["send", "a", "", "card", ""], ["send", "the", "new", "card", "today"]]
    assert [[error[:2] for error in row] for row in found.errors] == [
        [(1, "s"), (4, "d")],
        [(2, "i")],
    ]


def test_forgiven_formatting_is_shown_as_written_and_is_no_error():
    found = lineup("um I'm paying $42.50", "uh i am paying forty two dollars and fifty cents")
    assert found.heard == [["uh", "i am", "paying", "forty two dollars and fifty cents"]]
    assert (found.errors, found.counted[0]) == ([[]], 0)


@pytest.mark.parametrize("normaliser", ["fair", "plain"])
def test_an_error_says_what_it_did_to_slots_polarity_and_keywords(normaliser):
    rules = Rules(normaliser, keywords=("overdraft",))
    said = "I did not agree to pay fifteen dollars for the overdraft on my card"
    heard = "I did agree to pay fifty dollars for the overcast on my cart"
    assert [classes(error) for error in lineup(said, heard, rules=rules).errors[0]] == [
        {"negations", "polarity flips"},
        {"numbers", "slots"},
        {"other", "keywords"},
        {"other"},
    ]


def test_a_number_that_keeps_its_slot_right_is_no_slot_error():
    (error,) = lineup("just one more thing", "just two more thing").errors[0]
    assert classes(error) == {"numbers"}


def test_turns_come_in_spoken_order_and_insertions_stay_on_their_channel():
    said = [turn("hello", 0, 0, 1), turn("goodbye", 0, 6, 7), turn("my card broke", 1, 2, 4)]
    heard = [
        turn("hello", 0, 0, 1),
        turn("now goodbye", 0, 6, 7),
        turn("so my card broke", 1, 2, 4),
    ]
    found = lineup(said, heard)
    assert [(head.channel, head.columns) for head in found.turns] == [(0, 1), (1, 4), (0, 2)]
    assert found.heard == [["hello", "so", "my", "card", "broke", "now", "goodbye"]]


def test_words_on_a_channel_that_the_reference_lacks_get_a_turn_of_their_own():
    said = [turn("hello there", 0), turn("good morning", 1)]
    found = lineup(said, [*said, turn("thanks for watching", 2)])
    assert found.turns[-1][:3] == (3, 2, "Not in the reference")


@pytest.mark.parametrize(
    ("said", "heard", "starts", "sources"),
    [
        (turn("pay it", starts=[3, 4]), turn("pay it", starts=[5, 6]), [3, 4], "rr"),
        (turn("pay it"), turn("pay it", starts=[5, 6]), [5, 6], "ee"),
        (turn("pay it", None, 4, 8), turn("pay it", starts=[5, 60]), [5, 6], "et"),
        (turn("pay it", None, 10, 30), turn("pay it"), [10, 20], "xx"),
        (turn("pay it"), turn("pay it", None, 10, 14), [10, 12], "xx"),
        (turn("pay it now"), turn("pay now", starts=[5, 9]), [5, 7, 9], "exe"),
        (turn("pay it"), turn("pay it"), [20, 60], "xx"),
    ],
)
def test_a_time_comes_from_the_best_source_and_says_which(said, heard, starts, sources):
    found = lineup([said], [heard], duration_s=100)
    assert (found.starts_s, found.sources) == (starts, sources)


def test_with_no_times_and_no_audio_no_time_is_made_up():
    assert lineup("pay it", "pay it now").starts_s == [None] * 3
    assert lineup("", "pay").starts_s == [None]


def test_one_engines_bad_clock_is_outvoted():
    heard = ([turn("pay", starts=[start])] for start in (0, 12.0, 12.2))
    assert lineup("pay", *heard).starts_s == [12.0]


def test_an_invented_word_is_played_where_the_engine_heard_it():
    found = lineup([turn("bye", starts=[2])], [turn("bye subscribe", starts=[2, 40])])
    assert (found.errors[0][0].moment, found.starts_s[1]) == ((40, "e"), 40)
    found = lineup(
        [turn("bye", starts=[2])], [turn("bye now", 0, 2, 3), turn("subscribe", 0, 40, 42)]
    )
    assert [error.moment for error in found.errors[0]] == [None, (40, "x")]


WORDS = "pay not the um [noise] $42.50 forty two fifty I'm 15 1 9 eighteen voice mail voicemail ."
TURNS = st.lists(
    st.builds(
        Turn,
        st.lists(st.sampled_from(WORDS.split()), max_size=7),
        st.sampled_from([0, 1, 2]),
        start_s=st.none() | st.integers(0, 30),
    ),
    max_size=4,
)


@settings(max_examples=300)
@given(TURNS, TURNS, TURNS, st.sampled_from([FAIR, Rules("plain"), Rules(locale="de-DE")]))
def test_every_word_and_every_error_is_shown_once(said, one, other, rules):
    alignments = aligned(said, one, other, rules=rules)
    found = line_up(alignments, 60)
    assert sum(head.columns for head in found.turns) == len(found.reference)
    assert Counter(filter(None, found.reference)) == Counter(alignments[0].reference.words)
    assert sum(found.counted) == alignments[0].counts.ref_words
    for alignment, heard, errors in zip(alignments, found.heard, found.errors, strict=True):
        assert Counter(" ".join(heard).split()) == Counter(alignment.hypothesis.words)
        ops, counts = Counter(error.op for error in errors), alignment.counts
        assert ops == +Counter(s=counts.substitutions, d=counts.deletions, i=counts.insertions)
