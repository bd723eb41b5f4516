import copy
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callbench.errors import InputError
from callbench.formats.transcripts import parse_json, parse_transcript, read_transcript
from tests.formats.engine_documents import (
    FAILED,
    REV_AI,
    TWO_CHANNELS,
    WHISPER_CPP,
    WHISPERX,
    google_batch,
)


def read(document):
    return parse_json(document, "call.json")


@pytest.mark.parametrize("vendor", TWO_CHANNELS)
def test_overlapping_channels_come_out_as_whole_timed_turns(vendor):
    turns = read(TWO_CHANNELS[vendor]).turns
    assert [(t.channel, t.words, t.word_starts_s, t.word_ends_s) for t in turns] == [
        (0, ["Good", "morning."], [0, 0.5], [0.5, 1]),
        (1, ["Hi!"], [0.25], [0.5]),
    ]


def test_a_mixed_recording_has_no_channel():
    document = {"results": {"channels": [{"alternatives": [{"transcript": "hello"}]}]}}
    assert (read(document).text, read(document).channels) == ("hello", [])


def test_whisper_keeps_words_without_times_and_segment_confidence():
    (turn,) = read(WHISPERX).turns
    assert turn.words == ["It", "costs", "£15", "long-term."]
    assert turn.word_starts_s == [1, 1.25, None, 2]
    assert turn.word_ends_s == [1.25, 1.5, None, 3]
    assert turn.word_confidences == [0.5, 0.75, None, None]
    assert (turn.speaker, turn.confidence) == ("SPEAKER_00", math.exp(-0.5))
    assert read(WHISPERX["segments"]) == read(WHISPERX)


def test_openai_words_are_shared_out_among_the_segments():
    words = [{"word": w, "start": i, "end": i + 1} for i, w in enumerate(["Yes", "it", "is"])]
    turns = read({"segments": [{"text": "Yes."}, {"text": "It is."}], "words": words}).turns
    assert [(t.words, t.start_s) for t in turns] == [(["Yes."], 0), (["It", "is."], 1)]


def test_whisper_cpp_tokens_and_segments_join_into_words():
    transcript = read(WHISPER_CPP)
    assert (transcript.text, transcript.model) == ("Hello Ashworth here", "base")
    assert next(transcript.words())[3:6] == (0.1, 0.4, 0.5)


def test_a_word_of_several_pieces_is_as_doubtful_as_its_most_doubtful_piece():
    pieces = {" $1": 0.9, ",2": 0.3, "00": 0.8, " Ash": 0.9}
    tokens = [{"text": text, "p": sure} for text, sure in pieces.items()]
    rest = {"text": "worth", "tokens": [{"text": "worth", "p": 0.4}]}
    words = read({"transcription": [{"text": " $1,200 Ash", "tokens": tokens}, rest]}).words()
    assert [(word.text, word.confidence) for word in words] == [("$1,200", 0.3), ("Ashworth", 0.4)]


def test_rev_ai_punctuation_joins_the_word_that_it_touches():
    assert read(REV_AI).text == 'Say, "<inaudible>"'


def test_googles_diarized_summary_gives_speakers_and_no_second_copy():
    words = [{"word": "hi", "endTime": "1s"}, {"word": "yes", "startTime": "1s", "endTime": "2s"}]
    summary = [word | {"speakerTag": tag} for tag, word in enumerate(words, 1)]
    results = [{"transcript": "hi yes", "words": words}, {"words": summary}]
    transcript = read({"results": [{"alternatives": [best]} for best in results]})
    assert [(word.text, word.speaker) for word in transcript.words()] == [("hi", "1"), ("yes", "2")]


@pytest.mark.parametrize(
    "document",
    [
        {"text": ""},
        {"segments": [], "language": "en"},
        {"monologues": []},
        {"totalBilledTime": "15s", "requestId": "1"},
        {"results": {"transcripts": [{"transcript": ""}], "items": []}},
        {"id": "1", "status": "completed", "text": "", "words": []},
        google_batch({"inlineResult": {"transcript": {}}}),
    ],
)
def test_silence_is_an_empty_transcript_and_no_failure(document):
    assert (read(document).text, read(document).failure) == ("", None)


