"""Times the whole of `callbench transcribe --engine whisper` beside stock WhisperX, with both WERs.

    python benchmarks/whisper_speed.py ../shared/corpora

Needs the `whisperx` extra. There are two jobs: `bank-calls` as recorded, and the last talks of
`interviews` through the simulated phone channel. Both sides get the same files and the same model,
already converted, and hear a channel at a time. WhisperX runs its documented calls with its command
line's defaults, but is spared FFmpeg and, unless asked, word alignment. callbench times every word.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile

from callbench.audio.decode import read_audio
from callbench.audio.phone import PhoneChannel, transmit
from callbench.engines.whisper_models import find_model
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from callbench.scoring.alignment import align, prepare
from callbench.text.rules import Rules

PEER = """
import json, sys
from pathlib import Path
import soundfile, soxr, torch, whisperx

model, threads, aligning, out, *files = sys.argv[1:]
limit = {"threads": int(threads)} if threads else {}
if threads:
    torch.set_num_threads(int(threads))
pipeline = whisperx.load_model(model, "cpu", language="en", **limit)
if aligning:
    from nltk.tokenize import PunktSentenceTokenizer

    aligner = whisperx.load_align_model("en", "cpu", "facebook/wav2vec2-base-960h")
    whisperx.alignment.nltk_load = lambda _: PunktSentenceTokenizer()  # needs no download
Path(out).mkdir()
for path in map(Path, files):
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    segments = []
    for channel, one in enumerate(samples.T):
        audio = soxr.resample(one, rate_hz, 16_000)
        heard = pipeline.transcribe(audio, batch_size=8)["segments"]
        if aligning:
            heard = whisperx.align(heard, *aligner, audio, "cpu")["segments"]
        segments += [{**s, "channel": channel} for s in heard] if samples.shape[1] > 1 else heard
    Path(out, f"{path.stem}.json").write_text(json.dumps({"segments": segments}))
"""


def measure(command: list[str]) -> tuple[float, float]:
    """Wall seconds and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(done.stderr)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def accuracy(references: Path, hypotheses: Path, files: list[Path]) -> str:
    found = find_transcripts(references), find_transcripts(hypotheses)
    counts = [
        align(*(prepare(read_transcript(side[file.stem]), Rules()) for side in found)).counts
        for file in files
    ]
    words, errors, deleted, inserted = (
        sum(getattr(count, name) for count in counts)
        for name in ("ref_words", "errors", "deletions", "insertions")
    )
    return f"WER {errors / words:5.1%} ({deleted} deleted, {inserted} inserted, of {words} words)"


def race(corpus: Path, files: list[Path], scratch: Path, args: argparse.Namespace) -> None:
    ours, theirs = (scratch / f"{corpus.name}-{side}" for side in ("callbench", "whisperx"))
    command = [sys.executable, "-c", "from callbench.cli import main; main()", "transcribe"]
    command += ["--engine", "whisper", "--model", args.model, "--out", str(ours)]
    peer = [sys.executable, "-c", PEER, str(find_model(args.model, Path()).folder)]
    peer += [str(args.peer_threads or ""), "align" if args.align else "", str(theirs)]
    minutes = sum(soundfile.info(file).duration for file in files) / 60
    print(f"{corpus.name}: {', '.join(file.stem for file in files)} ({minutes:.0f} minutes)")
    times = []
    for name, start, out in (("callbench", command, ours), ("whisperx", peer, theirs)):
        wall_s, cpu_s = measure([*start, *map(str, files)])
        times.append((wall_s, cpu_s))
        result = accuracy(corpus / "references", out, files)
        print(f"  {name:10}{wall_s:7.1f} s wall {cpu_s:7.1f} s CPU   {result}", flush=True)
    print(
        f"  {times[1][0] / times[0][0]:.1f}x by the clock, {times[1][1] / times[0][1]:.1f}x by CPU"
    )


def by_phone(talk: Path, scratch: Path) -> Path:
    audio = read_audio(talk)
    path = scratch / f"{talk.stem}.wav"
    soundfile.write(path, *transmit(audio.samples[0], audio.rate_hz, PhoneChannel(), 1), "ULAW")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--talks", type=int, default=2, help="how many interviews; 0 for none")
    parser.add_argument("--align", action="store_true", help="have WhisperX time its words too")
    parser.add_argument(
        "--peer-threads",
        type=int,
        help="in place of WhisperX's own choice; 1 keeps waiting threads out of its CPU time",
    )
    args = parser.parse_args()
    # Neither side pays for compiling its modules, or for the first read of its libraries.
    measure([sys.executable, "-c", "import whisperx.asr, callbench.engines.whisper, callbench.cli"])
    calls, interviews = args.corpora / "bank-calls", args.corpora / "interviews"
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        race(calls, sorted((calls / "audio").iterdir()), scratch, args)
        if args.talks:
            talks = sorted((interviews / "audio").iterdir())[-args.talks :]
            race(interviews, [by_phone(talk, scratch) for talk in talks], scratch, args)


if __name__ == "__main__":
    main()
