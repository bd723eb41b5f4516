"""The `sample` stage."""

from callbench.config.workspace import Workspace
from callbench.console import say
from callbench.corpus.holdout import ensure_drawn
from callbench.corpus.summary import describe, ignored_settings
from callbench.files import write_text


def run(workspace: Workspace) -> None:
    manifest = ensure_drawn(workspace)
    if not workspace.own:  # a quarter's calls were drawn before its stages began
        say(describe(manifest))
        if ignored := ignored_settings(manifest, workspace.settings.sample):
            say(ignored)
    write_text(workspace.work / "sample.txt", f"{manifest.holdout_id}\n")
