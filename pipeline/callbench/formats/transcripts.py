"""Transcripts in any format, read into one record."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from callbench.errors import InputError, listing
from callbench.files import read_text
from callbench.formats import ctm, nlp, plain, srt, stm, vendors, vtt
from callbench.formats.cuts import uncut
from callbench.formats.docx import read_docx
from callbench.formats.draft_mark import find_mark
from callbench.formats.fields import bad_line
from callbench.formats.folders import (
    SUFFIXES,
)
from callbench.formats.stored import Response, stored_outcome
from callbench.formats.turns import interleaved
from callbench.records import Transcript, Turn

# About ten times what is said in the longest recording that we read. Aligning two unrelated texts
# takes time that grows with the square of their length.
MAX_WORDS = 1_000_000
MAX_LINES = 1_000_000
# Binary files show themselves early, so the rest of a large file need not be searched.
_SNIFFED_CHARACTERS = 2000
# Text copied from a terminal, as from whisper.cpp's --print-colors.
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
# Text copied from a chat or a wiki. The first line stays, blank, so that line numbers hold.
_FENCED = re.compile(r"```\w* *(\n.*)```", re.S)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1b]")
_DOCUMENT = re.compile(
    r"\s*+(?:%PDF-|\{\\rtf|<\?xml|<!doctype|<html|version https://git-lfs)", re.I
)
# How other formats begin. Editors and browsers add ".txt", and their markup would count as words.
_SIGNATURES = re.compile(
    r"\s*+(?:(?P<vtt>WEBVTT\b)|(?P<srt>\d+ *\n[\d:]+[,.]\d+ *-->)|(?P<nlp>token\|)"
    r"|(?P<json>(?:\[\s*)?\{\s*\"[^\"\n]*\"\s*:)"
    r"|(?:;;.*\n)*\S++[ \t]++[AB012][ \t]+"
    r"(?:(?P<stm>\S+[ \t]+\d+\.\d+[ \t]+\d+\.\d+\s)|(?P<ctm>\d+\.\d+[ \t]+\d+\.\d+\s)))"
)


def read_transcript(path: Path | str) -> Transcript:
    """A transcript file, in the format that its suffix names."""
    return parse_transcript(*read_source(path), str(path))


def as_reference(transcript: Transcript, source: Path | str) -> Transcript:
    if transcript.failure:
        raise InputError(
            f"{source} records an engine's failure, so it is no reference. "
            "Replace it with a transcript of the call."
        )
    return transcript


def read_source(path: Path | str) -> tuple[str, str]:
    """A transcript file's text and the suffix of that text's format, for `parse_transcript`."""
    suffix = "." + str(path).rpartition(".")[2].lower()
    return (read_docx(Path(path)), ".txt") if suffix == ".docx" else (read_text(path), suffix)


def parse_transcript(text: str, suffix: str, source: str) -> Transcript:
    """A transcript in the format of `suffix`, such as ".stm". `source` names it in errors."""
    suffix = suffix.lower()
    if suffix not in _READERS:
        raise InputError(
            f"{source} is in a format that callbench cannot read. "
            f"Save it as one of: {listing(SUFFIXES)}."
        )
    # Joined files have byte-order marks inside, and old Windows tools end a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    if "\r" in text:  # far quicker than looking for two characters
        text = _line_feeds(text)
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if text.startswith("```") and (fenced := _FENCED.fullmatch(text.rstrip())):
        text = fenced[1]
    head = text[:_SNIFFED_CHARACTERS]
    if "\0" in text or (not head.isprintable() and _BINARY.search(head)) or _DOCUMENT.match(head):
        raise InputError(
            f"{source} is not plain text: it holds control characters or a document's markup, "
            "or is UTF-16 with no byte-order mark. "
            "Check that it is the transcript, and save it as plain text in UTF-8."
        )
    if not text or text.isspace():
        return Transcript()
    if suffix == ".txt" and find_mark(head):
        raise InputError(
            f"{source} is a draft from a transcribers' pack, not a finished transcript. Move it "
            "out of the folder, and bring it in with `callbench references import`."
        )
    if suffix in (".txt", ".srt") and (signature := _SIGNATURES.match(head)):
        suffix = f".{signature.lastgroup}"
    if len(text) <= MAX_WORDS:
        return _READERS[suffix](text, source)
    return _parse_long(text, suffix, source)


def _parse_long(text: str, suffix: str, source: str) -> Transcript:
    """Where it shows without parsing that a file is too long, it is not parsed."""
    if suffix != ".json" and text.count("\n") > MAX_LINES:
        raise _too_long(source, f"{MAX_LINES:,} lines")
    if suffix != ".txt" or len(text.split(None, MAX_WORDS)) <= MAX_WORDS:
        transcript = _READERS[suffix](text, source)
        if transcript.word_count <= MAX_WORDS:
            return transcript
    raise _too_long(source, f"{MAX_WORDS:,} words")


def _too_long(source: str, limit: str) -> InputError:
    return InputError(
        f"{source} is over the limit of {limit} for one transcript. "
        "Save each call in a file of its own."
    )


def _line_feeds(text: str) -> str:
    text = text.replace("\r\n", "\n")
    # Text that was converted for Windows twice ends its lines with CR CR LF.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse_json(document: object, source: str) -> Transcript:
    """Parsed JSON from any engine that we know, recognised by its layout."""
    if not (isinstance(document, dict) and "callbench" in document):
        return vendors.parse(document, source)
    try:
        return _parse_stored(document, source)
    except InputError:
        raise
    except vendors.DAMAGE as error:
        raise InputError(
            f"{source} is a damaged callbench transcript. Restore it, or transcribe the call again."
        ) from error


def _parse_stored(document: object, source: str) -> Transcript:
    outcome = stored_outcome(document, source)
    if outcome.failure:
        return Transcript(failure=outcome.failure, model=outcome.model)
    model, failure = outcome.model, None
    turns: list[Turn] = []
    for response in outcome.responses:
        part = parse_response(response, source)
        model, failure = model or part.model, failure or part.failure
        turns += (_placed(turn, response) for turn in part.turns)
    if failure:
        return Transcript(failure=failure, model=model)
    if outcome.kept_s:
        turns = uncut(turns, outcome.kept_s)
    return Transcript(interleaved(turns) if len(outcome.responses) > 1 else turns, model=model)


def parse_response(response: Response, source: str) -> Transcript:
    if isinstance(response.body, str):
        return parse_transcript(response.body, response.suffix, source)
    return parse_json(response.body, source)


def _placed(turn: Turn, response: Response) -> Turn:
    """On the call's channel and the call's clock."""
    if response.channel is not None:
        turn = replace(turn, channel=response.channel)
    if not response.offset_s:
        return turn

    def later(time_s: float | None) -> float | None:
        return None if time_s is None else time_s + response.offset_s

    return replace(
        turn,
        start_s=later(turn.start_s),
        end_s=later(turn.end_s),
        word_starts_s=turn.word_starts_s and list(map(later, turn.word_starts_s)),
        word_ends_s=turn.word_ends_s and list(map(later, turn.word_ends_s)),
    )


def _parse_json_text(text: str, source: str) -> Transcript:
    remedy = "Save the engine's whole response again, one call to a file."
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        fault = f"this is not valid JSON ({error.msg})"
        raise bad_line(source, error.lineno, fault, remedy) from None
    except (ValueError, RecursionError):
        raise InputError(f"{source} is not JSON that an engine would write. {remedy}") from None
    return parse_json(document, source)


_READERS: dict[str, Callable[[str, str], Transcript]] = {
    ".txt": plain.parse,
    ".stm": stm.parse,
    ".ctm": ctm.parse,
    ".srt": srt.parse,
    ".vtt": vtt.parse,
    ".nlp": nlp.parse,
    ".json": _parse_json_text,
}
