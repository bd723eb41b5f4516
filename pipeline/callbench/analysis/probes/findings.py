"""What the probes found. All of it goes into a file that gets emailed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from callbench.analysis.findings import Effect, Rate
from callbench.stress.clips import Family
from callbench.stress.results import Fault, Switch


@dataclass(frozen=True)
class ProbeCell:
    wrong: Rate  # of the clips that got an answer, with Wilson's interval
    unanswered: int
    faults: Mapping[Fault, int]


@dataclass(frozen=True)
class ProbeRow:
    probe_class: str | None  # None adds up the classes with no speech
    title: str
    family: Family
    own: bool
    engines: Mapping[str, ProbeCell]  # those that were asked


@dataclass(frozen=True)
class Written:
    """One wrong answer to shipped clips of one class."""

    title: str
    fault: Fault
    text: str | None  # shortened; None where it may repeat the entry's vocabulary or prompt
    copies: int | None
    times: int
    detector: bool | None  # on or off, where that differs from the entry


@dataclass(frozen=True)
class Runs:
    """Over the clips that were answered in every run."""

    runs: int
    clips: int
    always_wrong: int
    sometimes_wrong: int
    wers: Sequence[float]  # on the probes' speech, for each run


@dataclass(frozen=True)
class Summary:
    no_speech: Rate
    speech: Rate
    wer: float | None  # on the probes' speech


@dataclass(frozen=True)
class DetectorEffect:
    """Over the clips that were answered both ways."""

    switch: Switch
    # The entries. One is None where it was made for the probes alone.
    without_entry: str | None
    with_entry: str | None
    without: Summary
    with_detector: Summary
    calls: Effect | None  # where both are entries


@dataclass(frozen=True)
class ProbeFindings:
    seed: int
    distant_voices: str
    promise: float
    clean_clips_needed: int
    rows: Sequence[ProbeRow]
    written: Mapping[str, Sequence[Written]]
    runs: Mapping[str, Runs]
    detector: Sequence[DetectorEffect]
