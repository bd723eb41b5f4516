"""Making a new workspace from the files that the repository itself runs on."""

import re
from pathlib import Path

from dulwich.repo import Repo
from ruamel.yaml import YAML

from callbench.errors import InputError, listing
from callbench.files import copy_file, file_sha256, read_text, write_text

# pyproject.toml packages the same paths into the wheel.
_PROGRAMS = ("dvc.yaml", "flows/*.py")
_FILES = (
    *_PROGRAMS,
    "params.yaml",
    "style-guide.md",
    ".dvc/config",
    ".dvc/.gitignore",
    "expectations/*.json",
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
_DEMO_FILES = (
    "data/second-pass/*",
    *(
        f"{folder}/{files}"
        for folder in ("data", "data/quarters/2026Q4")
        for files in ("calls.csv", "audio/*", "references/*")
    ),
)


def _template() -> Path:
    package = Path(__file__).parents[1]
    packaged = package / "workspace"
    return packaged if packaged.is_dir() else package.parents[1]


def _names(*patterns: str) -> list[Path]:
    template = _template()
    return [path.relative_to(template) for glob in patterns for path in template.glob(glob)]


def make_workspace(folder: Path, *, demo: bool) -> None:
    """The folder may exist and hold the user's calls. Nothing in it is replaced."""
    template = _template()
    names = _names(*_FILES, *(_DEMO_FILES if demo else ()))
    if present := [name for name in names if (folder / name).exists()]:
        raise InputError(
            f"{folder} already has {listing(present, 3)}. Choose another folder, or add --update "
            "to bring a workspace up to this release."
        )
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


def update_workspace(folder: Path) -> dict[Path, Path | None]:
    """Renews the stages and flows, and adds what is missing. Gives where each old file is kept."""
    if not (folder / "params.yaml").is_file():
        raise InputError(f"{folder} has no params.yaml. Leave out --update to make a workspace.")
    written: dict[Path, Path | None] = {}
    programs = _names(*_PROGRAMS)
    for name in _names(*_FILES):
        new, path = _template() / name, folder / name
        if not path.exists():
            written[path] = None
        elif name in programs and (old := file_sha256(path)) != file_sha256(new):
            written[path] = kept = path.with_name(f"{path.name}.{old[:8]}.old")
            copy_file(path, kept)
        else:
            continue
        copy_file(new, path)
    return written


def outdated_stages(folder: Path) -> list[str]:
    """This release's stages that the workspace lacks or has otherwise. It may add its own."""
    ours, theirs = (
        (YAML(typ="safe").load(read_text(root / "dvc.yaml")) or {}).get("stages", {})
        for root in (_template(), folder)
    )
    return [name for name, stage in ours.items() if theirs.get(name) != stage]
