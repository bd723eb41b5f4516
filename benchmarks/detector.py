"""Grades the detector on failures that Whisper really makes, and apart from them on planted ones.

    python benchmarks/detector.py ../shared/corpora work/failures [--cached] [--holdout]

The first run transcribes the clips into the folder, in about 6 CPU minutes. Only the development
half is shown unless `--holdout` is given, which is for when tuning is over.
"""

import argparse
import json
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from failure_set import HALVES, build_real, parts

from callbench.analysis.findings import Rate
from callbench.analysis.scores import score_calls
from callbench.analysis.screen.calls import Pair, ScreenRules, screen_pairs
from callbench.analysis.screen.grading import Case, Grade, Grading, cases, grade
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import read_transcript
from callbench.records import Call, Part
from callbench.reports.grading import grading_cautions
from callbench.reports.terminal import aligned, for_terminal
from callbench.scoring.signals import Thresholds
from callbench.text.rules import Rules

TARGET_PRECISION, TARGET_RECALL = 0.96, 0.92
FOREIGN = (
    "No sé muy bien lo que ha pasado con la tarjeta, pero quisiera hablar con alguien mañana.",
    "Je voudrais savoir pourquoi mon colis n'est toujours pas arrivé chez moi cette semaine.",
    "Ich habe seit gestern starke Schmerzen und möchte deshalb einen Termin vereinbaren.",
    "Я не знаю, почему деньги до сих пор не пришли на мой счёт в этом банке.",
)
INVENTION = (
    "And that is how we made the garden look so nice last summer, with some help from the people "
    "next door, who had all the tools and a whole weekend to spare, so if you want to try it "
    "yourself, start with the soil, buy your seeds early, and water everything well before noon."
)
PLANTS: Mapping[str, Callable[[list[str], int], list[str]]] = {
    "untouched": lambda words, _: words,
    "invented": lambda words, _: words + INVENTION.split(),
    "looping": lambda words, n: words + words[-2 - n % 4 :] * 8,
    "truncated": lambda words, _: words[: len(words) // 4],
    "foreign": lambda _, n: FOREIGN[n % len(FOREIGN)].split(),
}


def plant(real: Path, planted: Path) -> None:
    """Each fault in the text of each clean clip with a sentence or more. The text has no times."""
    shutil.rmtree(planted, ignore_errors=True)
    audio, references, hypotheses = parts(planted)
    for number, path in enumerate(sorted((real / "hypotheses").glob("[bi]*_clean.json"))):
        words = read_transcript(path).text.split()
        for name, change in PLANTS.items() if len(words) >= 8 else ():
            clip = f"{path.stem}-{name}"
            shutil.copy(real / "audio" / f"{path.stem}.flac", audio / f"{clip}.flac")
            shutil.copy(real / "references" / f"{path.stem}.txt", references / f"{clip}.txt")
            (hypotheses / f"{clip}.txt").write_text(" ".join(change(words, number)), "utf-8")


def half_cases(folder: Path, part: Part) -> list[Case]:
    """A stretch of speech is one draw of chance, however many lines it went through."""
    heard, said = (find_transcripts(folder / name) for name in ("hypotheses", "references"))
    scores = score_calls({clip: said[clip] for clip in heard}, {"whisper": heard}, Rules())
    pairs = [Pair(clip, str(folder / "audio" / f"{clip}.flac"), heard[clip]) for clip in heard]
    rows = []
    for result in screen_pairs(pairs, ScreenRules()):
        if result.scores is None:
            raise SystemExit(result.error)
        rows.append({"engine": "whisper", "call_id": result.call_id, **result.scores})
    calls = [Call(clip, cluster=clip.rpartition("_")[0], part=part) for clip in heard]
    found = cases(scores, rows, calls)
    labels = {case.call.call_id: sorted(case.kinds) for case in found}
    (folder / "labels.json").write_text(json.dumps(labels, indent=1))
    return found


def share(rate: Rate) -> str:
    bounds = "" if rate.low is None else f" ({rate.low:.2f}-{rate.high:.2f})"
    return "-" if rate.rate is None else f"{rate.rate:.2f}{bounds} {rate.count}/{rate.total}"


def show(title: str, grading: Grading, half: str) -> None:
    sizes = f"{grading.development_transcripts} + {grading.holdout_transcripts} transcripts"
    print(f"\n{title}, scored on the {half} half ({sizes})")
    rows = [("Kind (faults in each half)", "Detector", "Precision", "Recall", "Any flag")]
    for kind, found in grading.kinds.items():
        own = getattr(found, half)
        label = f"{kind} ({found.development.faulty} + {found.holdout.faulty})"
        for name in ("default", "tuned", "baseline"):
            marks: Grade = getattr(own, name)
            caught = share(own.caught) if name == "default" else ""
            rows.append((label, name, share(marks.precision), share(marks.recall), caught))
            label = ""
    print("\n".join(aligned(rows)))
    if half == "holdout":
        rows = [("Signal", "Kind", "AUC", "Default", "Tuned")]
        for signal, one in grading.signals.items():
            area = share(Rate(0, 0, one.auc, one.low, one.high)).removesuffix(" 0/0")
            rows.append((signal, one.kind, area, f"{one.default:g}", f"{one.tuned:g}"))
        print("\n" + for_terminal(aligned(rows), grading_cautions(grading)))
    marks = getattr(grading.kinds["any"], half).default
    met = (marks.precision.rate or 0) >= TARGET_PRECISION
    met &= (marks.recall.rate or 0) >= TARGET_RECALL
    print(f"Target of {TARGET_PRECISION} and {TARGET_RECALL}: {'met' if met else 'missed'}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path, help="where the clips and transcripts are kept")
    parser.add_argument("--cached", action="store_true", help="transcribe nothing more")
    parser.add_argument("--holdout", action="store_true", help="score the holdout half")
    args = parser.parse_args()
    if not args.cached:
        build_real(args.corpora, args.folder)
    halves = HALVES if args.holdout else HALVES[:1]
    for half in halves:
        plant(args.folder / "real" / half, args.folder / "planted" / half)
    for name in ("real", "planted"):
        found = [case for half in halves for case in half_cases(args.folder / name / half, half)]
        show(f"{name.capitalize()} failures", grade(found, Thresholds()), halves[-1])


if __name__ == "__main__":
    main()
