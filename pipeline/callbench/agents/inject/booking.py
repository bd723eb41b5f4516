"""A small rule-based agent for a hotel and its restaurant: the worked example.

It books, cancels, refunds, takes payments and looks up references. It asks when a value is missing
or cannot be right, and otherwise believes what it hears.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from callbench.text.numbers import read_cardinal
from callbench.text.slots import slots

LARGEST_PARTY = 20
# A table at "seven thirty" is in the evening.
LAST_EVENING_HOUR = 10

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|,? but ")
_NEGATION = re.compile(r"\b(not|never|cannot)\b|n't\b")
_INTENTS = {
    "cancel": re.compile(r"\bcancel\b"),
    "pay": re.compile(r"\b(pay|take|charge (my|it)|put it on)\b"),
    "refund": re.compile(r"\b(refund|twice)\b"),
    "book": re.compile(r"\b(book|reserve|schedule|(a|double|single|meeting) (table|rooms?))\b"),
}
_PARTY = re.compile(r"\b(?:table for|party of) (\w+)|\b(\w+) (?:people|adults|guests|of us)\b")
_NAME = re.compile(r"\b(?:name is|name's|under the name) ([a-z'-]+(?: (?!i\b|and\b)[a-z'-]+)?)")

Call = dict[str, Any]


def agent(turns: Sequence[Mapping[str, str]]) -> list[Call]:
    """Turns in, tool calls out."""
    heard = [turn["text"].replace("’", "'") for turn in turns if turn["speaker"] != "agent"]
    facts: dict[str, Any] = {}
    wanted = set()
    for sentence in (part for text in heard for part in _SENTENCE_END.split(text)):
        lower = sentence.lower()
        for intent, pattern in _INTENTS.items():
            if match := pattern.search(lower):
                clause = lower[: match.start()].rpartition(",")[2]
                if not _NEGATION.search(clause):
                    wanted.add(intent)
        # "We can't make the tenth" names a date that is not wanted. The last word stands.
        for clause in [sentence] if not _NEGATION.search(lower) else sentence.split(", "):
            if not _NEGATION.search(clause.lower()):
                facts |= _facts(clause)
    acts = {"book": _book, "cancel": _cancel, "pay": _pay, "refund": _refund}
    if not wanted and "reference" in facts:
        return [_call("look_up", facts, "reference")]
    return [call for intent, act in acts.items() if intent in wanted for call in act(facts)]


def _facts(clause: str) -> Iterator[tuple[str, Any]]:
    for kind, value in slots(clause):
        if kind == "time":
            hour, minute = map(int, value.split(":")[:2])
            morning = re.search(r"morning|\d ?am\b|\ba[. ] ?m\b", clause.lower())
            hour += 12 * (hour <= LAST_EVENING_HOUR and not morning)
            yield kind, f"{hour:02}:{minute:02}"
        elif kind == "amount":
            yield kind, float(value.split()[0])
        elif kind in ("id", "digits"):
            yield "reference", value
        else:
            yield kind, value
    if party := _PARTY.search(clause.lower()):
        number = read_cardinal([party[1] or party[2]], 0)
        yield "party", number.value if number else 0
    if name := _NAME.search(clause.lower()):
        yield "name", name[1].title()


def _book(facts: Mapping[str, Any]) -> list[Call]:
    doubts = {
        "date": "date" not in facts,
        "party": not 1 <= facts.get("party", 1) <= LARGEST_PARTY,
    }
    asked = [_ask(about) for about, doubtful in doubts.items() if doubtful]
    return asked or [_call("book", facts, "name", "date", "time", "party")]


def _cancel(facts: Mapping[str, Any]) -> list[Call]:
    known = "reference" in facts or "name" in facts
    return [_call("cancel", facts, "reference", "name") if known else _ask("reference")]


def _pay(facts: Mapping[str, Any]) -> list[Call]:
    return [_call("pay", facts, "amount", "reference") if "amount" in facts else _ask("amount")]


def _refund(facts: Mapping[str, Any]) -> list[Call]:
    return [_call("refund", facts, "amount") if "amount" in facts else _ask("amount")]


def _call(name: str, facts: Mapping[str, Any], *keys: str) -> Call:
    return {"name": name, "arguments": {key: facts[key] for key in keys if key in facts}}


def _ask(about: str) -> Call:
    return {"name": "ask", "arguments": {"about": about}}
