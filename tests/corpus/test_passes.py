from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from callbench.corpus import annotations, archive, holdout
from callbench.corpus.annotations import (
    ConflictError,
    Draft,
    Segment,
    Version,
    history,
    keep_file,
    kept_file,
    latest,
    save_version,
    to_transcript,
)
from callbench.corpus.finishing import FrozenError, finish
from callbench.corpus.passes import double_pass_calls, double_passes, drafted_by
from callbench.corpus.references import sampled_files
from callbench.errors import InputError
from callbench.files import file_sha256
from callbench.formats.transcripts import read_transcript
from callbench.hashes import Hashes
from tests.workspaces import SAID, Bench, calls


@pytest.fixture
def bench(tmp_path):
    bench = Bench.make(tmp_path, calls(12), size=6)
    bench.draw()
    return bench


def typed(bench, call_id, text, stage="first", by="Ann", **fields):
    last = latest(bench.workspace, call_id, stage)
    fields = {"segments": (Segment(text=text),), "revision": last.revision if last else 0} | fields
    return Version(call_id=call_id, stage=stage, state="editing", source="page", by=by, **fields)


def references(bench):
    return sampled_files(bench.workspace.references, bench.manifest)


def freeze(bench):
    hashes = {call_id: file_sha256(path) for call_id, path in references(bench).items()}
    holdout.freeze_references(bench.workspace, bench.manifest, hashes)


def verify(bench):
    holdout.verify(bench.workspace, bench.manifest, references(bench), Hashes())


def test_unfinished_work_is_no_reference(bench):
    call = bench.ids()[0]
    save_version(bench.workspace, typed(bench, call, "hello"))
    assert references(bench) == {}
    finish(bench.workspace, [typed(bench, call, "hello there")])
    assert read_transcript(references(bench)[call]).text == "hello there"


def test_a_save_from_an_older_version_is_refused(bench):
    call = bench.ids()[0]
    mine, theirs = typed(bench, call, "mine"), typed(bench, call, "theirs", by="Bo")
    save_version(bench.workspace, theirs)
    with pytest.raises(ConflictError, match="Bo has saved"):
        save_version(bench.workspace, mine)
    with pytest.raises(ConflictError):
        finish(bench.workspace, [mine])
    assert latest(bench.workspace, call, "first").segments[0].text == "theirs"


def test_only_one_persons_typing_in_one_sitting_shares_a_version(bench, monkeypatch):
    call = bench.ids()[0]
    for text, by in [("a", "Ann"), ("ab", "Ann"), ("abc", "Bo")]:
        save_version(bench.workspace, typed(bench, call, text, by=by, spent_s=2))
    monkeypatch.setattr(annotations, "SITTING", timedelta(0))
    save_version(bench.workspace, typed(bench, call, "abcd", by="Bo", spent_s=1))
    kept = [(v.by, v.segments[0].text, v.spent_s) for v in history(bench.workspace, call, "first")]
    assert kept == [("Ann", "ab", 4), ("Bo", "abc", 2), ("Bo", "abcd", 1)]


_TRAPS = ["Agent: hi", "{ a / b }", "(uh)", "<o>", ";; x", "[00:01]", "WEBVTT", '"}', "\x00\x1b[0m"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text() | st.sampled_from(_TRAPS), max_size=4),
    st.sampled_from([[None], [0], [1], [0, 1]]),
)
def test_a_reference_reads_back_as_typed(bench, texts, channels):
    call = bench.ids()[0]
    segments = tuple(
        Segment(text=t, channel=channels[i % len(channels)], speaker="A b", start_s=i, end_s=i + 2)
        for i, t in enumerate(texts)
    )
    finish(bench.workspace, [typed(bench, call, "", segments=segments)])
    assert list(read_transcript(references(bench)[call]).turns) == to_transcript(segments).turns


@pytest.mark.parametrize("call_id", ["a/b", ".hidden", "README", "é 1%20", "x.wav", "звонок/" * 8])
def test_any_call_id_finds_its_reference(tmp_path, call_id):
    bench = Bench.make(tmp_path, [{"call_id": call_id, "audio": "audio/1.wav"}], size=1)
    bench.draw()
    finish(bench.workspace, [typed(bench, call_id, "hello")])
    assert list(references(bench)) == [call_id]


def test_a_replaced_reference_is_kept_byte_for_byte(bench):
    bench.transcripts()
    call = bench.ids()[0]
    finish(bench.workspace, [typed(bench, call, "new words")])
    old, new = history(bench.workspace, call, "first")
    assert kept_file(bench.workspace, call, old.file).read_text() == SAID
    assert (old.segments[0].text, new.segments[0].text) == (SAID, "new words")
    assert references(bench)[call].name == f"{call}.json"


