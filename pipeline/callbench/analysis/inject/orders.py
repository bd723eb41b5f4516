"""Error injection from start to end, for the command and the stage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from callbench.agents.inject.outcomes import Outcomes, read_outcomes
from callbench.agents.inject.runs import Kept, Run, run_agent
from callbench.agents.inject.tool_calls import Judge, Reply, ToolCall
from callbench.analysis.inject.plan import Material, Plan, make_plan
from callbench.analysis.inject.rates import Marking
from callbench.config.inject import Injection
from callbench.console import say
from callbench.errors import InputError, counted, listing
from callbench.formats.call_log.header import name_key


@dataclass(frozen=True)
class Order:
    """A plan, with its input checked and its cost known."""

    plan: Plan
    outcomes: Outcomes | None
    root: Path
    kept: Kept
    keys: Mapping[Run, str]  # each distinct run
    known: Mapping[str, Reply]  # those that have been made before

    @property
    def new_runs(self) -> int:
        return len(self.keys) - len(self.known)

    def __str__(self) -> str:
        calls = counted(len(self.plan.calls), "call")
        cap = self.plan.settings.max_runs
        reused = f" It has already answered {len(self.known):,} more, which are not run again."
        told = f"{counted(self.new_runs, 'run')} of the agent on {calls} (the cap is {cap:,})."
        return told + reused * bool(self.known)


def make_order(material: Material, settings: Injection, root: Path, kept: Kept) -> Order:
    """Runs nothing. Paths in the settings start at `root`, which is also the agent's folder."""
    outcomes = None
    if settings.outcomes:
        path = root / Path(settings.outcomes).expanduser()
        outcomes = read_outcomes(
            path, sorted(call.call_id for call in material.calls), settings.ignore
        )
        if strangers := [key for key in outcomes.unmatched if key not in material.references]:
            say(f"Warning: {path} has outcomes of calls with no reference: {listing(strangers)}.")
    plan = make_plan(material, settings)
    keys = {run: kept.key(run, settings) for run in dict.fromkeys(plan.runs())}
    earlier = kept.read()
    known = {key: earlier[key] for key in keys.values() if key in earlier}
    owners = {keys[run]: call.call.call_id for call in plan.calls for run in call.runs(own=True)}
    return Order(plan, outcomes, root, replace(kept, owners=owners), keys, known)


def carry_out(order: Order) -> Marking:
    settings, replies = order.plan.settings, dict(order.known)
    if order.new_runs > settings.max_runs:
        raise InputError(
            f"This would run the agent {order.new_runs:,} times, over the cap of "
            f"{settings.max_runs:,}, so it was not run at all. Raise `max_runs` (--max-runs), or "
            "ask for fewer trials, rates or operators."
        )
    say(str(order))
    golden = [call.unchanged[0] for call in order.plan.calls]
    # The golden runs go first, so that outcomes that do not fit the agent cost little.
    for runs in (golden, order.keys):
        if new := {order.keys[run]: run for run in runs if order.keys[run] not in replies}:
            proven = any(not reply.failure for reply in replies.values())
            replies |= run_agent(new, settings, order.root, order.kept, proven)
        if order.outcomes and runs is golden:
            done = [call for run in golden for call in replies[order.keys[run]].calls]
            _check_names(order.outcomes, done, settings)
    by_run = {run: replies[key] for run, key in order.keys.items()}
    return Marking(order.plan, by_run, order.outcomes)


def _check_names(outcomes: Outcomes, done: Sequence[ToolCall], settings: Injection) -> None:
    """A tool or an argument under another name would pass for the agent's mistake."""
    true = Judge(settings).actions(call for calls in outcomes.calls.values() for call in calls)
    tools = {name_key(call.name) for call in done}
    if unused := sorted({call.name for call in true if name_key(call.name) not in tools}):
        say(f"Warning: the agent never called {listing(unused)}, which the outcomes expect.")
    given = {name for call in done for name in call.arguments}
    known = set(map(name_key, (*given, *settings.ignore)))
    made = [call for call in true if name_key(call.name) in tools]
    for name, count in Counter(name for call in made for name in call.arguments).items():
        if name_key(name) not in known:
            fault = f"the outcomes have the argument '{name}', which the agent never gave"
            if count * 2 > len(made):
                raise InputError(
                    f"{settings.outcomes}: {fault}. It gave {listing(sorted(given)) or 'none'}. "
                    "Rename it, or list it under `ignore` (--ignore)."
                )
            say(f"Warning: {fault}. That counts against it in {counted(count, 'tool call')}.")
