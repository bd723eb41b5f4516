import random

import pytest

from callbench.records import Transcript, Turn
from callbench.scoring.alignment import align, plain_errors, prepare
from callbench.scoring.counts import ErrorCounts
from callbench.text.rules import Rules

# What is said, as a typist and as an engine would write it.
LINES = [
    ("okay", "OK."),
    ("yes", "Yes."),
    ("thank you", "Thank you."),
    ("uh huh", "Uh-huh."),
    ("right okay thank you", "Right, okay, thank you."),
    ("can I take your account number please", "Can I take your account number, please?"),
    ("it is four one five five five five oh one nine two", "It's 415-555-0192."),
    ("four one five", "415."),
    ("nineteen ninety nine", "$19.99."),
    ("I left a voice mail", "I left a voicemail."),
    ("that comes to one hundred and five dollars and fifty cents", "That comes to $105.50."),
    ("the engineer can come on the third of May", "The engineer can come on 3 May."),
    (
        "I do not think that the payment went through",
        "I don't think that the payment went through.",
    ),
    ("let me check that for you", "Let me check that for you."),
]


def conversation(seed, turns=30):
    """Turns of (channel, start_s, end_s, typed, written), many of which overlap."""
    chance, free_s, start_s, result = random.Random(seed), [0.0, 0.0], 0.0, []
    for _ in range(turns):
        channel, (typed, written) = chance.randrange(2), chance.choice(LINES)
        start_s = max(start_s + chance.uniform(0.1, 2.5), free_s[channel])
        free_s[channel] = start_s + 0.3 * len(typed.split())
        result.append((channel, start_s, free_s[channel], typed, written))
    return result


def as_channels(call, form):
    return Transcript([Turn(t[form].split(), t[0], None, t[1], t[2]) for t in call])


def resegmented(call, seed):
    """Each channel cut at places that have nothing to do with its turns, and with no times."""
    chance, turns = random.Random(seed), []
    for channel in (0, 1):
        words = [word for turn in call if turn[0] == channel for word in turn[4].split()]
        while words:
            size = chance.randint(1, 25)
            turns.append(Turn(words[:size], channel))
            words = words[size:]
    return Transcript(turns)


def aligned(reference, hypothesis):
    alignment = align(prepare(reference, Rules()), prepare(hypothesis, Rules()))
    for side, start in ((alignment.reference, 1), (alignment.hypothesis, 3)):
        covered = [k for step in alignment.steps for k in range(step[start], step[start + 1])]
        assert sorted(covered) == list(range(len(side)))
    return alignment


def turns(*lines):
    return Transcript([Turn(text.split(), channel) for channel, text in lines])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("typing", ["speakers", "lines", "one paragraph"])
def test_perfect_channels_score_zero_against_a_typed_reference(seed, typing):
    call = conversation(seed)
    lines = [Turn(t[3].split(), speaker="AB"[t[0]] if typing == "speakers" else None) for t in call]
    reference = Transcript(lines)
    if typing == "one paragraph":
        reference = Transcript.from_text(reference.text)
    assert aligned(reference, resegmented(call, seed)).counts.errors == 0


@pytest.mark.parametrize("seed", range(12))
def test_perfect_mono_hypothesis_scores_zero_in_turn_or_word_order(seed):
    call = conversation(seed)
    reference = as_channels(call, 3)
    by_turn = " ".join(turn[4] for turn in call)
    timed = [(t[1] + 0.3 * k, word) for t in call for k, word in enumerate(t[3].split())]
    by_word = " ".join(word for _, word in sorted(timed) if word not in ("uh", "huh"))
    assert aligned(reference, Transcript.from_text(by_turn)).counts.errors == 0
    answers = sum(turn[3] == "uh huh" for turn in call)
    assert aligned(reference, Transcript.from_text(by_word)).counts.errors == answers


def test_a_mono_hypothesis_gains_nothing_by_giving_one_speaker_after_the_other():
    call = conversation(1)
    scrambled = " ".join(turn[3] for turn in sorted(call))
    assert aligned(as_channels(call, 3), Transcript.from_text(scrambled)).counts.wer > 0.2


@pytest.mark.parametrize("seed", range(8))
def test_merging_charges_about_what_channel_against_channel_does(seed):
    call, chance = conversation(seed, turns=60), random.Random(seed)

    def misheard(text):
        choices = ([[word], [], ["zzz"], [word, "zzz"]] for word in text.split())
        return " ".join(w for c in choices for w in chance.choices(c, [82, 6, 8, 4])[0])

    heard = as_channels([(*turn[:4], misheard(turn[3])) for turn in call], 4)
    exact = aligned(as_channels(call, 3), heard).counts.errors
    typed = Transcript([Turn(turn[3].split(), speaker=str(turn[0])) for turn in call])
    assert 0.85 * exact <= aligned(typed, heard).counts.errors <= 1.05 * exact


@pytest.mark.parametrize("seed", range(20))
def test_channels_that_share_a_few_words_are_still_told_apart(seed):
    chance = random.Random(seed)
    words = ["yes", "okay", "no", "one", "two", "right"]
    lines = [
        (chance.randrange(2), " ".join(chance.choices(words, k=chance.randint(1, 5))))
        for _ in range(80)
    ]
    typed = Transcript.from_text(" ".join(text for _, text in lines))
    heard = turns(*sorted(lines, key=lambda line: line[0]))
    assert aligned(typed, heard).counts.errors == 0
    assert aligned(heard, typed).counts.errors == 0


