"""A finished bake-off between two loopback vendors, a real Prefect server and a webhook."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import chdir, redirect_stderr, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from pathlib import Path

import httpx
import pytest

from callbench.cli import main
from callbench.quarterly import running
from callbench.store import journal
from tests.engines.servers import KEY
from tests.engines.vendor_rig import wait_for
from tests.quarterly.company import LAST, Company, Vendor, rows_of
from tests.workspaces import Bench


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """The environment that points Prefect at it."""
    home = tmp_path_factory.mktemp("prefect")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    api = f"http://127.0.0.1:{port}/api"
    environment = {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": api,
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_RUNNER_POLL_FREQUENCY": "1",
        # Other processes meet a closed port on their way out.
        **dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), "http://127.0.0.1:9"),
        "no_proxy": "127.0.0.1,localhost",
    }
    app = ["--factory", "prefect.server.api.server:create_app", "--port", str(port)]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "uvicorn", *app],
            env=os.environ | environment,
            stdout=log,
            stderr=log,
        )

    def up():
        assert server.poll() is None, (home / "log").read_text()
        with suppress(httpx.HTTPError):
            return httpx.get(f"{api}/health", trust_env=False).is_success

    try:
        wait_for(up, 240)
        yield environment
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all()
        EventsWorker.drain_all()
    finally:
        server.kill()
        server.wait()


def stages_here(root, arguments, **_):
    """What `dvc repro` would run, without a process for each stage."""
    said, code = StringIO(), 0
    targets = [word.split("@") for word in arguments[1:] if not word.startswith("-")]
    with chdir(root), redirect_stderr(said):
        for stage in [["sample"], ["watch"], *targets]:
            with pytest.raises(SystemExit) as stop:
                main(["stage", *stage])
            if code := stop.value.code:
                break
    return subprocess.CompletedProcess(arguments, code, said.getvalue())


@pytest.fixture(scope="session")
def signed(tmp_path_factory):
    """Twelve calls of the quarter before last: ten in the holdout, two for development."""
    vendors = {"one": Vendor(), "two": Vendor()}
    root = tmp_path_factory.mktemp("signed") / "a workspace"
    bench = Bench.make(root, [{"call_id": "", "audio": ""}], size=12, strata=["line"])
    for suite in root.glob("expectations/*.json"):  # Great Expectations is slow to load
        suite.write_text(json.dumps({"name": suite.stem, "expectations": []}))
    company = Company(root, vendors)
    company.add(rows_of(LAST + -1, 12))
    for call in bench.draw().calls:
        company.type_up(call.call_id, root / "data/references")
    entry = {"kind": "deepgram", "approved": True, "retry_wait_s": 0.001, "usd_per_minute": 0.6}
    company.configure(
        engines={name: entry | vendor.entry() for name, vendor in vendors.items()},
        quarterly={"time_zone": "UTC", "retries": 1, "retry_wait_s": 0},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEEPGRAM_API_KEY", KEY)
        patch.setattr(journal, "RESERVE_BYTES", 1000)
        stages = [f"{stage}@{name}" for stage in ("transcribe", "score") for name in vendors]
        done = stages_here(root, ["repro", "references", "audio", *stages])
    assert done.returncode == 0, done.stdout
    yield company
    for vendor in vendors.values():
        vendor.stop()


@pytest.fixture
def company(signed, tmp_path, monkeypatch):
    root = Path(shutil.copytree(signed.root, tmp_path / "a workspace"))
    for vendor in signed.vendors.values():
        vendor.reset()
    monkeypatch.chdir(root)
    monkeypatch.setenv("DEEPGRAM_API_KEY", KEY)
    monkeypatch.delenv("CALLBENCH_WEBHOOK_URL", raising=False)
    monkeypatch.setattr(journal, "RESERVE_BYTES", 1000)
    return Company(root, signed.vendors, list(signed.rows))


@pytest.fixture
def prefect(prefect_server, monkeypatch):
    """A client of the server, which this process and its children now use."""
    for name, value in prefect_server.items():
        monkeypatch.setenv(name, value)
    from prefect import get_client
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with (
        temporary_settings({PREFECT_API_URL: prefect_server["PREFECT_API_URL"]}),
        get_client(sync_client=True) as client,
    ):
        yield client


@pytest.fixture
def check(company, prefect, monkeypatch):
    """Runs the flow as the schedule does, or for one quarter by hand."""
    from callbench.quarterly.flow import quarterly

    monkeypatch.setattr(running, "run_dvc", stages_here)
    return lambda quarter=None: quarterly(str(company.root), quarter and str(quarter))


@pytest.fixture
def webhook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.received.append(body)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.received, server.status = [], 200
    server.url = f"http://127.0.0.1:{server.server_port}/hooks/s3cret"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("CALLBENCH_WEBHOOK_URL", server.url)
    yield server
    server.shutdown()
    server.server_close()
