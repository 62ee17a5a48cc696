"""The terminal's side of `clikae to`, where the session may be open in another one."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.cli import output, prompts, session_table
from clikae.cli.carrying import CarryFlags, agree, apply_and_launch, carry_and_launch
from clikae.model import formatting
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import carry as carry_op
from clikae.ops import live_move
from clikae.relay.carry import Carry
from clikae.relay.route import Source
from clikae.sessions import live
from clikae.sessions.enclosing import enclosing_engine, is_inside_an_engine
from clikae.sessions.supervisors import RunningSupervisor
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message


def move(fleet: Fleet, source: Source, target: Tank, flags: CarryFlags) -> bool:
    """A supervised session goes on in its own terminal, and any other in this one.

    Returns False if the user backed out.
    """
    session = source.session
    supervisor = live_move.supervisor_of(fleet, session) if session else None
    if is_inside_an_engine(fleet):
        _from_inside_an_engine(fleet, source, target, supervisor, flags)
        return True
    agreed = agree(fleet, source, target, flags._replace(is_supervised=bool(supervisor)))
    if agreed is None:
        return False
    proposal, consents = agreed
    if supervisor and proposal.session:
        _report(proposal, live_move.request_move(supervisor, proposal, consents))
        return True
    if proposal.session and not flags.yes:
        _offer_to_close(proposal.session)
    apply_and_launch(fleet, proposal, consents, flags)
    return True


def _from_inside_an_engine(
    fleet: Fleet,
    source: Source,
    target: Tank,
    supervisor: RunningSupervisor | None,
    flags: CarryFlags,
) -> None:
    """The command may be the model's, so it gives no consent."""
    proposal = carry_op.propose(
        fleet, source, target, flags.mechanism, ends_engine=bool(supervisor)
    )
    if supervisor:
        output.warn(*proposal.warnings)
        _report(proposal, live_move.request_move(supervisor, proposal, None))
        if live_move.questions_for_the_user(fleet, proposal):
            output.write(Message("will_ask_there"))
        return
    live_move.refuse_if_nobody_can_be_asked(fleet, proposal)
    is_its_own = source.session and source.session.id == live_move.enclosing_session(fleet)
    if is_its_own or enclosing_engine():
        flags = flags._replace(no_launch=True)  # an interface cannot start inside an engine's tool
    carry_and_launch(fleet, source, target, flags)


def _report(proposal: Carry, outcome: live_move.Outcome) -> None:
    output.done(live_move.news_of(proposal, outcome))


def _offer_to_close(session: Session) -> None:
    found = live_move.closable_engine(session) if prompts.can_ask() else None
    if found is None:
        return
    if found.activity == "busy":
        output.warn(Message("mid_turn"))
    if prompts.confirm(Message("ask_close_old_engine", place=live.whereabouts(found))):
        live_move.close_engine(session, found)


def move_all(fleet: Fleet, words: Sequence[str], *, full: bool, yes: bool) -> None:
    """Move each session that a limit has stopped. One with no supervisor is only carried."""
    sessions = live_move.stopped_sessions(fleet)
    if not sessions:
        output.write(Message("none_stopped"))
        return
    if prompts.can_ask() and not yes:
        session_table.show(fleet, sessions, indent="  ", places=True)
        if not prompts.confirm(
            Message("ask_move_all", sessions=formatting.count(len(sessions), "session"))
        ):
            output.err(Message("nothing_carried"))
            return
    left = 0
    for session in sessions:
        try:
            if not _move_one_of_many(fleet.reloaded(), session, words, full=full, yes=yes):
                left += 1
        except (ClikaeError, OSError) as error:
            left += 1
            output.warn(
                Message(
                    "one_not_moved",
                    title=session.title,
                    tank=session.tank.key,
                    error=explained(error),
                )
            )
    if left:
        raise CodedError(
            "some_not_moved", left=left, sessions=formatting.count(len(sessions), "session")
        )


def _move_one_of_many(
    fleet: Fleet, session: Session, words: Sequence[str], *, full: bool, yes: bool
) -> bool:
    target = live_move.target_for_one_of_many(fleet, session, words)
    to_other_engine = target.engine != session.tank.engine
    flags = CarryFlags(
        mechanism="import" if full and to_other_engine else None,
        is_named=bool(words),
        may_leave_boundary=False,
        asks=to_other_engine and not words,
        yes=yes,
        no_launch=True,
    )
    return move(fleet, Source(session.tank, session), target, flags)
