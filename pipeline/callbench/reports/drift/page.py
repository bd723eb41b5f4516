"""Writes a drift report: a page and its JSON to send out, and a summary for a terminal."""

from dataclasses import asdict
from pathlib import Path

from callbench.analysis.drift.findings import Drift
from callbench.reports.drift import words
from callbench.reports.drift.chart import quarters, trend_svg
from callbench.reports.pages import render, write_page
from callbench.reports.terminal import for_terminal


def write_drift(found: Drift, folder: Path, name: str = "drift") -> None:
    """Writes NAME.html and NAME.json."""
    engines = found.engines.values()
    page = render(
        "drift.html",
        d=found,
        parts=[part for engine in engines for part in engine.parts.values()],
        versions=any(engine.models.before or engine.models.after for engine in engines),
        quarters=quarters(found),
        words=words,
        trend_svg=trend_svg,
    )
    document = asdict(found)
    for engine, sentence in words.sentences(found).items():
        document["engines"][engine]["summary"] = sentence
    write_page(folder / f"{name}.html", page, document)


def summary(found: Drift) -> str:
    """A few lines, with no line end after the last."""
    lines = [
        f"{name}{f' (was {was})' if (was := found.engines[name].was) else ''}: {sentence}"
        for name, sentence in words.sentences(found).items()
    ]
    lines += [
        f"{'Same' if ranking.kind == 'model' else 'New'} calls: {words.ranking_answer(ranking)}"
        for ranking in found.rankings
    ]
    lines += filter(None, [words.mix_answer(found), words.holdout_answer(found)])
    lines += [f"Note: {notice}" for notice in words.notices(found)]
    return for_terminal([f"{words.headline(found)}."], lines)
