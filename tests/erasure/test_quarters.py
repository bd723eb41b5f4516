"""Erasing calls that a quarter has heard."""

import subprocess

from callbench.quarterly import hearing, inputs, keeping, reporting, running
from tests.erasure.office import CALL, Office, callbench
from tests.quarterly.company import LAST, Company, rows_of


def check(company):
    """The flow's steps, without Prefect."""
    checkup = company.checkup()
    keeping.restore_all(checkup.bakeoff)
    inputs.draw(checkup, by_hand=True)
    inputs.refresh(checkup)
    engines = hearing.pending(checkup, by_hand=True)
    running.lay_out(checkup, engines)
    running.reproduce(checkup, "audio")
    for name in engines:
        hearing.transcribe(checkup, name)
    reporting.write_report(checkup, scored=True)
    keeping.keep(checkup)


def test_a_quarter_forgets_its_own_calls_and_the_holdouts(office, cli, monkeypatch):
    def run_dvc(root, arguments, **_):
        Office(root, None).dvc("reproduce", targets=arguments[2:], run_cache=False)
        return subprocess.CompletedProcess(arguments, 0)

    monkeypatch.setattr(running, "run_dvc", run_dvc)
    company = Company(office.root, {})
    company.add(rows_of(LAST, 3))
    company.references()
    for call_id in (CALL, *(row["call_id"] for row in company.rows)):
        company.type_up(call_id, company.checkup().supplied("sent"))
    check(company)
    office.share()
    fresh = min(company.sampled())
    marks = [*office.marks(), *office.marks(fresh)]
    assert any("archive-quarters" in name for name in office.traces(marks))
    office.vendor.reset()

    done = cli("forget", CALL, fresh)
    assert done.code == 0, done.err
    assert office.traces(marks) == []
    # A quarter's archive is whole on the remote even before the next push.
    office.git("add", ".")
    office.git("commit", "-m.")
    office.git("clone", ".", "../clone")
    clone = Office(office.root.with_name("clone"), None)
    clone.dvc("pull", targets=[f"archive-quarters/{LAST}.dvc"])
    assert len(list(clone.root.glob("archive-quarters/*/sample/audio/*"))) == 2

    check(company)
    callbench("holdout", "show", "--quarter", str(LAST))
    checkup = company.checkup()
    assert (len(checkup.holdout_calls()), len(checkup.fresh_calls())) == (5, 2)
    assert checkup.record.reported.state == "complete"
    assert not office.vendor.billed
    assert office.traces(marks) == []
