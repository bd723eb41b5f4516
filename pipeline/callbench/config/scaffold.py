"""Making a new workspace from the files that the repository itself runs on."""

import re
from pathlib import Path

from dulwich.repo import Repo

from callbench.errors import InputError, listing
from callbench.files import copy_file, read_text, write_text

# pyproject.toml packages the same paths into the wheel.
_FILES = (
    "dvc.yaml",
    "params.yaml",
    "style-guide.md",
    ".dvc/config",
    ".dvc/.gitignore",
    "expectations/*.json",
    "flows/*.py",
)
_IGNORE_FILES = (".gitignore", ".dvcignore")
# The folder may hold calls anywhere, under any name, so a new repository takes only what is listed.
_ONLY_SETTINGS = """\
# Git sees only settings and scripts. To track another file, add a line such as !notes.txt
*
!*/
!.gitignore
!.dvcignore
!/.dvc/config
!dvc.yaml
!dvc.lock
!params.yaml
!README.md
!style-guide.md
!**/expectations/*.json
!*.py
!*.sh

"""
_DEMO_FILES = ("data/calls.csv", "data/audio/*", "data/references/*", "data/second-pass/*")


def _template() -> Path:
    package = Path(__file__).parents[1]
    packaged = package / "workspace"
    return packaged if packaged.is_dir() else package.parents[1]


def make_workspace(folder: Path, *, demo: bool) -> None:
    """The folder may exist and hold the user's calls. Nothing in it is replaced."""
    template = _template()
    patterns = (*_FILES, *(_DEMO_FILES if demo else ()))
    names = [path.relative_to(template) for glob in patterns for path in template.glob(glob)]
    if present := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already has {listing(present, 3)}. Choose another folder.")
    for name in names:
        copy_file(template / name, folder / name)
    for ignore in _IGNORE_FILES:
        own = read_text(folder / ignore) + "\n" if (folder / ignore).exists() else ""
        write_text(folder / ignore, own + read_text(template / ignore))
    if not demo:
        # The demo's strata are columns that another log will not have.
        settings = read_text(folder / "params.yaml")
        write_text(
            folder / "params.yaml", re.sub(r"strata: (\[.*\])", r"strata: []  # as in \1", settings)
        )
        (folder / "data" / "references").mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        write_text(folder / ".gitignore", _ONLY_SETTINGS + read_text(folder / ".gitignore"))
        Repo.init(folder)
