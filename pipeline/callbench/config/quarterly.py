"""The `quarterly` section."""

from callbench.config.base import Section


class Quarterly(Section):
    pass
