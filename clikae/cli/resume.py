from __future__ import annotations

from collections.abc import Sequence

import click

from clikae.board.state import BoardState
from clikae.cli import home, output, prompts, tables
from clikae.cli.parsing import tmux_option
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.model.session import Session
from clikae.relay.next_action import Resume
from clikae.relay.resume_choices import ways_to_resume
from clikae.sessions.index import Filter, Index, ambiguous
from clikae.sessions.query import terms_of_arguments
from clikae.store.fleet import Fleet
from clikae.store.store import CHOICES
from clikae.text.errors import ClikaeError

_LISTED = 50


@click.command()
@click.argument("words", nargs=-1, metavar="[ID or WORDS] [-- ARGS]")
@tmux_option
@click.pass_obj
def resume(args: list[str], /, words: tuple[str, ...], tmux: bool | None) -> None:
    """Go back into a session, on its own tank and in its own directory.

    Name it by a prefix of its id, or by words from it. If that leaves a choice, a picker opens.
    ID@TANK names the copy in that tank.

    \b
    clikae resume ask-tank [always|dry-only]
    shows or sets when the picker asks which tank to resume on.
    """
    fleet = open_fleet()
    if words[:1] == ("ask-tank",):
        _ask_tank(fleet, words[1:])
        return
    found, terms = _matching(open_index(fleet), words), terms_of_arguments(words)
    is_one_session = bool(words) and len({session.id for session in found}) == 1
    if words and not found:
        raise ClikaeError(f"No session has the id or the words '{' '.join(words)}'", "See `clikae sessions --all`.")
    if words and len(found) == 1:
        _resume(fleet, found[0], args, tmux)
    elif not home.is_interactive():
        tables.sessions(found, places=True, terms=terms)
        if is_one_session:
            raise ambiguous(words[0], found)
        if words or args:
            raise ClikaeError("Several sessions match, and there is no terminal to choose on", "Give one's id.")
        if not found:
            raise ClikaeError("No sessions are recorded yet", "Start one with `clikae ENGINE TANK`.")
    elif not found:
        output.write("No sessions are recorded yet.")
    else:
        query = " ".join(f'"{term}"' if " " in term else term for term in terms)
        if is_one_session:  # the picker then offers just its copies
            query = found[0].id
        if outcome := home.open_board(BoardState(fleet, picker=True, query=query)):
            home.act_on(outcome, args, by="resume", tmux=tmux)


def _matching(index: Index, words: Sequence[str]) -> list[Session]:
    by_id = index.named(words[0], limit=_LISTED) if len(words) == 1 else []
    # "face" and "404" are words too, even if some id starts with them.
    if by_id and (len(words[0]) >= 8 or by_id[0].id == words[0] or "@" in words[0]):
        return by_id
    by_text = index.sessions(Filter(terms_of_arguments(words)), _LISTED)
    return list({session.location: session for session in [*by_id, *by_text]}.values())


def _resume(fleet: Fleet, session: Session, args: Sequence[str], tmux: bool | None) -> None:
    program_of(fleet, session.tank.engine)  # before any question is asked
    warnings, ways = ways_to_resume(session, read_fuel(fleet))
    for warning in warnings:
        output.warn(warning)
    if not (warnings and prompts.can_ask()):
        if len(ways) > 1:
            output.err(f"To move it to a tank with fuel, run `clikae to --session {session.reference}`.")
        home.act_on(Resume(session), args, by="resume", tmux=tmux)
    elif (choice := prompts.pick("What now?", [label for label, _ in ways])) is not None:
        home.act_on(ways[choice][1], args, by="resume", tmux=tmux)


def _ask_tank(fleet: Fleet, words: Sequence[str]) -> None:
    if not words:
        output.write(fleet.store.choice("resume-ask-tank"))
    elif len(words) == 1 and words[0] in CHOICES["resume-ask-tank"]:
        fleet.store.save("resume-ask-tank", words[0] + "\n")
        output.done(f"resume ask-tank is {words[0]}.")
    else:
        choices = " or ".join(CHOICES["resume-ask-tank"])
        raise ClikaeError(f"ask-tank cannot be '{' '.join(words)}'", f"Use {choices}.")
