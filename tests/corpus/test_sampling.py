import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callbench.corpus import recordings
from callbench.corpus.manifest import SampledCall
from callbench.corpus.population import read_population
from callbench.corpus.sampling import allocate, split
from callbench.corpus.summary import describe
from callbench.errors import InputError
from callbench.store.s3 import Bucket
from tests.workspaces import Bench, calls, write_noise


def line(i):
    return "rare" if i < 4 else "mobile" if i % 4 else "landline"


def cells(manifest):
    return Counter(call.cell[0] for call in manifest.calls)


def test_cells_follow_traffic_above_their_minimum():
    shares = {("a",): 890, ("b",): 100, ("c",): 10}
    assert allocate(100, shares) == {("a",): 89, ("b",): 10, ("c",): 1}
    assert allocate(100, shares, minimum=3) == {("a",): 87, ("b",): 10, ("c",): 3}


@given(
    st.lists(st.integers(1, 50), min_size=1, max_size=12), st.integers(1, 200), st.integers(0, 5)
)
def test_an_allocation_uses_the_whole_size_and_never_more_than_a_cell_has(sizes, size, minimum):
    traffic = {(str(i),): count for i, count in enumerate(sizes)}
    given = allocate(size, traffic, minimum, traffic)
    assert given.total() == min(size, sum(sizes))
    assert all(given[cell] <= count for cell, count in traffic.items())


def test_row_order_does_not_matter_and_the_seed_does(tmp_path):
    rows = calls(80, line=line, started_at=lambda i: f"2026-07-{i % 9 + 1:02} 10:00")
    shuffled = random.Random(0).sample(rows, len(rows))
    drawn = [
        [(c.call_id, c.part) for c in Bench.make(tmp_path / name, log, **sample).draw().calls]
        for name, log, sample in (
            ("a", rows, {"size": 20, "strata": ["line"]}),
            ("b", shuffled, {"size": 20, "strata": ["line"]}),
            ("c", rows, {"size": 20, "strata": ["line"], "seed": 2}),
        )
    ]
    assert drawn[0] == drawn[1] != drawn[2]
    assert Counter(part for _, part in drawn[0]) == {"holdout": 16, "development": 4}


def test_calls_are_spread_over_the_days(tmp_path):
    rows = calls(100, started_at=lambda i: f"2026-07-{i % 10 + 1:02} 10:00")
    assert len({call.day for call in Bench.make(tmp_path, rows, size=10).draw().calls}) == 10


def test_a_call_on_a_quiet_day_is_no_likelier_than_any_other(tmp_path):
    rows = calls(40, started_at=lambda i: f"2026-07-{1 + (i < 4):02} 10:00")
    workspace = Bench.make(tmp_path, rows).workspace
    quiet = 0
    for seed in range(60):
        sample = workspace.settings.sample.model_copy(update={"seed": seed})
        population = read_population(workspace, sample)
        offer = population.offer(population.rows[()], 5)
        quiet += sum(next(offer).day == "2026-07-02" for _ in range(5))
    assert quiet / 300 == pytest.approx(0.1, abs=0.035)


def test_equal_cells_report_the_short_one(tmp_path):
    rows = calls(100, line=line)
    manifest = Bench.make(tmp_path, rows, size=30, strata="line", allocation="equal").draw()
    assert cells(manifest) == {"rare": 4, "mobile": 13, "landline": 13}
    assert "line=rare has 4 of the 10 calls wanted" in describe(manifest)


def test_weights_add_up_to_each_cells_traffic(tmp_path):
    manifest = Bench.make(tmp_path, calls(100, line=line), size=20, strata=["line"]).draw()
    weights = Counter()
    for call in manifest.weighted(manifest.part("holdout")):
        weights[call.strata["line"]] += call.weight
    assert weights == pytest.approx({"rare": 4, "mobile": 72, "landline": 24})


