"""What error injection found. It gets emailed, so it quotes no call and no argument."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from callbench.analysis.findings import Rate
from callbench.config.inject import Operator

Lack = Literal["no places", "no confusions", "not English", "no golden calls"]


@dataclass(frozen=True)
class Results:
    """What became of some runs. The four rates add up to 1, and each call counts once in them."""

    calls: int
    absorbed: Rate  # the same actions as the golden calls, and no new question
    caught: Rate  # a new question, and no wrong action
    wrong: Rate  # a wrong action, or a missing one with no new question
    failed: Rate  # the agent crashed, timed out or gave bad output
    # Of the wrong ones, how many came along with a new question.
    wrong_with_question: int


@dataclass(frozen=True)
class Injected:
    operator: Operator
    rate: float
    results: Results
    # Silent wrong actions on the unchanged text of the same calls.
    unchanged: Rate
    errors: int  # put in, over all the trials
    # The calls whose errors are what the engine wrote for other words of the same kind.
    carried: int
    # The engine's measured errors that these were drawn from. None: that is not measured.
    seen: int | None
    lack: Lack | None  # why nothing could be injected


@dataclass(frozen=True)
class Share:
    """A difference between two rates, which luck can make negative."""

    rate: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Replay:
    """An engine's real transcripts. `failed` is `agent` plus `recogniser`."""

    failed: Rate  # the calls that did not end in the right actions
    agent: Rate  # the same, on perfect text
    recogniser: Share
    # These four add up to `failed` too.
    wrong: Rate
    caught: Rate
    agent_failed: Rate
    no_transcript: Rate


@dataclass(frozen=True)
class EngineInjection:
    injected: Sequence[Injected]
    against_golden: Replay
    against_outcomes: Replay | None


@dataclass(frozen=True)
class InjectionFindings:
    synthetic: bool
    calls: int
    # The calls in which the agent's first run on the reference failed, and took an action.
    without_golden: int
    with_action: int
    with_question: int  # runs
    # The calls with a turn that is not known to be the caller's or the agent's.
    with_unknown_speaker: int
    both_sides: bool
    seed: int
    trials: int
    repeats: int
    runs: int
    failures: Mapping[str, int]  # of those runs, by cause
    # Runs on the reference that gave the true outcome, where those were supplied.
    ceiling: Rate | None
    variation: Results
    engines: Mapping[str, EngineInjection]
