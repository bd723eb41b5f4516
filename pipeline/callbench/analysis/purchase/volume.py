"""How many minutes of calls a year an engine would be paid for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from callbench.analysis.purchase.findings import Volume
from callbench.analysis.study import LogSpan, Study
from callbench.records import Call
from callbench.stats.intervals import Design, Interval

DAYS_A_YEAR = 365
# A log smaller than this, or not many times the sample, is likely a hand-made list of calls.
LEAST_LOGGED_CALLS = 1000
LEAST_LOG_MULTIPLE = 5
# Four weeks hold a billing cycle, and keep a missing weekend under a tenth of the span.
LEAST_DAYS = 28
# With this many dates, a gap of a fifth of the span comes by chance under once in twenty logs.
LEAST_DATES = 30
MOST_GAP_SHARE = 0.2


def is_whole_log(logged: int, sampled: int) -> bool:
    return logged >= max(LEAST_LOGGED_CALLS, LEAST_LOG_MULTIPLE * sampled)


def log_span(days: ArrayLike, logged: int) -> LogSpan | None:
    """From the days of the log's calls or of a random sample, if they make one unbroken period."""
    dates = np.sort(np.asarray(days, "datetime64[D]"))
    if len(dates) < LEAST_DATES or np.isnat(dates).any():
        return None
    gaps = np.diff(dates).astype(int)
    # A sample stops short of each end of the period by about one gap.
    span = max(int(gaps.sum()) + 1, round(gaps.sum() + 2 * gaps.mean()))
    if span < LEAST_DAYS or gaps.max() > MOST_GAP_SHARE * span:
        return None
    return LogSpan(logged, span)


def volume(study: Study, calls: Sequence[Call], design: Design) -> Volume:
    given = study.needs
    if minutes := given.minutes_per_year:
        return Volume(minutes_per_year=minutes, low=minutes, high=minutes)
    span = None if given.calls_per_year or study.synthetic else study.log_span
    per_year = span.calls * DAYS_A_YEAR / span.days if span else given.calls_per_year
    length: Interval | None
    if given.minutes_per_call:
        length = Interval(*[given.minutes_per_call] * 3)
    else:
        length = _mean_minutes(study, calls, design)
    yearly = [per_year * each if per_year and each is not None else None for each in length or ()]
    minutes, low, high = yearly or [None] * 3
    return Volume(
        calls_per_year=per_year,
        minutes_per_call=length.estimate if length else None,
        minutes_per_year=minutes,
        low=low,
        high=high,
        logged_calls=span.calls if span else None,
        logged_days=span.days if span else None,
        length_sampled=bool(length and not given.minutes_per_call),
    )


def _mean_minutes(study: Study, calls: Sequence[Call], design: Design) -> Interval | None:
    """Only where every call's length is known: those that happen to be may be the short ones."""
    known = {**study.durations_s, **{key: facts.duration_s for key, facts in study.audio.items()}}
    if not known or any(calls[at].call_id not in known for at in design.positions.tolist()):
        return None
    found = design.ratio([known.get(call.call_id, 0) for call in calls], np.full(len(calls), 60))
    return found if found and found.estimate else None
