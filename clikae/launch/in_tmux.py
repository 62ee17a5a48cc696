"""Running a plan inside a tmux session, which outlives the terminal."""

from __future__ import annotations

import json
import zlib
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.launch import orders
from clikae.launch.environment import git_identity
from clikae.launch.plan import LaunchPlan
from clikae.launch.start import activate
from clikae.sessions import supervisors
from clikae.sessions.live import open_sessions_and_panes, tmux_stem
from clikae.store import outer_environment
from clikae.store.fleet import Fleet
from clikae.system import files, programs, tmux
from clikae.text.errors import ClikaeError


class PaneExit(NamedTuple):
    """How an engine in a tmux pane ended, and what it left on the screen."""

    exit_code: int | None  # None while the session goes on
    last_words: str = ""


def session_name(fleet: Fleet, plan: LaunchPlan, attempt: int = 0) -> str:
    """The name of a launch's tmux session. A later `attempt` is for when that one has moved.

    The same request reaches the same session, and another directory or conversation gets its own.
    """
    request: list[object] = [plan.tank.key, plan.cwd or fleet.context.cwd, plan.request]
    if attempt:
        request.append(attempt)
    return f"{tmux_stem(plan.tank)}-{zlib.crc32(json.dumps(request).encode())}"


def moved_to(fleet: Fleet, plan: LaunchPlan, name: str) -> str | None:
    """The key of the tank that this tmux session now runs on, if that is not the plan's."""
    pids = {pane.pid for pane in tmux.panes() if pane.session == name}
    if not pids:
        return None
    keys = [
        supervisor.tank for supervisor in supervisors.running(fleet.store) if supervisor.pid in pids
    ]
    # A supervisor that an older clikae started keeps no record.
    keys = keys or [
        found.tank.key for found in open_sessions_and_panes(fleet.ai_tanks) if found.tmux == name
    ]
    return keys[0] if keys and plan.tank.key not in keys else None


def run(fleet: Fleet, plan: LaunchPlan, name: str) -> PaneExit:
    tmux.program()
    activate(fleet, plan.tank)  # here, where an error can be seen
    if any(pane.session == name for pane in tmux.panes()):
        return PaneExit(tmux.attach(name) or None)
    path = orders.for_plan(fleet, plan._replace(warnings=[]))  # the user has seen those
    ending = path.with_suffix(".ending")
    # The pane reports how the engine ended only while this file is there, so a detached one leaves
    # no litter.
    files.write_text(ending, "", durable=False)
    # A server that this starts hands its environment to every later shell, which must not be
    # pinned, or commit as this tank.
    identity = git_identity(fleet, plan.tank)
    ours = (ENGINES[plan.tank.engine].own_variable, "CLIKAE_OWN_STATUS_LINE", *identity)
    outer = outer_environment.restored(fleet.store, plan.environment)
    neutral = {key: value for key, value in outer.items() if key not in ours}
    try:
        failure = tmux.open_session(
            name, plan.tank.engine, programs.own_command("run", orders.IN_PANE, str(path)), neutral
        )
        if failure:
            path.unlink(missing_ok=True)
            return PaneExit(failure)
        return PaneExit(**files.read_json_or_empty(ending) or {"exit_code": None})
    except ClikaeError:
        path.unlink(missing_ok=True)
        raise
    finally:
        ending.unlink(missing_ok=True)
