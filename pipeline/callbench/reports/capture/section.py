"""Words and charts for the `capture` section, which its template calls as `capture.NAME`."""

from collections.abc import Sequence

from markupsafe import Markup

from callbench.agents.capture.recipes import SEVERE
from callbench.analysis.capture.findings import CaptureFindings, Performance
from callbench.analysis.findings import Rate
from callbench.config.capture import Policy, Spelling
from callbench.errors import counted
from callbench.reports.charts import compact, inline_svg, looks, new_figure
from callbench.reports.figures import joined, percent, span, ticks

# Each one's name, and what it does.
POLICIES: dict[Policy, tuple[str, str]] = {
    "confidence": ("Confidence alone", "commits any ID in the text, if the engine is confident"),
    "format": ("With the format", "fits the text to the ID’s format by sound, mending near misses"),
    "checksum": ("With a check digit", "also needs the ID to pass its arithmetic check"),
    "list": ("With a list of IDs", "also needs the ID to be on a list of valid ones"),
    "agreement": ("With agreement", "always asks again, and needs the same ID both times"),
    "pooled": ("Pooled attempts", "asks again unless sure, then weighs both attempts together"),
}
AUDIO = {
    "clean": "untouched",
    "light": "mild noise, or a phone line",
    "moderate": "a noisy phone line",
    "heavy": "noisier, with dropouts",
    SEVERE: "unintelligible",
}
_SPELLINGS = {"code-words": "in code words", "letters": "in bare letters"}
_GLYPHS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼", "P": "✚", "X": "✖"}
_PANEL_INCHES = (4.2, 3.5)


def set_name(cases: int, spelling: Spelling | None, seeds: Sequence[int]) -> str:
    if not spelling:
        return f"{counted(cases, 'ID')} from your own clips"
    seeded = f"seed{'s' * (len(seeds) > 1)} {joined(list(map(str, seeds)), 20)}"
    return f"{counted(cases, 'synthetic ID')} {_SPELLINGS[spelling]} ({seeded})"


def fitted_on(found: CaptureFindings) -> str:
    source = f"seed {found.tuning_seeds[0]}" if found.tuning_seeds else None
    return (
        f"Thresholds were fitted on {source or counted(found.tuning_cases, 'case')} and are "
        f"judged here on {counted(found.fit_judged_cases, 'other case')}."
    )


def severe_commits(found: Performance) -> Rate:
    return found.buckets[SEVERE].wrong_commit if SEVERE in found.buckets else Rate()


def headline(found: CaptureFindings) -> str:
    """Ranges, since so few cases seldom tell engines apart."""

    def across(policy: Policy, field: str) -> str:
        rates = [
            getattr(engine.policies[policy].performance.recoverable, field).rate
            for engine in found.engines.values()
        ]
        return span(percent(min(rates)), percent(max(rates))) if any(rates) else "none"

    own = [engine.policies[found.policy].performance for engine in found.engines.values()]
    sentences = []
    if own[0].recoverable.capture.total:
        sentences.append(
            f"Of the IDs that can be made out, the agent captured {across(found.policy, 'capture')}"
            f"{', depending on the engine,' * (len(own) > 1)} and got "
            f"{across(found.policy, 'wrong_commit')} wrong."
        )
        if found.policy != "confidence":
            naive = across("confidence", "wrong_commit")
            sentences.append(f"Trusting the engine’s confidence alone, it got {naive} wrong.")
    if SEVERE in own[0].buckets:
        rash = [n for n, one in zip(found.engines, own, strict=True) if severe_commits(one).count]
        sentences.append(
            f"With {joined(rash, 8)} it committed IDs from unintelligible audio."
            if rash
            else "It committed nothing from unintelligible audio."
        )
    return " ".join(sentences)


def legend(found: CaptureFindings) -> list[tuple[str, str, str]]:
    """Each engine, with the colour and the mark that `tradeoff_svg` gives it."""
    return [
        (name, look.color, _GLYPHS[look.marker])
        for name, look in zip(found.engines, looks(), strict=False)
    ]


def tradeoff_svg(found: CaptureFindings, policy: Policy) -> Markup:
    curves = [engine.policies[policy].curve for engine in found.engines.values()]
    edges = ticks(max(0.05, *(point.wrong_commit for curve in curves for point in curve)))
    with new_figure(_PANEL_INCHES) as figure:
        axes = figure.add_subplot()
        for curve, look in zip(curves, looks(), strict=False):
            _, captured, wrong = zip(*curve, strict=True)
            axes.plot(wrong, captured, color=look.color, linestyle=look.linestyle, linewidth=1.4)
            _, y, x = max(point for point in curve if point.threshold <= found.threshold)
            axes.plot(x, y, look.marker, color=look.color, markersize=9, mec="white", zorder=3)
        axes.set(xlim=(-0.04 * edges[-1], 1.04 * edges[-1]), ylim=(-0.03, 1.03))
        axes.set(xlabel="Wrong commits, of all cases", ylabel="Captured")
        axes.set_xticks(edges, [f"{edge:.0%}" for edge in edges])
        axes.set_yticks((0, 0.25, 0.5, 0.75, 1), ("0%", "25%", "50%", "75%", "100%"))
        axes.tick_params(bottom=False, left=False, pad=2)
        axes.grid(axis="y", color="#d8dde3", linewidth=0.6)
        return compact(inline_svg(figure))
