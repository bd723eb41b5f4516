from pathlib import Path

from callbench.hashes import visible_files


def test_only_visible_files_are_listed_and_linked_folders_are_not_entered(tmp_path):
    for name in ("b/c.txt", "b.txt", "a.txt", ".x.part", ".git/head", "b/__pycache__/c.pyc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name, target in {"file": "a.txt", "folder": "b", "broken": "gone", "loop": "loop"}.items():
        (tmp_path / name).symlink_to(target)
    assert visible_files(tmp_path) == list(map(Path, ["a.txt", "b/c.txt", "b.txt", "file"]))
    assert visible_files(tmp_path / "gone") == visible_files(tmp_path / "a.txt") == []
