"""Finding the engine that has started this process, if one has."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ai_engines
from clikae.model.agent import IDENTITY, INSIDE
from clikae.sessions import supervisors
from clikae.store.fleet import Fleet
from clikae.system import paths, processes
from clikae.system.run_tree import RUN_VARIABLE


class EnclosingEngine(NamedTuple):
    """An engine's process that is an ancestor of this one."""

    engine: Engine
    pid: int
    environment: dict[str, str]

    def __repr__(self) -> str:  # the environment can hold secrets
        return f"EnclosingEngine({self.engine.name}, {self.pid})"


def enclosing_engine() -> EnclosingEngine | None:
    """The nearest one. An engine that runs in another home folder is none of this store's."""
    for pid in processes.lineage(os.getpid())[1:]:
        process = processes.described(pid)
        engine = next((one for one in ai_engines() if process and one.is_run_by(process)), None)
        if engine:
            environment = processes.environment_of(pid)
            if paths.is_same(environment.get("HOME") or Path.home(), Path.home()):
                return EnclosingEngine(engine, pid, environment)
    return None


def is_inside_an_engine(fleet: Fleet) -> bool:
    """Whether an engine runs this command. Then it may be the model's, and not the user's.

    A job's check counts too, since it runs code that the model wrote.
    """
    names = [engine.session_variable for engine in ai_engines() if engine.session_variable]
    if any(map(fleet.context.environment.get, [*names, IDENTITY, INSIDE, RUN_VARIABLE])):
        return True
    supervised = {supervisor.engine_pid for supervisor in supervisors.running(fleet.store)}
    is_supervised = supervised.intersection(processes.lineage(os.getpid()))
    return bool(is_supervised or enclosing_engine())
