from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from callbench.audio.decode import read_audio
from callbench.config.engines import WhisperEngine
from callbench.engines import whisper, whisper_windows
from callbench.engines.whisper import Whisper, batches, is_loop
from callbench.engines.whisper_windows import RATE_HZ, on_call_clock, windows
from callbench.errors import InputError
from callbench.formats.transcripts import parse_json, read_transcript

DATA = Path(__file__).parents[2] / "data"


def silence(seconds):
    return np.zeros(round(seconds * RATE_HZ), np.float32)


def heard(*words, tokens=10):
    """What faster-whisper gives for a window, from (word, start, end)."""
    return SimpleNamespace(
        start=words[0][1],
        end=words[-1][2],
        text="".join(word[0] for word in words),
        tokens=[0] * tokens,
        avg_logprob=-0.2,
        no_speech_prob=0.01,
        words=[SimpleNamespace(word=w, start=a, end=b, probability=0.9) for w, a, b in words],
    )


def speech_at(patch, spans):
    patch.setattr(whisper_windows, "speech_spans", lambda *_, **__: spans)


@pytest.fixture(scope="module")
def build(whisper_tiny):
    def build(workers=1, **settings):
        return Whisper(WhisperEngine(model=whisper_tiny, **settings), Path(), workers)

    return build


@pytest.fixture(scope="module")
def tiny(build):
    return build(workers=2)


@pytest.fixture(scope="module")
def caller():
    """A wideband channel that asks for a double room, and later gives a name."""
    return read_audio(DATA / "audio/demo-02.flac").samples[1]


@pytest.fixture
def answers(tiny, monkeypatch):
    """Has the model give these results, one a window."""

    def use(*results):
        left = list(results)
        monkeypatch.setattr(tiny, "_batch_windows", 1)
        monkeypatch.setattr(tiny, "_decode", lambda *_, **__: [left.pop(0)])

    return use


def test_words_keep_the_calls_clock_across_long_silences(tiny, caller):
    turns = read_transcript(DATA / "references/demo-02.stm").turns
    first, second = (turn for turn in turns if turn.channel == 1)
    cut = round((first.end_s + 1) * RATE_HZ)
    samples = np.concatenate([silence(40), caller[:cut], silence(60), caller[cut:], silence(40)])

    words = list(parse_json(tiny.recognise(samples, RATE_HZ), "result").words())

    assert " ".join(word.text for word in words).startswith("Have you got a double room")
    resumed = next(word for word in words if word.text == "That's")
    assert words[0].start_s == pytest.approx(first.start_s + 40, abs=0.5)
    assert resumed.start_s == pytest.approx(second.start_s + 100, abs=0.5)
    assert words[-1].end_s == pytest.approx(second.end_s + 100, abs=0.5)
    assert all(0 < word.confidence <= 1 for word in words)


def test_threads_give_equal_results(tiny):
    noisy = read_audio(DATA / "audio/demo-16.flac")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(tiny.recognise, [noisy.samples[1]] * 2, [noisy.rate_hz] * 2)
    assert first["segments"]
    assert first == second


