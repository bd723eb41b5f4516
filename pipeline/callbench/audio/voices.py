"""Synthetic speech from Piper voices. The same text always gives the same samples."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from callbench.audio.decode import Samples, resample
from callbench.errors import InputError, suggestion
from callbench.files import read_text

REPOSITORY = "rhasspy/piper-voices"
# All were trained on public-domain recordings. docs/demo.md has the credits.
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
SENTENCE_PAUSE_S = 0.25
# 46 dB below the peak, which Piper puts at full scale: under a final "f" or "th".
EDGE_LEVEL = 0.005


def speak(text: str, voice: str, rate_hz: int, pace: float = 1.0) -> Samples:
    """`text` with no silence at either end. A higher `pace` is faster.

    A bare "A" is spoken as the article: write "A," for the letter.
    """
    piper_voice = load_voice(voice)
    from piper import SynthesisConfig

    # Piper's noise cannot be seeded, so it is turned off.
    config = SynthesisConfig(length_scale=1 / pace, noise_scale=0.0, noise_w_scale=0.0)
    own_hz = piper_voice.config.sample_rate
    pause = np.zeros(round(SENTENCE_PAUSE_S * own_hz), np.float32)
    parts = []
    for sentence in piper_voice.synthesize(text, config):
        loud = np.flatnonzero(np.abs(sentence.audio_float_array) > EDGE_LEVEL)
        parts += [pause, sentence.audio_float_array[loud[0] : loud[-1] + 1]]
    return resample(np.concatenate(parts[1:] or [pause[:0]]), own_hz, rate_hz)


@cache
def load_voice(voice: str) -> Any:
    if voice not in VOICES:
        raise InputError(f"There is no voice '{voice}'. {suggestion(voice, VOICES)}")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    try:
        from piper import PiperConfig, PiperVoice
    except ImportError as error:
        raise InputError(
            "Making speech needs Piper, which is optional because of its GPL licence. Install it "
            "with `uv sync --extra voices` or `pip install '.[voices]'` in a clone."
        ) from error

    config = PiperConfig.from_dict(json.loads(read_text(_fetch(f"{VOICES[voice]}.json"))))
    # With one thread, the order of additions does not depend on the machine's core count.
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    weights = str(_fetch(VOICES[voice]))
    return PiperVoice(
        onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"]), config
    )


def _fetch(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    with suppress(FileNotFoundError):
        return Path(hf_hub_download(REPOSITORY, name, local_files_only=True))
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except OSError as error:
        raise InputError(
            f"Cannot download {name} from {REPOSITORY} on Hugging Face. Check the network."
        ) from error
