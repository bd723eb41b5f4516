"""The `capture` section."""

from callbench.config.base import Section


class CaptureSet(Section):
    pass
