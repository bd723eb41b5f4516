"""Drafts for people to correct, shared evenly among the engines.

A corrector lets plausible errors stand, so a reference flatters the engine that drafted it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from callbench.config.workspace import Workspace
from callbench.corpus.annotations import (
    Draft,
    Pass,
    Segment,
    Version,
    latest,
    lock,
    save_version,
    to_segments,
)
from callbench.corpus.manifest import PARTS, Manifest, SampledCall
from callbench.corpus.passes import double_pass_calls, engine_behind, folder_of
from callbench.corpus.references import sampled_files
from callbench.files import json_sha256
from callbench.formats.transcripts import read_transcript
from callbench.formats.turns import cut
from callbench.records import Transcript, Turn
from callbench.text.tokens import ends_sentence

# The engines' transcripts, by call ID and then by engine.
Heard = Mapping[str, Mapping[str, Path]]

# A long turn is cut at the first sentence end after ten seconds or so of speech, which is about
# what a listener can keep in mind, and at the latest after twice that.
_TURN_WORDS = 25


def usable(files: Mapping[str, Path]) -> dict[str, Transcript]:
    """One call's transcripts by engine, without those that failed or are empty."""
    transcripts = {engine: read_transcript(path) for engine, path in files.items()}
    return {engine: heard for engine, heard in transcripts.items() if heard.word_count}


def fit_for_second_pass(
    workspace: Workspace, call_id: str, transcripts: Mapping[str, Transcript]
) -> dict[str, Transcript]:
    """Without the first pass's draft, under whichever engine's name it comes."""
    if not workspace.settings.annotation.double_pass.drafts:
        return {}
    first = latest(workspace, call_id, "first")
    drafts = [first.draft] if first else []
    barred = {engine_behind(workspace, draft) for draft in drafts}
    if not first or first.state == "draft":  # a file may yet come in its place
        barred.add(engine_behind(workspace, None))
    texts = {" ".join(segment.text for segment in draft.segments) for draft in drafts}
    texts |= {heard.text for engine, heard in transcripts.items() if engine in barred}
    return {engine: heard for engine, heard in transcripts.items() if heard.text not in texts}


def make_drafts(workspace: Workspace, manifest: Manifest, heard: Heard) -> list[Version]:
    """Drafts each pass that has none and is not finished, and gives those that it made.

    A call that no engine transcribed gets none, and is typed from nothing.
    """
    doubled = set(double_pass_calls(workspace, manifest))
    seconds = [call for call in manifest.calls if call.call_id in doubled]
    with lock(workspace):
        return [
            *_rotate(workspace, manifest, heard, "first", manifest.calls),
            *_rotate(workspace, manifest, heard, "second", seconds),
        ]


def _rotate(
    workspace: Workspace,
    manifest: Manifest,
    heard: Heard,
    stage: Pass,
    calls: Sequence[SampledCall],
) -> Iterator[Version]:
    """Each call goes to the engine with the fewest drafts in its set, then its cell, then all."""
    seed = manifest.sample.seed
    finished = sampled_files(folder_of(workspace, stage), manifest)
    drafted: Counter[object] = Counter()

    def groups(call: SampledCall, engine: str) -> list[object]:
        return [(engine, call.part), (engine, call.part, call.cell), engine]

    def candidates(call: SampledCall) -> dict[str, Transcript]:
        found = usable(heard.get(call.call_id, {}))
        return fit_for_second_pass(workspace, call.call_id, found) if stage == "second" else found

    waiting, lasts = [], {call.call_id: latest(workspace, call.call_id, stage) for call in calls}
    for call in calls:
        last = lasts[call.call_id]
        engine = last.draft.engine if last else None
        # The settings may since have ruled its draft out, or said that it is the first pass's.
        unfit = stage == "second" and engine and engine not in candidates(call)
        unopened = call.call_id not in finished and (not last or last.state == "draft")
        if unopened and (unfit or not engine):
            waiting.append(call)
        elif engine:
            drafted.update(groups(call, engine))
    waiting.sort(key=lambda c: (PARTS.index(c.part), c.cell, json_sha256([seed, c.call_id])))
    for call in waiting:
        transcripts, last = candidates(call), lasts[call.call_id]
        ranks = [
            ([drafted[group] for group in groups(call, e)], json_sha256([seed, call.call_id, e]), e)
            for e in transcripts
        ]
        draft = Draft()
        if ranks:
            *_, engine = min(ranks)
            drafted.update(groups(call, engine))
            draft = Draft(engine=engine, segments=_segments(transcripts[engine], call.duration_s))
        if draft != (last.draft if last else Draft()):
            version = Version(
                call_id=call.call_id,
                stage=stage,
                revision=last.revision if last else 0,
                state="draft",
                source="draft",
                draft=draft,
                segments=draft.segments,
            )
            yield save_version(workspace, version)


def _segments(transcript: Transcript, duration_s: float) -> tuple[Segment, ...]:
    turns = [part for turn in transcript.turns if turn.words for part in _shortened(turn)]
    # Engines give times past the end, which the check of the references would refuse.
    return tuple(
        segment.model_copy(
            update={
                name: round(min(max(time_s, 0.0), duration_s), 3)
                for name, time_s in (("start_s", segment.start_s), ("end_s", segment.end_s))
                if time_s is not None
            }
        )
        for segment in to_segments(Transcript(turns))
    )


def _shortened(turn: Turn) -> list[Turn]:
    if turn.start_s is not None and not turn.word_starts_s:
        return [turn]  # its parts would have no times of their own
    places = [0]
    for place, word in enumerate(turn.words, 1):
        if place - places[-1] >= _TURN_WORDS * (1 if ends_sentence(word) else 2):
            places.append(place)
    return cut(turn, places)
