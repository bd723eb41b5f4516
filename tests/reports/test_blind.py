import json
import re
from dataclasses import dataclass, replace

from callbench.analysis.privacy.blinding import letters, published
from callbench.analysis.study import Delivery, EngineInfo, Needs
from callbench.records import Call, Change
from callbench.reports.answers import answers
from callbench.reports.bakeoff import write_report
from callbench.reports.metrics import write_metrics
from callbench.reports.summary import summary
from tests.analysis.studies import contest
from tests.reports.test_report import GOOD, POOR, emailed, rows_of

IDS = [f"c{n:02}" for n in range(20)]


def blind(root, study=None, **errors):
    return contest(root, {"shown_as": letters(errors, "secret")} | (study or {}), **errors)


def test_nothing_that_is_sent_tells_the_engines_apart(tmp_path):
    sent = dict.fromkeys(IDS, Delivery(False, 60, 7.7, 0.0043, 2, "split"))
    study = {
        "engines": {
            "zenith": EngineInfo({"kind": "deepgram"}, deliveries=sent),
            "zenith_mono": EngineInfo({"kind": "deepgram", "treatment": "mono"}),
            "acme": EngineInfo({"model": "openai/whisper-base"}),
        },
        "needs": Needs(
            minutes_per_year=10_000,
            advertised_wer={"acme": 0.0271},
            limits={"wer": 0.3, "usd_per_minute": 0.001},
        ),
        "changes": [Change("2027-01-04", "amend", "acme failed", "dropped 1 call")],
        "withdrawn_engines": ["oldco"],
        "notes": ["acme: 1 transcript with no reference, and so not scored."],
        "provenance": {"Run label": "acme trial"},
        "drafted_by": dict.fromkeys(IDS, "acme"),
    }
    bakeoff = blind(tmp_path, study, zenith=GOOD, zenith_mono=POOR, acme=POOR)
    write_report(replace(bakeoff, shown_as={}), tmp_path / "out")
    write_report(bakeoff, tmp_path / "out")
    write_metrics(bakeoff, tmp_path / "out")
    text = emailed(tmp_path / "out") + summary(bakeoff)
    telling = r"zenith|acme|oldco|deepgram|whisper|mono\b|0\.0043\b|0\.0271\b|\b7\.7 s|drafted ref"
    assert not re.findall(telling, text)
    assert bakeoff.engines["acme"].settings_sha256[:16] not in text
    assert (
        "Your limit on price rules out 1 of them" in text
        and "may not meet your requirements" in text
    )
    key = {row["shown_as"]: row["engine"] for row in rows_of(tmp_path / "out/review/key.csv")}
    found = json.loads((tmp_path / "out/bakeoff.json").read_text("utf-8"))
    assert {key[letter]: e["wer"] for letter, e in found["engines"].items()} == {
        name: bakeoff.engines[name].wer for name in ("zenith", "acme")
    }

    write_report(replace(bakeoff, shown_as={}, review={}), tmp_path / "out")
    assert not (tmp_path / "out/review/key.csv").exists()


def test_an_engine_named_like_a_word_or_a_group_renames_neither(tmp_path):
    calls = [Call(call_id, {"line": "garden"}) for call_id in IDS]
    shown = published(blind(tmp_path, {"calls": calls}, garden=GOOD, winner=POOR, invented=POOR))
    assert shown.verdict.outcome == "winner" and shown.verdict.winner.startswith("Engine ")
    (group,) = shown.breakdowns[0].groups
    assert group.label == "garden" and list(group.wer) == shown.verdict.ranking
    assert "invented" in shown.engines[shown.verdict.winner].failure_kinds


def test_a_new_sections_findings_are_renamed_and_put_in_order_of_rank(tmp_path):
    @dataclass(frozen=True)
    class New:
        engines: dict
        best: str

    bakeoff = replace(blind(tmp_path, a=POOR, b=GOOD), inject={"x": New({"a": 1, "b": 2}, "b")})
    a, b = bakeoff.shown_as["a"], bakeoff.shown_as["b"]
    found = published(bakeoff).inject["x"]
    assert (list(found.engines.items()), found.best) == ([(b, 2), (a, 1)], b)


def test_a_lead_that_may_rest_on_drafts_is_still_said_to(tmp_path):
    bakeoff = blind(tmp_path, {"drafted_by": dict.fromkeys(IDS, "a")}, a=GOOD, b=POOR)
    assert f"{bakeoff.shown_as['a']} leads, but on references that it drafted" in summary(bakeoff)


def test_the_letters_follow_neither_the_alphabet_nor_the_settings():
    assert len({letters("abc", str(secret))["a"] for secret in range(20)}) == 3
    assert letters("abc", "s") == letters("cba", "s")
    assert len(set(letters(map(str, range(60)), "s").values())) == 60


def test_costs_and_shared_results_stay_but_are_tied_to_no_letter(tmp_path):
    def shown(**prices):
        limits = {"usd_per_year": 5000}
        needs = Needs(minutes_per_year=100_000, usd_per_minute=prices, limits=limits)
        return blind(tmp_path, {"needs": needs}, a=GOOD, b=POOR)

    bakeoff = shown(a=0.031, b=0.012)
    said = answers(published(bakeoff))
    assert said.cost.short == "$1,200 to $3,100 a year"
    assert set(published(bakeoff).purchase.results.values()) == {"passes"}
    write_report(bakeoff, tmp_path / "one")
    write_report(shown(a=0.012, b=0.031), tmp_path / "other")
    assert emailed(tmp_path / "one") == emailed(tmp_path / "other")
    assert published(shown(a=0.06, b=0.07)).purchase.choice is None
