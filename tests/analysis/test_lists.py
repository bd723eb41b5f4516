import pytest
from pydantic import ValidationError

from callbench.analysis.lists import load_rules, read_entries, read_equivalents
from callbench.analysis.screen.calls import load_screen_rules
from callbench.config.scoring import Scoring
from callbench.config.screen import Screen
from callbench.errors import InputError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "cancel\nAcme, Inc.\nZoë\n"),
        (
            "list.txt",
            "Keywords:\r\n\r\n- cancel \r\n- Acme,  Inc.\r\n# a comment\r\n- Zoë\r\nCANCEL",
        ),
        ("list.txt", '1. cancel,\n2. "Acme, Inc."\n3. Zoë\n'),
        ("list.txt", 'cancel, "Acme, Inc.", Zoë'),
        ("list.csv", 'keyword\ncancel\n"Acme, Inc."\nZoë\n'),
        ("list.csv", "sep=;\nOur list;\nowner;Keyword\nx;cancel\n;\ny;Acme, Inc.\nz;Zoë\n"),
        ("list.tsv", "cancel\t\nAcme, Inc.\t\nZoë\t\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_entries(tmp_path / name) == ("cancel", "Acme, Inc.", "Zoë")


def test_a_first_entry_that_resembles_a_heading_is_kept(tmp_path):
    (tmp_path / "list.txt").write_text("terms\nrefund\n")
    assert read_entries(tmp_path / "list.txt") == ("terms", "refund")


@pytest.mark.parametrize("text", ["keyword\n", "keyword,weight\n"])
def test_a_heading_alone_is_an_empty_list(tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    assert read_entries(tmp_path / "list.csv") == ()


def test_an_open_quotation_mark_swallows_no_entries(tmp_path):
    (tmp_path / "list.txt").write_text('"cancel\nrefund\n')
    with pytest.raises(InputError, match="quotation marks"):
        read_entries(tmp_path / "list.txt")


def test_a_table_with_no_clear_column_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text("cancel,high\nrefund,low\n")
    with pytest.raises(InputError, match="several entries on the line that starts 'cancel'"):
        read_entries(tmp_path / "list.csv")


def test_rules_take_a_list_or_a_file_under_the_root(tmp_path):
    (tmp_path / "names.txt").write_text("Ada Byron\n")
    rules = load_rules(Scoring(names="names.txt", keywords=["refund", " ", "Refund"]), tmp_path)
    assert (rules.names, rules.keywords) == (("Ada Byron",), ("refund",))
    with pytest.raises(InputError, match=r"absent\.txt"):
        load_rules(Scoring(keywords="absent.txt"), tmp_path)


def test_equivalents_take_any_usual_separator(tmp_path):
    (tmp_path / "same.txt").write_text(
        "Written,Spoken\nAcme, Ack me\nok = okay\nAcme, Inc. | Acme\nwifi -> why fi\n"
    )
    assert read_equivalents(tmp_path / "same.txt") == (
        ("Acme", "Ack me"),
        ("ok", "okay"),
        ("Acme, Inc.", "Acme"),
        ("wifi", "why fi"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "written,spoken,Remarks\nAcme,Ack me,checked\nwifi,why fi,checked\n",
        "Our terms;;\n\nID;Term;Variant\n1;Acme;Ack me\n2;wifi;why fi\n",
    ],
)
def test_a_tables_titles_and_notes_are_not_spellings(tmp_path, text):
    (tmp_path / "same.csv").write_text(text)
    assert read_equivalents(tmp_path / "same.csv") == (("Acme", "Ack me"), ("wifi", "why fi"))


def test_a_column_that_may_not_hold_spellings_is_refused(tmp_path):
    (tmp_path / "same.csv").write_text("written,spoken,team\nAcme,Ack me,sales\n")
    with pytest.raises(InputError, match="a column 'team'"):
        read_equivalents(tmp_path / "same.csv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("stock.txt", "Thanks, and goodbye"),
        ("stock.txt", "Phrases:\n# ours\n1. Thanks, and goodbye\n"),
        ("stock.csv", 'phrase,seen\n"Thanks, and goodbye",12\n'),
    ],
)
def test_stock_phrases_are_read_as_other_lists_are(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    rules = load_screen_rules(Screen(phrases=name), "en-US", tmp_path)
    assert rules.phrases == ("Thanks, and goodbye",)


def test_prose_is_not_taken_for_an_entry(tmp_path):
    (tmp_path / "list.txt").write_text("good morning " * 100)
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        read_entries(tmp_path / "list.txt")


def test_an_equivalent_with_no_partner_is_refused(tmp_path):
    (tmp_path / "same.txt").write_text("Acme\nAck me\n")
    with pytest.raises(InputError, match="only one spelling"):
        read_equivalents(tmp_path / "same.txt")


@pytest.mark.parametrize("locale", ["US", "uk", "American", ""])
def test_a_locale_that_would_silently_switch_english_off_is_refused(locale):
    with pytest.raises(ValidationError, match="no locale"):
        Scoring(locale=locale)
