"""How often error injection's intervals hold the truth, for simulated agents of known rates.

python benchmarks/inject.py
"""

from random import Random

from callbench.agents.inject.dialogue import Line
from callbench.agents.inject.operators import Trial
from callbench.agents.inject.runs import Run
from callbench.agents.inject.tool_calls import Reply, ToolCall
from callbench.analysis.inject.findings import EngineInjection
from callbench.analysis.inject.plan import CallPlan, Material, Plan
from callbench.analysis.inject.rates import Marking
from callbench.config.inject import Injection
from callbench.records import Call
from callbench.text.rules import Rules

SETTINGS = Injection(agent="example", operators=("number",))
RIGHT, WRONG = Reply([ToolCall("pay", {"amount": 15})]), Reply([ToolCall("pay", {"amount": 50})])
STUDIES = 400


def simulate(
    random: Random, calls: int, wrong: float, alike: bool, flaky: float, lost: float
) -> EngineInjection:
    """An error does harm with chance `wrong`: drawn once a call if trials are `alike`.

    The agent also slips by itself with chance `flaky`, and the engine spoils `lost` of the calls.
    """
    plans, replies = [], {}
    for number in range(calls):
        said, heard, *changed = ((Line("caller", f"{number} {at}"),) for at in range(5))
        unchanged = [Run(said, repeat) for repeat in range(3)]
        replies |= {
            run: WRONG if run.repeat and random.random() < flaky else RIGHT for run in unchanged
        }
        replies[Run(heard)] = WRONG if random.random() < flaky + lost else RIGHT
        luck = random.random()
        for turns in changed:
            replies[Run(turns)] = WRONG if (luck if alike else random.random()) < wrong else RIGHT
        trials = [Trial(turns, ["an error"]) for turns in changed]
        by_kind = {("engine", SETTINGS.operators[0], SETTINGS.rates[0]): trials}
        plans.append(
            CallPlan(Call(str(number)), unchanged, by_kind, {"engine": heard}, frozenset())
        )
    material = Material([each.call for each in plans], {}, {"engine": {}}, Rules())
    return Marking(Plan(material, SETTINGS, plans, {}), replies, None).findings.engines["engine"]


def main() -> None:
    print("calls  true  wrong, trials alike  wrong, independent  recogniser  with a flaky agent")
    random = Random(1)
    for calls in (10, 30, 80):
        for truth in (0.05, 0.2, 0.5):
            steady, varying = (
                [simulate(random, calls, truth, alike, flaky, truth) for _ in range(STUDIES)]
                for alike, flaky in ((True, 0), (False, 0.2))
            )
            columns = [[s.injected[0].results.wrong for s in own] for own in (steady, varying)]
            columns += [[s.against_golden.recogniser for s in own] for own in (steady, varying)]
            held = (sum(r.low <= truth <= r.high for r in column) / STUDIES for column in columns)
            print(f"{calls:5} {truth:5.0%}", *(f"{share:16.1%}" for share in held))


if __name__ == "__main__":
    main()
