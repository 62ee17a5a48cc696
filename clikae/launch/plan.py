"""Every launch, from any verb or key, is one of these plans."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from clikae.adapters.registry import ENGINES
from clikae.launch import prelaunch
from clikae.launch.environment import for_launch
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.store.tank_folder import require_folder
from clikae.system import programs
from clikae.text.errors import ClikaeError

if TYPE_CHECKING:
    from clikae.model.session import Session
    from clikae.system.foreground_process import ForegroundProcess

TAP = "--tap"
SUPERVISOR = "CLIKAE_SUPERVISOR"


class LaunchPlan(NamedTuple):
    tank: Tank
    argv: list[str]
    environment: dict[str, str]
    cwd: str | None  # None stays where the caller is
    warnings: list[str]
    request: list[str]  # the arguments before clikae added its own
    resumes: str | None = None  # the main file of the session that it resumes
    carried: bool = False  # whether that came from another tank

    @property
    def interactive(self) -> bool:
        engine = ENGINES[self.tank.engine]
        return engine.is_ai and engine.launch.opens_interface(self.request) and programs.on_terminal()

    def __repr__(self) -> str:  # the environment can hold secrets
        return f"Plan({self.tank.key})"


def program_of(engine: str) -> str:
    if (program := programs.find_program(engine)) is None:
        raise ClikaeError(f"{engine} is not on PATH", "Install it, then try again.", exit_code=127)
    return program


def plan_launch(
    fleet: Fleet,
    tank: Tank,
    args: Sequence[str] = (),
    cwd: str | None = None,
    *,
    plain: bool = False,
    has_terminal: bool = False,
) -> LaunchPlan:
    """A `plain` launch has no part in what tanks share, and changes nothing in its tank.

    `has_terminal` is for one that will get a terminal that this process does not have.
    """
    ENGINES[tank.engine].check_arguments(tank, args)
    require_folder(tank, may_be_empty=True)  # before sharing writes anything into it
    where = cwd or programs.working_directory()
    environment, removed = for_launch(fleet, tank)
    request, args = list(args), [*ENGINES[tank.engine].arguments_for(tank), *args]
    if ENGINES[tank.engine].is_ai:
        adapter = ENGINES[tank.engine].launch
        tapped = fleet.settings.status_line and (has_terminal or programs.on_terminal()) and not plain
        tap = shlex.join(programs.own_command("statusline", TAP, tank.key)) if tapped else None
        args, variables = adapter.prepare(
            tank, args, where, tap, None if plain else prelaunch.shared_memory(fleet, tank)
        )
        environment |= variables
    if cwd:
        environment["PWD"] = cwd
    warnings = []
    if not plain:
        warnings += [
            *prelaunch.binding_warnings(fleet, tank, where),
            *prelaunch.sync_shared_set_up(fleet, tank),
            *prelaunch.restore_stashes(tank),
        ]
    if ENGINES[tank.engine].machine_wide and (active := fleet.pinned(ENGINES[tank.engine])) and active.key != tank.key:
        warnings.append(f"Switching {tank.engine} from {active.name} to {tank.name}, in every shell.")
    if removed:
        warnings.append(
            f"Ignoring {', '.join(removed)}, so that {tank.key} pays. To keep a variable, "
            "list it under launch.keep_env in config.toml."
        )
    return LaunchPlan(tank, [tank.engine, *args], environment, cwd, warnings, request)


def plan_resume(fleet: Fleet, session: "Session", args: Sequence[str] = (), *, carried: bool = False) -> LaunchPlan:
    """Resume a session on its tank, in its recorded directory."""
    engine = session.tank.engine
    adapter = ENGINES[engine].launch
    cwd = session.cwd if session.cwd and os.path.isdir(session.cwd) else None
    plan = plan_launch(fleet, session.tank, adapter.resume_args(session, args, carried), cwd)
    return plan._replace(resumes=session.location, carried=carried)


def run(plan: LaunchPlan) -> NoReturn:
    """Become the engine, so that signals and the exit code are its own."""
    with _starting(plan) as program:
        programs.replace_process(program, plan.argv, plan.environment, plan.cwd)


def start_child(plan: LaunchPlan) -> "ForegroundProcess":
    from clikae.system.foreground_process import ForegroundProcess

    with _starting(plan) as program:
        return ForegroundProcess(program, plan.argv, plan.environment | {SUPERVISOR: str(os.getpid())}, plan.cwd)


def make_ready(tank: Tank, *, holds_turn: bool = False) -> str:
    """Returns the program to run. `holds_turn` is for the job that holds a machine-wide engine's lock."""
    program = program_of(tank.engine)
    require_folder(tank, may_be_empty=True)
    if ENGINES[tank.engine].machine_wide:
        from clikae.store.global_login import switch

        switch(tank, holds_turn=holds_turn)
    return program


@contextmanager
def _starting(plan: LaunchPlan) -> Iterator[str]:
    program = make_ready(plan.tank)
    try:
        yield program
    except OSError as error:
        cause = f"Cannot run {program}: {error.strerror}"
        raise ClikaeError(cause, "Check that it runs without clikae.", exit_code=126) from None
