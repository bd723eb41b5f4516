import numpy as np
import pytest
import soundfile

from callbench.audio.browser import playable
from callbench.audio.decode import read_audio

TONE = 0.3 * np.sin(np.arange(16000) / 3)


def test_a_copy_keeps_the_sound_and_is_made_once_for_each_content(tmp_path):
    soundfile.write(call := tmp_path / "call.wav", TONE, 8000, "IMA_ADPCM")
    copy, duration_s = playable(call, tmp_path / "copies", "a")
    assert duration_s == pytest.approx(2, abs=0.1)
    assert np.abs(read_audio(copy).samples - read_audio(call).samples).max() < 0.02
    made = copy.stat().st_ino
    assert playable(call, tmp_path / "copies", "a").path.stat().st_ino == made
    soundfile.write(call, -TONE, 8000, "IMA_ADPCM")
    assert playable(call, tmp_path / "copies", "a").path != copy


@pytest.mark.parametrize("claimed", [0, 8000, 0xFFFFFFFF, 10**6])
def test_a_wav_whose_header_has_the_wrong_length_is_played_whole(tmp_path, claimed):
    soundfile.write(call := tmp_path / "call.wav", TONE, 8000)
    assert playable(call, tmp_path, "a") == (call, 2)
    data = call.read_bytes()
    call.write_bytes(data[:40] + claimed.to_bytes(4, "little") + data[44:])
    copy, duration_s = playable(call, tmp_path, "a")
    assert (copy != call, duration_s) == (True, 2)


@pytest.mark.parametrize(("mode", "copied"), [("CONSTANT", False), ("VARIABLE", True)])
def test_an_mp3_is_copied_only_if_a_browser_cannot_find_a_time_in_it(tmp_path, mode, copied):
    call = tmp_path / "call.mp3"
    soundfile.write(call, TONE, 16000, bitrate_mode=mode, compression_level=0.5)
    assert (playable(call, tmp_path, "a").path != call) == copied
