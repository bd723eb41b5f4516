"""`callbench inject`: what recognition errors make your agent do."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from callbench.cli.options import (
    AsJson,
    Equivalents,
    Locale,
    MoreHypotheses,
    Names,
    Normaliser,
    check_out,
    engine_folders,
    option,
    rules_of,
)
from callbench.console import say
from callbench.errors import InputError

if TYPE_CHECKING:
    from callbench.analysis.inject.rates import Marking
    from callbench.config.inject import Injection

# The options that are not named as their settings are.
_OPTIONS = {"operators": "operator", "rates": "rate", "questions": "question"}


def inject(
    ref: Annotated[
        Path | None, option("References, named <call_id>.<format>.", metavar="DIR")
    ] = None,
    hyp: Annotated[
        list[str] | None, option("An engine and its transcripts. Repeatable.", metavar="NAME=DIR")
    ] = None,
    more: MoreHypotheses = None,
    agent: Annotated[
        str | None, option("module:function, file.py:function, or 'example'.", metavar="PLACE")
    ] = None,
    command: Annotated[
        str | None, option("Or a program: JSON turns in, JSON tool calls out.", metavar="WORDS")
    ] = None,
    example: Annotated[bool, option("Try it on made-up calls.", "--example")] = False,
    outcomes: Annotated[
        str | None, option("The true tool calls: CSV, Excel or JSON.", metavar="FILE")
    ] = None,
    out: Annotated[
        Path | None, option("Where to write the page and each run.", metavar="DIR")
    ] = None,
    as_json: AsJson = False,
    dry_run: Annotated[bool, option("Only count the runs.", "--dry-run")] = False,
    resume: Annotated[bool, option("Reuse the replies kept under --out.", "--resume")] = False,
    caller: Annotated[
        list[str] | None, option("The caller's speaker label, or left or right.", metavar="LABEL")
    ] = None,
    both_sides: Annotated[
        bool, option("The agent's turns pass through the engine too.", "--both-sides")
    ] = False,
    question: Annotated[
        list[str] | None, option("A tool that only asks. Default: ask_* and such.", metavar="TOOL")
    ] = None,
    ignore: Annotated[
        list[str] | None, option("An argument that may differ. Repeatable.", metavar="ARGUMENT")
    ] = None,
    ordered: Annotated[bool, option("The order of tool calls matters.", "--ordered")] = False,
    operator: Annotated[
        list[str] | None, option("number, negation, name or merge. Default: all.", metavar="KIND")
    ] = None,
    rate: Annotated[
        list[float] | None,
        option("Of the places, to change in a trial. Default: 0.1.", metavar="SHARE"),
    ] = None,
    trials: Annotated[
        int | None, option("For each call and error. Default: 3.", metavar="N")
    ] = None,
    repeats: Annotated[
        int | None, option("Reruns on unchanged text. Default: 2.", metavar="N")
    ] = None,
    seed: Annotated[int | None, option("Default: 1.", metavar="N")] = None,
    max_runs: Annotated[int | None, option("The cap on runs. Default: 4000.", metavar="N")] = None,
    timeout_s: Annotated[
        float | None, option("For one run. Default: 60.", metavar="SECONDS")
    ] = None,
    concurrency: Annotated[int | None, option("Runs at once. Default: 1.", metavar="N")] = None,
    calls: Annotated[Path | None, option("A call log, for repeat callers.", metavar="CSV")] = None,
    names: Names = None,
    equivalents: Equivalents = None,
    locale: Locale = "en-US",
) -> None:
    """Put each engine's errors into your calls, and see what your agent then does."""
    engines = engine_folders([*(hyp or ()), *(more or ())])
    if example and (ref or engines or outcomes):
        raise InputError("--example brings its own calls. Leave out --ref, --hyp and --outcomes.")
    if not example and not (ref and engines):
        raise InputError("Give --ref DIR and --hyp NAME=DIR, or try `callbench inject --example`.")
    if out:
        check_out(out, *filter(None, [ref]), *engines.values())
    if resume and not out:
        raise InputError("--resume reads the replies under --out. Give the earlier run's --out.")

    from callbench.agents.inject.example import unpack_example
    from callbench.agents.inject.runs import Kept
    from callbench.agents.inject.source import agent_sha256
    from callbench.analysis.folders import gather
    from callbench.analysis.inject.orders import carry_out, make_order
    from callbench.analysis.inject.plan import Material
    from callbench.config.inject import EXAMPLE
    from callbench.hashes import Hashes

    with TemporaryDirectory(prefix="callbench-") as scratch:
        folder = out or Path(scratch)
        if not ref:
            ref, engines, truth = unpack_example(folder / "example")
            outcomes, agent = str(truth), agent if agent or command else EXAMPLE
        settings = _settings(
            agent=agent,
            command=command,
            outcomes=outcomes,
            caller=caller,
            both_sides=both_sides,
            questions=question,
            ignore=ignore,
            ordered=ordered,
            operators=operator,
            rates=rate,
            trials=trials,
            repeats=repeats,
            seed=seed,
            max_runs=max_runs,
            timeout_s=timeout_s,
            concurrency=concurrency,
        )
        rules = rules_of(Normaliser.fair, locale, equivalents, names)
        found = gather(ref, engines, calls)
        for warning in found.warnings:
            say(f"Warning: {warning}")
        synthetic = example or found.study.synthetic
        material = Material(found.study.calls, found.references, found.hypotheses, rules, synthetic)
        sha256 = agent_sha256(settings, Path(), Hashes())
        kept = Kept(folder / "review" / "replies.jsonl", sha256, resume)
        order = make_order(material, settings, Path(), kept)
        if dry_run:
            counts = {"runs": order.new_runs, "max_runs": settings.max_runs}
            print(json.dumps(counts) if as_json else order)
        else:
            _show(carry_out(order), out, as_json)


def _settings(**given: object) -> "Injection":
    from pydantic import ValidationError

    from callbench.config.inject import Injection

    try:
        return Injection.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise InputError(
                "Give either --agent, as in my_agent.py:respond or example, or --command."
            ) from None
        key = str(fault["loc"][0])
        flag = _OPTIONS.get(key, key).replace("_", "-")
        said = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"--{flag}: {said}, not {fault['input']!r}.") from None


def _show(marking: "Marking", out: Path | None, as_json: bool) -> None:
    from callbench.reports.inject.page import injection_json, write_injection
    from callbench.reports.inject.section import summary
    from callbench.reports.spreadsheet import write_csv

    found = marking.findings
    print(json.dumps(injection_json(found), indent=1) if as_json else summary(found))
    if out:
        write_csv(marking.table(), runs := out / "review" / "runs.csv")
        write_injection(found, page := out / "inject.html")
        say(f"\nPage: {page}\nEach run, private: {runs}")
