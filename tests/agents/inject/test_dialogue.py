import pytest

from callbench.agents.inject.dialogue import Dialogue, spoken
from callbench.config.inject import Injection
from callbench.records import Transcript, Turn
from callbench.scoring.alignment import align, prepare
from callbench.text.rules import Rules


def turn(text, *facts):
    return Turn(text.split(), *facts)


CALL = Transcript(
    [
        turn("How can I help?", 0, "agent", 0, 2),
        turn("A table for", 1, "caller", 3, 4),
        turn("fifteen people.", 1, "caller", 5, 6),
        turn("Which day?", 0, "agent", 7, 8),
        turn("Next Friday.", 1, "caller", 9, 10),
    ]
)


def dialogue(transcript, **settings):
    return Dialogue.of(transcript, Injection(agent="example", **settings))


def replayed(heard, **settings):
    alignment = align(prepare(CALL, Rules()), prepare(heard, Rules()))
    return [line.text for line in dialogue(CALL, **settings).replayed(alignment)]


@pytest.mark.parametrize(
    ("parties", "caller", "roles"),
    [
        ([(None, "Agent"), (None, "Customer")], (), "agent caller"),
        ([(None, "Customer service"), (None, "Ann")], (), "agent caller"),
        ([(None, "D"), (None, "P")], (), "unknown unknown"),
        ([(None, "D"), (None, "P")], "p", "agent caller"),
        ([(0, None), (1, None)], (), "unknown unknown"),
        ([(0, None), (1, None)], "left", "caller agent"),
        ([(None, None), (None, "Agent")], (), "unknown agent"),
        ([(None, None), (None, None)], (), "unknown unknown"),
    ],
)
def test_the_caller_is_known_by_label_or_channel_and_never_guessed(parties, caller, roles):
    transcript = Transcript([turn("hello", *party) for party in parties])
    assert [line.speaker for line in dialogue(transcript, caller=caller).lines()] == roles.split()


def test_a_perfect_transcript_with_no_speakers_or_turns_replays_as_the_reference():
    said = [line.text for line in spoken(dialogue(CALL).lines())]
    assert said[1] == "A table for fifteen people."
    assert replayed(Transcript.from_text(CALL.text)) == said


def test_the_callers_words_are_the_engines_as_it_wrote_them():
    heard = Transcript.from_text("How can I yelp? Um, a table for 50 people. Which day? Friday.")
    said = ["How can I help?", "Um, a table for 50 people.", "Which day?", "Friday."]
    assert replayed(heard) == said
    assert replayed(heard, both_sides=True)[0] == "How can I yelp?"


def test_words_invented_on_the_callers_channel_reach_the_agent():
    heard = Transcript(
        [
            turn("How can I help? Which day?", 0),
            turn("Cancel it. A table for fifteen people. Next Friday.", 1),
        ]
    )
    assert replayed(heard)[1] == "Cancel it. A table for fifteen people."


def test_an_empty_transcript_leaves_only_the_agents_turns():
    assert replayed(Transcript()) == ["How can I help?", "Which day?"]
