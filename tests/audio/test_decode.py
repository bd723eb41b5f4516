import os
import struct
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from callbench.audio import stream
from callbench.audio.check import check_audio
from callbench.audio.decode import read_audio, resample
from callbench.errors import InputError

FORMATS = {
    "call.wav": {},
    "call.flac": {},
    "call.aiff": {},
    "call.ogg": {},
    "call.mp3": {"codec": "libmp3lame"},
    "call.m4a": {"codec": "aac"},
    "call.webm": {"codec": "libopus"},
    "call.opus": {"codec": "libopus"},
}


def tones(seconds, rate_hz, *frequencies_hz):
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    return 0.3 * np.sin(2 * np.pi * np.outer(frequencies_hz, times)).astype(np.float32)


def pitches(audio):
    return [round(np.abs(np.fft.rfft(x)).argmax() / audio.duration_s, -1) for x in audio.samples]


def with_data_size(path, size):
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, 4, min(size + 36, 0xFFFFFFFF) if size else 0)
    struct.pack_into("<I", data, data.index(b"data") + 4, size)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("name", "codec", "channels"),
    [
        ("alaw-stereo.wav", "pcm_alaw", 2),
        ("call.amr", "amr_nb", 1),
        ("gsm-wav49.wav", "gsm_ms", 1),
        ("headerless.ulaw", "pcm_mulaw", 1),
        ("ima-adpcm.wav", "adpcm_ima_wav", 1),
        ("ms-adpcm.wav", "adpcm_ms", 1),
        ("mulaw-stereo.sph", "pcm_mulaw", 2),
        ("mulaw-stereo.wav", "pcm_mulaw", 2),
        ("raw.gsm", "gsm", 1),
        ("stereo.mp3", "mp3", 2),
        ("stereo.opus", "opus", 2),
    ],
)
def test_every_telephony_encoding_gives_the_same_call(shared, name, codec, channels):
    def envelope(audio):
        return audio.samples.sum(axis=0)[:160_000].reshape(100, -1).std(axis=1)

    audio = read_audio(shared / "corpora/audio-formats" / name)
    original = read_audio(shared / "corpora/bank-calls/audio/3a20358e.flac")
    assert (audio.codec, audio.rate_hz, len(audio.samples)) == (codec, 8_000, channels)
    assert audio.duration_s == pytest.approx(20, abs=0.2)
    assert np.corrcoef(envelope(audio), envelope(original))[0, 1] > 0.98


@pytest.mark.parametrize("name", FORMATS)
def test_content_decides_the_format_and_channels_keep_their_order(save, name):
    path = save(tones(5, 16_000, 400, 1_000), 16_000, name, **FORMATS[name])
    for suffix in ("", ".WAV", ".mp3", ".raw"):
        path = path.rename(path.with_name(f"appel réçu 1{suffix}"))
        audio = read_audio(path)
        assert (audio.rate_hz, audio.samples.dtype) == (16_000, np.float32)
        assert audio.duration_s == pytest.approx(5, abs=0.1)
        assert pitches(audio) == [400, 1_000]


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.ULAW", "ULAW"), ("a.Alaw", "ALAW"), ("a.GSM", "GSM610"), ("a.sln", "PCM_16")],
)
def test_a_file_with_no_header_is_read_by_its_suffix(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, tones(1, 8_000, 400)[0], 8_000, subtype, format="RAW")
    audio = read_audio(tmp_path / name)
    assert (audio.duration_s, audio.header_duration_s, pitches(audio)) == (1, None, [400])
    assert audio.samples.std() == pytest.approx(0.3 / 2**0.5, rel=0.1)


def test_a_header_outranks_a_headerless_suffix(save):
    path = save(tones(1, 16_000, 400, 900), 16_000, subtype="ULAW")
    assert pitches(read_audio(path.rename(path.with_suffix(".ulaw")))) == [400, 900]


