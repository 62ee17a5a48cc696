"""Handing a launch to another clikae process, such as one in a tmux pane.

It goes through a private file. On tmux's command line it would show in `ps`, and the engine would
get the environment of whoever started the server.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path

from clikae.launch.environment import for_launch, unwanted_for
from clikae.launch.plan import LaunchPlan
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.system import files, platforms

IN_PANE = "--in-pane"  # the flags of `clikae run` that name such a file
FOR_BOARD = "--for-board"


def for_plan(fleet: Fleet, plan: LaunchPlan) -> Path:
    fields = {**plan._asdict(), "tank": plan.tank.key}
    return _write(fleet, plan.tank, plan.cwd, {"plan": fields})


def for_command(fleet: Fleet, tank: Tank, words: Sequence[str]) -> Path:
    """`words` are those of a clikae command that works on that tank."""
    # The command cannot name the variables that are kept from it, so this does.
    _, removed = for_launch(fleet, tank)
    return _write(fleet, tank, None, {"words": list(words), "removed": removed, "tank": tank.key})


def _write(fleet: Fleet, tank: Tank, cwd: str | None, task: Record) -> Path:
    inherited = fleet.context.environment
    logins = unwanted_for(tank, inherited, fleet.settings.keep_env)  # these stay off the disk
    environment = {name: inherited[name] for name in inherited if name not in logins}
    orders = task | {"cwd": cwd or fleet.context.cwd, "callers_environment": environment}
    path = platforms.cache_folder() / "launch" / f"plan-{os.getpid()}-{time.monotonic_ns()}.json"
    files.write_text(path, json.dumps(orders), durable=False)
    return path