def test_each_window_of_a_long_call_keeps_its_place_on_any_number_of_cores(build, tiny):
    call = read_audio(DATA / "audio/demo-02.flac").samples.sum(axis=0)
    length_s, samples = len(call) / RATE_HZ, np.tile(call, 10)
    assert len(batches(windows(samples), 8)) == 2

    result = tiny.recognise(samples, RATE_HZ)

    assert result == build(workers=1).recognise(samples, RATE_HZ)
    starts = [w.start_s for w in parse_json(result, "result").words() if w.text == "double"]
    once = starts[: len(starts) // 10]
    assert once
    assert starts == pytest.approx([s + n * length_s for n in range(10) for s in once], abs=0.5)


@given(st.integers(0, 99), st.integers(1, 8))
def test_batches_hold_each_window_once_and_are_of_like_size(count, most):
    found = batches(range(count), most)
    assert [window for batch in found for window in batch] == list(range(count))
    assert all(max(map(len, found)) - 1 <= len(batch) <= most and batch for batch in found)


def test_stray_timestamps_and_an_empty_window_lose_no_words(tiny, caller, monkeypatch):
    generate = whisper.BatchedInferencePipeline.generate_segment_batched

    def astray(self, features, tokenizer, options):
        encoded, (first, second) = generate(self, features, tokenizer, options)
        first["tokens"] = []
        second["tokens"][2:2] = [tokenizer.timestamp_begin + 50] * 2
        return encoded, [first, second]

    batch = windows(caller) * 2
    _, expected = tiny._decode(caller, batch)
    monkeypatch.setattr(whisper.BatchedInferencePipeline, "generate_segment_batched", astray)
    empty, found = tiny._decode(caller, batch)
    assert empty is None
    assert found.text == expected.text


def test_the_model_can_choose_the_language(build, caller):
    assert "double room" in build(language="auto").recognise(caller, RATE_HZ)["text"]


def test_hold_music_and_noises_give_no_words(tiny, shared):
    for path in (shared / "corpora/no-speech").glob("*.flac"):
        audio = read_audio(path)
        assert tiny.recognise(audio.samples[0], audio.rate_hz)["text"] == ""


def test_a_sentence_said_six_times_is_written_six_times(tiny, caller):
    turn = next(t for t in read_transcript(DATA / "references/demo-02.stm").turns if t.channel)
    once = caller[round(turn.start_s * RATE_HZ) : round((turn.end_s + 0.5) * RATE_HZ)]
    assert tiny.recognise(np.tile(once, 6), RATE_HZ)["text"].count("double room") == 6


@pytest.mark.parametrize("seconds", [0, 0.01, 45])
def test_no_speech_gives_no_words(tiny, seconds):
    hiss = np.random.default_rng(1).normal(0, 0.01, round(seconds * 8_000)).astype("float32")
    assert tiny.recognise(hiss, 8_000) == {"text": "", "segments": []}


@pytest.mark.parametrize("length", [0, 1, 200])
def test_a_recording_of_almost_no_length_is_safe_without_the_detector(build, length):
    result = build(vad=False, language="auto").recognise(np.zeros(length, "float32"), RATE_HZ)
    assert all(segment["end"] <= 0.02 for segment in result["segments"])


@pytest.mark.parametrize("vad", [True, False])
def test_options_reach_the_library(build, caller, vad):
    engine = build(vad=vad, language="en-GB", options={"word_timestamps": False})
    result = engine.recognise(caller, RATE_HZ)
    assert "double room" in result["text"]
    assert not any("words" in segment for segment in result["segments"])


def test_vocabulary_mends_a_name(build, tiny, caller):
    hinted = build(vocabulary=("Tamsin Okoro", "Larkspur Lodge"))
    assert "Tamsin Okoro" not in tiny.recognise(caller, RATE_HZ)["text"]
    assert "Tamsin Okoro" in hinted.recognise(caller, RATE_HZ)["text"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "english"}, "no language 'english'"),
        ({"compute_type": "int3"}, "`compute_type` is one of: .*int8"),
        ({"device": "cuda"}, "no NVIDIA GPU"),
        ({"vocabulary": ("Larkspur",) * 100}, "Whisper reads only 223"),
        ({"options": {"temprature": 0}}, "Did you mean 'temperature'"),
        ({"options": {"hotwords": "x"}}, "Set `vocabulary`"),
        ({"options": {"vad_filter": True}}, "Add `vad: false`"),
        ({"options": {"no_speech_threshold": 0.3}}, "Add `vad: false`"),
        ({"options": {"patience": "much"}}, "refuses the `options`"),
    ],
)
def test_a_wrong_setting_stops_before_any_call(build, monkeypatch, settings, message):
    monkeypatch.setattr(whisper.ctranslate2, "get_cuda_device_count", lambda: 0)
    with pytest.raises(InputError, match=message):
        build(**settings)


