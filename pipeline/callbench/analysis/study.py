"""All that a report must know beside the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from callbench.records import Call, Cell, Change

if TYPE_CHECKING:  # so that scoring can start before the findings are loaded
    from callbench.analysis.findings import Agreement
    from callbench.audio.facts import AudioFacts
    from callbench.config.probes import Probes
    from callbench.stress.results import ProbeResult


class Delivery(NamedTuple):
    """How one call's transcript came. None is not known."""

    failed: bool
    duration_s: float
    turnaround_s: float | None = None
    cost_usd: float | None = None
    attempts: int | None = None
    adapted: str | None = None  # "compressed" or "split", to fit a vendor's limit


@dataclass(frozen=True)
class EngineInfo:
    settings: Mapping[str, object] = field(default_factory=dict)
    # How many distinct settings of this engine have been scored on this holdout.
    settings_tried: int = 1
    deliveries: Mapping[str, Delivery] = field(default_factory=dict)  # by call_id
    probes: Sequence["ProbeResult"] = ()

    @property
    def treatment(self) -> str | None:
        return str(self.settings.get("treatment") or "") or None


@dataclass(frozen=True)
class Needs:
    """What the buyer told us. See `callbench.config.report`."""

    calls_per_year: float | None = None
    minutes_per_call: float | None = None
    minutes_per_year: float | None = None
    usd_per_minute: Mapping[str, float] = field(default_factory=dict)
    usd_per_year: Mapping[str, float] = field(default_factory=dict)
    advertised_wer: Mapping[str, float] = field(default_factory=dict)
    limits: Mapping[str, float] = field(default_factory=dict)
    show_values: Sequence[str] = ()


class LogSpan(NamedTuple):
    """A call log that looks like all the traffic of one unbroken period."""

    calls: int
    days: int


@dataclass(frozen=True)
class Study:
    # "folders" is `callbench score`, which has no sample of its own.
    scope: Literal["holdout", "development", "folders"]
    # Those whose `part` is "diagnostic" are reported apart, and never in the headline.
    calls: Sequence[Call]
    engines: Mapping[str, EngineInfo]
    cells: Sequence[Cell] = ()
    audio: Mapping[str, "AudioFacts"] = field(default_factory=dict)  # by call_id
    changes: Sequence[Change] = ()
    # How many sizes of this holdout have had a verdict, this one included.
    looks: int = 1
    # Engines that were scored on this holdout and are no longer listed.
    withdrawn_engines: Sequence[str] = ()
    synthetic: bool = False
    # Label to value, shown as given: hashes, the seed, the date of the draw.
    provenance: Mapping[str, str] = field(default_factory=dict)
    # Plain sentences about the sample that a reader should know. They name no call.
    notes: Sequence[str] = ()
    # Columns to show the WER by, which played no part in sampling: column to call_id to value.
    breakdowns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    probes: "Probes | None" = None  # the settings, where probes were on
    agreement: "Agreement | None" = None
    # By call_id, the engine whose transcript was corrected to make the reference.
    drafted_by: Mapping[str, str] = field(default_factory=dict)
    # The engine that the user named as the source of the references that came as files.
    declared_drafter: str | None = None
    needs: Needs = Needs()
    log_span: LogSpan | None = None
    # By call_id, for calls whose audio was not checked.
    durations_s: Mapping[str, float] = field(default_factory=dict)
    # For a blind report, the letter that stands for each engine.
    shown_as: Mapping[str, str] = field(default_factory=dict)
