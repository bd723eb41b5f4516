"""The user's own tables, in any form that a call log may have."""

import re
from pathlib import Path

import pyarrow as pa

from callbench.errors import InputError
from callbench.formats.call_log.header import Wanted
from callbench.formats.call_log.reader import open_table

# The reader's remedies speak of the call log and its settings.
_REWORDED = {
    r"(?<=the )(call )?log\b": "table",
    r", or set call_log.*": ".",
    r"Name one with call_log.*": "Put all the rows on one sheet.",
}


def read_table(path: Path, wanted: Wanted) -> pa.Table:
    try:
        jobs, _ = open_table(path, wanted, None)
        blocks = [job() for job in jobs]
    except InputError as error:
        message = str(error)
        for pattern, words in _REWORDED.items():
            message = re.sub(pattern, words, message)
        raise InputError(message) from None
    return pa.concat_tables(blocks) if blocks else pa.table({})
