"""How quickly, cheaply and smoothly an engine delivered its transcripts."""

from collections.abc import Sequence

import numpy as np

from callbench.analysis.findings import Service
from callbench.analysis.study import EngineInfo
from callbench.records import Call

# In a sample of the usual size, a further tail than this would be one or two calls.
SLOW_QUANTILE = 0.9
_LOCAL_KINDS = ("whisper", "whisperx")


def service(engine: EngineInfo, calls: Sequence[Call]) -> Service:
    """A failed call has no turnaround, and an unknown charge, so it counts in neither."""
    deliveries = engine.deliveries
    sent = [(deliveries[c.call_id], c.weight) for c in calls if c.call_id in deliveries]
    finished = [(one, weight) for one, weight in sent if not one.failed]
    timed = [(one.turnaround_s, w) for one, w in finished if one.turnaround_s is not None]
    median_s = slow_s = None
    if timed:
        times_s, weights = zip(*timed, strict=True)
        median_s, slow_s = np.quantile(
            times_s, (0.5, SLOW_QUANTILE), weights=weights, method="inverted_cdf"
        ).tolist()
    usd = sum((one.cost_usd or 0) * weight for one, weight in finished)
    minutes = (
        sum(one.duration_s * weight for one, weight in finished if one.cost_usd is not None) / 60
    )
    tries = [one.attempts for one, _ in finished if one.attempts is not None]
    heard_s = sum(one.duration_s * w for one, w in finished if one.turnaround_s is not None)
    local = heard_s and engine.settings.get("kind") in _LOCAL_KINDS
    return Service(
        median_turnaround_s=median_s,
        slow_turnaround_s=slow_s,
        usd_per_minute=round(usd / minutes, 9) if minutes else None,
        mended=sum(count > 1 for count in tries) if tries else None,
        compressed=sum(one.adapted == "compressed" for one, _ in sent),
        split=sum(one.adapted == "split" for one, _ in sent),
        computing_share=sum(s * w for s, w in timed) / heard_s if local else None,
    )
