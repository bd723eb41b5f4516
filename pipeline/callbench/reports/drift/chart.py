"""An engine's change in WER, quarter by quarter."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from markupsafe import Markup

from callbench.analysis.drift.findings import Drift, Entry, Kind, Point
from callbench.reports.charts import inline_svg, looks, new_figure

SIZE_INCHES = (4.2, 2.9)
# More labels than this run into each other.
MOST_LABELS = 4
_SERIES: Mapping[Kind, tuple[str, float]] = {
    "model": ("Model drift", -0.07),
    "audio": ("Audio drift", 0.07),
}


def quarters(found: Drift) -> list[str]:
    return sorted({*found.missed, *(entry.quarter for entry in found.history)})


def _point(entry: Entry, engine: str, kind: Kind) -> Point | None:
    point = (
        entry.engines[engine].points.get(kind, {}).get("wer") if engine in entry.engines else None
    )
    return point if point and point.change is not None else None


def _reach(found: Drift) -> tuple[float, float]:
    """In points. Every engine's chart has the same scale."""
    limit = found.limits["wer"]
    values = [-limit, limit] + [
        value
        for entry in found.history
        for engine in found.engines
        for kind in _SERIES
        if (point := _point(entry, engine, kind))
        for value in (point.change, point.low, point.high)
        if value is not None
    ]
    room = max((max(values) - min(values)) * 0.08, 0.001)
    return (min(values) - room) * 100, (max(values) + room) * 100


def trend_svg(found: Drift, engine: str) -> Markup:
    labels, limit = quarters(found), found.limits["wer"] * 100
    with new_figure(SIZE_INCHES) as figure:
        axes = figure.subplots()
        axes.axhspan(-limit, limit, color="#e9edf1", linewidth=0)
        axes.axhline(0, color="#505c69", linewidth=0.8)
        for (kind, (label, offset)), look in zip(_SERIES.items(), looks(), strict=False):
            axes.plot([], [], label=label, **look._asdict())
            # A change from one holdout is no continuation of a change from another.
            for _, entries in groupby(found.history, lambda entry: entry.baseline):
                known = {entry.quarter: _point(entry, engine, kind) for entry in entries}
                series = [known.get(quarter) for quarter in labels]
                places = [at + offset for at in range(len(labels))]
                axes.plot(places, _values(series, "change"), **look._asdict())
                axes.vlines(places, _values(series, "low"), _values(series, "high"), look.color)
        shown = range(len(labels) - 1, -1, -math.ceil(len(labels) / MOST_LABELS))
        axes.set_xticks(shown, [labels[at] for at in shown])
        axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=_reach(found), ylabel="Points of WER")
        figure.legend(
            loc="outside upper left", ncols=2, frameon=False, borderpad=0, columnspacing=1
        )
        return inline_svg(figure)


def _values(series: Sequence[Point | None], name: str) -> list[float]:
    values = (getattr(point, name, None) for point in series)
    return [math.nan if value is None else value * 100 for value in values]
