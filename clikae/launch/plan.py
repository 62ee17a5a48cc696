"""The plan of a launch. Every verb and key that starts an engine makes one of these."""

import os
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.launch import prelaunch
from clikae.launch.environment import for_launch, with_saved
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.tank_folder import require_folder
from clikae.system import programs
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.model.session import Session

RECORD_FLAG = "--tap"  # what makes `clikae statusline` record an engine's figures


class LaunchPlan(NamedTuple):
    """All that it takes to start an engine on a tank. Making one changes nothing in the tank."""

    tank: Tank
    argv: list[str]
    environment: dict[str, str]
    cwd: str | None  # None stays where the caller is
    warnings: list[str]
    request: list[str]  # the arguments before clikae added its own
    interactive: bool = False  # whether it opens the engine's interface, on a terminal
    shares: bool = True  # whether the tank is first brought up to date with what is shared
    resumes: str | None = None  # the location of the session that it resumes
    carried: bool = False  # whether that came from another tank
    may_bill: bool = True  # whether, at a limit, the work may move to a tank that costs money

    def __repr__(self) -> str:  # the environment can hold secrets
        return f"LaunchPlan({self.tank.key})"


def plan_launch(
    fleet: Fleet,
    tank: Tank,
    args: Sequence[str] = (),
    cwd: str | None = None,
    *,
    bare: bool = False,
    is_sent_by_clikae: bool = False,
) -> LaunchPlan:
    """Plan to start an engine on a tank.

    A `bare` launch has no part in what tanks share, and no status line.
    """
    engine = ENGINES[tank.engine]
    engine.check_arguments(tank, args)
    require_folder(tank, may_be_empty=True)
    context = fleet.context
    directory = cwd or context.cwd
    environment, removed = for_launch(fleet, tank)
    words = [*engine.arguments_for(tank), *args]
    if engine.is_ai:
        recorder = None if bare else _status_line_recorder(fleet, tank)
        memory = None if bare else prelaunch.shared_memory(fleet, tank)
        words, variables = engine.launch.prepare(tank, words, directory, recorder, memory)
        variables |= engine.launch.variables(
            tank, args, fleet.outer_environment, memory, is_sent_by_clikae=is_sent_by_clikae
        )
        environment |= with_saved(fleet, tank, engine.variables_for(tank) | variables)
    if cwd:
        environment["PWD"] = cwd
    warnings = []
    if fleet.settings.bindings and not bare:
        warnings = prelaunch.binding_warnings(fleet, tank, work_directory(context, tank, args, cwd))
    warnings += _warnings_about_the_login(fleet, tank, removed)
    if would_use_a_public_model(fleet, tank, args):
        warnings.append(Message("goes_to_public_model", tank=tank.key))
    interactive = context.has_terminal and engine.is_ai and engine.launch.opens_interface(args)
    return LaunchPlan(
        tank,
        [tank.engine, *words],
        environment,
        cwd,
        warnings,
        list(args),
        interactive,
        shares=not bare,
    )


def work_directory(
    context: Context, tank: Tank, args: Sequence[str], cwd: str | None
) -> str | None:
    """Where a launch works: where it starts, unless its arguments name another directory."""
    engine = ENGINES[tank.engine]
    named = engine.launch.intent_of(args).directory if engine.is_ai else None
    return str(context.absolute(named)) if named else cwd or context.cwd


def plan_resume(
    fleet: Fleet,
    session: "Session",
    args: Sequence[str] = (),
    *,
    carried: bool = False,
    is_sent_by_clikae: bool = False,
) -> LaunchPlan:
    """Resume a session on its tank, in its recorded directory."""
    words = ENGINES[session.tank.engine].launch.resume_args(session, args, carried)
    cwd = session.cwd if session.cwd and os.path.isdir(session.cwd) else None
    plan = plan_launch(fleet, session.tank, words, cwd, is_sent_by_clikae=is_sent_by_clikae)
    return plan._replace(resumes=session.location, carried=carried)


def _status_line_recorder(fleet: Fleet, tank: Tank) -> str | None:
    if not (fleet.settings.status_line and fleet.context.has_terminal):
        return None
    return shlex.join(programs.own_command("statusline", RECORD_FLAG, tank.key))


def _warnings_about_the_login(fleet: Fleet, tank: Tank, removed: list[str]) -> list[str]:
    warnings: list[str] = []
    engine = ENGINES[tank.engine]
    active = fleet.pinned(engine) if engine.machine_wide else None
    if active and active.key != tank.key:
        warnings.append(
            Message("switching_login", engine=tank.engine, old=active.name, new=tank.name)
        )
    if removed:
        warnings.append(Message("ignoring_variables", names=", ".join(removed), tank=tank.key))
    return warnings


def would_use_a_public_model(fleet: Fleet, tank: Tank, args: Sequence[str]) -> bool:
    """Whether this launch would send prompts to a public model because the tank is signed out.

    A default login is left out: whoever uses it signed out does so without clikae too.
    """
    engine = ENGINES[tank.engine]
    if not engine.answers_when_signed_out or tank.is_default:
        return False
    from clikae.store.logins import is_signed_out

    return engine.launch.intent_of(args).purpose == "work" and is_signed_out(fleet, tank)
