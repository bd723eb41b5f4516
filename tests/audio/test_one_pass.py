from pathlib import Path

import numpy as np
import pytest
import soundfile

from callbench.audio.check import check_and_find_speech, check_audio
from callbench.audio.speech import find_speech
from callbench.audio.stream import BLOCK_S

CALL = Path(__file__).parents[2] / "data/audio/demo-01.flac"


@pytest.mark.parametrize("line", ["clean", "noisy for a time", "duplicated"])
def test_one_pass_finds_what_two_do(tmp_path, line):
    samples, rate_hz = soundfile.read(CALL)
    block = BLOCK_S * rate_hz
    if line == "noisy for a time":
        samples[block : 3 * block] += np.random.default_rng(1).normal(0, 0.2, (2 * block, 2))
    if line == "duplicated":
        samples[:, 1] = samples[:, 0]
    soundfile.write(path := tmp_path / "call.wav", samples.clip(-1, 1), rate_hz)
    facts, speech = check_and_find_speech(path)
    assert (facts, speech) == (check_audio(path), find_speech(path))
    assert any(speech.buried) == (line == "noisy for a time")
