"""The calls to review, from the folder that `callbench score` wrote."""

from collections.abc import Mapping
from pathlib import Path

from callbench.analysis.folders import transcripts_in
from callbench.analysis.review.calls import CallSource, Review, review_calls
from callbench.analysis.score_run import ScoreRun, read_run, stale_run
from callbench.analysis.scores import read_scores
from callbench.console import say
from callbench.corpus.recordings import locate
from callbench.errors import InputError, listing
from callbench.formats.call_log import read_call_log
from callbench.formats.folders import match_ids
from callbench.text.rules import NORMALISER_VERSION


def read_review(folder: Path, log: Path | None = None) -> Review:
    """`log` says where the audio is, in place of any log that `score` was given."""
    run = _read_run(folder)
    scores = read_scores([folder / "scores"])
    call_ids = sorted(set(scores.tables["calls"]["call_id"].to_pylist()))
    references = _transcripts(run.sources.references)
    if lost := [call_id for call_id in call_ids if call_id not in references]:
        raise InputError(
            f"{run.sources.references} no longer holds the reference of {listing(lost)}. "
            "Score the transcripts again."
        )
    heard = {
        name: match_ids(call_ids, _transcripts(place)).matched
        for name, place in run.sources.engines.items()
    }
    if log is None and (log := run.sources.calls) and not log.is_file():
        say(f"Warning: the call log {log} is gone. Give it with --calls, to hear the calls.")
        log = None
    recordings = _recordings(log, {key: references[key] for key in call_ids}) if log else {}
    sources = [
        CallSource(
            call_id,
            references[call_id],
            {name: files[call_id] for name, files in heard.items() if call_id in files},
            recordings.get(call_id),
            (run.calls[call_id].strata if call_id in run.calls else {})
            | {name: values.get(call_id, "") for name, values in run.breakdowns.items()},
        )
        for call_id in call_ids
    ]
    calls = review_calls(scores, sources, list(heard))
    # The best first, as in the report. The order of --hyp would also give a blind one away.
    shown = {name: run.shown_as.get(name, name) for name in heard}
    errors = {name: sum(sum(call.scores[name].errors) for call in calls) for name in heard}
    ranked = sorted(heard, key=lambda name: (errors[name], shown[name]))
    return Review("folders", run.synthetic, run.rules, {n: shown[n] for n in ranked}, calls)


def _read_run(folder: Path) -> ScoreRun:
    path = folder / "scores" / "run.json"
    if not path.is_file():
        raise InputError(
            f"{folder} is not a folder that `callbench score` wrote: it has no scores/run.json. "
            "Give that command's --out folder. In a workspace, open reports/review/index.html."
        )
    run = read_run(path)
    if run.normaliser_version != NORMALISER_VERSION:
        raise stale_run(path)
    return run


def _transcripts(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(
            f"The transcripts that were scored are no longer in {folder}. Put them back, or score "
            "them again where they are now."
        )
    return transcripts_in(folder)


def _recordings(log: Path, references: Mapping[str, Path]) -> dict[str, Path]:
    """By scored call. The log's IDs are matched as `score` matches them."""
    table = read_call_log(log, need_audio=False, with_dates=False)
    ids = table["call_id"].to_pylist()
    matched = match_ids(ids, references).matched
    if not matched:
        raise InputError(
            f"No call in {log} was scored. Its IDs are {listing(ids, 3)}, and the scores are of "
            f"{listing(references, 3)}. Check that it is the right log."
        )
    if "audio" not in table.column_names:
        return {}
    call_of = {path: call_id for call_id, path in references.items()}
    return {
        call_of[matched[key]]: Path(locate(audio, log))
        for key, audio in zip(ids, table["audio"].to_pylist(), strict=True)
        if key in matched and audio and "://" not in audio
    }
