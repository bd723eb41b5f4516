"""Score folders for the review pages' tests, and reading the pages back."""

import json
import re

from callbench.reports.review.names import page_stem


def write_calls(root, calls):
    """`calls` maps a file name to its text in each folder, where "ref" holds the references."""
    for name, texts in calls.items():
        for folder, text in texts.items():
            (root / folder).mkdir(parents=True, exist_ok=True)
            (root / folder / name).write_text(text, "utf-8")


def score_command(root, *engines):
    hyps = (f"--hyp={name}={root / name}" for name in engines)
    return ["score", "--ref", root / "ref", *hyps, "--out", root / "out"]


def page_of(folder, call_id, prefix=""):
    return folder / "review" / f"{prefix}calls" / f"{page_stem(call_id)}.html"


def data_of(page):
    return json.loads(re.search('id="data">(.*?)</script>', page.read_text("utf-8"))[1])
