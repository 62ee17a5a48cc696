"""`clikae to` and `clikae relay`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from clikae.adapters.registry import engine_named
from clikae.cli import output, prompts
from clikae.cli.launch import check_tmux, start
from clikae.cli.parsing import json_option, tmux_option
from clikae.cli.progress import open_index
from clikae.cli.prompts import drop_pending_input
from clikae.cli.request import open_fleet, this_context
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.plain_text import one_line
from clikae.model.tank import Tank
from clikae.relay import carry as carrying
from clikae.relay import route, tos_notice
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError


class Wish(NamedTuple):
    args: Sequence[str] = ()
    mechanism: carrying.Mechanism | None = None
    brief: str | None = None
    asks: bool = False
    no_launch: bool = False
    as_json: bool = False
    tmux: bool | None = None
    by: str = "to"


def _carry_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        tmux_option,
        click.option("--no-launch", is_flag=True, help="Carry it, but do not start the engine."),
        click.option("--session", "session_id", metavar="ID", help="Carry this session. A prefix will do."),
        click.option("--fresh", is_flag=True, help="Within an engine: start a new session there."),
        click.option("-y", "--yes", is_flag=True, help="Within an engine: do not ask."),
    ):
        command = option(command)
    return click.pass_obj(command)


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE] [TANK] [-- ARGS]")
@click.option("--full", is_flag=True, help="To another engine: import the conversation, not a brief.")
@_carry_options
def to(args: list[str], /, words: tuple[str, ...], session_id: str | None, yes: bool, **flags: Any) -> None:
    """Carry this conversation to another tank, and go on with it there.

    The conversation is this directory's newest, on the tank that this shell is pinned to if there is
    one. With no target, it goes to the reserve: the next tank that has fuel. Within an engine it is
    resumed whole; another engine gets a brief. The source is left as it is.
    """
    wish, fleet = _wish(args, words, session_id, **flags), open_fleet()
    source = route.find_source(fleet, open_index(fleet), session_id)
    readings = read_fuel(fleet)
    target = route.find_target(fleet, readings, source.tank, words, source.session and source.session.cwd)
    crosses, full_form = target.engine != source.tank.engine, f"`clikae to {target.engine} {target.name}`"
    if crosses and yes:
        raise ClikaeError(
            f"-y is for a carry within one engine, and this one goes to {target.key}", f"Run {full_form}."
        )
    if crosses and not words and not prompts.can_ask():
        cause = f"The reserve is {target.key}, another vendor, and there is no terminal to ask on"
        raise ClikaeError(cause, f"To send it there, run {full_form}.")
    carry_and_launch(fleet, readings, source, target, wish._replace(asks=not words if crosses else not yes))


@click.command()
@click.argument("engine")
@click.argument("names", nargs=-1, metavar="[FROM] TO [-- ARGS]")
@_carry_options
def relay(
    args: list[str], /, engine: str, names: tuple[str, ...], session_id: str | None, yes: bool, **flags: Any
) -> None:
    """Carry this directory's newest session between two tanks of one engine."""
    wish = _wish(args, names, session_id, **flags)._replace(asks=not yes)
    fleet, engine = open_fleet(), engine_named(engine).name
    if not names and not prompts.can_ask():
        raise ClikaeError("relay needs a tank to carry to", "See `clikae help relay`.")
    tanks = [fleet.get(engine, name) for name in names]
    origin = tanks[0] if len(tanks) == 2 else None
    source = route.find_source(fleet, open_index(fleet), session_id, origin, engine)
    readings = read_fuel(fleet)
    if (
        target := tanks[-1]
        if tanks
        else _pick_target([one for one in readings if one.tank.engine == engine], source.tank)
    ):
        carry_and_launch(fleet, readings, source, target, wish)


def _wish(
    args: Sequence[str], words: Sequence[str], session_id: str | None, fresh: bool, full: bool = False, **flags: Any
) -> Wish:
    if len(words) > 2:
        raise ClikaeError(f"Unexpected '{words[2]}'", "Put the engine's own arguments after --.")
    if fresh and (full or session_id is not None):
        raise ClikaeError(
            f"--fresh carries nothing, so {'--full' if full else '--session'} cannot apply", "Leave one of them out."
        )
    wish = Wish(args, "fresh" if fresh else "import" if full else None, **flags)
    if wish.no_launch and wish.tmux:
        raise ClikaeError("--no-launch starts nothing, so --tmux cannot apply", "Leave one of them out.")
    check_tmux(wish.tmux)
    return wish


