"""`callbench capture`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from callbench.cli.options import (
    Approve,
    AsJson,
    BudgetUsd,
    HumanCost,
    Model,
    OtherKeys,
    RepeatCost,
    Retry,
    WrongCost,
    engine_entry,
    option,
    parse_costs,
)
from callbench.config.quantities import DEFAULT_BUDGET_USD
from callbench.console import say
from callbench.errors import InputError, counted, listing

if TYPE_CHECKING:
    from callbench.agents.capture.cases import CaseSet
    from callbench.agents.capture.policies import Decision

capture = typer.Typer(help="Measure how well spoken IDs are captured.", no_args_is_help=True)

# Those of `config.capture`, which is too heavy to import for --help.
Checksum = Literal["luhn", "mod97", "iban"]
Policy = Literal["confidence", "format", "checksum", "list", "agreement", "pooled"]

OWN_AGENT = "your agent"
_NEEDS = {"checksum": "--checksum", "list": "--valid-ids", "agreement": "a column `repeat`"}


@capture.command()
def build(
    out: Annotated[Path, option("Gets the audio and cases.csv.", metavar="DIR")],
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Decides every byte.")] = 101,
    letters: Annotated[
        bool, option("Say bare letters, with no code words: a harder set.", "--letters")
    ] = False,
) -> None:
    """Make 100 spoken IDs, two attempts each, from clean audio to unintelligible."""
    from callbench.agents.capture.build import build as build_set

    build_set(out, seed, "letters" if letters else "code-words")
    say(f"Next: callbench capture run {out} --engine whisper --model openai/whisper-base")


@capture.command()
def run(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR...", help="Built sets, or tables of your own clips. Several are pooled."
        ),
    ],
    engine: Annotated[str | None, option("Such as whisper or deepgram.", metavar="KIND")] = None,
    model: Model = None,
    settings: OtherKeys = None,
    agent: Annotated[
        str | None, option("Your own agent, in place of an engine.", metavar="FILE.py:FUNCTION")
    ] = None,
    serve: Annotated[bool, option("Wait for your own agent over HTTP.", "--serve")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For --serve, on 127.0.0.1.")] = 8766,
    policy: Annotated[Policy | None, option("Reported and checked. [default: pooled]")] = None,
    threshold: Annotated[
        float | None,
        option(
            "The least confidence. [default: 0.5]",
            min=0,
            max=1,
        ),
    ] = None,
    tune: Annotated[
        Path | None,
        option("Another set, to fit thresholds on. [default: half the cases]", metavar="DIR"),
    ] = None,
    wrong_cost: WrongCost = None,
    repeat_cost: RepeatCost = None,
    human_cost: HumanCost = None,
    formats: Annotated[
        list[str] | None,
        option("Of your own IDs: A a letter, 9 a digit, * either.", "--format", metavar="AA9999"),
    ] = None,
    checksum: Annotated[Checksum | None, option("The check that your own IDs pass.")] = None,
    valid_ids: Annotated[Path | None, option("All your IDs, one a line.", metavar="FILE")] = None,
    save: Annotated[bool, option("Keep this result as the baseline.", "--save-baseline")] = False,
    check: Annotated[bool, option("Exit 1 if a bucket is behind the baseline.", "--check")] = False,
    baseline: Annotated[
        Path | None, option("[default: baseline.json beside the first set]", metavar="FILE")
    ] = None,
    tolerance: Annotated[
        int, typer.Option(min=0, metavar="CASES", help="What --check lets pass, severe aside.")
    ] = 0,
    out: Annotated[
        Path | None, option("Gets capture.json, capture.html and outcomes.csv.", metavar="DIR")
    ] = None,
    store: Annotated[
        Path | None, option("Keeps transcripts. [default: .store in each set]", metavar="DIR")
    ] = None,
    approve: Approve = False,
    budget_usd: BudgetUsd = DEFAULT_BUDGET_USD,
    retry: Retry = False,
    as_json: AsJson = False,
) -> None:
    """Have an agent commit, ask again or escalate on each ID, and report by bucket."""
    if bool(engine) + bool(agent) + serve != 1:
        raise InputError("Give one of --engine, --agent and --serve, as in --engine whisper.")
    built_in = {"model": model, "set": settings, "policy": policy, "threshold": threshold}
    for flag, value in (built_in | {"tune": tune}).items():
        if value is not None and not engine:
            raise InputError(f"--{flag} is for the built-in agent. Remove it, or use --engine.")
    if baseline and not (check or save):
        raise InputError("--baseline alone does nothing. Add --check or --save-baseline.")
    if tolerance and not check:
        raise InputError("--tolerance alone does nothing. Add --check.")

    from callbench.agents.capture.cases import check_apart, combined
    from callbench.agents.capture.fairness import check_fair
    from callbench.agents.capture.hearing import Transcripts, transcribe_sets
    from callbench.agents.capture.manifest import read_set
    from callbench.agents.capture.policies import DEFAULT_POLICY, THRESHOLD, possible
    from callbench.analysis.capture.baseline import read_baseline, regressions, save_baseline
    from callbench.analysis.capture.rates import Marker
    from callbench.analysis.capture.trial import Trial, case_table, judge_capture
    from callbench.config.capture import EXAMPLE_COSTS
    from callbench.hashes import Hashes
    from callbench.reports.capture.run import result_json, result_text, write_result
    from callbench.store.transcripts import Store

    costs = parse_costs(wrong=wrong_cost, repeat=repeat_cost, human=human_cost)
    every = [*sources, *filter(None, [tune])]
    sets = [read_set(one, Hashes(), formats or (), checksum, valid_ids) for one in every]
    check_apart(sets)
    judged, homes = combined(sets[: len(sources)]), [p if p.is_dir() else p.parent for p in every]
    if not (formats or judged.seeds):
        say(f"Going by the IDs, the formats are {listing(judged.formats)}. --format sets them.")
    if lacking := judged.without_repeat:
        say(f"In {counted(lacking, 'case')} with no repeat, asking again gets only silence.")
    baseline = baseline or homes[0] / "baseline.json"
    before = read_baseline(baseline, judged) if check else None
    heard: dict[str, Transcripts] = {}
    if engine:
        entry = engine_entry(engine, model, None, settings or [])
        check_fair(engine, entry)
        trial = Trial(
            judged,
            sets[-1] if tune else None,
            policy or DEFAULT_POLICY,
            THRESHOLD if threshold is None else threshold,
            costs,
        )
        if not possible(trial.policy, judged):
            raise InputError(f"The {policy} policy needs {_NEEDS[trial.policy]}. Add it.")
        name = Path(model).name if model else engine
        heard[name] = transcribe_sets(
            entry,
            [(one, Store(store or home / ".store")) for one, home in zip(sets, homes, strict=True)],
            budget_usd=budget_usd,
            approve=approve,
            retry=retry,
        )
        findings, decisions = judge_capture(trial, heard)
        performance = findings.engines[name].policies[trial.policy].performance
    else:
        findings, decisions = None, {OWN_AGENT: _own_decisions(judged, agent, port)}
        marker = Marker(judged.cases)
        performance = marker.performance(
            marker.outcomes(decisions[OWN_AGENT]), costs or EXAMPLE_COSTS
        )

    behind = regressions(before, performance, tolerance) if before else None
    result = result_json(judged, performance, findings, costs or EXAMPLE_COSTS, behind)
    print(json.dumps(result, indent=1) if as_json else result_text(judged, performance, findings))
    if out:
        write_result(result, findings, case_table(judged.cases, decisions, heard), out)
    if behind:
        say("\n".join([f"Behind the baseline in {baseline}:", *behind]))
        raise typer.Exit(1)
    if check:
        say(f"No bucket is behind the baseline in {baseline}.")
    if save:
        save_baseline(baseline, judged, performance)
        say(f"Saved the baseline in {baseline}.")


def _own_decisions(judged: "CaseSet", agent: str | None, port: int) -> list["Decision"]:
    from callbench.agents.capture.exam import Exam

    exam = Exam(judged)
    if agent:
        from callbench.agents.capture.runner import run_agent

        run_agent(agent, exam)
    else:
        from callbench.agents.capture.server import serve

        serve(exam, port)
    return exam.decisions
