"""Refusing to move a tank that is in use.

An engine whose folder is moved from under it makes the folder afresh.
"""

from __future__ import annotations

import shlex

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.sessions import tank_processes
from clikae.store.fleet import Fleet
from clikae.system.processes import Process
from clikae.text.errors import CodedError


def require_free(fleet: Fleet, tank: Tank) -> None:
    engine = ENGINES[tank.engine]
    folder = place(tank.path)
    if engine.variable and tank_processes.points_at(
        tank, fleet.context.environment.get(engine.variable), fleet.context.cwd or "/"
    ):
        raise CodedError("shell_points_at_tank", variable=engine.variable, folder=folder)
    live, daemons = tank_processes.of(tank)
    if live:
        raise CodedError("tank_in_use", folder=folder, listed=_listed(live))
    if daemons:
        stop = (
            f"env {engine.variable}={shlex.quote(tank.spelling)} {engine.name} {engine.stop_daemon}"
        )
        kill = "kill " + " ".join(str(daemon.pid) for daemon in daemons)
        raise CodedError(
            "daemon_holds_tank", folder=folder, listed=_listed(daemons), stop=stop, kill=kill
        )


def _listed(found: list[Process]) -> str:
    more = f" and {len(found) - 3} more" if len(found) > 3 else ""
    return ", ".join(f"{process.name} (pid {process.pid})" for process in found[:3]) + more
