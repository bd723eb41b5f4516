from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callbench.formats.transcripts import read_transcript
from callbench.records import Transcript, Turn
from callbench.scoring.alignment import align, prepare
from callbench.scoring.confidence.marking import answer_key, mark
from callbench.scoring.slot_errors import count_slots
from callbench.scoring.stack import Stack
from callbench.text.rules import Rules


def turn(text, **facts):
    """'card@0.4' has a confidence of 0.4, and any other word 0.9."""
    words = [word.partition("@") for word in text.split()]
    scores = [float(score or 0.9) for _, _, score in words]
    return Turn([word for word, _, _ in words], word_confidences=scores, **facts)


def marked(said, *heard):
    sides = (
        Transcript([turn(t) if isinstance(t, str) else t for t in turns])
        for turns in ([said] if isinstance(said, str) else said, heard)
    )
    reference, hypothesis = (prepare(side, Rules()) for side in sides)
    return mark(align(reference, hypothesis), answer_key(reference))


def where(columns, flags):
    return columns.confidence[flags].tolist()


def test_substituted_and_inserted_words_are_wrong_and_deleted_ones_are_unseen():
    found = marked(
        "please send the new card to my home today",
        "please send the cart@.2 to my own@.3 home today",
    )
    assert where(found.words, found.words.wrong) == [0.2, 0.3]
    assert (len(found.words.wrong), found.errors, found.deletions) == (9, 3, 1)


def test_formatting_and_fillers_are_not_errors_that_confidence_should_find():
    found = marked("it is forty two dollars", "um@.1 It's $42@.5")
    assert found.words.confidence.tolist() == [0.9, 0.5]
    assert not found.words.wrong.any()


def test_a_figure_that_lacks_a_digit_in_its_middle_is_wrong():
    found = marked("the code is zero one two seven thanks", "the code is 017@.6 thanks")
    assert where(found.words, found.words.wrong) == [0.6]


@pytest.mark.parametrize("merged", [False, True])
def test_each_channel_keeps_its_own_confidences(merged):
    said = [turn("how can I help you", channel=0), turn("my card [inaudible] was lost", channel=1)]
    heard = [
        turn("how can I yelp@.1 you", channel=0),
        turn("my cart@.2 banana@.3 was lost", channel=1),
    ]
    found = marked(said, *(replace(t, channel=None) if merged else t for t in heard))
    doubted = found.words.wrong | found.words.guessed
    assert where(found.words, doubted) == [0.1, 0.2, 0.3]
    assert (found.words.wrong.sum(), found.words.guessed.sum()) == (2, 1)
    assert found.sentences.unrecoverable.tolist() == [False, True]


def test_a_slot_has_the_confidence_of_its_least_sure_word():
    found = marked(
        "pay forty two dollars on the third of March and then call me at half past four today",
        "pay@.1 forty@.8 two@.7 dollars on the fourth@.4 of March and then call me today",
    )
    assert sorted(zip(found.slots.confidence, found.slots.wrong, strict=True)) == [
        (0.4, True),
        (0.7, False),
    ]
    assert (found.slots_said, found.slots_missed) == (3, 1)


def test_one_value_written_for_two_is_one_wrong_and_one_missed():
    found = marked("pay eight dollars. pay nine dollars.", "pay eighty@.2 dollars.")
    assert (where(found.slots, found.slots.wrong), found.slots_missed) == ([0.2], 1)


def test_an_invented_slot_is_a_wrong_value():
    found = marked("thank you for calling", "thank you $50@.95 for calling")
    assert (where(found.slots, found.slots.wrong), found.slots_said) == ([0.95], 0)


def test_what_is_written_over_an_inaudible_stretch_is_a_guess():
    found = marked("I paid [inaudible] last week", "I paid fifty@.8 dollars@.7 last week")
    assert where(found.words, found.words.guessed) == [0.8, 0.7]
    assert not found.words.wrong.any()
    assert where(found.slots, found.slots.guessed & found.slots.wrong) == [0.7]
    assert found.sentences.cer.tolist() == [pytest.approx(14 / 17)]


