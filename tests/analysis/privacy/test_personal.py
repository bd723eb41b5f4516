"""Reasons for changing the holdout, as an emailed report shows them."""

import pytest

from callbench.analysis.privacy.personal import scrubbed


@pytest.mark.parametrize(
    "reason",
    [
        "misheard <b>word</b>",
        "Fixed typos in the references after QA review",
        "The customer's name was misspelled in the reference",
        "Wrong recording attached; re-exported from the recorder",
        "Call was in Spanish, so out of scope",
        "New phone system went live last quarter",
        "Transcriber left out the second half of the call",
        "Holdout was used for tuning, so it is no longer blind",
        "Corrected after adjudication between the two passes",
        "Recording contains payment details that should have been redacted",
        "We need tighter intervals, so added 20 calls",
        "Mislabelled as inbound by the dialler",
        "Call [erased] was mistyped",
    ],
)
def test_an_ordinary_reason_is_shown_in_full(reason):
    assert scrubbed(reason) == reason


@pytest.mark.parametrize(
    ("reason", "shown"),
    [
        ("okafor asked", "[…] asked"),
        ("Fielding asked, as did ahmed", "[…] asked, as did […]"),
        ("request from jared banks re 0161-496-0000", "request from […] re […]"),
        ("four-one-one-one and/or <b>o'brien</b>", "[…] and/or […]"),
        ("the name was wrong, it is hope price", "the name was wrong, it is […]"),
        ("inez reed desmond denise regina clement", "[…]"),
        ("card four one two calls", "card […] calls"),
        ("the fourths and sevens", "the […] and […]"),
    ],
)
def test_names_and_numbers_in_a_reason_are_hidden(reason, shown):
    assert scrubbed(reason) == shown
