"""`callbench quarter`."""


def quarter() -> None:
    raise NotImplementedError
