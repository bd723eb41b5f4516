import pytest

from callbench import files
from callbench.errors import InputError


def test_a_long_text_is_read_whole_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 1_000_000)
    path = tmp_path / "call.txt"
    path.write_bytes("é".encode() * 500_000)
    assert files.read_text(path) == "é" * 500_000
    path.write_bytes(b"e" * 1_000_001)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        files.read_text(path)
