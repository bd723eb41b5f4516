import gc
import json
import os
import socket
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest

from callbench.config.engines import FilesEngine, WhisperEngine
from callbench.engines import cluster as clustering
from callbench.engines.base import CallFailedError, Resumable, SetUpError, Stopped
from callbench.engines.cluster import Cluster
from callbench.engines.registry import make_engine
from callbench.engines.supplied import Supplied
from callbench.errors import InputError
from callbench.hashes import Hashes
from tests.engines.clusters import ROOT, machines, parcels_held, reader, until

pytest.importorskip("distributed")

CALLS = sorted((ROOT / "data" / "audio").glob("*.flac"))[:4]


@pytest.fixture(scope="module", autouse=True)
def prefect_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        patch.delenv("PREFECT_API_URL", raising=False)
        yield


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """A scheduler and two workers."""
    with machines(tmp_path_factory.mktemp("cluster")) as running:
        running.scheduler()
        running.workers(2)
        yield running


@pytest.fixture
def bare(tmp_path):
    """A scheduler of the test's own."""
    with machines(tmp_path) as running:
        running.scheduler()
        yield running


@pytest.fixture
def recording(tmp_path):
    def write(text):
        path = tmp_path / f"{text}.ulaw"
        path.write_text(text)
        return path

    return write


@contextmanager
def reading(address):
    with closing(Cluster(address, "read", reader)) as cluster:
        cluster.start()
        yield cluster


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def transcribe(model, out, *more):
    return ["transcribe", "--engine", "whisper", "--model", model, "--out", out, *more]


def test_workers_get_copies_and_build_once(pair, recording):
    paths = [recording(f"call{n}") for n in range(20)]
    with reading(pair.address) as cluster, ThreadPoolExecutor(cluster.slots) as pool:
        results = list(pool.map(cluster.run, paths, range(20)))
    assert cluster.slots == 4
    assert [(r["text"], r["arguments"]) for r in results] == [(f"CALL{n}", (n,)) for n in range(20)]
    assert all(r["path"].suffix == ".ulaw" and not r["path"].exists() for r in results)
    builds = {r["built"] for r in results}
    assert len(builds) == len({pid for pid, _ in builds})
    assert not (pair.folder / "prefect" / "prefect.db").exists()


def test_neither_this_machine_nor_the_scheduler_keeps_the_audio(pair, tmp_path):
    size, path = 500_000, tmp_path / "call.wav"
    path.write_text("x" * size)
    with reading(pair.address) as cluster:
        cluster.run(path)
        tracemalloc.start()
        try:
            for _ in range(12):
                cluster.run(path)
            gc.collect()
            assert tracemalloc.get_traced_memory()[0] < 6 * size
        finally:
            tracemalloc.stop()
        assert cluster._client.run_on_scheduler(parcels_held) <= 2


def test_a_calls_own_fault_keeps_its_kind_and_its_path(pair, recording, tmp_path):
    with reading(pair.address) as cluster:
        for path in (recording("bad"), tmp_path / "absent.wav"):
            with pytest.raises(InputError, match=f"Cannot read {path}") as refusal:
                cluster.run(path)
            assert not isinstance(refusal.value, SetUpError)
        with pytest.raises(CallFailedError, match="no words"):
            cluster.run(recording("fail"))
        with pytest.raises(SetUpError, match=r"worker tcp:.* broke down"):
            cluster.run(recording("crash"))


def test_calls_over_the_limit_of_bytes_go_one_at_a_time(pair, recording, monkeypatch):
    held, send = [], Cluster._send
    monkeypatch.setattr(Cluster, "_send", lambda c, p: held.append(c._bytes) or send(c, p))
    with reading(pair.address) as cluster, ThreadPoolExecutor(4) as pool:
        monkeypatch.setattr(clustering, "MAX_BYTES", 3)
        list(pool.map(cluster.run, [recording("word")] * 8))
    assert held == [4] * 8


