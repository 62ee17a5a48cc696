"""Finding the processes of an engine that keeps no list of its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.system import paths, processes

_WRAPPER_SECONDS = 2


class EngineProcess(NamedTuple):
    """A running engine."""

    pid: int
    started: float
    cwd: str
    argv: list[str]
    environment: Mapping[str, str]

    def __repr__(self) -> str:  # the environment can hold secrets
        return f"EngineProcess({self.pid})"


def on_folder(
    engine: Engine, folder: Path, folder_in: Callable[[Mapping[str, str]], Path]
) -> list[EngineProcess]:
    """The engine's processes that keep their files in that folder, oldest first.

    `folder_in` gives the folder that an environment points the engine at.
    """
    found = []
    child_started = {}  # by the id of its parent
    for process in processes.named({engine.name, *engine.process_names}):
        environment = processes.ask(process.environ)
        if environment and paths.is_same(folder_in(environment), folder):
            started = processes.ask(process.create_time) or 0
            cwd = processes.ask(process.cwd) or "/"
            argv = processes.ask(process.cmdline) or []
            found.append(EngineProcess(process.pid, started, cwd, argv, environment))
            child_started[processes.ask(process.ppid)] = started
    # A wrapper of the same name may stand before the engine, which it starts at once.
    engines = (
        process
        for process in found
        if child_started.get(process.pid, math.inf) > process.started + _WRAPPER_SECONDS
    )
    return sorted(engines, key=lambda process: process.started)