def test_a_gpu_that_cannot_run_gives_way_to_the_cpu_unless_demanded(build, monkeypatch, capsys):
    class WithoutCuda(whisper._Model):
        def __init__(self, folder, device, **rest):
            if device == "cuda":
                raise RuntimeError("Library libcublas.so.12 is not found")
            super().__init__(folder, device, **rest)

    monkeypatch.setattr(whisper.ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(whisper, "_Model", WithoutCuda)
    build()
    assert "is not found. Using the CPU." in capsys.readouterr().err
    with pytest.raises(InputError, match="libcublas"):
        build(device="cuda")


def test_a_window_that_loops_is_heard_again_in_halves(tiny, answers, monkeypatch):
    speech_at(monkeypatch, [(1, 5), (20, 24)])
    answers(heard(*[(" no,", 1, 2)] * 30), heard((" No.", 1, 2)), heard((" Never.", 1, 2)))
    segments = tiny.recognise(silence(30), RATE_HZ)["segments"]
    assert [(s["text"], s["start"]) for s in segments] == [(" No.", 1.7), (" Never.", 20.7)]


def test_a_runaway_on_one_short_sound_is_decoded_again(tiny, answers, monkeypatch):
    speech_at(monkeypatch, [(1, 2)])
    answers(heard(*[(" no,", 0, 1)] * 112, tokens=224), heard((" No.", 0, 1)))
    assert tiny.recognise(silence(30), RATE_HZ)["text"] == " No."


@pytest.mark.parametrize("spans", [[(1, 2), (10, 14), (20, 21)], [(1, 2), (2.4, 6.4), (6.8, 8)]])
def test_a_sentence_that_got_no_words_is_heard_again(tiny, answers, monkeypatch, spans):
    speech_at(monkeypatch, spans)
    answers(heard((" One.", 0.3, 1), (" Three.", 6.5, 7.2)), heard((" Two.", 1, 4)))
    assert tiny.recognise(silence(30), RATE_HZ)["text"] == " One. Two. Three."


@pytest.mark.parametrize(
    ("text", "loops"),
    [
        (" I would say, I would say, I would say, I would", True),
        (" It's 1" + "-1" * 20, True),
        (" No, no, no, no. It's five five five, 0000000.", False),
        (" Thank you for calling. Thank you for calling.", False),
    ],
)
def test_loops_are_told_from_ordinary_repeats(text, loops):
    assert is_loop(text) == loops


def test_segments_split_where_silence_was_taken_out():
    window = heard((" a", 0.1, 0.9), (" b", 1.2, 1.8), (" c", 1.9, 2.8), (" d", 9, 9))
    segments = on_call_clock(window, [(5.0, 6.0), (6.0, 7.0), (50.0, 51.0)])
    assert [(s["text"], s["start"], s["end"]) for s in segments] == [
        (" a b", 5.1, 6.8),
        (" c d", 50.0, 51.0),
    ]


def test_a_number_is_not_split_by_the_pause_inside_it():
    window = heard((" $1", 0.1, 0.9), (",200", 1.1, 1.6), (" please", 1.6, 1.9))
    segments = on_call_clock(window, [(5.0, 6.0), (50.0, 51.0)])
    assert [segment["text"] for segment in segments] == [" $1,200", " please"]


@given(st.lists(st.tuples(st.floats(0.05, 9), st.floats(0.1, 70)), max_size=5))
def test_windows_fit_and_hold_all_speech_once(pauses_and_talk):
    edges = np.cumsum([0, *(length for pair in pauses_and_talk for length in pair)])
    spans = list(zip(edges[1::2], edges[2::2], strict=True))
    with pytest.MonkeyPatch.context() as patch:
        speech_at(patch, spans)
        found = list(windows(silence(edges[-1] + 1)))
    assert all(0 < sum(end - start for start, end in window) <= 30 for window in found)
    pieces = [piece for window in found for piece in window]
    assert all(before[1] <= after[0] for before, after in pairwise(pieces))
    for start, end in spans:
        held = sum(max(0, min(end, high) - max(start, low)) for low, high in pieces)
        assert held == pytest.approx(end - start)


def test_unbroken_speech_is_cut_where_it_is_quietest(monkeypatch):
    samples = np.random.default_rng(1).normal(0, 0.1, 45 * RATE_HZ).astype("float32")
    samples[round(26.0 * RATE_HZ) : round(26.2 * RATE_HZ)] *= 0.1
    speech_at(monkeypatch, [(0, 45)])
    [(_, end)], [(start, _)] = windows(samples)
    assert 26.0 < start == end < 26.2


def test_a_window_ends_at_a_long_pause_though_it_could_hold_more(monkeypatch):
    speech_at(monkeypatch, [(0, 20), (22, 28), (28.2, 40)])
    assert [len(window) for window in windows(silence(41))] == [1, 2]
