"""Starting the flow: now, on a schedule that this process serves, or in a work pool."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import httpx
import typer
from prefect import get_client, serve
from prefect.deployments.runner import EntrypointType, RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.settings import (
    PREFECT_SERVER_EPHEMERAL_ENABLED,
    PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS,
    get_current_settings,
    temporary_settings,
)

from callbench.config.workspace import Workspace, open_workspace
from callbench.console import say
from callbench.errors import InputError
from callbench.quarterly.checkup import Checkup
from callbench.quarterly.flow import quarterly

# Late enough for a nightly export of the log, and clear of the hours when clocks change.
QUARTER_START = "0 6 1 1,4,7,10 *"
# Prefect allows 20 s, which a busy machine overruns while making the database.
_START_UP_S = 300


def deployment(workspace: Workspace, name: str, pool: str | None) -> RunnerDeployment:
    settings = workspace.settings.quarterly
    try:
        check = Cron(settings.check, timezone=settings.zone, slug="check")
    except ValueError as error:
        raise InputError(
            f"params.yaml: quarterly.check: '{settings.check}' is not a cron line. Write it like "
            "'0 7 * * *', which is seven each morning."
        ) from error
    return quarterly.to_deployment(
        name,
        schedules=[Cron(QUARTER_START, timezone=settings.zone, slug="quarter-start"), check],
        parameters={"workspace": str(workspace.root)},
        # The installed package, so that an upgrade reaches it and no calls are copied anywhere.
        entrypoint_type=EntrypointType.MODULE_PATH,
        work_pool_name=pool,
        # A worker loads Prefect before callbench can turn its telemetry off.
        job_variables={"env": {"DO_NOT_TRACK": os.environ["DO_NOT_TRACK"]}} if pool else None,
    )


def _require_server(remedy: str, pool: str | None = None) -> None:
    try:
        with get_client(sync_client=True) as client:
            client.read_work_pool(pool) if pool else client.hello()
    except ObjectNotFound:
        raise InputError(
            f"There is no work pool '{pool}'. Run `prefect work-pool create {pool} --type process`."
        ) from None
    except (httpx.HTTPError, RuntimeError):
        raise InputError(f"The Prefect server does not answer. {remedy}") from None


def run_now(checkup: Checkup) -> None:
    """On the user's Prefect server, or else on a temporary one."""
    temporary = {
        PREFECT_SERVER_EPHEMERAL_ENABLED: True,
        PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS: _START_UP_S,
    }
    with temporary_settings(temporary):
        _require_server("Start it, or unset PREFECT_API_URL to do without one.")
        quarterly(str(checkup.bakeoff.root), str(checkup.quarter))


def _schedule(root: Path, name: str | None, pool: str | None) -> None:
    planned = deployment(open_workspace(root), name or re.sub(r"[^\w .-]", "-", root.name), pool)
    remedy = (
        "Run `prefect server start`, and set PREFECT_API_URL to its address, such as "
        "http://127.0.0.1:4200/api."
    )
    if not get_current_settings().api.url:
        raise InputError(f"Prefect's temporary server keeps no schedule. {remedy}")
    _require_server(remedy, pool)
    if pool:
        planned.apply()
        say(f"Deployed {planned.full_name}. Run `prefect worker start --pool {pool}`.")
    else:
        # A paused schedule would hide that nothing is serving it. Left on, its runs show as late.
        serve(planned, pause_on_shutdown=False, limit=1)


def main(root: Path) -> None:
    def schedule(
        pool: Annotated[
            str | None, typer.Option(help="Deploy to this work pool, and exit.")
        ] = None,
        name: Annotated[
            str | None, typer.Option(help="By default, the workspace folder's.")
        ] = None,
    ) -> None:
        """Serve the quarterly drift check on its schedule."""
        try:
            _schedule(root, name, pool)
        except InputError as error:
            say(f"Error: {error}")
            sys.exit(2)

    typer.run(schedule)
