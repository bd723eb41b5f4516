import os
from unicodedata import normalize

import pytest

from callbench.errors import InputError
from callbench.files import find_file
from callbench.formats.copies import check_not_renamed, spare_copies
from callbench.formats.folders import contents
from callbench.formats.recording_files import recordings_among

COPIES = ["7 (1)", "7(2)", "7 copy", "7 copy 2", "7 - Copy (2)", "Copy of 7", "7 - Kopie"]
COPIES += ["7 (Ann's conflicted copy 2027-03-14)"]


def files_of(folder, texts):
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    return contents(folder).transcripts.texts


def test_a_copy_is_no_call(tmp_path):
    files = files_of(tmp_path, dict.fromkeys(["7", "8 (1)", "8 (2)", "70", *COPIES], "hello"))
    assert sorted(spare_copies(files, [files])) == sorted(COPIES)


def test_a_numbered_download_with_words_and_a_transcript_of_its_own_is_a_call(tmp_path):
    files = files_of(tmp_path, {"call": "hello", "call (1)": "goodbye"})
    assert not spare_copies(files, [["call"], ["call", "call (1)"]])
    with pytest.raises(InputError, match=r"call \(1\)\.txt is named as a copy of call\.txt"):
        spare_copies(files, [["call"]])


def test_a_transcript_downloaded_twice_is_not_a_failure():
    check_not_renamed(["7"], {"8 (1)": "8 (1).json"})
    with pytest.raises(InputError, match=r"Call 7 has no transcript, and 7 \(1\)\.json"):
        check_not_renamed(["7"], {"7 (1)": "7 (1).json"})


def test_a_name_that_is_not_text_is_refused(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.txt")).touch()
    except (OSError, UnicodeError):
        pytest.skip("this file system holds only Unicode names")
    with pytest.raises(InputError, match=r"caf\?\.txt is not in UTF-8"):
        contents(tmp_path)


@pytest.mark.parametrize("written", ["NFC", "NFD"])
def test_a_logs_path_finds_its_file_however_accents_and_slashes_are_stored(tmp_path, written):
    file = tmp_path / "März" / normalize("NFD", "café 1.wav")
    file.parent.mkdir()
    file.touch()
    for path in ("März\\café 1.wav", str(file)):
        assert find_file(tmp_path, normalize(written, path)).samefile(file)
    assert find_file(tmp_path, "~no such user/1.wav") == tmp_path / "~no such user/1.wav"


def test_recordings_are_found_by_folder_or_wildcard_without_the_strays(tmp_path):
    strays = ["Thumbs.db", "desktop.ini", ".DS_Store", "._a.wav", "~$a.docx", ".~lock.a.csv#"]
    for name in ("a.wav", "b.MP3", *strays):
        (tmp_path / name).touch()
    recordings = [tmp_path / "a.wav", tmp_path / "b.MP3"]
    assert (
        recordings_among([tmp_path]) == recordings_among(sorted(tmp_path.iterdir())) == recordings
    )
    with pytest.raises(InputError, match="None of those files"):
        recordings_among([tmp_path / "Thumbs.db"])
