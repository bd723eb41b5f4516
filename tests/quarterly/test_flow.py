"""Whole quarters, through the flow."""

import json
import logging
import shutil
from datetime import timedelta

import pytest

from callbench.config.quarterly import Quarterly
from callbench.errors import InputError
from tests.engines.servers import Reply
from tests.quarterly.company import LAST, rows_of, said
from tests.workspaces import run_in

STEADY = {"one": ("steady",), "two": ("steady",)}
SIGNED = ("data/holdout", "data/references", "work")


def on(monkeypatch, day):
    monkeypatch.setattr(Quarterly, "today", lambda _: day)


def artifacts(prefect):
    """Newest first."""
    found = sorted(prefect.read_artifacts(), key=lambda artifact: artifact.created, reverse=True)
    return [artifact.data for artifact in found if artifact.type == "markdown"]


def test_a_swapped_model_is_model_drift_told_once_and_finished_later(
    company, check, webhook, prefect, caplog
):
    caplog.set_level(logging.DEBUG, "httpx")
    company.add(rows_of(LAST, 12))
    company.vendors["one"].drops = 2
    signed = company.files(*SIGNED)
    webhook.status = 503
    with pytest.raises(InputError, match=r"did not take the notification \(HTTP 503\)") as fault:
        check()
    assert company.report()["state"] == "awaiting references"
    assert company.verdicts() == STEADY | {"one": ("worse", "model")}
    assert company.bills() == {"one": 20, "two": 20}
    assert f"callbench annotate --quarter {LAST}" in artifacts(prefect)[0]

    webhook.status = 200
    check()
    [message] = webhook.received
    assert message["alarms"] == {"one": ["model"]}
    assert "one: Worse, through model drift" in message["text"]

    kept, published = company.files("reports", "archive-quarters"), artifacts(prefect)
    check(LAST)
    assert (company.files("reports", "archive-quarters"), artifacts(prefect)) == (kept, published)

    for call_id in company.sampled():  # beside the bake-off's, where people may well put them
        company.type_up(call_id, company.root / "data/references")
    check()
    assert company.report()["state"] == "complete"
    assert company.verdicts() == STEADY | {"one": ("worse", "model")}
    assert (company.bills(), len(webhook.received)) == ({"one": 20, "two": 20}, 1)
    assert signed.items() <= company.files(*SIGNED).items()
    assert len(company.files("data/holdout/ledger")) == 2
    assert "s3cret" not in caplog.text + str(fault.value) + str(artifacts(prefect))
    assert not any(b"s3cret" in content for content in company.files(".").values())


def test_a_degraded_channel_is_audio_drift_told_by_a_block(company, check, webhook, monkeypatch):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    monkeypatch.delenv("CALLBENCH_WEBHOOK_URL")
    block = CustomWebhookNotificationBlock(name="a", url=webhook.url, json_data={"b": "{{body}}"})
    block.save("team", overwrite=True)
    company.set("quarterly", block="custom-webhook/team")
    company.add(rows_of(LAST, 12, faded=2))
    company.references()
    webhook.status = 500
    with pytest.raises(InputError, match="did not send the notification") as fault:
        check()
    assert "s3cret" not in str(fault.value)
    webhook.status = 200
    check()
    assert company.verdicts() == dict.fromkeys(STEADY, ("worse", "audio"))
    assert ["audio drift" in message["b"] for message in webhook.received] == [True]


def test_a_changed_mix_is_no_engines_fault(company, check, webhook):
    company.add(rows_of(LAST, 24, mobile_share=0.8))
    company.set("quarterly", size=20)
    company.references()
    check()
    assert company.verdicts() == STEADY
    assert company.report()["engines"]["one"]["audio"]["measures"]["wer"]["mix"] > 0.1
    assert not webhook.received


@pytest.mark.parametrize("answered", [0, 14])
def test_an_outage_blocks_no_other_engine_and_is_never_drift(company, check, webhook, answered):
    company.add(rows_of(LAST, 12))
    company.references()
    down = company.vendors["one"]
    down.fault = lambda step, said: Reply(500) if down.billed.total() >= answered else None
    company.set("engines", "one", concurrency=1)
    company.set("quarterly", retries=2)
    check()
    assert company.verdicts() == STEADY | {"one": ("not measured",)}
    down.fault = lambda step, said: None
    check()
    assert company.verdicts() == STEADY
    assert company.bills() == {"one": 20, "two": 20}
    assert not webhook.received


def test_the_budget_covers_the_whole_quarter_and_approval_holds(company, check):
    company.add(rows_of(LAST, 12))
    company.set("quarterly", budget_usd=2)  # each vendor's 20 calls cost $1.40
    with pytest.raises(InputError, match=r"about \$2.80, and the budget is \$2.00"):
        check()
    assert company.bills() == {"one": 0, "two": 0}
    company.set("engines", "two", approved=False)
    with pytest.raises(InputError, match=r"add `approved: true` to engines\.two"):
        check()
    assert company.verdicts() == STEADY | {"two": ("not measured",)}
    company.set("engines", "two", approved=True)
    with pytest.raises(InputError, match=r"already spent about \$1.40"):
        check()
    assert company.bills() == {"one": 20, "two": 0}


