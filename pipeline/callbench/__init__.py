"""Find out which speech-to-text engine to buy for your own phone calls."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from callbench.scoring.running_text import score
    from callbench.stats.intervals import wer_interval
    from callbench.text.slots import Slot, slots

__version__ = "0.1.0"
__all__ = ["Slot", "score", "slots", "wer_interval"]

# Dependencies read these as they load. A value that the user set is left alone.
_TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "PYANNOTE_METRICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
for _name, _value in _TELEMETRY_OFF.items():
    os.environ.setdefault(_name, _value)

# Loaded on first use, so that the command line starts without numpy.
_HOMES = {
    "Slot": "callbench.text.slots",
    "score": "callbench.scoring.running_text",
    "slots": "callbench.text.slots",
    "wer_interval": "callbench.stats.intervals",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'callbench' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value
