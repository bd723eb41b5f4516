import tracemalloc

import numpy as np
import pytest

from callbench.audio.check import check_audio
from callbench.audio.facts import SPECTRUM_STEP_HZ


def placed(speech, start_s):
    samples = np.zeros(80_000)
    samples[round(start_s * 8_000) :][: len(speech)] = speech
    return samples


def sine(hz, rate_hz):
    return np.sin(2 * np.pi * hz * np.arange(2 * rate_hz) / rate_hz)


@pytest.mark.parametrize("rate_hz", [8_000, 11_025, 16_000, 44_100, 96_000])
def test_a_tone_has_its_level_and_its_place_in_the_spectrum(save, rate_hz):
    facts = check_audio(save(0.1 * sine(1_000, rate_hz) + 0.2, rate_hz))
    (channel,) = facts.channels
    assert (facts.rate_hz, facts.duration_s, facts.header_duration_s) == (rate_hz, 2, 2)
    assert (channel.level_dbfs, channel.clipped_share, facts.overlap_s) == (-23.0, 0, None)
    assert channel.spectrum_db.index(0) * SPECTRUM_STEP_HZ == 1_000
    assert len(channel.spectrum_db) == min(rate_hz // 2, 8_000) // SPECTRUM_STEP_HZ + 1


@pytest.mark.parametrize(("gain", "subtype"), [(1, "PCM_16"), (1, "ULAW"), (0.3, "PCM_16")])
def test_clipping_is_found_even_if_turned_down_afterwards(save, gain, subtype):
    samples = gain * np.clip(2 * sine(101, 8_000), -1, 1)
    (channel,) = check_audio(save(samples, 8_000, subtype=subtype)).channels
    assert channel.clipped_share == pytest.approx(2 / 3, abs=0.02)


def test_pauses_do_not_lower_the_level(save, speech):
    (alone,) = check_audio(save(speech, 8_000)).channels
    (padded,) = check_audio(save(placed(speech, 4), 8_000)).channels
    assert padded.level_dbfs == pytest.approx(alone.level_dbfs, abs=1)
    assert padded.speech_s == pytest.approx(len(speech) / 8_000, abs=0.5)


@pytest.mark.parametrize("gain", [1, 0.2])
def test_overlap_is_the_time_that_both_parties_speak(save, speech, gain):
    later_s = 1 + len(speech) / 8_000 - 1
    facts = check_audio(save([placed(speech, 1), gain * placed(speech, later_s)], 8_000))
    assert facts.overlap_s == pytest.approx(1, abs=0.35)


def test_crosstalk_is_neither_speech_nor_overlap(save, speech):
    agent, caller = placed(speech, 1), placed(speech, 6)
    facts = check_audio(save([agent + caller / 20, caller + agent / 20], 8_000))
    assert facts.overlap_s < 0.2
    for channel in facts.channels:
        assert channel.speech_s == pytest.approx(len(speech) / 8_000, abs=0.5)


def test_duplicated_channels_have_no_overlap_to_measure(save, speech):
    facts = check_audio(save([speech, speech / 2], 8_000))
    assert (facts.duplicated_channels, facts.overlap_s) == (True, None)


def test_each_channel_is_judged_alone(save, voice):
    wide = voice(3)
    narrow = np.repeat(wide[::2], 2)
    facts = check_audio(save([wide, 0 * wide, narrow], 16_000))
    assert [channel.band for channel in facts.channels] == ["wide", "silent", "narrow"]
    assert facts.channels[1].level_dbfs is None


@pytest.mark.parametrize("rate_hz", [8_000, 44_100])
@pytest.mark.parametrize("length", [1, 100, 400, 3_000])
def test_the_shortest_clips_are_checked(save, voice, rate_hz, length):
    facts = check_audio(save([voice(1)[-length:], voice(1)[:length]], rate_hz))
    assert (facts.duration_s, len(facts.channels)) == (length / rate_hz, 2)


def test_the_recording_is_never_held_whole(save, voice):
    samples = np.tile(voice(10), 36)
    path = save(samples, 48_000)
    tracemalloc.start()
    check_audio(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.nbytes


@pytest.mark.parametrize(("hiss", "expected"), [(0, -90), (0.001, -60), (0.01, -40)])
def test_noise_is_the_level_between_words(save, speech, hiss, expected):
    samples = placed(speech, 4) + np.random.default_rng(1).normal(0, hiss, 80_000)
    (channel,) = check_audio(save(samples, 8_000)).channels
    assert channel.noise_dbfs == pytest.approx(expected, abs=1.5)
    samples[np.arange(len(samples)) % 8_000 < 1_400] = 0  # dropouts are not quiet
    (channel,) = check_audio(save(samples, 8_000)).channels
    assert channel.noise_dbfs == pytest.approx(expected, abs=1.5)
