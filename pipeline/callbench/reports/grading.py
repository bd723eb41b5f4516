"""What a grading of the detector does and does not show, in words."""

from typing import TYPE_CHECKING

from callbench.errors import counted
from callbench.reports.figures import joined

if TYPE_CHECKING:
    from callbench.analysis.screen.grading import Grading


def grading_cautions(grading: "Grading") -> list[str]:
    """The kinds that cannot be judged, and those on which the holdout did suspiciously well."""
    kinds = {_named(kind): found for kind, found in grading.kinds.items()}
    needed = f"at least {grading.least_calls} independent calls in each half"
    cautions = []
    if grading.kinds["any"].too_rare:
        cautions.append(
            f"Faults are too rare in this sample to judge the detector: that takes {needed} "
            "with a fault."
        )
    elif rare := [name for name, found in kinds.items() if found.too_rare]:
        cautions.append(f"Too rare to judge, which takes {needed}: {joined(rare)}.")
    for name, found in kinds.items():
        if found.holdout_better:
            cautions.append(
                f"For {name}, the holdout beats the development set that the thresholds were "
                f"chosen on (F1 {found.holdout.tuned.f1:.3f} on "
                f"{counted(found.holdout.faulty, 'fault')}, against "
                f"{found.development.tuned.f1:.3f} on {found.development.faulty:,}). It probably "
                "drew easier cases, so expect the lower figure."
            )
    return cautions


def _named(kind: str) -> str:
    return "faults of any kind" if kind == "any" else f"{kind.replace('_', '-')} text"
