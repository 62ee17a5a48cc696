"""`clikae resume`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from clikae.board.state import BoardState
from clikae.cli import home, output, prompts, session_table
from clikae.cli.next_action import act_on
from clikae.cli.parsing import tmux_option
from clikae.cli.request import open_fleet
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.model.session import Session, short_id
from clikae.ops import preferences, sessions
from clikae.relay.next_action import Resume
from clikae.relay.resume_choices import ways_to_resume
from clikae.sessions import carried_away, query
from clikae.sessions.index import ambiguous
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("words", nargs=-1, metavar="[ID or WORDS] [-- ARGS]")
@click.option("--host", metavar="HOST", help="Look on that machine, and open it there.")
@click.option("--here", is_flag=True, help="Bring another machine's session to this one.")
@click.option("--tank", metavar="TANK", help="With --here: where to [default: its account's].")
@click.option("--cwd", type=click.Path(), metavar="DIR", help="With --here: its directory.")
@click.option("-y", "--yes", is_flag=True, help="With --here: cross a boundary without asking.")
@tmux_option
@click.pass_obj
def resume(
    args: list[str],
    /,
    words: tuple[str, ...],
    host: str | None,
    here: bool,
    tank: str | None,
    cwd: str | None,
    yes: bool,
    tmux: bool | None,
) -> None:
    """Go back into a session, on its own tank and in its own directory.

    Name it by a prefix of its id, or by words from it. If that leaves a choice, a picker opens.
    ID@TANK names the copy in that tank. If none matches here, your other machines are asked.

    \b
    clikae resume ask-tank [always|dry-only]
    shows or sets when the picker asks which tank to resume on.
    """
    fleet = open_fleet()
    if words[:1] == ("ask-tank",):
        _ask_tank(fleet, words[1:])
        return
    if (tank or cwd or yes) and not here:
        raise CodedError("flag_needs_here")
    found = [] if host or here else sessions.matching(fleet, words)
    if host or here or (words and not found and fleet.settings.hosts()):
        from clikae.cli import host_carry

        host_carry.resume(
            fleet, words, args, tmux, host_carry.ResumeFlags(host, here, tank, cwd, yes)
        )
    else:
        _resume_one_of(fleet, found, words, args, tmux)


def _resume_one_of(
    fleet: Fleet, found: list[Session], words: Sequence[str], args: list[str], tmux: bool | None
) -> None:
    typed = query.as_typed(words)
    is_one_session = bool(words) and len({session.id for session in found}) == 1
    if words and not found:
        raise CodedError("no_matching_session", words=" ".join(words))
    if words and len(found) == 1:
        _resume(fleet, found[0], args, tmux)
    elif not home.is_interactive():
        session_table.show(fleet, found, places=True, terms=query.parse(typed).highlighted)
        if is_one_session:
            raise ambiguous(words[0], found)
        if words or args:
            raise CodedError("several_sessions_match")
        if not found:
            raise CodedError("no_sessions_to_resume")
    elif not found:
        output.write(Message("no_sessions_yet"))
    else:
        if is_one_session:  # the picker then offers just its copies
            typed = found[0].id
        outcome = home.open_board(BoardState(fleet, picker=True, query=typed))
        if outcome:
            act_on(outcome, args, tmux)


def _resume(fleet: Fleet, session: Session, args: Sequence[str], tmux: bool | None) -> None:
    program_of(fleet, session.tank.engine)  # before any question is asked
    warnings, ways = ways_to_resume(fleet, session, read_fuel(fleet))
    if elsewhere := carried_away.whereabouts(fleet.store, session):
        host, id_there = elsewhere
        output.warn(Message("was_carried_to_host", host=host, id=short_id(id_there, 13)))
    for warning in warnings:
        output.warn(warning)
    if not (warnings and prompts.can_ask()):
        if len(ways) > 1:
            output.err(Message("move_it_hint", reference=session.reference))
        act_on(Resume(session), args, tmux)
    elif (
        choice := prompts.pick(Message("ask_what_now"), [label for label, _ in ways])
    ) is not None:
        act_on(ways[choice][1], args, tmux)


def _ask_tank(fleet: Fleet, words: Sequence[str]) -> None:
    if not words:
        output.write(fleet.store.choice("resume-ask-tank"))
        return
    preferences.set_resume_question(fleet.store, " ".join(words))
    output.done(Message("ask_tank_set", word=words[0]))
