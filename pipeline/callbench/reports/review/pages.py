"""Writes the list of calls, and a page for each."""

import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from callbench.analysis.review.calls import Review, ReviewCall, realign
from callbench.analysis.review.lineup import line_up
from callbench.analysis.review.marks import ERROR_CLASSES
from callbench.analysis.workers import in_workers
from callbench.console import progress
from callbench.errors import InputError
from callbench.files import copy_file, json_sha256, write_text
from callbench.machine import uncollected
from callbench.reports.pages import render
from callbench.reports.review.names import page_stem, remove_others

STATIC = Path(__file__).with_name("static")


class Written(NamedTuple):
    page: Path  # the list of calls
    silent: list[str]  # the calls whose pages have no audio


class _Page(NamedTuple):
    """The names of the file that a call's page plays, and of the page's copy."""

    played: str | None
    copy: str


def write_review(
    review: Review, folder: Path, copies: Path, prefix: str = "", package_sha256: str = ""
) -> Written:
    """Writes PREFIXindex.html and PREFIXcalls/. `copies` takes the audio that must be converted.

    With `package_sha256` it keeps the pages too, for reuse. That needs transcripts that never
    change under one path, as in the store.
    """
    frame = replace(review, calls=())
    reuse = package_sha256 and json_sha256([package_sha256, repr(frame), prefix])
    site = _Site(frame, folder.resolve(), copies.resolve(), prefix, reuse)
    site.pages.mkdir(parents=True, exist_ok=True)
    with in_workers(site.write_call, review.calls) as written:
        pages = list(progress(written, len(review.calls), "Review pages"))
    played = [page.played for page in pages]
    names = [f"{page_stem(call.source.call_id)}.html" for call in review.calls]
    remove_others(site.pages, set(names))
    remove_others(site.copies, {name for page in pages for name in page if name})
    for asset in STATIC.iterdir():
        copy_file(asset, folder / "assets" / asset.name)
    write_text(folder / "assets" / "report.css", render("style.css"))
    rows = [
        _listed(call, review) | {"page": f"{prefix}calls/{name}", "audio": bool(audio)}
        for call, name, audio in zip(review.calls, names, played, strict=True)
    ]
    other = "index.html" if prefix else "dev-index.html"
    page = site.render(
        "index",
        {"calls": rows},
        tables=sorted(
            path.name
            for path in folder.glob("*.csv")
            if path.name == "screen.csv" or path.name.startswith("dev-") == bool(prefix)
        ),
        other=other if prefix or (folder / other).exists() else None,
        count=len(rows),
    )
    write_text(index := folder / f"{prefix}index.html", page)
    silent = (call for call, audio in zip(review.calls, played, strict=True) if not audio)
    return Written(index, [call.source.call_id for call in silent])


@dataclass(frozen=True)
class _Site:
    review: Review  # without its calls, since it is sent to the workers
    folder: Path
    copies: Path
    prefix: str
    reuse: str  # a hash of what all pages share, or empty where none is kept

    @property
    def pages(self) -> Path:
        return self.folder / f"{self.prefix}calls"

    def render(self, name: str, data: dict[str, object], **values: object) -> str:
        review = self.review
        classes = {each: ERROR_CLASSES.index(each) for each in review.classes}
        data = data | {"engines": list(review.engines.values()), "classes": classes}
        return render(
            f"review/{name}.html", review=review, prefix=self.prefix, data=_json(data), **values
        )

    @uncollected()
    def write_call(self, call: ReviewCall) -> _Page:
        stem = page_stem(call.source.call_id)
        path, duration_s, silence = None, None, "No call log gives a local recording of it."
        if call.source.recording:
            from callbench.audio.browser import playable  # slow to import

            try:
                path, duration_s = playable(call.source.recording, self.copies, stem)
            except InputError as error:
                silence = str(error)
        audio = _address(path.resolve(), self.pages) if path else None
        key = json_sha256([self.reuse, repr(call), audio, duration_s, silence])
        file, copy = self.pages / f"{stem}.html", self.copies / f"{stem}-{key[:12]}.html"
        if not (self.reuse and copy.exists()):
            page = self._page(call, duration_s, audio=audio, silence=silence)
            write_text(copy if self.reuse else file, page)
        if self.reuse:
            # Not `copy_file`, whose wait for the disk is most of the time that a kept page takes.
            file.unlink(missing_ok=True)  # it may be a link into DVC's cache
            shutil.copyfile(copy, file)
        return _Page(path.name if path else None, copy.name)

    def _page(self, call: ReviewCall, duration_s: float | None, **values: object) -> str:
        review = self.review
        lineup = line_up(realign(call, review.engines, review.rules), duration_s)
        # Most words are as the reference has them, and a 0 says so.
        heard = [
            [0 if text == said else text for text, said in zip(row, lineup.reference, strict=True)]
            for row in lineup.heard
        ]
        data = _listed(call, review) | vars(lineup) | {"heard": heard}
        return self.render("call", data, call=call, **values)


def _address(path: Path, folder: Path) -> str:
    """Relative, so that a workspace can be moved whole."""
    try:
        return quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix()))
    except ValueError:  # on another of Windows's drives
        return path.as_uri()


def _listed(call: ReviewCall, review: Review) -> dict[str, object]:
    scores = [call.scores[engine] for engine in review.engines]
    if review.blind:  # a vendor's message may give its name
        scores = [score._replace(failure=score.failure and "reason withheld") for score in scores]
    return {
        "id": call.source.call_id,
        "pseudonym": call.pseudonym,
        "strata": call.source.strata,
        "diagnostic": call.source.diagnostic,
        "words": call.ref_words,
        "scores": scores,
    }


def _json(data: object) -> Markup:
    return htmlsafe_json_dumps(data, json.dumps, separators=(",", ":"), allow_nan=False)