def test_a_frozen_reference_changes_only_by_an_amendment_of_its_own(bench):
    bench.transcripts()
    freeze(bench)
    call, other = bench.ids()[:2]
    finish(bench.workspace, [typed(bench, call, SAID)])
    with pytest.raises(FrozenError):
        finish(bench.workspace, [typed(bench, call, "new words")])
    verify(bench)
    assert not bench.manifest.changes

    references(bench)[other].write_text("changed on the quiet")
    finish(bench.workspace, [typed(bench, call, "new words")], "a misheard word")
    assert [change.reason for change in bench.manifest.changes] == ["a misheard word"]
    with pytest.raises(InputError, match=f"1 file changed: .*{other}.txt"):
        verify(bench)


def test_one_person_cannot_make_both_passes(bench):
    call = bench.ids()[0]
    finish(bench.workspace, [typed(bench, call, "one", by="Ann Lee")])
    with pytest.raises(InputError, match="someone else"):
        finish(bench.workspace, [typed(bench, call, "two", "second", by="ann  lee")])


def test_the_double_passes_are_those_from_before_adjudication(bench):
    bench.transcripts()
    workspace, (call, dropped_in) = bench.workspace, bench.ids()[:2]
    finish(workspace, [typed(bench, call, "second", "second")])
    (workspace.second_pass / f"{dropped_in}.txt").write_text("from a file")

    def texts():
        pairs = double_passes(workspace, bench.manifest)
        return {c: [read_transcript(path).text for path in pair] for c, pair in pairs.items()}

    before = texts()
    assert before == {call: [SAID, "second"], dropped_in: [SAID, "from a file"]}
    pair = double_passes(workspace, bench.manifest)[call]
    compared = tuple(keep_file(workspace, call, path) for path in pair)
    finish(workspace, [typed(bench, call, "settled", "adjudication", compared=compared)])
    assert read_transcript(references(bench)[call]).text == "settled"
    assert texts() == before


def test_double_pass_calls_are_stratified_and_outlast_changes_to_the_holdout(tmp_path):
    rows = calls(120, line=lambda i: "mobile" if i % 3 else "landline")
    bench = Bench.make(tmp_path, rows, size=60, strata=["line"])
    chosen = double_pass_calls(bench.workspace, bench.draw())
    assert set(chosen) <= set(bench.ids())
    assert Counter(int(call) % 3 > 0 for call in chosen) == {True: 4, False: 2}

    amended = double_pass_calls(bench.workspace, holdout.amend(bench.workspace, "why", chosen[:1]))
    assert set(chosen[1:]) < set(amended) and chosen[0] not in amended
    assert Counter(int(call) % 3 > 0 for call in amended) == {True: 4, False: 2}
    extended = double_pass_calls(bench.workspace, holdout.extend(bench.workspace, "why", 21))
    assert set(amended) < set(extended) and len(extended) == 9


def test_the_references_cannot_be_their_own_second_pass(bench):
    bench.set("annotation", double_pass={"folder": "data/./references"})
    with pytest.raises(InputError, match="folder of their own"):
        double_passes(bench.workspace, bench.manifest)


def test_a_small_sample_still_has_five_double_pass_calls(bench):
    assert len(double_pass_calls(bench.workspace, bench.manifest)) == 5


def test_the_declared_engine_covers_only_references_that_came_as_files(bench):
    drafted, blank, filed, unfinished = bench.ids()[:4]
    finish(bench.workspace, [typed(bench, drafted, "a", draft=Draft(engine="poor"))])
    finish(bench.workspace, [typed(bench, blank, "b")])
    save_version(bench.workspace, typed(bench, unfinished, "c", draft=Draft(engine="poor")))
    (bench.workspace.references / f"{filed}.txt").write_text("d")
    assert drafted_by(bench.workspace, bench.manifest) == {drafted: "poor"}
    bench.set("annotation", references_from="good")
    assert drafted_by(bench.workspace, bench.manifest) == {drafted: "poor", filed: "good"}
    bench.set("annotation", references_from="god")
    with pytest.raises(InputError, match="Did you mean 'good'"):
        drafted_by(bench.workspace, bench.manifest)


def test_unfinished_work_makes_the_archive_stale(bench, cli, monkeypatch):
    bench.transcripts()
    monkeypatch.chdir(bench.root)
    fingerprints = set()
    for text in ("half", "half done"):
        save_version(bench.workspace, typed(bench, bench.ids()[0], text))
        cli("stage", "watch")
        fingerprints.add(Hashes().tree(bench.workspace.work / "watch"))
    assert len(fingerprints) == 2


def test_human_work_is_restored_from_the_archive(bench):
    workspace, call = bench.workspace, bench.ids()[0]
    finish(workspace, [typed(bench, call, "second", "second")])
    archive.save(workspace, bench.manifest, Hashes())
    lost = [*workspace.annotations.rglob("*.json"), *workspace.second_pass.iterdir()]
    for path in lost:
        path.unlink()
    archive.restore(workspace)
    assert len(lost) == 2 and all(path.exists() for path in lost)
