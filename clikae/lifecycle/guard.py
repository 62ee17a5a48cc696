"""The in-use guard. An engine whose folder is moved from under it makes the folder afresh."""

from __future__ import annotations

import os
import shlex
from itertools import pairwise
from pathlib import Path

from clikae.adapters.abilities import PRESENCE
from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.errors import ClikaeError
from clikae.model.phrases import place
from clikae.model.tank import Tank
from clikae.system import files, processes
from clikae.system.processes import Process


def require_free(tank: Tank) -> None:
    engine, folder = ENGINES[tank.engine], place(tank.path)
    if engine.variable and _points_at(tank, os.environ.get(engine.variable), "."):
        raise ClikaeError(f"This shell's {engine.variable} points at {folder}", "Unset it, or use another shell.")
    users = [one for one in processes.of_this_user(engine.variable) if _uses(one, tank)]
    daemons = [one for one in users if _is_daemon(one, engine)]
    background = {pid for one in daemons for pid in (one.pid, *(c.pid for c in processes.descendants(one.pid)))}
    live = [one for one in users if one.pid not in background]
    if not live and daemons and (presence := PRESENCE.of(engine.name)) and any(presence.open_sessions(tank)):
        live = daemons
    if live:
        raise ClikaeError(f"{folder} is in use by {_listed(live)}", "Close that, and try again.")
    if daemons:
        stop = f"env {engine.variable}={shlex.quote(tank.spelling)} {engine.name} {engine.stop_daemon}"
        kill = "kill " + " ".join(str(one.pid) for one in daemons)
        cause = f"No session is open, but an idle daemon holds {folder}: {_listed(daemons)}"
        raise ClikaeError(cause, f"Stop it with `{stop}`. If any of it stays, `{kill}`.")


def _uses(process: Process, tank: Tank) -> bool:
    selector, argv = ENGINES[tank.engine].selector, process.argv
    flagged = [word for flag, word in pairwise(argv) if flag == selector and flag.startswith("-")]
    return any(_points_at(tank, value, process.cwd) for value in (process.variable, *flagged))


def _points_at(tank: Tank, value: str | None, cwd: str) -> bool:
    engine = ENGINES[tank.engine]
    if not value or engine.strategy == "env-var":
        return False
    paths = value.split(os.pathsep) if engine.file else [value]  # KUBECONFIG is a list
    return any(files.real(Path(cwd, path)).is_relative_to(files.real(tank.path)) for path in paths if path)


def _is_daemon(process: Process, engine: Engine) -> bool:
    # By whole arguments, because a prompt may hold the same words.
    argv = "\0".join(["", *process.argv, ""])
    return any("\0".join(["", *marker.split(), ""]) in argv for marker in engine.daemons)


def _listed(found: list[Process]) -> str:
    more = f" and {len(found) - 3} more" if len(found) > 3 else ""
    return ", ".join(f"{one.name} (pid {one.pid})" for one in found[:3]) + more
