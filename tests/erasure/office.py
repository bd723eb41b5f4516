"""A workspace in which one call has been everywhere, and a search for what is left of it."""

import io
import json
import shlex
import shutil
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest
import soundfile
from dvc.repo import Repo
from dvc.stage import Stage

from callbench.cli import main
from callbench.config.workspace import open_workspace
from callbench.corpus.annotations import Segment, latest, save_version
from callbench.corpus.manifest import load_manifest
from callbench.corpus.population import digest
from callbench.errors import InputError
from tests.quarterly.company import LAST, Company, rows_of, said
from tests.workspaces import Bench, run_in

CALL, WORD, CALLER = "zq7741x", "xylophonia", "4155550199"


def callbench(*arguments):
    try:
        main(list(arguments))
    except SystemExit as stop:
        if stop.code:
            raise InputError(f"callbench {arguments} failed") from None


def in_process(executable, command, **options):
    """In place of DVC's own way to run a stage, which starts a process for each."""
    with chdir(options["cwd"]):
        callbench(*shlex.split(command)[1:])


def contents(data):
    """The bytes, and what they hold once unpacked."""
    yield data
    if data.startswith(b"PAR1"):
        yield str(pq.read_table(io.BytesIO(data)).to_pylist()).encode()
    if data.startswith(b"PK\x03\x04"):
        with ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from contents(archive.read(name))


def holds(name, data, marks):
    return any(mark in part for part in (name.encode(), *contents(data)) for mark in marks)


@dataclass
class Office:
    root: Path
    vendor: object

    @classmethod
    def furnish(cls, folder, vendor):
        root = folder / "a workspace"
        Bench.make(root, [{"call_id": "", "audio": ""}], size=6, holdout=1, strata=["line"])
        for suite in root.glob("expectations/*.json"):  # Great Expectations is slow to load
            suite.write_text(json.dumps({"name": suite.stem, "expectations": []}))
        office, company = cls(root, vendor), Company(root, {})
        rows = [row | {"caller_id": ""} for row in rows_of(LAST + -1, 6)]
        rows[1] |= {"call_id": CALL, "caller_id": CALLER}
        company.add(rows)
        paid = {"kind": "deepgram", "approved": True, "retry_wait_s": 0.001} | vendor.entry()
        company.configure(
            engines={"paid": paid, "sent": {"kind": "files", "path": "data/sent"}},
            quarterly={"time_zone": "UTC", "size": 3},
        )
        for row in rows:
            company.type_up(row["call_id"], root / "data/sent")
        (root / f"data/sent/{CALL}.txt").write_text(f"{said(CALL)} {WORD}s")
        with chdir(root):
            callbench("references", "export", "--zip", "--word")
            callbench("references", "export", "--again", "--out", "outbox/friday")
            for row in rows:
                company.type_up(row["call_id"], root / "data/references")
                text = WORD if row["call_id"] == CALL else "typing"
                draft = latest(office.workspace, row["call_id"], "first")
                typed = {"state": "editing", "by": "Ana", "segments": (Segment(text=text),)}
                save_version(office.workspace, draft.model_copy(update=typed))
            (root / "data/second-pass").mkdir()
            for place in ("references", "second-pass"):
                (root / f"data/{place}/{CALL}.txt").write_text(f"{said(CALL)} {WORD} {place}")
            (folder / "remote").mkdir()
            with (root / ".dvc/config").open("a") as config:
                config.write("    remote = team\n['remote \"team\"']\n    url = ../../remote\n")
            office.share()
            # A run that is pushed and never committed, with a correction and another run label.
            (root / f"data/references/{CALL}.txt").write_text(f"{WORD} {said(CALL)}")
            (root / f"data/references/{rows[0]['call_id']}.txt").write_text("corrected")
            callbench("holdout", "amend", "--reason", f"Call {CALL} was mistyped")
            office.dvc("reproduce")
            office.dvc("push", run_cache=True)
            company.configure(run_label="again")
            office.share()
        return office

    @property
    def workspace(self):
        return open_workspace(self.root)

    @property
    def manifest(self):
        return load_manifest(self.root / "data/holdout")

    def dvc(self, command, **options):
        """Writes dvc.lock once, since rewriting it after each stage takes half of a run."""
        ran = []
        with chdir(self.root), Repo(str(self.root)) as repo, pytest.MonkeyPatch.context() as patch:
            if command == "reproduce":
                patch.setattr(Stage, "dump", lambda stage, **_: ran.append(stage))
            result = getattr(repo, command)(**options)
            if ran:
                ran[0].dvcfile.dump_stages(ran, update_pipeline=False)
            return result

    def git(self, *arguments):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
        done = run_in(self.root, "git", *who, *arguments)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def share(self):
        self.dvc("reproduce")
        self.push()

    def push(self):
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m.")
        self.dvc("push")

    def clone(self, name, **options):
        self.git("clone", ".", self.root.with_name(name))
        clone = Office(self.root.with_name(name), self.vendor)
        clone.dvc("pull", **options)
        return clone

    def marks(self, call_id=CALL):
        """Whatever would give the call away. Ask before it is erased."""
        samples = [self.root / "data/holdout", *self.root.glob("data/quarters/*/sample")]
        [(audio, call)] = [
            (folder / call.audio, call)
            for folder in samples
            for call in load_manifest(folder).calls
            if call.call_id == call_id
        ]
        texts = [call_id, call.audio_sha256[:32]]
        if call_id == CALL:
            assert call.caller == digest(CALLER)
            texts += [WORD, call.caller]
        return [*map(str.encode, texts), soundfile.read(audio, dtype="int16")[0].tobytes()]

    def traces(self, marks, under=None):
        """Every file that has one, beside the workspace too, apart from the user's originals."""
        top = under or self.root.parent
        files = {p.relative_to(top).as_posix(): p for p in top.rglob("*") if p.is_file()}
        own = ("/data/calls", "/.git/")
        return sorted(
            name
            for name, path in files.items()
            if not any(part in str(path) for part in own) and holds(name, path.read_bytes(), marks)
        )

    def without_originals(self):
        for name in ("calls", "sent"):
            shutil.rmtree(self.root / "data" / name)
        (self.root / "data/calls.csv").unlink()

    def report(self):
        return json.loads((self.root / "reports/bakeoff.json").read_text())


def snapshot(folder):
    """Without DVC's locks and indexes, which merely opening a repository writes."""
    paths = (p for p in folder.rglob("*") if p.is_file() and p.suffix != ".lock" != p.name)
    return {
        p: p.read_bytes() for p in paths if not {"tmp", "indexes"} & {*p.relative_to(folder).parts}
    }
