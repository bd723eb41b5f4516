"""Words and charts for the `confidence` section, which its template calls as `confidence.NAME`."""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import TYPE_CHECKING

from markupsafe import Markup

from callbench.analysis.confidence.findings import (
    Baseline,
    ConfidenceFindings,
    Figure,
    LevelFindings,
    Point,
    PolicyResult,
    ThresholdFindings,
    UtteranceFindings,
)
from callbench.reports.charts import compact, inline_svg, new_figure
from callbench.reports.figures import joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BASELINES: dict[Baseline, str] = {
    "commit": "committing every value",
    "ask_again": "always asking again",
    "escalate": "always escalating",
}
_HEADLINES = {
    "right": "Confidence is a useful warning of errors for {}.",
    "weak": "Confidence is only a weak warning of errors for {}.",
    "wrong": "Confidence rises with the errors for {}: do not use it.",
    "open": "These calls do not show whether confidence warns of errors for {}.",
    "slots": "Whether it warns of wrong amounts, dates and IDs is still open for {}.",
    "misleading": "For {}, confidence is far from the true chance of being right.",
}
# The conventional bounds of poor discrimination, and of a weak correlation.
WEAK_AUC, WEAK_CORRELATION = 0.7, -0.3
# Five points of calibration error make "one in twenty wrong" one in ten.
MISLEADING_ERROR = 0.05
# Three side by side on a desk, or one across a phone.
_PANEL_INCHES = (3.6, 3.3)
# Colour, marker and dashes. The template's keys repeat the first two.
_FIRST, _SECOND = ("#14508c", "o", "-"), ("#b35900", "s", "--")


def decimal(value: float) -> str:
    """Never rounds a flawed score up to a perfect one."""
    text = f"{value:,.2f}"
    return ">0.99" if value < 1 and text == "1.00" else _signed(text)


def per_hundred(cost: float, costs: Mapping[str, float]) -> str:
    """Costs are in the user's own unit, which may be cents or millions, so that sets the places."""
    places = max(1 - floor(log10(min(costs["wrong"], costs["human"]))), 0)
    return _signed(f"{cost * 100:,.{places}f}")


def _signed(number: str) -> str:
    return number.replace("-", "−" if number.strip("-0.") else "")


def amount(cost: float) -> str:
    return f"{cost:,.12g}"


def bounds(found: Figure, costs: Mapping[str, float] | None = None) -> str:
    if found.low is None or found.high is None:
        return "no interval"
    low, high = (per_hundred(v, costs) if costs else decimal(v) for v in (found.low, found.high))
    return f"{low} to {high}"


def headline(findings: ConfidenceFindings) -> str:
    """Goes by words or, for an engine that scores none, by utterances."""
    if not findings.engines:
        return "Not measured: no engine gives a confidence from 0 to 1."
    groups: dict[str, list[str]] = {key: [] for key in _HEADLINES}
    for name, engine in findings.engines.items():
        area, rho = engine.words.auc, engine.utterances.recoverable.spearman
        lean = _lean(area, 0.5) if area else _lean(rho, 0, sign=-1)
        weak = area.value < WEAK_AUC if area else rho and rho.value > WEAK_CORRELATION
        groups["weak" if lean == "right" and weak else lean].append(name)
        if lean == "right" and _lean(engine.slots.auc, 0.5) != "right" and engine.slots.wrong.count:
            groups["slots"].append(name)
        if engine.words.raw and (engine.words.raw.error.low or 0) > MISLEADING_ERROR:
            groups["misleading"].append(name)
    return " ".join(_HEADLINES[key].format(joined(own, 8)) for key, own in groups.items() if own)


def _lean(found: Figure | None, chance: float, sign: int = 1) -> str:
    if not found or found.low is None or found.high is None or found.low <= chance <= found.high:
        return "open"
    return "right" if sign * (found.value - chance) > 0 else "wrong"


def cheapest(result: PolicyResult) -> Baseline:
    """The rule without a threshold that is hardest to beat."""
    return min(result.baselines, key=lambda name: result.baselines[name].value)


def saving_verdict(result: PolicyResult) -> str:
    rival = cheapest(result)
    saving = result.savings[rival]
    if not (saving.value or saving.low or saving.high):
        return f"The same as {BASELINES[rival]}"
    verdicts = {"right": "Cheaper", "wrong": "Dearer", "open": "Not shown to be cheaper"}
    return f"{verdicts[_lean(saving, 0)]} than {BASELINES[rival]}"


def ranges(found: ThresholdFindings) -> tuple[str, str, str]:
    """The confidences at which to commit, ask again and escalate."""

    def between(low: float | None, high: float | None) -> str:
        if low is None or low == high:
            return "never"
        if high is None:
            return {0.0: "always", 1.0: "only at 1.0"}.get(low, f"{low} or more")
        return f"{low} to under {high}" if low else f"under {high}"

    commit, ask = found.commit_from, found.ask_again_from
    return between(commit, None), between(ask, commit), between(0, commit if ask is None else ask)


