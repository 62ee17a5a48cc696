"""Running a plan inside a tmux session, which outlives the terminal.

The plan goes through a private file. On tmux's command line it would show in `ps`, and the engine would get
the environment of whoever started the server.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.launch.plan import LaunchPlan, make_ready
from clikae.sessions.live import tmux_stem
from clikae.store.fleet import Fleet
from clikae.system import files, platforms, programs, tmux
from clikae.text.errors import ClikaeError

IN_PANE = "--in-pane"
_PANES_OWN = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")


class PaneExit(NamedTuple):
    exit_code: int | None  # None while the session goes on
    last_words: str = ""


def session_name(plan: LaunchPlan) -> str:
    """The same request reaches the same session, and another directory or conversation gets its own."""
    request = [plan.tank.key, plan.cwd or programs.working_directory(), plan.request]
    return f"{tmux_stem(plan.tank)}-{zlib.crc32(json.dumps(request).encode())}"


def run(plan: LaunchPlan) -> PaneExit:
    tmux.program()
    make_ready(plan.tank)  # here, where an error can be seen
    name = session_name(plan)
    if any(pane.session == name for pane in tmux.panes()):
        return PaneExit(tmux.attach(name) or None)
    path = platforms.cache_folder() / "launch" / f"plan-{os.getpid()}.json"
    ending = path.with_suffix(".ending")
    orders = {**plan._asdict(), "tank": plan.tank.key, "cwd": plan.cwd or programs.working_directory()}
    files.write_text(path, json.dumps(orders), durable=False)
    # The pane reports how the engine ended only while this file is there, so a detached one leaves no litter.
    files.write_text(ending, "", durable=False)
    # A server that this starts hands its environment to every later shell, which must not be pinned.
    ours = (ENGINES[plan.tank.engine].variable, "CLIKAE_OWN_STATUS_LINE")
    neutral = {key: value for key, value in plan.environment.items() if key not in ours}
    try:
        if failure := tmux.open_session(
            name, plan.tank.engine, programs.own_command("run", IN_PANE, str(path)), neutral
        ):
            path.unlink(missing_ok=True)
            return PaneExit(failure)
        return PaneExit(**files.read_json_or_empty(ending) or {"exit_code": None})
    except ClikaeError:
        path.unlink(missing_ok=True)
        raise
    finally:
        ending.unlink(missing_ok=True)


def run_in_pane(path: Path, run_to_end: Callable[[LaunchPlan], int]) -> int:
    orders = files.read_json(path)
    path.unlink()
    panes_own = {name: os.environ[name] for name in _PANES_OWN if name in os.environ}
    os.environ.clear()
    engine, _, name = orders["tank"].partition("/")
    panes_own["CLIKAE_TANK_NAME"] = name if ENGINES[engine].machine_wide else f"{engine}-{name}"
    os.environ.update(orders["environment"] | panes_own)
    os.chdir(orders["cwd"] or "/")
    orders |= {"tank": Fleet().named(orders["tank"]), "environment": dict(os.environ), "warnings": []}
    plan = LaunchPlan(**orders)
    exit_code = code if (code := run_to_end(plan)) >= 0 else 128 - code
    with suppress(OSError, ClikaeError), open(path.with_suffix(".ending"), "r+") as ending:
        json.dump(PaneExit(exit_code, tmux.own_screen().strip() if exit_code else "")._asdict(), ending)
    return exit_code
