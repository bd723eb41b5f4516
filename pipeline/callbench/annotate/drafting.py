"""From the engines to drafts, through the pipeline's own stage: no call is paid for twice."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from callbench.config.engines import RemoteEngine
from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.drafts import Heard, make_drafts
from callbench.corpus.holdout import ensure_drawn, verify
from callbench.corpus.passes import declared_engine
from callbench.errors import InputError, counted, suggestion
from callbench.stages import transcribe
from callbench.stages.context import Context, context
from callbench.stages.tables import stored_transcripts


def _stop(engine: str, error: InputError) -> None:
    raise InputError(f"{error}\nTo leave an engine out, add `--without {engine}` or the like.")


def prepare_drafts(
    workspace: Workspace,
    without: Collection[str] = (),
    on_fault: Callable[[str, InputError], None] = _stop,
) -> Heard:
    """Draws the sample if need be, runs the engines, and drafts every pass that needs it.

    Trial engines draft only where there are no others, and then only the development set.
    Likewise entries with a treatment, which would give their engine extra turns.
    """
    engines = workspace.settings.engines
    for name in without:
        if name not in engines:
            raise InputError(f"params.yaml lists no engine '{name}'. {suggestion(name, engines)}")
    declared_engine(workspace)
    ensure_drawn(workspace)
    with context(workspace) as now:
        verify(workspace, now.manifest, now.references, now.hashes)
        heard: dict[str, dict[str, Path]] = {call.call_id: {} for call in now.manifest.calls}
        wanted = [name for name in now.contenders or engines if name not in without]
        wanted = [
            name for name in wanted if not getattr(engines[name], "treatment", None)
        ] or wanted
        remote = [name for name in wanted if isinstance(engines[name], RemoteEngine)]
        # The stage refuses to run any engine while a vendor lacks approval or is over the budget.
        # Vendors go first and are judged together; the rest need not wait for them.
        for group in (remote, [name for name in wanted if name not in remote]):
            for name in group:
                try:
                    transcribe.run(_with_only(now, group), name)
                except InputError as error:
                    on_fault(name, error)
                    continue
                for call_id, path in stored_transcripts(workspace, name).items():
                    heard[call_id][name] = path
        drafts = make_drafts(workspace, now.manifest, heard)
    if shares := Counter(draft.draft.engine for draft in drafts if draft.stage == "first"):
        each = ", ".join(f"{count} from {engine}" for engine, count in shares.most_common())
        say(f"Drafted {counted(shares.total(), 'call')}: {each}.")
    return heard


def _with_only(now: Context, names: Collection[str]) -> Context:
    settings = now.workspace.settings
    narrowed = settings.model_copy(update={"engines": {n: settings.engines[n] for n in names}})
    return replace(now, workspace=replace(now.workspace, settings=narrowed))
