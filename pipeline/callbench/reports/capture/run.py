"""The result of `capture run`: for the terminal, as JSON, and as a page of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from callbench import __version__
from callbench.agents.capture.cases import CaseSet
from callbench.agents.capture.recipes import SEVERE
from callbench.analysis.capture.findings import BucketFindings, CaptureFindings, Fit, Performance
from callbench.analysis.findings import Rate
from callbench.config.confidence import Costs
from callbench.errors import counted
from callbench.files import write_json
from callbench.reports.capture import section
from callbench.reports.capture.section import fitted_on, set_name, severe_commits
from callbench.reports.confidence import section as confidence
from callbench.reports.confidence.section import amount
from callbench.reports.figures import percent, with_interval
from callbench.reports.pages import render, write_page
from callbench.reports.spreadsheet import write_csv
from callbench.reports.terminal import aligned

Json = dict[str, Any]


def result_json(
    cases: CaseSet,
    performance: Performance,
    findings: CaptureFindings | None,
    costs: Costs,
    regressions: Sequence[str] | None,
) -> Json:
    """`findings` is the built-in agent's, on one engine."""
    result = {
        "version": __version__,
        "cases": len(cases.cases),
        "synthetic": bool(cases.seeds),
        "seeds": cases.seeds,
        "spelling": cases.spelling,
        **_performance(performance),
        "costs": costs.model_dump(include={"wrong", "repeat", "human"}),
        "regressions": regressions,
    }
    if not findings:
        return result
    [(name, engine)] = findings.engines.items()
    return result | {
        "engine": name,
        "formats": findings.formats,
        "policy": findings.policy,
        "threshold": findings.threshold if engine.gives_confidence else None,
        "failed_clips": engine.failed_clips,
        "policies": {
            policy: _performance(one.performance)
            | {"best_f1": _fit(one.best_f1), "cheapest": _fit(one.cheapest)}
            | {"curve": [point._asdict() for point in one.curve]}
            for policy, one in engine.policies.items()
        },
        "tuning": {
            "seeds": findings.tuning_seeds,
            "cases": findings.tuning_cases,
            "judged_cases": findings.fit_judged_cases,
            "unfit_for_production": findings.unfit_for_production,
        },
        "confidence": engine.utterances and asdict(engine.utterances),
    }


def _fit(fit: Fit | None) -> Json | None:
    return {"threshold": fit.threshold, **_performance(fit.performance)} if fit else None


def _performance(found: Performance) -> Json:
    return {
        "buckets": {name: _bucket(one) for name, one in found.buckets.items()},
        "recoverable": _bucket(found.recoverable),
        "escalation": _flat(precision=found.precision, recall=found.recall, f1=found.f1),
        "cost": found.cost.value,
        "cost_low": found.cost.low,
        "cost_high": found.cost.high,
    }


def _bucket(found: BucketFindings) -> Json:
    return {"cases": found.capture.total, **_flat(**vars(found))}


def _flat(**rates: Rate) -> Json:
    return {
        name + suffix: value
        for name, one in rates.items()
        for suffix, value in (("", one.rate), ("_low", one.low), ("_high", one.high))
    }


def result_text(cases: CaseSet, performance: Performance, findings: CaptureFindings | None) -> str:
    rows = [["Bucket", "Cases", "Captured", "Wrong commits", "Escalated", "Asked again"]]
    buckets = [*performance.buckets.items()]
    if len(buckets) > 2 and SEVERE in performance.buckets:
        buckets.append(("not severe", performance.recoverable))
    for name, one in buckets:
        captured = "-" if name == SEVERE else with_interval(one.capture)
        plain = (percent(rate.rate) for rate in (one.escalation, one.repeat))
        rows.append(
            [name, str(one.capture.total), captured, with_interval(one.wrong_commit), *plain]
        )
    lines = [f"{set_name(len(cases.cases), cases.spelling, cases.seeds)}, with 95% intervals.", ""]
    lines += aligned(rows)
    if SEVERE in performance.buckets:
        precision, recall, f1 = map(
            with_interval, (performance.precision, performance.recall, performance.f1)
        )
        lines += ["", f"Escalating severe audio: precision {precision}, recall {recall}, F1 {f1}."]
    else:
        lines += ["", "No clip is in the bucket severe, so escalation is not measured."]
    return "\n".join([*lines, *(_policies(findings) if findings else ())])


def _policies(findings: CaptureFindings) -> Iterator[str]:
    [engine] = findings.engines.values()
    gate = f"a confidence threshold of {findings.threshold:g}"
    gate = gate if engine.gives_confidence else "no threshold, since the engine gives no confidence"
    yield f"That is the {findings.policy} policy, with {gate}."
    if engine.failed_clips:
        yield f"{counted(engine.failed_clips, 'clip')} got no answer. Add --retry to ask again."
    figures = ["Captured", "Wrong", "Severe commits", "F1", "Cost"]
    rows = [["Policy", *figures]]
    rows += ([name, *_figures(one.performance)] for name, one in engine.policies.items())
    yield from ["", *aligned(rows)]
    wrong, repeat, human = map(amount, findings.costs.values())
    yield (
        f"Captured and wrong leave out severe audio. Cost is for a case, at {wrong} a wrong ID, "
        f"{repeat} a repeat and {human} a person{' (examples)' * findings.example_costs}."
    )
    rows = [
        [name, aim, f"{fit.threshold:.2f}", *_figures(fit.performance)]
        for name, one in engine.policies.items()
        for aim, fit in (("F1", one.best_f1), ("cost", one.cheapest))
        if fit
    ]
    if rows:
        yield from ["", *aligned([["Policy", "Fitted for", "Threshold", *figures], *rows])]
        yield fitted_on(findings)
        if findings.unfit_for_production:
            yield "They come from synthetic audio, and are unfit for production."


def _figures(found: Performance) -> list[str]:
    rates = (
        found.recoverable.capture,
        found.recoverable.wrong_commit,
        severe_commits(found),
        found.f1,
    )
    return [*(percent(one.rate) for one in rates), f"{found.cost.value:,.2f}"]


def write_result(
    result: Json, findings: CaptureFindings | None, cases: pa.Table, out: Path
) -> None:
    write_csv(cases, out / "outcomes.csv")
    if findings:
        page = render("capture.html", sets={"": findings}, capture=section, confidence=confidence)
        write_page(out / "capture.html", page, result)
    else:
        write_json(out / "capture.json", result)
        (out / "capture.html").unlink(missing_ok=True)  # an earlier run's, of another agent
