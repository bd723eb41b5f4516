"""The `score` stage."""

from callbench.analysis.scores import score_calls, write_scores
from callbench.corpus import ledger
from callbench.corpus.holdout import freeze_references, require_unchanged
from callbench.errors import InputError, counted
from callbench.stages.context import Context
from callbench.stages.tables import stored_transcripts


def run(now: Context, name: str) -> None:
    workspace = now.workspace
    # Hours of transcribing may have passed since `watch` looked.
    require_unchanged(workspace, now.manifest, now.references, now.hashes)
    hypotheses = stored_transcripts(workspace, name)
    if lost := [path for path in hypotheses.values() if not path.exists()]:
        raise InputError(
            f"{workspace.store} has lost {counted(len(lost), 'transcript')} of '{name}'. Run "
            f"`dvc pull` to get them back, or `dvc repro --force transcribe@{name}` to ask again."
        )
    references = {c: path for c, path in now.references.items() if c in hypotheses}
    scores = score_calls(references, {name: {c: hypotheses[c] for c in references}}, now.rules)
    if name in now.contenders:
        hashes = {call_id: now.hashes.file(path) for call_id, path in references.items()}
        freeze_references(workspace, now.manifest, hashes)
        ledger.record(workspace.holdout, now.look(name))
    write_scores(scores, workspace.work / "scores" / name)
