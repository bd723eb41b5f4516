"""WER for parts of the sample: by stratum, band and channel."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from operator import attrgetter

import numpy as np

from callbench.analysis.findings import Breakdown, BreakdownKind, Group
from callbench.analysis.privacy.log_columns import shown_labels
from callbench.analysis.privacy.personal import words_of
from callbench.analysis.study import Study
from callbench.analysis.tables import ERROR_KINDS
from callbench.analysis.tallies import Tally, rates
from callbench.records import Call
from callbench.stats.intervals import Design
from callbench.stats.resampling import Floats
from callbench.text.rules import Rules

# With fewer independent calls than this, one odd call can decide the order of the engines.
THIN_CALLS = 10
# A longer table goes unread, and would let the page grow with the number of calls.
MOST_GROUPS = 30
MOST_COLUMNS = 20
NOT_MEASURED = "not measured"
_SIDES = {0: "left", 1: "right"}

Labels = Mapping[str, Mapping[str, str]]


def group(label: str, design: Design, names: Sequence[str], errors: Floats, words: Floats) -> Group:
    wers = rates(design, errors, words)
    thin = design.clusters < THIN_CALLS or all(wer.low is None for wer in wers)
    return Group(label, design.calls, thin, dict(zip(names, wers, strict=True)))


def group_labels(study: Study, rules: Rules) -> Labels:
    """For each stratum and column, its values as the report shows them."""
    columns = {name: set(values.values()) for name, values in study.breakdowns.items()}
    for strata in filter(None, map(attrgetter("strata"), chain(study.calls, study.cells))):
        for name, value in strata.items():
            columns.setdefault(name, set()).add(value)
    listed = {word for name in rules.names for word in words_of(name)}
    return {
        name: shown_labels(name, values, study.needs.show_values, listed)
        for name, values in columns.items()
    }


def breakdowns(
    study: Study, calls: Sequence[Call], design: Design, tallies: Mapping[str, Tally], shown: Labels
) -> list[Breakdown]:
    if not design.calls:
        return []
    names = sorted(study.engines)
    errors, words = tallies["calls"].sum(*ERROR_KINDS), tallies["calls"].sum("ref_words")

    def split(kind: BreakdownKind, name: str, labels: Sequence[str]) -> Breakdown:
        sizes = Counter(labels[at] for at in design.positions.tolist())
        largest = sorted(sizes, key=lambda label: (-sizes[label], label))[:MOST_GROUPS]
        column = np.array(labels, dtype=object)
        groups = [
            group(label or "(blank)", design.subset(column == label), names, errors, words)
            for label in sorted(largest, key=_natural)
        ]
        masked = any(value != label for value, label in shown.get(name, {}).items())
        return Breakdown(kind, name, groups, len(sizes) - len(groups), masked)

    strata = {
        name: [shown[name].get(call.strata.get(name, ""), "") for call in calls]
        for name in calls[design.positions[0]].strata
    }
    found = [split("stratum", name, labels) for name, labels in strata.items()]
    if len(strata) > 1:
        cells = zip(*strata.values(), strict=True)
        joint = [" · ".join(label or "(blank)" for label in cell) for cell in cells]
        found.append(split("cell", " and ".join(strata), joint))
    for name, values in islice(study.breakdowns.items(), MOST_COLUMNS):
        labels = [shown[name].get(values.get(call.call_id, ""), "") for call in calls]
        found.append(split("column", name, labels))
    if study.audio:
        bands = {call_id: facts.band for call_id, facts in study.audio.items()}
        found.append(split("band", "band", [bands.get(c.call_id, NOT_MEASURED) for c in calls]))
    if channels := _channels(names, design, tallies["channels"]):
        found.append(Breakdown("channel", "channel", channels))
    return found


def _channels(names: Sequence[str], design: Design, tally: Tally) -> list[Group]:
    """The channels are the references', and so the same for every engine."""
    groups = []
    for channel, rows in tally.by("channel").items():
        present = np.bincount(rows.calls, minlength=tally.shape[1]) > 0
        if (calls := design.subset(present)).calls:
            errors, words = rows.sum(*ERROR_KINDS), rows.sum("ref_words")
            label = _SIDES.get(channel, f"channel {channel}")
            groups.append(group(label, calls, names, errors, words))
    return groups[:MOST_GROUPS] if len(groups) > 1 else []


def _natural(label: str) -> list[tuple[int, str]]:
    """Puts 8000 before 16000, and the catch-all groups last."""
    parts = re.split(r"(\d+)", label.casefold())
    last = label in ("", "other", NOT_MEASURED)
    return [(last, ""), *((len(part) if part.isdecimal() else 0, part) for part in parts)]
