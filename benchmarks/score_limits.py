"""Time and memory of `callbench score` on one very long call, heard well, in a loop or not at all.

    python benchmarks/score_limits.py ../shared/corpora/earnings21/references

The call is the references end to end, or else dictated numbers. Each case is scored with one
channel or two on either side, with times and without. Each should take seconds, and under 1 GB.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path

from callbench.files import write_json
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from callbench.text.numbers import say_cardinal, say_digits

TURN_WORDS, WORD_S = 25, 0.35
# About the error rate of a commercial engine on phone calls.
MISHEARD = 0.15
# The channels of the reference and of the hypothesis, and whether they have times.
LAYOUTS = {
    "one channel": (1, 1, False),
    "one channel, timed": (1, 1, True),
    "two channels": (2, 2, False),
    "two channels, timed": (2, 2, True),
    "two against one": (2, 1, False),
    "two against one, timed": (2, 1, True),
    "one against two, timed": (1, 2, True),
}

Turns = list[list[str]]


def dictated(seed: int) -> Iterator[tuple[str, str]]:
    """Amounts and digit strings with few words between, as said and as written."""
    draw = random.Random(seed)
    while True:
        digits, dollars = f"{draw.randrange(10**7):07}", draw.randrange(2, 5000)
        yield " ".join(say_digits(digits)), f"{digits[:3]}-{digits[3:]}"
        yield " ".join([*say_cardinal(dollars), "dollars"]), f"${dollars:,}"
        yield (draw.choice(["and", "then it is", "account", "on the third of May"]),) * 2


def numbers(seed: int, words: int) -> tuple[Turns, Turns]:
    pieces = dictated(seed)
    said: Turns = []
    written: Turns = []
    while words > 0:
        spoken, figures = (" ".join(side).split() for side in zip(*islice(pieces, 6), strict=True))
        said.append(spoken)
        written.append(figures)
        words -= len(spoken)
    return said, written


def in_turns(words: Iterator[str], count: int) -> Turns:
    return [list(islice(words, TURN_WORDS)) for _ in range(count // TURN_WORDS)]


def misheard(turns: Turns) -> Turns:
    draw, pool = random.Random(1), [word for turn in turns for word in turn]

    def heard(word: str) -> list[str]:
        wrong = draw.random() < MISHEARD
        return draw.choices(pool, k=draw.choice([0, 1, 1, 2])) if wrong else [word]

    return [[new for word in turn for new in heard(word)] for turn in turns]


def looping(turns: Turns) -> Turns:
    """Right for a tenth of the call, and then one phrase to its end."""
    start = len(turns) // 10
    phrase = cycle(turns[start][:5])
    return turns[:start] + [list(islice(phrase, len(turn))) for turn in turns[start:]]


def cases(folder: Path, size: int) -> dict[str, tuple[Turns, Turns]]:
    texts = [read_transcript(path).text for path in find_transcripts(folder).values()]
    words = cycle(" ".join(texts).split())
    speech, other = in_turns(words, size), in_turns(words, size)
    said, written = numbers(1, size)
    return {
        "speech, misheard": (speech, misheard(speech)),
        "speech, looping": (speech, looping(speech)),
        "speech, unrelated": (speech, other),
        "numbers, misheard": (said, misheard(written)),
        "numbers, looping": (said, looping(written)),
        "numbers, unrelated": (said, numbers(2, size)[1]),
    }


def save(turns: Turns, channels: int, timed: bool, folder: Path) -> None:
    def segment(number: int, words: list[str]) -> dict[str, object]:
        start_s = number * TURN_WORDS * WORD_S
        times = {"start": start_s, "end": start_s + TURN_WORDS * WORD_S} if timed else {}
        return {"text": " ".join(words), "channel": number % channels, **times}

    write_json(folder / "call.json", {"segments": [segment(*turn) for turn in enumerate(turns)]})


def measure(scratch: Path) -> tuple[float, float]:
    """CPU seconds and peak MB. One call is scored in one process."""
    command = [sys.executable, "-c", "from callbench.cli import main; main()", "score"]
    command += ["--ref", "ref", "--hyp", "engine=hyp", "--out", "out"]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("callbench score failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("references", type=Path)
    parser.add_argument("--words", type=int, default=130_000)
    parser.add_argument("--only", default="", help="part of a case's name, such as 'looping'")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        for (case, sides), (layout, (*channels, timed)) in product(
            cases(args.references, args.words).items(), LAYOUTS.items()
        ):
            if args.only not in (name := f"{case}: {layout}"):
                continue
            for turns, count, folder in zip(sides, channels, ("ref", "hyp"), strict=True):
                save(turns, count, timed, scratch / folder)
            cpu_s, megabytes = measure(scratch)
            print(f"{name:45}{cpu_s:6.1f} s CPU {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