def test_a_late_log_is_waited_for_and_a_missed_quarter_is_noticed(
    company, check, webhook, monkeypatch
):
    quarter = LAST + 1
    on(monkeypatch, quarter.end)
    check()
    assert company.report(quarter)["state"] == "no calls"
    assert company.report(quarter)["missed"] == [str(LAST)]
    assert company.bills() == {"one": 10, "two": 10}

    rows = rows_of(quarter, 12)
    company.add(rows[:6])
    check()
    assert not company.checkup(quarter).sample
    company.add(rows[6:])
    check()
    assert company.report(quarter)["state"] == "awaiting references"
    assert company.bills() == {"one": 20, "two": 20}
    assert [f"{LAST} was missed" in message["text"] for message in webhook.received] == [True]

    check(LAST)  # long over, and empty
    assert company.report()["state"] == "no calls"
    assert company.bills() == {"one": 20, "two": 20}


def test_a_check_that_cannot_be_made_is_told_once_and_an_empty_log_has_no_calls(
    company, check, webhook
):
    log = company.root / "data/calls.csv"
    header = log.read_text().splitlines()[0]
    log.unlink()
    company.set("sample", exclude=["opted_out"])
    for _ in range(2):
        with pytest.raises(InputError, match=r"calls\.csv"):
            check()
    [message] = webhook.received
    assert "could not be finished" in message["text"] and "calls.csv" not in message["text"]
    log.write_text(f"{header}\n")
    check()
    assert (company.report()["state"], len(webhook.received)) == ("no calls", 1)
    assert "calls.csv" not in json.dumps(company.report())


def test_a_files_engine_is_measured_only_on_new_files(company, check, cli):
    old, new = company.root / "data/incumbent", company.checkup().supplied("files")
    for row in company.rows:
        company.type_up(row["call_id"], old)
    company.configure(engines={"files": {"kind": "files", "path": "data/incumbent"}})
    assert cli("stage", "transcribe", "files").code == 0
    company.add(rows_of(LAST, 12))
    company.references()
    check()
    assert company.verdicts() == {"files": ("not measured",)}
    assert "engines/files" in company.checkup().record.reported.to_do[0]
    new.mkdir(parents=True)
    for path in old.iterdir():
        (new / path.name).write_text(path.read_text().split(" ", 2)[2])
    check()
    assert company.verdicts() == {"files": ("worse", "model")}


def test_transcribers_get_the_fresh_sample_and_a_clone_gets_everything(
    company, check, cli, tmp_path, monkeypatch
):
    from callbench.annotate.desk import Desk
    from callbench.cli.options import open_sample

    company.add(rows_of(LAST, 14))
    assert "has no sample" in cli("references", "status", "--quarter", LAST).err
    check()
    company.set("engines", "one", model="nova-2")  # too late for this quarter
    pack = tmp_path / "pack"
    exported = cli("references", "export", "--quarter", LAST, "--out", pack)
    assert "10 calls, 1 min, 10 with drafts" in exported.out
    assert f"--by NAME --quarter {LAST}" in exported.out
    company.set("quarterly", budget_usd=3)
    assert open_sample(str(LAST)).settings.budget_usd == pytest.approx(0.2)
    desk = Desk(open_sample(str(LAST)), tmp_path / "playback")
    assert {call.call_id for call in desk.board().manifest.calls} == company.sampled()
    for path in pack.rglob(f"{LAST}-*.txt"):
        path.write_text(f"{said(path.stem)} um")
    imported = cli("references", "import", pack, "--by", "A firm", "--yes", "--quarter", LAST)
    assert "Imported 10 transcripts" in imported.out
    result = cli("quarter", str(LAST).lower())
    assert (result.code, company.report()["state"]) == (0, "complete")
    assert "Steady" in result.out

    from dvc.repo import Repo

    assert cli("holdout", "archive").code == 0
    with Repo(str(company.root)) as repo:
        with repo.config.edit() as config:
            config["remote"]["team"] = {"url": str(tmp_path / "remote")}
        repo.push([f"archive-quarters/{LAST}.dvc", "archive"], remote="team")
    run_in(company.root, "git", "add", ".")
    run_in(company.root, "git", "-c", "user.name=t", "-c", "user.email=t@a.test", "commit", "-m.")
    tracked = run_in(company.root, "git", "ls-files", "*quarters/*").stdout.split()
    assert tracked == ["archive-quarters/.gitignore", f"archive-quarters/{LAST}.dvc"]
    run_in(tmp_path, "git", "clone", company.root, clone := tmp_path / "clone")
    page = (company.root / f"reports/drift-{LAST}.html").read_bytes()
    shutil.rmtree(company.root)
    company.root = clone
    monkeypatch.chdir(clone)
    with Repo(str(clone)) as repo:
        repo.pull(["archive"], remote="team")
        with pytest.raises(InputError, match="Run `dvc pull`"):
            check(LAST)
        repo.pull([f"archive-quarters/{LAST}.dvc"], remote="team")
    check(LAST)
    assert (clone / f"reports/drift-{LAST}.html").read_bytes() == page
    assert company.bills() == {"one": 20, "two": 20}


def test_a_call_whose_consent_is_withdrawn_is_sent_to_no_vendor(company, check, monkeypatch):
    company.add(rows_of(LAST, 12))
    company.set("sample", exclude=["opted_out"])
    company.set("engines", "two", approved=False)
    with pytest.raises(InputError, match="approved"):
        check()
    checkup = company.checkup()
    gone = {checkup.holdout_calls()[0].call_id, checkup.fresh_calls()[0].call_id}
    company.export([row | {"opted_out": row["call_id"] in gone} for row in company.rows])
    company.set("engines", "two", approved=True)
    on(monkeypatch, LAST.end + timedelta(200))
    check(LAST)
    assert company.bills() == {"one": 20, "two": 18}
    assert "left out: 2 calls" in json.dumps(company.report()["notes"])
    assert "run late" in json.dumps(company.report()["notes"])
