"""What a bake-off found. All but `Bakeoff.review` goes into a file that gets emailed.

Rates are fractions, and None means not measured. `Bakeoff.engines` is in order of rank, with
the experiments last.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal

from callbench.records import Cell, Change
from callbench.stats.comparisons import Comparison

if TYPE_CHECKING:
    from callbench.analysis.capture.findings import CaptureFindings
    from callbench.analysis.confidence.findings import ConfidenceFindings
    from callbench.analysis.inject.findings import InjectionFindings
    from callbench.analysis.probes.findings import ProbeFindings
    from callbench.analysis.purchase.findings import Purchase
    from callbench.analysis.screen.grading import Grading

BreakdownKind = Literal["stratum", "cell", "column", "band", "channel"]
Outcome = Literal[
    "winner", "too close to call", "too few calls", "one engine", "simulated audio", "not measured"
]
# "possibly within": above the floor but not above its interval, or below a floor that has none.
Standing = Literal["within", "possibly within", "above"]


@dataclass(frozen=True)
class Rate:
    """A weighted rate and its 95% interval. `count` and `total` are unweighted sums."""

    count: int = 0
    total: int = 0
    rate: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class SlotFindings:
    errors: Rate  # of the slots judged
    substituted: int
    deleted: int
    inserted: int
    ambiguous: int


@dataclass(frozen=True)
class ClassFindings:
    errors: Rate  # of the class's own words
    share_of_words: float | None
    # Its errors over all reference words. These add up to the WER.
    share_of_wer: float | None


@dataclass(frozen=True)
class ConfusionPair:
    reference: str
    hypothesis: str
    count: int
    calls: int
    word_class: str


@dataclass(frozen=True)
class WordFindings:
    """What an engine's errors did to the words that matter."""

    slots: SlotFindings
    slots_by_kind: Mapping[str, SlotFindings]
    # Of the calls that have a slot to judge.
    all_slots_right: Rate
    # Of the reference slots that were changed or lost.
    became_another_value: Rate
    keyword_recall: Rate
    keyword_precision: Rate
    flips_to_positive: Rate
    flips_to_negative: Rate
    classes: Mapping[str, ClassFindings]
    confusions: Sequence[ConfusionPair]


@dataclass(frozen=True)
class CallFindings:
    pseudonym: str
    errors: int
    ref_words: int
    wer: float | None


@dataclass(frozen=True)
class KindCall:
    pseudonym: str
    words: int


@dataclass(frozen=True)
class KindFindings:
    """One kind of failure within transcripts, such as a loop, and the words that it affects."""

    calls: Rate
    words: int
    worst: Sequence[KindCall]


@dataclass(frozen=True)
class Service:
    median_turnaround_s: float | None
    # Nine calls in ten took no longer.
    slow_turnaround_s: float | None
    # For a minute of call, whatever its channels. An estimate from prices, not from a bill.
    usd_per_minute: float | None
    # Calls that came through only on a later try.
    mended: int | None
    # Calls that were over a vendor's limit on size or length.
    compressed: int
    split: int
    # For a model run here: the calls' turnarounds added up, over their length.
    computing_share: float | None = None


@dataclass(frozen=True)
class EngineFindings:
    wer: float | None
    low: float | None
    high: float | None
    errors: int
    ref_words: int
    failed: int
    substitutions: int
    deletions: int
    insertions: int
    unweighted_wer: float | None
    plain_wer: float | None
    # Substitutions, deletions and insertions, each over the reference words.
    error_kinds: Mapping[str, Rate]
    cer: Rate
    failure_rate: Rate
    # Of `failed`, the calls with no transcript at all.
    missing: int | None
    # The pseudonyms of the first few.
    failed_calls: Sequence[str]
    # The calls whose channels it numbered unlike the reference, and which were matched by content.
    relabelled: int
    # On the calls that every engine finished.
    finished_wer: Rate
    worst_calls: Sequence[CallFindings]
    failure_kinds: Mapping[str, KindFindings]
    words: WordFindings
    settings: Mapping[str, str]
    settings_sha256: str | None
    settings_tried: int
    models: Sequence[str]
    service: Service
    treatment: str | None
    # False for an experiment, which takes no part in the verdict.
    ranked: bool
    # The references that began as its transcript, or as that of one of its experiments.
    drafted: int
    # The rivals that drafted far fewer. It is `flattered` if there are any, or if the user named
    # it as the source of the references.
    favoured_over: Sequence[str]
    flattered: bool
    floor: Standing | None


@dataclass(frozen=True)
class Agreement:
    """Two passes over the same calls. Counts are sums over both, each scored against the other."""

    disagreement: float | None
    low: float | None
    high: float | None
    differences: int
    words: int
    calls: int
    independent_calls: int
    classes: Mapping[str, Rate]
    slots: Rate
    slots_by_kind: Mapping[str, Rate]
    normaliser: str
    simulated: bool


@dataclass(frozen=True)
class OwnDrafts:
    """An engine's WER and its rivals' mean, on the calls that it drafted and on the rest."""

    calls: int
    wer: float | None
    rivals_wer: float | None
    wer_elsewhere: float | None
    rivals_wer_elsewhere: float | None