def test_prefect_lists_each_call_and_learns_nothing_of_it(pair, recording, tmp_path, capsys):
    from prefect.settings import PREFECT_API_URL, PREFECT_RESULTS_PERSIST_BY_DEFAULT
    from prefect.settings import temporary_settings as settings

    port = free_port()
    api = f"http://127.0.0.1:{port}/api"

    def completed():
        try:
            runs = client.post(f"{api}/task_runs/filter").json()
        except httpx.TransportError:
            return None
        return [run["name"] for run in runs if run["state_type"] == "COMPLETED"]

    chosen = {PREFECT_API_URL: api, PREFECT_RESULTS_PERSIST_BY_DEFAULT: True}
    with settings(chosen), httpx.Client() as client:
        with reading(pair.address) as cluster:
            assert cluster.run(recording("early"))["text"] == "EARLY"
        assert "will not list the calls" in capsys.readouterr().err

        with machines(tmp_path / "server") as server:
            process = server.start(
                *("uvicorn", "--factory", "prefect.server.api.server:create_app"),
                *("--host", "127.0.0.1", "--port", port),
                PREFECT_UI_ENABLED="0",
            )
            until(lambda: process.poll() or completed() is not None)
            assert process.poll() is None, server.logs[0].read_text()
            with reading(pair.address) as cluster:
                assert cluster.run(recording("zanzibar"))["text"] == "ZANZIBAR"
                with pytest.raises(SetUpError):
                    cluster.run(recording("crash-zanzibar"))
            until(lambda: len(completed()) == 2)
            assert all(name.startswith("read") for name in completed())

    home = Path(os.environ["PREFECT_HOME"])
    kept = [p for top in (server.folder, pair.folder, home) for p in top.rglob("*") if p.is_file()]
    assert any(path.name == "prefect.db" for path in kept)
    assert not [p for p in kept if b"zanzibar" in p.read_bytes().lower() or "storage" in p.parts]


def test_results_equal_a_local_runs_with_a_worker_killed(bare, cli, whisper_tiny, tmp_path):
    victim, _ = bare.workers(2)
    here, there = tmp_path / "here", tmp_path / "there"
    assert cli(*transcribe(whisper_tiny, here, *CALLS)).code == 0

    def kill_during_a_call():
        until(lambda: list(there.glob(".store/*/*.json")))
        until(lambda: list(bare.logs[1].parent.rglob("call.flac")))
        victim.kill()
        return len(list(there.glob(".store/*/*.json")))

    with ThreadPoolExecutor(1) as pool:
        stored = pool.submit(kill_during_a_call)
        result = cli(*transcribe(whisper_tiny, there, "--cluster", bare.address, *CALLS))
    assert result.code == 0 and 0 < stored.result() < len(CALLS)

    def documents(out):
        timings = dict.fromkeys(["stored_at", "turnaround_s"])
        paths = out.glob(".store/*/*.json")
        return {p.relative_to(out): json.loads(p.read_text()) | timings for p in paths}

    assert documents(there) == documents(here) and len(documents(here)) == len(CALLS)
    assert all(d["responses"][0]["body"]["text"] for d in documents(there).values())
    # Nothing is left to do, so no cluster is needed.
    bare.processes[0].kill()
    assert cli(*transcribe(whisper_tiny, here, "--cluster", bare.address, *CALLS)).code == 0


def test_a_model_folder_that_workers_lack_is_a_set_up_error(pair, cli, tmp_path, monkeypatch):
    (tmp_path / "tuned").mkdir()
    start = Cluster.start
    monkeypatch.setattr(Cluster, "start", lambda c: ((tmp_path / "tuned").rmdir(), start(c)))
    result = cli(*transcribe(tmp_path / "tuned", tmp_path, "--cluster", pair.address, *CALLS))
    assert result.code == 2 and f"{tmp_path / 'tuned'} is missing" in result.err
    assert not list(tmp_path.rglob("*.json"))


