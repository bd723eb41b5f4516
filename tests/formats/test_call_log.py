import csv
import io
import subprocess
import sys
from datetime import datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from callbench.config.call_log import CallLog
from callbench.errors import InputError
from callbench.formats.call_log import delimited, numbers, read_call_log, reader

CLEAN = "call_id,audio,line\n007,a.wav,Café\n8,b.wav,\n"
CALLS = [
    {"call_id": "007", "audio": "a.wav", "line": "Café"},
    {"call_id": "8", "audio": "b.wav", "line": None},
]
reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def read(tmp_path):
    def run(data, **options):
        path = tmp_path / "calls.csv"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_call_log(path, **options)

    return run


def calls(table):
    return table.drop_columns("row").to_pylist()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", ", ", " ; ")),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n", "\n  \n")),
        CLEAN.rstrip(",\n"),
        CLEAN.replace("line", "line,,"),
        CLEAN + "Generated on 2 May, 2027 by the recorder",
        "sep=^\n" + CLEAN.replace(",", "^"),
        'Calls, by line\n"From\n1 May",to,2,May,2027\nCall ID:,all\n\n' + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        *(CLEAN + end for end in ("Total,,2", "TOTAL: 2 calls", ",,Total", "\n(2 rows affected)")),
        CLEAN.replace("8,", "\ufeffcall_id,audio,line\n8,"),
        CLEAN.replace("call_id,audio", " Call ID ,AUDIO"),
        *(CLEAN.replace("007", mark) for mark in ('="007"', '"=""007"""', "'007", "\xa0007\0")),
        CLEAN.replace("Café", ' "Cafe\u0301"'),
        CLEAN.replace("Café", "Café,").replace("b.wav,", "b.wav,,"),
        CLEAN + "007,a.wav,Café\n",
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(read, saved):
    assert calls(read(saved)) == CALLS


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "is empty"),
        ("call_id,audio\n\n", "no calls"),
        ("<html><table><tr><td>1", "not a table"),
        (b"PAR1 cut short", "not a whole Parquet file"),
        (b"PK\x03\x04 cut short", "damaged"),
        ("callid2,audio\n1,a\n", "Did you mean 'callid2'.*call_log.columns.call_id"),
        ("call_id,file\n1,a\n", "no column 'audio'"),
        ("call_id,audio,Audio\n1,a,b\n", r"columns 2 \('audio'\), 3 \('Audio'\)"),
        (CLEAN + ",c.wav,Total Energies\n", "call_id is blank in row 4"),
        (CLEAN + "\n007,c.wav,\n", "duplicate call_id: '007' in rows 2, 5"),
        (CLEAN + "1.23E+15,c.wav,\n", r"lost digits, in row 4 \('1.23E\+15'\)"),
        (CLEAN + "1.23E15,c.wav,\n", "lost digits, in row 4"),
        (CLEAN.encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        pytest.param("call_id,audio\n" + "," * 2000, "limit of 2,000 columns", id="wide"),
        ("call_id;audio;caller_id\n1;a;4,47E+11\n", "caller_id was rounded"),
        (CLEAN + "9" * 256 + ",c.wav,\n", "over the limit of 255 bytes in row 4"),
        (CLEAN + "9,c.wav,one, two\n", "row 4 has more cells"),
        (CLEAN.replace("Café", '"Café'), "row 2 opens a quotation mark"),
        (CLEAN.replace("a.wav", '"a.wav'), "row 2 opens a quotation mark"),
        (CLEAN.replace("a.wav", '"a.wav').replace("b.wav", 'b.wav"'), "row 2 opens a quotation"),
        (CLEAN + "audio,call_id,line\nc.wav,9,\n", "row 4 starts a second table"),
    ],
)
def test_a_log_that_cannot_be_trusted_is_refused_with_the_place(read, saved, message):
    with pytest.raises(InputError, match=message):
        read(saved)


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot read the call log"):
        read_call_log(tmp_path / "nowhere.csv")


