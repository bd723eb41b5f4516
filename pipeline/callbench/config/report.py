"""The `report` section."""

from callbench.config.base import Section


class Report(Section):
    pass
