"""The `confidence` section."""

from callbench.config.base import Section


class Confidence(Section):
    pass
