"""The `screen` stage."""

from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from callbench.analysis.screen.calls import (
    Screened,
    ScreenRules,
    load_screen_rules,
    review_rows,
    review_table,
    screen_call,
)
from callbench.analysis.workers import in_workers
from callbench.audio.speech import Speech
from callbench.console import say
from callbench.errors import counted
from callbench.files import replacing
from callbench.formats.transcripts import read_transcript
from callbench.machine import uncollected
from callbench.reports.spreadsheet import write_csv
from callbench.scoring.signals import BASELINE, SIGNALS
from callbench.stages.audio import read_speech
from callbench.stages.context import Context
from callbench.stages.tables import stored_transcripts

# A row for each engine and call, with the highest score of each signal.
SIGNALS_SCHEMA = pa.schema(
    dict.fromkeys(("engine", "call_id", "part"), pa.string())
    | dict.fromkeys((*SIGNALS, BASELINE), pa.float64())
)


def run(now: Context) -> None:
    workspace, settings = now.workspace, now.workspace.settings
    rules = load_screen_rules(settings.screen, settings.scoring.locale, workspace.root)
    speech = read_speech(workspace)
    parts = {call.call_id: call.part for call in now.manifest.calls}
    heard = {engine: stored_transcripts(workspace, engine) for engine in settings.engines}
    calls = [(key, path, speech[key]) for files in heard.values() for key, path in files.items()]
    signals, flags = [], []
    with in_workers(partial(_screen, rules), calls) as results:
        for engine, files in heard.items():
            flagged = 0
            for result in islice(results, len(files)):
                call_id = result.call_id
                labels = {"engine": engine, "call_id": call_id, "part": parts[call_id]}
                signals.append({**labels, **(result.scores or {})})
                flags += [{**labels, **flag} for flag in review_rows(result)]
                flagged += bool(result.flags)
            say(f"{engine}: flagged {flagged:,} of {counted(len(files), 'call')}.")
    folder = workspace.work / "screen"
    with replacing(folder / "signals.parquet") as scratch:
        pq.write_table(pa.Table.from_pylist(signals, SIGNALS_SCHEMA), scratch)
    write_csv(review_table(flags, "engine", "part"), folder / "flags.csv")


@uncollected()
def _screen(rules: ScreenRules, call: tuple[str, Path, Speech]) -> Screened:
    call_id, path, speech = call
    return screen_call(call_id, read_transcript(path), speech, rules)
