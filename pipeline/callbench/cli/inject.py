"""`callbench inject`."""


def inject() -> None:
    raise NotImplementedError
