import datetime

import openpyxl
import pytest

from callbench.agents.inject.outcomes import read_outcomes
from callbench.agents.inject.tool_calls import Judge, ToolCall
from callbench.config.inject import Injection
from callbench.errors import InputError

DONE = {
    "007": [
        ToolCall("book", {"date": "2026-08-16", "time": "19:30", "high_chair": True}),
        ToolCall("pay", {"amount": 1234.5}),
    ],
    "008": [],
}


def agrees(path):
    judge, outcomes = Judge(Injection(agent="example")), read_outcomes(path, DONE)
    return not any(judge.difference(outcomes.calls[key], DONE[key]) for key in DONE)


@pytest.mark.parametrize(
    "text",
    [
        "call_id,tool,date,time,high_chair,amount\n"
        "007,book,2026-08-16,19:30,true,\n007,pay,,,,1234.5\n008,,,,,\n",
        "call_id,tool,date,time,high_chair,amount\n"
        "007,book.,46250,19:30,x,\n007,pay,,,,1.2345E+03\n008,,,,,\n",
        "Outcomes\r\n\r\nCall ID;Tool;Date;Time;High chair;Amount;Notes\r\n"
        "7;Book;16.08.2026;19:30:00;WAHR;;rang\r\n;;;;;;\r\n7;Pay;;;;1.234,50 €;\r\n8;none\r\n",
        "call_id\taction\tdate\ttime\thigh_chair\tamount\n"
        "007\tbook\t8/16/26\t7:30 PM\tYes\tN/A\n007\tpay\t\t\t\t$1,234.50\n008\t-\t\t\t\t\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "outcomes.csv").write_text(text, "utf-8")
    assert agrees(path)
    path.write_text(text.replace("30", "13"), "utf-8")
    assert not agrees(path)


def test_a_workbook_and_json_read_as_the_table_does(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["call_id", "tool", "date", "time", "high_chair", "amount"])
    book.active.append([7, "book", datetime.date(2026, 8, 16), datetime.time(19, 30), True])
    book.active.append([7, "pay", None, None, None, 1234.5])
    book.active.append([8])
    book.save(tmp_path / "outcomes.xlsx")
    assert agrees(tmp_path / "outcomes.xlsx")
    (tmp_path / "outcomes.json").write_text(
        '{"008": [], "007": [{"name": "pay", "arguments": {"amount": 1234.50}}, {"name": "book", '
        '"arguments": {"date": "2026-08-16", "time": "19:30", "high_chair": true}}]}'
    )
    assert agrees(tmp_path / "outcomes.json")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "call_id,tool,date\n007,book,03/04/2026\n", "row 2 .* day or the month"),
        ("a.csv", 'call_id;tool;amount\n007;pay;"1,234"\n008;pay;1.234\n', "ambiguous"),
        ("a.csv", "call_id,party\n007,2\n", "no column 'tool'"),
        ("a.csv", "id,tool\n007,book\n", "no column 'call_id'.*right column.$"),
        ("a.csv", "call_id,tool,party\n007,,2\n", "row 2 has no tool, but has party"),
        ("a.csv", "call_id,tool\n999,book\n", "none of the calls"),
        ("a.csv", "call_id,tool,party\n007,book,#REF!\n", "party in row 2 is #REF!"),
        ("a.csv", "", "is empty. Export the table"),
        ("a.json", '{"007": [{"name": "a"}], "007": []}', "'007' is given twice"),
        ("a.json", '{"007": "book"}', "call 007: it is not a list"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_outcomes(tmp_path / name, DONE)
