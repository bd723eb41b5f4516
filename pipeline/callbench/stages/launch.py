"""Running the DVC that was installed with callbench, whatever is on the path."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path


def run_dvc(
    root: Path, arguments: Sequence[str], *, capture: bool = False
) -> subprocess.CompletedProcess[str]:
    """With `capture`, all that it prints is in the result's `stdout`."""
    # Stages call `callbench`, which must be this one.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    with subprocess.Popen(
        # -P keeps the workspace's own scripts from being imported in place of a library.
        [sys.executable, "-P", "-m", "dvc", *arguments],
        cwd=root,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE if capture else None,
        stderr=subprocess.STDOUT if capture else None,
        text=True,
        errors="replace",
    ) as dvc:
        try:
            printed, _ = dvc.communicate()
        except KeyboardInterrupt:
            dvc.communicate()  # it was interrupted too, and is saving what has been paid for
            raise
    return subprocess.CompletedProcess(dvc.args, dvc.returncode, printed)