def test_a_call_that_only_looks_like_a_footer_is_kept(read):
    table = read("call_id,audio\nTotal,a.wav\ntotal-1,\n12345e10,\naudio,b.wav\n")
    assert table["call_id"].to_pylist() == ["Total", "total-1", "12345e10", "audio"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    table = read('Title\n\ncall_id,audio,note\n1,a,"x, y,\nand z, too, here"\n\n2,b\n3,c,n\n')
    assert table["row"].to_pylist() == [4, 6, 7]
    assert table["note"].to_pylist() == ["x, y,\nand z, too, here", None, "n"]


def test_columns_come_back_mapped_and_spelled_as_asked(read):
    layout = CallLog(columns={"call_id": "Recording ID", "caller_id": "ANI"})
    saved = "recording_id,audio,ani,Call-Type,unwanted,Consent\n1,a,55,sales,x,y\n"
    table = read(saved, layout=layout, columns=["call type"], optional=["consent", "absent"])
    assert table.column_names == ["row", "call_id", "audio", "caller_id", "call type", "consent"]
    with pytest.raises(InputError, match="Did you mean 'Call-Type'"):
        read(saved, layout=layout, columns=["call_typo"])
    with pytest.raises(InputError, match="no column 'ANI'"):
        read(saved.replace("ani", "from"), layout=layout)


def test_a_users_columns_never_clash_with_ours_or_each_other(read):
    saved = "id,call_id,row,note,note\n1,x,first,a,b\n"
    options = {"layout": CallLog(columns={"call_id": "id"}), "need_audio": False}
    assert read(saved, **options).to_pylist() == [
        {"row": 2, "call_id": "1", "call_id (2)": "x", "Row": "first", "note": "a", "note (2)": "b"}
    ]
    assert read(saved, columns=["Row"], **options)["Row"].to_pylist() == ["first"]
    with pytest.raises(InputError, match="spell it 'Row'"):
        read(saved, columns=["row"], **options)


def test_a_path_keeps_its_spelling(read):
    assert read("call_id,audio\n1,e\u0301\xa0.wav\n")["audio"].to_pylist() == ["e\u0301\xa0.wav"]


@reusing_folder
@given(
    st.lists(st.none() | st.lists(st.text('ab ,;"é', max_size=6), max_size=2), max_size=60),
    st.sampled_from(",;\t"),
)
def test_no_row_is_lost_or_misnumbered_between_blocks(read, monkeypatch, rows, separator):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 96)
    rows = [[] if row is None else [f"c{n}", *row] for n, row in enumerate([["x"], *rows])]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["call_id", "a", "b"], *rows])
    table = read(text.getvalue(), need_audio=False)
    expected = [(number, row[0]) for number, row in enumerate(rows, 2) if row]
    assert [(row["row"], row["call_id"]) for row in table.to_pylist()] == expected


@settings(reusing_folder, max_examples=300)
@given(st.lists(st.sampled_from([*',,,\n\n\r";= 1a\0é:/-', "call_id", "Total", "2027-01-02"])))
def test_any_text_gives_calls_or_a_message(read, pieces):
    try:
        table = read("call_id,audio,started_at\n" + "".join(pieces))
    except InputError as error:
        assert "calls.csv" in str(error)
    else:
        assert len(set(table["call_id"].to_pylist()) - {None}) == len(table) > 0


