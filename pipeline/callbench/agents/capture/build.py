"""Makes the synthetic cases' audio. One seed always gives the same bytes."""

import csv
import io
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from callbench.agents.capture.manifest import About, read_about
from callbench.agents.capture.recipes import (
    ABOUT,
    CHECKSUM,
    FORMAT,
    MANIFEST,
    VALID_IDS,
    ListedIds,
    Take,
    recipes,
)
from callbench.audio.phone import PhoneChannel, transmit
from callbench.audio.treatments import WIDEBAND_RATE_HZ
from callbench.audio.voices import load_voice, speak
from callbench.config.capture import Spelling
from callbench.console import progress
from callbench.errors import InputError
from callbench.files import replacing, write_json, write_text
from callbench.machine import side_by_side, usable_cores

EDGE_S = 0.2  # the line is open before the caller speaks, and after
# Piper peaks at full scale, which resampling would overshoot.
GAIN = 0.8


def build(out: Path, seed: int, spelling: Spelling) -> None:
    table, takes = io.StringIO(), dict[Path, Take]()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["id", "bucket", "audio", "repeat", "voice", "text"])
    for number, (value, bucket, own) in enumerate(recipes(seed, spelling), 1):
        names = [f"audio/{number:03}-{attempt}.wav" for attempt in (1, 2)]
        takes |= {out / name: take for name, take in zip(names, own, strict=True)}
        writer.writerow([value, bucket, *names, own[0].voice, own[0].text])
    written = [*takes, out / MANIFEST, out / VALID_IDS, out / ABOUT]
    if not _is_a_set(out) and (own_file := next(filter(Path.exists, written), None)):
        raise InputError(f"{own_file} would be overwritten. Choose another folder for --out.")
    _load_voices(takes)
    about = About(seed=seed, spelling=spelling, format=FORMAT, checksum=CHECKSUM)
    # The manifest goes first and comes last, so that no half-built set can be run.
    (out / MANIFEST).unlink(missing_ok=True)
    write_json(out / ABOUT, about.model_dump())
    write_takes(takes)
    write_text(out / VALID_IDS, "\n".join(sorted(ListedIds(seed).ids)) + "\n")
    write_text(out / MANIFEST, table.getvalue())


def write_takes(takes: Mapping[Path, Take]) -> None:
    _load_voices(takes)
    cores = usable_cores()
    jobs = (partial(_write, take, path) for path, take in takes.items())
    for _ in progress(side_by_side(jobs, cores, 4 * cores), len(takes), "Speaking IDs"):
        pass


def _is_a_set(folder: Path) -> bool:
    with suppress(InputError):
        return read_about(folder) is not None
    return False


def _load_voices(takes: Mapping[Path, Take]) -> None:
    for voice in {take.voice for take in takes.values()}:
        load_voice(voice)


def _write(take: Take, path: Path) -> None:
    speech = speak(take.text, take.voice, WIDEBAND_RATE_HZ, take.pace) * GAIN
    samples, rate_hz = transmit(
        np.pad(speech, round(EDGE_S * WIDEBAND_RATE_HZ)),
        WIDEBAND_RATE_HZ,
        PhoneChannel(**take.line._asdict()),
        take.noise_seed,
    )
    with replacing(path) as scratch:
        soundfile.write(scratch, samples, rate_hz, "PCM_16", format="WAV")
