"""Files that a browser, a file manager or a sync tool named as copies of others."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from callbench.errors import InputError
from callbench.files import file_sha256

# "Copy" in the languages that the call log's dates may be in.
_COPY = r"(?:copy|kopie|copie|c[oó]pia)"
_COPY_NAME = re.compile(
    rf"(?:{_COPY} (?:of|von|de|di|van) )?(?P<original>.+?)"
    rf"(?:(?: - |[ _-]){_COPY}(?: \d+)?| ?\(\d+\)| \([^()]*{_COPY}[^()]*\))*",
    re.I,
)
_TELLTALE = re.compile(r"\)|[oóOÓ][pP]")


def _originals(names: Iterable[str]) -> dict[str, str]:
    """The name that each copy seems to be of, as "7" for "7 (1)", "7 - Copy" and "Copy of 7"."""
    found = map(_COPY_NAME.fullmatch, filter(_TELLTALE.search, names))
    return {m[0]: m["original"] for m in found if m and m["original"] != m[0]}


def spare_copies(
    files: Mapping[str, str], transcribed: Collection[Collection[str]]
) -> dict[str, str]:
    """Those of `files` that repeat another one's name and bytes, and so are no calls.

    Browsers number different downloads in the same way, so a file that differs is a call of its
    own if it is among any of the IDs in `transcribed`.
    """
    spare = {}
    for copy, original in _originals(files).items():
        if original not in files:
            continue
        if file_sha256(Path(files[copy])) == file_sha256(Path(files[original])):
            spare[copy] = files[copy]
        elif not any(copy in ids for ids in transcribed):
            raise InputError(
                f"{files[copy]} is named as a copy of {Path(files[original]).name}, but differs "
                "from it. Keep the right one under the call's ID and move the other out of the "
                "folder, or rename it if it is another call."
            )
    return spare


def check_not_renamed(missing: Collection[str], unmatched: Mapping[str, str]) -> None:
    """A transcript that was downloaded twice is no failure of the engine's."""
    wanted = set(missing)
    for copy, original in _originals(unmatched).items():
        if original in wanted:
            raise InputError(
                f"Call {original} has no transcript, and {unmatched[copy]} is named as a copy of "
                "one. Rename it after the call, or move it out of the folder if it is another's."
            )
