"""Which recordings to screen, and which transcript is whose."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from callbench.analysis.screen.calls import Pair
from callbench.config.call_log import CallLog, Columns
from callbench.config.workspace import find_workspace
from callbench.console import say
from callbench.corpus.recordings import locate
from callbench.errors import InputError, listing
from callbench.files import check_names
from callbench.formats.folders import Match, find_transcripts, find_unreadable, match_ids
from callbench.formats.recording_files import recordings_under


@dataclass(frozen=True, slots=True)
class Pairing:
    recordings: Mapping[str, str]
    match: Match[Path]

    def pairs(self, call_ids: Iterable[str] | None = None) -> Iterator[Pair]:
        for call_id in self.recordings if call_ids is None else call_ids:
            yield Pair(call_id, self.recordings[call_id], self.match.matched.get(call_id))


def recordings_in(folder: Path) -> dict[str, str]:
    """The files named `<call_id>.<audio format>`, in order of call ID."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give --audio a folder of recordings.")
    found: dict[str, str] = {}
    for path in recordings_under(folder):
        if (call_id := normalize("NFC", path.stem)) in found:
            raise InputError(
                f"{folder} has two recordings of call {call_id}: {Path(found[call_id]).name} and "
                f"{path.name}. Move one out of the folder, or name the calls with --calls."
            )
        found[call_id] = str(path)
    check_names(found.values())
    return found


def recordings_of(log: Path) -> dict[str, str]:
    from callbench.formats.call_log import read_call_log

    table = read_call_log(log, _layout(), columns=(), with_dates=False)
    rows = zip(table["call_id"].to_pylist(), table["audio"].to_pylist(), strict=True)
    return {call_id: locate(audio, log) if audio else "" for call_id, audio in rows}


def _layout() -> CallLog | None:
    """The workspace's sheet, and its names for the two columns that screening needs."""
    try:
        workspace = find_workspace(optional=True)
    except InputError as error:
        say(f"The call log is read with the default column names, because of this:\n{error}")
        return None
    if not workspace:
        return None
    own = workspace.settings.call_log
    columns = Columns(call_id=own.columns.call_id, audio=own.columns.audio)
    return CallLog(columns=columns, sheet=own.sheet)


def pair_up(recordings: Mapping[str, str], folder: Path) -> Pairing:
    # A file in a format that we cannot read is its call's error, not a missing transcript.
    found = {path.stem: path for path in find_unreadable(folder)} | find_transcripts(folder)
    match = match_ids(recordings, found)
    if not match.matched:
        has = f"It has {listing(found, 3)}" if found else "It holds no transcripts"
        raise InputError(
            f"No file in {folder} is named after a call. {has}, and the calls are "
            f"{listing(recordings, 3)}. Name each transcript <call_id>.<format>."
        )
    return Pairing(recordings, match)
