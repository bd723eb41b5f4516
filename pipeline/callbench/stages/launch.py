"""Running the DVC that was installed with callbench, whatever is on the path."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path


def run_dvc(
    root: Path,
    arguments: Sequence[str],
    *,
    capture: bool = False,
    on_line: Callable[[str], object] = str,
) -> subprocess.CompletedProcess[str]:
    """With `capture`, each line that it prints goes to `on_line` and into the result's `stdout`."""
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
        printed = []
        try:
            for line in dvc.stdout or ():
                on_line(line.rstrip())
                printed.append(line)
            dvc.wait()
        except KeyboardInterrupt:
            dvc.communicate()  # it was interrupted too, and is saving what has been paid for
            raise
    return subprocess.CompletedProcess(dvc.args, dvc.returncode, "".join(printed))