def carry_and_launch(fleet: Fleet, readings: Sequence[Reading], source: route.Source, target: Tank, wish: Wish) -> None:
    carry = _agreed(readings, source, target, wish)
    if carry is None or not _terms_accepted(fleet, carry):
        output.err("Nothing was carried.")
        if wish.as_json:
            output.as_json(None)
        return
    arrival = carrying.perform(fleet, carry, wish.args, by=wish.by, brief=wish.brief)
    # Unless nothing follows, stdout is the engine's or the JSON's.
    for sentence in arrival.report:
        output.done(sentence, to_stderr=wish.as_json or not wish.no_launch)
    if wish.as_json:
        ends = {"from": carry.source.key, "to": carry.target.key}
        rest = {"session": arrival.session_id, "brief": arrival.brief and str(arrival.brief), "argv": arrival.plan.argv}
        output.as_json({"mechanism": carry.mechanism, **ends, **rest})
    if wish.no_launch:
        if not wish.as_json:
            output.write("Start it with: ", arrival.command)
        return
    if wish.as_json:
        os.dup2(2, 1)
    if prompts.can_ask():
        drop_pending_input()
    start(fleet, arrival.plan, wish.tmux)


def _agreed(readings: Sequence[Reading], source: route.Source, target: Tank, wish: Wish) -> carrying.Carry | None:
    """The carry, as proposed or as the user changed it. None if they cancelled."""
    mechanism = wish.mechanism
    while True:
        carrying.check_target(source.tank, target, mechanism)
        if not wish.no_launch:
            program_of(Fleet(this_context()), target.engine)
        carry = carrying.propose(source, next(one for one in readings if one.tank == target), mechanism)
        asks = wish.asks and prompts.can_ask() and mechanism != "fresh"
        if asks:
            _show(carry, readings)
        for warning in carry.warnings:
            output.warn(warning)
        if not asks:
            return carry
        crosses = target.engine != source.tank.engine
        other = "[f] full import" if crosses else "[f] fresh start"
        match prompts.ask(f"Go ahead? [y] yes  [p] pick another tank  {other}  [N] no:"):
            case "y" | "yes":
                return carry
            case "f":
                mechanism = "import" if crosses else "fresh"
            case "p" | "pick":
                target, mechanism = _pick_target(readings, source.tank) or target, None
            case _:
                return None


def _describe(reading: Reading) -> str:
    parts = (reading.account.email, formatting.verdict(reading, time.time()), formatting.usage(reading))
    return f"{reading.tank.key}  {' · '.join(filter(None, parts))}"


def _show(carry: carrying.Carry, readings: Sequence[Reading]) -> None:
    by_tank = {reading.tank: reading for reading in readings}
    rows = [("From", _describe(by_tank[carry.source])), ("To", _describe(by_tank[carry.target]))]
    if session := carry.session:
        facts = (
            session.id[:8],
            formatting.ago(session.updated_at, time.time()),
            formatting.size(session.size),
            formatting.place(session.cwd),
        )
        rows = [("Carry", session.title), ("", " · ".join(facts)), *rows]
    output.err()
    for label, text in [*rows, ("How", carrying.EXPLANATIONS[carry.mechanism])]:
        output.err((f"  {label:<7}", output.DIM), one_line(text))
    output.err()


def _pick_target(readings: Sequence[Reading], source: Tank) -> Tank | None:
    targets = carrying.possible_targets(readings, source)
    if not targets:
        raise ClikaeError(
            f"There is no tank to carry to from {source.key}", f"Make one with `clikae init {source.engine} NAME`."
        )
    choice = prompts.pick("Carry to", [one_line(_describe(reading)) for reading in targets])
    return None if choice is None else targets[choice].tank


def _terms_accepted(fleet: Fleet, carry: carrying.Carry) -> bool:
    if tos_notice.is_due(fleet.store, carry.source, carry.target):
        if not prompts.accepts_terms(pause=True):
            return False
        tos_notice.mark_shown(fleet.store)
    return True
