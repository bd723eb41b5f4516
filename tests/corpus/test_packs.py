"""Packs going out and coming back, through the command line."""

import io
import json
import shutil
import zipfile
from collections import Counter

import pytest
import soundfile
from docx import Document

from callbench.corpus import deliveries, holdout
from callbench.corpus.annotations import Segment, history, kept_file, latest
from callbench.corpus.importing import word_edits
from callbench.corpus.packs import draft_text
from callbench.corpus.passes import double_pass_calls, drafted_by
from callbench.corpus.references import sampled_files
from callbench.files import file_sha256
from callbench.formats.transcripts import parse_transcript, read_transcript
from callbench.hashes import Hashes
from tests.workspaces import HEARD, SAID, Bench, calls, run_in


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    rows = calls(12, caller_id=lambda i: f"+1415555{i:04}")
    bench = Bench.make(tmp_path_factory.mktemp("packs"), rows, size=8)
    bench.transcripts()
    for path in (bench.root / "data/references").iterdir():
        path.unlink()
    return bench.root


@pytest.fixture
def bench(drawn, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(drawn, tmp_path / "workspace"))
    return Bench(tmp_path / "workspace")


@pytest.fixture
def export(bench, cli, tmp_path):
    def run(*options, name="pack"):
        result = cli("references", "export", "--out", tmp_path / name, *options)
        assert result.code == 0, result.err
        return {path.stem: path for path in sorted((tmp_path / name).glob("*/*.[td]*"))}

    return run


@pytest.fixture
def bring(bench, cli):
    return lambda *args, by="Ann": cli("references", "import", *args, "--by", by, "--yes")


@pytest.fixture
def back(tmp_path):
    def write(name, text=SAID):
        path = tmp_path / "back" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


def correct(path, text=SAID):
    path.write_text(f"{path.read_text().splitlines()[0]}\n{text}")
    return path


def texts(bench, folder="references"):
    files = sampled_files(bench.root / "data" / folder, bench.manifest)
    return {call_id: read_transcript(path).text for call_id, path in files.items()}


def test_a_pack_is_ignored_by_git_and_holds_only_what_transcribers_need(bench, cli):
    assert cli("references", "export", "--zip").code == 0
    (path,) = (bench.root / "data/packs").iterdir()
    assert "pack" not in run_in(bench.root, "git", "status", "--short", "-uall").stdout
    with zipfile.ZipFile(path) as pack:
        files = {name: pack.read(name) for name in pack.namelist() if not name.endswith("/")}
    places = {"1-do-first": bench.ids(), "2-do-later": bench.ids("development")}
    assert set(files) == {"README.txt", "style-guide.txt"} | {
        f"{folder}/{call}.{suffix}"
        for folder, ids in places.items()
        for call in ids
        for suffix in ("wav", "txt")
    }
    for secret in (b"good", b"poor", b"415555"):
        assert not any(secret in data for data in files.values())
    audio = soundfile.info(io.BytesIO(files[f"1-do-first/{bench.ids()[0]}.wav"]))
    assert (audio.subtype, audio.frames) == ("PCM_16", 2000)


def test_packs_share_out_the_calls_and_overwrite_nothing(bench, export, cli, tmp_path):
    first = export("--calls", "3", "--no-drafts")
    assert len(first) == 3 and set(first) < set(bench.ids())
    refused = cli("references", "export", "--out", tmp_path / "pack")
    assert (refused.code, "already exists" in refused.err) == (2, True)
    assert set(export("--holdout", "--no-drafts", name="more")) == set(bench.ids()) - set(first)
    assert "--again" in cli("references", "export", "--holdout").err
    rows = json.loads(cli("references", "status", "--json").out)
    assert (rows["holdout"]["in_packs"], rows["development"]["to_do"]) == (6, 2)
    assert len(export("--again", "--no-drafts", name="all")) == 8


def test_the_file_that_macos_leaves_beside_a_record_is_no_pack(bench, export):
    export("--calls", "1", "--no-drafts")
    [record] = bench.workspace.annotations.glob("packs/*.json")
    record.with_name(f"._{record.name}").write_bytes(b"\0\5\26\7")
    assert len(export("--no-drafts", name="rest")) == 7


def test_corrected_drafts_become_references_with_their_engine_and_person(bench, export, bring):
    files = export()
    engines = {c: next(e for e in HEARD if HEARD[e] in p.read_text()) for c, p in files.items()}
    assert Counter(engines.values()) == {"good": 4, "poor": 4}
    one, two, *_ = map(correct, files.values())
    one.write_text(SAID)  # its first line is lost
    two.rename(two.with_name("final version (2).txt"))
    assert bring(one.parents[1]).code == 0
    assert texts(bench) == dict.fromkeys(files, SAID)
    assert drafted_by(bench.workspace, bench.manifest) == engines
    assert latest(bench.workspace, one.stem, "first").by == "Ann"
    assert "8 unchanged" in bring(one.parents[1]).out


