"""Peak memory of each stage as the sample grows.

python -m benchmarks.memory [CALLS...]

Clips are short and the model is a stand-in, so that what is measured is what callbench itself
holds. Transcripts are as long as a three-minute call's.
"""

import os
import random
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path
from types import SimpleNamespace

from benchmarks.commands import megabytes
from tests.engines.clusters import ROOT, machines

CLIP_S = 3
WORDS = 225  # on each of two channels
SETTINGS = """
sample: {{size: {calls}, strata: [line]}}
engines:
  local: {{kind: whisper, model: one}}
  remote: {{kind: whisper, model: other}}
"""
STAND_IN = "from benchmarks.memory import stand_in; stand_in()"
STAGES = {
    "sample": ["sample"],
    "watch": ["watch"],
    "references": ["references"],
    "audio": ["audio"],
    "transcribe": ["transcribe", "local"],
    "transcribe, driving a cluster": ["transcribe", "remote"],
    "score": ["score", "local"],
    "score, second engine": ["score", "remote"],
    "screen": ["screen"],
    "report": ["report"],
}


def said(seed):
    lines = [line for path in sorted(ROOT.glob("data/references/*")) for line in path.open()]
    random.Random(seed).shuffle(lines)
    return [word for line in lines for word in line.split()[5:]][:WORDS]


class Parrot:
    """Writes the words whose seed is a channel's first sample, with a tenth of them wrong."""

    def __init__(self, settings, root, workers):
        self.model = settings.model

    def recognise(self, samples, rate_hz):
        seed = round(float(samples[0]) * 2**15)
        right, rng = said(seed), random.Random(f"{self.model}{seed}")
        step_s = CLIP_S / WORDS
        words = [
            {
                "word": f" {word if rng.random() > 0.1 else rng.choice(right)}",
                "start": round(n * step_s, 2),
                "end": round((n + 1) * step_s, 2),
                "probability": round(rng.random(), 4),
            }
            for n, word in enumerate(right)
        ]
        text = "".join(word["word"] for word in words)
        return {
            "text": text,
            "segments": [{"start": 0, "end": CLIP_S, "text": text, "words": words}],
        }


def stand_in():
    sys.modules["callbench.engines.whisper"] = SimpleNamespace(Whisper=Parrot)


def write_workspace(root, calls):
    import soundfile

    from callbench.config.scaffold import make_workspace

    make_workspace(root, demo=False)
    (root / "params.yaml").write_text(SETTINGS.format(calls=calls))
    demo, rate_hz = soundfile.read(ROOT / "data/audio/demo-01.flac", dtype="int16")
    clip, log = demo[rate_hz:][: CLIP_S * rate_hz], ["call_id,audio,line"]
    for n in range(calls):
        clip[0] = seeds = 2 * n, 2 * n + 1
        soundfile.write(root / f"data/{n}.wav", clip, rate_hz)
        log.append(f"call-{n},{n}.wav,line-{n % 3}")
        turns = [
            f"call-{n} {channel} {channel} 0 {CLIP_S} {' '.join(said(seed))}\n"
            for channel, seed in zip("AB", seeds, strict=True)
        ]
        (root / f"data/references/call-{n}.stm").write_text("".join(turns))
    (root / "data/calls.csv").write_text("\n".join(log))


def peak_mb(root, arguments):
    """Of the stage's largest process."""
    code = f"{STAND_IN}; from callbench.cli import main; main()"
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
    env = os.environ | {"PYTHONPATH": paths, "PREFECT_HOME": str(root / "prefect")}
    with tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, "-c", code, "stage", *arguments]
        stage = subprocess.Popen(command, cwd=root, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(stage.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    return megabytes(usage)


def measure(scratch, calls):
    root = scratch / "workspace"
    # In another process: a child's peak starts at its parent's size.
    writer = Process(target=write_workspace, args=(root, calls))
    writer.start()
    writer.join()
    peaks = {}
    with machines(scratch / "cluster") as cluster:
        cluster.scheduler()
        cluster.workers(2, preload=STAND_IN)
        for name, arguments in STAGES.items():
            if arguments == ["transcribe", "remote"]:
                with (root / "params.yaml").open("a") as settings:
                    settings.write(f"cluster: {cluster.address}\n")
            peaks[name] = peak_mb(root, arguments)
        for name, process in zip(
            ("Dask scheduler", "Dask worker"), cluster.processes, strict=False
        ):
            process.kill()
            peaks[name] = megabytes(os.wait4(process.pid, 0)[2])
    return peaks


def main(sizes):
    columns = []
    for calls in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(measure(Path(scratch), calls))
    print("| Peak memory, MB |", *(f"{calls:,} calls |" for calls in sizes))
    print("|---|" + "---:|" * len(sizes))
    for name in columns[0]:
        print(f"| {name} |", *(f"{peaks[name]:.0f} |" for peaks in columns))


if __name__ == "__main__":
    main([int(calls) for calls in sys.argv[1:]] or [100, 1000])
