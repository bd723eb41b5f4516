"""From a quarter's stored transcripts to its report. Every side is scored now, by one scorer."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from callbench.analysis.drift.history import entry_of, read_entry, write_entry
from callbench.analysis.drift.quarter import build_quarter
from callbench.analysis.drift.sides import Side, Sketch
from callbench.analysis.lists import load_rules
from callbench.analysis.scores import score_calls
from callbench.analysis.screen.calls import load_screen_rules, screen_call
from callbench.analysis.study import EngineInfo, Needs, Study
from callbench.config.engines import FilesEngine
from callbench.corpus.manifest import Manifest, SampledCall
from callbench.corpus.references import sampled_files
from callbench.errors import InputError, counted, listing
from callbench.files import file_sha256, json_sha256
from callbench.formats.transcripts import read_transcript
from callbench.quarterly import calendar, hearing
from callbench.quarterly.checkup import Checkup, begun
from callbench.quarterly.record import Keys, Reported
from callbench.quarterly.running import staging
from callbench.reports.drift.page import write_drift
from callbench.reports.drift.words import headline, sentences
from callbench.stages.audio import read_facts, read_speech
from callbench.store.transcripts import Store


def _inputs(checkup: Checkup) -> str:
    sample = checkup.sample
    return json_sha256(
        [
            checkup.record.model_dump(mode="json", include={"notes", "heard", "left_out"}),
            sample and sample.revision,
            {call_id: file_sha256(path) for call_id, path in checkup.references().items()},
            list(map(str, calendar.missed(checkup))),
            [file_sha256(path) for path in _earlier(checkup)],
        ]
    )


def up_to_date(checkup: Checkup) -> bool:
    reported = checkup.record.reported
    return bool(reported and reported.inputs == _inputs(checkup) and checkup.report.exists())


def _earlier(checkup: Checkup) -> list[Path]:
    earlier = (other for other in begun(checkup.bakeoff) if other.quarter < checkup.quarter)
    return [other.history for other in earlier if other.history.exists()]


def write_report(checkup: Checkup, *, scored: bool) -> None:
    """`scored`: the fresh sample's references are all in, and have passed their checks."""
    bakeoff, record, inputs = checkup.bakeoff, checkup.record, _inputs(checkup)
    settings, staged = bakeoff.settings, staging(checkup)
    rules = load_rules(settings.scoring, bakeoff.root)
    screening = load_screen_rules(settings.screen, settings.scoring.locale, bakeoff.root)
    facts, speech = read_facts(staged), read_speech(staged)

    def sketch(call_id: str, path: Path) -> Sketch:
        transcript = read_transcript(path)
        flags = screen_call(call_id, transcript, speech[call_id], screening).flags
        return Sketch.of(transcript, bool(flags))

    def side(
        manifest: Manifest,
        calls: Sequence[SampledCall],
        keys: Mapping[str, Keys],
        references: Mapping[str, Path] | None,
    ) -> Side:
        ids = [call.call_id for call in calls]
        heard = _paths(checkup, keys, ids)
        study = Study(
            "holdout",
            manifest.weighted(calls),
            {name: EngineInfo(_settings(checkup, keys[name])) for name in heard},
            cells=manifest.cells,
            audio={call_id: facts[call_id] for call_id in ids},
            synthetic=any(call.synthetic for call in calls),
            needs=Needs(show_values=settings.report.show_values),
        )
        scores = None
        if references is not None:
            scores = score_calls({call_id: references[call_id] for call_id in ids}, heard, rules)
        sketches = {n: {c: sketch(c, path) for c, path in own.items()} for n, own in heard.items()}
        return Side(study, scores, sketches)

    frozen, calls, old = checkup.frozen, checkup.holdout_calls(), _holdout_references(checkup)
    baseline = side(frozen, calls, record.baseline, old)
    again = side(frozen, calls, {name: h.again for name, h in record.heard.items()}, old)
    fresh = None
    if (sample := checkup.sample) and (calls := checkup.fresh_calls()):
        keys = {name: heard.fresh for name, heard in record.heard.items()}
        fresh = side(sample, calls, keys, checkup.references() if scored else None)
    found = build_quarter(
        str(checkup.quarter),
        baseline,
        again if again.study.engines else None,
        fresh,
        rules=rules,
        limits=settings.drift,
        history=[read_entry(path) for path in _earlier(checkup)],
        missed=list(map(str, calendar.missed(checkup))),
        notes=_notes(checkup),
    )
    write_drift(found, checkup.report.parent, checkup.report.stem)
    write_entry(entry_of(found), checkup.history)
    reported = Reported(
        # References that failed their checks are tried again, since the fault may be the suite's.
        inputs=inputs if scored or checkup.awaited() or not fresh else "",
        state=found.state,
        headline=headline(found),
        sentences=dict(sentences(found)),
        alarms={n: list(e.causes) for n, e in found.engines.items() if e.verdict == "worse"},
        to_do=_to_do(checkup),
    )
    checkup.note(reported=reported)


