"""`callbench run`."""


def run() -> None:
    raise NotImplementedError