def by_reason(findings: ConfidenceFindings, level: str, field: str) -> Mapping[str, Sequence[str]]:
    """The engines that lack something, by the reason that one of their findings gives."""
    names: dict[str, list[str]] = {}
    for name, engine in findings.engines.items():
        if reason := getattr(getattr(engine, level), field):
            names.setdefault(reason, []).append(name)
    return names


def from_word_pairs(findings: ConfidenceFindings) -> list[str]:
    return [
        name
        for name, engine in findings.engines.items()
        if engine.thresholds.from_word_pairs
        or (engine.slots.refit and engine.slots.refit.from_word_pairs)
    ]


def summary(findings: ConfidenceFindings) -> str:
    """For the terminal."""
    lines = [headline(findings) + (" The calls are synthetic." if findings.synthetic else "")]
    for name, engine in findings.engines.items():
        lines.append(f"{name}:")
        for label, level in (("words", engine.words), ("slots", engine.slots)):
            area = level.auc and f"AUC {decimal(level.auc.value)} ({bounds(level.auc)})"
            lines.append(f"  {label}: {area or f'not measured: {level.not_measured}'}")
        found = engine.thresholds
        if found.result:
            commit, ask, escalate = ranges(found)
            lines.append(f"  commit {commit}; ask again {ask}; escalate {escalate}")
            lines.append(f"  {saving_verdict(found.result)}, on the holdout.")
            if found.from_word_pairs:
                lines.append("  Fitted to pairs of words, as the development set has few slots.")
            if found.unfit_for_production:
                lines.append(f"  Unfit for production: {joined(found.unfit_for_production)}.")
        elif findings.costs:
            lines.append(f"  no thresholds: {found.not_measured}")
    lines += [f"{name}: not measured: no confidence" for name in findings.without_confidence]
    return "\n".join(lines)


def utterance_svg(found: UtteranceFindings) -> Markup:
    with new_figure(_PANEL_INCHES) as figure:
        axes = figure.add_subplot()
        for audio, look in ((found.recoverable, _FIRST), (found.unrecoverable, _SECOND)):
            x, y = zip(*audio.dots, strict=True) if audio.dots else ((), ())
            axes.plot(x, y, look[1], color=look[0], alpha=0.25, markersize=4, markeredgewidth=0)
            _draw(axes, audio.curve, look)
        # Good engines keep to one corner, so the axes close in on it.
        both = (found.recoverable, found.unrecoverable)
        points = [point for audio in both for point in audio.curve]
        lowest = min((point.confidence for point in points), default=0)
        heights = [p.rate.high or p.rate.value for p in points] + [
            y for a in both for _, y in a.dots
        ]
        start = max(edge for edge in (0, 0.5, 0.8) if edge <= max(lowest - 0.05, 0))
        top = min(edge for edge in (0.2, 0.5, 1) if edge >= max(heights, default=1))
        _frame(axes, "Characters wrong", start, top)
        return compact(inline_svg(figure))


def calibration_svg(found: LevelFindings) -> Markup:
    with new_figure(_PANEL_INCHES) as figure:
        axes = figure.add_subplot()
        axes.plot((0, 1), (0, 1), color="#aeb7c1", linewidth=1)
        _draw(axes, found.raw.curve if found.raw else (), _FIRST)
        _draw(axes, found.refit.calibration.curve if found.refit else (), _SECOND)
        _frame(axes, "Share right", 0, 1)
        return compact(inline_svg(figure))


def _draw(axes: "Axes", curve: Sequence[Point], look: tuple[str, str, str]) -> None:
    """A point with no interval rests on a handful of calls, so it is hollow and off the line."""
    colour, marker, dashes = look
    firm = [point for point in curve if point.rate.low is not None]
    thin = [point for point in curve if point.rate.low is None]
    # One broken line makes a tenth of the SVG that separate bars do.
    bars = [(p.confidence, y) for p in firm for y in (p.rate.low, p.rate.high, float("nan"))]
    if bars:
        axes.plot(*zip(*bars, strict=True), color=colour, linewidth=1, alpha=0.6)
    for points, line, fill in ((firm, dashes, colour), (thin, "", "white")):
        if points:
            x, y = [p.confidence for p in points], [p.rate.value for p in points]
            axes.plot(x, y, marker + line, color=colour, markerfacecolor=fill, markersize=5)


def _frame(axes: "Axes", label: str, start: float, top: float) -> None:
    margin, ticks = 0.03 * (1 - start), (start, (start + 1) / 2, 1)
    axes.set(xlim=(start - margin, 1 + margin), ylim=(-0.03 * top, 1.03 * top))
    axes.set(xlabel="Confidence", ylabel=label)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks((0, top / 2, top), ("0%", f"{top / 2:.0%}", f"{top:.0%}"))
    axes.tick_params(bottom=False, left=False, pad=2)
