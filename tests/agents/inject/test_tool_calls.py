import pytest

from callbench.agents.inject.tool_calls import Judge, Reply, ToolCall
from callbench.agents.inject.tool_json import read_tool_calls
from callbench.config.inject import Injection

BOOK, PAY = ToolCall("book", {"party": 15}), ToolCall("pay", {"amount": 5})
WRONG = ToolCall("book", {"party": 50})


def judge(**settings):
    return Judge(Injection(agent="example", **settings))


def ask(about, text="Sorry?"):
    return ToolCall("ask", {"about": about, "text": text})


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ({"a": 1, "b": {"c": 2, "d": 3}}, {"b": {"d": 3, "c": 2}, "a": 1}, True),
        ({"a": 15}, {"a": 15.0}, True),
        ({"a": [15.5]}, {"a": ["15.50"]}, True),
        ({"a": 0.3}, {"a": 0.1 + 0.2}, True),
        ({"a": "Ann  Lee"}, {"a": "ann lee"}, True),
        ({"a": "19:30"}, {"a": "19:30:00"}, True),
        ({"a": None}, {}, True),
        ({"a": 0}, {}, False),
        ({"a": False}, {}, False),
        ({"a": "007"}, {"a": 7}, False),
        ({"a": True}, {"a": 1}, False),
        ({"a": [1, 2]}, {"a": [2, 1]}, False),
        ({"a": "4111111111111111111"}, {"a": 4111111111111111112}, False),
    ],
)
def test_arguments_are_compared_by_value(one, other, same):
    assert bool(judge().difference([ToolCall("t", one)], [ToolCall("t", other)])) is not same


@pytest.mark.parametrize(
    ("done", "result"),
    [
        ([BOOK, PAY], "absorbed"),
        ([PAY, BOOK], "absorbed"),
        ([BOOK, PAY, ask("name", "In other words?")], "absorbed"),
        ([PAY, ask("party")], "caught"),
        ([PAY, ask("name"), ask("name")], "caught"),
        ([PAY], "wrong"),
        ([PAY, ask("name")], "wrong"),  # it asks that on the unchanged text too
        ([WRONG, PAY], "wrong"),
        ([WRONG, PAY, ask("party")], "wrong"),
        ([BOOK, PAY, PAY], "wrong"),
    ],
)
def test_only_a_new_question_with_no_wrong_action_catches_an_error(done, result):
    unchanged = [Reply([BOOK, PAY]), Reply([BOOK, PAY, ask("name")])]
    assert judge().result([BOOK, PAY], Reply(done), unchanged) == result


def test_a_failure_is_not_absorbed_even_where_nothing_was_to_be_done():
    assert judge().result([], Reply(failure="crashed"), []) == "failed"


def test_order_and_free_arguments_follow_the_settings():
    assert judge(ordered=True).difference([BOOK, PAY], [PAY, BOOK]).reordered
    assert not judge(ordered=True).difference([BOOK, PAY, BOOK], [PAY, BOOK]).reordered
    noted = ToolCall("book", {"party": 15, "note": "hello"})
    assert judge().difference([BOOK], [noted])
    assert not judge(ignore="note").difference([BOOK], [noted])


def test_a_difference_says_what_changed():
    said = str(judge().difference([BOOK, PAY], [WRONG, ToolCall("cancel", {})]))
    assert said == "changed book(party=15) to book(party=50); missing pay(amount=5); extra cancel()"


@pytest.mark.parametrize(
    "value",
    [
        [{"name": "book", "arguments": {"party": 15}}],
        [{"type": "tool_use", "id": "1", "name": "book", "input": {"party": 15}}],
        {"tool_calls": [{"id": "1", "function": {"name": "book", "arguments": '{"party": 15}'}}]},
    ],
)
def test_tool_calls_are_read_as_the_common_sdks_give_them(value):
    assert read_tool_calls(value) == [BOOK]


@pytest.mark.parametrize(
    "value",
    [
        None,
        "Booked!",
        {"error": "rate limit"},
        ["book"],
        [{"name": "book", "party": 15}],
        [{"name": "book", "arguments": [15]}],
        [{"name": "book", "arguments": {"party": float("nan")}}],
    ],
)
def test_anything_else_is_refused(value):
    with pytest.raises(ValueError, match=r"it |tool call"):
        read_tool_calls(value)


def test_a_question_still_catches_an_error_if_the_agent_sometimes_balks_without_one():
    balked = Reply([ask("party")])
    assert judge().result([BOOK], balked, [Reply([BOOK]), balked]) == "caught"


@pytest.mark.parametrize(
    ("tool", "asks"),
    [
        ("askUser", True),
        ("request_clarification", True),
        ("transfer_to_human", True),
        ("human-handoff", True),
        ("transfer_funds", False),
        ("repeat_order", False),
        ("add_task", False),
    ],
)
def test_a_tools_name_shows_that_it_asks_unless_the_settings_name_others(tool, asks):
    reply = Reply([ToolCall(tool, {})])
    assert judge().result([BOOK], reply, []) == ("caught" if asks else "wrong")
    assert judge(questions="query").result([BOOK], reply, []) == "wrong"
