import os

import pytest

from callbench.analysis import workers
from callbench.errors import InputError


@pytest.fixture
def slow(monkeypatch):
    """Any one item counts as a whole batch, on two cores."""
    monkeypatch.setattr(workers, "_BATCH_S", 0)
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)


def where(number):
    if number < 0:
        raise InputError("call.txt is empty.")
    return number, os.getpid()


@pytest.mark.parametrize("count", [0, 1, 50])
def test_a_little_work_starts_no_process(count):
    with workers.in_workers(where, range(count)) as results:
        assert list(results) == [(number, os.getpid()) for number in range(count)]


def test_shared_work_comes_back_whole_and_in_order(slow):
    with workers.in_workers(where, range(20)) as results:
        numbers, processes = zip(*results, strict=True)
    assert numbers == tuple(range(20))
    assert os.getpid() not in processes[1:]


def test_a_workers_refusal_keeps_its_message(slow):
    with (
        pytest.raises(InputError, match=r"call\.txt is empty"),
        workers.in_workers(where, [*range(9), -1]) as results,
    ):
        list(results)
