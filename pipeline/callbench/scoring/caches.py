"""Two caches for code that runs once a word or once a short clip."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

_Value = TypeVar("_Value")


class Memo(dict[str, _Value]):
    """A cache whose `__getitem__` can be mapped over millions of words without entering Python."""

    def __init__(self, compute: Callable[[str], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> _Value:
        return self.setdefault(key, self._compute(key))


class lazy(Generic[_Value]):
    """`functools.cached_property` without its lock, which on Python 3.11 is slow."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        if instance is None:  # help() and other inspection of the class
            return cast(_Value, self)
        setattr(instance, self._name, value := self._compute(instance))
        return value
