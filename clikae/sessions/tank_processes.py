"""The processes that point an engine at a tank."""

from __future__ import annotations

import os
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.system import paths, processes
from clikae.system.processes import Process


class TankProcesses(NamedTuple):
    """The processes that use a tank: live ones, and idle daemons."""

    live: list[Process]
    idle_daemons: list[Process]


def of(tank: Tank) -> TankProcesses:
    engine = ENGINES[tank.engine]
    users = [process for process in processes.of_this_user(engine.variable) if _uses(process, tank)]
    daemons = [user for user in users if engine.is_daemon(user.argv)]
    background = {
        pid
        for daemon in daemons
        for pid in (daemon.pid, *(c.pid for c in processes.descendants(daemon.pid)))
    }
    others = [user for user in users if user.pid not in background]
    if not others and daemons and live.open_sessions([tank]):
        return TankProcesses(daemons, [])
    return TankProcesses(others, daemons)


def in_use(tank: Tank) -> bool:
    """Whether an engine is running on the tank.

    A default login is used with no variable, so only its open sessions tell.
    """
    return bool(live.open_sessions([tank]) or of(tank).live)


def _uses(process: Process, tank: Tank) -> bool:
    selector = ENGINES[tank.engine].selector
    argv = process.argv
    flagged = [word for flag, word in pairwise(argv) if flag == selector and flag.startswith("-")]
    return any(points_at(tank, value, process.cwd) for value in (process.variable, *flagged))


def points_at(tank: Tank, value: str | None, cwd: str) -> bool:
    engine = ENGINES[tank.engine]
    if not value or engine.strategy == "env-var":
        return False
    named = value.split(os.pathsep) if engine.file else [value]  # KUBECONFIG is a list
    return any(paths.is_inside(Path(cwd, path), tank.path) for path in named if path)
