"""The sample in plain words, for the terminal and the report."""

from callbench.config.sample import Sample
from callbench.corpus.manifest import Manifest, clusters
from callbench.errors import counted
from callbench.records import Cell
from callbench.stats.intervals import MIN_CLUSTERS
from callbench.stats.planning import detectable_difference, expected_margin

# Below this, a third of the transcribers' work adds nothing to the headline.
_POOR_WORTH = 2 / 3


def describe(manifest: Manifest) -> str:
    holdout = manifest.part("holdout")
    minutes = sum(call.duration_s for call in holdout) / 60
    lines = [
        f"Holdout: {counted(len(holdout), 'call')} ({minutes:.0f} min), frozen on "
        f"{manifest.drawn_on}. Development set: {len(manifest.part('development'))}. "
        f"Diagnostic set: {len(manifest.part('diagnostic'))}.",
        _precision(manifest),
        *(
            f"Short cell: {_name(cell)} has {cell.sampled} of the {cell.wanted} calls wanted."
            for cell in manifest.cells
            if cell.sampled < cell.wanted
        ),
        *notes(manifest),
        *(f"{c.date} {c.action}: {c.summary} ({c.reason})" for c in manifest.changes),
    ]
    filled = {call.cell for call in holdout}
    if empty := [cell for cell in manifest.cells if cell.key not in filled]:
        share = sum(cell.traffic for cell in empty) / sum(cell.traffic for cell in manifest.cells)
        lines.append(
            f"No holdout call stands for {counted(len(empty), 'cell')}, {share:.1%} of traffic. "
            "Use fewer strata or a larger size."
        )
    return "\n".join(lines)


def _name(cell: Cell) -> str:
    return ", ".join(f"{name}={value}" for name, value in cell.strata.items()) or "the whole log"


def _precision(manifest: Manifest) -> str:
    holdout = manifest.part("holdout")
    if not holdout:
        return "Nothing can be measured until `callbench holdout extend` adds calls."
    callers = len(clusters(holdout))
    weights = [call.weight for call in manifest.weighted(holdout)]
    # Kish's effective share: unequal weights make a sample worth fewer calls.
    worth = sum(weights) ** 2 / sum(weight**2 for weight in weights) / len(weights)
    effective = max(round(callers * worth), min(callers, MIN_CLUSTERS))
    margin, difference = expected_margin(effective), detectable_difference(effective)
    if margin is None or difference is None:
        return f"With {counted(callers, 'distinct caller')}, expect no interval and no winner."
    text = (
        f"Expect each WER to within about {100 * margin:.1f} points, and a winner where two "
        f"engines differ by {100 * difference:.1f} or more. `callbench plan` sizes a tighter study."
    )
    if worth < _POOR_WORTH:
        text += (
            f"\nSmall cells take so much of the sample that it is worth about "
            f"{counted(round(len(holdout) * worth), 'call')} of {len(holdout):,}. For a tighter "
            "headline, use fewer strata or a lower `min_per_cell`, with `allocation: proportional`."
        )
    return text


def notes(manifest: Manifest) -> list[str]:
    """What a reader of the figures should know about how the calls were chosen."""
    left_out, seen = manifest.left_out, set(manifest.seen)
    diagnostic = left_out["diagnostic"]
    reused = sum(call.call_id in seen for call in manifest.part("holdout"))
    counts = {
        "The settings exclude {} in the log; no figure stands for those.": left_out["excluded"],
        "The headline leaves out {} in the log marked for the diagnostic set.": diagnostic,
        "The draw passed over {} with missing or unreadable audio, taking others from the same "
        "cells where there were any.": left_out["unreadable"],
        "For want of others, this holdout reuses {} that engines had already seen.": reused,
    }
    return [text.format(counted(count, "call")) for text, count in counts.items() if count]


def ignored_settings(manifest: Manifest, sample: Sample) -> str | None:
    # New exclusions do apply: they stop the run if they meet a sampled call.
    names = [n for n, value in sample if n != "exclude" and value != getattr(manifest.sample, n)]
    if not names:
        return None
    return (
        f"The holdout is frozen, so the new sample settings ({', '.join(names)}) do not move it. "
        "`callbench holdout` extends, amends or retires it."
    )
