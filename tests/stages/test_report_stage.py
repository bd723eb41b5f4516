import re

from callbench.stages.context import context
from callbench.stages.study import log_span_of
from tests.reports.test_report import emailed
from tests.workspaces import Bench, calls, write_noise


def test_the_buyers_settings_change_nothing_but_the_report(bench, repro, cli):
    def kept():
        paths = [*bench.root.glob("work/watch/**/*.json"), *bench.root.glob("data/*/**/*.json*")]
        return {path: path.read_bytes() for path in paths if path.name != "report.json"}

    assert repro().code == cli("stage", "watch").code == 0
    before = kept()
    prices = {"good": 0.01, "god": 1}
    bench.set("report", minutes_per_year="1M", usd_per_minute=prices, requirements={"wer": "30%"})
    assert "no engine is named 'god'. Did you mean 'good'?" in repro().err
    assert bench.report()["purchase"]["costs"]["good"]["usd_per_year"] == 10_000
    assert bench.report()["purchase"]["best_passing"] == "good"

    bench.set("report", blind=True)
    assert repro().code == 0
    assert kept() == before
    assert not re.search(r'["> ](good|poor)[",<.]', emailed(bench.root / "reports"))


def test_a_workspace_estimates_its_volume_from_the_frozen_sample(tmp_path):
    rows = calls(1200, started_at=lambda i: f"2026-04-{i % 30 + 1:02}")
    bench = Bench.make(tmp_path, [row | {"audio": "one.wav"} for row in rows], size=40, holdout=1)
    write_noise(tmp_path / "data/one.wav", "one")
    bench.draw()
    with context(bench.workspace) as now:
        logged, days = log_span_of(now)
    assert logged == 1200 and 29 <= days <= 31