def test_each_fault_of_a_cluster_is_a_set_up_error(bare, recording, tmp_path, monkeypatch):
    monkeypatch.setattr(clustering, "NO_WORKERS_S", 0.2)
    monkeypatch.setattr(clustering, "POLL_S", 0.05)
    with pytest.raises(SetUpError, match="no workers"), reading(bare.address):
        pass

    [worker] = bare.workers(1)
    with reading(bare.address) as cluster, ThreadPoolExecutor(1) as pool:
        under_way = pool.submit(cluster.run, recording("slow"), tmp_path / "begun")
        until((tmp_path / "begun").exists)
        worker.kill()
        with pytest.raises(SetUpError, match="no workers"):
            under_way.result()
        [worker] = bare.workers(1, preload="import callbench; callbench.__version__ = '0.0.1'")
        with pytest.raises(SetUpError, match=r"has callbench 0\.0\.1"):
            cluster.run(recording("late"))
    with pytest.raises(SetUpError, match=r"has callbench 0\.0\.1"), reading(bare.address):
        pass
    worker.kill()

    [worker] = bare.workers(1, preload="import sys; sys.modules['callbench'] = None")
    with pytest.raises(SetUpError, match="no usable callbench"), reading(bare.address):
        pass


@pytest.mark.parametrize("ending", ["stop", "scheduler dies"])
def test_a_call_under_way_does_not_hang(bare, recording, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(clustering, "CONNECT_S", 2)
    bare.workers(1)
    with reading(bare.address) as cluster, ThreadPoolExecutor(1) as pool:
        under_way = pool.submit(cluster.run, recording("slow"), tmp_path / "begun")
        until((tmp_path / "begun").exists)
        (cluster.stop if ending == "stop" else bare.processes[0].kill)()
        with pytest.raises(Stopped if ending == "stop" else SetUpError):
            under_way.result()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}", "127.0.0.1:x"])
def test_an_unreachable_scheduler_is_named(cli, tmp_path, monkeypatch, address):
    monkeypatch.setattr(clustering, "CONNECT_S", 0.2)
    address = address.format(free_port())
    result = cli(*transcribe("any", tmp_path, "--cluster", address, *CALLS))
    assert result.code == 2 and f"Cannot reach a Dask scheduler at {address}" in result.err


def test_the_missing_extra_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    result = cli(*transcribe("any", tmp_path, "--cluster", "tcp://127.0.0.1:9", *CALLS))
    assert result.code == 2 and ".[dask]" in result.err


def test_only_local_models_go_to_the_cluster(tmp_path):
    files = make_engine(FilesEngine(path="."), tmp_path, Hashes(), {}, "tcp://127.0.0.1:9")
    assert isinstance(files, Supplied)
    here, there = (
        make_engine(WhisperEngine(model="any"), tmp_path, Hashes(), {}, address)
        for address in (None, "tcp://127.0.0.1:9")
    )
    assert isinstance(there, Resumable)  # or the runner would neither stop nor close it
    assert type(here) is not type(there) and here.identity(None) == there.identity(None)


def test_the_stage_loads_no_prefect_without_a_cluster():
    code = (
        "import sys, callbench.stages.transcribe, callbench.engines.local;"
        "sys.exit(any(name in sys.modules for name in ('prefect', 'distributed')))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_screening_on_the_cluster_gives_the_same_results(pair, cli, tmp_path):
    (tmp_path / "log.csv").write_text(
        f"call_id,audio\ndemo-01,{ROOT}/data/audio/demo-01.flac\ndemo-02,log.csv\n"
    )
    screen = "screen", "--calls", tmp_path / "log.csv", "--hyp", ROOT / "data/references", "--json"
    here, there = cli(*screen), cli(*screen, "--cluster", pair.address)
    assert [bool(row["error"]) for row in json.loads(there.out)] == [False, True]
    assert there.out == here.out