@pytest.mark.parametrize(
    ("stratum", "traffic"),
    [
        ("queue", {"Sales": 6, "billing": 3, "fraud": 2, "(blank)": 1}),
        ({"column": "queue", "top": 2}, {"Sales": 6, "billing": 3, "other": 3}),
        ({"column": "queue", "pattern": "BILL|fraud"}, {"yes": 5, "no": 7}),
        (
            {"column": "seconds", "bands": [60, 180]},
            {"under 60": 2, "60 to 180": 4, "180 and over": 6},
        ),
    ],
)
def test_each_kind_of_stratum(tmp_path, stratum, traffic):
    queues = ["Sales"] * 5 + ["SALES"] + ["billing"] * 3 + ["fraud"] * 2 + [""]
    rows = calls(12, queue=queues.__getitem__, seconds=lambda i: 30 * i)
    manifest = Bench.make(tmp_path, rows, size=4, strata=[stratum]).draw()
    assert {cell.key[0]: cell.traffic for cell in manifest.cells} == traffic


@pytest.mark.parametrize(
    ("mark", "kept"),
    [
        ("flag", {"N", "false", ""}),
        ({"column": "flag", "values": ["no"]}, {"Yes", ""}),
        ({"column": "flag", "unless": True}, {"Yes"}),
    ],
)
def test_excluded_calls_are_never_sampled(tmp_path, mark, kept):
    answers = ["Yes", "N", "false", ""]
    manifest = Bench.make(tmp_path, calls(12, flag=lambda i: answers[i % 4]), exclude=mark).draw()
    assert {answers[int(call.call_id) % 4] for call in manifest.calls} == kept


def test_no_stands_for_each_way_of_saying_it_and_a_code_only_for_itself(tmp_path):
    answers = ["nein", "0.0", "Off", "yes", "F", "T"]
    marks = [{"column": "consent", "values": ["no"]}, {"column": "consent", "values": ["T"]}]
    manifest = Bench.make(tmp_path, calls(6, consent=answers.__getitem__), exclude=marks).draw()
    assert [call.call_id for call in manifest.calls] == ["003"]


def test_a_mark_that_meets_no_call_is_pointed_out(tmp_path, capsys):
    mark = {"column": "status", "values": ["tset"]}
    Bench.make(tmp_path, calls(2, status=["live", "test"].__getitem__), exclude=mark).draw()
    assert "applies to none. Its values include: live, test." in capsys.readouterr().err


def test_a_pattern_can_search_the_start_time(tmp_path):
    rows = calls(4, started_at=lambda i: f"2026-0{7 + i % 2}-14 10:00")
    manifest = Bench.make(tmp_path, rows, strata={"column": "started_at", "pattern": "-07-"}).draw()
    assert cells(manifest) == {"yes": 2, "no": 2}


def test_marked_calls_form_a_set_apart(tmp_path):
    rows = calls(30, complaint=lambda i: "yes" if i < 6 else "")
    bench = Bench.make(tmp_path, rows, diagnostic={"column": "complaint", "size": 4})
    assert bench.draw().cells[0].traffic == 24
    assert len(bench.ids("diagnostic")) == 4
    assert max(bench.ids("diagnostic")) < "006" <= min(bench.ids() + bench.ids("development"))


def test_only_sampled_audio_is_opened(tmp_path, monkeypatch):
    opened, fetch = [], recordings._fetch
    monkeypatch.setattr(recordings, "_fetch", lambda s, t: (opened.append(s), fetch(s, t)))
    manifest = Bench.make(tmp_path, calls(50), size=5).draw()
    assert sorted(opened) == [call.source for call in manifest.calls]


def test_an_unreadable_call_is_replaced_from_its_cell(tmp_path):
    rows, sample = calls(60, line=line), {"size": 12, "strata": ["line"]}
    intact = Bench.make(tmp_path / "a", rows, **sample).draw()
    bench = Bench.make(tmp_path / "b", rows, **sample)
    gone, broken = [call.call_id for call in intact.calls if call.cell == ("mobile",)][:2]
    (bench.root / f"data/audio/{gone}.wav").unlink()
    (bench.root / f"data/audio/{broken}.wav").write_text("<html>Not found</html>")
    manifest = bench.draw()
    assert cells(manifest) == cells(intact)
    assert not {gone, broken} & {call.call_id for call in manifest.calls}
    assert manifest.left_out["unreadable"] == 2


