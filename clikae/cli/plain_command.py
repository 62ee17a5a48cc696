"""`clikae run --plain MARKER ENGINE -- ARGS`: what the shell integration runs for a plain `claude`.

The shell makes the file MARKER first. If it is still there afterwards, clikae failed before it
started the engine, and the shell starts the engine itself. Scripts that `setup` has written use
this form, so it must keep working.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from clikae.adapters.engine import Engine
from clikae.adapters.registry import engine_named
from clikae.cli import output
from clikae.cli.choosing import confirm_and_announce
from clikae.cli.launch import start
from clikae.cli.request import open_fleet, this_context
from clikae.launch.plan import plan_launch
from clikae.launch.start import become_unchanged
from clikae.ops import starting_tank
from clikae.ops.starting_tank import NoTank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError


def run_plain(marker: str, engine_word: str, args: list[str]) -> None:
    def take_over() -> None:
        """Tell the shell that what follows is clikae's doing, or the engine's."""
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(marker)

    engine = engine_named(engine_word)
    engine.require_ai()
    context = this_context()
    # With no program, there is nothing for the shell to fall back on.
    if engine.launch.intent_of(args).purpose == "program" or not context.find_program(engine.name):
        take_over()
        become_unchanged(context, engine.name, args)
    fleet = open_fleet()
    fleet.settings.cache()
    try:
        _start(fleet, engine, args, take_over)
    except ClikaeError:
        take_over()  # a refusal is no failure of clikae's, and another account must not pay for it
        raise


def _start(fleet: Fleet, engine: Engine, args: list[str], take_over: Callable[[], None]) -> None:
    choice = starting_tank.for_plain_command(fleet, engine, args)
    if isinstance(choice, NoTank):
        for remark in choice.remarks:
            output.err((remark, output.DIM))
        take_over()
        become_unchanged(fleet.context, engine.name, args)
    if choice.conflict:  # whatever comes of the question, the shell must not start the engine
        take_over()
    output.warn(*bindings.missing_directories(fleet))
    tank = confirm_and_announce(choice)
    starting_tank.refuse_a_public_model(fleet, tank, args)
    plan = plan_launch(fleet, tank, args)._replace(may_bill=False)
    start(fleet, plan, when_ready=take_over)
