"""Nothing personal reaches the page, its JSON or its tables, by any route, under the defaults."""

import re

import pytest

from callbench.analysis.privacy.disclosure import shown_settings
from callbench.analysis.privacy.log_columns import shown_labels
from callbench.analysis.privacy.personal import scrubbed
from callbench.analysis.study import Needs
from callbench.annotate.desk import CORRECTIONS, SET_ASIDE
from callbench.records import Call, Cell, Change
from callbench.reports.bakeoff import write_report
from tests.analysis.studies import bakeoff_of, contest
from tests.reports.test_report import GOOD, emailed, rows_of

FILLER = "and then we went over all of it again so that it was all done for us"
# What was said, and what was heard. Each is made of words that are harmless elsewhere.
PERSONAL = [
    ("this is price from the bank", "this is place from the bank"),
    ("you can put it under hope day", "you can put it under home pay"),
    ("it is for water and it is urgent", "it is for what her and it is urgent"),
    ("i was born on the fifteenth", "i was born on the fifty"),
    ("it is the twelve of march in sixty", "it is the twenty of march in sixteen"),
    ("the third of the sixth eighty", "the first of the fifth eighteen"),
    ("we are at forty market", "we are at fourteen marked"),
    ("we moved to front door farm", "we moved to from your farm"),
    ("nineteen yes and then forty yes thirteen", "ninety yes and then fourteen yes thirty"),
    ("four then we have two then we have eight", "for then we have to then we have ate"),
    ("for to for to", "four two four two"),
    ("oh double seven triple two", "oh trouble seven travel two"),
    ("it is 4111 1111 1111 1111", "it is 4111 1111 1121 1111"),
    ("call 555-0142 later", "call 555-0143 later"),
    ("write to big.deal@example.com", "write to bit.deal@example.com"),
    ("it is big deal at example dot com", "it is bit deal at example dot com"),
    ("it is [redacted] yes", "it is fifteen forty yes"),
    ("b for book and t for table", "p for look and d for able"),
    ("please do not send it there again", "peace to no end at their a game"),
]  # fmt: skip


def confusions(tmp_path, pairs, **study):
    said, heard = (
        {f"c{n}": f"{FILLER} {pair[side]} {FILLER}" for n, pair in enumerate(pairs)}
        for side in (0, 1)
    )
    found = bakeoff_of(tmp_path, said, {"a": heard}, **study).engines["a"].words.confusions
    return {(pair.reference, pair.hypothesis) for pair in found}


@pytest.mark.parametrize("pair", PERSONAL)
def test_one_callers_words_never_show(tmp_path, pair):
    calls = [Call(f"c{n}", cluster="one caller") for n in range(3)]
    assert confusions(tmp_path, [pair] * 3, calls=calls) == set()


@pytest.mark.parametrize("pair", [*PERSONAL[:2], *PERSONAL[3:7], *PERSONAL[8:]])
def test_names_and_numbers_stay_out_even_when_every_call_has_them(tmp_path, pair):
    assert confusions(tmp_path, [pair] * 3) == set()


def test_harmless_confusions_still_show(tmp_path):
    change = ("I want to change it", "I want to charge it")
    pairs = [("it takes fifteen days", "it takes fifty days"), change, change]
    assert confusions(tmp_path, pairs) == {("fifteen", "fifty"), ("change", "charge")}


