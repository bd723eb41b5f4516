"""Sets of clips that are only noise, and an engine that tells them apart by their length."""

import csv
import json
import math

import numpy as np
import soundfile

from callbench.records import Transcript, Turn

CLEAR = "Sierra, X-ray, 1, 1, 8, 5."


def heard(text, confidence=0.8):
    return Transcript((Turn(text.split(), confidence=confidence),) if text else ())


def write_set(folder, rows, start=0):
    """Each row is (id, bucket, attempts), and each attempt (text, confidence). Gives the engine."""
    folder.mkdir(parents=True)
    (said := folder.parent / "said").mkdir(exist_ok=True)
    table, number = [["audio", "repeat", "id", "bucket", "text"]], start
    for value, bucket, attempts in rows:
        names = []
        for text, confidence in attempts:
            number += 1
            names.append(f"{value}-{bucket}-{number}.wav")
            noise = np.random.default_rng(number).normal(0, 0.05, 4000 + number)
            soundfile.write(folder / names[-1], noise, 8000 if bucket == "severe" else 16_000)
            segment = {"start": 0, "end": 0.2, "text": text, "avg_logprob": math.log(confidence)}
            size = (folder / names[-1]).stat().st_size
            (said / str(size)).write_text(json.dumps({"text": text, "segments": [segment]}))
        table.append([*[*names, ""][:2], value, bucket, "Sierra, X-ray, one, one, eight, five."])
    with (folder / "cases.csv").open("w", newline="") as file:
        csv.writer(file).writerows(table)
    script = folder.parent / "engine.sh"
    script.write_text(f'cd "{folder.parent}"; echo >> asked; cat said/$(($(wc -c < "$1")))\n')
    command = f"sh '{script}' {{audio}}"
    return {"kind": "command", "command": command, "format": "json", "retry_wait_s": 0.001}


def asked(folder):
    return len((folder / "asked").read_text()) if (folder / "asked").exists() else 0


# Captured, captured after a repeat, wrong, escalated, and on severe a guess and an escalation.
MIXED = [
    ("SX1185", "clean", [(CLEAR, 0.9), (CLEAR, 0.9)]),
    ("SX1185", "clean", [("Sierra, X-ray.", 0.7), (CLEAR, 0.8)]),
    ("SX1186", "noisy", [(CLEAR, 0.6), (CLEAR, 0.6)]),
    ("SX1185", "noisy", [("Thank you.", 0.4)]),
    ("SX1185", "severe", [(CLEAR, 0.7), ("", 0.1)]),
    ("", "severe", [("", 0.1), ("Bye.", 0.3)]),
]
