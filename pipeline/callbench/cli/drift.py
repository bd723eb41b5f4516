"""`callbench drift`."""


def drift() -> None:
    raise NotImplementedError