def test_one_caller_gives_away_one_number_at_most(tmp_path):
    said = f" {FILLER} ".join(f"it takes {n} days" for n in ("fifteen", "sixty", "ninety"))
    heard = said.replace("fifteen", "fifty").replace("sixty", "sixteen").replace("ninety", "nine")
    assert len(confusions(tmp_path, [(said, heard)])) == 1


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("agent", ["Okafor", "Lindqvist"]),
        ("advisor", ["okafor", "nair"]),
        ("team", ["Priya Nair", "Okafor"]),
        ("team", ["Bill Okafor", "Billing"]),
        ("queue", ["Dr Okafor", "Billing"]),
        ("line", ["020 7946 0958", "+12025550101"]),
        ("line", ["555-0142", "main"]),
        ("source", ["ann@example.com", "web"]),
        ("site", ["12 Elm Street", "Leeds"]),
        ("region", ["SW1A 1AA", "N1 9GU"]),
        ("birth_year", ["1984", "1961"]),
        ("cohort", ["3 March 1984", "1984-03-03"]),
        ("card_type", ["Visa ****4242", "Visa ending 1881"]),
        ("group", ["four one two six", "nine one five three"]),
        ("account", ["4471", "9920"]),
        ("queue", ["Smith", "Billing"]),
        ("queue", ["J Lindqvist", "Billing"]),
        ("queue", ["O'Rourke", "Billing"]),
        ("team", ["Xiomara Quintanilla", "Billing"]),
        ("source", ["card 4417", "web"]),
        ("source", ["https://crm/4", "web"]),
        ("line", ["ext 4417", "main"]),
        ("cohort", ["3 Apr 85", "new"]),
        ("location", ["12 Elm", "Leeds"]),
        ("location", ["9 Test Drive", "Leeds"]),
        ("language", ["Mr Long", "en"]),
        ("format", ["pcm 4111111111111111", "mp3"]),
        ("pin_set", ["4417", "1290"]),
    ],
)
def test_a_stratum_that_may_point_to_people_is_numbered(heading, values):
    shown = shown_labels(heading, [*values, "other"])
    assert sorted(shown.values()) == sorted([f"{heading} #1", f"{heading} #2", "other"])


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("direction", ["inbound", "outbound", "(blank)"]),
        ("Queue Name", ["Retentions", "Tech Support (L2)"]),
        ("balance", ["under 100000", "100000 to 250000", "250000 and over"]),
        ("summary", ["yes", "no"]),
        ("month", ["2026-07", "March 2026"]),
        ("task", ["replace card", "pay bill", "bill inquiry", "report a lost or stolen card"]),
        ("line", ["Sales: EMEA", "Support, Tier 2", "1st line", "Help Desk #2"]),
        ("queue_id", ["Test Drive", "MS Teams", "q17"]),
        ("regions", ["San Jose", "St. Louis", "MS", "Washington, DC", "Côte d’Ivoire"]),
        ("codec", ["g711.ulaw", "PCM 16-bit 8 kHz mono", "opus/48000/2", "G.722.2"]),
        ("language_code", ["ms-MY", "mr", "zh-Hans-CN", "हिन्दी"]),
        ("sample_rate", ["8000", "192000"]),
        ("specialty", ["Cardiology", "MSK"]),
        ("time_of_day", ["morning", "evening"]),
        ("is_mobile", ["0", "1"]),
    ],
)
def test_categories_are_shown_as_they_are(heading, values):
    assert shown_labels(heading, values) == dict(zip(values, values, strict=True))


def test_a_user_can_vouch_for_names_and_never_for_numbers():
    shown = shown_labels("Town", ["Leeds", "020 7946 0958"], ["town"])
    assert shown == {"Leeds": "Leeds", "020 7946 0958": "Town #1"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("The caller withdrew consent.", "The caller withdrew consent."),
        ("Mrs Price asked us to", "[…]"),
        ("request from Okafor, call 77001", "request from […] call […]"),
        ("request from hope price", "request from […]"),
        ("wrong card: four one one one", "wrong card: […]"),
        ("she is at 9 long water lane now", "she is at […] now"),
        ("sent by big deal at example dot com", "sent by big […]"),
        ("date of birth the third of may was wrong", "date of […]"),
        ("see ann@example.com", "see […]"),
    ],
)
def test_free_text_keeps_only_everyday_words(text, shown):
    assert scrubbed(text) == shown


def test_the_reasons_that_callbench_offers_are_shown_whole():
    reasons = [*SET_ASIDE.values(), *CORRECTIONS.values(), "erasure request"]
    assert list(map(scrubbed, reasons)) == reasons


def test_settings_hold_no_contacts():
    options = {"replace": {"Okafor": "x"}, "callback": "ann@example.com", "cc": "+12025550101"}
    shown = shown_settings({"model": "gpt-4o-2024-08-06", "options": options})
    assert set(shown.values()) == {"gpt-4o-2024-08-06", "(not shown)"}
    assert "Okafor" not in str(shown)


def test_strata_and_reasons_stay_in_the_review_folder(tmp_path):
    agents = ["Priya Okafor", "020 7946 0958"]
    study = {
        "calls": [Call(f"c{n:02}", {"agent": agents[n % 2], "line": "main"}) for n in range(20)],
        "cells": [Cell({"agent": "Lindqvist", "line": "main"}, 90, 3, 0)],
        "changes": [Change("2027-01-04", "amend", "Priya Okafor asked", "dropped 1 call")],
    }
    write_report(contest(tmp_path, study, a=GOOD), tmp_path / "out")
    assert not re.search("priya|okafor|7946 0958|lindqvist", emailed(tmp_path / "out"), re.I)
    key = rows_of(tmp_path / "out/review/groups.csv")
    assert {row["value"] for row in key} == {*agents, "Lindqvist"}
    assert all(row["shown_as"] in emailed(tmp_path / "out") for row in key)
    assert rows_of(tmp_path / "out/review/changes.csv")[0]["reason"] == "Priya Okafor asked"

    study["needs"] = Needs(show_values=["agent"])
    write_report(contest(tmp_path, study, a=GOOD), tmp_path / "out")
    assert "Lindqvist" in emailed(tmp_path / "out")
