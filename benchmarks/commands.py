"""Time and memory of `dvc repro`, of each stage, and of each command that needs no model or vendor.

python -m benchmarks.commands [CALLSxWORDS...]

Workspaces come from benchmarks/made_up.py. CPU time covers a command's child processes, and peak
memory is that of the largest. Only the standard library is imported here, because a child's peak
starts at its parent's size.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAMS = Path(sys.executable).parent
# The demo's size, the usual size, and ten times that.
SIZES = ("24x60", "100x750", "1000x750")
# The stages have three engines. Commands get one, so that the whole takes minutes.
ONE_ENGINE = "--ref data/references --hyp good=data/engines/good"
# In order: some read what an earlier one wrote, and the last ones change the workspace.
COMMANDS = {
    "--help": "",
    "score --help": "",
    "init": "../another --demo",
    "doctor": "",
    "cost": "",
    "plan": "--margin 1",
    "holdout show": "",
    "references status": "",
    "references check": "",
    "references export": "--out ../pack --pass second",
    "audio": "data/audio/*",
    "score": f"{ONE_ENGINE} --calls data/calls.csv --out ../scores",
    "review": "../scores",
    "drift": "../scores ../scores --out ../drift",
    "agreement": "data/references data/engines/good",
    "screen": "--hyp data/engines/good --audio data/audio",
    "confidence": f"{ONE_ENGINE} --out ../confidence",
    "inject --dry-run": f"{ONE_ENGINE} --agent example --max-runs 1000000",
    "inject --example": "",
    "references import": "data/engines/poor --by someone --pass second --yes",
    "retry": "",
    "holdout archive": "",
    "forget": "call-0 --yes",
}
# Stands first on the path as `callbench`, so that stages are measured as DVC runs them.
STAGE_TIMER = f"""#!/bin/sh
exec {shlex.join([sys.executable, "-IS", __file__])} "$@"
"""


def measure(command, **options):
    """Wall seconds, CPU seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as log:
        start_s = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        _, status, used = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start_s
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()}")
    return wall_s, used.ru_utime + used.ru_stime, megabytes(used)


def megabytes(used):
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6


def time_stage(arguments):
    figures = measure([PROGRAMS / "callbench", *arguments])
    with Path("../stages.jsonl").open("a") as log:
        print(json.dumps([arguments[1], figures]), file=log)


def rows(scratch, size):
    root, timer = scratch / "workspace", scratch / "bin/callbench"
    measure([sys.executable, "-m", "benchmarks.made_up", root, *size.split("x")], cwd=ROOT)
    timer.parent.mkdir()
    timer.write_text(STAGE_TIMER)
    timer.chmod(0o755)

    def run(command, first=PROGRAMS):
        path = os.pathsep.join([str(first), str(PROGRAMS), os.environ["PATH"]])
        # Checks that passed in an earlier benchmark would be skipped.
        env = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(scratch / "cache")}
        return measure(command, shell=True, cwd=root, env=env)

    yield "`dvc repro`, first", run("dvc repro", timer.parent)
    # Of a stage that runs once an engine, the last engine's is kept.
    stages = dict(map(json.loads, (scratch / "stages.jsonl").read_text().splitlines()))
    yield "`dvc repro`, unchanged", run("dvc repro")
    call_id = json.loads((root / "reports/bakeoff.json").read_bytes())["call_ids"][0]
    with (root / f"data/references/{call_id}.stm").open("a") as reference:
        reference.write(f"{call_id} A A 900 901 Goodbye.\n")
    yield "`callbench holdout amend`", run("callbench holdout amend --reason corrected")
    yield "`dvc repro`, one reference corrected", run("dvc repro")
    with (root / "params.yaml").open("a") as settings:
        settings.write("report: {usd_per_minute: {good: 0.01}}\n")
    yield "`dvc repro`, a price changed", run("dvc repro")
    for name, figures in stages.items():
        yield f"Stage `{name}`", figures
    for name, arguments in COMMANDS.items():
        yield f"`callbench {name}`", run(f"callbench {name} {arguments}")


def main(sizes):
    table = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for name, (wall_s, cpu_s, peak_mb) in rows(Path(scratch), size):
                cell = f"{wall_s:.2f} / {cpu_s:.2f} / {peak_mb:.0f}"
                print(f"{size} {name}: {cell}", file=sys.stderr)
                table.setdefault(name, []).append(cell)
    headings = ("{:,} calls of {:,} words".format(*map(int, size.split("x"))) for size in sizes)
    print("| Wall s / CPU s / peak MB |", *(f"{heading} |" for heading in headings))
    print("|---|" + "---:|" * len(sizes))
    for name, cells in table.items():
        print(f"| {name} |", *(f"{cell} |" for cell in cells))


if __name__ == "__main__":
    if sys.argv[1:2] == ["stage"]:
        time_stage(sys.argv[1:])
    else:
        main(sys.argv[1:] or SIZES)
