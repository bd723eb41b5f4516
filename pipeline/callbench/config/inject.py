"""The `inject` section."""

from callbench.config.base import Section


class Injection(Section):
    pass
