import pytest

from callbench.formats.transcripts import parse_transcript

TALK = [("Agent", "Good morning."), ("Caller", "Yes, a refund."), ("Agent", "Sure.")]


def table(head, row):
    return head + "".join(row.format(i, *turn) for i, turn in enumerate(TALK))


@pytest.mark.parametrize(
    "text",
    [
        table("Time\tSpeaker\tText\n", "0:0{}\t{}\t{}\n"),
        table("speaker,text\n", '{1},"{2}"\n'),
        table("speaker,text,confidence\n", "{1},{2},0.9\n"),
        table("Call 7\n\nTranscript;Notes;speaker_id\n", "{2};checked;{1}\n"),
        table('"start_ms","speaker","text"\n', '"{}000","{}","{}"\n'),
        table("| Speaker | Text |\n|:--|---|\n", "| {1} | {2} |\n"),
        table("```text\n", "{1}: {2}\n") + "```\n",
    ],
)
def test_only_the_speech_of_a_table_is_scored(text):
    turns = parse_transcript(text, ".txt", "call").turns
    assert [(turn.speaker, " ".join(turn.words)) for turn in turns] == TALK


def test_whispers_tsv_is_read_without_its_milliseconds():
    text = 'start\tend\ttext\n0\t2000\t"Good morning.\n2000\t4500\tIt is 15.\n'
    assert parse_transcript(text, ".txt", "call").text == "Good morning. It is 15."


@pytest.mark.parametrize(
    "text",
    [
        "no, text\nyes, please",
        "name, text\nis that all\nthank you",
        "who, text, or maybe send it by post\nyes, that, then",
    ],
)
def test_speech_that_looks_like_headings_stays_whole(text):
    assert parse_transcript(text, ".txt", "call").text.split() == text.split()
