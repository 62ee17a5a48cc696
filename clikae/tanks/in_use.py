"""The in-use guard. An engine whose folder is moved from under it makes the folder afresh."""

from __future__ import annotations

import shlex

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.sessions import tank_processes
from clikae.store.fleet import Fleet
from clikae.system.processes import Process
from clikae.text.errors import ClikaeError


def require_free(fleet: Fleet, tank: Tank) -> None:
    engine, folder = ENGINES[tank.engine], place(tank.path)
    if engine.variable and tank_processes.points_at(
        tank, fleet.context.environment.get(engine.variable), fleet.context.cwd or "/"
    ):
        raise ClikaeError(f"This shell's {engine.variable} points at {folder}", "Unset it, or use another shell.")
    live, daemons = tank_processes.of(tank)
    if live:
        raise ClikaeError(f"{folder} is in use by {_listed(live)}", "Close that, and try again.")
    if daemons:
        stop = f"env {engine.variable}={shlex.quote(tank.spelling)} {engine.name} {engine.stop_daemon}"
        kill = "kill " + " ".join(str(one.pid) for one in daemons)
        cause = f"No session is open, but an idle daemon holds {folder}: {_listed(daemons)}"
        raise ClikaeError(cause, f"Stop it with `{stop}`. If any of it stays, `{kill}`.")


def _listed(found: list[Process]) -> str:
    more = f" and {len(found) - 3} more" if len(found) > 3 else ""
    return ", ".join(f"{one.name} (pid {one.pid})" for one in found[:3]) + more
