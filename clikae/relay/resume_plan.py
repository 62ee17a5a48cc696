"""The launch that goes on with a session, once it is in the tank."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from clikae.adapters.registry import ENGINES
from clikae.launch.plan import LaunchPlan, plan_launch, plan_resume
from clikae.launch.probe import starter
from clikae.model.session import Session
from clikae.relay.brief_facts import TAKE_OVER
from clikae.relay.carry import CompletedCarry, directory_of
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.system.stdio_rpc import NoAnswerError
from clikae.text.errors import ClikaeError

_CALL_SECONDS = 4


def plan_after_carry(
    fleet: Fleet, result: CompletedCarry, args: Sequence[str] = (), prompt: str | None = None
) -> LaunchPlan:
    """The launch on the target. A resume or an import is sent `prompt`; a brief has its own."""
    carry = result.carry
    if carry.session is None:
        return plan_launch(fleet, carry.target, args)
    if result.session is None:  # the engine cannot be given a session, so it reads the brief's file
        from clikae.relay.brief_delivery import args_with_path_of_brief

        assert result.brief_path
        words = args_with_path_of_brief(carry.target, result.brief_path, args)
        return plan_launch(fleet, carry.target, words, directory_of(carry.session))
    if carry.mechanism == "brief":
        words = ENGINES[carry.target.engine].launch.with_prompt(args, TAKE_OVER, None)
        return plan_going_on(fleet, result.session, words, None, carried=False)
    return plan_going_on(fleet, result.session, args, prompt, carried=carry.mechanism == "resume")


def plan_going_on(
    fleet: Fleet, session: Session, args: Sequence[str], prompt: str | None, *, carried: bool
) -> LaunchPlan:
    """Resume a session, and send it a prompt if there is one."""
    rules = ENGINES[session.tank.engine].launch
    if rules.needs_call_before_resume:
        # If this fails, the session resumes all the same, with the prompt as an argument.
        with (
            log.ignoring(ClikaeError, NoAnswerError, OSError),
            starter(fleet, session.tank, _CALL_SECONDS) as start,
        ):
            rules.before_resume(session, prompt, start)
            prompt = None
    words = rules.with_prompt(args, prompt, None) if prompt else args
    return plan_resume(fleet, session, words, carried=carried, is_sent_by_clikae=True)


def shell_command(plan: LaunchPlan) -> str:
    """A command that makes the launch later."""
    return shlex.join(["clikae", plan.tank.key, "--", *plan.request])
