"""Damaged and swollen files give a result or an InputError, and never hang."""

import io
import json
import random
import re
import zipfile
from datetime import datetime

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from callbench.analysis.lists import read_entries, read_equivalents
from callbench.errors import InputError
from callbench.formats import transcripts, turns
from callbench.formats.call_log import read_call_log
from callbench.formats.transcripts import parse_transcript, read_transcript

LOG = {"call_id": ["7", "é"], "audio": ["a.wav", "b.wav"], "started_at": [datetime(2027, 3, 4)] * 2}
JUNK = [b"", b"-1", b"1e308", b"NaN", b"99999999999", b"A0", b"s", b'"', b"\n", b"\t", b"\xff"]


def repacked(data, part, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            content = change(old.read(name)) if part in name else old.read(name)
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in (list(LOG), *zip(*LOG.values(), strict=True)):
        book.active.append(row)
    return repacked(saved(book.save), "docProps/core", lambda _: b"<core/>")  # it holds the time


def document():
    made = docx.Document()
    made.add_paragraph("Agent: Hello.")
    made.add_table(1, 2).cell(0, 1).text = "Thanks."
    return repacked(saved(made.save), "styles", lambda _: b"<styles/>")  # 800 kB of them


SAMPLES = {
    "log.xlsx": (workbook, read_call_log),
    "log.parquet": (lambda: saved(lambda file: pq.write_table(pa.table(LOG), file)), read_call_log),
    "log.csv": (lambda: b'call_id,audio,started_at\n7,"a.wav",14/03/27 2pm\n', read_call_log),
    "call.docx": (document, read_transcript),
    "call.txt": (lambda: b'Time,Speaker,Text\n0:01,Ann,"Hi, you"\n0:02,Bo,Yes\n', read_transcript),
    "list.csv": (lambda: b'id;keyword\n1;"Acme, Inc."\n2;refund\n', read_entries),
    "same.csv": (lambda: b'written,spoken,notes\nAcme,"Ack me",x\nok,okay,\n', read_equivalents),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name):
    make, read = SAMPLES[name]
    sample, path, chance = make(), tmp_path / name, random.Random(1)

    def damaged(data):
        place, junk = chance.randrange(len(data)), chance.choice(JUNK)
        return data[:place] + junk + data[place + chance.choice([len(junk), 1]) :]

    path.write_bytes(sample)
    assert read(path)
    for trial in range(120):
        inside = trial % 2 and sample.startswith(b"PK")
        part = "sheet1.xml" if name == "log.xlsx" else "word/document.xml"
        path.write_bytes(repacked(sample, part, damaged) if inside else damaged(sample))
        try:
            result = read(path)
        except InputError as error:
            assert name in str(error)
        else:
            if isinstance(result, pa.Table):
                result.validate(full=True)


@pytest.mark.parametrize("piece", [*"_*.-( \t", "1:", "<b ", "{a/"])
@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("call.txt", "@x!\nAgent: hi\nCaller: yes\ntranscribed by @x y", read_transcript),
        ("call.srt", "1\n00:00:01,000 --> 00:00:02,000\na@x", read_transcript),
        ("call.stm", "c A s 1 2 a@x", read_transcript),
        ("same.txt", "a@x,b", read_equivalents),
    ],
    ids=["txt", "srt", "stm", "list"],
)
def test_a_long_run_of_one_mark_does_not_hang_a_pattern(tmp_path, name, text, read, piece):
    """A pattern that backtracks would take about a minute over each."""
    (tmp_path / name).write_text(text.replace("@", piece * (100_000 // len(piece) ** 2)))
    try:
        assert "x" in str(getattr(found := read(tmp_path / name), "text", found))
    except InputError:
        assert name == "same.txt"


@pytest.mark.parametrize(
    ("text", "suffix", "limit"),
    [
        ("word " * 11, ".txt", "10 words"),
        (json.dumps({"text": "word " * 11}), ".json", "10 words"),
        ("c A 0 1 word\n" * 21, ".ctm", "20 lines"),
    ],
)
def test_a_transcript_past_a_limit_is_refused(monkeypatch, text, suffix, limit):
    monkeypatch.setattr(transcripts, "MAX_WORDS", 10)
    monkeypatch.setattr(transcripts, "MAX_LINES", 20)
    assert parse_transcript("word " * 10, ".txt", "call").word_count == 10
    with pytest.raises(InputError, match=f"call is over the limit of {limit}"):
        parse_transcript(text, suffix, "call")


def test_a_long_word_list_of_something_else_is_not_paired_with_the_text(monkeypatch):
    monkeypatch.setattr(turns, "_MAX_EDITS", 5)
    listed = [{"word": word, "start": 1} for word in ("yes", "thank", "you")]
    for text, starts_s in [("Yes. Thank you.", [1, 1, 1]), ("Yes. Goodbye now.", [None] * 3)]:
        words = parse_transcript(json.dumps({"text": text, "words": listed}), ".json", "").words()
        assert [word.start_s for word in words] == starts_s


def test_a_sheet_is_as_large_as_its_filled_cells_whatever_it_claims(tmp_path):
    def read(dimension, cell):
        def change(xml):
            last = b'<row r="1000000">%b</row></sheetData>' % cell
            return re.sub(rb"<dimension[^>]*>", dimension, xml).replace(b"</sheetData>", last)

        (tmp_path / "log.xlsx").write_bytes(repacked(workbook(), "sheet1.xml", change))
        return read_call_log(tmp_path / "log.xlsx")

    assert len(read(b'<dimension ref="A1:AZ1000000"/>', b'<c r="AZ1000000" s="0"/>')) == 2
    with pytest.raises(InputError, match="reaches AZ1000000"):
        read(b"", b'<c r="AZ1000000"><v>1</v></c>')