@pytest.mark.parametrize("document", FAILED)
def test_a_failed_job_is_the_engines_failure(document):
    assert read(document).failure == "bad audio"


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"id": "1", "status": "queued", "words": None}, "status of a job .queued"),
        ({"id": "1", "status": "completed", "text": "Deleted by user.", "words": None}, "deleted"),
        ({"status": "processing", "text": "Please wait"}, "status of a job .processing"),
        ({"job": {"status": "running"}}, "status of a job .running"),
        ({"name": "operation", "metadata": {}}, "status of a job"),
        ({"TranscriptionJob": {"TranscriptionJobStatus": "COMPLETED"}}, "status of a job"),
        (google_batch({"cloudStorageResult": {"uri": "gs://b/a.json"}}), "address of a result"),
        ({"results": {"gs://b/a.wav": {}, "gs://b/b.wav": {}}}, "batch of 2 recordings"),
        ({"error": {"message": "Wrong key"}}, "error message.*Wrong key"),
        ({"err_code": "INVALID_AUTH", "err_msg": "Wrong key"}, "error message.*Wrong key"),
        ({"results": [{"words": "hello"}]}, "departs from its layout"),
        ({"segments": [{"sentence": "hello"}]}, "'text' is missing"),
        ({"text": None}, "departs from its layout"),
        ({"text": "\ud83d"}, "departs from its layout"),
        ({"callbench": 1}, "damaged"),
        ({"utterance": "hello"}, "layout that callbench does not know"),
        ({"metadata": {"duration": 3}}, "layout that callbench does not know"),
        ("hello", "layout that callbench does not know"),
    ],
)
def test_what_is_not_a_transcript_is_never_read_as_one(document, message):
    with pytest.raises(InputError, match=f"^call.json .*{message}"):
        read(document)


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=600)
@given(st.sampled_from([*TWO_CHANNELS.values(), WHISPERX, WHISPER_CPP, REV_AI, *FAILED]), st.data())
def test_damaged_json_gives_a_sound_transcript_or_an_input_error(document, data):
    document = copy.deepcopy(document)
    parent, key = data.draw(st.sampled_from(list(places(document))))
    junk = [None, True, -1, 10**400, math.nan, math.inf, "", "two words", [], [1], {}, {"a": 1}]
    parent[key] = data.draw(st.sampled_from(junk))
    try:
        transcript = parse_transcript(json.dumps(document), ".json", "call.json")
    except InputError as error:
        assert str(error).startswith("call.json")
    else:
        for word in transcript.words():
            assert word.text.split() == [word.text]
            assert all(x is None or math.isfinite(x) for x in word[3:6])


@pytest.mark.parametrize(
    ("name", "words", "timed"),
    [
        ("amazon/two-channel", 344, 344),
        ("amazon/mono-speakers", 30, 30),
        ("assemblyai/completed", 856, 856),
        ("azure/mai-no-words", 84, 0),
        ("azure/mai-words-speakers", 44, 44),
        ("deepgram/nova2-punctuated", 62, 62),
        ("deepgram/nova3-unformatted", 89, 89),
        ("deepgram/utterances", 62, 62),
        ("elevenlabs/silent", 0, 0),
        ("elevenlabs/words", 6, 6),
        ("google/v2-batch-operation", 28, 0),
        ("groq/word-timestamps", 83, 83),
        ("openai/diarized-empty", 0, 0),
        ("openai/whisper1-verbose-trimmed", 23, 5),
        ("revai/transcript", 5, 5),
        ("speechmatics/enhanced", 42, 42),
        ("speechmatics/speakers", 30, 30),
    ],
)
def test_real_responses_give_every_word_once(shared, name, words, timed):
    found = list(read_transcript(shared / f"vendors/responses/{name}.json").words())
    assert (len(found), sum(word.start_s is not None for word in found)) == (words, timed)


@pytest.mark.parametrize(
    "name",
    [
        "assemblyai/deleted",
        "assemblyai/queued",
        "openai/error-verbose-json",
        "revai/job-done",
        "revai/job-submitted",
    ],
)
def test_real_notices_are_refused(shared, name):
    with pytest.raises(InputError, match="and no transcript"):
        read_transcript(shared / f"vendors/responses/{name}.json")


def test_real_responses_name_their_model(shared):
    path = shared / "vendors/responses/deepgram/nova3-unformatted.json"
    assert read_transcript(path).model == "general-nova-3 2025-07-31.0"


@pytest.mark.parametrize(
    "document",
    [
        {"segments": [{"text": " Hello there."}, {"text": None}]},
        {"segments": [{"words": [{"word": " Hello"}, {"word": " there."}]}]},
        {"text": "Hello there.", "status": None},
        {"chunks": [{"timestamp": [0.0, None], "text": " Hello there."}]},
        {"status": "COMPLETED", "output": {"segments": [{"text": " Hello there."}]}},
        {"success": True, "result": {"text": "Hello there."}},
    ],
)
def test_whisper_is_read_as_scripts_and_hosts_save_it(document):
    assert parse_json(document, "a.json").text == "Hello there."
