"""A company's calls, spoken in tones, and vendors that really transcribe them."""

import csv
import json
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from random import Random

import soundfile

from callbench.config.quarterly import Quarter, Quarterly
from callbench.config.workspace import open_workspace
from callbench.quarterly.checkup import Checkup
from tests.engines.services import Deepgram
from tests.engines.tones import RATE_HZ, WORDS, speak

LAST = Quarter.of(Quarterly(time_zone="UTC").today()) + -1
CALL_WORDS = 6
# Words that fade out of each call, which no vendor can hear.
FADED = {"landline": 0, "mobile": 2}


class Vendor(Deepgram):
    def reset(self):
        self.billed.clear()
        self.fault = lambda step, said: None
        self.drops = 0

    def __init__(self):
        super().__init__()
        self.reset()

    def accept(self, *arguments):
        job = super().accept(*arguments)
        job.channels[0] = job.words[self.drops :]
        return job


def said(call_id):
    return " ".join(Random(call_id).sample(WORDS, CALL_WORDS))


def rows_of(quarter, count, mobile_share=1 / 3, faded=0):
    """Calls from the quarter's first day to its last."""
    days = (quarter.end - quarter.start).days - 1
    rows = []
    for i in range(count):
        line = "mobile" if int((i + 1) * mobile_share) > int(i * mobile_share) else "landline"
        rows.append(
            {
                "call_id": f"{quarter}-{i:02}",
                "audio": f"calls/{quarter}-{i:02}.wav",
                "started_at": f"{quarter.start + timedelta(i * days // (count - 1))} 12:00",
                "line": line,
                "faded": FADED[line] + faded + (i % 4 == 0),
                "opted_out": "no",
            }
        )
    return rows


@dataclass
class Company:
    root: Path
    vendors: dict
    rows: list = field(default_factory=list)

    def add(self, rows):
        (self.root / "data/calls").mkdir(exist_ok=True)
        for row in rows:
            samples = speak(said(row["call_id"]))
            samples[(CALL_WORDS - row["faded"]) * RATE_HZ :] *= 0.3
            soundfile.write(self.root / "data" / row["audio"], samples, RATE_HZ)
        self.export(self.rows + rows)

    def export(self, rows, name="data/calls.csv"):
        self.rows = rows
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.root / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def configure(self, **sections):
        path = self.root / "params.yaml"
        path.write_text(json.dumps(json.loads(path.read_text()) | sections))

    def set(self, *keys, **values):
        path = self.root / "params.yaml"
        section = settings = json.loads(path.read_text())
        for key in keys:
            section = section[key]
        section.update(values)
        path.write_text(json.dumps(settings))

    def type_up(self, call_id, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{call_id}.txt").write_text(said(call_id))

    def references(self, quarter=LAST):
        """For every call of the quarter, sampled or not."""
        for row in self.rows:
            if row["call_id"].startswith(str(quarter)):
                self.type_up(row["call_id"], self.root / f"data/quarters/{quarter}/references")

    def checkup(self, quarter=LAST):
        return Checkup(open_workspace(self.root), quarter)

    def sampled(self, quarter=LAST):
        return {call.call_id for call in self.checkup(quarter).sample.calls}

    def report(self, quarter=LAST):
        return json.loads((self.root / f"reports/drift-{quarter}.json").read_text())

    def verdicts(self, quarter=LAST):
        engines = self.report(quarter)["engines"]
        return {name: (engine["verdict"], *engine["causes"]) for name, engine in engines.items()}

    def bills(self):
        return {name: vendor.billed.total() for name, vendor in self.vendors.items()}

    def files(self, *folders):
        paths = (path for folder in folders for path in (self.root / folder).rglob("*"))
        return {path: path.read_bytes() for path in paths if path.is_file()}
