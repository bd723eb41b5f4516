"""Which quarters are due, and which were missed."""

from collections.abc import Sequence
from datetime import date

from callbench.config.quarterly import Quarter
from callbench.config.workspace import Workspace
from callbench.corpus.holdout import open_holdout
from callbench.errors import InputError, listing
from callbench.quarterly.checkup import Checkup, begun


def last_finished(bakeoff: Workspace) -> Quarter:
    return Quarter.of(bakeoff.settings.quarterly.today()) + -1


def chosen(bakeoff: Workspace, name: str | None) -> Quarter:
    """A quarter to run by hand. Half a quarter's sample would stand for the whole, for good."""
    last = last_finished(bakeoff)
    quarter = last if name is None else Quarter.parse(name)
    if quarter > last:
        raise InputError(
            f"{quarter} is not over until {quarter.end} in {bakeoff.settings.quarterly.zone}. "
            f"The last finished quarter is {last}."
        )
    return quarter


def first_due(bakeoff: Workspace) -> Quarter:
    """The first quarter that had calls to come when the holdout was drawn."""
    manifest = open_holdout(bakeoff)
    first = Quarter.of(date.fromisoformat(manifest.drawn_on))
    if days := [call.day for call in manifest.calls if call.day]:
        first = min(first, Quarter.of(date.fromisoformat(max(days))) + 1)
    # Retiring the holdout forgives no quarter that was missed before.
    earlier = (c.quarter for c in begun(bakeoff) if c.frozen.holdout_id != manifest.holdout_id)
    return min([first, *earlier])


def due(bakeoff: Workspace) -> list[Checkup]:
    """What a scheduled run looks at: each quarter that was begun, and the one that last ended."""
    quarters = {checkup.quarter for checkup in begun(bakeoff)}
    if (last := last_finished(bakeoff)) >= first_due(bakeoff):
        quarters.add(last)
    return [Checkup(bakeoff, quarter) for quarter in sorted(quarters)]


def missed(checkup: Checkup) -> list[Quarter]:
    """Earlier quarters that were due and never begun."""
    found, quarter = [], first_due(checkup.bakeoff)
    while quarter < checkup.quarter:
        if not Checkup(checkup.bakeoff, quarter).begun:
            found.append(quarter)
        quarter += 1
    return found


def missed_advice(quarters: Sequence[Quarter]) -> str:
    were = "was" if len(quarters) == 1 else "were"
    return (
        f"{listing(quarters, 4)} {were} missed. `callbench quarter {quarters[-1]}` checks that "
        "quarter's calls, with today's engines."
    )


def overdue(checkup: Checkup, since: date) -> bool:
    return (checkup.settings.today() - since).days >= checkup.settings.wait_days
