"""`callbench review`."""


def review() -> None:
    raise NotImplementedError