@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW", "GSM610"])
@pytest.mark.parametrize("size", [0, 0xFFFFFFFF, 0x7FFFFFFF])
def test_a_wav_with_no_length_is_read_to_its_end(save, subtype, size):
    audio = read_audio(with_data_size(save(tones(2, 8_000, 400), 8_000, subtype=subtype), size))
    assert (audio.duration_s, audio.header_duration_s, pitches(audio)) == (2, None, [400])


@pytest.mark.parametrize(
    ("claimed", "header_s"), [(32_000, 2), (0, None), (8_000, 0.5), (64_000, 4)]
)
def test_an_rf64_is_read_to_its_end_whatever_length_it_claims(tmp_path, claimed, header_s):
    path, samples = tmp_path / "call.wav", tones(2, 8000, 440)
    soundfile.write(path, samples.T, 8000, format="RF64")
    data = bytearray(path.read_bytes())
    struct.pack_into("<QQ", data, data.index(b"ds64") + 16, claimed, claimed // 2)
    path.write_bytes(data)
    audio = read_audio(path)
    assert np.allclose(audio.samples, samples, atol=1e-4)
    assert audio.header_duration_s == (header_s and pytest.approx(header_s))


def test_a_big_endian_wav_is_never_cut_short_or_read_as_noise(tmp_path):
    path, samples = tmp_path / "call.wav", tones(2, 8000, 440)
    soundfile.write(path, samples.T, 8000, endian="BIG")
    data = path.read_bytes()
    path.write_bytes(data[:40] + b"\xff" * 4 + data[44:])
    assert np.allclose(read_audio(path).samples, samples, atol=1e-4)
    path.write_bytes(data[:40] + struct.pack(">I", 8_000) + data[44:])
    with pytest.raises(InputError, match="too short a length"):
        read_audio(path)


def test_a_wav_whose_length_was_last_updated_mid_call_is_read_to_its_end(save):
    audio = read_audio(with_data_size(save(tones(3, 8_000, 400), 8_000), 16_000))
    assert (audio.duration_s, audio.header_duration_s) == (3, pytest.approx(1))


@pytest.mark.parametrize("trailer", [b"LIST\x90\x01\0\0" + b"x" * 400, b"TAG" + b"x" * 125])
def test_tags_after_the_samples_are_not_played(save, trailer):
    path = save(tones(1, 8_000, 400), 8_000)
    path.write_bytes(path.read_bytes() + trailer)
    assert read_audio(path).duration_s == 1


@pytest.mark.parametrize("name", ["call.wav", "call.flac", "call.mp3", "call.webm"])
def test_a_truncated_file_gives_what_is_there_beside_what_was_claimed(save, voice, name):
    path = save(voice(10), 16_000, name, **FORMATS[name])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    audio = read_audio(path)
    assert audio.duration_s == pytest.approx(5, abs=0.6)
    assert audio.header_duration_s == pytest.approx(10, abs=0.2)


def test_a_file_with_a_long_stretch_missing_is_refused(save, voice):
    path = save(voice(10), 16_000, "call.flac")
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 3] + bytes(len(data) // 3) + data[-len(data) // 3 :])
    with pytest.raises(InputError, match="% of its audio is damaged"):
        read_audio(path)


def test_recordings_joined_end_to_end_may_change_rate(save):
    first = save(tones(2, 16_000, 400), 16_000, "a.aac", codec="aac")
    second = save(tones(2, 32_000, 400), 32_000, "b.aac", codec="aac")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    audio = read_audio(first)
    assert (audio.duration_s, pitches(audio)) == (pytest.approx(4, abs=0.3), [400])


def test_samples_that_are_not_numbers_become_silence(save):
    audio = read_audio(save([0.5, np.nan, np.inf, -1e30, -0.5], 8_000, subtype="FLOAT"))
    assert audio.samples.tolist() == [[0.5, 0, 0, 0, -0.5]]


@pytest.mark.parametrize("name", ["call.wav", "call.flac"])
def test_eight_channels_stay_apart(save, name):
    frequencies_hz = list(range(300, 1_100, 100))
    assert (
        pitches(read_audio(save(tones(1, 8_000, *frequencies_hz), 8_000, name))) == frequencies_hz
    )


def test_reading_at_a_lower_rate_equals_resampling_afterwards(save):
    path = save(tones(9, 44_100, 400, 900), 44_100)
    audio = read_audio(path, max_rate_hz=16_000)
    assert audio.rate_hz == 16_000
    assert np.allclose(audio.samples, resample(read_audio(path).samples, 44_100, 16_000), atol=1e-5)
    assert read_audio(path, max_rate_hz=48_000).rate_hz == 44_100


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"call_id,audio\n" * 99, "not audio"), (b"RIFF\0\0\0\0WAVE", "damaged")],
)
@pytest.mark.parametrize("name", ["bad.wav", "bad.mp3", "bad.raw"])
def test_what_is_not_audio_is_refused_by_name(tmp_path, capfd, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}.*Export"):
        read_audio(tmp_path / name)
    assert capfd.readouterr() == ("", "")


