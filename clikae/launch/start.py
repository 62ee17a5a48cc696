"""Starting the engine that a plan describes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

from clikae.adapters.registry import ENGINES
from clikae.launch import prelaunch
from clikae.launch.plan import LaunchPlan
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.tank_folder import require_folder
from clikae.system import programs
from clikae.text.errors import ClikaeError, CodedError

if TYPE_CHECKING:
    from clikae.system.foreground_process import ForegroundProcess

SUPERVISOR = "CLIKAE_SUPERVISOR"  # set for an engine that clikae stays with


def program_of(fleet: Fleet, engine: str) -> str:
    """The path of an engine's program. It is an error if it is not installed."""
    return _program_in(fleet.context, engine)


def _program_in(context: Context, engine: str) -> str:
    program = context.find_program(engine)
    if program is None:
        raise CodedError("not_installed", engine=engine, exit_code=127)
    return program


def prepare_tank(fleet: Fleet, plan: LaunchPlan) -> list[str]:
    """Bring the tank up to date for the launch. Returns all that the user should hear before it."""
    if not plan.shares:
        return plan.warnings
    news = [*prelaunch.sync_shared_set_up(fleet, plan.tank), *prelaunch.restore_stashes(plan.tank)]
    engine = ENGINES[plan.tank.engine]
    if engine.is_ai:
        cwd = plan.cwd or fleet.context.cwd
        news += engine.launch.before_launch(plan.tank, plan.request, cwd, plan.environment)
    return [*plan.warnings, *news]


def activate(fleet: Fleet, tank: Tank, *, holds_turn: bool = False) -> str:
    """Switch to the tank if its engine has one login for all shells. Returns the program to run.

    `holds_turn` is for the job that holds such an engine's lock.
    """
    program = program_of(fleet, tank.engine)
    require_folder(tank, may_be_empty=True)
    if ENGINES[tank.engine].machine_wide:
        from clikae.store.global_login import switch

        switch(fleet, tank, holds_turn=holds_turn)
    return program


def become_engine(fleet: Fleet, plan: LaunchPlan) -> NoReturn:
    """Replace this process with the engine, so that signals and the exit code are its own."""
    program = activate(fleet, plan.tank)
    try:
        programs.replace_process(program, plan.argv, plan.environment, plan.cwd)
    except OSError as error:
        raise _cannot_run(program, error) from None


def become_unchanged(context: Context, engine: str, args: Sequence[str]) -> NoReturn:
    """Replace this process with the engine, exactly as if clikae had not been there."""
    program = _program_in(context, engine)
    try:
        programs.replace_process(program, [engine, *args], context.environment, None)
    except OSError as error:
        raise _cannot_run(program, error) from None


def start_supervised(fleet: Fleet, plan: LaunchPlan) -> ForegroundProcess:
    """Start the engine on this terminal, as a child of this process."""
    from clikae.system.foreground_process import ForegroundProcess

    program = activate(fleet, plan.tank)
    environment = plan.environment | {SUPERVISOR: str(os.getpid())}
    try:
        return ForegroundProcess(program, plan.argv, environment, plan.cwd)
    except OSError as error:
        raise _cannot_run(program, error) from None


def _cannot_run(program: str, error: OSError) -> ClikaeError:
    return CodedError("cannot_run", program=program, reason=error.strerror, exit_code=126)
