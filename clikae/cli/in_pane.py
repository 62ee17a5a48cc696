"""The half of a launch that runs in another process, on the orders in a file.

That is `clikae run --in-pane FILE` for `--tmux`, and `clikae run --for-board FILE` for the board.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.cli.launch import start
from clikae.cli.request import this_context
from clikae.cli.supervise import supervise
from clikae.launch.in_tmux import PaneExit
from clikae.launch.plan import LaunchPlan
from clikae.model.json_access import Record
from clikae.store.fleet import Fleet
from clikae.system import files, log, programs, tmux
from clikae.text.errors import ClikaeError
from clikae.text.message import Message

_PANES_OWN = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")


def _take_orders(path: Path) -> Record:
    """Read the file, and take on the surroundings of the process that wrote it."""
    orders = files.read_json(path)
    path.unlink()
    panes_own = _panes_own()
    os.environ.clear()
    # A move starts from the caller's environment, so that it takes nothing of this tank's along.
    os.environ.update(orders["callers_environment"] | panes_own)
    os.chdir(orders["cwd"] or "/")
    return orders


def _panes_own() -> dict[str, str]:
    return {name: os.environ[name] for name in _PANES_OWN if name in os.environ}


def _plan_in(orders: Record, fleet: Fleet, **variables: str) -> LaunchPlan:
    fields = orders["plan"]
    environment = fields["environment"] | _panes_own() | variables
    return LaunchPlan(**fields | {"tank": fleet.named(fields["tank"]), "environment": environment})


def run_for_board(path: Path) -> NoReturn:
    orders = _take_orders(path)
    if "words" in orders:
        if orders["removed"]:
            output.warn(
                Message(
                    "ignoring_variables", names=", ".join(orders["removed"]), tank=orders["tank"]
                )
            )
        command = programs.own_command(*orders["words"])
        programs.replace_process(command[0], command, os.environ, None)
    fleet = Fleet(this_context())
    # Inside tmux it has a window of its own already, whatever the settings say.
    start(fleet, _plan_in(orders, fleet), tmux=False if tmux.inside() else None)


def run_in_pane(path: Path) -> int:
    orders = _take_orders(path)
    engine, _, name = orders["plan"]["tank"].partition("/")
    tank_name = name if ENGINES[engine].machine_wide else f"{engine}-{name}"
    os.environ["CLIKAE_TANK_NAME"] = tank_name
    fleet = Fleet(this_context())
    code = supervise(fleet, _plan_in(orders, fleet, CLIKAE_TANK_NAME=tank_name))
    exit_code = code if code >= 0 else 128 - code
    # The file is there only while the launching command waits for the answer.
    with suppress(FileNotFoundError), open(path.with_suffix(".ending"), "r+") as ending:
        last_words = ""
        with log.ignoring(ClikaeError):
            last_words = tmux.own_screen().strip() if exit_code else ""
        json.dump(PaneExit(exit_code, last_words)._asdict(), ending)
    return exit_code
