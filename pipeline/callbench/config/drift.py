"""The `drift` section."""

from callbench.config.base import Section


class Drift(Section):
    pass
