"""`clikae run --in-pane FILE`: the half of a `--tmux` launch that runs inside the pane."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.cli.request import this_context
from clikae.cli.supervise import supervise
from clikae.launch.in_tmux import PaneExit
from clikae.launch.plan import LaunchPlan
from clikae.store.fleet import Fleet
from clikae.system import files, log, tmux
from clikae.text.errors import ClikaeError

_PANES_OWN = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")


def run_in_pane(path: Path) -> int:
    """Run the plan in that file, with the surroundings of the shell that asked for it."""
    orders = files.read_json(path)
    path.unlink()
    engine, _, name = orders["tank"].partition("/")
    panes_own = {
        variable: os.environ[variable] for variable in _PANES_OWN if variable in os.environ
    }
    panes_own["CLIKAE_TANK_NAME"] = name if ENGINES[engine].machine_wide else f"{engine}-{name}"
    os.environ.clear()
    # A move starts from the caller's environment, so that it takes nothing of this tank's along.
    os.environ.update(orders.pop("callers_environment") | panes_own)
    os.chdir(orders["cwd"] or "/")

    fleet = Fleet(this_context())
    environment = orders["environment"] | panes_own
    orders |= {"tank": fleet.named(orders["tank"]), "environment": environment, "warnings": []}
    code = supervise(fleet, LaunchPlan(**orders))
    exit_code = code if code >= 0 else 128 - code
    # The file is there only while the launching command waits for the answer.
    with suppress(FileNotFoundError), open(path.with_suffix(".ending"), "r+") as ending:
        last_words = ""
        with log.ignoring(ClikaeError):
            last_words = tmux.own_screen().strip() if exit_code else ""
        json.dump(PaneExit(exit_code, last_words)._asdict(), ending)
    return exit_code
