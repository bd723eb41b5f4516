import pyarrow.parquet as pq
import pytest

from callbench.analysis import scores as module
from callbench.analysis.scores import read_scores, score_calls, write_scores
from callbench.analysis.tables import SCHEMAS
from callbench.errors import InputError
from callbench.files import write_json
from callbench.formats.stored import Outcome, stored_document
from callbench.text.rules import Rules
from tests.analysis.studies import calls_with, folder_of, scores_of


def test_a_call_with_no_file_a_lost_file_or_a_failure_is_all_deleted(tmp_path):
    folder = folder_of(tmp_path, {"said": "please close my account"})
    write_json(tmp_path / "failed.json", stored_document(Outcome(failure="HTTP 500"), {}))
    files = {"lost": tmp_path / "gone.txt", "failed": tmp_path / "failed.json"}
    references = dict.fromkeys(["absent", "failed", "lost"], folder / "said.txt")
    rows = score_calls(references, {"a": files}, Rules()).tables["calls"].to_pydict()
    assert rows["deletions"] == rows["ref_words"] == [4, 4, 4]
    assert rows["failure"] == ["no transcript", "HTTP 500", "no transcript"]


def test_a_failure_is_refused_as_a_reference(tmp_path):
    write_json(tmp_path / "1.json", stored_document(Outcome(failure="HTTP 500"), {}))
    with pytest.raises(InputError, match=r"1\.json records an engine's failure"):
        score_calls({"1": tmp_path / "1.json"}, {"a": {}}, Rules())


def test_the_alignment_keeps_the_original_text_and_sentence(tmp_path):
    scores = scores_of(
        tmp_path, {"007": "Hello, Zoë. Good morning!"}, {"a": {"007": "hello good warning"}}
    )
    write_scores(scores, tmp_path / "out")
    with pq.ParquetFile(tmp_path / "out/alignment.parquet") as file:
        rows = file.read().to_pydict()
    assert rows["call_id"] == ["007"] * 4
    assert rows["reference"] == ["Hello,", "Zoë.", "Good", "morning!"]
    assert rows["hypothesis"] == ["hello", None, "good", "warning"]
    assert rows["sentence"] == [0, 0, 1, 1]


def test_folders_of_single_engines_join_without_their_alignments(tmp_path):
    references, engines = calls_with([0, 0]), {"a": calls_with([1, 2]), "b": calls_with([3, None])}
    for name, texts in engines.items():
        write_scores(
            scores_of(tmp_path / name, references, {name: texts}), tmp_path / f"{name}-out"
        )
        (tmp_path / f"{name}-out/alignment.parquet").unlink()
    tables = read_scores(tmp_path / f"{name}-out" for name in engines).tables
    assert tables["calls"]["substitutions"].to_pylist() == [1, 2, 3, 0]
    assert all(table.schema == SCHEMAS[name] for name, table in tables.items())


def test_no_calls_give_empty_tables(tmp_path):
    write_scores(score_calls({}, {"a": {}}, Rules()), tmp_path)
    assert len(read_scores([tmp_path]).tables["calls"]) == 0


def test_a_damaged_table_is_named(tmp_path):
    write_scores(score_calls({}, {"a": {}}, Rules()), tmp_path)
    (tmp_path / "slots.parquet").write_text("cut off")
    with pytest.raises(InputError, match=r"slots\.parquet"):
        read_scores([tmp_path])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_several_processes_give_the_tables_that_one_does(tmp_path, monkeypatch):
    references, engines = calls_with([0] * 8), {"a": calls_with([*range(7), None])}
    alone = scores_of(tmp_path, references, engines)
    monkeypatch.setattr(module, "LEAST_BATCH_BYTES", 1)
    monkeypatch.setattr("callbench.analysis.workers.usable_cores", lambda: 2)
    together = scores_of(tmp_path, references, engines)
    write_scores(together, tmp_path / "out")
    for name, table in alone.tables.items():
        with pq.ParquetFile(tmp_path / f"out/{name}.parquet") as file:
            assert file.read().to_pylist() == table.to_pylist()


@pytest.mark.parametrize("earlier", [False, True])
def test_a_run_that_fails_leaves_the_folder_as_it_was(tmp_path, earlier):
    def run(heard):
        return scores_of(tmp_path / heard, {"1": "yes"}, {"a": {"1": heard}})

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    if earlier:
        write_scores(run("yes"), tmp_path / "out/scores")
    scores, before = run("no"), contents()
    with pytest.raises(InputError), module.saving([scores], tmp_path / "out/scores"):
        raise InputError("No usable transcript.")
    assert contents() == before


@pytest.mark.parametrize(
    ("calls", "call_bytes"), [(0, 1), (1, 10**9), (40, 400_000), (10**5, 1000)]
)
def test_batches_hold_each_call_once_and_shrink_towards_the_end(calls, call_bytes):
    call_ids = list(map(str, range(calls)))
    shares = list(module._shares(call_ids, call_bytes))
    assert [call_id for share in shares for call_id in share] == call_ids
    sizes = list(map(len, shares))
    assert sizes == sorted(sizes, reverse=True)
    assert all(size == 1 or size * call_bytes <= module.MOST_BATCH_BYTES for size in sizes)
    assert all(size == 1 or size * call_bytes <= module.LEAST_BATCH_BYTES for size in sizes[-1:])
