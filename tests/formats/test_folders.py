from pathlib import Path

import pytest

from callbench.errors import InputError
from callbench.formats.folders import find_transcripts, find_unreadable, match_ids


def folder_of(folder, *names):
    for name in names:
        (folder / name).touch()
    return folder


def test_files_are_found_by_call_id_and_strays_are_skipped(tmp_path):
    strays = [".DS_Store", "._a.txt", "~$a.txt", "Thumbs.db", "a.wav", "README.txt", "a.txt~"]
    folder_of(tmp_path, "b.1.STM", "a.txt", "cafe\u0301.json", *strays)
    (tmp_path / "old.txt").mkdir()
    assert list(find_transcripts(tmp_path)) == ["a", "b.1", "café"]
    assert find_unreadable(tmp_path) == []


def test_two_files_for_one_call_are_both_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.srt and a\.txt"):
        find_transcripts(folder_of(tmp_path, "a.txt", "a.srt"))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"folder .*absent"):
        find_transcripts(tmp_path / "absent")


def test_documents_are_reported_unless_a_readable_copy_exists(tmp_path):
    folder_of(tmp_path, "a.PDF", "b.doc", "b.txt", "c.rtf", "~$c.doc")
    assert [path.name for path in find_unreadable(tmp_path)] == ["a.PDF", "c.rtf"]


@pytest.mark.parametrize(
    ("wanted", "found", "pairs"),
    [
        ("Call1 x", "call1 y", {"Call1": "call1"}),
        ("7 012", "007 12", {"7": "007", "012": "12"}),
        ("call1 B.wav", "call1.wav b", {"call1": "call1.wav", "B.wav": "b"}),
        ("a/b 9:40", "a%2Fb 9%3A40", {"a/b": "a%2Fb", "9:40": "9%3A40"}),
        ("cafe\u0301", "café", {"cafe\u0301": "café"}),
        ("7 007", "007 7", {"7": "7", "007": "007"}),
        ("7 007", "007.wav 7.wav", {"7": "7.wav", "007": "007.wav"}),
        ("7 007", "7", {"7": "7"}),
        ("7 007", "7 07", {"7": "7"}),
        ("7.0 8.00 1.5", "007 8 1", {"7.0": "007", "8.00": "8"}),
        ("7.0 7", "7", {"7": "7"}),
        ("a b", "a.txt b.wav.json", {"a": "a.txt", "b": "b.wav.json"}),
        ("7", "07 007", {}),
        ("ab AB", "Ab", {}),
    ],
)
def test_ids_match_loosely_only_where_unambiguous(wanted, found, pairs):
    match = match_ids(wanted.split(), {name: Path(name) for name in found.split()})
    assert match.matched == {call_id: Path(name) for call_id, name in pairs.items()}
    assert match.missing == [call_id for call_id in wanted.split() if call_id not in pairs]
    assert match.unmatched == [name for name in found.split() if name not in pairs.values()]


@pytest.mark.parametrize("suffix", [".wav", ".G722", ".sln16", ".pcmu"])
def test_a_recordings_suffix_left_in_a_name_is_overlooked(suffix):
    assert match_ids(["7"], {f"7{suffix}": Path("x")}).matched == {"7": Path("x")}