def test_a_log_with_no_readable_audio_freezes_nothing(tmp_path):
    bench = Bench.make(tmp_path, calls(5, audio=lambda i: f"elsewhere/{i}.wav"))
    with pytest.raises(InputError, match="relative to the log"):
        bench.draw()
    assert bench.manifest is None


def test_the_two_sets_share_no_caller_and_no_recording(tmp_path):
    rows = calls(60, caller_id=lambda i: f"555-01{i // 3:02}" if i < 30 else "")
    for row in rows[30:50]:
        row["audio"] = f"audio/same{int(row['call_id']) // 2}.wav"
    manifest = Bench.make(tmp_path, rows, holdout=0.5).draw()
    holdout, development = (
        {key for call in manifest.part(part) for key in (call.caller, call.audio_sha256) if key}
        for part in ("holdout", "development")
    )
    assert not holdout & development
    assert len(manifest.part("development")) == 30


def test_repeat_callers_are_no_likelier_to_be_in_the_holdout_than_others():
    callers = [f"{n}" for n in range(2, 11) for _ in range(n)] + [None] * 46
    blank = {"day": None, "source": "", "audio": "", "duration_s": 1}
    sample = [
        SampledCall(call_id=f"{i}", cell=(f"{i % 4}",), caller=c, audio_sha256=f"#{i}", **blank)
        for i, c in enumerate(callers)
    ]
    held = [c for seed in range(200) for c in split(sample, 0.8, seed) if c.part == "holdout"]
    assert len(held) == 200 * 80
    assert sum(bool(call.caller) for call in held) / len(held) == pytest.approx(0.54, abs=0.01)


def test_the_precision_to_expect_allows_for_unequal_weights(tmp_path):
    rows = calls(150, agent=lambda i: i // 3 if i < 27 else "queue")
    plain, thin = (
        describe(Bench.make(tmp_path / name, rows, size=30, holdout=1, strata=strata).draw())
        for name, strata in (("a", []), ("b", ["agent"]))
    )
    assert "worth about" not in plain
    assert "worth about 4 calls of 30" in thin
    plain_margin, thin_margin = (
        float(re.search(r"about (\S+) points", t)[1]) for t in (plain, thin)
    )
    assert thin_margin > 2 * plain_margin


def test_withheld_numbers_are_distinct_callers(tmp_path):
    manifest = Bench.make(tmp_path, calls(120, caller_id=lambda i: "Anonymous"), size=10).draw()
    assert len({call.cluster for call in manifest.weighted(manifest.part("holdout"))}) == 8


def test_a_diallers_number_stops_the_run_until_it_is_declared(tmp_path):
    rows = calls(120, caller_id=lambda i: "0800 555 0100" if i % 2 else f"555{i:04}")
    bench = Bench.make(tmp_path, rows, size=10)
    with pytest.raises(InputError, match=r"0800 555 0100 is on 60 of 120 calls.*shared_callers"):
        bench.draw()
    bench.set("sample", shared_callers=["0800 555 0100"])
    assert len(bench.draw().part("development")) == 2


def test_a_call_id_cannot_lead_outside_the_workspace(tmp_path):
    bench = Bench.make(tmp_path, calls(1, call_id=lambda i: "../../up:é"))
    [call] = bench.draw().calls
    assert (bench.workspace.holdout / call.audio).resolve().parent.name == "audio"


@pytest.mark.parametrize("s3_address", ["moto"], indirect=True)
def test_audio_comes_from_s3_and_an_expired_object_is_passed_over(tmp_path, s3_address):
    write_noise(tmp_path / "one.wav", "one")
    Bucket(s3_address).write("day 1/0.wav", (tmp_path / "one.wav").read_bytes())
    rows = calls(2, audio=lambda i: f"{s3_address}/day 1/{i}.wav")
    assert [call.call_id for call in Bench.make(tmp_path / "a", rows).draw().calls] == ["000"]
    with pytest.raises(InputError, match="Check the bucket"):
        Bench.make(tmp_path / "b", calls(2, audio=lambda i: f"s3://typo/{i}.wav")).draw()