def test_a_draft_typed_from_nothing_is_credited_to_no_engine(bench, export, bring):
    export()
    path = correct(export("--again", "--no-drafts", name="blank")[bench.ids()[0]])
    assert bring(path).code == 0
    assert drafted_by(bench.workspace, bench.manifest) == {}


def test_an_untouched_draft_needs_accepting_and_stays_on_the_check(bench, export, bring, cli):
    call, path = next(iter(export().items()))
    path.write_text(path.read_text().replace("please", "Please,"))
    result = bring(path)
    assert (result.code, "untouched" in result.out, texts(bench)) == (2, True, {})
    assert bring(path, "--accept", call).code == 0
    result = cli("references", "check", "--json", "--check")
    found = [(finding["call_id"], finding["kind"]) for finding in json.loads(result.out)]
    assert (result.code, found) == (1, [(call, "untouched draft")])


@pytest.mark.parametrize("options", [[], ["--word"]])
def test_a_draft_copied_among_the_references_is_never_scored(bench, export, cli, options):
    shutil.copy(export("--calls", "1", *options).popitem()[1], bench.root / "data/references")
    result = cli("stage", "references")
    assert (result.code, "is a draft" in result.err) == (2, True)


def test_the_corrected_word_copy_is_taken_over_the_draft_beside_it(bench, export, bring):
    call, path = export("--calls", "1").popitem()
    document = Document()
    document.add_paragraph(f"Caller: {SAID}")
    document.save(path.with_suffix(".docx"))
    assert bring(shutil.make_archive(path.parents[2] / "done", "zip", path.parents[1])).code == 0
    assert texts(bench) == {call: SAID}
    kept = kept_file(bench.workspace, call, latest(bench.workspace, call, "first").file)
    assert kept.read_bytes() == path.with_suffix(".docx").read_bytes()


def test_a_second_pass_starts_blank_and_never_replaces_the_first(bench, export, bring):
    firsts = export()
    bring(*map(correct, firsts.values()))
    seconds = export("--pass", "second", name="second")
    assert sorted(seconds) == double_pass_calls(bench.workspace, bench.manifest)
    assert all(len(path.read_text().strip().splitlines()) == 1 for path in seconds.values())
    one, two, *_ = seconds.values()
    correct(one, "another hearing")
    two.write_text("with no first line")
    assert "someone else" in bring(one, by="ann").out
    assert "not the first" in bring(one, "--pass", "first", by="Bob").out
    result = bring(one.parent, by="Bob")
    assert "--pass second" in result.out and "It is empty" in result.out
    assert bring(two, "--pass", "second", by="Bob").code == 0
    assert texts(bench) == dict.fromkeys(firsts, SAID)
    assert texts(bench, "second-pass") == {
        one.stem: "another hearing",
        two.stem: "with no first line",
    }
    assert latest(bench.workspace, one.stem, "second").draft.engine is None


def test_a_file_that_began_as_another_calls_is_not_guessed_at(bench, export, bring, back):
    one, two, *_ = export("--no-drafts").values()
    renamed = back(two.name, correct(one).read_text())
    joined = back(one.name, one.read_text() + "\n" + correct(two).read_text())
    result = bring(renamed, joined)
    assert "began as the file of" in result.out and "several calls" in result.out
    assert texts(bench) == {}


@pytest.mark.parametrize(("answer", "code"), [("n\n", 0), ("", 2)])
def test_nothing_is_written_until_confirmed(bench, cli, back, monkeypatch, answer, code):
    path = back(f"{bench.ids()[0]}.txt")
    before = set(bench.root.rglob("*"))
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    result = cli("references", "import", path, "--by", "Ann")
    assert (result.code, "1 new" in result.out) == (code, True)
    assert set(bench.root.rglob("*")) == before


def test_bad_files_are_named_and_the_good_ones_come_in(bench, bring, back):
    a, b, c, d, e, f = bench.ids()
    folder = back(f"{int(a)}.wav.TXT").parent
    for name in (f"{b}.docx", f"{c}.pdf", "invoice.txt", "more.zip", f"{d}.json", f"{e}.txt"):
        back(name, "not what it seems")
    back(f"again/{e}.txt", "another version")
    back(f"__MACOSX/._{f}.txt")
    result = bring(folder)
    assert "1 new, 2 held, 1 unmatched, 4 unreadable." in result.out
    assert (result.code, texts(bench)) == (2, {a: SAID})


