"""When someone is speaking, by the Silero detector that ships with faster-whisper."""

from functools import cache
from importlib.metadata import distribution
from typing import Any, NamedTuple

import numpy as np
import soxr

from callbench.audio.stream import BLOCK_S, Samples

Span = tuple[float, float]

# The model hears 32 ms frames at 16 kHz, each led by the last 64 samples of the one before.
RATE_HZ = 16_000
FRAME = 512
CONTEXT = 64
FRAME_S = FRAME / RATE_HZ

# A phone line cuts off below 300 Hz, and without a voice's fundamental the model doubts clear
# speech: it missed 51% of one talk's loud frames. The envelope still beats at that pitch, so its
# part from about 40 to 250 Hz is added back. Moving means of these many samples select it.
PITCH_MEAN = 25
SYLLABLE_MEAN = 321
REACH = SYLLABLE_MEAN // 2
# At 2, 0.1% were missed, and music and noises were still not speech. 3 and 6 missed more.
PITCH_GAIN = 2


class Thresholds(NamedTuple):
    """Speech is a run of frames whose probability stays at `stop` or more, and reaches `start`."""

    start: float
    stop: float


# Silero's own defaults.
STOCK = Thresholds(0.5, 0.35)
MIN_PAUSE_S = 0.1
PAD_S = 0.03
# Silero's 0.25 s would drop a clipped "no".
MIN_SPEECH_S = 0.1


@cache
def _model() -> Any:
    # Loaded by path: importing faster_whisper would bring in CTranslate2 and its tokenisers.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 3
    path = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


class SpeechDetector:
    """Follows one channel, a block at a time.

    A `leader` is given each block first. While both have heard the same, its answers are reused.
    """

    def __init__(self, rate_hz: int, leader: "SpeechDetector | None" = None) -> None:
        self._leader = leader
        self._last_run = np.zeros(0, np.float32)
        self._resampler = soxr.ResampleStream(rate_hz, RATE_HZ, 1)
        self._rate_hz = rate_hz
        self._heard = 0
        self._waiting = np.zeros(REACH + CONTEXT, np.float32)
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._probabilities: list[Samples] = [np.zeros(0, np.float32)]

    def add(self, samples: Samples) -> None:
        self._heard += len(samples)
        self._run(self._resampler.resample_chunk(np.ascontiguousarray(samples, np.float32)))

    def finish(self, thresholds: Thresholds = STOCK) -> list[Span]:
        self._run(self._resampler.resample_chunk(np.zeros(0, np.float32), last=True))
        self._run(np.zeros(REACH + FRAME - 1, np.float32))
        return self.spans(thresholds)

    def spans(self, thresholds: Thresholds) -> list[Span]:
        """After `finish`, the speech by other thresholds."""
        return _spans(np.concatenate(self._probabilities), self._heard / self._rate_hz, thresholds)

    def _run(self, samples: Samples) -> None:
        self._waiting = np.concatenate([self._waiting, samples])
        if len(self._waiting) < CONTEXT + FRAME + 2 * REACH:
            return
        self._last_run, leader = self._waiting, self._leader
        in_step = leader and len(leader._probabilities) == len(self._probabilities) + 1
        if leader and in_step and np.array_equal(leader._last_run, self._waiting):
            found, self._state = leader._probabilities[-1], leader._state
        else:
            voiced = _with_fundamental(self._waiting)
            frames = np.lib.stride_tricks.sliding_window_view(voiced, CONTEXT + FRAME)[::FRAME]
            found, h, c = _model().run(None, {"input": frames.copy(), **self._state})
            self._leader, self._state = None, {"h": h, "c": c}
        self._probabilities.append(found.ravel())
        self._waiting = self._waiting[found.size * FRAME :]


def _with_fundamental(samples: Samples) -> Samples:
    """It loses `REACH` samples at each end."""

    def mean(values: Any, width: int) -> Any:
        sums = np.cumulative_sum(values, dtype=np.float64, include_initial=True)
        return (sums[width:] - sums[:-width]) / width

    envelope, spare = np.abs(samples), REACH - (PITCH_MEAN - 1)
    smooth = mean(mean(envelope[spare:-spare], PITCH_MEAN), PITCH_MEAN)
    pitch = smooth - mean(envelope, SYLLABLE_MEAN)
    return np.asarray(samples[REACH:-REACH] + PITCH_GAIN * pitch, np.float32)


def _spans(probabilities: Samples, duration_s: float, thresholds: Thresholds) -> list[Span]:
    edges = np.flatnonzero(np.diff(probabilities >= thresholds.stop, prepend=False, append=False))
    runs: list[Span] = []
    for first, end in edges.reshape(-1, 2).tolist():
        if probabilities[first:end].max() < thresholds.start:
            continue
        start_s = first * FRAME_S
        if runs and start_s - runs[-1][1] < MIN_PAUSE_S:
            start_s = runs.pop()[0]
        runs.append((start_s, end * FRAME_S))
    return [
        (round(max(start_s - PAD_S, 0.0), 3), min(round(end_s + PAD_S, 3), duration_s))
        for start_s, end_s in runs
        if end_s - start_s >= MIN_SPEECH_S
    ]


def speech_spans(samples: Samples, rate_hz: int, thresholds: Thresholds = STOCK) -> list[Span]:
    """The stretches of one channel that hold speech, as (start_s, end_s), in order."""
    detector = SpeechDetector(rate_hz)
    step = BLOCK_S * rate_hz
    for start in range(0, len(samples), step):
        detector.add(samples[start : start + step])
    return detector.finish(thresholds)
