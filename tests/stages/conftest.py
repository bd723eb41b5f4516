import json

import pytest

from tests.workspaces import Bench, calls


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Ten of forty calls drawn, with references and two engines' transcripts."""
    rows = calls(40, line=lambda i: "mobile" if i % 4 else "landline")
    bench = Bench.make(tmp_path / "a workspace", rows, size=10, strata=["line"])
    # Great Expectations would take most of each test's time. The demo's test runs the suites.
    for suite in bench.root.glob("expectations/*.json"):
        suite.write_text(json.dumps({"name": suite.stem, "expectations": []}))
    bench.transcripts()
    monkeypatch.chdir(bench.root)
    return bench


@pytest.fixture
def repro(bench, cli):
    """Every stage in order, in this process. Gives the first to fail, or else the report's."""

    def run():
        engines = list(bench.workspace.settings.engines)
        stages = [["sample"], ["watch"], ["references"], ["audio"]]
        stages += [[stage, name] for stage in ("transcribe", "score", "probe") for name in engines]
        stages += [["screen"], ["confidence"]]
        for stage in ("capture", "inject"):
            stages += [[stage, name] for name in getattr(bench.workspace.settings, stage)]
        said = ""
        for stage in [*stages, ["agreement"], ["report"], ["archive"]]:
            result = cli("stage", *stage)
            result.err = said = said + result.err
            if result.code:
                break
        return result

    return run
