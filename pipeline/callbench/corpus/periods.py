"""A quarter's part of the call log, and the calls that its sample must avoid."""

from datetime import date

import numpy as np
import pyarrow as pa

from callbench.config.quarterly import Quarter
from callbench.config.workspace import Workspace
from callbench.corpus.manifest import SampledCall, revisions
from callbench.errors import InputError

# A long weekend. A log that has had longer gaps of its own is allowed those.
QUIET_DAYS = 4


class NoCallsError(InputError):
    """There is nothing to sample yet. The message is fit for a report."""


def of_quarter(
    log: pa.Table, workspace: Workspace, quarter: Quarter
) -> tuple[pa.Table, int, date | None]:
    """The quarter's rows, a count of those with no date, and the last day of a log cut short."""
    # A log in the quarter's own folder was exported for it, so needs no dates.
    its_own = workspace.call_log.parent == workspace.folder
    if "started_at" not in log.column_names or log["started_at"].null_count == len(log):
        if its_own:
            return log, 0, None
        raise InputError(
            f"{workspace.call_log} has no `started_at`, so the calls of {quarter} cannot be told "
            "from the rest. Add that column, or name yours in `call_log.columns.started_at`, or "
            f"put a log of that quarter alone at {workspace.folder / 'calls.csv'}."
        )
    days = log["started_at"].cast(pa.date32()).to_numpy()
    end = np.datetime64(quarter.end)
    undated = np.isnat(days)
    inside = (days >= np.datetime64(quarter.start)) & (days < end)
    if not inside.any():
        dated = days[~undated]
        raise NoCallsError(
            f"The log has no calls in {quarter}: it runs from {dated.min()} to {dated.max()}."
        )
    if its_own:
        return log.filter(inside | undated), 0, None
    busy = np.unique(days[inside])
    quiet = max([np.timedelta64(QUIET_DAYS, "D"), *np.diff(busy)])
    whole = (days >= end).any() or end - busy[-1] <= quiet
    return log.filter(inside), int(undated.sum()), None if whole else busy[-1].item()


def sampled_elsewhere(workspace: Workspace) -> list[SampledCall]:
    """Every call that the bake-off or another quarter has ever sampled."""
    folders = [workspace.bakeoff.holdout, *workspace.quarters.glob("*/sample")]
    others = (folder for folder in folders if folder != workspace.holdout)
    return [call for folder in others for manifest in revisions(folder) for call in manifest.calls]
