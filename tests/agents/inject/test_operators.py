from collections import Counter
from random import Random

import pytest

from callbench.agents.inject.confusions import by_kind
from callbench.agents.inject.dialogue import Dialogue
from callbench.agents.inject.operators import Injectable
from callbench.config.inject import Injection
from callbench.records import Transcript, Turn
from callbench.text.rules import Rules


def call(*turns, rules=None, **settings):
    """The caller speaks first."""
    said = [Turn(t.split(), speaker=("Caller", "Agent")[at % 2]) for at, t in enumerate(turns)]
    dialogue = Dialogue.of(Transcript(said), Injection(agent="example", **settings))
    return Injectable(dialogue, rules or Rules())


def injected(text, operator, said="", heard="", rules=None):
    targets = call(text, rules=rules).targets(operator, {said: Counter({heard: 1})})
    return targets.draw(1, Random(1)).turns[0].text if targets.swaps else None


@pytest.mark.parametrize(
    ("text", "said", "heard", "result"),
    [
        ("Pay fifteen dollars.", "fifteen", "fifty", "Pay fifty dollars."),
        ("Fifteen, I said.", "fifteen", "fifty", "Fifty, I said."),
        ("Pay $115.40, please.", "fifteen", "fifty", "Pay $150.40, please."),
        ("Pay $3.5 million now", "three", "two", "Pay $2.5 million now"),
        ("It is 45% off", "percent", "", "It is 45 off"),
        ("It is 45% off", "forty", "fifty", "It is 55% off"),
        ("On June 13th.", "thirteenth", "thirtieth", "On June 30th."),
        ("On June 21st.", "first", "third", "On June 23rd."),
        ("On June 3.", "june", "july", "On July 3."),
        ("Come on Tuesday.", "tuesday", "thursday", "Come on Thursday."),
        ("At 7:15 pm", "fifteen", "fifty", "At 7:50 pm"),
        ("My code is 09417.", "nine", "five", "My code is 05417."),
        ("My code is KM7739.", "m", "n", "My code is KN7739."),
        ("My code is four one seven.", "seven", "", "My code is four one."),
        ("A table for 4.", "four", "for", "A table for for."),
        ("For one child", "one", "nine", "For nine child"),
        # The meaning stays, or the word is no number.
        ("My code is four zero seven.", "zero", "oh", None),
        ("Send me a new one", "one", "when", None),
        ("Just a second please", "second", "seconds", None),
        ("At 7 pm", "m", "n", None),
        ("Pay sixty dollars.", "fifteen", "fifty", None),
    ],
)
def test_a_value_changes_and_keeps_its_form(text, said, heard, result):
    assert injected(text, "number", said, heard) == result


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("I can't come.", "I can come."),
        ("I won’t pay that.", "I will pay that."),
        ("Don't cancel it.", "Do cancel it."),
        ("i do not want it", "i do want it"),
        ("It is not.", "It is."),
        ("The bill is unpaid.", "The bill is paid."),
        ("No.", None),
        ("No, I did.", None),
        ("I know that.", None),
    ],
)
def test_a_negation_is_dropped_only_where_that_turns_the_statement_round(text, result):
    assert injected(text, "negation") == result


@pytest.mark.parametrize(
    ("text", "names", "result"),
    [
        ("my name is david miller i need help", (), "my name is david mellor i need help"),
        ("It's Ann Miller.", (), "It's Ann Mellor."),
        ("Ask Mr. Miller.", (), "Ask Mr. Mellor."),
        ("ask miller", ("Miller",), "ask mellor"),
        ("the miller sent flour", (), None),
    ],
)
def test_a_name_is_swapped_as_the_engine_heard_it(text, names, result):
    assert injected(text, "name", "miller", "mellor", Rules(names=names)) == result


def test_substitutes_are_drawn_as_often_as_the_engine_made_them():
    confusions = {"fifteen": Counter({"fifty": 3, "sixteen": 1})}
    targets, random = call("pay fifteen dollars").targets("number", confusions), Random(1)
    drawn = Counter(targets.draw(0.1, random).turns[0].text.split()[1] for _ in range(1000))
    assert drawn.keys() == {"fifty", "sixteen"}
    assert drawn["fifty"] == pytest.approx(750, abs=45)


@pytest.mark.parametrize(("rate", "errors"), [(0.01, 1), (0.125, 2.5), (0.5, 10), (1, 20)])
def test_the_rate_is_the_share_of_places_changed(rate, errors):
    targets, random = (
        call("I can't come to the hotel today. " * 20).targets("negation", {}),
        Random(1),
    )
    left = [targets.draw(rate, random).turns[0].text.count("can't") for _ in range(200)]
    assert 20 - sum(left) / 200 == pytest.approx(errors, abs=0.15)


def test_the_agents_own_words_are_spared_unless_it_hears_both_sides():
    turns = "Hello.", "We can't do that."
    assert not call(*turns).places("negation")
    assert call(*turns, both_sides=True).places("negation")


def test_merged_turns_lose_a_boundary_and_no_word():
    targets, random = call("a", "b", "c").targets("merge", {}), Random(1)
    assert {targets.draw(0.1, random).turns for _ in range(20)} == {
        (("caller", "a b"), ("caller", "c")),
        (("caller", "a"), ("agent", "b c")),
    }


@pytest.mark.parametrize(
    ("text", "operator", "said", "heard", "result"),
    [
        ("Pay $16.", "number", "fifteen", "fifty", "Pay $50."),
        ("Come on Monday.", "number", "tuesday", "thursday", "Come on Thursday."),
        ("Ask Mr. Brown.", "name", "miller", "mellor", "Ask Mr. Mellor."),
        ("A table for four.", "number", "fifteen", "fifty", None),
        ("A table for eight.", "number", "two", "too", None),
        ("Pay $50.", "number", "fifteen", "fifty", None),
        ("Ask Mr. Brown.", "name", "their", "there", None),
    ],
)
def test_a_confusion_is_carried_only_to_a_word_of_its_kind(text, operator, said, heard, result):
    targets = call(text).carried(operator, by_kind({said: Counter({heard: 1})}, {"miller"}))
    assert (targets.draw(1, Random(1)).turns[0].text if targets.swaps else None) == result
