import pickle
import random

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import callbench
from callbench.errors import InputError
from callbench.formats.transcripts import parse_transcript
from callbench.records import Transcript, Turn, Word
from callbench.scoring import streams
from callbench.scoring.alignment import align, plain_errors, prepare
from callbench.scoring.counts import ErrorCounts, count_errors
from callbench.scoring.first_pass import first_pass, first_pass_errors
from callbench.text.rules import Rules


def texts(words, most=14):
    return st.lists(st.sampled_from(words.split()), max_size=most).map(" ".join)


PLAIN = texts("a A b b. c um $5 [noise] ß")
AWKWARD = texts(
    "a the of and to one two five oh zero twenty fifteen hundred thousand million point double "
    "dollars dollar cents pounds May third half quarter past 5 20 105 0143 2020 $19.99 $1 £0.50 "
    "0.5 5.0% 9:00 18:30 5-7 1/2 3/4/2024 14th it's has voice mail voicemail p m am ATM t um er ER "
    "fif- fif [inaudible] [redacted] [a b] a@b.com dr. and/or 5kg uh huh , - *"
)


@given(PLAIN.filter(bool), PLAIN)
def test_plain_counts_equal_jiwers(reference, hypothesis):
    theirs = jiwer.process_words(reference.lower(), hypothesis.lower())
    ours = callbench.score(reference, hypothesis, normaliser="plain").alignment.counts
    assert (ours.substitutions, ours.deletions, ours.insertions) == (
        theirs.substitutions,
        theirs.deletions,
        theirs.insertions,
    )
    fair = callbench.score(reference, hypothesis).alignment
    assert plain_errors(fair.reference, fair.hypothesis) == ours.errors


@given(AWKWARD, AWKWARD)
def test_steps_and_rows_account_for_every_token_and_error(reference, hypothesis):
    result = callbench.score(reference, hypothesis)
    alignment = result.alignment
    assert result.ref_words == callbench.score(reference, "").ref_words
    assert result.errors <= Levenshtein.distance(
        alignment.reference.codes, alignment.hypothesis.codes
    )
    position = (0, 0)
    for op, a, b, c, d in alignment.steps:
        assert (a, c) == position
        assert op != "equal" or alignment.reference.text(a, b) == alignment.hypothesis.text(c, d)
        position = (b, d)
    assert position == (len(alignment.reference), len(alignment.hypothesis))
    columns = alignment.columns()
    assert len({len(column) for column in columns.values()}) == 1
    assert [columns["op"].count(op) for op in ("replace", "delete", "insert")] == [
        result.substitutions,
        result.deletions,
        result.insertions,
    ]


@given(AWKWARD)
def test_a_text_equals_itself_and_silence_deletes_all_of_it(text):
    assert callbench.score(text, text).errors == 0
    silence = callbench.score(text, "")
    assert silence.deletions == silence.errors == silence.ref_words
    assert silence.cer in (1.0, None)


@given(st.text(max_size=40), st.text(max_size=40), st.sampled_from(["en-US", "de"]))
def test_any_text_can_be_scored(reference, hypothesis, locale):
    result = callbench.score(reference, hypothesis, locale=locale)
    assert result.substitutions + result.deletions <= result.ref_words


@pytest.mark.parametrize("seed", range(6))
def test_cutting_a_long_call_into_pieces_never_adds_an_error(seed):
    chance = random.Random(seed)
    passages = ["".join(chance.choices("abcdefghij", k=150)) for _ in range(8)]
    reference = "".join(chance.choices(passages, k=25))
    hypothesis = "".join(c for c in reference[:900] + reference[1200:] if chance.random() > 0.05)
    counts = count_errors(len(reference), first_pass(reference, hypothesis))
    assert counts.errors == first_pass_errors(reference, hypothesis)
    assert counts.errors == Levenshtein.distance(reference, hypothesis)


