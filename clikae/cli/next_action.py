"""Doing what the user chose in the picker, or from a list of choices."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from clikae.cli import output, prompts
from clikae.cli.launch import check_tmux, start
from clikae.cli.request import this_context
from clikae.launch.plan import plan_resume
from clikae.ops.launching import ready_for
from clikae.relay.next_action import (
    Attach,
    BranchAt,
    CarryTo,
    NextAction,
    Resume,
    tank_started,
)
from clikae.store.fleet import Fleet
from clikae.text.message import Message


def act_on(choice: NextAction, args: Sequence[str], tmux: bool | None) -> None:
    fleet = Fleet(this_context())
    tank = tank_started(choice)
    if tank:  # before anything is copied or announced
        ready_for(fleet, tank)
        check_tmux(tmux)
    match choice:
        case Resume(session):
            plan = plan_resume(fleet, session, args)
            output.done(
                Message("resuming", title=session.title, tank=session.tank.key), to_stderr=True
            )
            start(fleet, plan, tmux)
        case CarryTo(source, target, full, leaves_boundary):
            from clikae.cli.carrying import CarryFlags, carry_and_launch
            from clikae.relay.carry import CarryOptions

            flags = CarryFlags(
                CarryOptions("resume", args),
                "import" if full else None,
                may_leave_boundary=leaves_boundary,
                yes=choice.was_warned,
                tmux=tmux,
            )
            carry_and_launch(fleet, source, target, flags)
        case BranchAt(session, step):
            from clikae.ops import branch

            made = branch.apply(
                fleet, branch.propose(fleet, session, step, branch.Edits()), prompts.consents()
            )
            act_on(Resume(made.session), args, tmux)
        case Attach(name):
            from clikae.system.tmux import attach

            sys.exit(attach(name))
