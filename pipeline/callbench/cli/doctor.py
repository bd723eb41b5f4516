"""`callbench doctor`."""


def doctor() -> None:
    raise NotImplementedError
