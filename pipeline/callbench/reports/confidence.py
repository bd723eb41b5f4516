"""Words and charts for the `confidence` section, which its template calls as `confidence.NAME`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from callbench.analysis.confidence_findings import (
    Baseline,
    ConfidenceFindings,
    Figure,
    LevelFindings,
    Point,
    PolicyResult,
    ThresholdFindings,
    UtteranceFindings,
)
from callbench.reports.charts import inline_svg, new_figure
from callbench.reports.figures import joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BASELINES: dict[Baseline, str] = {
    "commit": "committing every value",
    "ask_again": "always asking again",
    "escalate": "always escalating",
}
# Three side by side on a desk, or one across a phone.
_PANEL_INCHES = (3.6, 3.3)
# Colour, marker and dashes. Keys in the template repeat them.
_FIRST, _SECOND = ("#14508c", "o", "-"), ("#b35900", "s", "--")


def decimal(value: float, places: int = 2) -> str:
    """Never rounds a flawed score up to a perfect one."""
    text = f"{value:,.{places}f}"
    if value < 1 == float(text.replace(",", "")):
        return f">0.{'9' * places}"
    return text.replace("-", "−" if text.strip("-0.") else "")


def per_hundred(cost: float) -> str:
    """Costs are in the user's own unit, which may be cents or millions."""
    total = cost * 100
    text = f"{total:,.0f}" if abs(total) >= 100 else f"{total:.3g}"
    return text.replace("-", "−")


def amount(cost: float) -> str:
    return f"{cost:,.12g}"


def bounds(found: Figure, costs: bool = False) -> str:
    if found.low is None or found.high is None:
        return "no interval"
    low, high = map(per_hundred if costs else decimal, (found.low, found.high))
    return f"{low} to {high}"


def headline(findings: ConfidenceFindings) -> str:
    """Goes by words or, for an engine that scores none, by utterances."""
    if not findings.engines:
        return "Not measured: no engine gives a confidence from 0 to 1."
    groups: dict[str, list[str]] = {}
    for name, engine in findings.engines.items():
        area, rho = engine.words.auc, engine.utterances.recoverable.spearman
        lean = _lean(area, 0.5) if area else _lean(rho, 0, sign=-1)
        groups.setdefault(lean, []).append(name)
    sentences = {
        "right": "Confidence falls when the engine mishears, for {}.",
        "wrong": "Confidence rises when the engine mishears, for {}: do not use it.",
        "open": "These calls do not show whether confidence tells right from wrong for {}.",
    }
    return " ".join(text.format(joined(groups[k])) for k, text in sentences.items() if k in groups)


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
            return f"{low} or more" if low else "always"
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
        _frame(axes, "Characters wrong")
        return inline_svg(figure)


def calibration_svg(found: LevelFindings) -> Markup:
    with new_figure(_PANEL_INCHES) as figure:
        axes = figure.add_subplot()
        axes.plot((0, 1), (0, 1), color="#aeb7c1", linewidth=1)
        _draw(axes, found.raw.curve if found.raw else (), _FIRST)
        _draw(axes, found.refit.calibration.curve if found.refit else (), _SECOND)
        _frame(axes, "Share right")
        return inline_svg(figure)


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


def _frame(axes: "Axes", label: str) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="Confidence", ylabel=label)
    axes.set_xticks((0, 0.5, 1), ("0", "0.5", "1"))
    axes.set_yticks((0, 0.5, 1), ("0%", "50%", "100%"))
    axes.tick_params(length=0, pad=5)
