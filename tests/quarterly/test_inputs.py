"""Which calls a quarter samples, and which quarters are run."""

import shutil
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from callbench.analysis.drift.history import read_entry
from callbench.config.quarterly import Quarter, Quarterly
from callbench.corpus.holdout import amend
from callbench.errors import InputError
from callbench.formats.call_log import read_call_log
from callbench.quarterly import calendar
from callbench.quarterly.inputs import draw
from callbench.quarterly.record import read_record
from tests.quarterly.company import LAST, rows_of

FORMAT_1 = Path(__file__).parent / "format-1"


def drawn(company, quarter=LAST):
    assert draw(company.checkup(quarter), by_hand=True) is None
    return company.sampled(quarter)


def test_no_call_or_recording_is_ever_in_two_samples(company):
    earlier = company.checkup().bakeoff.call_log.parent / company.rows[0]["audio"]
    rows = rows_of(LAST, 8)
    company.add(rows + rows_of(LAST + 1, 4))
    shutil.copy(earlier, company.root / "data" / rows[0]["audio"])
    # The log has since been corrected, and a call of the bake-off now falls in this quarter.
    company.rows[1] = company.rows[1] | {"started_at": rows[3]["started_at"]}
    company.export(company.rows)
    company.set("quarterly", size=6)
    first = drawn(company)
    assert len(first) == 6
    assert first < {row["call_id"] for row in rows[1:]}

    amend(company.checkup().workspace, "Nobody speaks.", [min(first)])
    assert company.sampled() == {row["call_id"] for row in rows[1:]} - {min(first)}
    shutil.copy(company.root / f"data/calls/{min(first)}.wav", earlier.with_stem(f"{LAST + 1}-00"))
    assert drawn(company, LAST + 1) == {f"{LAST + 1}-{i:02}" for i in (1, 2, 3)}


def test_the_sample_follows_the_quarters_own_traffic(company):
    company.add(rows_of(LAST, 40, mobile_share=0.7))
    drawn(company)
    cells = {cell.key: (cell.traffic, cell.sampled) for cell in company.checkup().sample.cells}
    assert cells == {("mobile",): (28, 7), ("landline",): (12, 3)}


def test_a_quarter_runs_from_midnight_on_the_users_clocks(company):
    times = [f"{day}T{hour}" for day in (LAST.start, LAST.end) for hour in ("03:00Z", "03:00")]
    rows = [row | {"started_at": at} for row, at in zip(rows_of(LAST, 4), times, strict=True)]
    company.add(rows)
    company.set("quarterly", time_zone="America/Chicago")
    assert drawn(company) == {rows[1]["call_id"], rows[2]["call_id"]}


@pytest.mark.parametrize(
    ("written", "hour"),
    [
        ("2027-01-01T03:00:00Z", "2026-12-31 21"),
        ("2027-01-01 04:00:00+01:00", "2026-12-31 21"),
        ("1 Jan 2027 03:00 UTC", "2026-12-31 21"),
        ("1798772400", "2026-12-31 21"),
        ("2026-07-01T05:00:00Z", "2026-07-01 00"),
        ("2027-01-01T03:00:00", "2027-01-01 03"),
        ("1 Jan 2027 03:00", "2027-01-01 03"),
        ("46388.125", "2027-01-01 03"),
        (pa.scalar(1798772400, pa.timestamp("s", "Asia/Tokyo")), "2026-12-31 21"),
        (pa.scalar(1798772400, pa.timestamp("s")), "2027-01-01 03"),
    ],
)
def test_only_times_that_name_a_zone_are_moved(written, hour, tmp_path):
    log = pa.table({"call_id": ["a", "b"], "audio": ["a", "b"], "started_at": [written, None]})
    pq.write_table(log, tmp_path / "log")
    first, blank = read_call_log(tmp_path / "log", zone="America/Chicago")["started_at"].to_pylist()
    assert (f"{first:%Y-%m-%d %H}", blank) == (hour, None)


def test_a_log_without_dates_needs_one_for_the_quarter_alone(company):
    company.add(rows_of(LAST, 4))
    rows = [{k: v for k, v in row.items() if k != "started_at"} for row in company.rows]
    company.export(rows)
    with pytest.raises(InputError, match="has no `started_at`"):
        drawn(company)
    own = [row | {"audio": f"../../{row['audio']}"} for row in rows[-4:]]
    company.export(own, f"data/quarters/{LAST}/calls.csv")
    assert drawn(company) == {row["call_id"] for row in own}


def test_a_log_that_stops_early_is_sampled_only_after_a_wait_and_with_a_note(company, monkeypatch):
    company.add(rows_of(LAST, 12)[:6])
    monkeypatch.setattr(Quarterly, "today", lambda _: LAST.end.replace(day=14))
    assert "Waiting for a later export" in draw(company.checkup(), by_hand=False)
    monkeypatch.setattr(Quarterly, "today", lambda _: LAST.end.replace(day=15))
    assert draw(company.checkup(), by_hand=False) is None
    assert "The log stopped on" in company.checkup().record.notes[0]


def test_a_schedule_covers_the_quarter_that_has_just_ended(company, monkeypatch):
    def due_on(day):
        monkeypatch.setattr(Quarterly, "today", lambda _: day)
        return [checkup.quarter for checkup in calendar.due(company.checkup().bakeoff)]

    assert due_on(LAST.start) == []  # the bake-off itself covers that one
    assert due_on(LAST.end) == [LAST]
    assert due_on((LAST + 2).end) == [LAST + 2]
    assert calendar.missed(company.checkup(LAST + 2)) == [LAST, LAST + 1]


@pytest.mark.parametrize(
    ("name", "message"),
    [(LAST + 1, "is not over until"), (LAST + 9, "is not over"), ("2026Q5", "is not a quarter")],
)
def test_only_a_finished_quarter_can_be_run(company, cli, name, message):
    result = cli("quarter", name)
    assert (result.code, message in result.err) == (2, True)
    assert not (company.root / "data/quarters").exists()


def test_quarters_are_read_as_people_write_them():
    [quarter] = set(map(Quarter.parse, ("2026Q4", "2026-q4", " Q4 2026", "q4/2026")))
    assert (quarter.start, quarter.end) == (date(2026, 10, 1), date(2027, 1, 1))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"time_zone": "America/Chicgo"}, "Did you mean 'America/Chicago'"),
        ({"block": "https://hooks.test/s3cret"}, "CALLBENCH_WEBHOOK_URL"),
    ],
)
def test_a_wrong_setting_is_explained_and_no_address_is_quoted(company, cli, setting, message):
    company.set("quarterly", **setting)
    said = cli("quarter").err
    assert message in said
    assert "s3cret" not in said


def test_the_first_format_still_opens(tmp_path):
    record = read_record(FORMAT_1 / "quarter.json")
    assert (record.quarter, len(record.heard["one"].again)) == ("2026Q4", 10)
    assert record.reported.alarms == {"one": ["model"]}
    assert read_entry(FORMAT_1 / "history.json").quarter == "2026Q4"
    for text, message in (('{"version": 2}', "later callbench"), ("{", "is damaged")):
        (tmp_path / "quarter.json").write_text(text)
        with pytest.raises(InputError, match=message):
            read_record(tmp_path / "quarter.json")
