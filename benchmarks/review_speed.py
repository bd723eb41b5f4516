"""Time to build the review pages and to open them, and their size on disk.

    python benchmarks/review_speed.py ../shared/corpora/earnings21 [--calls 1000]

It measures the corpus's hour-long calls with all their engines, and then many short calls cut from
them, each of about five minutes with four engines.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import callbench
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript

CALL_WORDS = 750
ENGINES = ("google", "amazon", "microsoft", "speechmatics")
PROGRAM = str(Path(sys.executable).with_name("callbench"))


def cut(corpus: Path, folder: Path, calls: int) -> None:
    """Short calls, cut at the same places in the reference and in each engine's transcript."""
    pieces: list[dict[str, str]] = []
    files = {name: find_transcripts(corpus / "engines" / name) for name in ENGINES}
    for call_id, path in find_transcripts(corpus / "references").items():
        said = read_transcript(Path(path)).text
        own: dict[int, dict[str, str]] = {}
        for name in ENGINES:
            heard = read_transcript(Path(files[name][call_id])).text
            alignment = callbench.score(said, heard).alignment
            for start in range(0, len(alignment.reference) - CALL_WORDS, CALL_WORDS):
                span = start, start + CALL_WORDS
                piece = own.setdefault(start, {"references": alignment.reference.text(*span)})
                piece[f"engines/{name}"] = alignment.hypothesis.text(*alignment.hyp_span(*span))
        pieces += own.values()
    for number in range(calls):
        for name, text in pieces[number % len(pieces)].items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"call-{number}.txt").write_text(text, "utf-8")


def run(*args: object) -> tuple[float, float]:
    """The CPU seconds of a command and its workers, and the peak megabytes of the largest."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([PROGRAM, *map(str, args)], stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"callbench {args[0]} failed.")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


def opening_s(browser: Browser, path: Path) -> float:
    """The CPU time of the page's own thread, until it is drawn."""
    page = browser.new_page()
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(path.as_uri())
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    metrics = {
        each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
    }
    page.close()
    return float(metrics["TaskDuration"])


def measure(browser: Browser, label: str, source: Path, out: Path) -> None:
    hyps = [f"--hyp={each.name}={each}" for each in sorted((source / "engines").iterdir())]
    run("score", "--ref", source / "references", *hyps, "--out", out)
    cpu_s, peak_mb = run("review", out)
    sizes = {page: page.stat().st_size for page in (out / "review/calls").iterdir()}
    index_s = opening_s(browser, out / "review/index.html")
    longest_s = opening_s(browser, max(sizes, key=sizes.__getitem__))
    print(
        f"| {len(sizes):,} {label}, {len(hyps)} engines | {cpu_s:.1f} s | {peak_mb:.0f} MB | "
        f"{sum(sizes.values()) / 1e6:.0f} MB | {index_s:.2f} s | {longest_s:.2f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--calls", type=int, default=1000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        cut(given.corpus, folder / "short", given.calls)
        print("| Calls | Build | Peak memory | Pages | Open the list | Open the largest page |")
        measure(browser, "short calls", folder / "short", folder / "short-scores")
        measure(browser, "whole calls", given.corpus, folder / "whole-scores")


if __name__ == "__main__":
    main()