def test_what_is_written_over_a_redaction_is_left_out():
    found = marked("my card is [redacted] thanks", "my card is four@.1 one@.1 two@.1 two@.1 thanks")
    assert found.words.confidence.tolist() == [0.9] * 4
    assert not len(found.slots.wrong)
    assert found.sentences.unrecoverable.tolist() == [False]


@pytest.mark.parametrize("middle", ["it was", "it@.1 was@.1", "it was lost", "at wars"])
def test_the_reference_alone_makes_audio_unrecoverable(middle):
    found = marked(
        ["good morning", "it was [inaudible]", "thank you"],
        "good morning",
        middle,
        "tank@.1 ewe@.1",
    )
    assert found.sentences.unrecoverable.tolist() == [False, True, False]


def test_an_utterance_answers_for_its_own_errors_and_not_for_a_lost_turn():
    found = marked(
        ["send the card", "nobody heard this turn", "send the card now"],
        "send the cart",
        "send the card",
    )
    assert found.sentences.cer.tolist() == pytest.approx([1 / 14, 4 / 18], abs=0.08)
    lost = marked(
        ["send the card", "nobody heard this turn", "by post"], "send the card", "by post"
    )
    assert lost.sentences.cer.tolist() == [0, 0]


def test_a_turns_confidence_is_never_a_words_and_one_score_is_one_utterance():
    turns = [
        Turn(text.split(), confidence=c)
        for text, c in (("pay $5", 0.7), ("now", 0.7), ("buy", 0.3))
    ]
    found = marked(["pay $5", "now", "bye"], *turns)
    assert np.isnan(found.words.confidence).all()
    assert np.isnan(found.slots.confidence).all()
    assert found.slots.utterance_confidence.tolist() == [0.7]
    assert found.stretches.confidence.tolist() == [0.7, 0.3]
    assert found.stretches.cer.tolist() == [0, 0.5]


def test_an_empty_side_is_marked_without_fuss():
    failed, invented = marked("pay $5 now"), marked("", "pay $5 now")
    assert (failed.slots_missed, failed.deletions, len(failed.words.wrong)) == (1, 4, 0)
    assert invented.words.wrong.all()
    assert invented.sentences.cer.tolist() == [1]


def test_slots_add_up_to_the_bakeoffs_counts_on_a_real_call(shared):
    folder = shared / "corpora/earnings21"
    reference, hypothesis = (
        prepare(read_transcript(folder / name), Rules())
        for name in ("references/4330115.nlp", "engines/kaldi-librispeech/4330115.ctm")
    )
    alignment, key = align(reference, hypothesis), answer_key(reference)
    found = mark(alignment, key)
    kinds = count_slots(Stack([alignment]), [key.slots], None)[0].values()
    assert found.slots_missed >= sum(kind.deleted for kind in kinds) > 0
    wrong = found.slots.wrong & ~found.slots.guessed
    assert wrong.sum() + found.slots_missed == sum(kind.errors for kind in kinds)
    assert (~found.slots.wrong).sum() == sum(k.judged - k.substituted - k.deleted for k in kinds)


PIECES = "pay the card um [inaudible] [redacted] $5 five dollars. one two 012 uh-huh ... May 3rd"
TURNS = st.lists(
    st.builds(
        turn,
        st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join),
        channel=st.sampled_from([0, 1, None]),
        confidence=st.sampled_from([None, 0.3, 0.8]),
    ),
    max_size=3,
)


@settings(max_examples=150)
@given(TURNS, TURNS)
def test_any_two_transcripts_are_marked_within_bounds(said, heard):
    found = marked(said, *heard)
    assert not (found.words.wrong & found.words.guessed).any()
    assert found.errors or not found.words.wrong.any()
    assert (~found.slots.wrong).sum() + found.slots_missed <= found.slots_said
    for utterances in (found.stretches, found.sentences):
        assert ((utterances.cer >= 0) & (utterances.cer <= 1)).all()
