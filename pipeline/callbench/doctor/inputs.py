"""Checks of the files that the user supplies."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from callbench.analysis.lists import load_rules
from callbench.analysis.screen.calls import load_screen_rules
from callbench.audio.decode import open_audio
from callbench.config.engines import FilesEngine, RemoteEngine
from callbench.config.workspace import Workspace
from callbench.corpus.holdout import verify
from callbench.corpus.population import Population, read_population
from callbench.corpus.recordings import locate
from callbench.corpus.references import report_strays
from callbench.corpus.summary import ignored_settings
from callbench.doctor.notes import Remarks
from callbench.errors import InputError, counted, listing
from callbench.files import is_on_s3
from callbench.formats.transcripts import read_transcript
from callbench.stages import capture, inject
from callbench.stages.context import Context

# Enough to tell a wrong path from a few expired recordings, and quick on a network drive.
TRIED_RECORDINGS = 20
_FAULTS_SHOWN = 5


def holdout(now: Context) -> Remarks:
    verify(now.workspace, now.manifest, now.references, now.hashes)
    calls = counted(len(now.manifest.part("holdout")), "call")
    yield "ok", f"{calls}, frozen on {now.manifest.drawn_on} and intact."
    if ignored := ignored_settings(now.manifest, now.workspace.settings.sample):
        yield "note", ignored


def call_log(workspace: Workspace, now: Context | None) -> Remarks:
    if now and not workspace.call_log.exists():
        yield "note", f"{workspace.call_log} is missing. Only drawing more calls needs it."
        return
    population = read_population(workspace, workspace.settings.sample)
    if not (calls := sum(map(len, population.rows.values()))):
        raise InputError("Every call is excluded. Check `sample.exclude` in params.yaml.")
    yield (
        "ok",
        f"{counted(calls, 'call')} to sample from, in {counted(len(population.rows), 'cell')}.",
    )
    if now is None:
        yield from _recordings(population)


def _some_sources(population: Population) -> list[str]:
    """Where a few recordings are, spread over the cells."""
    each = max(TRIED_RECORDINGS // len(population.rows), 1)
    offers = (islice(population.offer(rows, each), each) for rows in population.rows.values())
    calls = islice(chain.from_iterable(offers), TRIED_RECORDINGS)
    return [locate(call.audio, population.path) for call in calls]


def _recordings(population: Population) -> Remarks:
    sources = _some_sources(population)
    paths = [Path(source) for source in sources if not is_on_s3(source)]
    if len(paths) < len(sources):
        yield "note", "Recordings on S3 are not checked until the sample is drawn."
    faults = []
    for path in paths:
        try:
            with open_audio(path):
                pass
        except InputError as error:
            faults.append(str(error))
    if faults:
        # A draw passes over recordings that have expired.
        yield (
            "mend" if len(faults) == len(sources) else "note",
            f"{len(faults)} of {counted(len(paths), 'recording')} tried did not open. Paths in "
            f"the log start at its own folder. {faults[0]}",
        )
    elif paths:
        yield "ok", f"Tried {counted(len(paths), 'recording')}, and all opened."


def word_lists(workspace: Workspace) -> Remarks:
    settings = workspace.settings
    rules = load_rules(settings.scoring, workspace.root)
    load_screen_rules(settings.screen, settings.scoring.locale, workspace.root)
    if rules.keywords or rules.names:
        found = f"{counted(len(rules.keywords), 'keyword')} and {counted(len(rules.names), 'name')}"
        yield "ok", f"{found}."


def report(workspace: Workspace) -> Remarks:
    """What would leave a requirement unjudged, found before the run and not after it."""
    given, engines = workspace.settings.report, workspace.settings.engines
    for stranger in given.strangers(engines):
        yield "note", stranger
    limits = given.requirements
    priced = given.usd_per_minute.keys() | given.usd_per_year.keys()
    own = [name for name, entry in engines.items() if not isinstance(entry, RemoteEngine)]
    unpriced = [name for name in own if name not in priced]
    if unpriced and (limits.usd_per_minute or limits.usd_per_year):
        lack = f"{listing(unpriced)} cannot pass your limit on cost without a price"
        yield "note", f"{lack}. Give one under report.usd_per_minute or report.usd_per_year."
    if limits.usd_per_year and not (given.calls_per_year or given.minutes_per_year):
        yield "note", "Your limit on the yearly cost needs your volume, as report.calls_per_year."
    supplied = [name for name, entry in engines.items() if isinstance(entry, FilesEngine)]
    if supplied and limits.turnaround_s:
        yield "note", f"{listing(supplied)} cannot pass your limit on speed: files are not timed."


def references(now: Context) -> Remarks:
    report_strays(now.workspace.references, now.manifest)
    yield from unreadable(now.references.values())
    wanted = [call.call_id for call in now.manifest.part("holdout")]
    if missing := [call_id for call_id in wanted if call_id not in now.references]:
        yield (
            "to do",
            f"None yet for {counted(len(missing), 'holdout call')}: {listing(missing, 5)}.",
        )
    else:
        yield "ok", "Every holdout call has one."


def unreadable(transcripts: Iterable[Path]) -> Remarks:
    def faults() -> Iterator[str]:
        for path in transcripts:
            try:
                read_transcript(path)
            except InputError as error:
                yield str(error)

    for fault in islice(faults(), _FAULTS_SHOWN):
        yield "mend", fault


def agents(now: Context) -> Remarks:
    """Fingerprinting an optional stage finds every file that it names."""
    settings = now.workspace.settings
    for stage, names in ((capture, settings.capture), (inject, settings.inject)):
        for name in names:
            stage.fingerprint(now, name)
    if names_listed := [*settings.capture, *settings.inject]:
        yield "ok", f"Found the files of {listing(names_listed)}."
