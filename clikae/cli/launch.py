"""`clikae ENGINE [TANK]`, `clikae TANK` and `clikae run`: the fast path, so no click."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from clikae.adapters.engine import Engine
from clikae.adapters.registry import SPELLINGS
from clikae.cli import output
from clikae.cli.request import open_fleet, this_context
from clikae.cli.verbs import GUESSES, LAUNCH_FLAGS, TMUX_FLAGS, VERBS, no_such_verb, split_at_dashes
from clikae.launch import plan as plans
from clikae.launch.start import become_engine, prepare_tank
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message

LAUNCH_HELP = """Usage: clikae ENGINE [TANK] [--tmux | --no-tmux | --ephemeral] [ARGS]
       clikae TANK [--tmux | --no-tmux | --ephemeral] [ARGS]

  Run an engine on a tank. ARGS go to the engine untouched, and the exit code
  is the engine's own. Put -- before any that are also clikae's, such as --help.

  With no TANK, it is the one that this shell is pinned to, else the one bound
  to this directory, set by `clikae use`, the only one, the default login, or
  the best. If an unpinned choice is dry, the reserve is started.

  Inherited variables that would replace the tank's login are removed.

  --tmux runs it in a tmux session, which the board can attach to and close.
  --ephemeral leaves out your memory, instructions, skills and MCP servers.

  agy has one login for all shells, so its tank is switched first. With no
  terminal and no ARGS that is all. `clikae agy --release` gives ~/.gemini back."""
RELEASE_FLAG = "--release"


def launch(argv: list[str]) -> None:
    words, args = split_at_dashes(argv)
    tmux = next((TMUX_FLAGS[word] for word in reversed(words) if word in TMUX_FLAGS), None)
    is_ephemeral = "--ephemeral" in words
    words = [word for word in words if word not in LAUNCH_FLAGS]
    if not words or (words[0].startswith("-") and len(words) == 1):
        raise CodedError("option_without_command", option=argv[0])
    if "-h" in words or "--help" in words:
        output.write(LAUNCH_HELP)
        return
    fleet = open_fleet()
    fleet.settings.cache()
    engine = _named_engine(fleet, words)
    if engine and engine.machine_wide and RELEASE_FLAG in words:
        _release(fleet, engine, argv[1:])
        return

    tank, rest = _named_tank(fleet, engine, words)
    # Among the engine's own words, `--` is the engine's, unless flags follow it.
    keeps_dashes = rest and args and not args[0].startswith("-")
    args = [*rest, "--", *args] if keeps_dashes else [*rest, *args]
    if engine and tank is None:
        tank = _unnamed_tank(fleet, engine, args)
    if tank is None:
        assert engine
        _offer_tanks(fleet, engine.name, args)
    elif is_ephemeral:
        start_ephemeral(fleet, tank, args, tmux)
    elif SPELLINGS[tank.engine].machine_wide and not (args or tmux or fleet.context.has_terminal):
        from clikae.cli.switching import only_switch

        only_switch(fleet, tank)
    else:
        start(fleet, plans.plan_launch(fleet, tank, args), tmux)


def _named_engine(fleet: Fleet, words: list[str]) -> Engine | None:
    """A tank keeps its name against a newer engine, unless a second name follows it."""
    is_alone = len(words) == 1 or words[1].startswith("-")
    return fleet.engine_meant_by(words[0]) if is_alone else SPELLINGS.get(words[0])


def _release(fleet: Fleet, engine: Engine, words: list[str]) -> None:
    from clikae.cli.switching import release

    *names, last = words
    if last != RELEASE_FLAG or len(names) > 1 or any(name.startswith("-") for name in names):
        raise CodedError("release_takes_nothing", engine=engine.name)
    release(fleet, engine, fleet.get(engine.name, names[0]) if names else None)


def _named_tank(
    fleet: Fleet, engine: Engine | None, words: list[str]
) -> tuple[Tank | None, list[str]]:
    """The tank in `TANK` or `ENGINE TANK`, if one is named, and the words that follow."""
    if engine is None:
        return _tank_or_guess(fleet, words[0]), words[1:]
    if len(words) == 1 or words[1].startswith("-") or _is_its_command(fleet, engine, words[1]):
        return None, words[1:]
    return fleet.get(engine.name, words[1]), words[2:]


def _is_its_command(fleet: Fleet, engine: Engine, word: str) -> bool:
    """Whether a word in the place of TANK is the engine's own, as `mcp` or `resume` is."""
    if not engine.has_plain_command or any(tank.name == word for tank in fleet.of(engine.name)):
        return False
    return bool(engine.launch.intent_of([word]).session) or not engine.launch.opens_interface(
        [word]
    )


def _tank_or_guess(fleet: Fleet, word: str) -> Tank:
    if word.lower() in GUESSES and not any(tank.name == word for tank in fleet.tanks):
        raise no_such_verb(word)
    return fleet.named(word, also=VERBS)


