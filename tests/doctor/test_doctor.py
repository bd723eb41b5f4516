import json
import shutil
from types import SimpleNamespace

import pytest

from callbench.doctor import inputs, machine
from tests.workspaces import Bench, calls


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench.make(tmp_path, calls(12), size=6)
    (bench.root / "expectations/calls.json").write_text('{"name": "calls", "expectations": []}')
    monkeypatch.chdir(bench.root)
    return bench


@pytest.fixture
def doctor(cli, monkeypatch):
    """Its exit code, next step, and what is not well by topic. Asking DVC is slow, so optional."""

    def run(dvc=False):
        with monkeypatch.context() as patch:
            if not dvc:
                patch.setattr(machine, "pipeline", lambda _: ())
                patch.setattr(machine, "backup", lambda _: ())
            result = cli("doctor", "--json")
        found = json.loads(result.out)
        unwell = {
            note["topic"]: f"{note['status']}: {note['text']}"
            for note in found["checks"]
            if note["status"] != "ok"
        }
        return result.code, found["next"], unwell

    return run


def test_it_leads_from_a_new_workspace_to_a_run(bench, doctor):
    code, step, unwell = doctor()
    assert (code, sorted(unwell)) == (0, ["engine good", "engine poor"])
    assert "dvc repro" in step
    assert not bench.workspace.holdout.exists()

    bench.transcripts()
    (bench.workspace.references / f"{bench.ids()[0]}.txt").unlink()
    code, step, unwell = doctor()
    assert (code, list(unwell)) == (0, ["references"])
    assert bench.ids()[0] in unwell["references"]
    assert "callbench annotate" in step

    bench.transcripts()
    code, step, unwell = doctor(dvc=True)
    assert (code, list(unwell)) == (0, ["backup"])


def test_it_reports_every_fault_at_once(bench, doctor, monkeypatch):
    bench.transcripts()
    monkeypatch.delenv("DEEPGRAM_API_KEY", raising=False)
    first = bench.ids()[0]
    (bench.workspace.references / f"{first}.txt").unlink()
    (bench.workspace.references / f"{first}.json").write_text("{broken")
    shutil.rmtree(bench.root / "data/poor")
    (bench.root / "half a model").mkdir()
    bench.set("scoring", keywords="lost.txt")
    bench.set(
        "engines",
        paid={"kind": "deepgram", "endpoint": "http://127.0.0.1:9", "usd_per_minute": 10_000},
        own={"kind": "whisper", "model": "half a model"},
        absent={"kind": "whisper", "model": "nobody/whisper-none"},
    )
    code, step, unwell = doctor()
    assert code == 2
    assert "references, engine poor, engine paid, engine own" in step
    assert f"{first}.json" in unwell["references"]
    assert "lost.txt" in unwell["word lists"]
    assert "DEEPGRAM_API_KEY" in unwell["engine paid"]
    assert "model.safetensors" in unwell["engine own"]
    assert unwell["engine absent"].startswith("note")
    assert "budget" in step


def test_a_key_is_never_printed(bench, cli, monkeypatch):
    monkeypatch.setenv("DEEPGRAM_API_KEY", "dummy-secret")
    bench.set("engines", paid={"kind": "deepgram", "endpoint": "http://127.0.0.1:9"})
    result = cli("doctor")
    assert "engine paid" in result.out
    assert "dummy-secret" not in result.out + result.err


def test_wrong_audio_paths_show_before_the_draw(bench, doctor):
    shutil.rmtree(bench.root / "data/audio")
    assert doctor()[2]["call log"].startswith("mend: 12 of 12 recordings")


def test_bad_settings_are_its_only_finding(bench, doctor):
    bench.set("sample", sise=3)
    code, _, unwell = doctor()
    assert (code, list(unwell)) == (2, ["settings"])
    assert "Did you mean 'size'" in unwell["settings"]


def test_a_full_disk_is_a_fault(bench, doctor, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    assert doctor()[2]["disk"].startswith("mend")


def test_old_stages_are_noticed_and_renewed_with_nothing_lost(bench, doctor, cli):
    stages = bench.root / "dvc.yaml"
    current = stages.read_text()
    stages.write_text(old := current.replace("callbench stage screen", "callbench stage voice"))
    (bench.root / "style-guide.md").write_text("ours")
    assert "this release's in screen" in doctor(dvc=True)[2]["pipeline"]

    assert cli("init", ".", "--update").code == 0
    assert stages.read_text() == current
    assert [path.read_text() for path in bench.root.glob("dvc.yaml.*.old")] == [old]
    assert (bench.root / "style-guide.md").read_text() == "ours"


def test_it_says_which_requirements_cannot_be_judged(bench):
    limits = {"usd_per_year": 1000, "turnaround_s": 10}
    bench.set("report", usd_per_minute={"good": 0.01, "por": 0.01}, requirements=limits)
    said = [text for _, text in inputs.report(bench.workspace)]
    expected = ["no engine is named 'por'", "poor cannot pass", "volume", "files are not timed"]
    assert all(part in text for part, text in zip(expected, said, strict=True))
