"""A workspace of made-up calls, for timing: python -m benchmarks.made_up FOLDER CALLS WORDS

Calls are the demo's turns in a new order, with other digits. Three `files` engines give times and
confidences. The audio is a short clip, far shorter than the words, so that it costs little.
"""

import json
import random
import sys
from itertools import cycle
from pathlib import Path

import soundfile

from callbench import slots
from callbench.config.scaffold import make_workspace

DEMO = Path(__file__).parents[1] / "data"
ERROR_RATES = {"good": 0.08, "fair": 0.12, "poor": 0.2}
CLIP_S = 2
WORD_S = 0.35
DIGITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TURNS = [
    line.split()[5:]
    for path in sorted(DEMO.glob("references/*"))
    for line in path.read_text("utf-8").splitlines()
]
# The demo is thick with numbers, so most turns are taken from those that have none.
PLAIN_TURNS = [turn for turn in TURNS if not slots(" ".join(turn))]
ANY_TURN_SHARE = 0.25
VOCABULARY = [word.strip(".,?") for turn in TURNS for word in turn]


def conversation(rng, words):
    """Each turn's channel, start and words."""
    start_s = 0
    for channel in cycle("AB"):
        turn = rng.choice(TURNS if rng.random() < ANY_TURN_SHARE else PLAIN_TURNS)
        yield channel, start_s, [rng.choice(DIGITS) if word in DIGITS else word for word in turn]
        start_s += len(turn) * WORD_S + 0.5
        if (words := words - len(turn)) <= 0:
            return


def as_stm(call_id, turns):
    for channel, start_s, said in turns:
        end_s = start_s + len(said) * WORD_S
        yield f"{call_id} {channel} {channel} {start_s:.2f} {end_s:.2f} {' '.join(said)}\n"


def as_ctm(call_id, turns, rng, error_rate):
    """A quarter of the errors are deletions. The others have a lower confidence, on the whole."""
    for channel, start_s, said in turns:
        for n, word in enumerate(said):
            if (chance := rng.random()) < error_rate / 4:
                continue
            heard, least = (rng.choice(VOCABULARY), 0.1) if chance < error_rate else (word, 0.6)
            place = f"{call_id} {channel} {start_s + n * WORD_S:.2f} {WORD_S}"
            yield f"{place} {heard} {rng.uniform(least, 1):.3f}\n"


def write_workspace(root, calls, words):
    make_workspace(root, demo=False)
    engines = {name: {"kind": "files", "path": f"data/engines/{name}"} for name in ERROR_RATES}
    settings = {"sample": {"size": calls, "strata": ["line"]}, "engines": engines}
    lines = (f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
    (root / "params.yaml").write_text("".join(lines))
    for suite in ("references", "transcripts"):  # the other checks still run
        path = root / "expectations" / f"{suite}.json"
        kept = [
            expectation
            for expectation in json.loads(path.read_bytes())["expectations"]
            if expectation["kwargs"]["column"] not in ("overrun_s", "words_per_minute")
        ]
        path.write_text(json.dumps({"expectations": kept}))

    def write(name, lines):
        (root / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "data" / name).write_text("".join(lines), "utf-8")

    demo, rate_hz = soundfile.read(DEMO / "audio/demo-01.flac", dtype="int16")
    clip, log = demo[rate_hz:][: CLIP_S * rate_hz], ["call_id,audio,line\n"]
    (root / "data/audio").mkdir()
    for n in range(calls):
        call_id, rng = f"call-{n}", random.Random(n)
        clip[0] = n  # no two recordings may be the same
        soundfile.write(root / f"data/audio/{call_id}.wav", clip, rate_hz)
        log.append(f"{call_id},audio/{call_id}.wav,line-{n % 3}\n")
        turns = list(conversation(rng, words))
        write(f"references/{call_id}.stm", as_stm(call_id, turns))
        for name, error_rate in ERROR_RATES.items():
            write(f"engines/{name}/{call_id}.ctm", as_ctm(call_id, turns, rng, error_rate))
    write("calls.csv", log)


if __name__ == "__main__":
    write_workspace(Path(sys.argv[1]), *map(int, sys.argv[2:]))