def test_a_log_too_large_to_decode_is_streamed_as_utf8(read, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_TEXT_BYTES", 10)
    assert calls(read(CLEAN.encode("utf-8-sig"))) == CALLS
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(InputError, match="not UTF-8"):
            read(CLEAN.encode(encoding))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_a_log_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(reader, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        read(CLEAN)


def test_reading_a_csv_leaves_pandas_unloaded(tmp_path):
    path = tmp_path / "calls.csv"
    path.write_text("Title\ncall_id,started_at,caller_id,n\n1,13/1/27 9:05,+1 415 555 0100,2:05\n")
    script = f"""
import pathlib, sys
from callbench.formats.call_log import caller_keys, numbers, read_call_log
table = read_call_log(path := pathlib.Path({str(path)!r}), need_audio=False)
caller_keys(table["caller_id"]), numbers(table, "n", path)
sys.exit("pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_parquet_types_become_the_text_that_a_csv_would_hold(tmp_path):
    path = tmp_path / "calls.parquet"
    source = {
        "Call ID": [7, 2**60],
        "audio": pa.array([" a.wav", "b.wav"]).dictionary_encode(),
        "started_at": pa.array([86_400_500, None], pa.timestamp("ms", "Asia/Tokyo")),
        "caller_id": [447700900123.0, float("nan")],
        "length": [timedelta(seconds=1.234), timedelta(seconds=125)],
        "cost": [Decimal("1.50"), None],
        "consent": [True, False],
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(source), path)
    table = read_call_log(path)
    assert [list(row.values()) for row in table.to_pylist()] == [
        [1, "7", "a.wav", datetime(1970, 1, 2), "447700900123", "1.234", "1.50", "true"],
        [2, str(2**60), "b.wav", None, None, "125", None, "false"],
    ]
    assert numbers(table, "length", path).to_pylist() == [1.234, 125]
    with pytest.raises(InputError, match="column 'tags' holds list"):
        read_call_log(path, columns=["tags"])
    pq.write_table(pa.table({"call_id": [float(2**60)]}), path)
    with pytest.raises(InputError, match="lost digits"):
        read_call_log(path, need_audio=False)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_workbook_cells_keep_their_meaning_and_row_numbers(read):
    rows = [
        [],
        [None, "Calls in March"],
        [None, "Call ID", "Audio", "Started At", "Length", "Consent"],
        [None, 7, "a.wav", datetime(2027, 3, 4, 9, 5), time(0, 2, 5), True],
        [],
        [None, "007", "b, c.wav", datetime(2027, 3, 5), timedelta(hours=25), "#REF!"],
        [None, 123456789012345, "d.wav", "6 March 2027", 1.5, False],
        [None, "Total", None, None, 99],
    ]
    table = read(workbook(Notes=[["Exported on Monday"]], Log=rows))
    assert [list(row.values()) for row in table.to_pylist()] == [
        [4, "7", "a.wav", datetime(2027, 3, 4, 9, 5), "00:02:05", "true"],
        [6, "007", "b, c.wav", datetime(2027, 3, 5), "90000", "#REF!"],
        [7, "123456789012345", "d.wav", datetime(2027, 3, 6), "1.5", "false"],
    ]


def test_one_of_several_sheets_of_calls_must_be_named(read):
    saved = workbook(May=[["call_id", "audio"], [1, "a"]], June=[["call_id", "audio"], [2, "b"]])
    with pytest.raises(InputError, match=r"May, June.*call_log\.sheet"):
        read(saved)
    assert read(saved, layout=CallLog(sheet="june"))["call_id"].to_pylist() == ["2"]
    with pytest.raises(InputError, match="Did you mean 'June'"):
        read(saved, layout=CallLog(sheet="Jun"))


def test_an_id_that_a_workbook_rounded_is_refused(read):
    with pytest.raises(InputError, match="lost digits, in row 2"):
        read(workbook(Log=[["call_id", "audio"], [1234567890123450000, "a"]]))


def test_a_stray_far_cell_is_refused_before_it_fills_memory(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["AZ1000000"] = "call_id", "stray"
    book.save(file)
    with pytest.raises(InputError, match="reaches AZ1000000"):
        read(file.getvalue())


def test_the_public_corpora_read(shared):
    bank = read_call_log(shared / "corpora/bank-calls/calls.csv")
    assert bank.column_names == ["row", "call_id", "audio", "started_at", "caller_id", "task"]
    assert len(read_call_log(shared / "corpora/earnings21/calls.csv", need_audio=False)) == 33
