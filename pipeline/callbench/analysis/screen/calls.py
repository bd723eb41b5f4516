"""Screening calls that have no references, one at a time or by the million."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from callbench.analysis.lists import read_entries
from callbench.audio.speech import Speech, find_speech
from callbench.config.screen import Screen
from callbench.corpus.recordings import on_disk
from callbench.engines.base import SetUpError
from callbench.engines.cluster import Cluster
from callbench.errors import InputError
from callbench.formats.transcripts import read_transcript
from callbench.machine import side_by_side, usable_cores
from callbench.records import Transcript
from callbench.scoring.signals import Flag, Thresholds, judge, measure, scores

FLAG_COLUMNS = {
    "kind": pa.string(),
    "signal": pa.string(),
    "channel": pa.int64(),
    "start_s": pa.float64(),
    "end_s": pa.float64(),
    "reason": pa.string(),
}
NO_FILE = "the folder has no file for this call"
# Results come in order, so others need work while one thread has a long call.
CALLS_AHEAD_PER_THREAD = 8


@dataclass(frozen=True, slots=True)
class ScreenRules:
    locale: str = "en-US"
    phrases: tuple[str, ...] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)


@dataclass(frozen=True, slots=True)
class Pair:
    call_id: str
    audio: str  # a path or an S3 address
    transcript: Path | None


@dataclass(frozen=True, slots=True)
class Screened:
    call_id: str
    flags: Sequence[Flag] = ()
    # Why the call could not be screened. The figures below are then not measured.
    error: str | None = None
    duration_s: float | None = None
    speech_s: float | None = None
    words: int | None = None
    scores: Mapping[str, float] | None = None


def load_screen_rules(settings: Screen, locale: str, root: Path) -> ScreenRules:
    phrases = settings.phrases
    if isinstance(phrases, str):
        phrases = read_entries(root / Path(phrases).expanduser(), sentences=True)
    thresholds = Thresholds(**settings.thresholds.model_dump(exclude_none=True))
    return ScreenRules(locale, phrases, thresholds)


def screen_call(
    call_id: str, transcript: Transcript, speech: Speech, rules: ScreenRules
) -> Screened:
    readings = measure(transcript, speech, rules.locale, rules.phrases)
    return Screened(
        call_id,
        judge(readings, rules.thresholds),
        duration_s=round(speech.duration_s, 2),
        speech_s=round(sum(end - start for spans in speech.clear for start, end in spans), 2),
        words=transcript.word_count,
        scores=scores(readings),
    )


def screen_pairs(
    pairs: Iterable[Pair], rules: ScreenRules, cluster: str | None = None
) -> Iterator[Screened]:
    """Each call's result, in order, as soon as it is known. A bad file stops only its own call."""
    with ExitStack() as stack:
        run: Callable[..., Screened] = _screen_file
        threads = usable_cores()
        if cluster:
            workers = stack.enter_context(closing(Cluster(cluster, "screen", _on_worker)))
            workers.start()
            run, threads = workers.run, workers.slots
        jobs = (partial(_screen_pair, run, pair, rules) for pair in pairs)
        yield from side_by_side(jobs, threads, threads * CALLS_AHEAD_PER_THREAD)


def _on_worker(threads: int) -> Callable[..., Screened]:
    return _screen_file


def _screen_file(audio: Path, transcript: Transcript, rules: ScreenRules) -> Screened:
    return screen_call("", transcript, find_speech(audio), rules)


def _screen_pair(run: Callable[..., Screened], pair: Pair, rules: ScreenRules) -> Screened:
    try:
        source = pair.transcript
        transcript = read_transcript(source) if source else Transcript(failure=NO_FILE)
        with on_disk(pair.audio) as audio:
            return replace(run(audio, transcript, rules), call_id=pair.call_id)
    except SetUpError:
        raise
    except InputError as error:
        return Screened(pair.call_id, error=str(error))


def review_rows(result: Screened) -> list[dict[str, object]]:
    """A row a flag. A call that could not be screened needs a look too."""
    if result.error:
        return [{"call_id": result.call_id, "kind": "not_screened", "reason": result.error}]
    return [{"call_id": result.call_id, **asdict(flag)} for flag in result.flags]


def review_table(rows: Sequence[Mapping[str, object]], *labels: str) -> pa.Table:
    """The review list, with text columns named `labels` after the call's ID."""
    names = dict.fromkeys(("call_id", *labels), pa.string())
    return pa.Table.from_pylist(rows, pa.schema(names | FLAG_COLUMNS))
