"""The `check` stage, which mentions doubtful references and never stops the run."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from callbench.analysis.reference_check import WHOLE_CALL, Evidence, Finding, check_reference
from callbench.analysis.workers import in_workers
from callbench.audio.facts import AudioFacts
from callbench.console import say
from callbench.corpus.annotations import TYPED_PASSES, TypedPass, latest, to_transcript
from callbench.corpus.drafts import usable
from callbench.corpus.manifest import PARTS, SampledCall
from callbench.corpus.packs import last_sent, read_packs
from callbench.corpus.passes import folder_of
from callbench.corpus.references import sampled_files
from callbench.corpus.style_guide import GUIDE_NAME, Guide, load_guide
from callbench.errors import InputError, counted
from callbench.files import write_text
from callbench.formats.transcripts import parse_transcript, read_transcript
from callbench.machine import uncollected
from callbench.records import Transcript
from callbench.stages.audio import read_facts
from callbench.stages.context import Context
from callbench.stages.tables import index_path, stored_transcripts
from callbench.text.rules import Rules


@dataclass(frozen=True)
class Checked:
    call_id: str
    stage: TypedPass
    file: Path
    engines: int  # how many it was compared with
    findings: Sequence[Finding]


@dataclass(frozen=True)
class _Pass:
    call_id: str
    stage: TypedPass
    file: Path
    heard: dict[str, Path]  # by engine
    audio: AudioFacts | None
    drafts: list[str]


def run(now: Context) -> None:
    checked = check_references(now)
    text = summary(checked)
    write_text(now.workspace.work / "check.txt", text + "\n")
    if any(each.findings for each in checked):
        say(f"{text} `callbench references check` lists them.")


def summary(checked: Sequence[Checked]) -> str:
    """Counts only, so that it can stand in a log."""
    kinds = Counter(finding.kind for each in checked for finding in each.findings)
    if not kinds:
        return f"Checked {counted(len(checked), 'transcript')}, and found nothing."
    each_kind = ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common())
    doubtful = sum(bool(each.findings) for each in checked)
    return f"Worth a look in {doubtful:,} of {counted(len(checked), 'transcript')}: {each_kind}."


def check_references(now: Context) -> list[Checked]:
    """Every finished pass, holdout first. It runs no engine, and uses the transcripts so far."""
    workspace = now.workspace
    if (guide := load_guide(workspace)) is None:
        say(f"There is no {GUIDE_NAME}, so departures from it are not checked.")
    # Under the plain normaliser, every difference of format would look like a mishearing.
    rules = replace(now.rules, normaliser="fair")
    packs, heard = read_packs(workspace), _engine_files(now)
    measured = read_facts(workspace) if (workspace.work / "audio.parquet").exists() else {}
    files = {
        stage: sampled_files(folder_of(workspace, stage), now.manifest) for stage in TYPED_PASSES
    }
    sent = {stage: last_sent(packs, stage) for stage in TYPED_PASSES}
    passes = []
    for call in sorted(now.manifest.calls, key=lambda call: PARTS.index(call.part)):
        call_id = call.call_id
        if not (stages := [stage for stage in TYPED_PASSES if call_id in files[stage]]):
            continue
        engines, audio = heard.get(call_id, {}), _audio(now, call, measured)
        for stage in stages:
            path, drafts = files[stage][call_id], []
            if last := latest(workspace, call_id, stage):
                drafts.append(to_transcript(last.draft.segments).text)
            if out := sent[stage].get(call_id):
                drafts.append(parse_transcript(out.text, ".txt", call_id).text)
            passes.append(_Pass(call_id, stage, path, engines, audio, drafts))
    with in_workers(partial(_check, guide, rules), passes) as checked:
        return list(checked)


@uncollected()
def _check(guide: Guide | None, rules: Rules, one: _Pass) -> Checked:
    engines = _readable(one.heard)
    try:
        evidence = Evidence(read_transcript(one.file), engines, one.audio, one.drafts)
        findings = check_reference(evidence, guide, rules)
    except InputError as error:
        findings = [Finding("unreadable", WHOLE_CALL, "", str(error))]
    return Checked(one.call_id, one.stage, one.file, len(engines), findings)


def _engine_files(now: Context) -> dict[str, dict[str, Path]]:
    workspace, heard = now.workspace, dict[str, dict[str, Path]]()
    for name in workspace.settings.engines:
        if (folder := now.folder_of(name)) and folder.is_dir():
            files = now.files_of(name)
        elif index_path(workspace, name).exists():
            files = stored_transcripts(workspace, name)
        else:
            continue
        # A trial engine's earlier holdout transcripts stay unseen.
        for call in now.calls_of(name):
            if call.call_id in files:
                heard.setdefault(call.call_id, {})[name] = files[call.call_id]
    return heard


def _readable(files: dict[str, Path]) -> dict[str, Transcript]:
    """An engine's broken file is for its own stage to report."""
    transcripts: dict[str, Transcript] = {}
    for name, path in files.items():
        with suppress(InputError):
            transcripts |= usable({name: path})
    return transcripts


def _audio(now: Context, call: SampledCall, measured: dict[str, AudioFacts]) -> AudioFacts | None:
    facts = measured.get(call.call_id)
    if facts and abs(facts.duration_s - call.duration_s) < 0.01:  # else amended since
        return facts
    from callbench.audio.check import check_audio

    path = now.workspace.holdout / call.audio
    return check_audio(path) if path.exists() else None
