import sys

import numpy as np
import pytest

from callbench.audio import voices
from callbench.audio.activity import speech_spans
from callbench.errors import InputError


@pytest.mark.enable_socket  # downloads a voice
def test_speech_is_repeatable_trimmed_and_paced():
    pytest.importorskip("piper")
    text = "The total is fifteen dollars. Thank you."
    first, again, faster = (voices.speak(text, "john", 16_000, pace) for pace in (1, 1, 1.4))
    assert np.array_equal(first, again)
    assert len(faster) < 0.9 * len(first)
    spans = speech_spans(first, 16_000)
    assert spans[0][0] < 0.15
    assert spans[-1][1] > len(first) / 16_000 - 0.15
    assert voices.speak("", "john", 16_000).size == 0


def test_an_unknown_voice_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'cori'"):
        voices.speak("Hello.", "cory", 16_000)


def test_without_piper_the_message_names_the_extra(monkeypatch):
    voices.load_voice.cache_clear()
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(InputError, match=r"--extra voices"):
        voices.speak("Hello.", "john", 16_000)
