"""Times the whole of `callbench score` beside WER alone from jiwer with Whisper's normaliser.

    python benchmarks/score_speed.py ../shared/corpora/earnings21

The corpus has `references/` and a folder for each engine under `engines/`. There are two jobs: its
calls as they are, and short clips cut from them. The peer is given every advantage: its input is
already plain text, in one file for each engine, and it normalises each text once.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil  # type: ignore[import-untyped]

from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from callbench.scoring.alignment import align, prepare
from callbench.text.rules import Rules

PEER = """
import json, sys
import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

normalise = EnglishTextNormalizer()
references, *engines = (list(map(normalise, json.load(open(path)))) for path in sys.argv[1:])
for hypotheses in engines:
    print(jiwer.wer(references, hypotheses))
"""
# About five seconds of speech.
CLIP_WORDS = 12
POLL_S = 0.1

Texts = dict[str, list[str]]


def timed(command: list[str]) -> tuple[float, float]:
    """Wall seconds, and CPU seconds over all of the command's processes."""
    before, start = psutil.Process().cpu_times(), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    wall_s, after = time.perf_counter() - start, psutil.Process().cpu_times()
    cpu_s = after.children_user + after.children_system
    return wall_s, cpu_s - before.children_user - before.children_system


def peak_mb(command: list[str]) -> float:
    """Over all of the command's processes. Watching takes a share of a core, so it is not timed."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                memory = [member.memory_full_info() for member in family]
                # Linux's proportional size counts a page that processes share only once.
                peak = max(peak, sum(getattr(info, "pss", info.rss) for info in memory))
            time.sleep(POLL_S)
    return peak / 1e6


def race(job: str, folders: dict[str, Path], texts: Texts, scratch: Path, repeats: int) -> None:
    """The first of `folders` and of `texts` is the references."""
    peer = [sys.executable, "-c", PEER]
    for name, own in texts.items():
        peer.append(str(scratch / f"{name}.json"))
        Path(peer[-1]).write_text(json.dumps(own))
    (_, references), *engines = folders.items()
    ours = [sys.executable, "-c", "from callbench.cli import main; main()", "score"]
    ours += ["--ref", str(references), "--out", str(scratch / "out"), "--hyp"]
    ours += [f"{name}={folder}" for name, folder in engines]
    runs = [(timed(ours), timed(peer)) for _ in range(repeats)]
    best = [min(side) for side in zip(*runs, strict=True)]
    print(job)
    for name, command, (wall_s, cpu_s) in zip(
        ("callbench", "peer"), (ours, peer), best, strict=True
    ):
        print(f"  {name:10}{wall_s:7.2f} s wall {cpu_s:7.2f} s CPU {peak_mb(command):6.0f} MB")
    print(f"  {best[1][0] / best[0][0]:.1f}x by the clock, {best[1][1] / best[0][1]:.1f}x by CPU")


def clips(references: dict[str, Path], hypotheses: dict[str, Path]) -> Iterator[tuple[str, str]]:
    """Stretches of each reference, with what the engine wrote for them."""
    plain = Rules("plain")
    for call_id, path in references.items():
        said, heard = (
            prepare(read_transcript(file), plain) for file in (path, hypotheses[call_id])
        )
        alignment = align(said, heard)
        for start in range(0, len(said) - CLIP_WORDS, CLIP_WORDS):
            first, last = alignment.hyp_span(start, start + CLIP_WORDS)
            yield (
                " ".join(said.words[start : start + CLIP_WORDS]),
                " ".join(heard.words[first:last]),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=["calls", "clips"])
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3, help="the quickest run counts")
    args = parser.parse_args()
    folders = {"references": args.corpus / "references"}
    folders |= {path.name: path for path in sorted((args.corpus / "engines").iterdir())}
    references, *engines = map(find_transcripts, folders.values())

    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        if args.only != "clips":
            texts = {
                name: [read_transcript(files[call_id]).text for call_id in references]
                for name, files in zip(folders, [references, *engines], strict=True)
            }
            job = f"{len(references)} calls, {len(engines)} engines"
            race(job, folders, texts, scratch, args.repeats)
        if args.only != "calls":
            # Every engine's output is used before any pair of texts comes round again.
            pairs = (pair for files in cycle(engines) for pair in clips(references, files))
            sides = zip(*islice(pairs, args.clips), strict=True)
            texts = dict(zip(("references", "engine"), map(list, sides), strict=True))
            for name, own in texts.items():
                (scratch / name).mkdir()
                for number, text in enumerate(own):
                    (scratch / name / f"{number}.txt").write_text(text, encoding="utf-8")
            folders = {name: scratch / name for name in texts}
            race(f"{args.clips:,} clips, 1 engine", folders, texts, scratch, args.repeats)


if __name__ == "__main__":
    main()
