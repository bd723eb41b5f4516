import json
import shutil
from contextlib import chdir

import pytest

from callbench.store import journal
from tests.engines.servers import KEY
from tests.erasure.office import Office, in_process
from tests.quarterly.company import Vendor
from tests.workspaces import Bench


def _prepare(patch, folder):
    patch.setenv("DEEPGRAM_API_KEY", KEY)
    patch.setenv("DVC_SITE_CACHE_DIR", str(folder / "indexes"))
    patch.setattr(journal, "RESERVE_BYTES", 1000)
    patch.setattr("os.fsync", lambda _: None)
    patch.setattr("dvc.stage.run._run", in_process)


@pytest.fixture(scope="session")
def furnished(tmp_path_factory):
    folder, vendor = tmp_path_factory.mktemp("office"), Vendor()
    with pytest.MonkeyPatch.context() as patch, chdir(folder):
        _prepare(patch, folder)
        office = Office.furnish(folder, vendor)
    yield office
    vendor.stop()


@pytest.fixture
def office(furnished, tmp_path, monkeypatch):
    """A bake-off that has been drafted, sent out, scored twice, committed and pushed."""
    shutil.copytree(furnished.root.parent, tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "indexes")
    _prepare(monkeypatch, tmp_path)
    furnished.vendor.reset()
    office = Office(tmp_path / furnished.root.name, furnished.vendor)
    monkeypatch.chdir(office.root)
    return office


@pytest.fixture
def bench(tmp_path, monkeypatch):
    def make(rows, **sample):
        bench = Bench.make(tmp_path / "w", rows, **{"size": len(rows), "holdout": 1} | sample)
        for suite in bench.root.glob("expectations/*.json"):
            suite.write_text(json.dumps({"name": suite.stem, "expectations": []}))
        monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "indexes"))
        monkeypatch.chdir(bench.root)
        return bench

    return make
