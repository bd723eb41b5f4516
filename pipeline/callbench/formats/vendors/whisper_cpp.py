"""whisper.cpp's --output-json and --output-json-full. Offsets are in milliseconds."""

import re
from typing import cast

from callbench.formats.turns import from_words, least_sure, with_times
from callbench.formats.vendors.values import Document, label, number
from callbench.records import Transcript, Turn, Word

_CONTROL_TOKEN = re.compile(r"\[_.*\]|<\|.*\|>")


def recognises(document: Document) -> bool:
    return isinstance(document.get("transcription"), list)


def parse(document: Document) -> Transcript:
    segments = document["transcription"]
    # Segments keep the space before a word. With --max-len, one without it continues a word.
    spaced = any(segment["text"].startswith(" ") for segment in segments)
    turns: list[Turn] = []
    for segment in segments:
        text = segment["text"]
        tokens = [
            Word(token["text"], None, None, *_span_s(token), number(token.get("p")))
            for token in segment.get("tokens") or ()
            if not _CONTROL_TOKEN.fullmatch(token["text"])
        ]
        words = with_times(text, tokens)
        if spaced and turns and text[:1].strip():
            _continue(turns[-1], words.pop(0))
        turns += from_words(words, Turn((), None, label(segment.get("speaker")), *_span_s(segment)))
    return Transcript(turns, model=label((document.get("model") or {}).get("type")))


def _continue(turn: Turn, piece: Word) -> None:
    """In place, since copying the turn for each piece would take quadratic time."""
    cast("list[str]", turn.words)[-1] += piece.text
    if sure := cast("list[float | None]", turn.word_confidences):
        sure[-1] = least_sure([sure[-1], piece.confidence])


def _span_s(part: Document) -> tuple[float | None, float | None]:
    offsets = part.get("offsets") or {}
    return number(offsets.get("from"), 1000), number(offsets.get("to"), 1000)