def test_a_header_with_no_samples_is_refused(save):
    with pytest.raises(InputError, match="holds no audio"):
        read_audio(save([], 8_000))


def test_a_missing_file_a_folder_and_a_pipe_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.wav")
    for path in (tmp_path / "gone.wav", tmp_path, tmp_path / "pipe.wav"):
        with pytest.raises(InputError, match=path.name):
            read_audio(path)


def test_a_second_track_is_not_dropped_unseen(tmp_path):
    with av.open(tmp_path / "call.mka", "w") as out:
        for track in [out.add_stream("flac", 8_000, layout="mono") for _ in range(2)]:
            frame = av.AudioFrame.from_ndarray(tones(1, 8_000, 400), "flt", "mono")
            frame.rate, frame.pts = 8_000, 0
            out.mux([*track.encode(frame), *track.encode(None)])
    with pytest.raises(InputError, match="2 separate audio tracks"):
        read_audio(tmp_path / "call.mka")


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(save, tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    save(tones(1, 8_000, 400), 8_000, "other.mp3", codec="libmp3lame")
    Path("call.m3u8").write_text(playlist)
    with pytest.raises(InputError, match="not audio"):
        read_audio(Path("call.m3u8"))


def test_a_name_that_looks_like_an_address_is_only_a_name(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tones(1, 8_000, 900), 8_000, "other.flac")
    save(tones(1, 8_000, 400), 8_000, "concat:other.flac")
    assert pitches(read_audio(Path("concat:other.flac"))) == [400]


@pytest.mark.parametrize("name", ["long.wav", "long.ulaw"])
def test_a_recording_over_the_limit_is_refused(save, tmp_path, name):
    path = tmp_path / name
    if name.endswith(".wav"):
        with_data_size(save([0], 8_000, name, "ULAW"), 9 * 3600 * 8_000)
    with path.open("ab") as file:
        file.truncate(9 * 3600 * 8_000 + 100)
    with pytest.raises(InputError, match=r"limit of 8 hours.*Split"):
        read_audio(path)


def test_a_wrong_guess_at_the_length_refuses_nothing(shared, monkeypatch):
    monkeypatch.setattr(stream, "MAX_DURATION_S", 30)
    monkeypatch.setattr("callbench.audio.ffmpeg.MAX_DURATION_S", 30)
    audio = read_audio(shared / "corpora/audio-formats/call.amr")
    assert audio.duration_s == 20 < 30 < audio.header_duration_s


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(save, name):
    path = save(tones(0.3, 8_000, 400, 900), 8_000, name, **FORMATS[name])
    intact = path.read_bytes()
    places = st.integers(0, 80) | st.integers(0, len(intact) - 1)

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(places, st.integers(0, 255), max_size=6), st.none() | places)
    def damage(changes, end):
        path.write_bytes(bytes(changes.get(n, byte) for n, byte in enumerate(intact))[:end])
        try:
            assert check_audio(path).duration_s > 0
        except InputError as error:
            assert name in str(error)

    damage()
