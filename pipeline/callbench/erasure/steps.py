"""One change to one file or folder."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from callbench.files import replacing


@dataclass(frozen=True)
class Step:
    path: Path
    content: bytes | None = None  # None: delete the file or folder
    members: tuple[str, ...] = ()  # only these, of a zip

    @property
    def deletes(self) -> bool:
        return self.content is None and not self.members

    def take(self) -> None:
        path = self.path
        if not self.deletes:
            with replacing(path) as scratch:
                if self.content is None:
                    _copy_without(path, scratch, self.members)
                else:
                    scratch.write_bytes(self.content)
        elif path.is_dir() and not path.is_symlink():
            for inner in list(path.iterdir()):
                Step(inner).take()
            path.rmdir()
        else:
            delete_file(path)


def delete_file(path: Path) -> None:
    if os.name == "nt" and path.exists():  # Windows keeps a read-only file, as DVC's are
        path.chmod(0o644)
    path.unlink(missing_ok=True)


def _copy_without(source: Path, target: Path, members: tuple[str, ...]) -> None:
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for member in (one for one in old.infolist() if one.filename not in members):
            with old.open(member) as packed, new.open(member, "w") as copy:
                shutil.copyfileobj(packed, copy)
