"""A saved result of the ID capture benchmark, and the check that no bucket has fallen behind it."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from callbench.agents.capture.cases import CaseSet
from callbench.agents.capture.recipes import SEVERE
from callbench.analysis.capture.findings import Performance
from callbench.errors import InputError
from callbench.files import json_sha256, read_text, write_json


class Counts(BaseModel):
    cases: int
    captured: int
    wrong_commits: int


class Baseline(BaseModel):
    """It holds no ID, so it can be kept in git."""

    cases_sha256: str
    buckets: dict[str, Counts]


def save_baseline(path: Path, cases: CaseSet, performance: Performance) -> None:
    write_json(
        path, Baseline(cases_sha256=_sha256(cases), buckets=_counts(performance)).model_dump()
    )


def read_baseline(path: Path, cases: CaseSet) -> Baseline:
    if not path.exists():
        raise InputError(f"There is no baseline at {path}. Make one with --save-baseline.")
    try:
        baseline = Baseline.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path} is no baseline. Make one with --save-baseline.") from error
    buckets = {case.bucket for case in cases.cases}
    if baseline.cases_sha256 != _sha256(cases) or baseline.buckets.keys() != buckets:
        raise InputError(
            f"{path} was saved for other cases, so a change could be chance. Run the same sets, "
            "or make a new one with --save-baseline."
        )
    return baseline


def regressions(baseline: Baseline, performance: Performance, tolerance: int) -> list[str]:
    """`tolerance` is in cases. None is allowed on severe, where any commit is a guess."""
    found = []
    for name, now in _counts(performance).items():
        before = baseline.buckets[name]
        if now.captured < before.captured - tolerance:
            found.append(f"{name}: captured {now.captured} of {now.cases}, was {before.captured}")
        if now.wrong_commits > before.wrong_commits + tolerance * (name != SEVERE):
            found.append(
                f"{name}: committed wrongly on {now.wrong_commits} of {now.cases}, "
                f"was {before.wrong_commits}"
            )
    return found


def _counts(performance: Performance) -> dict[str, Counts]:
    return {
        name: Counts(
            cases=one.capture.total,
            captured=one.capture.count,
            wrong_commits=one.wrong_commit.count,
        )
        for name, one in performance.buckets.items()
    }


def _sha256(cases: CaseSet) -> str:
    """Synthetic cases count by their labels, since samples may round differently elsewhere."""
    known = (
        [case.value, case.bucket, case.text or ""]
        if cases.seeds
        else [case.value, case.bucket, *(clip.sha256 for clip in case.clips)]
        for case in cases.cases
    )
    return json_sha256(sorted(known))
