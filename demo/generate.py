"""Speaks the demo's scripts, and writes its call log, audio, references and second pass.

Run `python -m demo.generate` in the repository, with the `voices` extra installed.
"""

import csv
import io
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import numpy as np
import soundfile
import typer

from callbench.audio.decode import Samples, resample
from callbench.audio.phone import PhoneChannel, active_rms, transmit
from callbench.audio.voices import speak
from callbench.console import progress
from callbench.files import read_text, replacing, write_text
from demo.second_pass import write_second_pass

HERE = Path(__file__).parent
RATE_HZ = 16_000
SPEAKERS = ("agent", "caller")  # left, right
# By connection, then speaker, as SNR in dB and share of dropouts. Agents sit on an office line.
CHANNELS = {
    "good": ((35, 0.0), (22, 0.01)),
    "poor": ((28, 0.03), (10, 0.08)),
    "bad": ((20, 0.08), (7, 0.15)),
}
# Calls from this day on are no part of the bake-off. They have a log of their own, and are MP3.
LATER_FROM, LATER_FOLDER = datetime(2026, 10, 1), "quarters/2026Q4"
# Each range is drawn from evenly.
PACE = (1.0, 1.15)
LEVEL_DBFS = (-29.0, -25.0)
PAUSE_S = (0.25, 0.6)
OVERLAP_S = (0.3, 0.6)
MARGIN_S = 0.3
# G.711 resolves no finer than this many 16-bit steps, and FLAC stores the unused bits for nothing.
SAMPLE_STEP = 8
# On libsndfile's scale of 0 to 1. It gives about 20 kbit/s a channel.
MP3_COMPRESSION = 0.5


@dataclass(frozen=True)
class Script:
    call_id: str
    started_at: datetime
    caller_id: str
    direction: str
    line: str
    topic: str
    voices: Sequence[str]
    talk: str
    recording: Literal["narrow", "upsampled", "wide"] = "narrow"
    connection: Literal["good", "poor", "bad"] = "good"

    @property
    def later(self) -> bool:
        return self.started_at >= LATER_FROM

    def folder(self, data: Path) -> Path:
        """Where its log, audio and reference lie."""
        return data / LATER_FOLDER if self.later else data


@dataclass(frozen=True)
class Utterance:
    channel: int
    text: str
    start: int  # in samples
    samples: Samples

    @property
    def end(self) -> int:
        return self.start + len(self.samples)


def read_scripts() -> list[Script]:
    calls = tomllib.loads(read_text(HERE / "scripts.toml"))["call"]
    return [Script(f"demo-{number:02}", **call) for number, call in enumerate(calls, 1)]


def perform(script: Script, rng: np.random.Generator) -> list[Utterance]:
    paces = rng.uniform(*PACE, len(SPEAKERS)).tolist()
    levels = (10 ** (rng.uniform(*LEVEL_DBFS, len(SPEAKERS)) / 20)).tolist()
    spoken: list[Utterance] = []
    for row in script.talk.splitlines():
        label, _, text = row.partition(": ")
        channel = SPEAKERS.index(label.removesuffix("+"))
        samples = speak(text, script.voices[channel], RATE_HZ, paces[channel])
        samples *= levels[channel] / active_rms(samples, RATE_HZ)
        wait_s = -rng.uniform(*OVERLAP_S) if label.endswith("+") else rng.uniform(*PAUSE_S)
        start = (spoken[-1].end if spoken else 0) + round(wait_s * RATE_HZ)
        spoken.append(Utterance(channel, text, start, samples))
    return spoken


def record(
    script: Script, spoken: Sequence[Utterance], rng: np.random.Generator
) -> tuple[Samples, int]:
    """The call as its recorder stores it, and the sample rate."""
    length = max(utterance.end for utterance in spoken) + round(MARGIN_S * RATE_HZ)
    clean = np.zeros((len(SPEAKERS), length), np.float32)
    for utterance in spoken:
        clean[utterance.channel, utterance.start : utterance.end] = utterance.samples
    sides = []
    for side, (snr_db, dropout_share) in zip(clean, CHANNELS[script.connection], strict=True):
        channel = PhoneChannel(snr_db=snr_db, dropout_share=dropout_share)
        if script.recording == "wide":
            channel = replace(channel, band=False, mu_law=False)
        heard, rate_hz = transmit(side, RATE_HZ, channel, int(rng.integers(2**32)))
        sides.append(heard)
    stored_hz = RATE_HZ if script.recording == "upsampled" else rate_hz
    return resample(np.stack(sides), rate_hz, stored_hz), stored_hz


def stm(call_id: str, spoken: Iterable[Utterance]) -> str:
    return "".join(
        f"{call_id} {'AB'[turn.channel]} {SPEAKERS[turn.channel]} "
        f"{turn.start / RATE_HZ:.2f} {turn.end / RATE_HZ:.2f} {turn.text}\n"
        for turn in spoken
    )


def write_call(script: Script, out: Path, seed: int) -> dict[str, object]:
    """Writes a call's audio and reference, and returns its row of the log."""
    # Seeded by its own name, so that editing one script leaves the other calls as they are.
    rng = np.random.default_rng([seed, *script.call_id.encode()])
    spoken = perform(script, rng)
    samples, rate_hz = record(script, spoken, rng)
    kind, compression = ("mp3", MP3_COMPRESSION) if script.later else ("flac", 1.0)
    audio = f"audio/{script.call_id}.{kind}"
    pcm = (np.round(samples.T * 2**15 / SAMPLE_STEP) * SAMPLE_STEP).astype(np.int16)
    with replacing(out / audio) as scratch:
        # libsndfile garbles two channels of 16-bit samples on their way into MP3.
        stored = samples.T if script.later else pcm
        soundfile.write(scratch, stored, rate_hz, format=kind, compression_level=compression)
    write_text(out / "references" / f"{script.call_id}.stm", stm(script.call_id, spoken))
    return {
        "call_id": script.call_id,
        "audio": audio,
        "started_at": script.started_at.isoformat(),
        "caller_id": script.caller_id,
        "direction": script.direction,
        "line": script.line,
        "topic": script.topic,
        "duration_s": round(len(pcm) / rate_hz, 1),
        "synthetic": "true",
    }


def generate(out: Path = HERE.parent / "data", seed: int = 1) -> None:
    """Writes calls.csv, audio/, references/, second-pass/ and the later quarter under OUT."""
    scripts = read_scripts()
    logs: dict[Path, list[dict[str, object]]] = {}
    for script in progress(scripts, len(scripts), "Speaking"):
        folder = script.folder(out)
        logs.setdefault(folder, []).append(write_call(script, folder, seed))
    for folder, rows in logs.items():
        log = io.StringIO()
        writer = csv.DictWriter(log, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        write_text(folder / "calls.csv", log.getvalue())
    write_second_pass(out, seed)


if __name__ == "__main__":
    typer.run(generate)
