"""What the files of each call are called, and removing those that are out of date."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

# A call's page, or a copy of its audio.
_OURS = re.compile(r"[a-z0-9-]*[0-9a-f]{12}\.(html|wav)")


def page_stem(call_id: str) -> str:
    """What the name of a call's page starts with, as does that of any copy of its audio.

    The hash keeps apart IDs that differ only in case or in what a file name cannot hold.
    """
    readable = re.sub("[^a-z0-9]+", "-", call_id.lower())[:40].strip("-")
    digest = hashlib.sha256(call_id.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{readable}-{digest}".lstrip("-")


def remove_others(folder: Path, kept: Collection[str] = ()) -> None:
    """Removes the calls' files that are not named in `kept`. Nobody else's file is touched."""
    for path in folder.glob("*"):
        if path.name not in kept and _OURS.fullmatch(path.name):
            path.unlink()


def remove_pages(folder: Path) -> None:
    """Removes what `callbench review` wrote here, once new scores have made it untrue."""
    (folder / "index.html").unlink(missing_ok=True)
    remove_others(folder / "calls")
    remove_others(folder / "audio")