def _unnamed_tank(fleet: Fleet, engine: Engine, args: list[str]) -> Tank | None:
    """None if it is not clear which is meant."""
    if not engine.has_plain_command:
        from clikae.ops import which_tank

        return which_tank.find(fleet, engine.name, "launch")
    from clikae.ops import starting_tank

    choice = starting_tank.for_named_engine(fleet, engine, args)
    if choice is None:
        return None
    tank = choice.tank
    if not choice.is_obvious:
        from clikae.cli.choosing import confirm_and_announce

        tank = confirm_and_announce(choice)
    starting_tank.refuse_a_public_model(fleet, tank, args)
    return tank


def _offer_tanks(fleet: Fleet, engine: str, args: list[str]) -> None:
    from clikae.ops import which_tank
    from clikae.store.logins import account_of

    tanks = fleet.of(engine)
    if args or not tanks:
        raise which_tank.not_clear(fleet, engine)
    output.write(Message("name_the_tank", engine=engine))
    rows = [
        (f"clikae {engine} {tank.name}", (account_of(tank).email or "", output.DIM))
        for tank in tanks
    ]
    output.table((), rows, indent="  ")


def run(words: list[str]) -> None:
    """Usage: clikae run ENGINE TANK [--] [ARGS]

    Replace this process with the engine, on that tank: no tmux, and nothing
    happens at a limit. Every word after TANK goes to the engine.
    """
    if "-h" in words[:2] or "--help" in words[:2]:
        output.usage(run)
        return
    if len(words) == 2 and words[0] == "--in-pane":
        from clikae.cli.in_pane import run_in_pane

        sys.exit(run_in_pane(Path(words[1])))
    if len(words) == 2 and words[0] == "--for-board":
        from clikae.cli.in_pane import run_for_board

        run_for_board(Path(words[1]))
    if words[:1] == ["--plain"] and words[3:4] == ["--"]:
        from clikae.cli.plain_command import run_plain

        run_plain(words[1], words[2], words[4:])
        return
    if len(words) < 2 or "--" in words[:2]:
        raise CodedError("run_usage")
    fleet = open_fleet()
    args = words[3:] if words[2:3] == ["--"] else words[2:]
    plan = plans.plan_launch(fleet, fleet.get(*words[:2]), args)
    output.warn(*prepare_tank(fleet, plan))
    become_engine(fleet, plan)


def check_tmux(tmux: bool | None) -> None:
    if tmux and not this_context().has_terminal:
        raise CodedError("tmux_needs_terminal")


def start(
    fleet: Fleet,
    plan: plans.LaunchPlan,
    tmux: bool | None = None,
    *,
    when_ready: Callable[[], None] = lambda: None,
) -> NoReturn:
    """Hand the terminal to the engine, directly, under a supervisor or in tmux.

    `tmux` is the flag, if one was given. The setting applies only to an engine's interface.
    `when_ready` is called once the tank is prepared.
    """
    check_tmux(tmux)
    output.warn(*prepare_tank(fleet, plan))
    when_ready()
    if tmux or (tmux is None and fleet.settings.tmux and plan.interactive):
        _start_in_tmux(fleet, plan)
    if not (plan.interactive or plan.carried) or SPELLINGS[plan.tank.engine].machine_wide:
        become_engine(fleet, plan)
    from clikae.cli.supervise import supervise
    from clikae.system.foreground_process import exit_like

    exit_like(supervise(fleet, plan))


def start_ephemeral(
    fleet: Fleet, tank: Tank, args: Sequence[str], tmux: bool | None = None
) -> NoReturn:
    from clikae.launch import ephemeral
    from clikae.system.foreground_process import exit_like

    if tmux:
        raise CodedError("ephemeral_with_tmux")
    exit_like(ephemeral.run(fleet, tank, args, output.warn))


def _start_in_tmux(fleet: Fleet, plan: plans.LaunchPlan) -> NoReturn:
    from clikae.launch import in_tmux

    for attempt in itertools.count():
        name = in_tmux.session_name(fleet, plan, attempt)
        other_tank = in_tmux.moved_to(fleet, plan, name)
        if other_tank is None or _attaches_anyway(plan.tank, other_tank):
            break
    exit_code, last_words = in_tmux.run(fleet, plan, name)
    if last_words:
        output.err(last_words)
    sys.exit(exit_code)


def _attaches_anyway(tank: Tank, other_tank: str) -> bool:
    """It asks, because tmux would clear a mere warning off the screen at once."""
    from clikae.cli import prompts

    output.warn(Message("tmux_session_moved", tank=tank.key, other_tank=other_tank))
    return prompts.confirm(Message("ask_attach_anyway", tank=tank.key), default=True)
