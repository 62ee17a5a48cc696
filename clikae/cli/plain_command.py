"""`clikae run --plain MARKER ENGINE -- ARGS`: what the shell integration runs for a plain `claude`.

The shell makes the file MARKER first. If it is still there afterwards, clikae failed before it
started the engine, and the shell starts the engine itself. Scripts that `setup` has written use
this form, so it must keep working.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from clikae.adapters.engine import Engine
from clikae.adapters.registry import engine_named
from clikae.cli import output
from clikae.cli.choosing import settle
from clikae.cli.launch import start
from clikae.cli.request import open_fleet, this_context
from clikae.launch.plan import plan_launch
from clikae.launch.start import become_unchanged
from clikae.ops import starting_tank
from clikae.store.fleet import Fleet
from clikae.text.message import Message


def run_plain(marker: str, engine_word: str, args: list[str]) -> None:
    engine = engine_named(engine_word)
    engine.require_ai()
    context = this_context()
    # With no program, there is nothing for the shell to fall back on.
    if engine.launch.intent_of(args).purpose == "program" or not context.find_program(engine.name):
        _take_over(marker)
        become_unchanged(context, engine.name, args)
    fleet = open_fleet()
    fleet.settings.cache()
    variables = starting_tank.callers_own_payer(fleet, engine)
    choice = None if variables else starting_tank.choose(fleet, engine, args, is_plain=True)
    if choice is None:
        _say_why_no_tank(fleet, engine, variables)
        _take_over(marker)
        become_unchanged(context, engine.name, args)
    if choice.conflict:  # whatever comes of the question, the shell must not start the engine
        _take_over(marker)
    tank = settle(choice, engine.name)
    if tank is None:
        sys.exit(1)
    plan = plan_launch(fleet, tank, args)._replace(may_bill=False)
    _take_over(marker)
    start(fleet, plan)


def _say_why_no_tank(fleet: Fleet, engine: Engine, variables: Sequence[str]) -> None:
    if variables:
        line = Message("runs_as_set", names=", ".join(variables))
    elif fleet.of(engine.name):
        line = Message("runs_on_no_tank")
    else:
        return
    output.err((line, output.DIM))


def _take_over(marker: str) -> None:
    """Tell the shell that what follows is clikae's doing, or the engine's."""
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(marker)