def _paths(
    checkup: Checkup, keys: Mapping[str, Keys], ids: Sequence[str]
) -> dict[str, dict[str, Path]]:
    """Of the engines that were given every one of these calls."""
    store = Store(checkup.bakeoff.store)
    found = {
        name: {call_id: store.path(keys[name][call_id]) for call_id in ids}
        for name in checkup.record.engines
        if name in keys and keys[name].keys() >= set(ids)
    }
    if lost := [path for own in found.values() for path in own.values() if not path.exists()]:
        raise InputError(
            f"{store.folder} has lost {counted(len(lost), 'transcript')} that {checkup.quarter} "
            "needs. Run `dvc pull`."
        )
    return found


def _settings(checkup: Checkup, keys: Keys) -> dict[str, object]:
    """Those that the engine had when it wrote these transcripts."""
    document = json.loads(Store(checkup.bakeoff.store).path(min(keys.values())).read_bytes())
    return dict(document["engine"])


def _holdout_references(checkup: Checkup) -> dict[str, Path]:
    frozen, folder = checkup.frozen, checkup.holdout_references
    found = sampled_files(folder, frozen)
    ids = (call.call_id for call in checkup.holdout_calls())
    if odd := [c for c in ids if c not in found or file_sha256(found[c]) != frozen.references[c]]:
        raise InputError(
            f"{folder} is frozen, and the reference of {listing(odd)} is changed or missing. "
            "Move any changed file away, and the archive's copy comes back."
        )
    return found


def _notes(checkup: Checkup) -> list[str]:
    record, sample = checkup.record, checkup.sample
    notes = list(record.notes)
    if sample and (unreadable := sample.left_out["unreadable"]):
        notes.append(f"The draw passed over {counted(unreadable, 'call')} with no readable audio.")
    if record.left_out:
        notes.append(f"Withdrawn since, and left out: {counted(len(record.left_out), 'call')}.")
    asked = {name: heard for name, heard in record.heard.items() if not heard.files}
    if any(heard.on >= (checkup.quarter + 1).end for heard in asked.values()):
        notes.append(
            "This quarter was run late, so it shows the engines as they were on "
            f"{max(heard.on for heard in asked.values())}."
        )
    edited = sum(
        _settings(checkup, record.baseline[name]) != heard.settings
        for name, heard in asked.items()
        if name in record.baseline
    )
    if edited:
        notes.append(
            f"The settings of {counted(edited, 'engine')} were changed after the bake-off, so "
            "model drift there includes that change."
        )
    return notes


def _to_do(checkup: Checkup) -> list[str]:
    """For the owner. Paths start at the workspace, and no call is named."""
    quarter, record, root = checkup.quarter, checkup.record, checkup.bakeoff.root
    lines = []
    if awaited := checkup.awaited():
        minutes = sum(call.duration_s for call in awaited) / 60
        lines.append(
            f"Waiting for transcribers: {counted(len(awaited), 'call')}, {minutes:.0f} min. Run "
            f"`callbench annotate --quarter {quarter}`, or `callbench references export --quarter "
            f"{quarter}`, or put the files in `{checkup.workspace.references.relative_to(root)}`. "
            f"The next check, or `callbench quarter {quarter}`, then finishes the report."
        )
    entries = checkup.workspace.settings.engines
    for name in (name for name in record.engines if name in entries):
        heard = record.heard.get(name)
        whole = heard and heard.again and (heard.fresh or not checkup.sample)
        if isinstance(entries[name], FilesEngine) and not whole:
            lines.append(
                f"`{name}` cannot be asked again. To measure it, put new transcripts of the "
                f"holdout and the fresh sample in `{checkup.supplied(name).relative_to(root)}`. "
                f"`callbench holdout show --calls` lists the first, and `--quarter {quarter}` the "
                "second."
            )
    lines += [
        f"`{name}` is not measured yet. Each check asks it again."
        for name in hearing.pending(checkup, by_hand=False)
    ]
    if missed := calendar.missed(checkup):
        lines.append(calendar.missed_advice(missed))
    return lines
