"""The call log, as a call recorder exports it or a person saves it."""

from callbench.formats.call_log.callers import caller_keys
from callbench.formats.call_log.reader import EmptyLogError, read_call_log
from callbench.formats.call_log.values import flags, numbers

__all__ = ["EmptyLogError", "caller_keys", "flags", "numbers", "read_call_log"]