def test_a_written_number_may_span_the_other_speakers_interruptions():
    typed = turns((None, "two oh two"), (None, "okay"), (None, "five five five oh one four three"))
    assert aligned(typed, turns((0, "2025550143"), (1, "Okay."))).counts.errors == 0


def test_a_long_invented_passage_costs_only_itself():
    call = conversation(3)
    heard = resegmented(call, 3).turns
    heard.insert(2, Turn(["subscribe"] * 200, heard[1].channel))
    typed = Transcript([Turn(turn[3].split()) for turn in call])
    assert aligned(typed, Transcript(heard)).counts.errors == 200


def test_words_on_the_wrong_channel_are_errors_when_both_sides_have_channels():
    alignment = aligned(turns((0, "hello"), (1, "good day")), turns((0, "hello good"), (1, "day")))
    assert alignment.by_channel == {0: ErrorCounts(1, 0, 0, 1), 1: ErrorCounts(2, 0, 1, 0)}


@pytest.mark.parametrize("silent", [[], [(1, "")]])
def test_a_channel_that_the_engine_left_empty_is_all_deleted(silent):
    alignment = aligned(
        turns((0, "hello there"), (1, "good day")), turns((0, "hello there"), *silent)
    )
    assert alignment.by_channel == {0: ErrorCounts(2), 1: ErrorCounts(2, deletions=2)}


@pytest.mark.parametrize("silent", [[], [(1, "")]])
def test_words_on_a_channel_where_nobody_spoke_are_inserted(silent):
    alignment = aligned(turns((0, "hello"), *silent), turns((0, "hello"), (1, "thank you")))
    assert alignment.counts == ErrorCounts(1, insertions=2)


def test_a_failed_call_is_deleted_on_every_channel():
    alignment = aligned(turns((0, "hello there"), (1, "hi")), Transcript(failure="timeout"))
    assert alignment.by_channel == {0: ErrorCounts(2, 0, 2, 0), 1: ErrorCounts(1, 0, 1, 0)}


def test_a_tag_frees_words_only_on_its_own_channel():
    reference = turns((0, "hello"), (1, "[inaudible] bye"))
    alignment = aligned(reference, turns((0, "hello there"), (1, "well bye")))
    assert [counts.errors for counts in alignment.by_channel.values()] == [1, 0]


def test_a_lone_channel_label_is_one_stream():
    alignment = aligned(turns((1, "hello there")), turns((0, "hello there")))
    assert (alignment.counts.errors, alignment.by_channel) == (0, {})


def test_plain_counts_merge_channels_too():
    typed = prepare(turns((None, "a b"), (None, "c"), (None, "d e")), Rules())
    heard = prepare(turns((0, "a b d e."), (1, "c")), Rules())
    assert plain_errors(typed, heard) == 1


@pytest.mark.parametrize("seed", [73, 1627])
def test_a_merge_that_the_narrow_search_misses_is_still_found(seed):
    call = conversation(seed)
    typed = Transcript([Turn(turn[3].split()) for turn in call])
    assert aligned(typed, resegmented(call, seed)).counts.errors == 0


@pytest.mark.parametrize("channels", [2, 3])
@pytest.mark.parametrize("seed", range(10))
def test_any_exact_interleaving_scores_zero(seed, channels):
    chance = random.Random(seed)
    lines = [(chance.randrange(channels), chance.choice(["yes", "no"])) for _ in range(90)]
    typed = Transcript.from_text(" ".join(word for _, word in lines))
    assert aligned(typed, turns(*sorted(lines, key=lambda line: line[0]))).counts.errors == 0


@pytest.mark.parametrize("labels", [(0, 1), (1, 0), (1, 2), (2, 1)])
def test_how_a_file_numbers_its_channels_costs_nothing(labels):
    reference = turns((0, "how can I help you"), (1, "my card is lost"))
    heard = turns((labels[0], "how can I help you today"), (labels[1], "my cart is lost"))
    alignment = aligned(reference, heard)
    assert alignment.by_channel == {0: ErrorCounts(5, 0, 0, 1), 1: ErrorCounts(4, 1, 0, 0)}
    assert plain_errors(prepare(reference, Rules()), prepare(heard, Rules())) == 2


def test_a_poor_engine_gains_nothing_from_a_chance_fit_to_the_other_channel():
    reference = turns((0, "red green blue pink gray"), (1, "cat dog cow hen fox"))
    heard = turns((0, "cat tin tin tin tin"), (1, "ink ink ink ink ink"))
    assert aligned(reference, heard).counts.errors == 10


def test_words_that_face_two_channels_do_not_face_all_that_lies_between():
    reference = Transcript.from_text("it is one two three four thanks for your call goodbye")
    turns = [
        Turn(["it", "is", "one", "thanks", "for", "your", "call"], 0),
        Turn(["two", "three", "four", "goodbye"], 1),
    ]
    alignment = align(prepare(reference, Rules()), prepare(Transcript(turns), Rules()))
    assert alignment.hypothesis.text(*alignment.hyp_span(2, 6)) == "two three four"
