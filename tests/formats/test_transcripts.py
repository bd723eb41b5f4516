import math
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callbench.errors import InputError
from callbench.formats.folders import SUFFIXES
from callbench.formats.transcripts import parse_transcript, read_transcript

TEXT_SUFFIXES = [suffix for suffix in SUFFIXES if suffix != ".docx"]

SAMPLES = {
    ".txt": "[00:01] Agent: Café\nCaller (00:02): £5 please\n",
    ".stm": "c A x 1.0 2.0 <o,f0> Café\nc B y 2.0 3.0 £5 please\n",
    ".ctm": "c A 1.0 1.0 Café 0.5\nc B 2.0 0.5 £5 1\nc B 2.5 0.5 please 1\n",
    ".srt": "1\n00:00:01,000 --> 00:00:02,000\nCafé\n\n2\n00:00:02,000 --> 00:00:03,000\n£5 please",
    ".vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>Café\n\n00:02.000 --> 00:03.000\n£5 please\n",
    ".nlp": "token|speaker|ts|endTs|tags\nCafé|1|1|2|[]\n£5|2|2|3|['1:MONEY']\nplease|2|3|4|[]\n",
    ".json": '{\n"segments": [{"start": 1, "text": "Café"}, {"start": 2, "text": "£5 please"}]}',
}


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
def test_encoding_line_ends_and_a_txt_suffix_change_nothing(tmp_path, suffix):
    expected = parse_transcript(SAMPLES[suffix], suffix, "call")
    assert expected.text == "Café £5 please"
    for encoding, line_end, saved_as in [
        ("utf-8-sig", "\r\n", suffix),
        ("utf-16", "\r\n", suffix.upper()),
        ("cp1252", "\r", suffix),
        ("utf-8", " \n", suffix),
        ("utf-8", "\x1b[0m\n", suffix),
        ("utf-8", "\n", ".txt"),
    ]:
        path = tmp_path / f"call{saved_as}"
        path.write_bytes(SAMPLES[suffix].replace("\n", line_end).encode(encoding))
        assert read_transcript(path) == expected


@pytest.mark.parametrize("suffix", TEXT_SUFFIXES)
@pytest.mark.parametrize("text", ["", " \r\n\n", "\ufeff"])
def test_an_empty_file_is_an_empty_transcript(suffix, text):
    transcript = parse_transcript(text, suffix, "call")
    assert (transcript.text, transcript.failure) == ("", None)


@pytest.mark.parametrize(
    "data",
    [b"RIFF$\0\0\0WAVEfmt ", b"PK\3\4", b"%PDF-1.7", b"{\\rtf1 hi}", "hello".encode("utf-16-le")],
)
def test_other_kinds_of_file_are_refused(tmp_path, data):
    (tmp_path / "call.txt").write_bytes(data)
    with pytest.raises(InputError, match=r"call\.txt is not plain text"):
        read_transcript(tmp_path / "call.txt")


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ('{"text":\n"cut o', ".json", "line 2: this is not valid JSON"),
        ("[" * 100_000, ".json", "not JSON that an engine would write"),
        ("hello", ".pdf", "cannot read"),
    ],
    ids=["cut off", "nested", "pdf"],
)
def test_unreadable_input_is_explained(text, suffix, message):
    with pytest.raises(InputError, match=message):
        parse_transcript(text, suffix, "call")


PIECES = st.sampled_from(
    [*" \n\t|:;,.-<>[](){}/@#*0²٣\xa0\u2028", "-->", "nan", "1e999", "9:40", "<v ", "<ALT>", "D: "]
)


@settings(max_examples=1500)
@given(
    st.sampled_from(TEXT_SUFFIXES),
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 8), PIECES | st.text(max_size=3))),
)
def test_damaged_files_give_a_sound_transcript_or_an_input_error(suffix, edits):
    text = SAMPLES[suffix]
    for place, length, piece in edits:
        text = text[:place] + piece + text[place + length :]
    try:
        transcript = parse_transcript(text, suffix, "call")
    except InputError as error:
        assert str(error).startswith("call")
    else:
        for word in transcript.words():
            assert word.text.split() == [word.text]
            assert all(x is None or math.isfinite(x) for x in word[3:6])


def test_the_manuals_examples_read_as_it_says():
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.S))
    turns = parse_transcript(examples.pop("text"), ".txt", "example").turns
    assert [turn.words for turn in turns] == [["Good", "morning."]] * 7
    assert {
        kind: parse_transcript(text, f".{kind}", "").text for kind, text in examples.items()
    } == {
        "stm": "good morning hello",
        "ctm": "good morning hello",
        "nlp": "Good morning.",
    }
