"""Word documents, turned into plain text as it would read with every tracked change accepted."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from callbench.errors import InputError, cannot_read
from callbench.formats.word_tables import table_lines

# An hour of speech with a tracked change in every line unpacks to about 2 MB.
MAX_UNPACKED_BYTES = 50_000_000

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {
    f"{_W}{name}": text
    for name, text in {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}.items()
}
# Deletions, formatting (which lists tab stops), and text boxes, which people use for remarks.
_PASSED_OVER = {f"{_W}{name}" for name in ("del", "moveFrom", "pPr", "txbxContent")}
# Hidden and struck-out words are deletions made without tracking.
_UNREAD_STYLES = ("vanish", "strike", "dstrike")
_OFF = ("0", "false", "off")
_NOT_TEXT = ("drawing", "pict", "object")


def read_docx(path: Path) -> str:
    """The paragraphs and tables. Comments, footnotes, page headers and footers are left out."""
    body = _open(path)
    text = "\n".join(_lines(body, str(path)))
    embedded = body.find(f".//{_W}altChunk") is not None
    pictured = any(body.find(f".//{_W}{name}") is not None for name in _NOT_TEXT)
    if embedded or (pictured and not text.strip()):
        raise InputError(
            f"{path} holds its text in a picture, a text box or an embedded file. "
            "Copy the words into a new document, as ordinary paragraphs."
        )
    return text


def _open(path: Path) -> Any:
    from docx import Document

    try:
        with path.open("rb") as file:
            with ZipFile(file) as package:
                unpacked = sum(part.file_size for part in package.infolist())
            body = Document(file).element.body if unpacked <= MAX_UNPACKED_BYTES else None
    except OSError as error:
        raise cannot_read(path, error) from error
    # lxml's errors are SyntaxErrors, and a package that lacks a part raises any of the others.
    except (
        *(BadZipFile, zlib.error, EOFError, RuntimeError),
        *(SyntaxError, LookupError, ValueError, TypeError, AttributeError),
    ) as error:
        raise InputError(
            f"{path} is not a Word document, is damaged or has a password. "
            "Open it in Word and save it as a plain .docx."
        ) from error
    if body is None:
        raise InputError(
            f"{path} has no body or unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. "
            "Remove any pictures and recordings from it, or save it as plain text."
        )
    return body


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements of these names, through wrappers such as content controls."""
    for child in parent:
        if child.tag in [f"{_W}{name}" for name in names]:
            yield child
        elif not _is_passed_over(child):
            yield from _within(child, *names)


def _is_passed_over(element: Any) -> bool:
    if element.tag == f"{_W}sdt":  # "Click here to enter text"
        return _is_on(element.find(f"{_W}sdtPr/{_W}showingPlcHdr"))
    return element.tag in _PASSED_OVER


def _is_on(setting: Any) -> bool:
    return setting is not None and setting.get(f"{_W}val") not in _OFF


def _lines(parent: Any, source: str) -> Iterator[str]:
    parts: list[str] = []
    for block in _within(parent, "p", "tbl"):
        if block.tag == f"{_W}tbl":
            yield from ["".join(parts), *table_lines(_rows(block, source), source), ""]
            parts = []
            continue
        parts += map(_run_text, _within(block, "r"))
        # With its mark deleted, a paragraph runs on into the next.
        if all(block.find(f"{_W}pPr/{_W}rPr/{_W}{name}") is None for name in ("del", "moveFrom")):
            yield "".join(parts)
            parts = []
    if parts:
        yield "".join(parts)


def _run_text(run: Any) -> str:
    if any(_is_on(run.find(f"{_W}rPr/{_W}{style}")) for style in _UNREAD_STYLES):
        return ""
    return "".join((x.text or "") if x.tag == f"{_W}t" else _CHARACTERS.get(x.tag, "") for x in run)


def _rows(table: Any, source: str) -> Sequence[Sequence[str]]:
    return [
        ["\n".join(_lines(cell, source)).strip() for cell in _within(row, "tc")]
        for row in _within(table, "tr")
        if row.find(f"{_W}trPr/{_W}del") is None
    ]
