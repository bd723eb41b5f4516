"""The pipeline under DVC itself."""

import json
import re
import shutil

import pytest

from callbench.config.scaffold import make_workspace
from tests.workspaces import HEARD, run_in


def dvc(root, *arguments):
    result = run_in(root, "dvc", *arguments)
    assert result.returncode == 0, result.stdout
    return result.stdout


def stages_run(output):
    return re.findall(r"Running stage '(.*)'", output)


def push_and_clone(root, folder):
    dvc(root, "remote", "add", "--default", "shared", folder / "remote")
    dvc(root, "push")
    run_in(root, "git", "add", ".")
    run_in(root, "git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m.")
    run_in(folder, "git", "clone", root, folder / "clone")
    return folder / "clone"


def test_only_what_changed_runs_and_a_clone_transcribes_nothing(bench, tmp_path):
    assert "WARNING" not in dvc(bench.root, "repro")
    assert stages_run(dvc(bench.root, "repro")) == ["watch"]
    metrics = json.loads(dvc(bench.root, "metrics", "show", "--json"))
    assert metrics[""]["data"]["reports/metrics.json"]["data"]["good"]["wer"] == 0.1
    dvc(bench.root, "plots", "show", "--out", tmp_path / "plots")
    assert "poor" in (tmp_path / "plots/index.html").read_text()

    shutil.copytree(bench.root / "data/good", bench.root / "data/third")
    bench.set("engines", third={"kind": "files", "path": "data/third"})
    assert stages_run(dvc(bench.root, "repro")) == [
        *("sample", "watch", "transcribe@third", "score@third", "probe@third"),
        *("screen", "check", "confidence"),
        *("report", "archive"),
    ]

    bench.set("report", usd_per_minute={"good": 0.01})
    assert stages_run(dvc(bench.root, "repro")) == ["sample", "watch", "report", "archive"]

    clone = push_and_clone(bench.root, tmp_path)
    assert not (clone / "data").exists()
    refused = run_in(clone, "dvc", "repro")
    assert refused.returncode != 0
    assert "Run `dvc pull`" in refused.stdout

    dvc(clone, "pull")
    assert stages_run(dvc(clone, "repro")) == ["sample", "watch"]
    forced = dvc(clone, "repro", "--force")
    assert all(f"{name}: 0 to transcribe" in forced for name in HEARD)
    for name in ("reports/bakeoff.html", "reports/bakeoff.json"):
        assert (clone / name).read_bytes() == (bench.root / name).read_bytes()


def test_work_can_be_pushed_while_references_are_still_missing(bench, cli, tmp_path):
    done, waiting = (bench.workspace.references / f"{call_id}.txt" for call_id in bench.ids()[:2])
    waiting.unlink()
    assert cli("holdout", "archive").code == 0
    clone = push_and_clone(bench.root, tmp_path)
    dvc(clone, "pull", "archive")
    assert "No reference yet for 1 holdout call" in run_in(clone, "dvc", "repro").stdout
    assert (clone / "data/references" / done.name).read_text() == done.read_text()


@pytest.mark.usefixtures("whisper_tiny")
def test_the_demo_runs_with_a_real_model(tmp_path):
    make_workspace(tmp_path, demo=True)
    (tmp_path / "params.yaml").write_text(
        "sample: {size: 10, strata: [direction]}\n"
        "engines: {tiny: {kind: whisper, model: openai/whisper-tiny}}\n"
    )
    dvc(tmp_path, "repro")
    tiny = json.loads((tmp_path / "reports/bakeoff.json").read_text())["engines"]["tiny"]
    assert tiny["failed"] == 0
    assert 0 <= tiny["low"] < tiny["wer"] < min(tiny["high"], 0.4)
    assert "synthetic" in (tmp_path / "reports/bakeoff.html").read_text()
