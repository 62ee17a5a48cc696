"""The launch that goes on with a session, once it is in the tank."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from clikae.adapters.registry import ENGINES
from clikae.launch.plan import LaunchPlan, plan_resume
from clikae.launch.probe import starter
from clikae.model.session import Session
from clikae.store.fleet import Fleet
from clikae.system.stdio_rpc import NoAnswerError
from clikae.text.errors import ClikaeError

_CALL_SECONDS = 4


def plan_going_on(
    fleet: Fleet, session: Session, args: Sequence[str], prompt: str | None, *, carried: bool
) -> LaunchPlan:
    engine = session.tank.engine
    adapter = ENGINES[engine].launch
    if adapter.needs_call_before_resume:
        # If this fails, the session resumes all the same.
        with suppress(ClikaeError, NoAnswerError, OSError), starter(fleet, session.tank, _CALL_SECONDS) as start:
            adapter.before_resume(session, prompt, start)
            prompt = None
    words = ENGINES[engine].launch.with_prompt(args, prompt, None) if prompt else args
    return plan_resume(fleet, session, words, carried=carried)
