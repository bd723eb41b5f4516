"""`callbench confidence`."""


def confidence() -> None:
    raise NotImplementedError