@dataclass(frozen=True)
class DraftBias:
    # The last four say why it was not measured.
    outcome: Literal[
        "found", "not shown", "no drafts", "one engine", "one drafter", "too few calls"
    ]
    # How much lower an engine's WER is on a call because it drafted the reference.
    advantage: float | None = None
    low: float | None = None
    high: float | None = None
    engines: Mapping[str, OwnDrafts] = field(default_factory=dict)


@dataclass(frozen=True)
class Effect:
    calls: int
    untreated_wer: float
    treated_wer: float
    # Treated less untreated, so below zero where the treatment helps.
    difference: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Experiment:
    engine: str
    treatment: str
    untreated: str | None = None
    # The calls had nothing for it to change, as when `mono` meets calls with one channel.
    idle: bool = False
    overall: Effect | None = None
    # On calls with overlapping speech for `mono`, and on wideband calls for `phone`.
    focused: Effect | None = None
    # On the calls that both entries finished, if either failed on any.
    finished: Effect | None = None
    # The references that each side drafted.
    untreated_drafts: int = 0
    treated_drafts: int = 0


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    winner: str | None
    ranking: Sequence[str]
    # The engine with the lowest WER, and those that it is not shown to beat.
    contenders: Sequence[str]
    looks: int
    plain_ranking: Sequence[str]
    # Whether the whole order, and first place alone, stay as they are. None: nothing to test.
    order_survives_plain: bool | None
    lead_survives_plain: bool | None
    order_survives_leave_one_out: bool | None
    lead_survives_leave_one_out: bool | None
    # Those that the leader may be ahead of only by having drafted more of the references.
    lead_in_doubt_over: Sequence[str]


@dataclass(frozen=True)
class Group:
    label: str
    calls: int
    thin: bool
    wer: Mapping[str, Rate]


@dataclass(frozen=True)
class Breakdown:
    kind: BreakdownKind
    name: str
    groups: Sequence[Group]
    # The smallest groups are left out where there are too many to read.
    omitted_groups: int = 0
    # Whether some labels stand in for values that may point to a person.
    masked: bool = False


@dataclass(frozen=True)
class Sample:
    calls: int
    # Calls that share a caller or a recording count once.
    independent_calls: int
    finished_by_all: int
    empty_references: int
    weighted: bool
    # Calls in the log, or None where no sample was drawn from one.
    traffic: int | None
    unrepresented_share: float | None
    unrepresented_cells: Sequence[Cell]
    short_cells: Sequence[Cell]


@dataclass(frozen=True)
class AudioFormat:
    codec: str
    rate_hz: int
    channels: int
    calls: int


@dataclass(frozen=True)
class Spectrum:
    label: str
    channels: int
    step_hz: int
    levels_db: Sequence[float]


@dataclass(frozen=True)
class AudioFindings:
    calls: int
    duration_s: float
    formats: Sequence[AudioFormat]
    # Calls by band, and calls by what the check noticed about them.
    bands: Mapping[str, int]
    flags: Mapping[str, int]
    median_bandwidth_hz: float | None
    median_level_dbfs: float | None
    overlap_share: float | None
    spectra: Sequence[Spectrum]


@dataclass(frozen=True)
class Method:
    normaliser: str
    normaliser_version: str
    locale: str
    english: bool
    language_note: str | None
    # How many of each the user listed.
    equivalents: int
    names: int
    keywords: int
    rules_sha256: str
    references_sha256: str


@dataclass(frozen=True)
class Blinding:
    """What a blind report holds back that bears on the choice."""

    # For each requirement whose results would tell the engines apart, how many fail it.
    unjudged: Mapping[str, int]
    uneven_drafts: bool
    # The yearly costs that are known, from the least up, and so tied to no letter.
    usd_per_year: Sequence[float]


@dataclass(frozen=True)
class Bakeoff:
    version: str
    scope: Literal["holdout", "development", "folders"]
    synthetic: bool
    verdict: Verdict  # on accuracy alone
    purchase: "Purchase"
    engines: Mapping[str, EngineFindings]
    comparisons: Sequence[Comparison]
    agreement: Agreement | None
    draft_bias: DraftBias
    experiments: Sequence[Experiment]
    probes: "ProbeFindings | None"
    sample: Sample
    breakdowns: Sequence[Breakdown]
    diagnostic: Group | None
    audio: AudioFindings | None
    changes: Sequence[Change]
    withdrawn_engines: Sequence[str]
    notes: Sequence[str]
    method: Method
    provenance: Mapping[str, str]
    call_ids: Sequence[str]
    # Confidential Arrow tables, by name. They quote the calls, so they stay out of the JSON.
    review: Mapping[str, Any]
    # Only where the calls were screened, and for the holdout.
    detector: "Grading | None" = None
    confidence: "ConfidenceFindings | None" = None
    # By their names in the settings.
    capture: Mapping[str, "CaptureFindings"] = field(default_factory=dict)
    inject: Mapping[str, "InjectionFindings"] = field(default_factory=dict)
    # The letters of a report that is to be blind, which stay out of the JSON. `blinding.published`
    # applies them, and sets `blind`.
    shown_as: Mapping[str, str] = field(default_factory=dict)
    blind: Blinding | None = None

    def to_json(self) -> dict[str, Any]:
        shared = (each.name for each in fields(self) if each.name not in ("review", "shown_as"))
        return {name: _plain(getattr(self, name)) for name in shared}


def _plain(value: object) -> object:
    if isinstance(value, str):
        return value
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence):
        return [item if type(item) is str else _plain(item) for item in value]
    return value
