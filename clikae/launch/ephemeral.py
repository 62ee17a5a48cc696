"""An ephemeral launch: one without the user's memory, instructions and servers.

The tank is not touched; what must differ goes in a scratch home.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from clikae.adapters.registry import ENGINES, engines_that
from clikae.fuel import collect, live_readings
from clikae.launch import prelaunch
from clikae.launch.plan import plan_launch
from clikae.launch.start import program_of, start_supervised
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.sessions import tank_processes
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.system import files, log, processes
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_LOOK_SECONDS = 3


def run(fleet: Fleet, tank: Tank, args: Sequence[str], tell: Callable[[str], None]) -> int:
    """Run the engine. Returns its exit code, or minus the signal that ended it."""
    require_ephemeral(tank.engine)
    program_of(fleet, tank.engine)
    folder = fleet.store.cache / "ephemeral"
    files.make_private_folder(folder)
    _sweep(fleet, folder)
    scratch = Path(tempfile.mkdtemp(prefix=f"{os.getpid()}+{tank.engine}+{tank.name}+", dir=folder))
    seen: list[SessionRef] = []
    try:
        overrides = ENGINES[tank.engine].launch.ephemeral(tank, args, scratch)
        plan = plan_launch(fleet, tank, overrides.args, bare=True)
        here = prelaunch.binding_warnings(fleet, tank, fleet.context.cwd)
        if fleet.context.cwd == os.path.realpath(Path.home()):
            here.append(Message("home_counts_as_project"))
        for line in (
            *plan.warnings,
            *here,
            *prelaunch.restore_stashes(tank),
            Message("ephemeral_run", description=overrides.description),
        ):
            tell(line)
        child = start_supervised(
            fleet, plan._replace(environment=plan.environment | overrides.variables)
        )
        while not child.wait(_LOOK_SECONDS):
            seen = _pass_on_readings(fleet, tank, scratch, seen)
        return child.code or 0
    finally:
        _pass_on_readings(fleet, tank, scratch, seen)
        shutil.rmtree(scratch, ignore_errors=True)


def _pass_on_readings(
    fleet: Fleet, tank: Tank, scratch: Path, seen: list[SessionRef]
) -> list[SessionRef]:
    """Returns the logs as they were read."""
    adapter = ENGINES[tank.engine].fuel
    with log.ignoring(ClikaeError, OSError):  # the run matters more than its readings
        logs = list(adapter.logs(tank._replace(path=scratch)))
        if logs != seen:
            found = [
                observation
                for ref in logs
                for observation in collect.observe_log(tank, ref.location)
            ]
            found = [
                observation._replace(source="ephemeral run")
                for observation in adapter.reconcile(tank, found)
            ]
            if found:
                live_readings.add(fleet.store, tank, account_of(tank).identity, found)
        return logs
    return seen


def _sweep(fleet: Fleet, folder: Path) -> None:
    """Clear away the scratch homes of runs that were killed."""
    for entry in files.entries(folder):
        with suppress(ValueError, OSError):  # what will not go now is tried again at the next run
            pid, engine, name, _ = entry.name.split("+")
            left = Tank(engine, name, Path(entry.path))
            if not processes.is_running(int(pid)) and not tank_processes.of(left).live:
                for tank in fleet.of(engine):
                    if tank.name == name:
                        _pass_on_readings(fleet, tank, left.path, [])
                shutil.rmtree(left.path)


def require_ephemeral(engine: str) -> None:
    if not (ENGINES[engine].is_ai and ENGINES[engine].launch.can_be_ephemeral):
        able = engines_that(lambda other: other.launch.can_be_ephemeral)
        raise CodedError("cannot_be_ephemeral", engine=engine, able=able)