def test_a_zip_stays_within_its_limit_and_its_folder(bench, bring, tmp_path, monkeypatch):
    call = bench.ids()[0]
    with zipfile.ZipFile(tmp_path / "done.zip", "w") as archive:
        archive.writestr(f"../../{call}.txt", SAID)
        archive.writestr(f"{call}.wav", bytes(10_000))
    monkeypatch.setattr(deliveries, "MAX_UNPACKED_BYTES", 10)
    assert "over the limit" in bring(tmp_path / "done.zip").out
    monkeypatch.setattr(deliveries, "MAX_UNPACKED_BYTES", 100)
    assert (bring(tmp_path / "done.zip").code, texts(bench)) == (0, {call: SAID})


def test_a_change_is_shown_and_earlier_versions_are_kept(bench, bring, back):
    call = bench.ids()[0]
    (bench.root / f"data/references/{call}.txt").write_text(HEARD["good"])
    first = back(f"{call}.txt")
    assert "send the new [-cart-] {+card+} to my home" in bring(first).out
    bring(back(f"later/{call}.txt", "cancel the card"), by="Bob")
    versions = history(bench.workspace, call, "first")
    assert [(v.by, v.segments[0].text) for v in versions] == [
        *((None, HEARD["good"]), ("Ann", SAID), ("Bob", "cancel the card"))
    ]
    assert "would undo the corrections" in bring(first).out
    assert texts(bench) == {call: "cancel the card"}


def test_a_frozen_reference_changes_only_by_an_amendment(bench, bring, back):
    bench.transcripts()
    files = sampled_files(bench.workspace.references, bench.manifest)
    hashes = {call_id: file_sha256(path) for call_id, path in files.items()}
    holdout.freeze_references(bench.workspace, bench.manifest, hashes)
    frozen, free = bench.ids()[0], bench.ids("development")[0]
    paths = [back(f"{call}.txt", "cancel the card") for call in (frozen, free)]
    assert "1 changed, 1 held" in bring(*paths).out
    assert (texts(bench)[frozen], bench.manifest.changes) == (SAID, ())
    assert bring(*paths, "--reason", "misheard").code == 0
    assert [change.reason for change in bench.manifest.changes] == ["misheard"]
    files = sampled_files(bench.workspace.references, bench.manifest)
    holdout.verify(bench.workspace, bench.manifest, files, Hashes())
    assert texts(bench)[frozen] == "cancel the card"


def test_channels_and_times_survive_the_trip_as_text(bench, bring, back):
    draft = [
        Segment(text="9:40 then", channel=1, speaker="spk_0", start_s=59.96, end_s=3700.2),
        Segment(text="[noise] yes", channel=0, speaker="spk_1", start_s=61, end_s=62),
    ]
    text, (one, two, *_) = draft_text(draft), bench.ids()
    assert "spk" not in text and parse_transcript(text, ".txt", "").text == "9:40 then [noise] yes"
    bring(back(f"{one}.txt", text), back(f"{two}.txt", f"{text}Voice: dinner!"))
    files = sampled_files(bench.workspace.references, bench.manifest)
    turns = {(t.channel, t.start_s, t.end_s) for t in read_transcript(files[one]).turns}
    assert turns == {(1, 60, 3700.2), (0, 61, 62)}
    assert read_transcript(files[two]).channels == []


def test_a_line_added_without_a_time_stays_where_it_was_typed(bench, bring, back):
    lines = ["[00:05.0] Channel 1: cancel it?", "Channel 2: no", "[00:09.0] Channel 1: fine"]
    bring(back(f"{bench.ids()[0]}.txt", "\n".join(lines)))
    assert texts(bench) == {bench.ids()[0]: "cancel it? no fine"}


def test_edits_are_marked_among_their_neighbours():
    assert word_edits("a b c d e f g h i", "x a b c d e y z i") == [
        *("{+x+} a b c", "c d e [-f g h-] {+y z+} i")
    ]


def test_the_pipeline_mentions_findings_without_quoting_or_stopping(bench, cli):
    bench.transcripts()
    call = bench.ids()[0]
    (bench.root / f"data/references/{call}.txt").write_text(f"{SAID} [parrot]")
    result = cli("stage", "check")
    assert (result.code, "unknown tag 1" in result.err, "parrot" in result.err) == (0, True, False)
    assert 'turn 1, word 11: unknown tag: "[parrot]"' in cli("references", "check").out
    with (bench.root / "style-guide.md").open("a") as guide:
        guide.write("| `[parrot]` | the office bird |\n")
    assert cli("references", "check", "--check").code == 0
