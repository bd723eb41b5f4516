"""The small files behind `dvc metrics show` and `dvc plots show`."""

import csv
import io
from pathlib import Path

from callbench.analysis.findings import Bakeoff
from callbench.analysis.privacy.blinding import published
from callbench.files import write_json, write_text
from callbench.reports.answers import labelled
from callbench.reports.spreadsheet import as_text

# A hundredth of a point: DVC prints every digit that it is given, up to five.
DECIMALS = 4


def write_metrics(bakeoff: Bakeoff | None, folder: Path) -> None:
    """Writes metrics.json and plots/wer.csv. What was not measured is null, or an empty cell."""
    engines = published(bakeoff).engines if bakeoff else {}
    bounds = {
        name: {key: _rounded(getattr(engine, key)) for key in ("wer", "low", "high")}
        for name, engine in engines.items()
    }
    write_json(
        folder / "metrics.json",
        {
            name: bounds[name]
            | {"failed": engine.failed}
            | ({"drafted": engine.drafted} if engine.flattered else {})
            for name, engine in engines.items()
        },
    )
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["engine", "wer", "low", "high"])
    writer.writerows([as_text(labelled(n, e)), *bounds[n].values()] for n, e in engines.items())
    write_text(folder / "plots" / "wer.csv", text.getvalue())


def _rounded(rate: float | None) -> float | None:
    return None if rate is None else round(rate, DECIMALS)
