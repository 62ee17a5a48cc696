"""`clikae to` and `clikae relay`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import click

from clikae.adapters.registry import engine_named
from clikae.cli import moving, prompts
from clikae.cli.carrying import CarryFlags, carry_and_launch, pick_target
from clikae.cli.launch import check_tmux
from clikae.cli.parsing import json_option, tmux_option
from clikae.cli.request import open_fleet
from clikae.fuel.read import read_fuel
from clikae.ops import carry as carry_op
from clikae.ops import live_move
from clikae.relay import route
from clikae.relay.carry import CarryOptions, Mechanism
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.sessions.progress import open_index
from clikae.text.errors import CodedError


def _carry_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        tmux_option,
        click.option("--no-launch", is_flag=True, help="Carry it, but do not start the engine."),
        click.option(
            "--session", "session_id", metavar="ID", help="Carry this session. A prefix will do."
        ),
        click.option("--fresh", is_flag=True, help="Within an engine: start a new session there."),
        click.option(
            "-y", "--yes", is_flag=True, help="Within an engine, or to a host: do not ask."
        ),
    ):
        command = option(command)
    return click.pass_obj(command)


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE] [TANK[@HOST]] [-- ARGS]")
@click.option("--cwd", metavar="DIR", help="With @HOST: its directory there.")
@click.option(
    "--full", is_flag=True, help="To another engine: import the conversation, not a brief."
)
@click.option(
    "--all", "every_stopped", is_flag=True, help="Move every session that a limit has stopped."
)
@_carry_options
def to(
    args: list[str],
    /,
    words: tuple[str, ...],
    cwd: str | None,
    full: bool,
    every_stopped: bool,
    yes: bool,
    fresh: bool,
    session_id: str | None,
    no_launch: bool,
    tmux: bool | None,
    as_json: bool,
) -> None:
    """Carry this conversation to another tank, and go on with it there.

    The conversation is this directory's newest, or else its project's, on the tank that this shell
    is pinned to if there is one. With no target, it goes to the reserve: the best other tank that
    has fuel. Within an engine it is resumed whole; another engine gets a brief. The source is left
    as it is.

    A session that clikae is running moves in its own terminal, once its turn has ended. That works
    from inside it too: !clikae to. With --no-launch, --fresh, --json, --tmux or ARGS, its terminal
    is left alone.

    TANK@HOST is a tank on another machine. The session opens there, in the same project.
    """
    mechanism = _mechanism(session_id, fresh=fresh, full=full)
    _check_launch(words, no_launch, tmux)
    fleet = open_fleet()
    if words and "@" in words[-1]:
        from clikae.cli import host_carry

        for flag, is_given in (("--all", every_stopped), ("--fresh", fresh), ("--tmux", tmux)):
            if is_given:
                raise CodedError("flag_not_for_hosts", flag=flag)
        sending = host_carry.SendFlags(session_id, cwd, args, full, yes, no_launch, as_json)
        host_carry.send(fleet, "/".join(words), sending)
        return
    if cwd is not None:
        raise CodedError("flag_needs_host", flag="--cwd")
    # With any of these, the carry is this terminal's own, whoever has the session open.
    is_done_here = bool(no_launch or fresh or as_json or tmux or args)
    if every_stopped:
        if is_done_here or session_id is not None:
            raise CodedError("all_conflict")
        moving.move_all(fleet, words, full=full, yes=yes)
        return
    if session_id is None and not is_done_here:
        session_id = live_move.enclosing_session(fleet)
    may_bill = not is_inside_an_engine(fleet)
    source, target = carry_op.find_route(fleet, session_id, words, may_bill=may_bill)
    to_other_engine = target.engine != source.tank.engine
    if to_other_engine and yes:
        raise CodedError(
            "yes_across_engines", target=target.key, engine=target.engine, name=target.name
        )
    flags = CarryFlags(
        CarryOptions(args=args),
        mechanism,
        is_named=bool(words),
        asks=not words if to_other_engine else not yes,
        yes=yes,
        no_launch=no_launch,
        as_json=as_json,
        tmux=tmux,
    )
    if is_done_here:
        carry_and_launch(fleet, source, target, flags)
    else:
        moving.move(fleet, source, target, flags)


@click.command()
@click.argument("engine")
@click.argument("names", nargs=-1, metavar="[FROM] TO [-- ARGS]")
@_carry_options
def relay(
    args: list[str],
    /,
    engine: str,
    names: tuple[str, ...],
    yes: bool,
    fresh: bool,
    session_id: str | None,
    no_launch: bool,
    tmux: bool | None,
    as_json: bool,
) -> None:
    """Carry this directory's newest session between two tanks of one engine."""
    mechanism = _mechanism(session_id, fresh=fresh, full=False)
    _check_launch(names, no_launch, tmux)
    fleet = open_fleet()
    engine = engine_named(engine).name
    if not names and not prompts.can_ask():
        raise CodedError("relay_needs_target")
    tanks = [fleet.get(engine, name) for name in names]
    origin = tanks[0] if len(tanks) == 2 else None
    source = route.find_source(fleet, open_index(fleet), session_id, origin, engine)
    target = (
        tanks[-1] if tanks else pick_target(fleet, read_fuel(fleet, fleet.of(engine)), source.tank)
    )
    if target:
        flags = CarryFlags(
            CarryOptions(args=args),
            mechanism,
            asks=not yes,
            yes=yes,
            no_launch=no_launch,
            as_json=as_json,
            tmux=tmux,
        )
        carry_and_launch(fleet, source, target, flags)


def _mechanism(session_id: str | None, *, fresh: bool, full: bool) -> Mechanism | None:
    if not fresh:
        return "import" if full else None
    if full or session_id is not None:
        raise CodedError("fresh_conflict", flag="--full" if full else "--session")
    return "fresh"


def _check_launch(words: Sequence[str], no_launch: bool, tmux: bool | None) -> None:
    if len(words) > 2:
        raise CodedError("unexpected_word", word=words[2])
    if no_launch and tmux:
        raise CodedError("no_launch_conflict")
    check_tmux(tmux)