def test_an_empty_reference_has_errors_but_no_rate():
    result = callbench.score("", "thank you")
    assert (result.errors, result.ref_words, result.wer, result.cer) == (2, 0, None, None)


@pytest.mark.parametrize("hypothesis", ["we see fifty now", "we fifty see now"])
def test_a_substitution_pairs_the_words_that_look_alike(hypothesis):
    columns = callbench.score("we fifteen now", hypothesis).alignment.columns()
    row = columns["op"].index("replace")
    assert (columns["reference"][row], columns["hypothesis"][row]) == ("fifteen", "fifty")


def test_forgiven_formatting_costs_no_characters():
    alignment = callbench.score("a hundred and five cats", "105 bats").alignment
    assert (alignment.char_errors, alignment.reference.chars) == (1, 23)


def test_columns_keep_the_text_as_written_with_its_sentence():
    assert callbench.score("Um, Mr. Lee? Pay $5.", "mister li pay five").alignment.columns() == {
        "op": ["equal", "replace", "equal", "equal", "delete"],
        "reference": ["Um, Mr.", "Lee?", "Pay", "$5.", ""],
        "hypothesis": ["mister", "li", "pay", "five", None],
        "channel": [None] * 5,
        "sentence": [0, 0, 1, 1, 1],
    }


def test_a_closing_filler_stays_with_the_words_before_it():
    columns = callbench.score("by airfreight", "by air freight. Um,").alignment.columns()
    assert columns["hypothesis"] == ["by", "air freight. Um,"]


def test_a_token_leads_back_to_its_word():
    turn = Turn(
        ["um", "$21", "due"], 1, "Jo", word_starts_s=[1, 2, 3], word_entities=[None, "MONEY", None]
    )
    prepared = prepare(Transcript([turn]), Rules())
    assert prepared.tokens == ["twenty", "one", "dollars", "due"]
    assert prepared.word(2) == Word("$21", 1, "Jo", 2, None, None, "MONEY")


def test_spans_of_one_side_lead_to_the_other():
    alignment = callbench.score("pay a hundred and five now please", "so pay 105 how").alignment
    assert alignment.hypothesis.text(*alignment.hyp_span(1, 5)) == "one hundred five"
    assert alignment.reference.text(*alignment.ref_span(5, 6)) == "now"
    assert alignment.ref_correct(0, 5)
    assert not alignment.ref_correct(4, 6)
    assert not alignment.hyp_correct(0, 2)


def test_a_prepared_transcript_can_be_sent_to_another_process():
    prepared = prepare(Transcript.from_text("It's $5"), Rules())
    assert align(prepared, pickle.loads(pickle.dumps(prepared))).counts.errors == 0


@pytest.mark.parametrize("options", [{"normaliser": "fare"}, {"equivalents": ["Acme", "Ack me"]}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        callbench.score("a", "a", **options)


@pytest.mark.parametrize("rows", ["up|,\nby|\n5|%.", "up by|,\n|\n5|%\n|."])
def test_plain_leaves_out_punctuation_that_a_format_lists_apart(rows):
    reference = parse_transcript(f"token|punctuation\n{rows}", ".nlp", "reference")
    sides = reference, Transcript.from_text("Up by 5%")
    assert plain_errors(*(prepare(side, Rules()) for side in sides)) == 0
    assert align(*(prepare(side, Rules("plain")) for side in sides)).counts == ErrorCounts(3)


def test_long_numbers_are_forgiven_again_after_many_that_were_all_wrong(monkeypatch):
    monkeypatch.setattr(streams, "_FRUITLESS_TOKENS", 0)
    wrong, right = ("one " * 40, "two " * 40), ("double five " * 20, "five " * 40)

    def errors(*parts):
        return callbench.score(*map(" and so we go on ".join, zip(*parts, strict=True))).errors

    assert errors(right, right) == 0
    assert errors(wrong, right) == 40 + 20
    assert errors(wrong, ("well then " * 200,) * 2, right) == 40
